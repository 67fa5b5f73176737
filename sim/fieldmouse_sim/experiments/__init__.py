"""Learners that no board runs, and the means to let them play, for `fieldmouse reproduce`."""

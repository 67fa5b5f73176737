"""Float versions of the learners that read like the papers, and share no code with the firmware."""

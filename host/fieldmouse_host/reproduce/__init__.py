"""`fieldmouse reproduce`: both papers' experiments, and what each part of the methods is worth."""

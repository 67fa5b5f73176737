"""Training the learned skills, by self-play. `tools/train_skills.py` runs it."""

"""Robots that cross a room among obstacles and each other: world, seeding, training, judging."""

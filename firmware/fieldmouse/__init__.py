"""Fixed-point reinforcement learning that runs on a robot's microcontroller."""

ONE = 4096  # 1.0, for states and rewards

VERSION = "0.1.0"

"""A soccer player: world state in, wheel speeds out, learning as it goes."""

from .player import INPUT_SETS, REWARDS, Player
from .skills import SKILLS

__all__ = ["INPUT_SETS", "REWARDS", "SKILLS", "Player"]

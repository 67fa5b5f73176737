"""A soccer player: world state in, wheel speeds out, learning as it goes."""

from .player import REWARDS, Player
from .skills import SKILLS

__all__ = ["REWARDS", "SKILLS", "Player"]

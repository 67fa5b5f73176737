"""A learning classifier system over bit-packed ternary rules."""

from .classifiers import CREDITS, CROSSOVERS, Classifiers

__all__ = ["CREDITS", "CROSSOVERS", "Classifiers"]

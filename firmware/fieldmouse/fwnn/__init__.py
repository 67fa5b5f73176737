"""A fuzzy wavelet network that learns by Q(lambda), after Duan, Li and Xu."""

from .network import SELECTIONS, FuzzyQ

__all__ = ["SELECTIONS", "FuzzyQ"]

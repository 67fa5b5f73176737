"""A fuzzy wavelet network that learns by Q(lambda), after Duan, Li and Xu."""

from .network import FuzzyQ

__all__ = ["FuzzyQ"]

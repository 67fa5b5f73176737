"""A robot that finds its way to a goal by its sonars, and learns as it goes."""

from .navigator import FRAMES, Navigator, message_bits

__all__ = ["FRAMES", "Navigator", "message_bits"]

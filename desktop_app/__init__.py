"""Slidekin: find similar images and slide regions, and learn from the user's tags."""

__version__ = "0.1.0"

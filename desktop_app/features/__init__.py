"""Pixels to vectors: the encoders and tissue tiling."""

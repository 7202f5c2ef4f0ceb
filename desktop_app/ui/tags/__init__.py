"""Tagging, suggestions and the vocabulary."""

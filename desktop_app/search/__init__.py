"""The vector index and two-stage ranking."""

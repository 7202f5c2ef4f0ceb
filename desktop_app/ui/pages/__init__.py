"""The pages beside the grid, and the ways that work comes in and goes out."""

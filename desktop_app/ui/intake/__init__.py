"""Getting images in and learning from them: import, indexing and training."""

"""Pan and zoom over one picture, with its tools and overlays. It knows nothing of the library."""

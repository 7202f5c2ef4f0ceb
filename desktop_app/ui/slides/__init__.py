"""What connects the viewer's tools to the library."""

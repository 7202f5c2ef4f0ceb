"""Files to upright sRGB pixels, with one interface for photos and slides."""

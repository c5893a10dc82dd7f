"""The one in-memory form of a region of interest."""

"""Models, tests and clustering, on plain arrays."""

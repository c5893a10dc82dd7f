"""Pair counts, edge corrections and hulls, on plain arrays."""

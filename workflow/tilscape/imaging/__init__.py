"""Cells and tissue classes from images."""

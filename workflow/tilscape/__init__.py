"""Spatial immune biomarkers from segmented tumor slides."""

__version__ = "0.1.0"

"""Infrared cubes: from spectra to tissue classes."""

"""Conversions between units."""

UM2_PER_MM2 = 1e6

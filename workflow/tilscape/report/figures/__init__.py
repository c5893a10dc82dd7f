"""Figures: tables or arrays in, a `Figure` out."""

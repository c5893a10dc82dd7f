"""Subtypes, outcome models and the frozen model."""

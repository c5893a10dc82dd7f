"""Frozen settings and the slide sheet. Imports nothing heavy: every job parses these."""

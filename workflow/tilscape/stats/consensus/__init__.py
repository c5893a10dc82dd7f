"""Consensus clustering (Monti et al., Machine Learning 52, 2003) under correlation distance."""

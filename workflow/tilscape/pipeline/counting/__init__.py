"""Segmentation quality: sample boxes for a person to count in, and the score of those counts."""

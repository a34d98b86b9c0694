"""Synthetic incidents, their expected answers and the scorer."""

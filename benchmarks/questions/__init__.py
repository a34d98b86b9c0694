"""Fits the weights that tell what a question is about."""

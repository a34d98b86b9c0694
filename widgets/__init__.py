"""Textual widgets. They draw events and know nothing else."""

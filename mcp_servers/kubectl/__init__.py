"""A live cluster, read through the user's own kubectl."""

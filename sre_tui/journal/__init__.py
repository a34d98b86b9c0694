"""Every investigation is kept as it happens, to be resumed, exported, replayed and remembered."""

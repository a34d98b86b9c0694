"""Scripts that drive a scenario or a recording: game days, demos and regression tests."""

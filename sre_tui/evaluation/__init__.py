"""Runs labelled cases through the engine and tabulates their scores."""

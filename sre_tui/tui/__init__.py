"""The Textual app. It knows an investigation only as a session: commands in, events out."""

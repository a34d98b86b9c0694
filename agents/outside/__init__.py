"""MCP servers that the settings name: connecting to them, and turning what they say into evidence."""

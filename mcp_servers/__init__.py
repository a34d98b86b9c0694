"""MCP servers: source adapters, the analysis over them, the evidence types and the masker."""

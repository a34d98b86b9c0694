"""Investigations over HTTP: the server that AgentCore hosts, and the client that looks like a local run."""

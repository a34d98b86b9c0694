"""MCP connections to the built-in servers, in memory and opened on first use."""

from typing import Any

from mcp import Client, types
from mcp.server.mcpserver import MCPServer

from mcp_servers.evidence import ToolResult
from mcp_servers.serving import RESULT, create_server, load_tools
from mcp_servers.sources import Sources
from mcp_servers.work import OnProgress


class Toolbox:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._servers: dict[str, MCPServer] = {}

    async def call(
        self, server: str, tool: str, arguments: dict[str, Any], on_progress: OnProgress
    ) -> ToolResult:
        async def report(progress: float, total: float | None, message: str | None) -> None:
            on_progress(progress, total, message or "")

        request = types.CallToolRequest(params=types.CallToolRequestParams(name=tool, arguments=arguments))
        async with Client(self._server(server)) as client:
            # call_tool would check the reply against its JSON schema, slowly, and RESULT checks it anyway.
            reply = await client.session.send_request(request, types.CallToolResult, progress_callback=report)
        if reply.structured_content is None:
            raise ValueError(" ".join(part.text for part in reply.content if part.type == "text"))
        return RESULT.validate_python(reply.structured_content)

    def _server(self, name: str) -> MCPServer:
        if name not in self._servers:
            self._servers[name] = create_server(name, load_tools(name, self._sources))
        return self._servers[name]

"""One of our own MCP servers, in memory."""

from functools import cache
from typing import Any

from mcp import Client, types

from agents.engine.mcp_call import send_call
from mcp_servers.cancellation import OnProgress
from mcp_servers.evidence import ToolResult
from mcp_servers.servers.protocol import create_server
from mcp_servers.servers.serving import RESULT, load_tools
from mcp_servers.sources.combined import Sources


class BuiltInServer:
    """A tool's schema takes some 10 ms to build, so each is served only when it is first wanted."""

    def __init__(self, name: str, sources: Sources) -> None:
        self._functions = {tool.__name__: tool for tool in load_tools(name, sources)}
        self._serve = cache(lambda *tools: create_server(name, [self._functions[tool] for tool in tools]))

    async def tools(self) -> dict[str, types.Tool]:
        return {tool.name: tool for tool in await self._serve(*self._functions).list_tools()}

    async def call(self, tool: str, arguments: dict[str, Any], on_progress: OnProgress) -> ToolResult:
        async with Client(self._serve(*self._functions.keys() & {tool})) as client:
            reply = await send_call(client, tool, arguments, on_progress)
        if reply.structured_content is None:
            raise ValueError(" ".join(part.text for part in reply.content if part.type == "text"))
        return RESULT.validate_python(reply.structured_content)

    async def close(self) -> None:
        """Nothing stays open between calls."""

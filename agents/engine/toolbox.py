"""The MCP servers of one investigation, opened on first use: ours in memory, others by settings."""

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol, cast

from agents.settings import EngineSettings
from agents.team.spec import matches
from mcp_servers.cancellation import OnProgress
from mcp_servers.evidence import InputError, ToolResult
from mcp_servers.evidence.artifacts import DataKind
from mcp_servers.servers.serving import SERVERS, load_tools
from mcp_servers.sources.combined import Sources

if TYPE_CHECKING:  # a question that needs no tool is answered sooner without it
    from mcp import types

QUESTIONS = "questions"
"""The server whose tools count across the others' evidence."""
OWN_SERVERS = (*SERVERS, QUESTIONS)
QUESTION_TOOLS = {
    "logs": ("request_impact", "aggregate", "common_to_failures", "last_lines"),
    "traces": ("request_impact", "aggregate", "common_to_failures", "call_latency", "span_tree"),
    "metrics": ("compare_metric",),
}
"""By the server whose evidence they read."""
_ALWAYS_ASKED = ("logs", "metrics", "runbooks", "changes")


class Server(Protocol):
    async def tools(self) -> dict[str, "types.Tool"]: ...

    async def call(self, tool: str, arguments: dict[str, Any], on_progress: OnProgress) -> ToolResult: ...

    async def close(self) -> None: ...


class Toolbox:
    def __init__(self, sources: Sources, settings: EngineSettings) -> None:
        self._sources = sources
        self._outside = settings.servers
        self._servers: dict[str, Server] = {}
        for name, server in settings.servers.items():
            if name == QUESTIONS:
                raise InputError(f"mcpServers.{name} has the name of a built-in server. Choose another.")
            if bool(server.command) == bool(server.url):
                raise InputError(f"mcpServers.{name} needs either a command or a url.")
            if server.command and settings.agents.gateway:
                raise InputError(f"mcpServers.{name} is a local stdio server, which gateway mode refuses.")

    def has_source(self, server: str) -> bool:
        return server in self._outside or self._sources.provides(cast(DataKind, server))

    def question_tools(self, servers: Iterable[str]) -> list[str]:
        """Those that have evidence to read in this process."""
        here = (name for name in servers if name not in self._outside and self.has_source(name))
        return list(dict.fromkeys(tool for name in here for tool in QUESTION_TOOLS.get(name, ())))

    def is_read_only(self, server: str, tool: str) -> bool:
        """By our own word or the user's. A server's word for its own tools counts for nothing."""
        return server in OWN_SERVERS or matches(tool, self._outside[server].read_only)

    def server(self, name: str) -> Server:
        if name not in self._servers:
            self._servers[name] = self._open(name)
        return self._servers[name]

    async def call(
        self, server: str, tool: str, arguments: dict[str, Any], on_progress: OnProgress
    ) -> ToolResult:
        """A server that every run asks is not even loaded when it has no source."""
        if server in _ALWAYS_ASKED and server not in self._outside and tool != "call_graph":
            self._sources.require(cast(DataKind, server))
        return await self.server(server).call(tool, arguments, on_progress)

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers.values()))

    def _open(self, name: str) -> Server:
        if name not in self._outside:
            from agents.engine.built_in_server import BuiltInServer

            return BuiltInServer(name, self._sources)
        from agents.engine.outside.server import OutsideServer

        only = [tool.__name__ for tool in load_tools(name, self._sources)] if name in SERVERS else None
        return OutsideServer(name, self._outside[name], only)

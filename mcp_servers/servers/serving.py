"""Loads and runs the tools, which are plain functions. Their results are masked and bounded."""

from collections.abc import Callable
from datetime import UTC, datetime
from importlib import import_module
from typing import Any

from pydantic import TypeAdapter

from mcp_servers.debug_log import record_crash
from mcp_servers.evidence import Problem, SourceError, ToolResult
from mcp_servers.evidence.bounds import bounded
from mcp_servers.sources.combined import Sources

Tool = Callable[..., ToolResult]

SERVERS = ("logs", "metrics", "runbooks", "changes", "traces", "kubernetes", "host", "databases")
"""Each is a module here with `tools(sources) -> list[Tool]`."""

RESULT = TypeAdapter(ToolResult)


def load_tools(name: str, sources: Sources) -> list[Tool]:
    tools: list[Tool] = import_module(f"mcp_servers.servers.{name}").tools(sources)
    return tools


def run_tool(tool: Tool, arguments: dict[str, Any]) -> ToolResult:
    """Call a tool. Whatever goes wrong in it becomes a problem in the result."""
    aware = {
        name: value.replace(tzinfo=UTC) if isinstance(value, datetime) and value.tzinfo is None else value
        for name, value in arguments.items()
    }
    try:
        if aware.get("since") and aware.get("until") and aware["since"] > aware["until"]:
            raise SourceError("error", "since is after until.", "Swap them.")
        result = tool(**aware)
    except SourceError as error:
        result = ToolResult(problems=(error.problem,))
    except Exception as error:
        detail = f"{tool.__name__} failed: {type(error).__name__}: {error}"
        result = ToolResult(problems=(Problem(reason="error", detail=detail, fix=record_crash(error)),))
    return bounded(result)

"""Serves plain functions as read-only MCP tools. The mcp package takes 0.4 s to import."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from mcp_servers.cancellation import run_interruptible
from mcp_servers.evidence import ToolResult
from mcp_servers.servers.serving import RESULT, Tool, run_tool

_READ_ONLY = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True)


def create_server(name: str, tools: list[Tool], describe_output: bool = False) -> MCPServer:
    """Output schemas take 7 ms a tool to build, and only other programs need them."""
    # With no handler in place, MCPServer installs one that draws tracebacks over the screen.
    logging.basicConfig(handlers=[logging.NullHandler()])
    server = MCPServer(f"sre-tui-{name}")
    for tool in tools:
        server.add_tool(
            _handler(tool),
            name=tool.__name__,
            description=inspect.getdoc(tool),
            annotations=_READ_ONLY,
            structured_output=describe_output,
        )
    return server


def _handler(tool: Tool) -> Callable[..., Awaitable[CallToolResult]]:
    async def handle(context: Context, **arguments: Any) -> CallToolResult:
        loop = asyncio.get_running_loop()

        def report(done: float, total: float | None, message: str) -> None:
            asyncio.run_coroutine_threadsafe(context.report_progress(done, total, message), loop)

        result = await run_interruptible(lambda: run_tool(tool, arguments), report)
        return CallToolResult(
            content=[TextContent(type="text", text=RESULT.dump_json(result, exclude_none=True).decode())],
            structured_content=RESULT.dump_python(result, mode="json"),
            is_error=result.outcome == "failed",
        )

    signature = inspect.signature(tool, eval_str=True)
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    handle.__name__ = tool.__name__
    handle.__annotations__ = {"context": Context}
    handle.__signature__ = signature.replace(  # type: ignore[attr-defined]
        parameters=[*signature.parameters.values(), context],
        return_annotation=Annotated[CallToolResult, ToolResult],
    )
    return handle

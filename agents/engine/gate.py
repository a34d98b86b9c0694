"""The one way to a tool: every call gets the same approval, timeout, budget, masking and ledger."""

import asyncio
import json
import time
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from agents.engine import events
from agents.engine.approvals import Approvals
from agents.engine.ledger import Ledger
from agents.engine.stream import EventStream
from agents.engine.toolbox import OWN_SERVERS, Toolbox
from agents.report import Reply
from agents.settings import Limits
from agents.team import AgentSpec
from mcp_servers.cancellation import first_error
from mcp_servers.debug_log import record_crash
from mcp_servers.evidence import Problem, Reason, SourceError, ToolResult
from mcp_servers.evidence.bounds import bounded, masked

if TYPE_CHECKING:
    from mcp import types

_PROGRESS_EVERY = 0.25  # seconds: often enough to look live, seldom enough for a slow link


class Gate:
    def __init__(
        self, stream: EventStream, ledger: Ledger, toolbox: Toolbox, approvals: Approvals, limits: Limits
    ) -> None:
        self._stream = stream
        self._ledger = ledger
        self._toolbox = toolbox
        self._approvals = approvals
        self._limits = limits
        self._calls_this_turn = 0
        self._answered: dict[str, Reply] = {}
        self._recall()

    def begin_turn(self, action: str) -> None:
        """Renew the budget. A sweep asks everything again, and a question all that failed."""
        self._calls_this_turn = 0
        if action in ("sweep", "window"):
            self._answered.clear()
        elif action in ("ask", "search"):
            self._answered = {k: r for k, r in self._answered.items() if r.result.outcome != "failed"}

    async def tools(self, agent: AgentSpec, server: str) -> dict[str, "types.Tool"]:
        """What a server offers. One that cannot say is a gap."""
        tools: dict[str, types.Tool] = {}
        problems: tuple[Problem, ...] = ()
        try:
            async with asyncio.timeout(min(self._limits.tool_seconds, self._limits.reply_seconds)):
                tools = await self._toolbox.server(server).tools()
        except TimeoutError:
            detail, fix = (
                f"The MCP server {server} did not answer.",
                f"Check mcpServers.{server} in the settings.",
            )
            problems = _failure("timeout", detail, fix).problems
        except Exception as error:
            problems = _crash(server, error).problems
        self._ledger.set_gaps((agent.id, server, "tools"), agent.id, problems)
        return tools

    async def call(
        self, agent: AgentSpec, server: str, tool: str, arguments: dict[str, Any], query: Hashable = None
    ) -> Reply:
        """Run a tool, or repeat its answer.

        Calls with the same `query` replace each other's gaps. A call with none is a probe, and its finding
        no data is an answer, not a gap.
        """
        arguments = masked({name: value for name, value in arguments.items() if value is not None})
        shown = tool if server in OWN_SERVERS else f"{server}.{tool}"
        key = _key(agent.id, shown, arguments)
        trusted = agent.output_kind != "operator" and self._toolbox.is_read_only(server, tool)
        if trusted and key in self._answered:
            reply = self._answered[key]
        elif self._calls_this_turn >= self._limits.tool_calls:
            detail = f"The budget of {self._limits.tool_calls} tool calls is spent."
            spent = _failure("budget", detail, "Raise limits.tool_calls in the settings.")
            reply = Reply(agent.id, shown, spent, ())
        else:
            self._calls_this_turn += 1
            number = f"c{self._stream.state.usage.tool_calls + 1}"
            called = events.ToolCalled(agent=agent.id, call=number, tool=shown, arguments=arguments)
            reply = self._answered[key] = await self._run(called, server, tool, trusted, query or key)
        problems = (problem for problem in reply.result.problems if query or problem.reason != "no_data")
        self._ledger.set_gaps(query or key, agent.id, problems)
        return reply

    async def _run(
        self, called: events.ToolCalled, server: str, tool: str, trusted: bool, query: Hashable
    ) -> Reply:
        began = time.monotonic()
        self._stream.emit(called)
        try:
            refusal = None if trusted else await self._refusal(called, server, tool)
            result = refusal or await self._attempt(called, server, tool)
        except asyncio.CancelledError:
            result = _failure("cancelled", f"{called.tool} was cancelled.", "Sweep again to finish it.")
            self._finish(called, result, began)
            self._ledger.set_gaps(query, called.agent, result.problems)
            raise
        return self._finish(called, result, began)

    async def _refusal(self, called: events.ToolCalled, server: str, tool: str) -> ToolResult | None:
        if not self._approvals.interactive:
            fix = "Run on the screen to approve it"
            if not self._toolbox.is_read_only(server, tool):
                fix += f", or add {tool} to mcpServers.{server}.read_only if it only reads"
            return _failure("denied", f"{called.tool} needs approval, and nobody is there to ask.", f"{fix}.")
        request = events.ApprovalRequested(
            agent=called.agent, call=called.call, tool=called.tool, arguments=called.arguments
        )
        if await self._approvals.ask(request):
            return None
        return _failure("denied", f"{called.tool} was not approved.", "Ask again, and approve the call.")

    async def _attempt(self, called: events.ToolCalled, server: str, tool: str) -> ToolResult:
        loop, patience = asyncio.get_running_loop(), self._limits.tool_seconds
        shown, running = loop.time(), True

        def on_progress(done: float, total: float | None, message: str) -> None:
            nonlocal shown
            due = loop.time() - shown >= min(_PROGRESS_EVERY, patience / 4)
            if running and due and not deadline.expired():
                shown = loop.time()
                deadline.reschedule(shown + patience)
                update = events.ToolProgressed(
                    agent=called.agent, call=called.call, done=done, total=total, message=message
                )
                self._stream.emit(masked(update))

        try:
            async with asyncio.timeout(patience) as deadline:
                return await self._toolbox.call(server, tool, called.arguments, on_progress)
        except TimeoutError:
            fix = "Narrow the window, or raise limits.tool_seconds in the settings."
            return _failure("timeout", f"{called.tool} gave no answer in {patience:g} s.", fix)
        except Exception as error:
            return _crash(called.tool, error)
        finally:
            running = False

    def _finish(self, called: events.ToolCalled, result: ToolResult, began: float) -> Reply:
        evidence = tuple(self._ledger.record(called.agent, finding) for finding in result.findings)
        rest = replace(result, findings=())
        self._stream.emit(
            events.ToolFinished(
                agent=called.agent,
                call=called.call,
                state=result.outcome,
                seconds=round(time.monotonic() - began, 3),
                citations=tuple(entry.id for entry in evidence),
                result=rest,
            )
        )
        return Reply(called.agent, called.tool, rest, evidence)

    def _recall(self) -> None:
        """Take up the answers of a resumed investigation, so that no finished query runs twice."""
        calls: dict[str, events.ToolCalled] = {}
        for event in self._stream.history:
            match body := event.body:
                case events.Asked():
                    self.begin_turn(body.action)
                case events.ToolCalled():
                    calls[body.call] = body
                case events.ToolFinished() if all(p.reason != "cancelled" for p in body.result.problems):
                    called = calls[body.call]
                    evidence = tuple(self._stream.state.evidence[cited] for cited in body.citations)
                    key = _key(called.agent, called.tool, called.arguments)
                    self._answered[key] = Reply(called.agent, called.tool, body.result, evidence)


def _key(agent: str, tool: str, arguments: dict[str, Any]) -> str:
    return json.dumps([agent, tool, arguments], sort_keys=True)


def _failure(reason: Reason, detail: str, fix: str) -> ToolResult:
    return bounded(ToolResult(problems=(Problem(reason=reason, detail=detail, fix=fix),)))


def _crash(subject: str, error: BaseException) -> ToolResult:
    error = first_error(error)
    if isinstance(error, SourceError):
        return bounded(ToolResult(problems=(error.problem,)))
    record_crash(error)
    return _failure("error", f"{subject} failed: {error}", "Run sre-tui doctor.")

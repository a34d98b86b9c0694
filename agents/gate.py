"""The one way to a tool: every call gets the same timeout, budget, masking and ledger."""

import asyncio
import json
import time
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from agents import events
from agents.ledger import Ledger
from agents.report import Evidence
from agents.settings import Limits
from agents.stream import EventStream
from agents.toolbox import Toolbox
from mcp_servers.bounds import bounded, masked
from mcp_servers.evidence import Problem, Reason, ToolResult

_PROGRESS_EVERY = 0.25  # seconds: often enough to look live, seldom enough for a slow link


@dataclass(frozen=True)
class Reply:
    agent: str
    tool: str
    result: ToolResult
    """Without its findings, which are in `evidence`."""
    evidence: tuple[Evidence, ...]


class Gate:
    def __init__(self, stream: EventStream, ledger: Ledger, toolbox: Toolbox, limits: Limits) -> None:
        self._stream = stream
        self._ledger = ledger
        self._toolbox = toolbox
        self._limits = limits
        self._calls_this_turn = 0
        self._answered: dict[str, Reply] = {}
        self._recall()

    def begin_turn(self, fresh: bool) -> None:
        """Renew the budget. With `fresh`, queries that were answered run again."""
        self._calls_this_turn = 0
        if fresh:
            self._answered.clear()

    async def call(
        self, agent: str, server: str, tool: str, arguments: dict[str, Any], query: Hashable = None
    ) -> Reply:
        """Run a tool, or repeat its answer. Calls with the same `query` replace each other's gaps."""
        arguments = masked({name: value for name, value in arguments.items() if value is not None})
        key = _key(agent, tool, arguments)
        reply = self._answered.get(key) or await self._run(agent, server, tool, arguments, query or key)
        self._ledger.set_gaps(query or key, agent, reply.result.problems)
        self._answered[key] = reply
        return reply

    async def _run(
        self, agent: str, server: str, tool: str, arguments: dict[str, Any], query: Hashable
    ) -> Reply:
        call = f"c{self._stream.state.usage.tool_calls + 1}"
        began = time.monotonic()
        self._stream.emit(events.ToolCalled(agent=agent, call=call, tool=tool, arguments=arguments))
        try:
            result = await self._attempt(agent, call, server, tool, arguments)
        except asyncio.CancelledError:
            result = _failure("cancelled", f"{tool} was cancelled.", "Sweep again to finish it.")
            self._finish(agent, call, tool, result, began)
            self._ledger.set_gaps(query, agent, result.problems)
            raise
        return self._finish(agent, call, tool, result, began)

    async def _attempt(
        self, agent: str, call: str, server: str, tool: str, arguments: dict[str, Any]
    ) -> ToolResult:
        self._calls_this_turn += 1
        if self._calls_this_turn > self._limits.tool_calls:
            detail = f"The budget of {self._limits.tool_calls} tool calls is spent."
            return _failure("budget", detail, "Raise limits.tool_calls in the settings.")
        loop, patience = asyncio.get_running_loop(), self._limits.tool_seconds
        shown, running = loop.time(), True

        def on_progress(done: float, total: float | None, message: str) -> None:
            nonlocal shown
            if (
                running
                and not deadline.expired()
                and loop.time() - shown >= min(_PROGRESS_EVERY, patience / 4)
            ):
                shown = loop.time()
                deadline.reschedule(shown + patience)
                update = events.ToolProgressed(
                    agent=agent, call=call, done=done, total=total, message=message
                )
                self._stream.emit(masked(update))

        try:
            async with asyncio.timeout(patience) as deadline:
                return await self._toolbox.call(server, tool, arguments, on_progress)
        except TimeoutError:
            fix = "Narrow the window, or raise limits.tool_seconds in the settings."
            return _failure("timeout", f"{tool} gave no answer in {patience:g} s.", fix)
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            return _failure("error", f"{tool} failed: {error}", "Run sre-tui doctor.")
        finally:
            running = False

    def _finish(self, agent: str, call: str, tool: str, result: ToolResult, began: float) -> Reply:
        evidence = tuple(self._ledger.record(agent, finding) for finding in result.findings)
        rest = replace(result, findings=())
        self._stream.emit(
            events.ToolFinished(
                agent=agent,
                call=call,
                state=result.outcome,
                seconds=round(time.monotonic() - began, 3),
                citations=tuple(entry.id for entry in evidence),
                result=rest,
            )
        )
        return Reply(agent, tool, rest, evidence)

    def _recall(self) -> None:
        """Take up the answers of a resumed investigation, so that no finished query runs twice."""
        calls: dict[str, events.ToolCalled] = {}
        for event in self._stream.history:
            match body := event.body:
                case events.Asked(action="sweep" | "window"):
                    self._answered.clear()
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

"""An investigation run in this process: one turn at a time, each ending in Settled."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime

from agents import session
from agents.board import Board
from agents.events import Answered, Asked, Confirmed, Event, Noted, Noticed, Settled, Started
from agents.gate import Gate
from agents.ledger import Ledger
from agents.report import AgentInfo
from agents.request import Request
from agents.settings import EngineSettings, Limits
from agents.specialists import on_duty
from agents.steering import Steering, read_window
from agents.stream import EventStream, new_id
from agents.sweep import Sweep
from agents.toolbox import Toolbox
from mcp_servers.bounds import masked
from mcp_servers.evidence import Problem, Window
from mcp_servers.masking import mask
from mcp_servers.sources import Sources
from mcp_servers.times import iso


class Investigation:
    """With `past`, it carries on from those events and repeats no finished query."""

    def __init__(
        self,
        request: Request,
        sources: Sources,
        *,
        settings: EngineSettings | None = None,
        limits: Limits | None = None,
        interactive: bool = False,
        board: Board | None = None,
        past: Sequence[Event] = (),
    ) -> None:
        self._request = masked(request)
        self._sources = sources
        self._limits = limits or (settings or EngineSettings()).limits
        self._specialists = on_duty(sources)
        self.stream = EventStream(past[0].investigation if past else new_id(), past)
        self._ledger = Ledger(self.stream, [specialist.id for specialist in self._specialists])
        self._gate = Gate(self.stream, self._ledger, Toolbox(sources), self._limits)
        self._waiting: asyncio.Queue[session.Ask | session.Steer] = asyncio.Queue()
        self._worker: asyncio.Task[None] | None = None
        self._turn: asyncio.Task[None] | None = None

    def events(self) -> AsyncIterator[Event]:
        self._worker = self._worker or asyncio.create_task(self._work())
        return self.stream.follow()

    async def send(self, command: session.Command) -> None:
        match command := masked(command):
            case session.Ask() | session.Steer():
                self._waiting.put_nowait(command)
            case session.Cancel() if self._turn:
                self._turn.cancel()
            case session.Note():
                self.stream.emit(Noted(text=command.text))
            case session.Confirm():
                self.stream.emit(Confirmed(component=command.component, fix=command.fix))

    def notice(self, notice: Noticed) -> None:
        self.stream.emit(masked(notice))

    async def close(self) -> None:
        # The stream closes first, so that open work stays open in the journal and can be resumed.
        self.stream.close()
        tasks = [task for task in (self._worker, self._turn) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _work(self) -> None:
        state = self.stream.state
        if state.started is None:
            self.stream.emit(self._opening())
        self._ledger.set_gaps("request", "orchestrator", self._request.problems)
        if not state.settled:
            asked = [turn for turn in state.conversation if isinstance(turn, Asked)]
            await self._take_turn(asked[-1] if asked else None)
        while True:
            command = await self._waiting.get()
            try:
                turn = self._as_event(command)
            except ValueError as error:
                self.notice(Noticed(text=f"Cannot set the window: {error}.", topic="warning"))
                self.stream.emit(Settled(seconds=state.usage.seconds))
                continue
            self.stream.emit(turn)
            self._gate.begin_turn(fresh=turn.action in ("sweep", "window"))
            await self._take_turn(turn)

    async def _take_turn(self, turn: Asked | None) -> None:
        began = time.monotonic()
        self._turn = asyncio.create_task(self._answer(turn))
        await asyncio.wait([self._turn])
        if not self._turn.cancelled() and (error := self._turn.exception()):
            detail = mask(f"The investigation failed: {type(error).__name__}: {error}")
            problem = Problem(reason="error", detail=detail, fix="Report this as a bug.")
            self._ledger.set_gaps("turn", "orchestrator", [problem])
        seconds = self.stream.state.usage.seconds + time.monotonic() - began
        self.stream.emit(Settled(seconds=round(seconds, 3)))

    async def _answer(self, turn: Asked | None) -> None:
        steering = Steering.of(self._request, self.stream.state.conversation)
        if turn and turn.action in ("search", "ask"):
            await self._search(turn.text, steering)
        else:
            await Sweep(
                self.stream, self._gate, self._sources, self._specialists, self._request, steering
            ).run()

    async def _search(self, text: str, steering: Steering) -> None:
        arguments = {
            "text": text,
            "since": steering.since and iso(steering.since),
            "until": steering.until and iso(steering.until),
        }
        reply = await self._gate.call("log_analyst", "logs", "search_logs", arguments)
        if reply.evidence:
            answer = f'Found "{text}" in the logs.'
        elif reply.result.problems:
            answer = f'Could not search all logs for "{text}": {reply.result.problems[0].detail}'
        else:
            answer = f'No line holds "{text}" in {reply.result.read}.'
        citations = tuple(entry.id for entry in reply.evidence)
        self.stream.emit(Answered(agent="log_analyst", text=answer, citations=citations))

    def _as_event(self, command: session.Ask | session.Steer) -> Asked:
        """Times become absolute here, so that a resumed investigation reads the same window."""
        if isinstance(command, session.Ask):
            return Asked(text=command.text)
        steering = Steering.of(self._request, self.stream.state.conversation)
        now, text = datetime.now(UTC), command.text.strip()
        if command.action == "window":
            window = self.stream.state.window
            latest = now if self._request.follows_clock or window is None else window.end
            since, until = read_window(text, latest, self._sources.options.zone)
            until = until or (now if self._request.follows_clock else None)
            text = f"{iso(since)} to {iso(until)}" if until else iso(since)
        elif command.action == "sweep":
            text = iso(now) if steering.follows_clock else ""
        return Asked(text=text, action=command.action)

    def _opening(self) -> Started:
        request = self._request
        return Started(
            question=request.question,
            alert=request.alert,
            agents=tuple(
                AgentInfo(id=specialist.id, title=specialist.title) for specialist in self._specialists
            ),
            window=Window(start=request.since, end=request.until)
            if request.since and request.until
            else None,
            place=request.place,
            sources=request.sources,
            budgets={"tool_calls": self._limits.tool_calls},
        )

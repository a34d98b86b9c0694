"""Sweeps again on a timer, and says after any new sweep what recovered or got worse."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from statistics import fmean

from agents import events
from agents.events import Event
from agents.report import Evidence
from agents.session import Notify, Session, Steer
from agents.state import State
from mcp_servers.evidence import Finding
from sre_tui.wrapper import SessionWrapper

_UNUSUAL = 0.5  # the strength above which a finding is not noise
_LATEST_POINTS = 2  # the very last point often covers only part of its period
_CALM = 0.2  # as a share of the furthest that it strayed
_WORSE = 1.5  # times as far from normal as when last reported
_MOST_NAMED = 4
_TIMES = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z?|\b\d{10,13}\b")


def _identity(entry: Evidence) -> tuple[str, ...]:
    """The same trouble has a new summary in each sweep, but is shown by the same command."""
    finding = entry.finding
    return entry.agent, finding.component or "", finding.signal, _TIMES.sub("", finding.rerun)


def _level(finding: Finding) -> float:
    """How far from normal it is at the end of the window. Zero when it is over."""
    if finding.ended:
        return 0
    if not (finding.trend and finding.trend.values):
        return 1
    distances = [abs(value - (finding.trend.baseline or 0)) for value in finding.trend.values]
    latest = fmean(distances[-_LATEST_POINTS:])
    return latest if latest > _CALM * max(distances) else 0


@dataclass
class _Sweep:
    troubles: dict[tuple[str, ...], Evidence] = field(default_factory=dict)
    read: set[str] = field(default_factory=set)
    blind: set[str] = field(default_factory=set)
    """Specialists that may have missed something: what they no longer report has not recovered."""

    def add(self, finished: events.ToolFinished, state: State) -> None:
        self.read.add(finished.agent)
        if finished.result.omitted or any(p.reason != "not_configured" for p in finished.result.problems):
            self.blind.add(finished.agent)
        for entry in (state.evidence[cited] for cited in finished.citations):
            if entry.finding.role in ("fault", "symptom") and entry.finding.strength > _UNUSUAL:
                self.troubles.setdefault(_identity(entry), entry)


class Changes:
    """Follows a stream, and keeps each open trouble at the level last reported."""

    def __init__(self) -> None:
        self.state = State()
        self._sweep: _Sweep | None = _Sweep()
        self._open: dict[tuple[str, ...], Evidence] | None = None
        self._unseen: set[str] = set()

    def after(self, event: Event) -> list[Notify]:
        self.state.apply(event)
        match body := event.body:
            case events.Asked(action="sweep"):
                self._sweep = _Sweep()
            case events.Asked(action="window"):
                self._sweep, self._open = _Sweep(), None
            case events.ToolFinished() if self._sweep:
                self._sweep.add(body, self.state)
            case events.Settled() if self._sweep:
                sweep, self._sweep = self._sweep, None
                return list(self._compare(sweep))
        return []

    def _compare(self, sweep: _Sweep) -> Iterator[Notify]:
        now = {key: entry for key, entry in sweep.troubles.items() if _level(entry.finding)}
        if self._open is None:
            self._open, self._unseen = now, sweep.blind - {entry.agent for entry in now.values()}
            return
        seeing = sweep.read - sweep.blind
        recovered = [
            sweep.troubles.get(key) or self._open[key]
            for key in self._open
            if key not in now and (key in sweep.troubles or self._open[key].agent in seeing)
        ]
        worse = [
            entry
            for key, entry in now.items()
            if key not in self._open or _level(entry.finding) >= _WORSE * _level(self._open[key].finding)
        ]
        for entry in recovered:
            del self._open[_identity(entry)]
        self._open |= {_identity(entry): entry for entry in worse}
        # A source that could not be read before shows old trouble for the first time.
        worse = [entry for entry in worse if entry.agent not in self._unseen]
        self._unseen -= seeing
        if recovered:
            still = f" Still wrong: {_names(list(self._open.values()))}." if self._open else ""
            yield Notify(text=f"Recovered: {_names(recovered)}.{still}", topic="recovered")
        if worse:
            yield Notify(text=f"New or worse: {_names(worse)}.", topic="worse")


def _names(entries: list[Evidence]) -> str:
    named: dict[str, str] = {}
    for entry in sorted(entries, key=lambda entry: (-entry.finding.strength, int(entry.id[1:]))):
        signal = "" if entry.finding.signal == "other" else entry.finding.signal
        named.setdefault(f"{entry.finding.component or ''} {signal}".strip(), entry.id)
    listed = [f"{name} [{cited}]" for name, cited in named.items()]
    more = f" and {len(listed) - _MOST_NAMED} more" if listed[_MOST_NAMED:] else ""
    return ", ".join(listed[:_MOST_NAMED]) + more


class Watched(SessionWrapper):
    """With `every`, sweeps that many seconds after work last settled, so that slow sweeps never pile up."""

    def __init__(self, inner: Session, every: float | None = None, past: int = 0) -> None:
        super().__init__(inner)
        self._every = every
        self._past = past
        self._timer: asyncio.Task[None] | None = None

    async def events(self) -> AsyncIterator[Event]:
        changes = Changes()
        try:
            async for event in self.inner.events():
                notices = changes.after(event)
                for notice in notices if event.seq > self._past else ():
                    await self.send(notice)
                if not changes.state.settled:
                    self._stop_timer()
                elif self._every and self._timer is None:
                    self._timer = asyncio.create_task(self._sweep_in(self._every))
                yield event
        finally:
            self._stop_timer()

    async def _sweep_in(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        await self.send(Steer(action="sweep"))

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

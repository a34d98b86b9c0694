"""Each component's history of starts, stops, crashes, reloads and logged changes."""

import re
from collections import defaultdict
from typing import NamedTuple

from mcp_servers.analysis.logs.detect.anomaly import in_window, served
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.knowledge.catalogue import Match, Signature, matches
from mcp_servers.knowledge.names import is_bare, is_change_tool, workload
from mcp_servers.knowledge.software import SERVER_KINDS, named

UP = ("start", "ready", "restart", "recover")
DIED = ("kill", "crash")
DOWN = ("stop", *DIED)
_RECENT = 120.0
"""Seconds within which trouble is put down to a change."""
_FIRST_START = 15.0
_MOST_EACH = 200
_LAST_LINES = 3.0
_FATAL = Match(
    Signature(id="fatal-ending", role="lifecycle", patterns=[], event="crash",
              explanation="Its log ends in a fatal error"),
    {}, 0, 0,
)  # fmt: skip
_GIVES_UP = re.compile(r"(?i)\b(?:exit|shut(?:ting)? ?down|abort|start-?up|failed to start)")


class Event(NamedTuple):
    time: float
    position: int
    what: str
    """One of the catalogue's lifecycle events, or "change"."""
    message: Message
    match: Match

    @property
    def noun(self) -> str:
        return "restart" if self.what in (*UP, "stop") else self.what


class Histories:
    def __init__(self, known: Recognition, view: LogWindow) -> None:
        times = served(known.store, view).time
        self._booted = float(times.min()) + 2 if len(times) else view.start + 2 * _FIRST_START
        self.of: defaultdict[str, list[Event]] = defaultdict(list)
        self.series: set[int] = set()
        """Those whose lines are events, and nothing else."""
        for message in known.messages:
            match = message.meaning.lifecycle or message.meaning.change or _fatal_ending(known, message)
            if not match or not len((cells := in_window(message, view)).key):
                continue
            what = "stop" if match.signature.event == "finish" else match.signature.event or "change"
            subject = _subject(known, message, match, float(cells.time[-1]))
            is_numbered = subject and subject != message.writer and any(map(str.isdigit, subject))
            moments = zip(
                cells.time[-_MOST_EACH:].tolist(), cells.position[-_MOST_EACH:].tolist(), strict=True
            )
            for time, position in moments if subject else ():
                # Replicas differ only in a number, so their supervisor's lines share a pattern.
                own = (is_numbered and _match_at(known, position, match)) or match
                if name := subject if own is match else _subject(known, message, own, time):
                    self.of[name].append(Event(time, position, what, message, own))
            if not ((message.meaning.is_trouble or match is _FATAL) and subject == message.writer):
                self.series.add(message.series)
        for events in self.of.values():
            if any(event.time for event in events):
                events[:] = [
                    event for event in events if event.time
                ]  # one with no time cannot be put in order
            if any(event.what in DOWN and event.match is not _FATAL for event in events):
                events[:] = [event for event in events if event.match is not _FATAL]
            events.sort(key=lambda event: (event.time, event.position))
        self.jobs = {name for name in self.of if self._is_job(known, name)}

    def _is_job(self, known: Recognition, name: str) -> bool:
        """It ends of its own accord, or it first runs when everything else is at work already."""
        events, store, identity = self.of[name], known.store, known.identity
        if is_bare(name) or identity.addresses_of(name):
            return False
        is_called_up = events[0].what in UP and not self.is_first_start(name, events[0])
        has_finished = any(event.match.signature.event == "finish" for event in events)
        if not identity.is_steady(name):
            return has_finished or (is_called_up and not identity.kind(name))
        has_requests = store.request_series(name).any()
        return is_called_up and not (has_requests or identity.kind(name)) and events[0].message.writer != name

    def changed_before(self, component: str, time: float) -> Event | None:
        """Its restart or reload just before this time."""
        return self._latest(component, time, (*UP, "reload", "stop"))

    def altered_before(self, component: str, time: float) -> Event | None:
        return self._latest(component, time, ("change", "reload", "failover"))

    def is_first_start(self, component: str, event: Event) -> bool:
        """Whether it is part of the start that opens the logs, before anything was served."""
        events = self.of[component]
        if event.what in DOWN or any(other.what in DOWN for other in events if other.time <= event.time):
            return False
        started = next((other.time for other in events if other.what in UP), None)
        return (
            started is not None
            and started <= self._booted
            and event.time <= max(started + _FIRST_START / 3, self._booted)
        )

    def _latest(self, component: str, time: float, kinds: tuple[str, ...]) -> Event | None:
        found = [
            event
            for event in self.of.get(component, ())
            if event.what in kinds and -1.5 <= time - event.time <= _RECENT
            if not self.is_first_start(component, event)
        ]
        return found[-1] if found else None


def _fatal_ending(known: Recognition, message: Message) -> Match | None:
    """Whatever its words, a fatal line that nothing follows is a crash."""
    identity, cells = known.identity, message.cells
    severity = known.store.severity_of[message.series]
    if severity < Severity.ERROR or known.store.status_of[message.series] or len(cells.key) > 1:
        return None
    if not cells.time[0] or identity.last_line[message.writer] - cells.time[0] > _LAST_LINES:
        return None
    first_line = message.examples[0].partition("\n")[0]
    says_so = bool(_GIVES_UP.search(first_line))
    if severity < Severity.FATAL:
        return _FATAL if says_so and "fatal" in first_line.lower() else None
    # To a server, fatal is often only the end of one connection.
    is_known = message.meaning.is_trouble or message.meaning.call.failure
    if identity.kind(message.writer) in SERVER_KINDS:
        return _FATAL if says_so and not is_known else None
    return _FATAL if says_so or not (identity.kind(message.writer) or message.meaning.fault) else None


def _match_at(known: Recognition, position: int, like: Match) -> Match | None:
    file, line = known.store.locate(position)
    return next(
        matches(b"".join(file.read_lines(line, line)).decode(errors="replace"), [like.signature]), None
    )


def _subject(known: Recognition, message: Message, match: Match, time: float) -> str | None:
    """Whom an event is about. A supervisor or the kernel names another program."""
    unit, identity = match.values.get("unit"), known.identity
    if not unit:
        running = identity.running(match.signature.software) if is_change_tool(message.writer) else ()
        return running[0] if len(running) == 1 else message.writer
    if found := identity.component_named(unit):
        return found
    if (program := named(unit)) and program.kind == "runtime":  # the kernel knows a service only as "java"
        return identity.fell_silent(time, identity.applications) or unit
    # A unit with no log of its own is worth a name when it fails, or when it is a known server.
    if match.signature.event in DIED and " " not in unit:
        return workload(unit)
    return program.id if program and program.kind in SERVER_KINDS else None

"""Routine lines that tell of a change or of unusual work, and how closely errors follow each.

The cause of an outage often logs one calm line, such as a reloaded setting, while its victims log hundreds.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mcp_servers.analysis.logs.detect.anomaly import in_window
from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.lifecycle import Histories
from mcp_servers.analysis.logs.index.cells import Cells
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import NOTABLE, Finding, Trait
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.knowledge.data import load, wording
from mcp_servers.knowledge.names import is_witness
from mcp_servers.knowledge.software import DATA_KINDS

_ALTERED, _UNDERTAKEN = (re.compile(wording(name)) for name in ("altered", "undertaken"))
_COMMONPLACE = frozenset(load("wording.yaml")["commonplace"])
_WORD = re.compile(r"[A-Z]?[a-z]{4,}|[A-Z][a-z]{3}")
_RARE = 10  # lines
_MOST, _MOST_OTHERS = 8, 4
_NORMAL = 10.0
"""Seconds of logs that must come first for a line to be new."""
_REACH, _SLACK, _AT_ONCE, _TOGETHER = 120.0, 1.0, 2.0, 10.0  # seconds
_SELDOM = 4  # one change in this many shares a word with the errors by chance
_SHARING, _COINCIDING, _PRECEDING = 0.9, 0.6, 0.35


class _Line(NamedTuple):
    time: float
    position: int
    message: Message
    is_change: bool
    """Its words say so. Otherwise it is only new."""


def triggers(
    known: Recognition, view: LogWindow, histories: Histories, findings: Sequence[Finding]
) -> Iterator[Finding]:
    """`findings` are all the others."""
    troubles = [
        (one.time.timestamp(), one)
        for one in findings
        if one.time and one.strength >= NOTABLE and one.role in ("fault", "symptom")
        if (one.signal != "silence" or one.role == "fault") and not one.has(Trait.UNCOMPARED)
    ]
    onset = min((time for time, _ in troubles), default=view.end)
    lines = sorted(
        _rare_lines(known, view, histories),
        key=lambda one: (one.time > onset + _SLACK, abs(onset - one.time)),
    )
    changes = _each_once([one for one in lines if one.is_change])
    # How often such a line comes says how likely one is to precede the errors by chance.
    rate = len(changes) / max(view.end - view.start, 1)
    for line in changes[:_MOST]:
        yield _change(known, line, troubles, rate)
    others = (
        one for one in lines if not one.is_change and troubles and -_SLACK <= onset - one.time <= _TOGETHER
    )
    for line in _each_once(list(others))[:_MOST_OTHERS]:
        finding = _cited(known, line, "first_seen")
        yield replace(finding, summary=f"First logged at {clock(from_epoch(line.time))}: {finding.brief}")


def _rare_lines(known: Recognition, view: LogWindow, histories: Histories) -> Iterator[_Line]:
    store = known.store
    usual = {(one.writer, one.series) for one in known.messages if one.baseline}
    for message in known.messages:
        series, writer = message.series, message.writer
        if (
            store.severity_of[series] > Severity.WARNING
            or store.status_of[series]
            or message.meaning.is_trouble
        ):
            continue
        if (
            series in histories.series
            or series in known.routine
            or (writer, series) in usual
            or is_witness(writer)
        ):
            continue
        if message.cells.time[0] < view.start + _NORMAL and message.cells.events.sum() > 2:
            continue
        cells = in_window(message, view)
        cells = cells.where(cells.time >= view.start + _NORMAL / 2)
        if not len(cells.key) or store.template(series).debug:
            continue
        text = message.examples[0].lower()
        # A server's own housekeeping is worded like a job, and the catalogue knows its real changes.
        is_ours = known.identity.kind(writer) not in DATA_KINDS and message.cells.events.sum() <= _RARE
        is_altered = is_ours and bool(_ALTERED.search(text))
        is_change = is_altered or (is_ours and bool(_UNDERTAKEN.search(text)))
        for time, position in _news(known, view, message, cells) if is_altered else _first(cells):
            if not (is_change and _is_starting(histories, writer, time)):
                yield _Line(time, position, message, is_change)


def _first(cells: Cells) -> list[tuple[float, int]]:
    return [(float(cells.time[0]), int(cells.position[0]))]


def _news(known: Recognition, view: LogWindow, message: Message, cells: Cells) -> Iterator[tuple[float, int]]:
    """A periodic refresh is no change while it says the same."""
    times = message.cells.time.tolist()
    is_periodic = len(times) > 1 and times[0] - view.start <= 1.5 * (times[1] - times[0])
    said = ""
    for time, position in zip(times, message.cells.position.tolist(), strict=True):
        before, said = (
            said,
            cite(known.store, message.series, position, "routine_change").summary if times[1:] else ".",
        )
        if time in cells.time and said != before and (before or not is_periodic):
            yield time, position


def _is_starting(histories: Histories, component: str, time: float) -> bool:
    """A program loads its settings as it starts, and that start is told already."""
    return any(-_AT_ONCE <= time - event.time <= _TOGETHER / 2 for event in histories.of.get(component, ()))


def _each_once(lines: Sequence[_Line]) -> list[_Line]:
    """One change is often told in several lines."""
    kept: list[_Line] = []
    for line in lines[: 50 * _MOST]:
        if not any(
            one.message.writer == line.message.writer and abs(one.time - line.time) < _SLACK for one in kept
        ):
            kept.append(line)
    return kept


def _change(
    known: Recognition, line: _Line, troubles: Sequence[tuple[float, Finding]], rate: float
) -> Finding:
    finding, writer = _cited(known, line, "routine_change"), line.message.writer
    summary = f"At {clock(from_epoch(line.time))} it logged: {finding.brief}"
    already = {one.component for time, one in troubles if time < line.time - _SLACK}
    following = [
        (time, one) for time, one in troubles if one.component not in already and time - line.time <= _REACH
    ]
    own = _stems(" ".join((finding.brief, *_beside(known, line))))
    shared = [
        (time, one, (own & _stems(f"{one.component} {one.brief}")) - _stems(writer) or _names(one, writer))
        for time, one in following
    ]
    chosen = [item for item in shared if item[2]] or ([] if already else shared)
    if not chosen:
        return replace(finding, summary=summary)
    began = min(time for time, *_ in chosen)
    lead, words = max(began - line.time, _SLACK), sorted({word for *_, some in chosen for word in some})
    hit = tuple(
        dict.fromkeys(
            one.component for time, one in following if one.component and 0 <= time - began <= _TOGETHER
        )
    )
    tie = _SHARING if words else _COINCIDING if lead <= _AT_ONCE or writer in hit else _PRECEDING
    strength = tie * math.exp(-lead * (rate / (_SELDOM if words else 1) + 1 / (4 * _REACH)))
    return replace(
        finding,
        summary=summary,
        role="change" if strength >= _PRECEDING else "context",
        strength=round(strength, 3),
        affects=hit,
        mentions=tuple(words),
    )


def _beside(known: Recognition, line: _Line) -> Iterator[str]:
    """What its writer first said at the same moment."""
    for message in known.messages:
        is_calm = not (known.store.severity_of[message.series] or known.store.status_of[message.series])
        if (
            message.writer == line.message.writer
            and is_calm
            and abs(message.cells.time[0] - line.time) < _SLACK
        ):
            yield known.store.template(message.series).text


def _stems(text: str) -> set[str]:
    return {word[:4].lower() for word in _WORD.findall(text)} - _COMMONPLACE


def _names(error: Finding, component: str) -> set[str]:
    """A server's errors can say which client they answer."""
    is_named = re.search(
        rf"""(?i)(?:client|caller|user|from|agent|app)\w*\W{{1,4}}{re.escape(component)}\b""", error.excerpt
    )
    return {component} if is_named and component != error.component else set()


def _cited(known: Recognition, line: _Line, kind: str) -> Finding:
    finding = cite(known.store, line.message.series, line.position, kind)
    return replace(
        finding, role="context", signal="config", brief=finding.summary, blames=(), time=from_epoch(line.time)
    )

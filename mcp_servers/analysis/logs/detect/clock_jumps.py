"""A component's clock that stepped just before errors about time began, as its own log's times show."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mcp_servers.analysis.logs.detect.citing import read_event
from mcp_servers.analysis.logs.index.cells import UNTIMED
from mcp_servers.analysis.logs.index.logfile import LogFile
from mcp_servers.analysis.logs.index.pattern_table import Naming
from mcp_servers.analysis.logs.index.store import Store
from mcp_servers.evidence import Finding
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.knowledge.data import wording

_UNTIMELY = re.compile(wording("untimely"))
_JUMP, _TOGETHER = 60.0, 10.0  # seconds
_STEADY = 10  # lines on each side
_REPEATED, _UNUSUAL = 5, 10
_STRENGTH = 0.95


def clock_jumps(store: Store, findings: Sequence[Finding]) -> Iterator[Finding]:
    errors = [
        (one.time.timestamp(), one)
        for one in findings
        if one.time and one.signal == "errors" and (one.count or 0) >= _REPEATED
    ]
    onsets = [time for time, one in errors if _UNTIMELY.search(one.brief.lower())]
    files = [file for file in store.files if file.stretches and not file.artifact.baseline] if onsets else []
    for file in files:
        for line, before, after in _steps(store, file):
            if not any(abs(onset - before) <= _JUMP / 2 for onset in onsets):
                continue
            # A program that was stuck for a while also leaves a gap, but the other logs go on through it.
            others = (one.latest for other in files if other.name != file.name for one in other.stretches)
            is_clock = after < before or after > max(others, default=np.inf) + _TOGETHER
            if is_clock:
                hit = (one.component for time, one in errors if one.component and time >= before - _JUMP / 2)
                yield replace(_finding(store, file, line, before, after), affects=tuple(dict.fromkeys(hit)))
                break


def _steps(store: Store, file: LogFile) -> Iterator[tuple[int, float, float]]:
    """Each line from which on the times are off, with the time before it and its own."""
    kept = ((one, store.kept.blocks.get((file, one.offset))) for one in file.stretches)
    parts = [(one.first_line + found[1].line, found[1].time) for one, found in kept if found]
    if not parts:
        return
    lines, times = (np.concatenate(column) for column in zip(*parts, strict=True))
    lines, times = lines[times != UNTIMED], times[times != UNTIMED]
    jumps = np.flatnonzero(np.abs(np.diff(times)) >= _JUMP) + 1
    sides = np.diff(jumps, prepend=0, append=len(times)) >= _STEADY
    for at in jumps[sides[:-1] & sides[1:]].tolist():
        # A log that often pauses has only paused again.
        if abs(times[at] - times[at - 1]) >= _UNUSUAL * np.diff(times[at - _STEADY : at]).max():
            yield int(lines[at]), float(times[at - 1]), float(times[at])


def _finding(store: Store, file: LogFile, line: int, before: float, after: float) -> Finding:
    way = "back" if after < before else "ahead"
    brief = (
        f"Its clock jumped {way} by about {abs(after - before) / 60:,.0f} min, "
        f"so its log goes on from {clock(from_epoch(after))}"
    )
    return replace(
        read_event(file, line, store.plan.formats, "clock_jump").finding,
        component=file.component(Naming()),
        role="change",
        signal="config",
        summary=f"{brief}.",
        brief=brief,
        strength=_STRENGTH,
        time=from_epoch(before),
        mentions=("clock",),
    )

"""The logs of programs that serve no requests and log now and then, and which of their runs stand out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mcp_servers.analysis.logs.detect.anomaly import in_window
from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.lifecycle import Histories
from mcp_servers.analysis.logs.index.store import LogWindow, Store
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.knowledge.data import wording

_FINISHED = re.compile(wording("finished"))
_FIGURE = re.compile(r"(?<![\w.:/\[-])\d+(?![\d.:/-])")
_SUFFERS = re.compile(
    r"error|fail|retry|refus|no such|not found|invalid|timed? ?out|\b(?:exit|rc|status)\W*[1-9]"
)
_BUSIEST = 0.5  # lines a second
_BETWEEN_RUNS, _AFTER_A_RUN = 10.0, 2.0  # seconds
_UNLIKE, _EARLIER_RUNS, _MOST_LINES = 3, 3, 12


class Line(NamedTuple):
    time: float
    position: int
    message: Message

    @property
    def text(self) -> str:
        return self.message.examples[0].lower()


def job_logs(known: Recognition, view: LogWindow, histories: Histories) -> Iterator[list[Line]]:
    by_writer: defaultdict[str, list[Message]] = defaultdict(list)
    for message in known.messages:
        by_writer[message.writer].append(message)
    for name in known.identity.applications:
        own = [one for one in by_writer[name] if one.series not in histories.series and not one.baseline]
        is_busy = sum(len(one.cells.key) for one in own) > _BUSIEST * (view.end - view.start)
        is_server = known.identity.kind(name) or known.identity.addresses_of(name)
        if not (is_busy or is_server or any(known.store.status_of[one.series] for one in own)):
            cells = [(in_window(one, view), one) for one in own]
            lines = (
                Line(time, at, one)
                for some, one in cells
                for time, at in zip(some.time.tolist(), some.position.tolist(), strict=True)
            )
            yield sorted(lines, key=lambda line: line[:2])


def unlike_earlier_runs(store: Store, lines: Sequence[Line], since: float, until: float) -> list[Line]:
    """Of the last run to begin in this time: the calm lines that are new, or whose figures are far off."""
    gaps = ((at, after.time - before.time, before) for at, (before, after) in enumerate(pairwise(lines), 1))
    starts = [
        at
        for at, gap, before in gaps
        if gap >= (_AFTER_A_RUN if _FINISHED.search(before.text) else _BETWEEN_RUNS)
    ]
    start = max((at for at in starts if since <= lines[at].time <= until), default=0)
    run = lines[start : next((at for at in starts if at > start), None)][:_MOST_LINES] if start else ()
    found = []
    for line in run:
        # A run can differ because it is a victim.
        if store.severity_of[line.message.series] or _SUFFERS.search(line.text) or line.time > until:
            continue
        if store.template(line.message.series).debug:
            continue
        earlier = [one for one in lines[:start] if one.message is line.message][-_EARLIER_RUNS:]
        # One earlier run does not show how much they vary.
        factor = _UNLIKE if len(earlier) > 1 else _UNLIKE**2
        figures = _figures(store, line) if earlier else []
        if all(_is_far_off(figures, _figures(store, one), factor) for one in earlier):
            found.append(line)
    return found


def _figures(store: Store, line: Line) -> list[int]:
    return list(
        map(int, _FIGURE.findall(cite(store, line.message.series, line.position, "match").summary[:200]))
    )


def _is_far_off(now: Sequence[int], then: Sequence[int], factor: int) -> bool:
    """Small counts vary by chance."""
    pairs = (sorted(pair) for pair in zip(now, then, strict=False))
    return any(high >= factor * low and (high - low) ** 2 > 1.9 * (high + low) for low, high in pairs)

"""Calm lines that are logged only now and then, and which of them tell of a change or of unusual work."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mcp_servers.analysis.logs.detect.anomaly import in_window, served
from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.lifecycle import Histories
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.knowledge.data import wording
from mcp_servers.knowledge.names import is_change_tool, is_witness
from mcp_servers.knowledge.software import DATA_KINDS

_ALTERED, _UNDERTAKEN, _FINISHED, _DOUBTFUL = (
    re.compile(wording(name)) for name in ("altered", "undertaken", "finished", "doubtful")
)
_RARE = 10  # lines
_NORMAL = 10.0
"""Seconds of logs that must come first for a line to be new."""
_STARTING = 5.0
_MOST_READ = 40
"""Messages that repeat, of which each line is read again."""


class RareLine(NamedTuple):
    time: float
    position: int
    message: Message
    is_change: bool = False
    is_job: bool = False
    is_unusual: bool = False
    """Part of a job's run, and unlike its earlier runs."""
    is_repeated: bool = False
    """Other runs logged it too."""


def rare_lines(known: Recognition, view: LogWindow, histories: Histories) -> Iterator[RareLine]:
    store, room = known.store, _MOST_READ
    usual = {one.series for one in known.messages if one.baseline}
    told = histories.series | known.routine | usual
    working = served(store, view).time
    # What is logged before the first request is served belongs to the start.
    settled = max(view.start + _NORMAL / 2, float(working.min()) if len(working) else 0)
    for message in known.messages:
        series, writer, count = message.series, message.writer, message.cells.events.sum()
        is_calm = store.severity_of[series] <= Severity.WARNING and not message.meaning.is_trouble
        if series in told or not is_calm or store.status_of[series] or store.template(series).debug:
            continue
        if is_witness(writer) or (message.cells.time[0] < view.start + _NORMAL and count > _RARE):
            continue
        cells = in_window(message, view)
        if not len((cells := cells.where(cells.time >= settled)).key):
            continue
        text = message.examples[0].lower()
        # A server's own housekeeping is worded like a job, and the catalogue knows its real changes.
        is_ours = known.identity.kind(writer) not in DATA_KINDS and count <= _RARE
        if (
            is_ours
            and (_ALTERED.search(text) or is_change_tool(writer))
            and (room := room - (count > 1)) >= 0
        ):
            lines = [
                RareLine(time, at, message, True)
                for time, at in _news(known, view, message)
                if time in cells.time
            ]
        elif message.cells.time[0] >= settled:
            if writer in histories.jobs and _FINISHED.search(text):
                continue
            is_run = writer in histories.jobs and not _DOUBTFUL.search(text)
            is_job = is_ours and bool(is_run or _UNDERTAKEN.search(text))
            runs = (
                1 if known.identity.is_steady(writer) or not is_ours else None
            )  # a job logs each of its runs
            moments = zip(cells.time[:runs].tolist(), cells.position[:runs].tolist(), strict=True)
            lines = [
                RareLine(time, at, message, is_job=is_job, is_repeated=runs is None and count > 1)
                for time, at in moments
            ]
        else:
            continue
        # A program loads its settings as it starts, and that start is told already.
        starts = [event.time for event in histories.of.get(writer, ()) if writer not in histories.jobs]
        yield from (one for one in lines if not any(-2 <= one.time - time <= _STARTING for time in starts))


def _news(known: Recognition, view: LogWindow, message: Message) -> Iterator[tuple[float, int]]:
    """A periodic refresh is no change while it says the same."""
    moments = list(zip(message.cells.time.tolist(), message.cells.position.tolist(), strict=True))
    if len(moments) == 1:
        yield from moments
        return
    (first, _), (second, _) = moments[:2]
    said = [cite(known.store, message.series, position, "routine_change").summary for _, position in moments]
    before = [said[0] if first - view.start <= 1.5 * (second - first) else "", *said]
    news = [moment for moment, now, then in zip(moments, said, before, strict=False) if now != then]
    # One whose figures differ at most runs only reports its work.
    if len(news) <= 1 + (not before[0]) or len(moments) < 3 or len(set(map(_without_figures, said))) > 1:
        yield from news


def _without_figures(text: str) -> str:
    return re.sub(r"\d+", "", text)

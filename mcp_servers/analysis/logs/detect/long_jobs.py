"""A job that began before the errors and had not finished, while others waited for what it held."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mcp_servers.analysis.logs.detect.anomaly import in_window
from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.lifecycle import Histories
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import NOTABLE, Finding, Trait
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.knowledge.data import wording

_FINISHED, _PROGRESS, _UNDER_WAY, _HELD_UP = (
    re.compile(wording(name)) for name in ("finished", "progress", "under_way", "held_up")
)
_BEGUN = re.compile(f"{wording('undertaken')}|{wording('altered')}")
_LONG, _SETTLED, _SLACK, _REACH = 15.0, 5.0, 1.0, 600.0  # seconds
_BUSIEST = 0.5  # lines a second
_HOLDING, _BUSY = 0.9, 0.8


class _Line(NamedTuple):
    time: float
    position: int
    message: Message

    @property
    def text(self) -> str:
        return self.message.examples[0].lower()

    @property
    def ends_a_run(self) -> bool:
        return bool(_FINISHED.search(self.text)) and not _PROGRESS.search(self.text)


def long_job(
    known: Recognition, view: LogWindow, histories: Histories, findings: Sequence[Finding]
) -> Iterator[Finding]:
    """At most one: the first to begin, since the later ones may be waiting for it too."""
    waits = [one for one in findings if one.time and one.strength >= NOTABLE and _is_wait(one)]
    onset = min((one.time.timestamp() for one in waits if one.time), default=0)
    is_held_up = any(_HELD_UP.search(f"{one.explanation} {one.summary}".lower()) for one in waits)
    runs = [
        run
        for lines in (_job_logs(known, view, histories) if waits else ())
        if (run := _run_through(lines, onset, view.end)) and run[0].time >= view.start + _SETTLED
        # One that makes no progress may itself be waiting for a server that hangs.
        if is_held_up or any(line.time > onset and _PROGRESS.search(line.text) for line in run)
    ]
    for first, *_ in sorted(runs, key=lambda run: run[0].time)[:1]:
        finding, time = cite(known.store, first.message.series, first.position, "long_job"), first.time
        brief = f"{finding.summary.rstrip('.')} (this run had not finished, and may hold locks or capacity)"
        later = [one for one in findings if one.time and one.time.timestamp() >= time - _SLACK]
        later = [one for one in later if one.role in ("fault", "symptom")]
        yield replace(
            finding,
            role="change",
            signal="config",
            summary=f"At {clock(from_epoch(time))} it logged: {brief}",
            brief=brief,
            strength=_HOLDING if is_held_up else _BUSY,
            time=from_epoch(time),
            blames=(),
            affects=tuple(dict.fromkeys(one.component for one in later if one.component)),
            mentions=("unfinished",),
        )


def _is_wait(one: Finding) -> bool:
    is_slow = one.signal == "latency" or one.failure == "timeout" or one.has(Trait.OFTEN_A_VICTIM)
    is_held_up = _HELD_UP.search(one.explanation.lower())
    return one.role in ("fault", "symptom") and bool(is_slow or is_held_up)


def _job_logs(known: Recognition, view: LogWindow, histories: Histories) -> Iterator[list[_Line]]:
    """The lines of each program that serves no requests and logs only now and then."""
    by_writer: defaultdict[str, list[Message]] = defaultdict(list)
    for message in known.messages:
        by_writer[message.writer].append(message)
    for name in known.identity.applications:
        own = [one for one in by_writer[name] if one.series not in histories.series and not one.baseline]
        is_busy = sum(one.cells.events.sum() for one in own) > _BUSIEST * (view.end - view.start)
        if not (is_busy or any(known.store.status_of[one.series] for one in own)):
            cells = [(in_window(one, view), one) for one in own]
            lines = (
                _Line(time, at, one)
                for some, one in cells
                for time, at in zip(some.time.tolist(), some.position.tolist(), strict=True)
            )
            yield sorted(lines, key=lambda line: line[:2])


def _run_through(lines: Sequence[_Line], onset: float, end: float) -> list[_Line]:
    """The run that was under way at the onset, if it went on long after it."""
    ends = [at for at, line in enumerate(lines) if line.ends_a_run]
    earlier = [at for at in ends if lines[at].time <= onset]
    start = earlier[-1] + 1 if earlier else 0
    stop = next((at for at in ends if at >= start), len(lines))
    run, until = list(lines[start:stop]), lines[stop].time if stop < len(lines) else end
    if not (run and -_SLACK <= onset - run[0].time <= _REACH and until - onset >= _LONG):
        return []
    if any(line.message is run[0].message for line in run[1:]):
        return []  # it has begun again, so this is all that a run logs
    is_begun = (earlier or _BEGUN.search(run[0].text)) and any(_UNDER_WAY.search(line.text) for line in run)
    return run if is_begun or any(_PROGRESS.search(line.text) for line in run[1:]) else []

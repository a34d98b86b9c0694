"""A job that began before the errors and had not finished, while others waited for what it held."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.job_logs import Line, job_logs
from mcp_servers.analysis.logs.detect.lifecycle import Histories
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import NOTABLE, Finding, Trait
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.knowledge.data import wording

_FINISHED, _PROGRESS, _UNDER_WAY, _HELD_UP = (
    re.compile(wording(name)) for name in ("finished", "progress", "under_way", "held_up")
)
_BEGUN = re.compile(f"{wording('undertaken')}|{wording('altered')}")
_LONG, _SETTLED, _SLACK, _REACH = 15.0, 5.0, 1.0, 600.0  # seconds
_HOLDING, _BUSY = 0.9, 0.8


def long_job(
    known: Recognition, view: LogWindow, histories: Histories, findings: Sequence[Finding]
) -> Iterator[Finding]:
    """At most one: the first to begin, since the later ones may be waiting for it too."""
    waits = [one for one in findings if one.time and one.strength >= NOTABLE and _is_wait(one)]
    onset = min((one.time.timestamp() for one in waits if one.time), default=0)
    is_held_up = any(_HELD_UP.search(f"{one.explanation} {one.summary}".lower()) for one in waits)
    runs = [
        run
        for lines in (job_logs(known, view, histories) if waits else ())
        if (run := _run_through(lines, onset, view.end)) and run[0].time >= view.start + _SETTLED
        # One that makes no progress may itself be waiting for a server that hangs.
        if is_held_up
        or _HELD_UP.search(run[0].text)
        or any(line.time > onset and _PROGRESS.search(line.text) for line in run)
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


def _ends_a_run(line: Line) -> bool:
    return bool(_FINISHED.search(line.text)) and not _PROGRESS.search(line.text)


def _run_through(lines: Sequence[Line], onset: float, end: float) -> list[Line]:
    """The run that was under way at the onset, if it went on long after it."""
    ends = [at for at, line in enumerate(lines) if _ends_a_run(line)]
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

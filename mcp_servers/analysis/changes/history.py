"""The changes from every source, each once and in order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TypeVar

from mcp_servers.evidence.artifacts import Dataset, Scope
from mcp_servers.evidence.changes import Commit, RecordedChange
from mcp_servers.evidence.trail import TrailRecord

Entry = TypeVar("Entry", TrailRecord, RecordedChange)
_time = attrgetter("time")


@dataclass
class History:
    """Oldest first."""

    calls: list[TrailRecord] = field(default_factory=list)
    notes: list[RecordedChange] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    baseline: list[TrailRecord] = field(default_factory=list)
    files: int = 0


def distinct_writes(calls: Iterable[TrailRecord]) -> list[TrailRecord]:
    """Those that succeeded, without the ones that only repeat an earlier one."""
    firsts: dict[object, TrailRecord] = {}
    for call in calls:
        if call.writes and not call.error:
            firsts.setdefault((call.payload, call.service, call.action), call)
    return list(firsts.values())


def within(entries: Sequence[Entry], scope: Scope) -> list[Entry]:
    first = bisect_left(entries, scope.since, key=_time) if scope.since else 0
    return list(entries[first : bisect_right(entries, scope.until, key=_time) if scope.until else None])


def build_history(datasets: Sequence[Dataset[TrailRecord | RecordedChange]]) -> History:
    history = History()
    seen: set[int] = set()
    for dataset in datasets:
        history.files += not dataset.origin.baseline
        for entry in dataset.items:
            identity = hash((dataset.origin.baseline, _identity(entry)))
            if identity in seen:  # exports overlap, and CloudTrail itself may deliver a record twice
                continue
            seen.add(identity)
            if isinstance(entry, TrailRecord):
                (history.baseline if dataset.origin.baseline else history.calls).append(entry)
            elif isinstance(entry, Commit):
                history.commits.append(entry)
            elif not dataset.origin.baseline:
                history.notes.append(entry)
    for entries_of_a_kind in (history.calls, history.notes, history.commits, history.baseline):
        entries_of_a_kind.sort(key=_time)
    return history


def _identity(entry: TrailRecord | RecordedChange) -> tuple[object, ...]:
    if isinstance(entry, Commit) and entry.commit:
        return (entry.commit,)
    if isinstance(entry, RecordedChange):
        return entry.time, entry.component, entry.who, entry.what, entry.commit
    return entry.time, entry.action, entry.id or entry

"""Turns writes, deploys and flag flips into findings: who, what and from where."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from mcp_servers.analysis.changes.grants import rules, statements
from mcp_servers.analysis.changes.history import History, within
from mcp_servers.analysis.changes.resources import (
    MAX_AFFECTED,
    bare,
    learn_names,
    mentions,
    namesake,
    resources,
)
from mcp_servers.analysis.changes.risk import ROUTINE, call_risk, is_release, note_kind, note_risk
from mcp_servers.analysis.changes.settings import Path, Setting, replaced, requested, telling_first
from mcp_servers.analysis.recognition import with_change
from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence import Finding
from mcp_servers.evidence.artifacts import Scope
from mcp_servers.evidence.changes import RecordedChange
from mcp_servers.evidence.times import clock
from mcp_servers.evidence.trail import TrailRecord

MAX_LISTED = 60
MAX_ROUTINE = 5
_RETRIES_WITHIN = timedelta(minutes=2)
_SETTINGS_SHOWN = 4


@dataclass(slots=True)
class _Write:
    call: TrailRecord
    component: str | None
    others: tuple[str, ...]
    settings: list[Setting]
    risk: float
    count: int = 1

    @property
    def habit(self) -> tuple[object, ...]:
        """Equal for writes that repeat each other. Routine ones are alike whatever they touch."""
        call = self.call
        if self.risk <= ROUTINE:
            return call.principal, call.action, call.error
        return call.principal, call.action, self.component, *((s.path, s.value) for s in self.settings)


def find_changes(history: History, scope: Scope, onset: datetime | None) -> tuple[list[Finding], int]:
    """The changes nearest the onset, or else the latest, routine writes last; and how many were left out."""
    names = learn_names(history.baseline + history.calls)
    writes, usual = list(_writes(history.calls, names)), list(_writes(history.baseline, names))
    habits = {write.habit for write in usual if write.risk > ROUTINE and not is_release(write.call)}
    inside = (
        w for w in writes if (scope.since or w.call.time) <= w.call.time <= (scope.until or w.call.time)
    )
    changes: list[_Write | RecordedChange] = [*within(history.notes, scope)]
    for write in _merged(inside):
        # What was also done in good times did no harm then.
        changes.append(replace(write, risk=write.risk / 2) if write.habit in habits else write)

    def distance(change: _Write | RecordedChange) -> float:
        time = change.time if isinstance(change, RecordedChange) else change.call.time
        return abs((time - onset).total_seconds()) if onset else -time.timestamp()

    def risk(change: _Write | RecordedChange) -> float:
        return note_risk(change) if isinstance(change, RecordedChange) else change.risk

    # A flood of mild writes must not push a risky one out of a bounded result.
    changes.sort(key=lambda change: (risk(change) < 0.5, distance(change)))
    routine = [change for change in changes if risk(change) <= ROUTINE][:MAX_ROUTINE]
    notable = [change for change in changes if risk(change) > ROUTINE][: MAX_LISTED - len(routine)]
    users = _users(usual + writes)
    findings = [
        _note_finding(change) if isinstance(change, RecordedChange) else _write_finding(change, names, users)
        for change in sorted(notable, key=distance) + routine
    ]
    return findings, len(changes) - len(findings)


def _merged(writes: Iterable[_Write]) -> list[_Write]:
    """Each write with its retries, and each routine write with all its like."""
    merged: list[_Write] = []
    latest: dict[tuple[object, ...], _Write] = {}
    for write in writes:
        first = latest.get(habit := write.habit)
        if first and (write.risk <= ROUTINE or write.call.time - first.call.time <= _RETRIES_WITHIN):
            first.count += 1
        else:
            latest[habit] = write
            merged.append(write)
    return merged


def _users(writes: list[_Write]) -> dict[str, list[str]]:
    """For a group, role or key, the resources that some other write set up to use it."""
    users: dict[str, list[str]] = {}
    for write in writes:
        if write.component and not write.call.error and "SecurityGroup" not in write.call.action:
            for name in write.others:
                users.setdefault(name, []).append(write.component)
    return users


def _writes(calls: list[TrailRecord], names: dict[str, str]) -> Iterator[_Write]:
    current: dict[tuple[str, str | None], dict[Path, str]] = {}
    latest: dict[tuple[object, ...], tuple[dict[Path, str], _Write]] = {}
    for number, call in enumerate(call for call in calls if call.writes):
        if number % 500 == 0:
            checkpoint()
        alike = call.payload, call.service, call.action, call.address, call.error
        values, write = latest.get(alike) or ({}, None)
        component, others = (write.component, write.others) if write else resources(call, names)
        values = values if write else requested(call, component)
        known = current.setdefault((call.service, component), {})
        edits = call.verb_and_noun[0] in ("Update", "Modify", "Put", "Set") and component is not None
        if write and not edits:
            settings, risk = write.settings, write.risk
        else:
            previous = (
                {path: known[path] for path in values if path in known} | replaced(call) if edits else {}
            )
            settings = [Setting(path, value, previous.get(path)) for path, value in values.items()]
            risk = call_risk(call, settings)
        if not call.error:
            known.update(values)
        latest[alike] = values, _Write(call, component, others, settings, risk)
        yield latest[alike][1]


def _write_finding(write: _Write, names: dict[str, str], users: dict[str, list[str]]) -> Finding:
    call, count = write.call, write.count
    opened, policy = rules(call), statements(call)
    details = (
        [rule.describe("Egress" in call.action, names) for rule in opened]
        or [str(statement) for statement in sorted(policy, key=lambda statement: statement.allows)]
        or [str(setting) for setting in telling_first(write.settings)[:_SETTINGS_SHOWN]]
    )
    what = f"{call.action} ({', '.join(details[:_SETTINGS_SHOWN])})" if details else call.action
    where = f" from {call.address}" if call.address else ""
    times = f", {count:,} times in all" if count > 1 else ""
    outcome = f"; it failed with {call.error} and changed nothing" if call.error else ""
    own = write.component or ""
    mentioned = [namesake(own), *users.get(own, ()), *mentions(call)]
    mentioned += [names.get(peer, peer) for rule in opened for peer in rule.peers if "/" not in peer]
    mentioned += [bare(arn) for statement in policy for arn in statement.resources if "*" not in bare(arn)]
    affects = [name for name in dict.fromkeys([*mentioned, *write.others]) if name and name != own]
    summary = f"{what} by {call.who}{where} at {clock(call.time)}{times}{outcome}."
    return replace(
        with_change(call.cite("aws_change", summary, f"{what} by {call.who}{outcome}"), what),
        component=write.component,
        role="change",
        signal="config",
        strength=write.risk,
        count=count if count > 1 else None,
        affects=() if call.error else tuple(affects[:MAX_AFFECTED]),
    )


def _note_finding(note: RecordedChange) -> Finding:
    who = f" by {note.who}" if note.who else ""
    found = Finding(
        kind=note_kind(note),
        brief=f"{note.what.removesuffix('.')}{who}",
        summary=f"Changed{who} at {clock(note.time)}: {note.what.removesuffix('.')}.",
        source=note.location.origin.source,
        excerpt=note.text,
        rerun=note.location.origin.command(note.written_time),
        component=note.component,
        role="change",
        signal="config",
        strength=note_risk(note),
        time=note.time,
        line=note.location.line,
        commit=note.commit,
    )
    return with_change(found, note.what)

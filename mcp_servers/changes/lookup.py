"""Turns writes, deploys and flag flips into findings: who, what and from where."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from mcp_servers.bounds import MAX_FINDINGS, clip
from mcp_servers.changes.grants import rules, statements
from mcp_servers.changes.history import History, within
from mcp_servers.changes.records import Call, Note
from mcp_servers.changes.resources import MAX_AFFECTED, bare, learn_names, resources
from mcp_servers.changes.risk import ROUTINE, call_risk, note_kind, note_risk
from mcp_servers.changes.settings import Path, Setting, requested, telling_first
from mcp_servers.evidence import Finding
from mcp_servers.masking import mask
from mcp_servers.sources import Scope
from mcp_servers.times import clock
from mcp_servers.work import checkpoint

MAX_ROUTINE = 5
_SETTINGS_SHOWN = 4
_VALUE_WIDTH = 70


@dataclass(frozen=True)
class _Write:
    call: Call
    component: str | None
    others: tuple[str, ...]
    settings: list[Setting]
    risk: float

    @property
    def habit(self) -> tuple[object, ...]:
        """Equal for writes that repeat each other. Routine ones are alike whatever they touch."""
        call = self.call
        if self.risk <= ROUTINE:
            return call.principal, call.action, call.error
        return call.principal, call.action, self.component, *((s.path, s.value) for s in self.settings)


def find_changes(history: History, scope: Scope, onset: datetime | None) -> tuple[list[Finding], int]:
    """The changes nearest the onset, or else the latest, with routine writes last; and how many were left out."""
    names = learn_names(history.baseline + history.calls)
    usual = {write.habit for write in _writes(history.baseline, names)}
    inside = set(within(history.calls, scope))

    def distance(time: datetime | None) -> float:
        assert time is not None
        return abs((time - onset).total_seconds()) if onset else -time.timestamp()

    repeats: dict[tuple[object, ...], list[_Write]] = {}
    for write in _writes(history.calls, names):
        if write.call in inside:
            repeats.setdefault(write.habit, []).append(write)
    candidates: list[tuple[float, float, _Write | Note, int]] = []
    for habit, writes in repeats.items():
        # Of a repeated write, the one that may have begun the trouble is the last before it.
        earlier = [write for write in writes if onset and write.call.time <= onset and write.risk > ROUTINE]
        write = max(earlier[::-1] or writes, key=lambda write: write.risk)
        if habit in usual and write.risk > ROUTINE:
            write = replace(write, risk=write.risk / 2)  # it was done in good times too, with no harm
        candidates.append((write.risk, distance(write.call.time), write, len(writes)))
    candidates += [(note_risk(note), distance(note.time), note, 1) for note in within(history.notes, scope)]

    # A flood of harmless writes must not push a risky one out of a bounded result.
    candidates.sort(key=lambda candidate: (candidate[0] < 0.5, candidate[1]))
    routine = [candidate for candidate in candidates if candidate[0] <= ROUTINE][:MAX_ROUTINE]
    notable = [candidate for candidate in candidates if candidate[0] > ROUTINE][: MAX_FINDINGS - len(routine)]
    notable.sort(key=lambda candidate: candidate[1])
    findings = [
        _note_finding(change) if isinstance(change, Note) else _write_finding(change, count, names)
        for _, _, change, count in notable + routine
    ]
    return findings, len(candidates) - len(findings)


def _writes(calls: list[Call], names: dict[str, str]) -> Iterator[_Write]:
    current: dict[tuple[str, str | None], dict[Path, str]] = {}
    for number, call in enumerate(call for call in calls if call.writes):
        if number % 500 == 0:
            checkpoint()
        component, others = resources(call, names)
        values = requested(call, component)
        known = current.setdefault((call.service, component), {})
        edits = call.verb_and_noun[0] in ("Update", "Modify", "Put", "Set") and component is not None
        settings = [
            Setting(path, value, known.get(path) if edits else None) for path, value in values.items()
        ]
        if not call.error:
            known.update(values)
        yield _Write(call, component, others, settings, call_risk(call, settings))


def _write_finding(write: _Write, count: int, names: dict[str, str]) -> Finding:
    call = write.call
    opened, policy = rules(call), statements(call)
    details = (
        [rule.describe("Egress" in call.action, names) for rule in opened]
        or [str(statement) for statement in sorted(policy, key=lambda statement: statement.allows)]
        or [
            clip(mask(str(setting)), _VALUE_WIDTH)
            for setting in telling_first(write.settings)[:_SETTINGS_SHOWN]
        ]
    )
    what = f"{call.action} ({', '.join(details[:_SETTINGS_SHOWN])})" if details else call.action
    where = f" from {call.address}" if call.address else ""
    times = f", {count:,} times in all" if count > 1 else ""
    outcome = f"; it failed with {call.error} and changed nothing" if call.error else ""
    mentioned = [names.get(peer, peer) for rule in opened for peer in rule.peers if "/" not in peer]
    mentioned += [bare(arn) for statement in policy for arn in statement.resources if "*" not in bare(arn)]
    affects = [name for name in dict.fromkeys([*mentioned, *write.others]) if name != write.component]
    return Finding(
        kind="aws_change",
        summary=f"{what} by {call.who}{where} at {clock(call.time)}{times}{outcome}.",
        source=call.origin.artifact.source,
        excerpt=call.excerpt(),
        rerun=call.rerun(),
        component=write.component,
        role="change",
        signal="config",
        strength=write.risk,
        time=call.time,
        count=count if count > 1 else None,
        affects=() if call.error else tuple(affects[:MAX_AFFECTED]),
        line=call.origin.line,
    )


def _note_finding(note: Note) -> Finding:
    who = f" by {note.who}" if note.who else ""
    return Finding(
        kind=note_kind(note),
        summary=f"Changed{who} at {clock(note.time)}: {note.what.removesuffix('.')}.",
        source=note.origin.artifact.source,
        excerpt=note.text,
        rerun=note.origin.artifact.command(note.written_time),
        component=note.component,
        role="change",
        signal="config",
        strength=note_risk(note),
        time=note.time,
        line=note.origin.line,
    )

"""Answers about what changed, and whether to undo it."""

import re
from collections.abc import AsyncIterator

from agents.engine.answers.causes import verdict
from agents.engine.answers.question import Question
from agents.engine.answers.situation import Situation, closest_first, dated, marks
from agents.engine.answers.steps import told
from agents.engine.next_steps import next_steps
from agents.report import Evidence
from mcp_servers.evidence import Trait
from mcp_servers.evidence.bounds import listed
from mcp_servers.knowledge.advice import rolls_back
from mcp_servers.knowledge.names import is_change_tool

_SHOWN = 5
_SLACK = 2  # seconds


def _changes(now: Situation) -> list[Evidence]:
    """Nearest the onset first. A commit that nobody deployed changed nothing."""
    start = now.diagnosis.onset or (now.state.window.end if now.state.window else None)
    found = [
        entry
        for entry in now.entries
        if (
            entry.finding.role == "change"
            or entry.finding.has(Trait.LIFECYCLE)
            or entry.finding.has(Trait.STARTED)
        )
        and not entry.finding.has(Trait.COMMIT)
    ]
    return sorted(
        found,
        key=lambda e: abs((e.finding.time - start).total_seconds()) if e.finding.time and start else 1e12,
    )


async def changes(now: Situation, asked: Question) -> AsyncIterator[str]:
    def wanted(component: str | None) -> bool:
        return not asked.components or component in asked.components

    tied = [one for one in now.diagnosis.suspect_changes if one.confidence != "low" and wanted(one.component)]
    for change in tied[:2]:
        yield f"Suspect change ({change.confidence} confidence): {change.text} {marks(change.citations)}"
    suspected = {cited for change in tied[:2] for cited in change.citations}
    every = _changes(now)
    found = [entry for entry in every if wanted(now.owner(entry)) and entry.id not in suspected]
    if asked.has(r"restart\w*|reboot\w*|bounc\w+|stopped|shut|killed"):
        found += [e for e in now.troubles if wanted(now.owner(e)) and e not in found and _ended_a_process(e)]
    else:
        found = [entry for entry in found if not _is_part_of_a_deploy(entry, every)]
    cited = now.leader.citations if now.leader else ()
    found.sort(key=lambda entry: entry.id not in cited)
    for entry in closest_first(found, asked)[:_SHOWN]:
        counts = not tied and entry.id in cited and entry.finding.role == "change"
        counts = counts and now.leader is not None and now.owner(entry) == now.leader.component
        yield f"{dated(entry)}{_distance(now, entry)}{' It counts toward the cause.' * counts}"
    if found[_SHOWN:]:
        rest = [
            f"{dated(entry).rpartition(' [')[0].rstrip('.')} [{entry.id}]"
            for entry in closest_first(found, asked)
        ]
        yield f"Also: {listed(rest[_SHOWN:], 2 * _SHOWN)}."
    if now.leader and found and not tied and not {now.leader.component} & set(map(now.owner, found)):
        yield "Only timing ties any of that to the failure, and the evidence points elsewhere."
    whose = f" to {' or '.join(asked.components)}" if asked.components else ""
    if not (tied or found):
        traces = [one for one in _at_the_onset(now) if wanted(now.owner(one))][:3]
        if traces:
            yield f"I recognise no deploy or other change{whose}. Any of these may be the trace of one:"
        else:
            yield f"I recognise no deploy, restart, reload or other change{whose} in what was read."
        for entry in traces:
            yield dated(entry)
    has_record = now.has_source("changes") or any(map(is_change_tool, now.components.names))
    if asked.has("who|whom|whose") and not (tied or has_record):
        yield "Nothing that was read says who did it."
    if not has_record:
        yield "No record of deploys or commits was named, so only changes that left a trace can show."
    if not tied:
        yield verdict(now, in_full=False)


def _is_part_of_a_deploy(entry: Evidence, changes: list[Evidence]) -> bool:
    """A restart says nothing beside the line of the deploy that made it."""
    own = entry.finding
    if not (own.time and own.has(Trait.LIFECYCLE)) or own.has(Trait.SUSPECTED) or own.explanation:
        return False
    lines = (one.finding for one in changes if one.finding.has(Trait.SUSPECTED))
    return any(
        line.component == own.component
        and line.time
        and abs((line.time - own.time).total_seconds()) <= _SLACK
        for line in lines
    )


def _at_the_onset(now: Situation) -> list[Evidence]:
    """Faults and new lines, any of which may be the trace of a change."""
    start = now.diagnosis.onset
    return [
        entry
        for entry in now.entries
        if start and entry.finding.time and abs((entry.finding.time - start).total_seconds()) <= 5 * _SLACK
        if entry.finding.role == "fault" or entry.finding.has(Trait.NEW_LINE)
    ]


def _ended_a_process(entry: Evidence) -> bool:
    return entry.finding.has(Trait.DOWN) or bool(re.search("(?i)restart|kill", entry.finding.explanation))


def _distance(now: Situation, entry: Evidence) -> str:
    if not (entry.finding.time and (start := now.diagnosis.onset)):
        return ""
    seconds = round((start - entry.finding.time).total_seconds())
    length = f"{abs(seconds)} s" if abs(seconds) < 120 else f"{abs(seconds) // 60:,} min"
    if seconds < -_SLACK:
        return f" That is {length} after the onset, so it is unlikely to have started it."
    return f" That is {length} before the onset." if seconds > 0 else " That is at the onset."


async def rollback(now: Situation, asked: Question) -> AsyncIterator[str]:
    leader = now.leader if now.diagnosis.status == "cause_found" else None
    tied = [one for one in now.diagnosis.suspect_changes if one.confidence != "low"]
    cited = [
        entry
        for entry in _changes(now)
        if leader and entry.id in leader.citations and entry.finding.role == "change"
    ]
    changed = {one.component for one in tied} | {now.owner(entry) for entry in cited}
    for component in (name for name in asked.components if changed and name not in changed):
        yield f"No change to {component} is tied to this, so rolling it back is unlikely to help."
    if not changed:
        yield "No change that I can see is tied to a failure here, so I cannot recommend a rollback."
        async for line in changes(now, asked):
            yield line
        return
    whose = f" to {listed(names)}" if (names := sorted(filter(None, changed))) else ""
    yield f"Only a change{whose} is tied to the failure, so undoing that one is the likely mitigation."
    for line in [f"{one.text} {marks(one.citations)}" for one in tied[:1]] or map(dated, cited[:2]):
        yield line
    mitigations = [step for step in next_steps(now.state) if step.kind == "mitigate"]
    for step in [one for one in mitigations if rolls_back(f"{one.command} {one.text}")][:1] or mitigations[
        :1
    ]:
        yield told(step)
    if asked.has("versions?|revs?|revisions?|tags?") and not now.has_source("changes"):
        yield "I cannot tell which version ran before. Its earlier start-up lines may say."
    yield (
        "I cannot tell whether that is safe. Check first that the change "
        "did not migrate a schema or stored data."
    )

"""Answers about components: their state, their errors, their last lines and their neighbours."""

import re
from collections.abc import AsyncIterator
from datetime import datetime, timedelta

from agents.engine.answers.causes import verdict
from agents.engine.answers.question import Question
from agents.engine.answers.requests import counted_at, period
from agents.engine.answers.situation import Situation, counts_by, marks, said
from agents.engine.answers.wording import unquoted_text
from agents.engine.course import course
from agents.report import Evidence
from mcp_servers.evidence import Trait
from mcp_servers.evidence.bounds import clip, listed
from mcp_servers.evidence.impact import Totals, records
from mcp_servers.evidence.times import clock

_UNANSWERED = ("refused", "timeout", "unreachable", "reset", "unavailable")
_SETTLING = timedelta(seconds=10)
_SHOWN, _FRAMES = 4, 10


async def state(now: Situation, asked: Question) -> AsyncIterator[str]:
    for component in asked.components[:_SHOWN]:
        async for line in _state_of(now, component):
            yield line


async def _state_of(now: Situation, component: str) -> AsyncIterator[str]:
    own, complaints, leader = now.troubles_of(component), now.complaints_about(component), now.leader
    leads = bool(leader and leader.component == component and now.diagnosis.status == "cause_found")
    down = [entry for entry in own if entry.finding.has(Trait.DOWN) and not entry.finding.ended]
    counted = await counted_at(now, component)
    requests = counted[0] if counted else None
    totals = Totals.of(requests.finding) if requests else None
    last = await now.call("last_lines", component=component)
    unanswered = [e for e in complaints if e.finding.failure in _UNANSWERED and course(e.finding) != "over"]
    onset, heard = now.diagnosis.onset, last[0].finding.time if last else None
    # Work that it logged well into the trouble shows that it outlived the onset.
    alive = (
        f" It was running at {clock(heard)}." if heard and (not onset or heard - onset > _SETTLING) else ""
    )
    if down:
        is_gone = any(entry.finding.has(Trait.DECISIVE) for entry in down)
        yield f"{component} is down." if is_gone else f"{component} is down or not ready."
    elif totals and totals.failed and totals.course != "stopped":
        yield (
            f"{component} is running, but {'all' if totals.failed == totals.total else 'some of'} "
            f"its requests fail."
        )
    elif unanswered and (leads or not alive) and not (totals and totals.total):
        refuses = unanswered[0].finding.failure == "refused"
        yield (
            f"{component} looks down: it refuses connections."
            if refuses
            else f"{component} is not answering its callers."
        )
    elif own and not leads and all(course(entry.finding) == "over" for entry in own):
        yield f"{component} had trouble, which has stopped showing.{alive}"
    elif own and not (leads or complaints) and all(entry.finding.signal == "silence" for entry in own):
        yield f"{component} logs less than it did, but no error names it: it may only be getting no work."
    elif own and not (leads or complaints) and all(entry.finding.signal == "traffic" for entry in own):
        yield f"The traffic of {component} changed, but nothing shows it failing or slow."
    elif own or leads:
        yield f"{component} is {'running, but ' * bool(alive)}in trouble."
    elif totals and totals.total:
        routes = [row["endpoint"] for table in counted[1:] for row in records(table.finding)]
        yield f"{component} is up{f', and has served {listed(routes)}' if routes else ''}."
    elif not complaints and any(component in system.silent for system in now.maps):
        yield f"I cannot tell: the log of {component} is empty, and no error names it."
    elif stray := [e for e in now.entries if now.owner(e) == component and _is_new_error(e, onset)]:
        yield f"{component} has logged an error since the onset, and nothing else stands out."
        yield said(stray[0])
    elif complaints:
        yield f"{component} shows no trouble of its own, but others' errors name it.{alive}"
    else:
        yield (
            f"Nothing shows trouble in {component}, and no error names it.{alive or ' I have not probed it.'}"
        )
    if leader and leads:
        yield (
            f"It is the leading cause ({leader.confidence} confidence): "
            f"{leader.summary} {marks(leader.citations)}"
        )
    else:
        for entry in [*(down or own)[:2], *complaints[:1]]:
            yield said(entry)
    if requests and totals:
        unlogged = " A request that it never answered is not in its log." * (leads and not totals.failed)
        yield said(requests, named=False) + unlogged
    for entry in last if down or unanswered or not requests else ():
        yield said(entry, named=False)
    if not (own or requests or last):
        for entry in [e for e in now.entries if now.owner(e) == component and e.finding.role == "context"][
            :1
        ]:
            yield said(entry)
        for table in await now.call("list_workloads", "kubernetes"):
            for row in (row for row in records(table.finding) if row["component"] == component):
                yield f"{row['ready']} of {row['wanted']} ready, {row['restarts']} restarts. [{table.id}]"
    if leader and not leads and now.diagnosis.status == "cause_found":
        yield (
            f"The leading cause is {leader.component} ({leader.confidence} "
            f"confidence). {marks(leader.citations[:1])}"
        )


async def why(now: Situation, asked: Question) -> AsyncIterator[str]:
    yield verdict(now)
    for component in asked.components:
        if not (now.leader and now.leader.component == component):
            own = sorted(
                now.troubles_of(component), key=lambda e: not (e.finding.blames or e.finding.failure)
            )
            yield said(own[0]) if own else f"{component} itself shows no notable trouble."


async def components(now: Situation, asked: Question) -> AsyncIterator[str]:
    known = sorted(set(now.components.names.values()) - now.components.witnesses)
    leader = now.leader if now.diagnosis.status == "cause_found" else None
    troubled = {name: own[0].id for name in known if (own := now.troubles_of(name))}
    if leader:
        troubled = {leader.component: leader.citations[0]} | troubled if leader.citations else troubled
    if troubled:
        yield f"In trouble: {listed([f'{name} [{cited}]' for name, cited in troubled.items()], 12)}."
    logged = {name for system in now.maps for name in system.components}
    faint = {
        now.owner(entry): entry.id
        for entry in reversed(now.entries)
        if leader and now.owner(entry) not in troubled and _is_new_error(entry, now.diagnosis.onset)
    }
    if faint:
        names = [f"{name} [{faint[name]}]" for name in sorted(faint)]
        yield f"A few errors since the onset: {listed(names, 12)}."
    if calm := [name for name in known if name not in troubled | faint and name in logged]:
        yield f"No notable trouble: {listed(calm, 12)}."
    yield verdict(now, in_full=False)


def _is_new_error(entry: Evidence, onset: datetime | None) -> bool:
    finding = entry.finding
    is_error = finding.role == "symptom" and finding.signal == "errors" and (finding.status or 500) >= 500
    return is_error and bool(onset and finding.time and finding.time >= onset)


async def failed_jobs(now: Situation, asked: Question) -> AsyncIterator[str]:
    """Jobs are no requests, so only the errors that speak of them can be counted."""
    own = [e for e in now.troubles if not asked.components or now.owner(e) in asked.components]
    found = [e for e in own if e.finding.count and re.search(r"(?i)\b(?:job|task)", e.finding.excerpt)]
    for entry in found[:_SHOWN]:
        yield said(entry)
    if not found:
        yield "I cannot count jobs, and no new error speaks of one."
        yield verdict(now, in_full=False)


async def errors(now: Situation, asked: Question) -> AsyncIterator[str]:
    for component in asked.components or ("",):
        own = now.troubles_of(component) if component else now.troubles
        logged = [entry for entry in own if entry.finding.count and entry.finding.line]
        # A line that only gives a status says less than the exception behind it.
        logged.sort(
            key=lambda e: (
                not (
                    e.finding.explanation
                    or e.finding.blames
                    or (e.finding.after[:1] and e.finding.after[0][:1].isspace())
                ),
                -(e.finding.count or 0),
            )
        )
        graver = asked.has(r"fatal\w*|panics?|crit\w*")
        for entry in () if graver else logged[:_SHOWN]:
            yield said(entry)
        if asked.has(r"trace ?backs?|stack ?traces?|frames"):
            traced = next((entry for entry in logged if _frames(entry)), None)
            yield "\n".join((*_frames(traced), f"[{traced.id}]")) if traced else "None has a stack trace."
        if logged and not graver:
            continue
        where = ["level = fatal" if graver else "failed = true"]
        where += [f"component = {component}"] * bool(component)
        found = await now.call("aggregate", data="logs", where=where, group_by=["component", "message"])
        if not found:
            yield now.cannot("its errors")
        elif graver:
            yield said(found[0], named=False)
        else:
            yield f"No new error stands out{f' in {component}' * bool(component)}. [{found[0].id}]"
        for table in found:
            for row in records(table.finding)[:_SHOWN]:
                yield f"{row['component']}, {row['count']:,} in the window: {row['message']} [{table.id}]"


def _frames(entry: Evidence) -> list[str]:
    """The end of its stack trace, if it has one."""
    lines = (*entry.finding.after, *entry.finding.trace_end)
    indented = [number for number, line in enumerate(lines) if line[:1].isspace()]
    return [clip(line, 160) for line in lines[: indented[-1] + 2][-_FRAMES:]] if indented else []


async def matches(now: Situation, asked: Question) -> AsyncIterator[str]:
    if not (text := asked.quoted or unquoted_text(asked.text)):
        yield 'I cannot tell which text you mean. Put it in quotes: how often was "lock wait" logged?'
        return
    where = [f"component = {name}" for name in asked.components[:1] if name.lower() not in text.lower()]
    times = period(now, asked) if asked.times or asked.lately else {}
    found = await now.call("aggregate", data="logs", text=text, where=where, group_by=["component"], **times)
    if not found:
        yield now.cannot("how often that was logged")
    for entry in found:
        rows = records(entry.finding)
        yield f"{entry.finding.summary.partition('; ')[0].rstrip('.')}. [{entry.id}]"
        if len(rows) > 1:
            yield f"By component: {counts_by(entry, 'component', 8)}."


async def last_lines(now: Situation, asked: Question) -> AsyncIterator[str]:
    for component in asked.components[:_SHOWN]:
        found = await now.call("last_lines", component=component)
        yield said(found[0]) if found else now.cannot(f"what {component} last logged")
        for entry in found if asked.has("lines|entries|tail|messages|logs") else ():
            yield "\n".join(clip(line, 160) for line in (*entry.finding.before[-9:], entry.finding.excerpt))
    if not asked.components:
        yield 'I cannot tell whose lines you mean. Name a component: "what did NAME last log?"'


async def calls(now: Situation, asked: Question) -> AsyncIterator[str]:
    known = {call: "" for system in now.maps for call in system.calls}
    known |= {(now.owner(e), blamed): f" [{e.id}]" for e in now.troubles for blamed in e.finding.blames}
    graph = marks(entry.id for entry in now.entries if entry.finding.kind == "call_graph")
    chosen = [
        f"{a} calls {b}{cited}"
        for (a, b), cited in known.items()
        if len({a, b} & {*asked.components}) >= min(len(asked.components), 2)
    ]
    yield (
        f"{listed(chosen, 15)}. {graph}"
        if chosen
        else "I cannot tell: nothing that was read shows such a call."
    )
    if not (now.has_source("topology") or now.has_source("traces")):
        yield "With no traces or call graph, only the calls that errors name are known."


async def placement(now: Situation, asked: Question) -> AsyncIterator[str]:
    nodes: dict[str, list[str]] = {}
    for name, node in dict.fromkeys(pair for system in now.maps for pair in system.runs_on):
        if not asked.components or {name, node} & {*asked.components}:
            nodes.setdefault(node, []).append(name)
    cited = marks(entry.id for entry in await now.call("placement", "kubernetes"))
    for node, names in nodes.items():
        yield f"{node} runs {listed(names, 12)}. {cited}"
    if not nodes:
        yield now.cannot("where that runs")

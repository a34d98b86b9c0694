"""Answers about the diagnosis: the cause, its rivals, when it began and what was read."""

import re
from collections.abc import AsyncIterator, Iterator

from agents.engine.answers.question import Question
from agents.engine.answers.requests import began
from agents.engine.answers.situation import Situation, dated, marks, said
from agents.report import Cause, Evidence
from mcp_servers.evidence import Trait, is_failure
from mcp_servers.evidence.bounds import clip, counted
from mcp_servers.evidence.impact import Totals
from mcp_servers.evidence.times import clock, iso

_SHOWN = 5
_MEASURED = ("CPU", "memory", "disk space")
_WORTH_TELLING = 0.7  # a weight that doubles or halves the odds


def verdict(now: Situation, in_full: bool = True) -> str:
    diagnosis, leader = now.diagnosis, now.leader
    counts = f"\n{said(entry, named=False)}" if (entry := now.overview) else ""
    if diagnosis.status == "healthy":
        return f"Nothing is wrong in what was read. {diagnosis.note}{counts}"
    if leader is None:
        calm = not (now.troubles or (diagnosis.impact and diagnosis.impact.failed_requests))
        unhurt = "No request has failed, and no cause was found" if entry and not entry.finding.count else ""
        opening = "Nothing stands out as wrong" if calm else unhurt or "No cause was found"
        return f"{opening}. {diagnosis.note}{counts}"
    summary = leader.summary if in_full else re.split(r"(?<=\.) (?=[A-Z])", leader.summary)[0]
    cited = marks(leader.citations[: None if in_full else 1])
    told = f"{leader.component} ({leader.confidence} confidence): {summary} {cited}"
    if diagnosis.status == "inconclusive":
        return f"The cause is not established. {diagnosis.note} The best lead is {told}"
    return f"The {'likeliest ' * (leader.confidence != 'high')}cause is {told}"


async def cause(now: Situation, asked: Question) -> AsyncIterator[str]:
    yield verdict(now)
    if entry := now.overview:
        yield said(entry, named=False)


async def confidence(now: Situation, asked: Question) -> AsyncIterator[str]:
    yield verdict(now, in_full=False)
    if leader := now.leader:
        for line in reasons(now, leader):
            yield line
        for cited in leader.citations[:3]:
            yield said(now.state.evidence[cited])
        rivals = [f"{one.component} ({_chance(one)})" for one in now.diagnosis.causes[1:]]
        yield f"Other suspects: {', '.join(rivals)}." if rivals else "What was read shows no other suspect."


def reasons(now: Situation, cause: Cause) -> Iterator[str]:
    for word, sign in (("For", 1), ("Against", -1)):
        factors = [f for f in cause.factors if f.weight * sign >= _WORTH_TELLING][:3]
        if factors:
            told = "; ".join(f"{f.text.rstrip('.')} {marks(f.citations[:2])}".strip() for f in factors)
            yield f"{word} {cause.component} ({_chance(cause)}): {told}."


def _chance(cause: Cause) -> str:
    return cause.confidence if cause.probability is None else f"{cause.probability:.0%}"


async def blame(now: Situation, asked: Question) -> AsyncIterator[str]:
    leader = now.leader
    is_asked = bool(leader and leader.component in asked.components)
    if leader and is_asked:
        yield verdict(now)
        for line in reasons(now, leader):
            yield line
    for component in asked.components:
        if leader and component == leader.component:
            continue
        own, ranked = now.troubles_of(component), now.cause(component)
        blamed = [e for e in own if leader and e in now.complaints_about(leader.component)]
        if leader and (blamed or component in leader.path):
            yield (
                f"{component} looks like a victim, not the cause: its "
                f"trouble leads back to {leader.component}."
            )
        elif leader and own and not ranked and all(e.finding.signal == "silence" for e in own):
            yield f"{component} only logs less than it did, as one that gets no work does."
        elif leader and (ranked or own):
            yield f"{component} shows trouble, but the evidence against {leader.component} is stronger."
        elif now.complaints_about(component):
            yield f"{component} shows no trouble of its own, though others' errors name it."
        else:
            yield f"Nothing points to {component}: it shows no notable trouble, and no error names it."
        for entry in (blamed or own or now.complaints_about(component))[:2]:
            yield said(entry)
        for line in reasons(now, ranked) if ranked and ranked.factors else ():
            yield line
    if not is_asked:
        yield verdict(now, in_full=False)


async def hypothesis(now: Situation, asked: Question) -> AsyncIterator[str]:
    leader = now.leader if now.diagnosis.status == "cause_found" else None
    for name, pattern in asked.mechanisms.items():
        ours = (entry for entry in now.troubles if now.owner(entry) not in now.components.witnesses)
        found = [entry for entry in ours if re.search(pattern, _words(entry), re.IGNORECASE)]
        tables = (
            await now.call("compare_metric", metric=name.split()[0], onset=began(now))
            if name in _MEASURED
            else ()
        )
        if leader and re.search(pattern, leader.summary, re.IGNORECASE):
            yield f"The evidence does point to {name}."
        elif found:
            yield f"Some evidence mentions {name}, though it is not the leading cause."
        else:
            unmeasured = "" if tables else ", though I have no direct measure of that"
            yield f"Nothing that was read points to {name}{unmeasured}."
        for entry in found[:2]:
            yield said(entry)
        for table in tables:
            yield f"{'; '.join(table.finding.excerpt.splitlines()[:4])} [{table.id}]"
    if not asked.mechanisms:
        yield "I have no check for that theory, but can say what the evidence shows."
    yield verdict(now, in_full=False)


def _words(entry: Evidence) -> str:
    return f"{entry.finding.explanation} {entry.finding.summary}"


async def onset(now: Situation, asked: Question) -> AsyncIterator[str]:
    start, window, entry = now.diagnosis.onset, now.state.window, now.overview
    if not (start and now.troubles):
        yield (
            "Nothing shows trouble, so there is no onset."
            if not now.troubles
            else "I cannot tell when it began."
        )
        yield verdict(now)
        return
    ended, end = now.ended, window.end if window else start
    minutes, seconds = divmod(round(max(((ended or end) - start).total_seconds(), 0)), 60)
    length = f"{minutes} min {seconds} s" if minutes else counted(seconds, "second")
    lasted = (
        f"and lasted {length}, to {clock(ended)}"
        if ended
        else f"{length} before the evidence ends at {clock(end)}"
    )
    yield f"It began at {clock(start)} UTC on {start:%F}, {lasted}."
    if entry and entry.finding.count:
        for failed in await now.call("aggregate", where=["failed = true"], since=began(now)):
            if times := re.search(r"from (\S+) to ([\d:]+)", failed.finding.summary):
                yield f"The first request failed at {times[1]}, and the latest at {times[2]}. [{failed.id}]"
    if now.state.started and (alert := now.state.started.alert) and alert.started_at:
        lag = round((alert.started_at - start).total_seconds())
        word = "later" if lag >= 0 else "earlier"
        yield f"The alert began at {clock(alert.started_at)}, {abs(lag):,} s {word}."
    for component in asked.components:
        timed = [e for e in now.troubles_of(component) or now.complaints_about(component) if e.finding.time]
        first = min(timed, key=lambda e: e.finding.time or start, default=None)
        yield dated(first) if first else f"{component} shows no trouble."
    early = [e for e in now.troubles if e.finding.time and e.finding.time >= start.replace(microsecond=0)]
    early.sort(key=lambda e: (int((e.finding.time or start).timestamp()), e.finding.role != "fault"))
    for first in (*early[:1], *[e for e in early if e.finding.has(Trait.LOGGED) and e.finding.count][:1]):
        yield dated(first)
    if entry and Totals.of(entry.finding).failed:
        yield said(entry, named=False)


async def timeline(now: Situation, asked: Question) -> AsyncIterator[str]:
    for moment in now.state.timeline[:12]:
        yield f"{clock(moment.time)} {clip(moment.text, 160)} {marks(moment.citations)}"
    if not now.state.timeline:
        yield "Nothing with a time stood out."


async def gaps(now: Situation, asked: Question) -> AsyncIterator[str]:
    window = now.state.window
    covered = f", from {iso(window.start)} to {iso(window.end)}" if window else ""
    yield f"I read {'; '.join(now.read) or 'nothing'}{covered}."
    if now.has_source("logs") and not now.has_source("metrics"):
        yield "Any rate of errors or latency was worked out from the logs."
    for gap in now.state.gaps[: 2 * _SHOWN]:
        yield f"{'Could not be read: ' * is_failure(gap.reason)}{gap.detail} {gap.fix}"
    if now.diagnosis.status == "inconclusive":
        yield now.diagnosis.note

"""Answers that count requests: impact, endpoints, clients, latency, traffic and recovery."""

import math
import re
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from statistics import median
from typing import Any

from agents.engine.answers.question import Question
from agents.engine.answers.situation import Situation, closest_first, counts_by, marks, said
from agents.engine.course import course
from agents.report import Evidence
from mcp_servers.evidence import Trait
from mcp_servers.evidence.bounds import counted, listed
from mcp_servers.evidence.impact import PERCENTILES, Totals, records
from mcp_servers.evidence.tables import share, written
from mcp_servers.evidence.times import clock, from_epoch, parse_moment

_SHOWN, _ENOUGH = 8, 10
_RECOVERED = 300  # calm seconds
_NORMALLY = r"before|usual\w*|normal\w*|baseline"
_SLOW = r"(?i)\bslow|time[ds]? ?out|deadline|waiting|duration: "
_LONGER = re.compile(
    r"(?i)(?:\b(?:longer|slower|more) than|\bover|\babove|>) ?(?:a |(\d+(?:\.\d+)?) ?)(ms|s|secs?|seconds?)\b"
)
_TRAITS = {
    "agent": "user agents?|browsers?|agents?|android|ios|iphones?|mobile",
    "version": "versions?|builds?",
    "host": "hosts?|pods?|instances?",
    "zone": "zones?|azs?",
    "region": "regions?",
    "tenant": "tenants?",
    "upstream": "upstreams?|backends?",
    "method": "methods?|verbs?",
    "client": "ips?|address(?:es)?",
}


def began(now: Situation) -> datetime | None:
    """From when the report counts. None where nothing went wrong."""
    entry = now.overview
    return entry.finding.time if entry and now.diagnosis.onset else now.diagnosis.onset


async def counted_at(now: Situation, component: str) -> tuple[Evidence, ...]:
    """The totals in a component's own log, and then its endpoints."""
    return await now.call("request_impact", component=component, onset=now.diagnosis.onset)


async def impact(now: Situation, asked: Question) -> AsyncIterator[str]:
    exact = [status for status in asked.statuses if status != "5xx"]
    if asked.path or exact or asked.times or asked.lately or asked.has(_NORMALLY):
        async for line in _narrowed(now, asked):
            yield line
        if not (asked.has(_NORMALLY) and asked.has(r"after|now|vs|versus|compar\w+|during")):
            return
    entry = now.overview
    if entry:
        yield said(entry, named=False)
        totals = Totals.of(entry.finding)
        if totals.failed and asked.has(r"succe\w+|availability|through|ok"):
            worked = totals.total - totals.failed
            yield f"The other {worked:,} ({share(worked, totals.total)}) did not fail."
        if totals.failed and now.diagnosis.impact:
            yield _by_endpoint(now, "Failed by endpoint", failing=True)
        logged = [e for e in now.troubles if e.finding.signal == "errors" and e.finding.count]
        for error in logged[:2] if not totals.failed else ():
            yield f"Other work does fail. {said(error)}"
    for component in asked.components:
        for own in (await counted_at(now, component))[:1]:
            if own != entry:
                yield f"In its own log: {said(own, named=False)}"
    measured = [e for e in now.troubles if e.finding.signal in ("errors", "latency")]
    if entry:  # traces are a sample, and a metric may cover every request
        measured = [e for e in measured if e.finding.has(Trait.SAMPLED) and e.finding.signal == "errors"]
    named = [e for e in measured if now.owner(e) in asked.components]
    for trouble in closest_first(named or measured, asked)[: 2 if entry else 3]:
        yield said(trouble) + _peak(trouble) * asked.has("high|highest|peak\\w*|max\\w*|worst")
    if entry is None:
        yield now.cannot("how many requests failed")


def _peak(entry: Evidence) -> str:
    if not ((trend := entry.finding.trend) and trend.values):
        return ""
    value, time = max(zip(trend.values, trend.times, strict=True))
    return f" Its highest point was {value:,.3g}{trend.unit}, at {clock(from_epoch(time))}."


async def _narrowed(now: Situation, asked: Question) -> AsyncIterator[str]:
    where = [f"status = {status}" for status in asked.statuses[:1] if status != "5xx"]
    entry = await _count(now, asked, where=where, group_by=["endpoint"])
    if entry is None:
        yield now.cannot("that count")
        return
    yield said(entry, named=False).replace("; 0 failed (0%)", "; none got a 5xx")
    if (
        where
        and not entry.finding.count
        and (inner := await _count(now, asked, where=where, group_by=["component"]))
        and inner.finding.count
    ):
        yield f"Behind the edge: {said(inner, named=False)}"
    if (
        asked.path
        and asked.has(r"succe\w+|work(?:ed|ing|s)?|through|still|last good")
        and (fine := await _count(now, asked, where=["status = 2xx"], since=None))
        and (times := re.search(r"from \S+ to ([\d:]+)", fine.finding.summary))
    ):
        yield f"The last one to succeed was at {times[1]}. [{fine.id}]"
    rows = records(entry.finding)
    if asked.path and not where and (by_status := await _count(now, asked, where=[], group_by=["status"])):
        counts = [f"{row['status']} for {row['count']:,}" for row in records(by_status.finding)]
        yield f"By status: {listed(counts, _SHOWN) or 'none'}. [{by_status.id}]"
    if (
        where
        and asked.has("who|whom|where|clients?|ips?|address(?:es)?")
        and (by_client := await _count(now, asked, where=where, group_by=["client"]))
    ):
        counts = [f"{row['client'] or 'none'} {row['count']:,}" for row in records(by_client.finding)]
        yield f"By client: {listed(counts, 4)}. [{by_client.id}]"
    if where and rows:
        yield f"By endpoint: {counts_by(entry, 'endpoint', _SHOWN)}."
    elif len(rows) > 1:
        yield (
            "Failed by endpoint: "
            + listed([_of(r["endpoint"], r["failed"], r["count"]) for r in rows], _SHOWN)
            + "."
        )


async def _count(now: Situation, asked: Question, where: list[str], **more: Any) -> Evidence | None:
    """Within what the question names. A component is counted at the edge if endpoints there bear its name."""
    where, impact = list(where), now.diagnosis.impact
    path = asked.path.split("{")[0].split("<")[0].split(":")[0].rstrip("*")
    for component in asked.components[:1] if not path else ():
        routed = impact and any(f"/{component}" in endpoint.name for endpoint in impact.endpoints)
        where.append(f"endpoint ~ /{component}" if routed else f"component = {component}")
    if path:
        known = [endpoint.name for endpoint in impact.endpoints] if impact else []
        named = f"{asked.method} {path}".strip()
        if any(part.isdigit() for part in path.split("/")):
            where += [f"path = {path}", *[f"method = {asked.method}"] * bool(asked.method)]
        else:
            where.append(f"endpoint = {named}" if named in known else f"endpoint ~ {path}")
            where += [f"method = {asked.method}"] * bool(asked.method and named not in known)
    found = await now.call("aggregate", where=where, **(period(now, asked) | more))
    return found[0] if found else None


def period(now: Situation, asked: Question) -> dict[str, datetime | None]:
    """The times that the question names, or else the incident."""
    window, start = now.state.window, began(now)
    if window and asked.lately:
        return {"since": window.end - timedelta(seconds=asked.lately)}
    if not (window and asked.times):
        before = start and asked.has(_NORMALLY)
        return {"until": start - timedelta(seconds=1)} if start and before else {"since": start}
    limits: dict[str, datetime | None] = {}
    for word, text in asked.times:
        moment = parse_moment(text, window.end + timedelta(hours=1))
        if word in ("at", "around"):
            return {"since": moment, "until": moment + timedelta(seconds=59 * (text.count(":") == 1))}
        limits["until" if word in ("before", "until", "by") or "since" in limits else "since"] = moment
    return limits


async def endpoints(now: Situation, asked: Question) -> AsyncIterator[str]:
    impact_now, entry = now.diagnosis.impact, now.overview
    if asked.path or not (entry and impact_now and impact_now.endpoints):
        async for line in impact(now, asked):
            yield line
    if not (entry and impact_now and impact_now.endpoints):
        failed = await now.call("aggregate", data="spans", where=["failed = true"], group_by=["operation"])
        for table in failed:
            operations = counts_by(table, "operation", _SHOWN)
            yield f"Failed spans in the traces: {operations or 'none'}. [{table.id}]"
        if not failed:
            yield "I cannot count by endpoint: no request log that was read records it."
        return
    yield _by_endpoint(now, "Failing", failing=True) or "No endpoint returns a 5xx."
    if "4xx" in entry.finding.summary and (
        refused := await _count(now, asked, where=["status = 4xx"], group_by=["endpoint"])
    ):
        yield f"Rejected with a 4xx: {counts_by(refused, 'endpoint', _SHOWN)}. [{refused.id}]"
    yield (_by_endpoint(now, "With no 5xx", failing=False) or "Every endpoint that was called has failures.")
    if not asked.path:
        yield said(entry, named=False)


def _by_endpoint(now: Situation, label: str, failing: bool) -> str:
    found = now.diagnosis.impact
    assert found is not None
    chosen = [one for one in found.endpoints if bool(one.failed) == failing]
    names = [
        _of(one.name, one.failed, one.total) if failing else f"{one.name} ({counted(one.total, 'request')})"
        for one in chosen
    ]
    return f"{label}: {listed(names, _SHOWN)}. {marks(found.citations[-1:])}" if chosen else ""


def _of(name: str, failed: int, total: int) -> str:
    return f"{name} {failed:,} of {total:,} ({share(failed, total)})"


async def clients(now: Situation, asked: Question) -> AsyncIterator[str]:
    if (entry := now.overview) is None:
        yield "I cannot tell who is hit. No source that was read records each request."
        return
    totals = Totals.of(entry.finding)
    yield said(entry, named=False)
    field = totals.client_field
    for wanted in ("user", "client") if totals.failed and field is None else ():
        # The sweep cannot count them where a store sums its lines.
        if found := await _count(now, asked, where=["failed = true"], distinct=wanted):
            yield said(found, named=False)
            field = wanted
            break
    if totals.failed and field != "user":
        yield "I cannot tell how many users that is: the requests name none, and an address is not a person."
    if (
        totals.failed
        and field
        and asked.has("which|list")
        and (table := await _count(now, asked, where=["failed = true"], group_by=[field]))
    ):
        names = [f"{row[field] or 'none'} {row['count']:,}" for row in records(table.finding)]
        yield f"Failures by {field}: {listed(names, 2 * _SHOWN)}. [{table.id}]"
    elif totals.most_hit:
        yield f"Most failures: {totals.most_hit}. [{entry.id}]"


async def statuses(now: Situation, asked: Question) -> AsyncIterator[str]:
    if len(asked.statuses) == 1 and asked.statuses != ("5xx",):
        async for line in _narrowed(now, asked):
            yield line
    if (entry := await _count(now, asked, where=[], group_by=["status"])) is None:
        yield now.cannot("the statuses")
        return
    rows = records(entry.finding)
    yield (
        "By status: "
        + listed([f"{row['status']} for {counted(row['count'], 'request')}" for row in rows], _SHOWN)
        + "."
    )
    yield said(entry, named=False)


async def slower_than(now: Situation, asked: Question) -> AsyncIterator[str]:
    """Nothing, unless the question names a duration."""
    if found := _LONGER.search(asked.text):
        millis = float(found[1] or 1) * (1 if found[2].lower().startswith("m") else 1000)
        entry = await _count(now, asked, where=[f"duration_ms > {millis:g}"])
        yield said(entry, named=False) if entry else now.cannot("how many took that long")


async def latency(now: Situation, asked: Question) -> AsyncIterator[str]:
    start = began(now)
    entry = await _count(
        now, asked, [], percentiles="duration_ms", since=None, until=None, compare=bool(start), onset=start
    )
    slow = [
        e
        for e in now.troubles
        if e.finding.signal == "latency" or re.search(_SLOW, f"{e.finding.explanation} {e.finding.summary}")
        if not asked.components or now.owner(e) in asked.components
    ]
    if asked.has("slowest|endpoints?|routes?|paths?|pages?|urls?") and not asked.path:
        table = await _count(now, asked, [], percentiles="duration_ms", group_by=["endpoint"])
        rows = [row for row in records(table.finding) if row["p50 duration_ms"]] if table else []
        rows.sort(key=lambda row: -row["p50 duration_ms"])
        if table and rows:
            names = [f"{row['endpoint']} {written(row['p50 duration_ms'])} ms" for row in rows]
            yield f"Slowest by median: {listed(names, _SHOWN)}. [{table.id}]"
    for row in records(entry.finding) if entry else ():
        for when in (" before", " after") if start else ("",):
            if row[f"p50 duration_ms{when}"] is not None and entry:
                levels = ", ".join(f"p{p} {written(row[f'p{p} duration_ms{when}'])} ms" for p in PERCENTILES)
                yield f"Requests{f'{when} {clock(start)}' if start else ''}: {levels}. [{entry.id}]"
    if not entry:
        yield "I cannot give percentiles: no request log that was read has durations."
        yield "These do show slowness:" if slow else "Nothing else that stood out tells of slowness."
    for trouble in slow[:3]:
        yield said(trouble)


async def traffic(now: Situation, asked: Question) -> AsyncIterator[str]:
    start, window = began(now), now.state.window
    entry = await _count(now, asked, [], since=None, until=None, compare=bool(start), onset=start)
    seconds, unit = (60, "minute") if asked.has("minutes?|min|rpm") else (1, "second")
    moved = [e for e in now.troubles if e.finding.signal == "traffic"]
    if entry and window and (trend := entry.finding.trend):
        [row], first = records(entry.finding), trend.times[0]
        end = window.end.timestamp()
        if start and first < start.timestamp() < end:
            before, after = (
                seconds * row["count before"] / (start.timestamp() - first),
                seconds * row["count after"] / (end - start.timestamp()),
            )
            word = (
                "rose" if after > 1.5 * before else "fell" if after < before / 1.5 else "did not change much"
            )
            yield (
                f"Traffic {word}: about {written(before)} requests a {unit} before "
                f"{clock(start)}, and {written(after)} after. [{entry.id}]"
            )
        else:
            rate = seconds * sum(trend.values) / max(end - first, 1)
            busiest, time = max(zip(trend.values, trend.times, strict=True))
            factor = busiest / max(median(trend.values), 1)
            spike = f"It peaked at {clock(from_epoch(time))}, at {factor:.1f} times the usual rate."
            yield f"About {written(rate)} requests a {unit}. {spike} [{entry.id}]"
        yield said(entry, named=False)
    elif not moved:
        yield now.cannot("how traffic moved")
    for trouble in moved[:3]:
        yield said(trouble)


def names_a_trait(asked: Question) -> bool:
    return any(asked.has(_TRAITS[field]) for field in ("agent", "zone", "region", "tenant"))


async def traits(now: Situation, asked: Question) -> AsyncIterator[str]:
    if field := next((name for name, words in _TRAITS.items() if asked.has(words)), None):
        tables = await now.call("aggregate", group_by=[field], since=began(now))
        for table in tables:
            shares = [
                _of(row[field] or "none", row["failed"], row["count"]) for row in records(table.finding)
            ]
            yield f"Failed by {field}: {listed(shares, 4)}. [{table.id}]"
        if not tables:
            yield f"I cannot tell by {field}: the requests do not record it."
    found = await now.call("common_to_failures", onset=began(now))
    if not found:
        entry = now.overview
        yield said(entry, named=False) if entry else now.cannot("what the failures share")
    for entry in found:
        yield said(entry, named=False)
        rows = records(entry.finding)[:4]
        if rows:
            yield (
                "Failed by value: "
                + listed([_of(f"{r['field']} {r['value']}", r["failed"], r["total"]) for r in rows], 4)
                + "."
            )


async def recovery(now: Situation, asked: Question) -> AsyncIterator[str]:
    entry, window = now.overview, now.state.window
    totals = Totals.of(entry.finding) if entry else None
    lasting = [e for e in now.troubles if course(e.finding) != "over"]
    if now.diagnosis.status == "healthy" or not (now.troubles or (totals and totals.failed)):
        yield "Nothing shows any trouble in what was read."
    elif totals and totals.course == "ongoing":
        yield f"It has not recovered: requests were still failing at {totals.last_failure}."
    elif totals and totals.course == "stopped":
        yield (
            f"Requests have recovered: the failures stopped at {totals.last_failure}, "
            f"and requests went on to {totals.last_request}."
        )
    elif lasting:
        yield "There is no sign of recovery: these have not ended."
    elif now.ended and window and (window.end - now.ended).total_seconds() >= _RECOVERED:
        yield f"It has recovered: the trouble ended at {clock(now.ended)}, and has not shown since."
    else:
        yield "The trouble has stopped showing, but too little came after it to call that a recovery."
    if entry and totals and totals.course == "ongoing" and (trend := _trend(totals)):
        yield f"{trend} [{entry.id}]"
    if entry:
        yield said(entry, named=False)
    if not (totals and totals.course == "ongoing") or now.has_source("metrics"):
        for trouble in (lasting or now.troubles)[:2]:
            yield ("Not ended: " if lasting else "") + said(trouble)
    if window:
        yield f"The evidence ends at {clock(window.end)}. Sweep again for anything later."


def _trend(totals: Totals) -> str:
    later_failed, later = totals.failed_later, totals.total_later
    failed, count = totals.failed - later_failed, totals.total - later
    if min(count, later) < _ENOUGH:
        return ""
    rate = totals.failed / totals.total
    chance = 2.5 * math.sqrt(rate * (1 - rate) * (1 / count + 1 / later))
    rise = later_failed / later - failed / count
    way = "It is getting worse" if rise > 0 else "It is easing"
    word = (
        "It is steady" if abs(rise) <= rate / 5 else "There is no clear trend" if abs(rise) <= chance else way
    )
    first, second = share(failed, count), share(later_failed, later)
    return f"{word}: {first} failed before {totals.middle}, and {second} after."

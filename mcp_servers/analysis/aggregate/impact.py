"""How many requests failed, where and for whom, and what the failing ones have in common."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcp_servers.analysis.aggregate.events import MISSING, Events, TooManyValues
from mcp_servers.analysis.aggregate.fields import usual_name
from mcp_servers.analysis.aggregate.query import distinct_count, estimates, percentiles, trend_of
from mcp_servers.analysis.logs.parse.fields import field_for
from mcp_servers.analysis.logs.parse.shapes import Flags, Floats
from mcp_servers.evidence import Finding
from mcp_servers.evidence.bounds import clip, counted, listed
from mcp_servers.evidence.findings import Cell
from mcp_servers.evidence.impact import ENDPOINT_COLUMNS, TRAIT_COLUMNS, Totals
from mcp_servers.evidence.tables import share, table_finding, written
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.masking import mask

LOOK_BACK = 600
"""Seconds before the onset that show what is normal."""
_CALM = 1 / 3  # of the failure rate during the trouble
_DUE = 8  # failures that would have come by now, had the trouble gone on
_SHORTEST_CALM, _LATELY = 15, 60  # seconds
_SLOWER = 2
_REFUSED = 10
_TELLING, _MOST_FIELDS = 0.3, 12
_EFFECTS = ("status", "bytes", "size", "level", "message", "file", "error", "trace", "operation", "call")


class _Seconds(NamedTuple):
    """Each second in which a request came."""

    time: Floats
    total: Floats
    failed: Floats


def impact(events: Events, requests: Flags, onset: float | None, edge: str, data_end: float) -> list[Finding]:
    """The totals, then the endpoints. With no onset, all the requests count."""
    requests = requests & (events.time > 0)
    seconds = _by_second(events, requests)
    began = _beginning(seconds, math.floor(onset)) if onset else float(seconds.time[0])
    during, before = requests & (events.time >= began), requests & (events.time < began)
    if events.weight[during].sum() < events.fewest:
        return []
    failing, weight = during & events.failed, events.weight
    ongoing, last = _course(_Seconds(*(column[seconds.time >= began] for column in seconds)), data_end)
    with suppress(TooManyValues):
        events.read_ahead(["endpoint", *("user", "client") * bool(failing.any())], during)
    who, clients = _clients(events, failing)
    middle = (began + float(seconds.time[-1])) // 2
    later = seconds.time >= middle
    totals = Totals(
        edge=edge,
        failed=int(weight[failing].sum()),
        total=int(weight[during].sum()),
        failed_before=int(weight[before & events.failed].sum()),
        total_before=int(weight[before].sum()),
        clients=clients,
        client_field=who,
        course={True: "ongoing", False: "stopped", None: None}[ongoing],
        last_failure=clock(from_epoch(last)) if last else None,
        last_request=clock(from_epoch(seconds.time[-1])),
        p90_ms=percentiles(events.millis[during], weight[during])[1],
        p90_ms_before=percentiles(events.millis[before], weight[before])[1],
        most_hit=_most_hit(events, failing, who) if who and (clients or 0) > 1 else None,
        middle=clock(from_epoch(middle)),
        failed_later=int(seconds.failed[later].sum()),
        total_later=int(seconds.total[later].sum()),
    )
    endpoints = _endpoints(events, during)
    example = events.cite(int(np.argmax(failing if failing.any() else during)))
    summary = " ".join(_sentences(totals, began, endpoints, _refusals(events, during, before), events.summed))
    overview = replace(
        table_finding(summary, Totals._fields, [totals], example),
        kind="impact",
        component=example.component or edge,
        count=totals.failed,
        time=from_epoch(began),
        ended=from_epoch(last) if ongoing is False else None,
        trend=trend_of(seconds.time, seconds.failed, "failed requests"),
    )
    if not endpoints:
        return [overview]
    about = f"Requests by endpoint at {edge} since {clock(from_epoch(began))}."
    return [overview, table_finding(about, ENDPOINT_COLUMNS, endpoints, example)]


def common_traits(events: Events, chosen: Flags, noun: str) -> Finding:
    """The values that set failing events apart from the others, the most telling first."""
    failing, others = chosen & events.failed, chosen & ~events.failed
    failed, rest = events.weight[failing].sum(), events.weight[others].sum()
    fields = [
        name for name in dict.fromkeys(map(usual_name, events.fields(failing))) if _may_be_a_trait(name)
    ]
    found = []
    for field in fields[:_MOST_FIELDS]:
        with suppress(TooManyValues):  # an id, which failures cannot share
            codes, values = events.column(field, chosen)
            among, beside = (np.bincount(codes[s], events.weight[s], len(values)) for s in (failing, others))
            lead = among / failed - beside / max(rest, 1)
            lead[MISSING] = -1
            found += [
                (lead[code], (field, values[code], int(among[code]), int(among[code] + beside[code])))
                for code in np.argsort(-lead)[:3].tolist()
                if among[code] and lead[code] > 0.02
            ]
    found.sort(key=lambda pair: -pair[0])
    summary = (
        f"No one value of {listed(fields[:_MOST_FIELDS], 6)} sets the {failed:,.0f} failed {noun}s apart."
    )
    if rest and found and found[0][0] >= _TELLING:
        field, value, count, total = found[0][1]
        summary = (
            f"{count:,} of the {failed:,.0f} failed {noun}s ({share(count, failed)}) have {field} "
            f"{clip(value, 80)}, against {share(total - count, rest)} of the others."
        )
    summary += estimates(events, chosen)
    return table_finding(
        summary, TRAIT_COLUMNS, [row for _, row in found], events.cite(int(np.argmax(failing)))
    )


def _may_be_a_trait(name: str) -> bool:
    meaning = (field_for(name) or ("", 0))[0]
    return name not in _EFFECTS and meaning in ("", "method", "upstream", "host", "module")


def _by_second(events: Events, requests: Flags) -> _Seconds:
    time, inverse = np.unique(np.floor(events.time[requests]), return_inverse=True)
    weight = events.weight[requests]
    total, failed = (
        np.bincount(inverse, w).astype(float) for w in (weight, weight * events.failed[requests])
    )
    return _Seconds(time, total, failed)


def _beginning(seconds: _Seconds, onset: float) -> float:
    """An onset from a metric or an alert lags, so the failures that run up to it count too."""
    after = seconds.time >= onset
    if not after.any() or after.all():
        return onset
    calm = _CALM * seconds.failed[after].sum() / seconds.total[after].sum()
    gain = np.cumsum((seconds.failed - calm * seconds.total)[~after][::-1])
    back = int(np.argmax(gain))
    # Failures that run through all that came before are the normal state.
    return (
        float(seconds.time[~after][-1 - back])
        if calm and gain[back] > 0 and back < 0.9 * len(gain)
        else onset
    )


def _course(seconds: _Seconds, data_end: float) -> tuple[bool | None, float]:
    """Whether failures go on, and when the trouble last showed. A stray failure does not prolong it."""
    if not seconds.failed.any():
        return None, 0
    rate = seconds.failed.sum() / seconds.total.sum()
    end = int(np.argmax(np.cumsum(seconds.failed - _CALM * rate * seconds.total))) + 1
    bad = seconds.time[:end][seconds.failed[:end] > 0]
    last, latest = float(bad[-1]) if len(bad) else 0, float(seconds.time[seconds.failed > 0][-1])
    due = seconds.total[end:].sum() * seconds.failed[:end].sum() / seconds.total[:end].sum()
    lull = float(np.diff(bad).max(initial=0))
    if last and due >= _DUE and seconds.time[-1] - last >= max(_SHORTEST_CALM, 2 * lull):
        return False, last
    return (True if len(bad) > 2 and data_end - latest <= max(_LATELY, lull) else None), latest


def _clients(events: Events, failing: Flags) -> tuple[str | None, int | None]:
    if failing.any() and events.weight[failing].max() == 1:
        for field in ("user", "client"):
            with suppress(TooManyValues):
                codes = events.column(field, failing).codes[failing]
                if np.count_nonzero(codes) * 2 >= len(codes):
                    return field, distinct_count(codes)
    return None, None


def _most_hit(events: Events, failing: Flags, field: str) -> str:
    codes, names = events.column(field, failing)
    counts = np.bincount(codes[failing], events.weight[failing], len(names))
    counts[MISSING] = 0
    worst = np.argsort(-counts, kind="stable")[:3].tolist()
    return ", ".join(f"{clip(mask(names[code]), 40)} {counts[code]:,.0f}" for code in worst if counts[code])


def _endpoints(events: Events, during: Flags) -> list[tuple[Cell, ...]]:
    codes, names = events.column("endpoint", during)
    total, failed = (
        np.bincount(codes[s], events.weight[s], len(names)) for s in (during, during & events.failed)
    )
    order = np.lexsort((-total, -failed)).tolist()
    return [
        (names[code], int(failed[code]), int(total[code]))
        for code in order
        if total[code] and code != MISSING
    ]


def _refusals(events: Events, during: Flags, before: Flags) -> str:
    """A rise in 4xx is no failure by count, yet it is how throttling and clients that give up show."""
    now, then = (events.weight[some & events.refused].sum() for some in (during, before))
    usual = (then + 1) / (events.weight[before].sum() + 1) * events.weight[during].sum()
    if now < max(_REFUSED, 3 * usual):
        return ""
    codes, values = events.column("status", during & events.refused)
    commonest = values[int(np.argmax(np.bincount(codes[during & events.refused])))]
    return f"{now:,.0f} got a 4xx status, mostly {commonest}"


def _sentences(
    totals: Totals, began: float, endpoints: list[tuple[Cell, ...]], refusals: str, summed: bool
) -> Iterator[str]:
    since = f"at {totals.edge} since {clock(from_epoch(began))}"
    if refusals and not totals.failed:
        yield f"None of {counted(totals.total, 'request')} got a 5xx {since}, but {refusals}."
    elif not totals.failed:
        yield f"None of {counted(totals.total, 'request')} failed {since}."
    else:
        failing = [clip(str(name), 40) for name, failed, _ in endpoints if failed]
        who = ""
        if totals.clients:
            address = "client address" + "es" * (totals.clients > 1)
            user = totals.client_field == "user"
            who = (
                f", for {counted(totals.clients, 'user')}" if user else f", from {totals.clients:,} {address}"
            )
        where = f", on {listed(failing)}" if failing else ""
        yield (
            f"{'About ' * summed}{totals.failed:,} of {counted(totals.total, 'request')} "
            f"({share(totals.failed, totals.total)}) failed {since}{where}{who}."
        )
        if totals.course == "ongoing":
            yield f"Still failing at {totals.last_failure}."
        elif totals.course == "stopped":
            yield f"The failures stopped at {totals.last_failure}."
        else:
            yield f"The last failure was at {totals.last_failure}."
        yield from [f"Another {refusals}."] * bool(refusals)
    if totals.p90_ms and totals.p90_ms_before and totals.p90_ms >= _SLOWER * totals.p90_ms_before:
        yield f"p90 latency rose from {written(totals.p90_ms_before)} ms to {written(totals.p90_ms)} ms."

"""The one aggregation: filter, group, count, and compare before with after."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np

from mcp_servers.analysis.aggregate.events import MISSING, Column, Events, groups
from mcp_servers.analysis.aggregate.fields import route_of, usual_name
from mcp_servers.analysis.logs.index.store import round_step
from mcp_servers.analysis.logs.parse.shapes import Flags, Floats, Ints
from mcp_servers.evidence import Finding, SourceError, Trend
from mcp_servers.evidence.bounds import counted, listed
from mcp_servers.evidence.findings import Cell
from mcp_servers.evidence.impact import PERCENTILES
from mcp_servers.evidence.tables import PAGE, share, source_only, table_finding
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.masking import mask

MILLIS = "duration_ms"
_OF_SHAPE = ("", "component", "file", "failed", "status", "level", "message", "time")
"""The fields that are the same in all the lines that a store sums."""
_CONDITION = re.compile(r"\s*([\w.@$-]+)\s*(!=|>=|<=|!~|==?|~|>|<)\s*(.*?)\s*", re.DOTALL)
_ORDER: dict[str, Callable[[Floats, float], Any]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_MOST_CONDITIONS, _MOST_GROUPS = 8, 3
_BUCKETS = 24


@dataclass(frozen=True, kw_only=True)
class Query:
    where: Sequence[str] = ()
    text: str = ""
    group_by: Sequence[str] = ()
    distinct: str = ""
    percentiles: str = ""
    split: datetime | None = None
    """Count before this moment and after it apart."""
    offset: int = 0

    @property
    def shape_conditions(self) -> list[str]:
        parsed = ((one, _CONDITION.fullmatch(one)) for one in self.where)
        return [one for one, parts in parsed if parts and usual_name(parts[1]) in _OF_SHAPE]

    @property
    def needs_each_line(self) -> bool:
        named = map(usual_name, (*self.group_by, self.distinct, self.percentiles))
        return bool(self.text or set(named) - set(_OF_SHAPE)) or len(self.shape_conditions) < len(self.where)


def refusal(detail: str, fix: str) -> SourceError:
    """The question was at fault, and no source failed."""
    return SourceError("no_data", detail, fix)


def select(events: Events, among: Flags, where: Sequence[str], text: str = "") -> Flags:
    if len(where) > _MOST_CONDITIONS:
        raise refusal(f"There can be at most {_MOST_CONDITIONS} conditions.", "Leave some out.")
    chosen = among
    for condition in where:
        if not (parts := _CONDITION.fullmatch(condition)):
            raise refusal(
                f'"{condition}" is no condition.', "Write FIELD OP VALUE, with = != ~ !~ > >= < or <=."
            )
        chosen = chosen & _meeting(events, among, usual_name(parts[1]), parts[2], parts[3].strip("\"'"))
    return events.holding(text, chosen) if text else chosen


def aggregate(events: Events, among: Flags, query: Query, noun: str) -> Finding:
    if len(query.group_by) > _MOST_GROUPS:
        raise refusal(f"There can be at most {_MOST_GROUPS} fields to group by.", "Leave some out.")
    named = (*query.group_by, query.distinct, query.percentiles)
    events.read_ahead(
        (usual_name(name) for name in named if name not in ("", "time", "failed", MILLIS)), among
    )
    chosen = select(events, among, query.where, query.text)
    at = np.flatnonzero(chosen)
    fields = [usual_name(name) for name in query.group_by]
    keys = [_key(events, among, name) for name in fields]
    group, first = groups([key.codes[at] for key in keys], len(at))
    weight, failed, time = events.weight[at], events.failed[at], events.time[at]
    counts, failures = (np.bincount(group, weights, len(first)) for weights in (weight, weight * failed))
    order = np.argsort(time[first]) if "time" in fields else np.lexsort((-counts, -failures))
    values = numbers(events, among, usual_name(query.percentiles))[at] if query.percentiles else None
    if values is not None and keys and not failures.any() and "time" not in fields:
        known = ~np.isnan(values)
        order = np.argsort(-np.bincount(group[known], values[known], len(first)) / counts, kind="stable")
    distinct = known_column(events, among, usual_name(query.distinct)).codes[at] if query.distinct else None

    def measures(inside: Ints | slice) -> Iterator[tuple[str, Cell]]:
        periods = {"": inside}
        if query.split:
            places, early = np.arange(len(at))[inside], time[inside] < query.split.timestamp()
            periods = {" before": places[early], " after": places[~early]}
        for period, some in periods.items():
            yield f"count{period}", int(weight[some].sum())
            yield f"failed{period}", int(weight[some][failed[some]].sum())
            if distinct is not None:
                yield f"distinct {query.distinct}{period}", distinct_count(distinct[some])
            if values is not None:
                for rank, value in zip(PERCENTILES, percentiles(values[some], weight[some]), strict=True):
                    yield f"p{rank} {query.percentiles}{period}", value

    offset = max(query.offset, 0)
    rows = [
        (
            *(key.values[key.codes[at[first[one]]]] or None for key in keys),
            *(v for _, v in measures(np.flatnonzero(group == one))),
        )
        for one in order[offset : offset + PAGE].tolist()
    ]
    overall = dict(measures(slice(None)))
    example = events.cite(int(at[np.argmax(failed)])) if len(at) else source_only(events.read)
    summary = _summary(events, chosen, query, noun, overall)
    if events.summed and query.needs_each_line:
        summary += estimates(events, select(events, among, query.shape_conditions))
    finding = table_finding(summary, [*fields, *overall], rows, example, offset, len(first))
    return replace(finding, count=int(weight.sum()), trend=trend_of(time, weight, f"{noun}s"))


def estimates(events: Events, among: Flags) -> str:
    """What to say of values by field, where one line of a store stands for many."""
    if not (summed := among & (events.weight > 1)).any():
        return ""
    if (among & events.failed).any() and not (summed & events.failed).any():
        return " Failures are exact. The store summed the other lines, so their values are estimates."
    return " The store summed like lines, so values by field are estimates."


def known_column(events: Events, among: Flags, field: str) -> Column:
    """A field that no event has is a mistake in the question, and must not read as a count of none."""
    column = events.column(field, among)
    if among.any() and not column.codes[among].any():
        raise refusal(
            f"No {events.noun} here has a field {field}.", f"There are: {listed(events.fields(among), 30)}."
        )
    return column


def numbers(events: Events, among: Flags, field: str) -> Floats:
    values = events.millis if field == MILLIS else known_column(events, among, field).numbers()
    if among.any() and np.isnan(values[among]).all():
        raise refusal(f"No {events.noun} here has a number for {field}.", "Count them instead.")
    return values


def distinct_count(codes: Any) -> int:
    return int(np.count_nonzero(np.bincount(codes)[MISSING + 1 :]))


def percentiles(values: Floats, weights: Floats) -> list[float | None]:
    """By nearest rank, so each is a value that was seen."""
    if not (known := ~np.isnan(values)).any():
        return [None] * len(PERCENTILES)
    uneven = weights[known] if (weights != 1).any() else None
    found = np.percentile(values[known], PERCENTILES, method="inverted_cdf", weights=uneven)
    return [float(f"{value:.6g}") for value in found]


def trend_of(time: Floats, weight: Floats, unit: str) -> Trend | None:
    if not (timed := time > 0).any() or np.ptp(time := time[timed]) == 0:
        return None
    step = round_step(np.ptp(time) / 60)
    start = time.min() // step * step
    counts = np.bincount(((time - start) / step).astype(int), weight[timed])
    times = start + step * np.arange(len(counts))
    return Trend(times=tuple(times.tolist()), values=tuple(counts.tolist()), unit=unit)


def _meeting(events: Events, among: Flags, field: str, sign: str, wanted: str) -> Flags:
    if field == "failed":
        return np.asarray(events.failed == ((wanted.lower() in ("true", "yes", "1")) != sign.startswith("!")))
    if sign in _ORDER:
        try:
            return np.asarray(_ORDER[sign](numbers(events, among, field), float(wanted)))
        except ValueError:
            raise refusal(f"{sign} needs a number, not {wanted}.", "Give times as since and until.") from None
    codes, values = known_column(events, among, field)
    wanted = (route_of(wanted) if field == "endpoint" else wanted).lower()
    if field == "status" and re.fullmatch(r"\dxx", wanted):
        fits = [value[:1] == wanted[0] for value in values]
    elif "~" in sign:
        fits = [wanted in value.lower() and wanted in mask(value).lower() for value in values]
    else:
        fits = [
            wanted in (value.lower(), field == "endpoint" and value.lower().partition(" ")[2])
            for value in values
        ]
    if field == "component" and among.any() and not any(fits):
        fits = [bool(value) and wanted in value.lower() for value in values]
        if not any(fits):
            raise refusal(f"No {events.noun} is from {wanted}.", f"There are: {listed(values[1:], 30)}.")
    return np.asarray(np.array(fits)[codes] != sign.startswith("!"))


def _key(events: Events, among: Flags, field: str) -> Column:
    if field == "failed":
        return Column(events.failed.astype(np.int32), ["no", "yes"])
    if field != "time":
        return known_column(events, among, field)
    timed = events.time[among & (events.time > 0)]
    if not len(timed):
        return Column(np.zeros(len(among), np.int32), [""])
    step = round_step(np.ptp(timed) / _BUCKETS)
    start = timed.min() // step * step
    starts = [from_epoch(moment) for moment in np.arange(start, timed.max() + step, step)]
    names = [f"{moment:%F} {clock(moment)}" if np.ptp(timed) > 86400 else clock(moment) for moment in starts]
    return Column(np.clip((events.time - start) // step + 1, 0, len(names)).astype(np.int32), ["", *names])


def _summary(events: Events, chosen: Flags, query: Query, noun: str, overall: dict[str, Cell]) -> str:
    total, failed = int(events.weight[chosen].sum()), int(events.weight[chosen & events.failed].sum())
    conditions = [*query.where, *([f'text "{query.text}"'] if query.text else ())]
    text = counted(total, noun)
    codes, names = events.column("component", chosen)
    writers = [names[code] for code in np.flatnonzero(np.bincount(codes[chosen])).tolist()]
    text += f" at {listed(writers)}" if writers else ""
    text += f" with {' and '.join(conditions)}" if conditions else ""
    if len(times := events.time[chosen & (events.time > 0)]):
        text += f", from {clock(from_epoch(times.min()))} to {clock(from_epoch(times.max()))}"
    text += f"; {failed:,} failed ({share(failed, total)})" if total else ""
    refused = int(events.weight[chosen & events.refused & ~events.failed].sum())
    if refused and not any(one.lstrip().startswith("status") for one in query.where):
        text += f", and {refused:,} got a 4xx status"
    if (count := overall.get(f"distinct {query.distinct}")) is not None:
        text += f"; {count:,} distinct {query.distinct}"
    return text + (f". Split at {clock(query.split)}." if query.split else ".")

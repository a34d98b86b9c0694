"""One outside client that began to send most of the requests just before the trouble."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mcp_servers.analysis.aggregate.edge import files_of, requests_served
from mcp_servers.analysis.aggregate.events import MISSING, Events
from mcp_servers.analysis.aggregate.log_events import LogColumns
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.parse.shapes import Flags
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import NOTABLE, Finding, SourceError, Trait
from mcp_servers.evidence.bounds import clip
from mcp_servers.evidence.tables import share
from mcp_servers.evidence.times import clock, from_epoch

_AROUND, _LEAD, _SLACK = 120.0, 20.0, 1.0  # seconds
_BUSIER, _MOST, _FEW = 1.5, 0.5, 0.1
_ENOUGH = 20  # requests
_STRENGTH = 0.92


def floods(known: Recognition, view: LogWindow, findings: Sequence[Finding]) -> Iterator[Finding]:
    """At most one. Lines are only read again at a proxy whose traffic rose."""
    troubles = [
        one
        for one in findings
        if one.strength >= NOTABLE and one.signal in ("errors", "latency", "saturation")
        if one.role != "change" and not (one.ended or one.has(Trait.UNCOMPARED))
    ]
    onset = min((one.time.timestamp() for one in troubles if one.time), default=None)
    if onset is None or onset - view.start < 2 * _LEAD:
        return
    store, start, end = known.store, max(onset - _AROUND, view.start), min(onset + _AROUND, view.end)
    proxies = [name for name in requests_served(store, view) if known.identity.kind(name) == "proxy"]
    for proxy in (name for name in proxies if _is_busier(known, view, name, start, onset, end)):
        with suppress(SourceError):  # too many lines or clients to count
            events = LogColumns(store).between(start, end, files_of(store, view, [proxy]), only_requests=True)
            among = events.requests_of([proxy], (events.time >= start) & (events.time <= end))
            for field in () if events.summed else ("client", "agent"):
                if found := _flood(known, events, among & ~events.refused, field, onset):
                    hit = tuple(dict.fromkeys(one.component for one in troubles if one.component))
                    yield replace(found, affects=hit)
                    return


def _is_busier(
    known: Recognition, view: LogWindow, name: str, start: float, onset: float, end: float
) -> bool:
    cells = view.current.where(known.store.request_series(name)[view.current.key])
    edges = np.array([start, onset - _LEAD, onset, max(end, onset + 1)])
    before, _, after = np.histogram(cells.time, edges, weights=cells.events)[0] / np.diff(edges)
    return bool(after >= _BUSIER * before > 0)


def _flood(known: Recognition, events: Events, among: Flags, field: str, onset: float) -> Finding | None:
    codes, values = events.column(field, among)
    before, after = among & (events.time < onset - _LEAD), among & (events.time >= onset)
    if min(before.sum(), after.sum()) < _ENOUGH:
        return None
    top = int(np.bincount(codes[after]).argmax())
    own = among & (codes == top)
    if top == MISSING or own[after].mean() < _MOST or own[before].mean() >= _FEW:
        return None
    name = clip(values[top], 40) if field == "client" else clip(values[top].partition(" ")[0], 40)
    first = int(np.argmin(np.where(own & ~before, events.time, np.inf)))
    began = float(events.time[first])
    if began > onset + _SLACK or known.identity.component_named(name.partition("/")[0]):
        return None  # it only retries, or it is one of ours
    brief = (
        f"This one client began a flood of requests, and has sent {own[after].sum():,} of the "
        f"{after.sum():,} since ({share(own[after].sum(), after.sum())})"
    )
    return replace(
        events.cite(first),
        kind="flood",
        component=f"client {name}",
        role="change",
        signal="config",
        summary=f"At {clock(from_epoch(began))}: {brief}.",
        brief=brief,
        strength=_STRENGTH,
        mentions=("flood",),
    )

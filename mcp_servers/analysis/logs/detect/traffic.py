"""Error rate and latency of the requests in a log, judged by the same detector as any other metric."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

import numpy as np

from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.index.cells import Cells
from mcp_servers.analysis.logs.index.repeats import repeats
from mcp_servers.analysis.logs.index.store import LogWindow, Store, of_series, round_step
from mcp_servers.analysis.logs.parse.shapes import Flags, Floats
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.analysis.metrics import findings as metrics
from mcp_servers.analysis.metrics.reading import read
from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence import Finding
from mcp_servers.evidence.artifacts import SeriesFacts
from mcp_servers.evidence.series import Series

_LEAST_PER_BUCKET = 10
_MOST_BUCKETS = 120
_MOST_COMPONENTS = 200
_LEAST_TIMED = 30
_FEW, _SELDOM, _BY_CHANCE = 10, 0.1, 0.001
_MOST_OPERATIONS = 3
"""For each component: the templates whose durations are judged."""


def request_findings(
    store: Store,
    view: LogWindow,
    onset: datetime | None,
    name: str | None = None,
    known: Recognition | None = None,
) -> Iterator[Finding]:
    """Both series of each component that logs its requests. Those that did not shift have no strength."""
    served = view.current.where(store.status_of[view.current.key] > 0)
    normal = view.normal.where((store.status_of[view.normal.key] > 0) & (view.normal.time > 0))
    owner = store.component_of[served.key]
    # A log that mentions only the requests that failed gives no rate.
    succeeded = np.bincount(owner, served.events * (store.status_of[served.key] < 400), len(store.components))
    busiest = [
        c for c in np.argsort(-succeeded, kind="stable").tolist() if succeeded[c] and store.is_named(c, name)
    ]
    for component in busiest[:_MOST_COMPONENTS]:
        checkpoint()
        cells = served.where(owner == component)
        keys, inverse = np.unique(cells.key, return_inverse=True)
        kinds = [(store.template(key).text, int(store.status_of[key])) for key in keys.tolist()]
        cells = cells.where(~repeats(kinds, np.bincount(inverse, cells.events).astype(float))[inverse])
        baseline = normal.where(store.component_of[normal.key] == component)
        for metric, unit in (("error_rate", "%"), ("mean_latency", "ms")):
            if finding := _judged(store, cells, baseline, metric, unit, onset):
                yield _with_example(store, cells, finding, known)
    for series in _timed_operations(store, view, name):
        checkpoint()
        cells, baseline = of_series(view.current, series), of_series(view.normal, series)
        finding = _judged(store, cells, baseline.where(baseline.time > 0), "mean_latency", "ms", onset)
        if finding and finding.strength:
            yield _with_example(store, cells, finding, known)


def _timed_operations(store: Store, view: LogWindow, name: str | None) -> list[int]:
    """Series with a duration and no status. Each is judged alone, as a query and a backup share no mean."""
    timed = np.bincount(view.current.key, view.current.timed_requests, len(store.status_of))
    has_requests = np.bincount(store.component_of, timed * (store.status_of > 0)) >= _LEAST_TIMED
    candidates = np.flatnonzero((timed >= _LEAST_TIMED) & ~has_requests[store.component_of])
    taken, chosen = Counter[int](), []
    for series in candidates[np.argsort(-timed[candidates], kind="stable")].tolist():
        taken[component := int(store.component_of[series])] += 1
        if taken[component] <= _MOST_OPERATIONS and store.is_named(component, name):
            chosen.append(series)
    return chosen[:_MOST_COMPONENTS]


def _judged(
    store: Store, cells: Cells, baseline: Cells, metric: str, unit: str, onset: datetime | None
) -> Finding | None:
    buckets = np.clip(cells.events.sum() / _LEAST_PER_BUCKET, 1, _MOST_BUCKETS)
    step = round_step(max((cells.last.max() - cells.time.min()) / buckets, (cells.last - cells.time).max()))
    now, before = (_series(store, some, metric, unit, step) for some in (cells, baseline))
    if not now:
        return None
    reading = read(now, before, onset.timestamp() if onset else None)
    finding = metrics.shifted(now, reading.shift) if reading.shift else metrics.steady(reading)
    is_chance = unit == "%" and finding.time and not before and _is_chance(store, cells, finding.time)
    return metrics.steady(reading) if is_chance else finding


def _is_chance(store: Store, cells: Cells, began: datetime) -> bool:
    """A rate hides how few requests it stands for, and so few failures could all have fallen late."""
    later = cells.where(cells.time >= began.timestamp())
    failed, since = later.events[store.status_of[later.key] >= 500].sum(), later.events.sum()
    return bool(failed < min(_FEW, _SELDOM * since) and (since / cells.events.sum()) ** failed > _BY_CHANCE)


def _parts(store: Store, cells: Cells, errors: bool) -> tuple[Floats, Floats]:
    """For each cell, the numerator and the denominator."""
    if errors:
        return 100 * cells.events * (store.status_of[cells.key] >= 500), cells.events
    return cells.millis, cells.timed_requests


def _series(store: Store, cells: Cells, metric: str, unit: str, step: float) -> Series | None:
    above, below = _parts(store, cells, errors=unit == "%")
    if not (known := below > 0).any():
        return None
    cells, above, below = cells.where(known), above[known], below[known]
    starts, bucket = np.unique(cells.time // step, return_inverse=True)
    values = np.bincount(bucket, above) / np.bincount(bucket, below)
    # A point stands at its bucket's first bad request, lest the trouble seem to begin before its cause.
    times, bad = np.full(len(starts), np.inf), above / below >= values[bucket] * 0.999
    np.minimum.at(times, bucket[bad], cells.time[bad])
    artifact = store.locate(int(cells.position[0]))[0].artifact
    return Series(
        store.component(int(cells.key[0])), metric, times, values, artifact, metric, SeriesFacts(unit=unit)
    )


def _with_example(store: Store, cells: Cells, finding: Finding, known: Recognition | None) -> Finding:
    """Cite the worst request since the shift began."""
    above, below = _parts(store, cells, errors=finding.signal == "errors")
    since: Flags = cells.time >= (finding.time.timestamp() if finding.time else 0)
    at = int(np.argmax((above / np.maximum(below, 1) + 1) * since))
    example = cite(
        store, int(cells.key[at]), int(cells.position[at]), finding.kind, known, float(cells.time[at])
    )
    return replace(
        finding,
        kind="request_shift" if finding.strength else finding.kind,
        source=example.source,
        excerpt=example.excerpt,
        rerun=example.rerun,
        line=example.line,
        before=example.before,
        after=example.after,
        blames=example.blames,
        failure=example.failure,
    )

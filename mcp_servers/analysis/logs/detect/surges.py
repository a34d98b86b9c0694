"""Templates that are new or surging, and logs that have only just begun."""

from collections.abc import Iterator

import numpy as np

from mcp_servers.analysis.logs.detect import rates
from mcp_servers.analysis.logs.detect.anomaly import (
    LEAST_NORMAL,
    LONG_LOG,
    Anomaly,
    is_grave,
    strongest,
    times,
)
from mcp_servers.analysis.logs.detect.volume import Volume
from mcp_servers.analysis.logs.index.store import LogWindow, Store
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.parse.shapes import Floats
from mcp_servers.evidence.times import clock, from_epoch

_SURPRISING = 8.0  # the least log-likelihood ratio for a change in rate
_SURGE = 3.0  # times the normal rate
_LEAD = 900.0  # seconds before an alert in which its cause may begin without losing strength
_FEW = 20
_MANY_KINDS, _TOGETHER = 10, 0.75
_CEILING = np.array([0.4, 0.65, 0.95, 1.0])  # by severity: normal, warning, error, fatal


def risen(store: Store, view: LogWindow, alerted: float | None) -> Iterator[Anomaly]:
    rises, cells = rates.rises(store, view), view.current
    severity, began = store.severity_of[rises.series], cells.time[rises.cell]
    is_new, normal_rate = rises.before == 0, rises.before / rises.seconds_before
    rate = rises.after / rises.seconds_after / _busier(store, view, rises)
    factor = rate / np.maximum(normal_rate, 1e-12)
    # The more templates are tested, the more surprise chance gives one of them.
    tested = np.bincount(severity, minlength=len(_CEILING))[severity]
    changed = rises.surprise >= _SURPRISING + np.log((tested / _FEW).clip(1))
    changed &= (factor >= _SURGE) & (rate * rises.seconds_before >= _SURGE)

    # A crash is logged once, which no test of rates would notice.
    lone = ~changed & is_new & (severity >= Severity.ERROR) & (rises.after <= _FEW)
    calm = LONG_LOG if alerted is None and not len(view.normal.key) else LEAST_NORMAL
    lone &= rises.seconds_before >= np.maximum(calm, _SURGE * rises.seconds_after / rises.after.clip(1))
    timely = began >= (alerted - _LEAD if alerted else 0)

    sure = np.where(changed, 1 - 0.45 * (_SURPRISING / rises.surprise.clip(1)) ** 0.5, 0.45 * (lone & timely))
    owner = store.component_of[rises.series]
    for component in np.flatnonzero(np.bincount(owner[lone & timely]) >= _MANY_KINDS).tolist():
        own = lone & timely & (owner == component)
        if _errors_rose(store, view, component, float(began[own].min())):
            sure[own] = _TOGETHER
    strength = _CEILING[severity] * sure * (1 - 1 / factor.clip(1)) * np.where(timely, 1, 0.6)
    for at in strongest(strength):
        series, count = int(rises.series[at]), int(rises.after[at])
        kind, how = ("new_pattern", "New") if is_new[at] else ("surge", f"Up {factor[at]:,.0f}x")
        lead_in = f"{how} since {clock(from_epoch(began[at]))}, {times(count, like=True)}"
        power = 0.8 if lone[at] and is_grave(store, series, count) else float(strength[at])
        position = int(cells.position[rises.cell[at]])
        yield Anomaly(kind, series, power, position, began[at], count, lead_in, normal_rate[at])


def _errors_rose(store: Store, view: LogWindow, component: int, began: float) -> bool:
    """Errors that are each worded differently show no surge one by one."""
    is_error = (store.component_of == component) & (store.severity_of >= Severity.ERROR)
    errors = view.current.where(is_error[view.current.key])
    before, after = (errors.events[some].sum() for some in (errors.time < began, errors.time >= began))
    rate = after / max(view.end - began, 1)
    return not is_error[view.normal.key].any() and bool(
        rate * (began - view.start) >= _SURGE * (before + _SURGE)
    )


def started(store: Store, view: LogWindow) -> Iterator[Anomaly]:
    """Components whose log begins well after the others', as a job's does."""
    cells, first_seen = view.current, rates.first_seen(store, view)
    logged = np.isfinite(first_seen)
    usual = np.sort(first_seen[logged])[(logged.sum() - 1) // 2] if logged.any() else 0
    late = logged & (first_seen > usual + LONG_LOG)
    late[store.component_of[view.normal.key]] = False
    owner = store.component_of[cells.key]
    opening = np.flatnonzero(late[owner] & (cells.time == first_seen[owner]))
    for cell in {int(owner[cell]): cell for cell in opening[np.argsort(-cells.position[opening])]}.values():
        lead_in, position = f"Began logging at {clock(from_epoch(cells.time[cell]))}", cells.position[cell]
        yield Anomaly("started", int(cells.key[cell]), 0.2, int(position), cells.time[cell], 1, lead_in)


def _busier(store: Store, view: LogWindow, rises: rates.Rises) -> Floats:
    """How many times more its component logs after each split. Twice the errors on twice that is no surge."""
    began, routine = view.current.time[rises.cell], store.severity_of[rises.series] == Severity.NORMAL
    before, after = Volume(store, view).around(rises.series, began)
    before, after = before - rises.before * routine, after - rises.after * routine
    return np.asarray(after / np.maximum(view.end - began, 1) / ((before + 1) / rises.seconds_before)).clip(1)

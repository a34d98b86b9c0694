"""Every service throws on some bad input. However it is worded, that is a fault only once it has begun."""

from collections.abc import Sequence
from dataclasses import replace

from mcp_servers.analysis.logs.detect.anomaly import REPEATED
from mcp_servers.analysis.logs.index.cells import Cells
from mcp_servers.analysis.logs.index.store import LogWindow, Store
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import Finding, Trait

_ENOUGH_WORK, _OCCASIONAL, _BY_CHANCE = 30, 0.25, 0.001
_AROUND, _AS_EVER = 10.0, 0.6
_BACKGROUND = 0.3


def unless_occasional(
    known: Recognition, view: LogWindow, error: Finding, others: Sequence[Finding]
) -> Finding:
    is_thrown = (error.role, error.signal) == ("fault", "errors") and error.has(Trait.LOGGED)
    if view.is_excerpt or not (is_thrown and error.time and error.count) or error.has(Trait.OFTEN_A_VICTIM):
        return error
    if error.component not in known.identity.applications or error.has(Trait.RELAYED):
        return error
    store, began = known.store, error.time.timestamp()
    cut_off = (one.time.timestamp() for one in others if one.time and one.failure in ("refused", "reset"))
    if error.has(Trait.DECISIVE) and any(-1 <= time - began <= _AROUND for time in cut_off):
        return error  # it died of it, however soon it was back
    work = _work(store, view, store.components.index(error.component))
    total, since = work.events.sum(), work.events[work.time >= began - 1].sum()
    due = max(since, total * (view.end - began) / max(view.end - view.start, 1))
    if total < _ENOUGH_WORK or error.count >= _OCCASIONAL * due:
        return error
    # A grave error needs only one line, and so does any in a program whose requests cannot be counted.
    if (error.has(Trait.DECISIVE) or not store.status_of[work.key].any()) and not _goes_on(
        store, work, began
    ):
        return error
    if len(view.normal.key) or (due / total) ** error.count < _BY_CHANCE:
        return replace(error, kind="occasional_error")
    return replace(error, kind="error_pattern", role="symptom", strength=_BACKGROUND)


def _work(store: Store, view: LogWindow, component: int) -> Cells:
    """Its requests, or else its calm lines."""
    own = view.current.where(store.component_of[view.current.key] == component)
    requests = own.where(store.status_of[own.key] > 0)
    return requests if requests.events.sum() >= _ENOUGH_WORK else own.where(store.severity_of[own.key] == 0)


def _goes_on(store: Store, work: Cells, time: float) -> bool:
    fine = work.where(store.status_of[work.key] < 400)
    before, after = (
        fine.events[(fine.time >= start) & (fine.time < start + _AROUND)].sum()
        for start in (time - _AROUND, time + 1)
    )
    return bool(after >= max(_AS_EVER * before, REPEATED))

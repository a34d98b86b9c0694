"""Unusual lines that are no sign of an outage: scanners, and the errors of a start or a clean restart."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from mcp_servers.analysis.logs.detect.anomaly import Anomaly
from mcp_servers.analysis.logs.detect.lifecycle import UP, Histories
from mcp_servers.analysis.logs.detect.outages import BRIEF, Outages
from mcp_servers.analysis.logs.index.cells import Cells
from mcp_servers.analysis.logs.index.store import LogWindow, Store, of_series
from mcp_servers.analysis.logs.recognise.recognition import Recognition

_SERVERS_DOING = (408, 429, 499)
"""Statuses under 500 that a slow or overloaded server brings about."""
_IP = re.compile(r"(?<![\w./])\d{1,3}(?:\.\d{1,3}){3}(?![\w.])")
_SETTLING = 5.0
_DISPLACING = 0.55
_MANY, _PROBES = 15, 4
_ALIKE, _SAME_MOMENT = 0.1, 2.0


def without_noise(
    known: Recognition, view: LogWindow, anomalies: Sequence[Anomaly], histories: Histories, outages: Outages
) -> list[Anomaly]:
    store, excused = known.store, list(_planned_downtimes(histories, outages))
    rejections = [one for one in anomalies if _is_rejection(store, one)]
    strangers = [one for one in rejections if _is_one_clients(known, one)]
    rejected = [one for one in rejections if one in strangers or _is_clients_doing(store, view, one)]
    failed = [one for one in anomalies if store.status_of[one.series] >= 500]
    # A rejection that a caller turns into its own failure is no client's doing.
    harmless = [one for one in rejected if not any(_are_twins(one, other) for other in failed)]
    grave = {one for one in rejections if _has_worked(store, one)}
    return [
        anomaly._replace(strength=max(anomaly.strength, _DISPLACING)) if anomaly in grave else anomaly
        for anomaly in anomalies
        if not (anomaly in rejected or _is_over_with(excused, view, anomaly))
        and not any(_tells_of(store, anomaly, request, request in strangers) for request in harmless)
    ]


def _is_rejection(store: Store, anomaly: Anomaly) -> bool:
    status = int(store.status_of[anomaly.series])
    return 400 <= status < 500 and status not in _SERVERS_DOING and bool(anomaly.time)


def _has_worked(store: Store, rejection: Anomaly) -> bool:
    """Many requests get it, on a route that got none and used to succeed."""
    text = store.template(rejection.series).text
    if not (rejection.kind == "new_pattern" and rejection.events >= _MANY and " /" in text):
        return False
    own = store.component_of == store.component_of[rejection.series]
    fine = np.flatnonzero(own & (store.status_of >= 200) & (store.status_of < 300)).tolist()
    return any(store.template(series).text == text for series in fine)


def _is_one_clients(known: Recognition, rejection: Anomaly) -> bool:
    """At a proxy that serves many, nearly all of them go to one address."""
    store, message = known.store, known.message_of.get(rejection.series)
    if not (message and len(message.examples) >= _PROBES and known.identity.kind(message.writer) == "proxy"):
        return False
    served = [
        line
        for one in known.messages
        if one.writer == message.writer and store.status_of[one.series] == 200
        for line in one.examples
    ]
    usual = {address for line in served for address in _IP.findall(line)}
    rejected = Counter(address for line in message.examples for address in {*_IP.findall(line)} - usual)
    return len(usual) >= _PROBES and max(rejected.values(), default=0) >= 0.7 * len(message.examples)


def _tells_of(store: Store, line: Anomaly, request: Anomaly, anywhere: bool) -> bool:
    """As a server's "bad credentials" does of each request that it answers with 401."""
    is_own = anywhere or store.component_of[line.series] == store.component_of[request.series]
    agrees = store.status_of[line.series] in (0, store.status_of[request.series])
    return bool(is_own and agrees) and _are_twins(line, request)


def _are_twins(one: Anomaly, other: Anomaly) -> bool:
    is_as_often = abs(one.events - other.events) <= _ALIKE * other.events
    return is_as_often and abs((one.time or 0) - (other.time or 0)) <= _SAME_MOMENT


def _is_clients_doing(store: Store, view: LogWindow, anomaly: Anomaly) -> bool:
    """Rejected requests matter when they take the place of ones that used to succeed."""
    assert anomaly.time
    cells, text = view.current, store.template(anomaly.series).text
    own = np.flatnonzero(
        (store.component_of == store.component_of[anomaly.series]) & (store.status_of == 200)
    )
    if not len(own):  # then this is a caller's report of being rejected
        return False
    # Requests that fail instead of succeeding were not displaced by these.
    failing = (store.component_of == store.component_of[anomaly.series]) & (store.status_of >= 499)
    fine = cells.where(np.isin(cells.key, own) | failing[cells.key])
    if anomaly.events >= _MANY and anomaly.events / 2 <= _shortfall(
        fine, anomaly.time, view
    ) >= 3 * math.sqrt(fine.events.sum() / 2):
        return False
    same = [series for series in own.tolist() if store.template(series).text == text]
    if not same:
        return text.partition(" /")[0].isupper()
    same += [series for series in np.flatnonzero(failing).tolist() if store.template(series).text == text]
    cells = cells.where(np.isin(cells.key, same))
    before, after = (
        cells.events[some].sum() for some in (cells.time < anomaly.time, cells.time >= anomaly.time)
    )
    expected = before / max(anomaly.time - view.start, 1) * (view.end - anomaly.time)
    return bool(after >= expected / 2 and after > 0)


def _shortfall(cells: Cells, since: float, view: LogWindow) -> float:
    """How many fewer events came since then than were due."""
    before = cells.events[cells.time < since].sum()
    return float(
        before / max(since - cells.time.min(initial=since), 1) * (view.end - since)
        - (cells.events.sum() - before)
    )


def scanned(store: Store, view: LogWindow, anomalies: Sequence[Anomaly]) -> set[int]:
    """The series of the errors that a scanner provokes: they begin among its 404s, and stay as few."""
    cells = view.current
    misses = cells.where(store.status_of[cells.key] == 404)
    series, firsts = np.unique(misses.key, return_index=True)
    worked = {store.template(one).text for one in np.flatnonzero(store.status_of == 200).tolist()}
    probes = [
        (float(misses.time[first]), one)
        for one, first in zip(series.tolist(), firsts.tolist(), strict=True)
        if store.template(one).text not in worked and misses.time[first] > view.start + _SETTLING
    ]
    found = set()
    for error in (one for one in anomalies if one.time and one.events and store.status_of[one.series] >= 500):
        beside = [of_series(cells, one) for time, one in probes if abs(time - (error.time or 0)) <= _SETTLING]
        text = store.template(error.series).text
        if len(beside) >= _PROBES and text not in worked and " /" in text:
            last = of_series(cells, error.series).last.max()
            if (
                error.events <= 2 * max(one.events.sum() for one in beside)
                and last <= max(one.last.max() for one in beside) + _SETTLING
            ):
                found.add(error)
    return {one.series for one in anomalies if any(_are_twins(one, error) for error in found)}


def _planned_downtimes(histories: Histories, outages: Outages) -> Iterator[tuple[float, float]]:
    for name, events in histories.of.items():
        for one in outages.downtimes[name]:
            if one.is_maintenance and one.back:
                yield one.began - 2, one.back + _SETTLING
        unplanned = any(not one.is_maintenance for one in outages.downtimes[name])
        for event in events:
            if event.what in (*UP, "reload") and not unplanned:
                yield event.time - (BRIEF if event.what in UP else 2), event.time + _SETTLING


def _is_over_with(excused: list[tuple[float, float]], view: LogWindow, anomaly: Anomaly) -> bool:
    """Whether all its lines fall in planned downtime, and the logs go on well past them."""
    if not (excused and anomaly.time and anomaly.events):
        return False
    cells = of_series(view.current, anomaly.series)
    cells = cells.where(cells.last >= anomaly.time)
    if (
        not len(cells.key)
        or view.end - cells.last.max() < _SETTLING
        or (cells.last.max() - anomaly.time > 4 * BRIEF and len(cells.key) > 2 * BRIEF)
    ):
        return False
    starts, ends = np.array(excused).T
    return bool(((cells.time[:, None] >= starts) & (cells.last[:, None] <= ends)).any(axis=1).all())

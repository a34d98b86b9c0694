"""Weighs unusual lines again by what they mean, which counts alone cannot tell."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from mcp_servers.analysis.logs.detect.anomaly import REPEATED, Anomaly, is_serving, times
from mcp_servers.analysis.logs.index.store import LogWindow, Store
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import NOTABLE
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.knowledge.software import DATA_KINDS

_IN_EXCERPT = (0.0, 0.68, 0.78, 0.85)
"""By severity. Whoever pastes a few lines has chosen them for their errors."""
_FAILED_CALLS, _RELAYED = 0.8, 0.65
_ENOUGH_TO_PAIR, _SAME_MOMENT, _ALIKE = 8, 2.0, 0.1
_ONE_OFF = 0.2
_LONE_SILENCE = 0.75
_ENOUGH_REQUESTS, _ELSEWHERE, _UNFELT = 30, 0.8, 0.46
_WORKED_FOR = 10.0
_STILL_BUSY = 5.0


def weighed_by_meaning(known: Recognition, view: LogWindow, anomalies: Sequence[Anomaly]) -> list[Anomaly]:
    anomalies = [one for one in anomalies if one.series not in known.routine]
    anomalies = list(_with_each_failure(known.store, anomalies))
    calls = [_call(known, one) for one in anomalies]
    failed = Counter[tuple[str, str] | None]()
    starved = math.inf
    for anomaly, call in zip(anomalies, calls, strict=True):
        if call:
            failed[call] += anomaly.events
            if (failure := known.message_of[anomaly.series].meaning.call.failure) != "error":
                # A 503 comes at once, so one that began well after a worker stopped did not stop it.
                starved = min(starved, (anomaly.time or 0) - _STILL_BUSY if failure == "unavailable" else 0)
    weighed = [_weighed(known, view, one, failed[call]) for one, call in zip(anomalies, calls, strict=True)]
    weighed = [_unless_unfelt(known, view, one) for one in weighed]
    blamed = {call[1] for call in failed if call}
    weighed = [one for one in weighed if not _has_lost_its_clients(known, one, blamed)]
    silent = [one for one in weighed if one.kind == "silence" and one.strength >= NOTABLE]
    if (
        len(silent) == 1
        and (silent[0].time or 0) < starved
        and _is_idle_worker(known, view, silent[0], weighed)
    ):
        weighed[weighed.index(silent[0])] = silent[0]._replace(kind="went_quiet", strength=_LONE_SILENCE)
    return weighed


def _with_each_failure(store: Store, anomalies: Sequence[Anomaly]) -> Iterator[Anomaly]:
    """A new line that comes once for each failed request is an error, however mildly it is worded."""
    new = dict.fromkeys(
        one for one in anomalies if one.kind == "new_pattern" and one.events >= _ENOUGH_TO_PAIR
    )
    failed = [one for one in new if store.status_of[one.series] >= 500]
    errors = (one.series for one in new if store.severity_of[one.series] and not store.status_of[one.series])
    loud = {store.component_of[series] for series in errors}
    for one in anomalies:
        is_mild = not (store.severity_of[one.series] or store.status_of[one.series])
        if failed and is_mild and one in new and store.component_of[one.series] not in loud:
            twins = (other for other in failed if abs((other.time or 0) - (one.time or 0)) <= _SAME_MOMENT)
            if twin := next((other for other in twins if abs(other.events / one.events - 1) <= _ALIKE), None):
                store.severity_of[one.series] = Severity.ERROR
                yield one._replace(strength=twin.strength)
                continue
        yield one


def _call(known: Recognition, anomaly: Anomaly) -> tuple[str, str] | None:
    """Caller and callee, for an error that tells of a failed call to a known server."""
    message = known.message_of.get(anomaly.series)
    if not (message and anomaly.events and anomaly.kind != "standing_error") or message.meaning.fault:
        return None
    callee = known.callee(message)
    is_known = callee and (callee.name in known.identity.components or message.meaning.call.server)
    return (message.writer, callee.name) if callee and is_known else None


def _weighed(known: Recognition, view: LogWindow, anomaly: Anomaly, failed_calls: int) -> Anomaly:
    message = known.message_of.get(anomaly.series)
    if message is None or not anomaly.events or anomaly.kind == "standing_error":
        return anomaly
    if (
        view.is_excerpt
        and not any(file.snapshot for file in known.store.files)
        and anomaly.kind == "error_pattern"
    ):
        return anomaly._replace(
            kind="excerpt_error",
            strength=max(anomaly.strength, _IN_EXCERPT[known.store.severity_of[anomaly.series]]),
        )
    fault = message.meaning.fault
    if (
        fault
        and not fault.signature.decisive
        and anomaly.events < REPEATED
        and anomaly.kind == "error_pattern"
    ):
        return anomaly._replace(strength=min(anomaly.strength, _ONE_OFF))
    # A caller that waits seconds for each failure logs few, and an exporter tries only a few times a minute.
    is_probe = known.identity.kind(message.writer) == "exporter"
    if not (failed_calls >= REPEATED or (failed_calls and is_probe)) or anomaly.kind == "surge":
        return anomaly
    if not anomaly.time or anomaly.time - view.start < _WORKED_FOR:
        return anomaly
    return anomaly._replace(
        kind="new_pattern",
        strength=max(anomaly.strength, _RELAYED if known.store.status_of[anomaly.series] else _FAILED_CALLS),
        lead_in=f"New since {clock(from_epoch(anomaly.time))}, {times(anomaly.events, like=True)}",
    )


def _unless_unfelt(known: Recognition, view: LogWindow, anomaly: Anomaly) -> Anomaly:
    """An error that comes with most requests, while they succeed as ever, is only a lead."""
    store, message, began = known.store, known.message_of.get(anomaly.series), anomaly.time
    if not (message and began and anomaly.kind == "new_pattern" and store.severity_of[anomaly.series]):
        return anomaly
    meaning = message.meaning
    if (
        store.status_of[anomaly.series]
        or meaning.call.failure
        or (meaning.fault and meaning.fault.signature.decisive)
    ):
        return anomaly
    cells = view.current.where(store.status_of[view.current.key] > 0)
    own = cells.where(store.component_of[cells.key] == store.component_of[anomaly.series])
    if anomaly.events < own.events[own.time >= began].sum() / 2:
        return anomaly
    for some in (own, cells):
        after, fine = some.time >= began, store.status_of[some.key] == 200
        (then, failed_then), (now, failed_now) = (
            (some.events[period].sum(), some.events[period & ~fine].sum()) for period in (~after, after)
        )
        due = then / max(began - view.start, 1) * (view.end - began)
        usual = failed_then / max(then, 1) * now
        if (
            min(then, now) < _ENOUGH_REQUESTS
            or now < 0.7 * due
            or failed_now > usual + 3 * math.sqrt(usual + 1)
        ):
            return anomaly if some is own else anomaly._replace(strength=anomaly.strength * _ELSEWHERE)
    return anomaly._replace(strength=min(anomaly.strength, _UNFELT))


def _has_lost_its_clients(known: Recognition, anomaly: Anomaly, blamed: set[str]) -> bool:
    """A data server that nobody complains of is quiet because it is no longer asked."""
    name = known.store.component(anomaly.series)
    return anomaly.kind == "silence" and known.identity.kind(name) in DATA_KINDS and name not in blamed


def _is_idle_worker(
    known: Recognition, view: LogWindow, silence: Anomaly, anomalies: Sequence[Anomaly]
) -> bool:
    """Nobody calls a queue's consumer, so its death shows only as silence while requests go on."""
    store, stopped = known.store, silence.time or 0
    name = store.component(silence.series)
    own = store.component_of == store.component_of[silence.series]
    if (
        name not in known.identity.applications
        or known.identity.addresses_of(name)
        or store.status_of[own].any()
    ):
        return False
    errors = [one.time for one in anomalies if one.time and one.events and one.strength >= NOTABLE]
    goes_on = is_serving(store, view, _STILL_BUSY)
    return goes_on and stopped > view.start and all(time > stopped + _STILL_BUSY / 2 for time in errors)

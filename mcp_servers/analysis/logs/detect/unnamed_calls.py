"""Errors that tell of a failed call, but not to whom. What the other logs show at that moment often does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mcp_servers.analysis.logs.detect.anomaly import REPEATED, Anomaly
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import Finding
from mcp_servers.knowledge.data import wording
from mcp_servers.knowledge.names import is_witness

_WAS_ANSWERED = re.compile(wording("was_answered"))
_STATUS = re.compile(r"\b[45]\d\d\b")
_UNANSWERED = ("timeout", "refused", "reset", "unreachable", "tls")
_ALIKE = 0.1
_TOGETHER = 5.0  # seconds


def with_likely_callees(
    known: Recognition, cited: Sequence[tuple[Anomaly, Finding]], anomalies: Sequence[Anomaly]
) -> Iterator[Finding]:
    calls = set(known.calls())
    blamed = {name for _, one in cited if one.failure in _UNANSWERED for name in one.blames}
    for anomaly, finding in cited:
        message = known.message_of.get(anomaly.series)
        is_open = finding.signal == "errors" and finding.role == "symptom" and not finding.blames
        if not (message and is_open and anomaly.time and anomaly.events >= REPEATED) or message.meaning.fault:
            yield finding
            continue
        failure, writer, kind = message.meaning.call.failure, message.writer, finding.kind
        if status := _answered_with(known, anomaly):
            found, failure = _answering(known, anomaly, status, anomalies), "error"
        elif failure in _UNANSWERED:
            found = _failing_others(known, anomaly, failure, cited)
            if not found and (found := _fallen_silent(known, anomaly, blamed)):
                kind = "guessed_call" if finding.kind == "new_pattern" else kind
        else:
            found = set()
        found = {
            name for name in found if (name, writer) not in calls and name not in known.identity.peers(writer)
        }
        found = {name for name in found if (writer, name) in calls} or found
        is_one = found and found <= set(known.identity.peers(min(found)))
        yield replace(finding, blames=(min(found),), failure=failure, kind=kind) if is_one else finding


def _answered_with(known: Recognition, anomaly: Anomaly) -> int:
    """The status that its writer got for a call, or 0."""
    message = known.message_of.get(anomaly.series)
    text = message.examples[0].partition("\n")[0].lower() if message else ""
    if not (said := _WAS_ANSWERED.search(text)):
        return 0
    stated = _STATUS.search(text, said.start(), said.end() + 20)
    status = int(stated[0]) if stated else int(known.store.status_of[anomaly.series])
    return status if status >= 400 else 0


def _answering(known: Recognition, error: Anomaly, status: int, anomalies: Sequence[Anomaly]) -> set[str]:
    """Those that began to answer with that very status by then, and often enough."""
    store, counts = known.store, dict[str, int]()
    for one in anomalies:
        name = store.component(one.series)
        is_same = store.status_of[one.series] == status and not _answered_with(known, one)
        is_server = known.identity.kind(name) != "proxy" and not is_witness(name)
        if is_same and is_server and one.time and one.time <= (error.time or 0) + _TOGETHER:
            counts[name] = counts.get(name, 0) + one.events
    enough = {name for name, count in counts.items() if count * 2 >= error.events}
    return {name for name in enough if abs(counts[name] / error.events - 1) <= _ALIKE} or enough


def _failing_others(
    known: Recognition, error: Anomaly, failure: str, cited: Sequence[tuple[Anomaly, Finding]]
) -> set[str]:
    """Those that fail another caller in the same way, from the same moment."""
    return {
        known.identity.component_named(finding.blames[0].partition(".")[0]) or finding.blames[0]
        for one, finding in cited
        if finding.blames and finding.failure == failure and one.events >= REPEATED
        if known.identity.kind(finding.component or "") != "proxy"
        if abs((one.time or 0) - (error.time or 0)) <= _TOGETHER
    }


def _fallen_silent(known: Recognition, error: Anomaly, blamed: set[str]) -> set[str]:
    """The busiest server whose log stops just before. What only that one called falls silent with it."""
    identity, store = known.identity, known.store
    silent = [name for name in identity.applications if identity.fell_silent(error.time or 0, [name])]
    requests = store.cells.where(store.status_of[store.cells.key] > 0)
    served = np.bincount(store.component_of[requests.key], requests.events, len(store.components))
    servers = {name: count for name in silent if (count := served[store.components.index(name)])}
    return {max(servers, key=lambda name: (name in blamed, servers[name]))} if servers else set()

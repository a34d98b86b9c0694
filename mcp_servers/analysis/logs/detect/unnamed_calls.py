"""Errors that tell of a failed call, but not to whom. What the other logs show at that moment often does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mcp_servers.analysis.logs.detect.anomaly import REPEATED, Anomaly
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import Finding
from mcp_servers.knowledge.data import wording
from mcp_servers.knowledge.names import is_witness

_WAS_ANSWERED = re.compile(wording("was_answered"))
_UNANSWERED = ("timeout", "refused", "reset", "unreachable")
_TOGETHER = 5.0  # seconds


def with_likely_callees(
    known: Recognition, cited: Sequence[tuple[Anomaly, Finding]], anomalies: Sequence[Anomaly]
) -> Iterator[Finding]:
    calls = set(known.calls())
    for anomaly, finding in cited:
        message = known.message_of.get(anomaly.series)
        is_open = finding.signal == "errors" and finding.role == "symptom" and not finding.blames
        if not (message and is_open and anomaly.time and anomaly.events >= REPEATED) or message.meaning.fault:
            yield finding
            continue
        failure, writer = message.meaning.call.failure, message.writer
        if _was_answered(known, anomaly):
            found, failure = _answering(known, anomaly, anomalies), "error"
        elif failure in _UNANSWERED:
            found = _failing_others(known, anomaly, failure, cited)
        else:
            found = set()
        found = {
            name for name in found if (name, writer) not in calls and name not in known.identity.peers(writer)
        }
        found = {name for name in found if (writer, name) in calls} or found
        is_one = found and found <= set(known.identity.peers(min(found)))
        yield replace(finding, blames=(min(found),), failure=failure) if is_one else finding


def _was_answered(known: Recognition, anomaly: Anomaly) -> bool:
    has_status = known.store.status_of[anomaly.series] >= 400
    return bool(
        has_status
        and _WAS_ANSWERED.search(known.store.template(anomaly.series).text.lower().replace("<*>", "000"))
    )


def _answering(known: Recognition, error: Anomaly, anomalies: Sequence[Anomaly]) -> set[str]:
    """Those that began to answer with that very status by then, and often enough."""
    store, counts = known.store, dict[str, int]()
    for one in anomalies:
        name = store.component(one.series)
        is_same = store.status_of[one.series] == store.status_of[error.series] and not _was_answered(
            known, one
        )
        is_server = known.identity.kind(name) != "proxy" and not is_witness(name)
        if is_same and is_server and one.time and one.time <= (error.time or 0) + _TOGETHER:
            counts[name] = counts.get(name, 0) + one.events
    return {name for name, count in counts.items() if count * 2 >= error.events}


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

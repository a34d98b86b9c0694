"""Faults that the catalogue knows, each put down to the component that is at fault."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mcp_servers.analysis.logs.detect.anomaly import (
    REPEATED,
    STALE,
    Anomaly,
    ended,
    in_window,
    is_serving,
    times,
)
from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.lifecycle import Histories
from mcp_servers.analysis.logs.detect.quoting import keeping
from mcp_servers.analysis.logs.index.cells import UNTIMED, Cells, join
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.identity import Callee
from mcp_servers.analysis.logs.recognise.meaning import own_words
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import NOTABLE, Finding
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.knowledge.advice import worded
from mcp_servers.knowledge.catalogue import Match, matches
from mcp_servers.knowledge.names import is_witness
from mcp_servers.knowledge.software import DATA_KINDS
from mcp_servers.masking import mask

_MOST = 24
_HARMLESS, _STILL_SERVED, _SUSTAINED = 0.2, 10.0, 15


class _Seen(NamedTuple):
    message: Message
    cells: Cells
    match: Match
    callee: Callee | None


def known_faults(
    known: Recognition,
    view: LogWindow,
    anomalies: Mapping[int, Anomaly],
    excused: Collection[int],
    histories: Histories,
) -> Iterator[tuple[Finding, list[int]]]:
    """Each fault, with the series that it stands for."""
    groups: defaultdict[tuple[str, str], list[_Seen]] = defaultdict(list)
    usual = {
        (m.writer, m.meaning.fault.signature.id) for m in known.messages if m.baseline and m.meaning.fault
    }
    for message in known.messages:
        meaning, callee = message.meaning, known.callee(message)
        match = meaning.fault or (meaning.failed_call if callee else None)
        if not match or not len((cells := in_window(message, view)).key):
            continue
        if not (meaning.fault or (match.signature.decisive and match.signature.failure == "tls")):
            continue
        anomaly = anomalies.get(message.series)
        is_new = anomaly is not None and anomaly.kind in ("new_pattern", "surge")
        is_usual = (message.writer, match.signature.id) in usual or (
            anomaly is not None and anomaly.kind == "standing_error"
        )
        is_old = cells.last.max() - cells.time[0] > STALE
        if is_new or (not is_usual and (match.signature.decisive or (anomaly is not None and not is_old))):
            at_fault = callee.name if callee else message.writer
            groups[at_fault, match.signature.id].append(_Seen(message, cells, match, callee))
    ranked = sorted(groups.items(), key=lambda item: not item[1][0].match.signature.decisive)
    failures = [
        (one.time, known.blamed_by(one.series))
        for one in anomalies.values()
        if one.series not in excused
        if one.time and one.strength >= NOTABLE and known.store.severity_of[one.series] >= Severity.ERROR
    ]
    explained = {
        key: seen
        for key, seen in groups.items()
        if any((key[0], other) in groups for other in seen[0].match.signature.unless)
    }
    explained_away = {one.message.series for seen in explained.values() for one in seen}
    for (component, _), seen in [item for item in ranked if item[0] not in explained][:_MOST]:
        is_felt = _is_felt(component, seen, failures)
        if not is_felt and all(one.message.series in excused for one in seen):
            continue
        count = sum(one.cells.events.sum() for one in seen)
        if seen[0].match.signature.decisive or count >= REPEATED or view.is_excerpt or is_felt:
            own = [one.message.series for one in seen if one.message.writer == component]
            finding = _finding(known, view, component, seen, histories)
            if _is_harmless(known, view, seen, anomalies):
                finding = replace(finding, role="context", strength=_HARMLESS)
            yield finding, [*own, *explained_away]


def _is_harmless(
    known: Recognition, view: LogWindow, seen: list[_Seen], anomalies: Mapping[int, Anomaly]
) -> bool:
    """Requests are served as ever, so these are somebody else's sessions: an analyst's, or an intruder's."""
    store, signature = known.store, seen[0].match.signature
    if (signature.decisive and not signature.caller_may_be_wrong) or any(
        known.identity.kind(one.message.writer) not in DATA_KINDS for one in seen
    ):
        return False
    if not is_serving(store, view, _STILL_SERVED):
        return False
    others = (
        one
        for one in anomalies.values()
        if known.identity.kind(store.component(one.series)) not in DATA_KINDS
    )
    if any(one.strength >= NOTABLE and store.severity_of[one.series] >= Severity.ERROR for one in others):
        return False
    return signature.caller_may_be_wrong or sum(one.cells.events.sum() for one in seen) < _SUSTAINED


def _is_felt(component: str, seen: list[_Seen], failures: list[tuple[float, str]]) -> bool:
    """A server may say only once what then fails every call. It counts if failures begin with it."""
    began, is_limit = min(float(one.cells.time[0]) for one in seen), seen[0].match.signature.often_a_victim
    return any(-5 <= time - began <= 30 and (is_limit or blamed == component) for time, blamed in failures)


def _finding(
    known: Recognition, view: LogWindow, component: str, seen: list[_Seen], histories: Histories
) -> Finding:
    # Its own log is the best witness, and the same failure is counted in only one log.
    seen = sorted(
        seen,
        key=lambda one: (one.message.writer != component, is_witness(one.message.writer), one.cells.time[0]),
    )
    first, signature = seen[0], seen[0].match.signature
    writer = first.message.writer
    cells = in_order([one.cells for one in seen if one.message.writer == writer])
    kind = (
        "known_strain"
        if signature.often_a_victim
        else "known_fault"
        if writer == component
        else "relayed_fault"
    )
    finding = counted_finding(known, view, cells, kind)
    text = own_words(mask(first.message.examples[0]))
    caught = next(matches(text, [signature]), None)
    if caught:
        brief = keeping(finding.brief, text, text[caught.start : caught.end])
        finding = replace(finding, brief=brief, summary=finding.summary.removesuffix(finding.brief) + brief)
    values = known.values(
        component, first.callee.address if first.callee else "", caught.values if caught else {}
    )
    callers = tuple(dict.fromkeys(one.message.writer for one in seen if one.message.writer != component))
    explanation, began = worded(signature.explanation, values), float(cells.time[0])
    may_be_callers = signature.caller_may_be_wrong and not histories.altered_before(component, began)
    if may_be_callers and len(callers) == 1 and (changed := histories.changed_before(callers[0], began)):
        since = f"Since its {changed.noun} at {clock(from_epoch(changed.time))}"
        explanation = f"{since}, {component} rejects its calls. {explanation}"
        component, callers, kind = callers[0], (), "known_fault"
    if kind == "known_fault" and not (signature.decisive or signature.role == "server_fault"):
        kind = "known_error"
    strength = 0.95 if signature.decisive else 0.85
    strength *= (
        0.8 if signature.often_a_victim or ((finding.count or 0) < REPEATED and not signature.decisive) else 1
    )
    if began != UNTIMED and view.end - float(cells.last.max()) > STALE:
        strength *= 0.3
    return replace(
        finding,
        kind=kind,
        component=component,
        summary=finding.summary if writer == component else f"In {writer}'s log: {finding.summary}",
        strength=round(strength, 3),
        explanation=explanation,
        advice=known.steps(signature.check, signature.mitigation, values),
        signatures=tuple(dict.fromkeys((signature.id, *finding.signatures))),
        blames=finding.blames if signature.often_a_victim and writer == component else (),
        affects=tuple(name for name in callers if not is_witness(name)),
        failure=None,
    )


def counted_finding(known: Recognition, view: LogWindow, cells: Cells, kind: str) -> Finding:
    began, count = float(cells.time[0]), int(cells.events.sum())
    finding = cite(known.store, int(cells.key[0]), int(cells.position[0]), kind, known, began)
    when = "Logged" if began == UNTIMED else f"{'Since' if count > 1 else 'At'} {clock(from_epoch(began))},"
    return replace(
        finding,
        summary=f"{when} {times(count, like=True)}: {finding.summary}",
        brief=finding.summary,
        role="fault",
        signal="errors",
        time=None if began == UNTIMED else from_epoch(began),
        count=count,
        ended=ended(cells, began, count, view),
        trend=None if began == UNTIMED else view.trend(cells),
    )


def in_order(parts: Sequence[Cells]) -> Cells:
    cells = join(parts)
    return cells.where(cells.time.argsort(kind="stable"))

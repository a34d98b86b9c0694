"""The judgement: which templates are unusual, and how strongly."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from mcp_servers.analysis.logs.detect.anomaly import LEAST_NORMAL, LONG_LOG, Anomaly, ended
from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.clock_jumps import clock_jumps
from mcp_servers.analysis.logs.detect.known_faults import known_faults
from mcp_servers.analysis.logs.detect.lifecycle import Histories
from mcp_servers.analysis.logs.detect.long_jobs import long_job
from mcp_servers.analysis.logs.detect.noise import scanned, without_noise
from mcp_servers.analysis.logs.detect.occasional import unless_occasional
from mcp_servers.analysis.logs.detect.outages import Outages
from mcp_servers.analysis.logs.detect.significance import weighed_by_meaning
from mcp_servers.analysis.logs.detect.silence import silenced
from mcp_servers.analysis.logs.detect.steady_errors import timed_errors, untimed_errors
from mcp_servers.analysis.logs.detect.surges import risen, started
from mcp_servers.analysis.logs.detect.triggers import Triggers
from mcp_servers.analysis.logs.detect.unnamed_calls import with_likely_callees
from mcp_servers.analysis.logs.detect.wrong_addresses import wrong_addresses
from mcp_servers.analysis.logs.index.store import LogWindow, Store, of_series
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import Finding, Role, Signal
from mcp_servers.evidence.times import from_epoch
from mcp_servers.knowledge.addresses import is_address
from mcp_servers.knowledge.data import load, wording

MOST_FINDINGS = 40
_MOST_FAILING = 200
_MOST_PER_COMPONENT = 4
_WORTH_A_PLACE = 0.2
_MOST_REQUESTS = 2
_NEGLIGIBLE = 0.025
_BACKLOG = re.compile(wording("backlog"))
_UNCOMPARED = ("error_pattern", "standing_error", "started")
_ROLES: dict[str, Role] = {"skipped_step": "fault", "went_quiet": "fault", "standing_error": "context"}
_SIGNALS: dict[str, Signal] = {
    "silence": "silence",
    "went_quiet": "silence",
    "skipped_step": "silence",
    "surge": "traffic",
    "started": "traffic",
}


class Detection(NamedTuple):
    findings: list[Finding]
    omitted: int
    compared: bool
    provoked: set[int]
    """The series of the errors that a scanner provoked."""


def detect(known: Recognition, view: LogWindow, onset: datetime | None) -> Detection:
    store, alerted = known.store, onset.timestamp() if onset else None
    store.severity_of[:] = known.severities  # an earlier window may have raised some
    telling = {one.series for one in known.messages if one.meaning.is_trouble or one.meaning.call.failure}
    anomalies = list(risen(store, view, alerted))
    anomalies += timed_errors(store, view, alerted, [anomaly.series for anomaly in anomalies], telling)
    anomalies += [*untimed_errors(store, view), *started(store, view)]
    if not store.files_past("patterns"):  # else a template can seem to stop only because it is not told apart
        anomalies += silenced(store, view)
    compared = not view.is_excerpt and (
        len(view.normal.key) > 0
        or (alerted is not None and view.start + LEAST_NORMAL <= alerted <= view.end)
        or any(anomaly.kind not in _UNCOMPARED for anomaly in anomalies)
        or (
            view.end - view.start >= LONG_LOG and all(anomaly.strength < _NEGLIGIBLE for anomaly in anomalies)
        )
    )
    provoked = scanned(store, view, anomalies)
    anomalies = [one for one in anomalies if one.series not in provoked]
    histories = Histories(known, view)
    outages = Outages(known, view, histories)
    anomalies = weighed_by_meaning(known, view, anomalies)
    kept = without_noise(known, view, anomalies, histories, outages)
    by_series = {anomaly.series: anomaly for anomaly in anomalies if anomaly.events}
    excused = by_series.keys() - {anomaly.series for anomaly in kept}
    faults = [
        *known_faults(known, view, by_series, excused, histories),
        *wrong_addresses(known, view, histories),
    ]
    told = histories.series.union(*(series for _, series in faults))
    findings = [finding for finding, _ in faults]
    findings += outages.findings(
        [anomaly for anomaly in kept if anomaly.series not in histories.series], findings[:]
    )
    rest = [anomaly for anomaly in kept if anomaly.series not in told]
    rest.sort(key=lambda s: (-round(s.strength, 6), s.time or np.inf, -s.events, store.template(s.series)))
    chosen = _fair_share(store, rest)
    findings += with_likely_callees(known, [(one, _finding(known, view, one)) for one in chosen], kept)
    findings = [unless_occasional(known, view, one, findings) for one in findings]
    findings = [_with_backlog(one, findings) if one.kind == "went_quiet" else one for one in findings]
    jobs = list(long_job(known, view, histories, findings))
    changes = list(Triggers(known, view, findings).findings(histories))
    cited = {(job.source, job.line) for job in jobs}
    findings += [*jobs, *(one for one in changes if (one.source, one.line) not in cited)]
    findings += list(clock_jumps(store, findings))
    findings.sort(key=lambda finding: -finding.strength)
    return Detection(findings, len(rest) - len(chosen), compared, provoked)


def _with_backlog(quiet: Finding, findings: list[Finding]) -> Finding:
    """A stopped worker's queue can be anywhere, so whoever complains of waiting work is affected."""
    waiting = (one.component for one in findings if one.count and _BACKLOG.search(one.brief.lower()))
    others = (name for name in waiting if name and name != quiet.component)
    return replace(quiet, affects=tuple(dict.fromkeys((*quiet.affects, *others))))


def _fair_share(store: Store, anomalies: list[Anomaly]) -> list[Anomaly]:
    """Each component's worst error first: a service that dies at start-up logs less than its victims."""
    taken = Counter[tuple[int, bool, bool]]()

    def turn(anomaly: Anomaly) -> int:
        is_request = bool(store.status_of[anomaly.series])
        is_error = bool(store.severity_of[anomaly.series] >= Severity.ERROR)
        taken[group := (int(store.component_of[anomaly.series]), is_request, is_error)] += 1
        if is_error and not is_request and taken[group] == 1 and anomaly.strength >= _WORTH_A_PLACE:
            return 0
        return 1 if taken[group] <= (_MOST_REQUESTS if is_request else _MOST_PER_COMPONENT) else 2

    turns = [turn(anomaly) for anomaly in anomalies]
    room = min(max(MOST_FINDINGS, turns.count(0)), _MOST_FAILING)
    return [anomalies[at] for at in np.argsort(turns, kind="stable")[:room]]


def _finding(known: Recognition, view: LogWindow, anomaly: Anomaly) -> Finding:
    finding = cite(known.store, anomaly.series, anomaly.position, anomaly.kind, known, anomaly.time or 0)
    cells = of_series(view.current, anomaly.series)
    over = ended(cells, anomaly.time, anomaly.events, view)
    if over and finding.blames and is_address(finding.blames[0]):  # retries until something came up
        finding = replace(finding, blames=(), failure=None, explanation="", advice=())
    if anomaly.kind == "went_quiet":
        steps = load("steps.yaml")["went_quiet"]
        values = known.values(finding.component or "")
        advice = known.steps(steps["check"], steps["mitigation"], values)
        finding = replace(
            finding,
            explanation=steps["explanation"],
            advice=advice,
            affects=tuple(known.identity.running("broker")),
        )
    return replace(
        finding,
        summary=f"{anomaly.lead_in}: {finding.summary}",
        brief=finding.summary if anomaly.events else f"stopped: {finding.summary}",
        signal="errors" if finding.signal == "errors" else _SIGNALS.get(anomaly.kind, "other"),
        role=_ROLES.get(anomaly.kind, finding.role),
        strength=round(float(anomaly.strength), 3),
        time=from_epoch(anomaly.time) if anomaly.time else None,
        count=anomaly.events or None,
        ended=over,
        trend=view.trend(cells, anomaly.normal_rate),
    )

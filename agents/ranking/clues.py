"""Weighs each finding: how unusual it is, whether it is of the alert's kind, and whether its timing fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from agents.ranking.case import Case
from agents.ranking.implied import blamed_by
from agents.ranking.system import System
from agents.report import Evidence
from mcp_servers.evidence import NOTABLE, Finding, Signal
from mcp_servers.metrics.aspects import aspect_of
from mcp_servers.times import ALERT_LAG

FAINT = 0.25
"""Below this, a component counts as showing nothing."""
HALF = 0.5
"""The one discount for evidence that does not fit. It still counts, and loses to evidence that does."""

LAG = timedelta(seconds=ALERT_LAG)

# Users feel errors and latency. The rest moves in every incident, mostly as a consequence.
_SYMPTOM_WEIGHT: dict[Signal, float] = {
    "errors": 1, "latency": 1, "security": 1, "config": 0.8, "saturation": 0.7, "silence": 0.7,
    "traffic": 0.2, "other": 0.3,
}  # fmt: skip


@dataclass(frozen=True)
class Clue:
    evidence: Evidence
    component: str
    weight: float
    blames: tuple[str, ...]
    affects: tuple[str, ...]

    @property
    def finding(self) -> Finding:
        return self.evidence.finding


def find_onset(case: Case) -> datetime | None:
    """When the strong findings began: the earliest of the cluster that holds most of their weight."""
    alerted = case.alert.started_at if case.alert else None
    timed = [
        (finding.time, weight)
        for finding in (entry.finding for entry in case.evidence)
        if finding.time
        and finding.role in ("fault", "symptom")
        and (weight := _base_weight(finding)) >= NOTABLE
        if not (
            alerted and (finding.time > alerted + LAG or (finding.ended and finding.ended < alerted - LAG))
        )
        if not _predates_data(finding, alerted)
    ]
    if not timed:
        return alerted
    starts = sorted({time for time, _ in timed}, reverse=True)
    onset = max(
        starts, key=lambda start: sum(weight for time, weight in timed if start <= time <= start + LAG / 2)
    )
    return min(onset, alerted) if alerted else onset


def weigh(case: Case, system: System, onset: datetime | None) -> list[Clue]:
    alert = case.alert
    wanted = aspect_of(alert.metric).signal if alert and alert.metric else None
    alerted = alert.started_at if alert else None
    signs = [entry.finding for entry in case.evidence if entry.finding.role in ("fault", "symptom")]
    fresh = max((_base_weight(sign) for sign in signs if not _predates_data(sign, alerted)), default=0)
    clues = []
    for entry in (_confirmed(entry, signs) for entry in case.evidence):
        finding = entry.finding
        if finding.role == "context" or not finding.component:
            continue
        weight, component = _base_weight(finding), system.component(finding.component)
        # A probe runs when it runs, and reports only failures, so the timing of its log says nothing.
        if finding.role != "change" and component not in system.witnesses:
            weight *= 1 if _was_succeeded(finding, signs) else _timeliness(finding, onset, alerted)
            if fresh >= weight * HALF and _predates_data(finding, alerted):
                weight *= HALF
            if finding.kind == "shift" and {wanted, finding.signal} == {"errors", "latency"}:
                weight *= HALF
        blames = _others(component, blamed_by(finding, component, system))
        affects = _others(component, [system.component(name) for name in finding.affects])
        clues.append(Clue(entry, component, weight, blames, affects))
    return clues


def _confirmed(entry: Evidence, signs: Sequence[Finding]) -> Evidence:
    """An address that leads nowhere is only a setting, until its component logs that it cannot reach it."""
    finding = entry.finding
    hosts = {host for sign in signs if sign.component == finding.component for host in sign.blames}
    if finding.kind == "unknown_address" and hosts.intersection(finding.blames):
        return replace(entry, finding=replace(finding, role="fault", strength=0.9, blames=()))
    return entry


def _base_weight(finding: Finding) -> float:
    return finding.strength * (_SYMPTOM_WEIGHT[finding.signal] if finding.role == "symptom" else 1)


def _was_succeeded(error: Finding, signs: Sequence[Finding]) -> bool:
    """Errors stop when a circuit breaker opens, and the breaker's own begin: the trouble is not over."""
    if not (error.time and error.ended and error.blames):
        return False
    own = [sign for sign in signs if sign.component == error.component and sign.signal == "errors"]
    lasting = [sign.time for sign in own if sign.time and sign.strength >= NOTABLE and not sign.ended]
    return any(error.time < began <= error.ended + LAG / 10 for began in lasting)


def _timeliness(finding: Finding, onset: datetime | None, alerted: datetime | None) -> float:
    if onset is None or finding.time is None:
        return 1
    if finding.ended and finding.ended < (alerted or onset):
        if finding.count == 1 and finding.ended > onset - LAG / 10:
            return 1  # a last word before dying
        return HALF if finding.ended > (alerted or onset) - LAG else HALF**3
    return HALF if finding.time > (alerted or onset) + LAG else 1


def _predates_data(finding: Finding, alerted: datetime | None) -> bool:
    """What is so from the first line or point, well before the alert, may always have been so."""
    trend = finding.trend
    if finding.kind == "error_pattern":
        return finding.role != "fault" and finding.time is not None
    if not (
        finding.kind == "shift" and trend and finding.time and finding.time.timestamp() <= trend.times[0]
    ):
        return False
    return alerted is None or sum(time < alerted.timestamp() for time in trend.times[:2]) == 2


def _others(component: str, names: Sequence[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if name and name != component))

"""Weighs each finding: how unusual it is, whether it is of the alert's kind, and whether its timing fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from agents.ranking.implied import blamed_by
from agents.ranking.inputs import RankingInput
from agents.ranking.system import System
from agents.report import Evidence
from mcp_servers.evidence import NOTABLE, Finding, Signal, Trait
from mcp_servers.evidence.times import ALERT_LAG
from mcp_servers.knowledge.metrics import meaning_of

FAINT = 0.25
"""Below this, a component counts as showing nothing."""
_MISFIT = 0.5
"""For a finding whose time or signal does not fit the alert. It still counts, and loses to one that fits."""
_CHRONIC = timedelta(hours=1)
_JUST_AFTER = timedelta(minutes=1)

LAG = timedelta(seconds=ALERT_LAG)

# Users feel errors and latency. The rest moves in every incident, mostly as a consequence.
_SYMPTOM_WEIGHT: dict[Signal, float] = {
    "errors": 1, "latency": 1, "security": 1, "config": 0.8, "saturation": 0.7, "silence": 0.7,
    "traffic": 0.2, "other": 0.3,
}  # fmt: skip

Misfit = Literal["over", "long_over", "late", "always_so", "chronic", "other_signal"]


@dataclass(frozen=True)
class WeightedFinding:
    evidence: Evidence
    component: str
    weight: float
    """How much trouble it stands for, when it is to explain another's or be explained."""
    blames: tuple[str, ...]
    affects: tuple[str, ...]
    misfits: tuple[Misfit, ...] = ()
    is_guess: bool = False
    """Whom it blames was told from timing alone."""
    was_succeeded: bool = False
    """It ended only because other errors took its place."""

    @property
    def finding(self) -> Finding:
        return self.evidence.finding

    @property
    def is_change(self) -> bool:
        """A routine line counts as one only where errors follow it closely."""
        return self.finding.role == "change" and (
            self.weight >= NOTABLE or not self.finding.has(Trait.SUSPECTED)
        )

    @property
    def is_loose(self) -> bool:
        """A suspected change that only its timing ties to the trouble."""
        return self.finding.has(Trait.SUSPECTED) and not self.finding.mentions

    @property
    def is_harm(self) -> bool:
        finding = self.finding
        return finding.role != "change" and (
            finding.signal in ("errors", "latency") or finding.has(Trait.DOWN)
        )

    def with_finding(self, **fields: Any) -> "WeightedFinding":
        return replace(self, evidence=replace(self.evidence, finding=replace(self.finding, **fields)))


def find_onset(case: RankingInput) -> datetime | None:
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


def weigh(case: RankingInput, system: System, onset: datetime | None) -> list[WeightedFinding]:
    alert = case.alert
    wanted = meaning_of(alert.metric).signal if alert and alert.metric else None
    alerted = alert.started_at if alert else None
    troubles = [entry.finding for entry in case.evidence if entry.finding.role in ("fault", "symptom")]
    fresh = max(
        (_base_weight(trouble) for trouble in troubles if not _predates_data(trouble, alerted)), default=0
    )
    weighted_findings = []
    for entry in (_confirmed(entry, troubles, system) for entry in case.evidence):
        finding = entry.finding
        if finding.role == "context" or not finding.component:
            continue
        weight, component = _base_weight(finding), system.component(finding.component)
        misfits: list[Misfit] = []
        was_succeeded = _was_succeeded(finding, troubles)
        # A probe runs when it runs, and reports only failures, so the timing of its log says nothing.
        if finding.role != "change" and component not in system.witnesses:
            if not was_succeeded:
                misfits += _mistimed(finding, onset, alerted)
            if fresh >= weight * _MISFIT and _predates_data(finding, alerted) and not _joins(finding, onset):
                misfits.append("always_so")
            if finding.has(Trait.SAMPLED) and {wanted, finding.signal} == {"errors", "latency"}:
                misfits.append("other_signal")
        weight *= _MISFIT ** (len(misfits) + misfits.count("long_over") + misfits.count("chronic"))
        blames = _others(component, blamed_by(finding, component, system))
        affects = _others(component, [system.component(name) for name in finding.affects])
        weighted_findings.append(
            WeightedFinding(
                entry,
                component,
                weight,
                blames,
                affects,
                tuple(misfits),
                finding.has(Trait.GUESSED),
                was_succeeded,
            )
        )
    return weighted_findings


def _joins(finding: Finding, onset: datetime | None) -> bool:
    """An error that opens its log at the very onset is new all the same."""
    is_logged = finding.has(Trait.UNCOMPARED)
    return bool(is_logged and onset and finding.time and finding.time >= onset - _JUST_AFTER / 10)


def _confirmed(entry: Evidence, troubles: Sequence[Finding], system: System) -> Evidence:
    """A doubtful setting or state is no fault, until something suffers as it would make it."""
    finding = entry.finding
    hosts = {
        host for trouble in troubles if trouble.component == finding.component for host in trouble.blames
    }
    if finding.has(Trait.UNCONFIRMED) and hosts.intersection(finding.blames):
        return replace(entry, finding=replace(finding, role="fault", strength=0.9, blames=()))
    if finding.has(Trait.DOWN) and finding.line and not finding.time and _is_older(finding, troubles, system):
        return replace(entry, finding=replace(finding, role="context"))
    if finding.has(Trait.CIRCUMSTANTIAL) and any(_bears_out(one, finding, system) for one in troubles):
        return replace(entry, finding=replace(finding, role="fault"))
    return entry


def _is_older(death: Finding, troubles: Sequence[Finding], system: System) -> bool:
    """A crash logged with no time, by a program that went on reporting and that nobody misses."""
    name = system.component(death.component or "")
    others = [one for one in troubles if one is not death and one.strength >= NOTABLE and one.time]
    if any(name in (system.component(one.component or ""), *map(system.host, one.blames)) for one in others):
        return False
    seen = system.last_seen.get(name)
    return bool(seen and others and seen > max(filter(None, (one.time for one in others))))


def _bears_out(trouble: Finding, state: Finding, system: System) -> bool:
    if trouble.strength < NOTABLE or trouble.ended or trouble.signal in ("traffic", "other"):
        return False
    waits = trouble.signal in ("latency", "saturation", "silence") or trouble.failure == "timeout"
    if state.signal == "latency" and not waits:  # a busy CPU explains no wrong password
        return False
    if state.ports:
        named = {
            *trouble.ports,
            *(int(port) for host in trouble.blames if (port := host.rpartition(":")[2]).isdecimal()),
        }
        if named.isdisjoint(state.ports):
            return False
    owner = system.component(state.component or "")
    suffering = system.component(trouble.component or "")
    return suffering in (owner, *map(system.component, state.affects)) or owner in map(
        system.host, trouble.blames
    )


def _base_weight(finding: Finding) -> float:
    signal = "saturation" if finding.has(Trait.CACHE_MISSES) else finding.signal
    return finding.strength * (_SYMPTOM_WEIGHT[signal] if finding.role == "symptom" else 1)


def _was_succeeded(error: Finding, troubles: Sequence[Finding]) -> bool:
    """Errors stop when a circuit breaker opens, and the breaker's own begin: the trouble is not over."""
    if not (error.time and error.ended and error.blames):
        return False
    own = [
        trouble for trouble in troubles if trouble.component == error.component and trouble.signal == "errors"
    ]
    lasting = [
        trouble.time for trouble in own if trouble.time and trouble.strength >= NOTABLE and not trouble.ended
    ]
    return any(error.time < began <= error.ended + _JUST_AFTER for began in lasting)


def _mistimed(finding: Finding, onset: datetime | None, alerted: datetime | None) -> list[Misfit]:
    if onset is None or finding.time is None:
        return []
    moment = alerted or onset
    if finding.ended and finding.ended < moment:
        if finding.count == 1 and finding.ended > onset - _JUST_AFTER:
            return []  # such as the last line before a crash
        return ["over"] if finding.ended > moment - LAG else ["over", "long_over"]
    if finding.has(Trait.LOGGED) and finding.time < onset - _CHRONIC:
        return ["chronic"]
    return ["late"] if finding.time > moment + LAG else []


def _predates_data(finding: Finding, alerted: datetime | None) -> bool:
    """What is so from the first line or point, well before the alert, may always have been so."""
    trend = finding.trend
    if finding.has(Trait.UNCOMPARED):
        return finding.role != "fault" and finding.time is not None
    if not (
        finding.has(Trait.SAMPLED) and trend and finding.time and finding.time.timestamp() <= trend.times[0]
    ):
        return False
    return alerted is None or sum(time < alerted.timestamp() for time in trend.times[:2]) == 2


def _others(component: str, names: Sequence[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if name and name != component))

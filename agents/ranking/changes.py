"""A change is suspect when trouble that nothing else explains follows it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from agents.ranking.contributions import MAIN_SHARE, Contribution, Suspect
from agents.ranking.system import System
from agents.ranking.triggers import is_misdirected
from agents.ranking.weighting import WeightedFinding
from mcp_servers.evidence import NOTABLE, Finding
from mcp_servers.knowledge import addresses
from mcp_servers.knowledge.catalogue import known
from mcp_servers.knowledge.names import unnumbered

CLOCK_SLACK = timedelta(seconds=90)
"""A sample is stamped with the start of its period, and clocks differ."""

_HALF_LIFE = timedelta(minutes=15)

_TIMING_ALONE = 0.5
_TIMING_ALONE_IF_WELL = 0.25
_TIME_UNKNOWN = 0.5
_ONE_TURNED_AWAY = 0.4


def add_changes(
    changes: Sequence[WeightedFinding], found: dict[str, Suspect], system: System, onset: datetime | None
) -> None:
    troubled = {name: Suspect(name, [*suspect.contributions]) for name, suspect in found.items()}
    worst = max(
        (s.weighted.weight for suspect in troubled.values() for s in suspect.contributions), default=0
    )
    for change in changes:
        has_own_evidence = change.component in system.observed or system.is_linked(change.component)
        hit = [troubled[name] for name in (change.component, *change.affects) if name in troubled]
        if not (hit or has_own_evidence):
            hit = [suspect for suspect in troubled.values() if _fits(change, suspect)]
        for suspect in hit:
            fit = _closeness(change, suspect.began or onset) * min(1, suspect.strongest / NOTABLE)
            found[suspect.component].contributions.append(
                Contribution(change, "changed", change.weight * fit, fit)
            )
        if worst and not hit:
            # Only its timing speaks against it, and less so if its target was watched and showed nothing.
            fit = _closeness(change, onset) * worst
            fit *= _TIMING_ALONE_IF_WELL if has_own_evidence else _TIMING_ALONE
            found.setdefault(change.component, Suspect(change.component)).contributions.append(
                Contribution(change, "changed", change.weight * fit, fit)
            )


def was_changed(name: str, before: WeightedFinding, findings: Sequence[WeightedFinding]) -> bool:
    changes = (one for one in findings if one.is_change and one.component == name)
    return any(_closeness(change, before.finding.time) > _TIME_UNKNOWN for change in changes)


def is_unowned_port(name: str, system: System) -> bool:
    host, port = addresses.split(name)
    return bool(port) and addresses.is_local(host) and name not in system.observed


def may_be_the_callers(error: Finding) -> bool:
    return any(signature.caller_may_be_wrong for signature in known(error.signatures, "server_fault"))


def has_expired(error: Finding) -> bool:
    """A certificate expires whatever its callers do."""
    return error.failure == "tls" and "expired" in error.explanation


def excuses(
    accused: str, error: WeightedFinding, weighted_findings: Sequence[WeightedFinding], system: System
) -> float:
    """How far a change to the only caller that complains accounts for an error that a wrong call gets."""
    finding = error.finding
    may_be_wrong = (
        known(finding.signatures, "wrong_call")
        or may_be_the_callers(finding)
        or finding.failure in ("unresolved", "denied", "tls")
        or (finding.failure == "refused" and accused not in system.observed and ":" in accused)
        or is_misdirected(error, system)
    )
    if not may_be_wrong or has_expired(finding):
        return 0
    callers = {unnumbered(one.component) for one in weighted_findings if accused in one.blames}
    if callers - {unnumbered(error.component)}:
        return 0
    changes = (one for one in weighted_findings if one.is_change and one.component == error.component)
    excuse = max((change.weight * _closeness(change, finding.time) ** 2 for change in changes), default=0)
    # A server that turns one caller away and serves the rest is well, whether or not the change is on record.
    return max(excuse, _ONE_TURNED_AWAY * (finding.failure == "denied" or may_be_the_callers(finding)))


def _fits(change: WeightedFinding, suspect: Suspect) -> bool:
    """For infrastructure with no telemetry: the errors name it, or are what such a change gives."""
    main = [
        s.finding
        for s in suspect.contributions
        if s.finding.signal == "errors" and s.weight >= suspect.strongest * MAIN_SHARE
    ]
    if change.finding.ports and (ports := {port for error in main for port in error.ports}):
        return not ports.isdisjoint(change.finding.ports)
    effects = {signature.effect for signature in known(change.finding.signatures, "change")}
    return any(
        change.component in (*error.blames, *error.targets, *error.mentions)
        or effects.intersection(error.signatures)
        for error in main
    )


def _closeness(change: WeightedFinding, began: datetime | None) -> float:
    if began is None or change.finding.time is None:
        return _TIME_UNKNOWN
    lead = began - change.finding.time
    return 0 if lead < -CLOCK_SLACK else float(0.5 ** (max(lead, timedelta()) / _HALF_LIFE))

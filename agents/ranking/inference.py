"""What an engineer concludes from two findings together, before any is scored."""

import re
from collections import Counter
from dataclasses import replace
from datetime import timedelta

from agents.ranking.changes import is_unowned_port, may_be_the_callers, was_changed
from agents.ranking.system import System
from agents.ranking.weighting import WeightedFinding
from mcp_servers.evidence import NOTABLE, Trait

_NEARLY = 0.9
_REPEATED = 3  # lines
_SOME = 0.15  # of the lines of a component's commonest error
_BEFORE, _AFTER = timedelta(seconds=30), timedelta(seconds=60)


def with_inferences(findings: list[WeightedFinding], system: System) -> list[WeightedFinding]:
    findings = [_with_silent_owner(one, findings, system) for one in findings]
    reasons = (_reason_for(name, findings) for name in {one.component for one in findings})
    reinforced = {one.evidence.id: one for one in reasons if one}
    return [_at_the_caller(reinforced.get(one.evidence.id, one), findings) for one in findings]


def _reason_for(name: str, findings: list[WeightedFinding]) -> WeightedFinding | None:
    """A failing component's failed calls count for all of its harm, since one that hangs logs little."""
    said = [
        one
        for one in findings
        if one.component == name and one.finding.has(Trait.LOGGED) and one.finding.signal == "errors"
        if not (one.finding.status or one.misfits)
    ]
    harms = [one for one in findings if name in (one.component, *one.blames) and one.is_harm]
    began = min(
        (one.finding.time for one in harms if one.weight >= NOTABLE and one.finding.time), default=None
    )
    if not began or any(
        one.finding.role == "fault" and not one.finding.has(Trait.OFTEN_A_VICTIM) for one in said
    ):
        return None
    calls = [
        one
        for one in said
        if one.blames and one.finding.failure not in (None, "denied")
        if -_BEFORE <= (one.finding.time or began) - began <= _AFTER
    ]
    lines = Counter[tuple[str, ...]]()
    for one in calls:
        lines[one.blames] += one.finding.count or 0
    reason = max(calls, key=lambda one: (lines[one.blames], one.weight), default=None)
    if not reason or lines[reason.blames] < max(
        _REPEATED, _SOME * max(one.finding.count or 0 for one in said)
    ):
        return None
    weight = max(reason.weight, _NEARLY * max(one.weight for one in harms))
    return replace(reason, weight=weight).with_finding(strength=weight)


def _with_silent_owner(
    error: WeightedFinding, findings: list[WeightedFinding], system: System
) -> WeightedFinding:
    """A local port that nobody is known to own may be that of the one program that fell silent just then."""
    began = error.finding.time
    if not (began and len(error.blames) == 1 and is_unowned_port(error.blames[0], system)):
        return error
    above = system.routes_up([error.component])
    silent = {
        one.component
        for one in findings
        if one.finding.signal == "silence" and one.finding.strength >= NOTABLE and one.finding.time
        if -_BEFORE <= one.finding.time - began <= _BEFORE / 3
        if not system.address_of(one.component)
        and (one.component not in above or one.component in system.proxies)
    } - {error.component}
    # Those behind a silent one have only lost their work.
    foremost = [name for name in silent if silent.isdisjoint(system.callers[name])]
    if len(foremost) != 1 or was_changed(error.component, error, findings):
        return error
    return replace(error, blames=(foremost[0],), is_guess=True)


def _at_the_caller(fault: WeightedFinding, findings: list[WeightedFinding]) -> WeightedFinding:
    """A server that rejects only a caller which has just changed or started is well."""
    if fault.finding.role != "fault" or len(fault.affects) != 1 or not may_be_the_callers(fault.finding):
        return fault
    (caller,) = fault.affects
    cannot_start = any(one.component == caller and one.finding.has(Trait.DOWN) for one in findings)
    if (cannot_start or was_changed(caller, fault, findings)) and not was_changed(
        fault.component, fault, findings
    ):
        said, opened = re.subn(r"^It\b", lambda _: fault.component, fault.finding.explanation)
        explanation = said if opened else f"At {fault.component}: {said}"
        return replace(fault, component=caller, affects=()).with_finding(explanation=explanation)
    return fault

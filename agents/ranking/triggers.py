"""When errors have no known mechanism, the change that they most closely follow is the likeliest cause."""

from dataclasses import replace
from datetime import datetime, timedelta

from agents.ranking.system import System
from agents.ranking.weighting import FAINT, WeightedFinding
from mcp_servers.evidence import NOTABLE, Trait
from mcp_servers.evidence.bounds import clip
from mcp_servers.evidence.kinds import RESOURCES
from mcp_servers.evidence.times import clock
from mcp_servers.knowledge.software import DATA_KINDS

_UNREACHED = ("refused", "unresolved", "unreachable", "tls")
_SLACK, _AT_ONCE, _SOON = (timedelta(seconds=seconds) for seconds in (1, 5, 15))
_OWN = 0.15
_QUOTED = 110  # characters
_RESTARTED = 0.6  # the weight of a restart that errors follow at once


def with_trigger(findings: list[WeightedFinding], system: System) -> list[WeightedFinding]:
    """The best is taken for a fault. The others are changes like any other, of their own components."""
    troubles = [one for one in findings if one.weight >= NOTABLE and one.finding.role != "change"]
    changes = [_beside_errors(one, troubles) for one in findings if one.finding.role == "change"]
    # Where two were changed at once, one that fits, or that fails itself, comes first.
    failing = {one.component for one in troubles if one.finding.role == "fault"}
    best = max(
        changes,
        key=lambda one: one.weight + _OWN * (one.finding.has(Trait.FITTING) or one.component in failing),
        default=None,
    )
    if best and best.finding.has(Trait.SUSPECTED) and _is_unrivalled(best, troubles, system):
        best = _best_worded(best, findings)
        altered = _as_fault(best, troubles, system)
    else:
        altered = _straining(findings, troubles, system)
    by_id = {one.evidence.id: one for one in altered}
    return [
        by_id.get(one.evidence.id) or (replace(one, affects=()) if one.is_loose else one)
        for one in findings
        if one.evidence.id in by_id or one.is_change or one.finding.role != "change"
    ]


def may_be_a_clients_doing(fault: WeightedFinding, system: System) -> bool:
    """A data server that runs, but at a limit, was often brought there by one of its clients."""
    program = system.program(fault.component)
    is_logged = fault.finding.role == "fault" and fault.finding.has(Trait.LOGGED)
    return is_logged and program is not None and program.kind in DATA_KINDS


def is_misdirected(error: WeightedFinding, system: System) -> bool:
    """Calls go on being refused while their callee logs its usual work, so they may not be going to it."""
    finding, seen = error.finding, system.last_logged.get(next(iter(error.blames), ""))
    is_lasting = finding.failure == "refused" and not finding.ended
    return bool(is_lasting and seen and finding.time and seen - finding.time > _SOON)


def _best_worded(change: WeightedFinding, findings: list[WeightedFinding]) -> WeightedFinding:
    """A deploy tool's line says more than the restart that it made."""
    time = change.finding.time
    lines = (
        one
        for one in findings
        if one.finding.has(Trait.SUSPECTED) and one.component == change.component and one.weight >= FAINT
        if time and one.finding.time and abs(one.finding.time - time) <= _AT_ONCE
    )
    line = max(lines, key=lambda one: (one.evidence.id == change.evidence.id, one.weight), default=change)
    return change if line.evidence.id == change.evidence.id else replace(change, evidence=line.evidence)


def _first_harm(troubles: list[WeightedFinding]) -> datetime | None:
    """Of the errors that go on."""
    times = (one.finding.time for one in troubles if one.is_harm and not one.finding.ended)
    return min(filter(None, times), default=None)


def _lead(change: WeightedFinding, troubles: list[WeightedFinding]) -> timedelta | None:
    began = _first_harm(troubles)
    return began - change.finding.time if began and change.finding.time else None


def _beside_errors(change: WeightedFinding, troubles: list[WeightedFinding]) -> WeightedFinding:
    """A restart or a reload is weighed as a routine line about a change would be."""
    if change.finding.has(Trait.SUSPECTED) or not change.finding.has(Trait.LIFECYCLE):
        return change
    lead = _lead(change, troubles)
    weight = _RESTARTED if lead is not None and -_SLACK <= lead <= _AT_ONCE else 0
    hit = tuple(dict.fromkeys(one.component for one in troubles))
    return replace(change, weight=weight, affects=hit).with_finding(
        kind="routine_change", strength=weight, mentions=()
    )


def _is_unrivalled(change: WeightedFinding, troubles: list[WeightedFinding], system: System) -> bool:
    """Words that it shares with the errors outweigh a vague fault or a timeout. Timing alone does not."""
    is_tied = bool(change.finding.mentions)
    failing = {one.component for one in troubles if one.finding.signal == "errors"}
    began, troubled = _first_harm(troubles), {one.component for one in troubles}
    # Its callees carry on as they were, so it may be its own timeout that has changed.
    waited = [
        one for one in troubles if one.component == change.component and one.finding.failure == "timeout"
    ]
    blamed = {name for one in waited for name in one.blames}
    is_impatient = bool(blamed) and blamed <= system.observed - troubled
    for one in troubles:
        finding, is_own = one.finding, one.component == change.component
        is_effect = _is_brought_about(one, change) or (
            is_own and finding.has(Trait.LOGGED) and RESOURCES in change.finding.mentions
        )
        if (finding.has(Trait.DOWN) or finding.has(Trait.DECISIVE)) and not is_effect:
            return False
        if change.finding.has(Trait.FITTING):
            continue
        if finding.failure in _UNREACHED and not is_misdirected(one, system):
            return False
        # A caller's code can throw on what a changed callee now answers.
        is_linked = is_tied or one.component in system.callers[change.component]
        is_linked = is_linked or _is_brought_about(one, change)
        if finding.role == "fault" and not (is_linked and finding.has(Trait.LOGGED)):
            return False
        if is_impatient and (is_own or one.blames == (change.component,)):
            continue
        if not is_tied and one.blames and finding.failure in ("timeout", "reset"):
            return False
        # Its own errors make its case by themselves, unless they came later or blame one that shows nothing.
        if (
            is_own
            and finding.signal == "errors"
            and finding.has(Trait.LOGGED)
            and (finding.status or 500) >= 500
            and (not one.blames or failing.intersection(one.blames))
            and not (began and finding.time and finding.time - began > _AT_ONCE)
        ):
            return False
    return change.weight >= NOTABLE


def _is_brought_about(trouble: WeightedFinding, change: WeightedFinding) -> bool:
    """By a change that fits it. Or code that nobody changed begins to throw, so its input has changed."""
    finding = trouble.finding
    if trouble.component == change.component or trouble.component not in change.affects:
        return False
    if change.finding.has(Trait.FITTING):
        return finding.has(Trait.LOGGED) or finding.has(Trait.THROWN)
    is_thrown = (finding.role, finding.signal) == ("fault", "errors") and not (
        finding.has(Trait.DECISIVE) or finding.has(Trait.OFTEN_A_VICTIM)
    )
    began, changed = finding.time, change.finding.time
    return is_thrown and finding.has(Trait.LOGGED) and bool(began and changed and began - changed <= _SOON)


def _as_fault(
    change: WeightedFinding, troubles: list[WeightedFinding], system: System
) -> list[WeightedFinding]:
    """With the faults and the failed calls that it brought about, as its symptoms."""
    hit = {*change.affects, change.component}
    blamed = (name for one in troubles if one.component in hit for name in one.blames)
    affects = tuple(name for name in dict.fromkeys((*change.affects, *blamed)) if name != change.component)
    effects = [one for one in troubles if _is_brought_about(one, change)]
    effects = [one for one in effects if one.finding.role == "fault" or one.blames]
    when = f" at {clock(change.finding.time)}" if change.finding.time else ""
    explanation = f"The errors began just after this{when}: {change.finding.brief}"
    denials = [one for one in troubles if change.component in one.blames and one.finding.failure == "denied"]
    told = [one for one in (*effects, *denials) if one.finding.explanation and not one.finding.status]
    advice = change.finding.advice
    if told:
        one = min(told, key=lambda one: (one.finding.role != "fault", -one.weight))
        explanation += f". Then {next(iter(one.blames), one.component)}: {one.finding.explanation}"
        advice = advice or (one.finding.advice if one.finding.has(Trait.DECISIVE) else ())
    elif error := _most_telling_error([one for one in troubles if one.component in hit], system):
        quoted = clip(error.finding.brief.rpartition(" … ")[2], _QUOTED)
        explanation += f". Then {error.component} logged: {quoted}"
    symptoms = (
        replace(one, blames=(), affects=()).with_finding(role="symptom", kind="new_pattern", failure=None)
        for one in effects
    )
    fault = replace(change, affects=affects).with_finding(
        role="fault",
        explanation=explanation,
        summary=explanation,
        advice=advice,
    )
    return [fault, *symptoms]


def _most_telling_error(troubles: list[WeightedFinding], system: System) -> WeightedFinding | None:
    """A request's line says less than a message does, and a relayed error less than the first."""
    logged = (one for one in troubles if one.finding.has(Trait.LOGGED) and one.finding.brief)
    return min(
        (one for one in logged if one.finding.signal == "errors"),
        key=lambda one: (
            bool(one.finding.status),
            bool(one.blames),
            one.component in system.proxies,
            -one.weight,
        ),
        default=None,
    )


def _straining(
    findings: list[WeightedFinding], troubles: list[WeightedFinding], system: System
) -> list[WeightedFinding]:
    """The last change to a client before a data server met a limit, as one that touches that server."""
    servers = tuple(dict.fromkeys(one.component for one in troubles if may_be_a_clients_doing(one, system)))
    recent = [
        (not one.finding.has(Trait.SUSPECTED), lead // _AT_ONCE, place, one)
        for place, one in enumerate(findings)
        if servers and one.finding.role == "change" and one.finding.has(Trait.LIFECYCLE)
        if (lead := _lead(one, troubles)) is not None
        and -_SLACK
        <= lead
        <= (_AT_ONCE + _SLACK if one.is_loose and not system.is_linked(one.component) else 2 * _SOON)
    ]
    if not recent or any(one.component in servers for *_, one in recent):
        return []
    return [replace(min(recent, key=lambda item: (item[1], item[0], item[2]))[-1], affects=servers)]

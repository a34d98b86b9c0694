"""When errors have no known mechanism, the change that they most closely follow is the likeliest cause."""

from dataclasses import replace

from agents.ranking.weighting import WeightedFinding
from mcp_servers.evidence import NOTABLE, Trait
from mcp_servers.evidence.times import clock

_UNREACHED = ("refused", "unresolved", "unreachable", "tls")


def with_trigger(findings: list[WeightedFinding]) -> list[WeightedFinding]:
    """The best is taken for a fault. The others are changes like any other, of their own components."""
    changes = [one for one in findings if one.finding.role == "change"]
    best = max(changes, key=lambda one: one.weight, default=None)
    return [
        _as_fault(one, findings)
        if one is best and one.finding.has(Trait.SUSPECTED) and _is_unrivalled(one, findings)
        else replace(one, affects=())
        if one.finding.has(Trait.SUSPECTED) and not one.finding.mentions
        else one
        for one in findings
    ]


def _is_unrivalled(change: WeightedFinding, findings: list[WeightedFinding]) -> bool:
    """Words that it shares with the errors outweigh a vague fault or a timeout. Timing alone does not."""
    is_tied = bool(change.finding.mentions)
    troubles = [one for one in findings if one.weight >= NOTABLE and one.finding.role != "change"]
    failing = {one.component for one in troubles if one.finding.signal == "errors"}
    for one in troubles:
        finding = one.finding
        if finding.has(Trait.DECISIVE) or finding.has(Trait.DOWN) or finding.failure in _UNREACHED:
            return False
        if finding.role == "fault" and not (is_tied and finding.has(Trait.LOGGED)):
            return False
        if not is_tied and one.blames and finding.failure in ("timeout", "reset"):
            return False
        if one.component == change.component and failing.intersection(one.blames):
            return False  # what it calls has errors of its own
    own = [one for one in troubles if one.component == change.component and one.finding.signal == "errors"]
    # Where it has errors of its own that blame nobody, they make the case, and the change only adds to it.
    return change.weight >= NOTABLE and all(one.blames for one in own)


def _as_fault(change: WeightedFinding, findings: list[WeightedFinding]) -> WeightedFinding:
    hit = {*change.affects, change.component}
    blamed = (
        name for one in findings if one.component in hit and one.weight >= NOTABLE for name in one.blames
    )
    affects = tuple(name for name in dict.fromkeys((*change.affects, *blamed)) if name != change.component)
    when = f", at {clock(change.finding.time)}," if change.finding.time else ""
    explanation = f"Just before the errors began{when} it logged: {change.finding.brief}"
    finding = replace(change.finding, role="fault", explanation=explanation, summary=explanation)
    return replace(change, evidence=replace(change.evidence, finding=finding), affects=affects)

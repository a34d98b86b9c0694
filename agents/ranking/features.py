"""The named features that are weighed. weights.toml says what each is worth, and in which direction.

A suspect scores for its best single piece of evidence, and then for its place in the incident.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, ParamSpec

from agents.ranking.assessment import Assessment
from agents.ranking.changes import CLOCK_SLACK
from agents.ranking.contributions import Contribution, Suspect
from agents.ranking.weighting import LAG, Misfit
from mcp_servers.evidence import NOTABLE, Finding, Trait

P = ParamSpec("P")
Values = dict[str, float]

_LOG_CLOCK_SLACK = timedelta(seconds=3)
_FELT_SLOWDOWN = 6  # times
_WEAKEST = 0.02
_FEW, _MANY = 10, 20  # lines
_ANSWERED = (None, "error", "denied", "unavailable")


@dataclass(frozen=True)
class Feature(Generic[P]):
    text: str
    """What it says when it applies."""
    value: Callable[P, float]
    """From 0 to 1, unless its function says otherwise."""


def _weakness(sign: Contribution, name: str, case: Assessment) -> float:
    """0 at full strength, and 1 more for each halving."""
    return -math.log2(max(_WEAKEST, sign.finding.strength * sign.share))


def _is_symptom(sign: Contribution, *signals: str) -> bool:
    return sign.how == "own" and not (sign.is_fault or sign.is_down) and sign.finding.signal in signals


def _errors(sign: Contribution, name: str, case: Assessment) -> float:
    is_own = sign.how == "own" and not (sign.is_proven or sign.is_down)
    return is_own and sign.finding.signal in ("errors", "security")


def _load(sign: Contribution, name: str, case: Assessment) -> float:
    if not _is_symptom(sign, "saturation"):
        return 0
    faults = (one for one in case.findings if one.finding.role == "fault" and one.weight >= NOTABLE)
    suffering = {one.component for one in (*case.harm, *faults)}
    return bool(suffering) and suffering.isdisjoint(case.system.routes_up([name]))


def _harmless(sign: Contribution, name: str, case: Assessment) -> float:
    hurts = sign.finding.has(Trait.PACKET_LOSS) or (sign.finding.has(Trait.CACHE_MISSES) and case.harm)
    return _is_symptom(sign, "traffic", "other") and not hurts


def _quiet(sign: Contribution, name: str, case: Assessment) -> float:
    """Silence means little, unless it fell just as others began to fail: a killed program leaves no more."""
    stopped, onset = sign.finding.time, case.onset
    is_telling = case.harm and stopped and onset and -LAG / 30 <= stopped - onset <= timedelta()
    return _is_symptom(sign, "silence") and not is_telling


def _misfit(misfit: Misfit, text: str) -> Feature[[Contribution, str, Assessment]]:
    return Feature(text, lambda sign, *_: misfit in sign.weighted.misfits)


def _few_lines(sign: Contribution, name: str, case: Assessment) -> float:
    finding = sign.finding
    if not (finding.has(Trait.LOGGED) and finding.count) or finding.role == "fault" or not case.is_compared:
        return 0
    return max(0, 1 - math.log(finding.count, _FEW))


def _away_from_alert(sign: Contribution, name: str, case: Assessment) -> float:
    if (
        not (case.alerted and sign.finding.time)
        or sign.how == "changed"
        or (sign.is_proven and not sign.finding.has(Trait.SAMPLED))
    ):
        return 0
    return 1 - float(0.5 ** (max(abs(sign.finding.time - case.alerted) - LAG / 2, timedelta()) / LAG))


def _long_before(sign: Contribution, name: str, case: Assessment) -> float:
    """A level that had held for hours did not set off the alert."""
    if not (case.alerted and sign.finding.time and sign.finding.has(Trait.SAMPLED)):
        return 0
    return 1 - float(0.5 ** (max(case.alerted - sign.finding.time - LAG, timedelta()) / (6 * LAG)))


def _relays(sign: Contribution, name: str, case: Assessment) -> float:
    return name in case.system.proxies and not (
        sign.is_fault or sign.is_down or sign.is_unreachable or sign.how == "changed"
    )


def _recovered(sign: Contribution, name: str, case: Assessment) -> float:
    """1 if the calls failed for a minute or less, and 0 from five minutes."""
    began, ended = sign.finding.time, sign.finding.ended
    if not (sign.how == "blamed" and began and ended and ended > began) or sign.weighted.was_succeeded:
        return 0
    return min(1, max(0, 1.25 - (ended - began) / (LAG * 0.4)))


def _is_passing(finding: Finding) -> bool:
    return bool(finding.ended) and (finding.count or _MANY) < _MANY and not finding.has(Trait.DECISIVE)


def _blip(sign: Contribution, name: str, case: Assessment) -> float:
    if case.case.alert or not _is_passing(sign.finding):
        return 0
    return sign.how != "drives" and all(harm.evidence.id == sign.weighted.evidence.id for harm in case.harm)


def _unknown_dependencies(sign: Contribution, name: str, case: Assessment) -> float:
    """It may be the victim of a dependency that nobody has told us of, if one in trouble would fit."""
    shown_by, system = sign.weighted.component, case.system
    if sign.how not in ("own", "shared") or sign.is_fault or sign.is_down or system.callees[shown_by]:
        return 0
    if sign.finding.has(Trait.LOGGED):
        return 0  # an error would name what failed it
    above = system.routes_up([shown_by, name]).keys() | system.witnesses
    beside = (
        other.weight
        for other in case.findings
        if other.is_harm and other.component not in above and system.callees[other.component]
        if (other.finding.slowdown or math.inf) * 10 >= (sign.finding.slowdown or 0)
    )
    return min(1, max(beside, default=0) / NOTABLE) * (name not in system.hosted and sign.weighted.is_harm)


def _faint(sign: Contribution, name: str, case: Assessment) -> float:
    """From 0 to 1 as its strength falls past the mark below which an engineer would call it noise."""
    if sign.finding.has(Trait.SAMPLED) and not sign.finding.ended:
        return 0  # a lasting shift has been tested against noise already
    share = sign.share * math.sqrt(len(sign.weighted.blames) if sign.how == "blamed" else 1)
    return min(1, max(0, 0.5 + (NOTABLE - sign.finding.strength * share) / 0.15))


def _lesser_slowdown(sign: Contribution, name: str, case: Assessment) -> float:
    """1 where another is slowed a hundred times as much."""
    slowdown = sign.finding.slowdown
    if sign.how != "own" or not slowdown or slowdown >= case.worst_slowdown:
        return 0
    return min(1, math.log(case.worst_slowdown / slowdown, 100))


def _harmless_load(sign: Contribution, name: str, case: Assessment) -> float:
    """More traffic takes more resources, and a little more time."""
    finding = sign.finding
    if case.case.alert or not finding.has(Trait.SAMPLED) or sign.is_decisive:
        return 0
    harms = [one.finding for one in case.harm]
    if case.is_busier:
        harms = [harm for harm in harms if not harm.slowdown or harm.slowdown > _FELT_SLOWDOWN]
    return not harms and (finding.signal == "saturation" or (finding.signal == "latency" and case.is_busier))


OF_EVIDENCE: dict[str, Feature[[Contribution, str, Assessment]]] = {
    "weak": Feature("Its evidence could be stronger", _weakness),
    "faint": Feature("Its evidence is faint enough to be noise", _faint),
    "observed_fault": Feature(
        "A fault was observed directly", lambda sign, *_: sign.is_proven and not sign.is_down
    ),
    "logged_fault": Feature(
        "A log shows a fault or a suspect change that is its own",
        lambda sign, *_: sign.is_fault and not (sign.is_proven or sign.is_strain),
    ),
    "decisive": Feature("It shows a known way to fail", lambda sign, *_: sign.is_decisive),
    "down": Feature(
        "It is not running, or not ready", lambda sign, *_: (sign.is_down + sign.has_stopped) / 2
    ),
    "errors": Feature("Its errors rose", _errors),
    "latency": Feature("It became slower", lambda sign, *_: _is_symptom(sign, "latency")),
    "load": Feature("It uses more, but is not at a limit, and the trouble is elsewhere", _load),
    "harmless": Feature("Only its traffic or a neutral figure moved", _harmless),
    "harmless_load": Feature("It is busy, but nothing alerted, failed or slowed much", _harmless_load),
    "quiet": Feature("It only logs or does less than it did", _quiet),
    "blamed": Feature("A caller's errors name it", lambda sign, *_: sign.how == "blamed"),
    "no_answer": Feature(
        "Calls to it get no answer",
        lambda sign, *_: sign.how == "blamed" and sign.finding.failure not in _ANSWERED,
    ),
    "relays": Feature("It is a proxy, which passes on the failures of others", _relays),
    "inferred": Feature(
        "It is what the troubled components have in common, or what loaded them",
        lambda sign, *_: sign.how in ("shared", "drives"),
    ),
    "explained": Feature("Trouble in what it depends on explains this", lambda sign, *_: sign.explained),
    "unknown_dependencies": Feature("Nothing is known of what it depends on", _unknown_dependencies),
    "waits": Feature(
        "Its own calls are slow, so it is waiting on another",
        lambda sign, name, case: _is_symptom(sign, "latency") and name in case.waiting,
    ),
    "lesser_slowdown": Feature("Another component slowed far more", _lesser_slowdown),
    "few_lines": Feature("It was logged only a few times", _few_lines),
    "recovered": Feature("Calls to it soon worked again", _recovered),
    "blip": Feature("It stopped by itself, and nothing else suffered", _blip),
    "uncompared": Feature(
        "Nothing shows that it is new",
        lambda sign, _, case: case.is_compared and sign.finding.has(Trait.UNCOMPARED) and not sign.is_fault,
    ),
    "away_from_alert": Feature("It did not begin close to the alert", _away_from_alert),
    "long_before": Feature("It began long before the alert", _long_before),
    "long_over": _misfit("long_over", "It had been over for more than ten minutes"),
    "late": _misfit("late", "It began more than ten minutes after the alert or onset"),
    "always_so": _misfit("always_so", "It was already so when the data begins"),
    "chronic": _misfit("chronic", "It had gone on for over an hour before the onset"),
    "other_signal": _misfit("other_signal", "The alert is about another signal"),
}


def _further_evidence(suspect: Suspect, case: Assessment) -> float:
    """A thousand error patterns are one reason, and each further reason counts half as much as the last."""
    reasons: dict[object, float] = {}
    for sign in suspect.contributions:
        if sign.how != "changed" and not sign.finding.has(Trait.WAITING):
            kind = sign.how, sign.weighted.component, sign.weighted.evidence.agent, sign.finding.signal
            reasons[kind] = max(sign.weight, reasons.get(kind, 0))
    further = sorted(reasons.values(), reverse=True)[1:]
    return 1 - math.prod(1 - weight / 2**place for place, weight in enumerate(further))


def _changed(suspect: Suspect, case: Assessment) -> float:
    return max((sign.weight for sign in suspect.contributions if sign.how == "changed"), default=0)


def _off_the_path(suspect: Suspect, case: Assessment) -> float:
    target = case.target
    if not target or target in (suspect.component, *suspect.victims) or not case.system.is_linked(target):
        return 0
    if any(sign.is_decisive and sign.coincides_with(case.onset) for sign in suspect.contributions):
        return 0  # the call graph is likelier to be incomplete than that to be chance
    return 1 if case.system.is_linked(suspect.component) else 0.5


def _follows(suspect: Suspect, case: Assessment) -> float:
    # A direct observation is left alone: its time is often only when it was last reported.
    if not (case.first_trouble and suspect.began) or any(
        sign.is_proven and sign.weight >= NOTABLE for sign in suspect.contributions
    ):
        return 0
    leader, first = case.first_trouble
    sampled = all(
        sign.finding.has(Trait.SAMPLED) for sign in leader.contributions if sign.finding.time == first
    )
    later = suspect.began - first - (CLOCK_SLACK if sampled else _LOG_CLOCK_SLACK)
    return min(1, max(0, later / CLOCK_SLACK))


def _unexplained(suspect: Suspect, signal: str = "") -> float:
    """The simple methods go wrong on victims, which are the loudest."""
    signs = [
        one
        for one in suspect.contributions
        if one.how in ("own", "blamed") and signal in ("", one.finding.signal)
    ]
    worst = max(signs, key=lambda sign: sign.weighted.weight * sign.share, default=None)
    return (1 - worst.explained) * worst.share if worst else 0


def _passed(suspect: Suspect, case: Assessment) -> float:
    """Programs often fail a few times as they start."""
    lasting = {
        name
        for one in case.findings
        if one.weight >= NOTABLE and not one.finding.ended and (one.is_harm or one.finding.role == "fault")
        for name in (one.component, *one.blames)
    } - case.system.witnesses
    ended = suspect.contributions[0].finding.ended
    has_ended = ended is not None and ended < (case.alerted or ended) + timedelta(seconds=1)
    return has_ended and bool(lasting) and lasting.isdisjoint((suspect.component, *suspect.victims))


def _far_from_quiet_alert(suspect: Suspect, case: Assessment) -> float:
    has_fault = any(
        (sign.is_fault or sign.is_down) and sign.weight >= NOTABLE for sign in suspect.contributions
    )
    return case.alert_is_quiet and not (has_fault or case.is_near_target(suspect))


OF_SUSPECT: dict[str, Feature[[Suspect, Assessment]]] = {
    "further_evidence": Feature("Other, independent evidence points at it too", _further_evidence),
    "changed": Feature("It was changed shortly before the trouble", _changed),
    "narrow": Feature(
        "Much of the trouble does not depend on it", lambda one, case: 1 - one.reach / case.widest_reach
    ),
    "off_the_path": Feature("The component in question is not known to depend on it", _off_the_path),
    "far_from_quiet_alert": Feature(
        "It is far from the alerting signal, which is calm", _far_from_quiet_alert
    ),
    "passed": Feature("Its trouble is over, and another's goes on", _passed),
    "follows": Feature("Its trouble began after another's", _follows),
    "most_new_errors": Feature(
        "Many of the new error lines are its own, or name it",
        lambda one, case: case.new_errors.get(one.component, 0) * _unexplained(one, "errors"),
    ),
    "largest_deviation": Feature(
        "Its series are among the furthest from their means",
        lambda one, case: case.deviations.get(one.component, 0) * _unexplained(one),
    ),
}


def _no_alarm(case: Assessment) -> float:
    worst = max(
        (
            one.weight
            for one in case.harm
            if not (one.finding.has(Trait.UNCOMPARED) or _is_passing(one.finding))
        ),
        default=0,
    )
    return 0 if case.case.alert else min(1, max(0, (0.85 - worst) / 0.2))


OF_NO_CAUSE: dict[str, Feature[[Assessment]]] = {
    "no_cause": Feature("Something is always a little off", lambda case: 1),
    "quiet_alert": Feature("The alerting signal shows no lasting shift", lambda case: case.alert_is_quiet),
    "no_alert": Feature("Nothing alerted, and nothing is failing badly", _no_alarm),
}


def of_evidence(sign: Contribution, name: str, case: Assessment) -> Values:
    return {key: float(value) for key, one in OF_EVIDENCE.items() if (value := one.value(sign, name, case))}


def of_suspect(suspect: Suspect, case: Assessment) -> Values:
    return {key: float(value) for key, one in OF_SUSPECT.items() if (value := one.value(suspect, case))}


def of_no_cause(case: Assessment) -> Values:
    return {key: float(value) for key, one in OF_NO_CAUSE.items() if (value := one.value(case))}

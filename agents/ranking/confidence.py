"""Confidence follows from probability, and a high one must also be earned."""

from agents.ranking.assessment import Assessment
from agents.ranking.contributions import Contribution, Suspect
from agents.ranking.triggers import is_misdirected, may_be_a_clients_doing
from agents.report import Confidence
from mcp_servers.evidence import NOTABLE, Trait

HIGH = 0.9
MEDIUM = 0.6
_UNEARNED = 0.89
_CIRCUMSTANTIAL = 0.85
_REPEATED = 3  # lines


def confidence_at(probability: float) -> Confidence:
    return "high" if probability >= HIGH else "medium" if probability >= MEDIUM else "low"


def earned(probability: float, suspect: Suspect, case: Assessment) -> float:
    """However far a suspect leads, it is held below `high` without a mechanism that is linked to harm."""
    if suspected := [sign.finding.strength for sign in suspect.contributions if sign.is_suspected]:
        return round(min(probability, _CIRCUMSTANTIAL * max(suspected)), 2)
    is_earned = (
        not case.case.unfinished
        and shows_harmful_mechanism(suspect, case)
        and not _may_be_a_victim(suspect, case)
    )
    return round(probability if is_earned else min(probability, _UNEARNED), 2)


def _may_be_a_victim(suspect: Suspect, case: Assessment) -> bool:
    """Of a client that had just been changed."""
    signs = suspect.contributions
    changes = (one.weighted for one in signs if one.how == "changed" and one.finding.has(Trait.LIFECYCLE))
    return any(one.component != suspect.component for one in changes) and any(
        one.how == "own" and may_be_a_clients_doing(one.weighted, case.system) for one in signs
    )


def shows_harmful_mechanism(suspect: Suspect, case: Assessment) -> bool:
    mechanisms = [sign for sign in suspect.contributions if _is_mechanism(sign, suspect)]
    mechanisms = [
        one for one in mechanisms if not (one.how == "blamed" and is_misdirected(one.weighted, case.system))
    ]
    return any(_did_harm(sign, suspect, case) for sign in mechanisms)


def _is_mechanism(sign: Contribution, suspect: Suspect) -> bool:
    """It says how the component failed, and nothing else accounts for it."""
    if sign.weight < NOTABLE or sign.finding.has(Trait.OCCASIONAL):
        return False
    if sign.how == "changed":
        if sign.weighted.is_loose:
            return False
        return any(other.how == "own" and other.weight >= NOTABLE for other in suspect.contributions)
    if sign.is_unreachable:
        return (sign.finding.count or _REPEATED) >= _REPEATED and not sign.weighted.is_guess
    began = sign.finding.time
    hung_first = any(
        other.is_strain and began and other.finding.time and other.finding.time <= began
        for other in suspect.contributions
    )
    if hung_first and sign.finding.has(Trait.LOGGED):
        return False  # a program that hangs on a dependency gets killed, runs out of memory and so on
    return sign.has_stopped or (sign.is_fault and not sign.is_strain)


def _did_harm(mechanism: Contribution, suspect: Suspect, case: Assessment) -> bool:
    finding = mechanism.finding
    if mechanism.is_proven and not (finding.has(Trait.SAMPLED) or finding.signal == "saturation"):
        return True  # it was seen not to work
    if mechanism.weighted.is_harm and (finding.count or 0) >= _REPEATED and not finding.ended:
        return True
    reached = {suspect.component, *suspect.victims}
    if case.target in reached and case.case.alert and not case.alert_is_quiet:
        return True
    # A fault that nothing is known to depend on may be beneath any trouble that began with it.
    anywhere = mechanism.is_decisive and not case.system.is_linked(suspect.component)
    return any(
        harm is not mechanism.weighted and (anywhere or harm.component in reached) for harm in case.harm
    )

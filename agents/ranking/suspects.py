"""Scores each component by the trouble that nothing beneath it explains, and by how much it explains."""

import math
from collections.abc import Sequence
from datetime import datetime

from agents.ranking.changes import CLOCK_SLACK, add_changes
from agents.ranking.clues import FAINT, HALF, Clue
from agents.ranking.demand import add_demand
from agents.ranking.shared import add_shared_causes
from agents.ranking.signs import SYMPTOM, Signs
from agents.ranking.supports import Support, Suspect
from agents.ranking.system import System
from mcp_servers.evidence import NOTABLE

_FOLLOWER = 0.8  # trouble that began later is more often a consequence


def rank(clues: Sequence[Clue], system: System, onset: datetime | None, target: str | None) -> list[Suspect]:
    """Best first. `target` is the component that the alert or the engineer asks about."""
    signs = Signs(clues, system)
    found = {name: Suspect(name, supports) for name, supports in signs.unexplained().items()}
    add_shared_causes(found, signs, system)
    add_demand(clues, found, system)
    add_changes([clue for clue in clues if clue.finding.role == "change"], found, system, onset)
    suspects = [suspect for suspect in found.values() if suspect.component not in system.witnesses]
    reach = [_find_victims(suspect, signs, system, target) for suspect in suspects]
    widest = max(reach, default=0) or 1
    for suspect, explains in zip(suspects, reach, strict=True):
        suspect.supports.sort(key=lambda support: -support.weight)
        suspect.score = _combined(suspect.supports) * (1 + explains / widest) / 2
        if target and target not in (suspect.component, *suspect.victims) and system.is_linked(target):
            suspect.score *= HALF if system.is_linked(suspect.component) else SYMPTOM
    _put_followers_back(suspects, onset)
    return sorted(suspects, key=lambda s: (-round(s.score, 6), s.began.timestamp() if s.began else math.inf))


def _find_victims(suspect: Suspect, signs: Signs, system: System, target: str | None) -> float:
    """Fill in its victims, and return all the trouble that it would account for."""
    name = suspect.component
    affected = [other for s in suspect.supports if s.how != "blamed" for other in s.clue.affects]
    affected += [s.clue.component for s in suspect.supports if s.how == "shared"]
    routes = system.routes_up([name, *affected])
    suspect.victims = {
        other: route if route[0] == name else (name, *route)
        for other, route in routes.items()
        if other != name and (signs.felt(other) >= FAINT or other == target)
    }
    # Squared, so that a long chain of faint wobbles does not outweigh one real failure.
    return sum(signs.felt(other) ** 2 for other in routes)


def _combined(supports: Sequence[Support]) -> float:
    """A thousand error patterns are one reason, and each further reason counts half as much as the last."""
    reasons: dict[object, float] = {}
    for support in supports:
        kind = support.how, support.clue.component, support.clue.evidence.agent, support.finding.signal
        reasons.setdefault(kind, support.weight)
    return 1 - math.prod(1 - weight * HALF**place for place, weight in enumerate(reasons.values()))


def _put_followers_back(suspects: Sequence[Suspect], onset: datetime | None) -> None:
    timed = [(suspect, began) for suspect in suspects if (began := suspect.began)]
    strong = [
        (s, began) for s, began in timed if s.strongest >= NOTABLE * SYMPTOM and (not onset or began >= onset)
    ]
    if not strong:
        return
    leader, first = min(strong, key=lambda pair: pair[1])
    sampled = any(support.finding.kind == "shift" for support in leader.supports)
    for suspect, began in timed:
        # A proven fault needs no alibi, and its time is often only when it was last reported.
        if (
            began > first + (CLOCK_SLACK if sampled else CLOCK_SLACK / 30)
            and not suspect.supports[0].is_proven
        ):
            suspect.score *= _FOLLOWER

"""Scores each component by the trouble that nothing beneath it explains, and by how much it explains."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from agents.ranking.clues import HALF, NOTABLE, Clue
from agents.ranking.system import System
from mcp_servers.evidence import Finding

_SYMPTOM = 0.75  # an unexplained symptom is weaker evidence than a mechanism
_BLACK_BOX = 0.7
_MOST_EXPLAINED = 0.85  # a victim stays on the list, below its cause
_ENOUGH = 0.7  # trouble this large, relative to a caller's, explains all of it
_CLOCK_SLACK = timedelta(seconds=90)  # a sample is stamped with the start of its period
_CHANGE_HALF_LIFE = timedelta(minutes=15)
_SEVERAL = 3
_LOGGED_ERRORS = ("new_pattern", "surge", "error_pattern")


@dataclass(frozen=True)
class Support:
    """One reason to suspect a component."""

    clue: Clue
    how: Literal["own", "blamed", "changed", "shared"]
    weight: float


@dataclass
class Suspect:
    component: str
    supports: list[Support] = field(default_factory=list)
    """Strongest first."""
    victims: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Troubled components that depend on it, each with the way there."""
    score: float = 0


def rank(clues: Sequence[Clue], system: System, onset: datetime | None, target: str | None) -> list[Suspect]:
    """Best first. `target` is the component that the alert or the engineer asks about."""
    return _Ranking(clues, system, onset).suspects(target)


def combined(weights: Iterable[float]) -> float:
    """Each further clue counts half as much as the one before, since clues are seldom independent."""
    return 1 - math.prod(
        1 - weight * HALF**place for place, weight in enumerate(sorted(weights, reverse=True))
    )


class _Ranking:
    def __init__(self, clues: Sequence[Clue], system: System, onset: datetime | None) -> None:
        self._system = system
        self._onset = onset
        self._waiting = {clue.component for clue in clues if clue.finding.kind == "slow_calls"}
        self._changes = [clue for clue in clues if clue.finding.role == "change"]
        self._signs: defaultdict[str, list[Support]] = defaultdict(list)
        self._covered_by: defaultdict[str, list[Clue]] = defaultdict(list)
        for clue in (clue for clue in clues if clue.finding.role != "change"):
            self._signs[clue.component].append(Support(clue, "own", clue.weight))
            for name in clue.affects:
                self._covered_by[name].append(clue)
        troubled = {
            name for name, signs in self._signs.items() if max(s.weight for s in signs) >= NOTABLE * HALF
        }
        for clue in clues:
            for name in clue.blames:
                if clue.component not in system.hosted:  # a node reports on its pods, and calls none
                    system.link(clue.component, name)
                # An accused that was watched and looks well may only have been called wrongly.
                doubt = _SYMPTOM if name in system.observed and name not in troubled else 1
                own_fault = HALF if clue.finding.role == "fault" else 1
                weight = clue.weight * doubt * own_fault / math.sqrt(len(clue.blames))
                self._signs[name].append(Support(clue, "blamed", weight))
        self._trouble = {name: max(sign.weight for sign in signs) for name, signs in self._signs.items()}

    def suspects(self, target: str | None) -> list[Suspect]:
        found = {
            name: Suspect(name, [Support(s.clue, s.how, self._unexplained(name, s)) for s in signs])
            for name, signs in list(self._signs.items())
        }
        self._add_shared_causes(found)
        self._add_changes(found)
        total = sum(self._felt(name) for name in self._trouble) or 1
        for suspect in found.values():
            suspect.supports.sort(key=lambda support: -support.weight)
            affected = [
                name
                for support in suspect.supports
                for name in support.clue.affects
                if support.how != "blamed"
            ]
            affected += [support.clue.component for support in suspect.supports if support.how == "shared"]
            routes = self._system.routes_up([suspect.component, *affected])
            suspect.victims = {
                name: route if route[0] == suspect.component else (suspect.component, *route)
                for name, route in routes.items()
                if name != suspect.component and (self._felt(name) >= NOTABLE * HALF or name == target)
            }
            reach = sum(self._felt(name) for name in routes) / total
            suspect.score = _score(suspect.supports) * (1 + HALF * reach) / (1 + HALF)
            if target and target not in routes and self._system.is_linked(target):
                suspect.score *= HALF if self._system.is_linked(suspect.component) else _SYMPTOM
        ranked = [suspect for suspect in found.values() if suspect.component not in self._system.witnesses]
        return sorted(ranked, key=lambda suspect: (-round(suspect.score, 6), _first_seen(suspect)))

    def _felt(self, name: str) -> float:
        return max((sign.weight for sign in self._signs.get(name, ()) if sign.how == "own"), default=0)

    def _unexplained(self, name: str, sign: Support) -> float:
        finding = sign.clue.finding
        # A failing node, quota or shared object accounts for whatever is wrong with its dependants.
        reasons = [cover.weight for cover in self._covered_by[name] if cover.finding.role == "fault"]
        if sign.how == "blamed":
            # So does the accuser's own fault, such as a wrong address or password, for its accusation.
            reasons += [s.weight for s in self._signs[sign.clue.component] if _is_proven(s)]
        if not _is_proven(sign):
            reasons += self._beneath(name, finding)
            reasons += [self._trouble[blamed] for blamed in sign.clue.blames if sign.how == "own"]
        explained = min(1, max(reasons, default=0) / (_ENOUGH * max(sign.weight, NOTABLE * HALF)))
        # Squared, since a little trouble beneath explains next to nothing of a lot.
        return sign.weight * (1 - _MOST_EXPLAINED * explained**2) * self._locality(name, sign)

    def _locality(self, name: str, sign: Support) -> float:
        """How surely a sign that nothing explains began in the component that shows it."""
        if _is_fault(sign):
            return 1
        if name in self._waiting and sign.clue.finding.signal == "latency":
            return _SYMPTOM * HALF
        # Dependencies that are seen to be well say more than dependencies that are not known.
        return _SYMPTOM if self._system.callees[name] or sign.how == "blamed" else _SYMPTOM * _BLACK_BOX

    def _beneath(self, name: str, symptom: Finding) -> list[float]:
        """How well trouble in each dependency could account for a symptom of this kind."""
        if name in self._waiting and not self._system.is_linked(name):
            # It waits on something, and with no call graph that could be anyone who is not also waiting.
            others = (signs for other, signs in self._signs.items() if other not in self._waiting)
            return [sign.weight * _can_cause(sign, symptom) for signs in others for sign in signs]
        reasons = []
        reach, pending = {name: 1.0}, [name]
        while pending:
            caller = pending.pop(0)
            for callee in self._system.callees[caller]:
                if callee in reach:
                    continue
                signs = self._signs.get(callee, ())
                fit = max((sign.weight * _can_cause(sign, symptom) for sign in signs), default=0)
                # In a loop of calls, the worse of the two is the cause.
                if name not in self._system.callees[callee] or fit > self._trouble[name]:
                    reasons.append(fit * reach[caller])
                # Trouble does not pass through a component that was watched and showed none.
                passes = min(1, fit / NOTABLE) if callee in self._system.observed else 1
                reach[callee] = reach[caller] * max(passes, HALF**2)
                pending.append(callee)
        return reasons

    def _add_shared_causes(self, found: dict[str, Suspect]) -> None:
        """When several unrelated components turn slow at once, suspect the node or caller that they share."""
        slow = {
            name: sign
            for name, suspect in found.items()
            for sign in suspect.supports
            if sign.how == "own" and sign.clue.finding.signal == "latency" and sign.weight >= NOTABLE * HALF
        }
        callers = [(name, callees) for name, callees in self._system.callees.items() if self._felt(name)]
        for shared, members in [*self._system.hosted.items(), *callers]:
            watched = [name for name in members if name in self._system.observed]
            struck = [name for name in watched if name in slow and not _is_fault(slow[name])]
            if len(struck) >= _SEVERAL:
                share = math.sqrt(sum(self._felt(name) >= NOTABLE * HALF for name in watched) / len(watched))
                suspect = found.setdefault(shared, Suspect(shared))
                suspect.supports += [
                    Support(slow[name].clue, "shared", slow[name].weight * share) for name in struck
                ]

    def _add_changes(self, found: dict[str, Suspect]) -> None:
        """A change is suspect when trouble that nothing else explains follows it."""
        open_trouble = {
            name: max(suspect.supports, key=lambda s: s.weight) for name, suspect in found.items()
        }
        for change in self._changes:
            for name in (change.component, *change.affects):
                if sign := open_trouble.get(name):
                    began = min(
                        (
                            s.clue.finding.time
                            for s in self._signs[name]
                            if s.clue.finding.time and s.weight >= HALF * self._trouble[name]
                        ),
                        default=None,
                    )
                    fit = _closeness(change, began or self._onset) * min(1, sign.weight / NOTABLE)
                    found[name].supports.append(Support(change, "changed", change.weight * fit))
            if change.component not in open_trouble and self._trouble:
                self._add_bare_change(change, found, open_trouble)

    def _add_bare_change(
        self, change: Clue, found: dict[str, Suspect], open_trouble: dict[str, Support]
    ) -> None:
        """Timing is all that speaks against it, so it ranks below anything that shows trouble."""
        weight = change.weight * _closeness(change, self._onset) * max(self._trouble.values()) * HALF
        watched = change.component in self._system.observed
        suspect = found.setdefault(change.component, Suspect(change.component))
        suspect.supports.append(Support(change, "changed", weight * (HALF if watched else 1)))
        if not (watched or self._system.is_linked(change.component)):
            # Infrastructure with no telemetry: its settings may name what it guards, such as a port.
            for name, sign in open_trouble.items():
                if sign.how == "blamed" and _shares_a_port(change, sign.clue):
                    found[name].supports.append(
                        Support(change, "changed", weight / HALF * min(1, sign.weight / NOTABLE))
                    )


def _score(supports: Sequence[Support]) -> float:
    """The strongest clue of each kind counts, so that a thousand error patterns are one reason."""
    best: dict[object, float] = {}
    for support in supports:
        clue = support.clue
        kind = support.how, clue.component, clue.evidence.agent, clue.finding.signal
        best.setdefault(kind, support.weight)
    return combined(best.values())


def _is_fault(sign: Support) -> bool:
    return sign.how == "own" and sign.clue.finding.role == "fault"


def _is_proven(sign: Support) -> bool:
    """A logged error can be a victim's however it is worded: pools drain behind a slow database."""
    return _is_fault(sign) and sign.clue.finding.kind not in _LOGGED_ERRORS


def _can_cause(sign: Support, symptom: Finding) -> float:
    cause = sign.clue.finding
    if symptom.signal == "security":
        return 0
    if cause.slowdown and symptom.slowdown:
        # A callee that is k times slower makes its caller at most k times slower.
        return min(1, math.sqrt(cause.slowdown / symptom.slowdown))
    if cause.signal == symptom.signal or symptom.signal not in ("errors", "latency"):
        return 1
    return 1 if (_is_fault(sign) and cause.signal != "latency") or cause.signal == "silence" else HALF


def _closeness(change: Clue, began: datetime | None) -> float:
    if began is None or change.finding.time is None:
        return HALF
    lead = began - change.finding.time
    return 0 if lead < -_CLOCK_SLACK else float(HALF ** (max(lead, timedelta()) / _CHANGE_HALF_LIFE))


def _shares_a_port(change: Clue, error: Clue) -> bool:
    ports = re.findall(r"\bports? (\d{2,5})\b", change.finding.summary)
    return any(
        re.search(rf"(:|port[ =]){port}\b", f"{error.finding.summary} {error.finding.excerpt}")
        for port in ports
    )


def _first_seen(suspect: Suspect) -> float:
    return min(
        (s.clue.finding.time.timestamp() for s in suspect.supports if s.clue.finding.time), default=math.inf
    )

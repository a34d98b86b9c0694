"""Each component's signs of trouble, and how much of each its dependencies leave unexplained."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

from agents.ranking.changes import CLOCK_SLACK, excuses
from agents.ranking.clues import FAINT, HALF, Clue
from agents.ranking.supports import Support
from agents.ranking.system import System
from mcp_servers.evidence import NOTABLE, Finding

SYMPTOM = 0.75
"""An unexplained symptom is weaker evidence than a mechanism."""

_BLACK_BOX = 0.6  # dependencies that are seen to be well say more than dependencies that are not known
_MOST_EXPLAINED = 0.85  # a victim stays on the list, below its cause
_ENOUGH = 0.7  # trouble this large, relative to a caller's, explains all of it


class Signs:
    def __init__(self, clues: Sequence[Clue], system: System) -> None:
        self._system = system
        self._waiting = {clue.component for clue in clues if clue.finding.kind == "slow_calls"}
        self._signs: defaultdict[str, list[Support]] = defaultdict(list)
        self._covers: defaultdict[str, list[float]] = defaultdict(list)
        signs = [clue for clue in clues if clue.finding.role != "change"]
        for clue in signs:
            self._signs[clue.component].append(Support(clue, "own", clue.weight))
            for name in clue.affects if clue.finding.role == "fault" else ():
                self._covers[name].append(clue.weight)
        for clue in signs:
            for name in clue.blames:
                self._accuse(name, clue, clues)
        self._trouble = {name: max(sign.weight for sign in found) for name, found in self._signs.items()}

    def felt(self, name: str) -> float:
        """The worst that a component shows itself."""
        return max((sign.weight for sign in self._signs.get(name, ()) if sign.how == "own"), default=0)

    def unexplained(self) -> dict[str, list[Support]]:
        return {
            name: [
                replace(sign, weight=self._left_of(name, sign) * self._locality(name, sign)) for sign in signs
            ]
            for name, signs in self._signs.items()
        }

    def _accuse(self, name: str, clue: Clue, clues: Sequence[Clue]) -> None:
        # A node reports on its pods and a server on its clients, and neither calls them.
        reports = clue.component in self._system.hosted or name in self._system.callers[clue.component]
        if clue.weight >= FAINT and not reports:
            self._system.link(clue.component, name)
        weight = clue.weight / math.sqrt(len(clue.blames)) * (HALF if clue.finding.role == "fault" else 1)
        if self.felt(name) < FAINT and clue.component not in self._system.witnesses:
            # An accused that shows nothing itself may only have been called wrongly.
            weight *= (SYMPTOM if name in self._system.observed else 1) * (1 - excuses(name, clue, clues))
        self._signs[name].append(Support(clue, "blamed", weight))

    def _left_of(self, name: str, sign: Support) -> float:
        # A failing node, quota or shared object accounts for whatever is wrong with its dependants.
        reasons = [*self._covers[name]]
        if sign.how == "blamed":
            # So does the accuser's own fault, such as a wrong address or password, for its accusation.
            accuser = self._signs[sign.clue.component]
            reasons += [s.weight for s in accuser if s.is_proven or (s.is_fault and s.clue is sign.clue)]
        if not sign.is_proven:
            reasons += self._beneath(name, sign)
        if sign.how == "own" and not sign.is_fault:
            reasons += [self._trouble[blamed] for blamed in sign.clue.blames]
        explained = min(1, max(reasons, default=0) / (_ENOUGH * max(sign.weight, FAINT)))
        # Squared, since a little trouble beneath explains next to nothing of a lot.
        return sign.weight * (1 - _MOST_EXPLAINED * explained**2)

    def _locality(self, name: str, sign: Support) -> float:
        """How surely a sign that nothing explains began in the component that it points at."""
        if sign.is_fault or sign.is_down:
            return 1
        if name in self._waiting and sign.finding.signal == "latency":
            return SYMPTOM * HALF
        black_box = any(self._system.callees.values()) and not self._system.callees[name]
        return SYMPTOM * (_BLACK_BOX if black_box and sign.how == "own" else 1)

    def _beneath(self, name: str, symptom: Support) -> list[float]:
        """How well trouble in each dependency could account for the symptom."""
        system = self._system
        if name in self._waiting and not system.is_linked(name):
            # It waits on something, and with no call graph that could be anyone who is not also waiting.
            return [self._fit(other, name, symptom) for other in self._trouble if other not in self._waiting]
        # A bare name that only errors mention may be a pool or alias of something that was read.
        if not system.is_linked(name) or not ("." in name or name in system.names):
            return self._elsewhere(name, symptom)
        reasons = []
        passing, pending = {name: 1.0}, deque([name])
        while pending:
            caller = pending.popleft()
            for callee in (callee for callee in system.callees[caller] if callee not in passing):
                fit = self._fit(callee, name, symptom)
                # In a loop of calls, the worse of the two is the cause.
                if name not in system.callees[callee] or fit > self._trouble[name]:
                    reasons.append(fit * passing[caller])
                # Little passes through a component that was watched and showed nothing.
                passes = min(1, fit / NOTABLE) if callee in system.observed else 1
                passing[callee] = passing[caller] * max(passes, HALF**2)
                pending.append(callee)
        return reasons

    def _elsewhere(self, name: str, symptom: Support) -> list[float]:
        """With no known calls, a fault or an accused anywhere may be beneath it, unless that came later."""
        above, began = self._system.routes_up([name]), symptom.finding.time
        doubt = SYMPTOM * (HALF if symptom.is_fault else 1)
        return [
            sign.weight * _can_cause(sign, symptom.finding) * doubt
            for other, signs in self._signs.items()
            for sign in signs
            if other not in above and (sign.is_fault or (sign.how == "blamed" and symptom.how == "own"))
            if not (began and sign.finding.time and sign.finding.time > began + CLOCK_SLACK)
        ]

    def _fit(self, dependency: str, name: str, symptom: Support) -> float:
        signs = self._signs.get(dependency, [])
        if any(name in sign.clue.blames and sign.weight >= NOTABLE for sign in signs if sign.how == "own"):
            signs = [sign for sign in signs if sign.is_fault]  # its trouble is by its own account our doing
        if any(sign.is_down for sign in self._signs[name]):  # a dependency's stray errors take nothing down
            signs = [sign for sign in signs if sign.is_fault or sign.is_down or sign.clue.component == name]
        if began := symptom.finding.time:  # what was over elsewhere before it began is not its cause
            signs = [s for s in signs if s.clue.component == name or (s.finding.ended or began) >= began]
        if symptom.is_fault:  # it takes more than its own word to excuse a fault
            signs = [sign for sign in signs if sign.clue.component != name]
        return max((sign.weight * _can_cause(sign, symptom.finding) for sign in signs), default=0)


def _can_cause(sign: Support, symptom: Finding) -> float:
    cause = sign.finding
    if symptom.signal == "security":
        return 0
    if cause.slowdown and symptom.slowdown:
        # A callee that is k times slower makes its caller at most k times slower.
        return min(1, math.sqrt(cause.slowdown / symptom.slowdown))
    if sign.how == "blamed" or cause.signal == symptom.signal or symptom.signal not in ("errors", "latency"):
        return 1
    return 1 if (sign.is_fault and cause.signal != "latency") or cause.signal == "silence" else HALF

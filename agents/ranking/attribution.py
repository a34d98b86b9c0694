"""Each component's trouble, and how much of it trouble elsewhere explains."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import timedelta

from agents.ranking.changes import CLOCK_SLACK, excuses, is_unowned_port
from agents.ranking.contributions import Contribution
from agents.ranking.system import System
from agents.ranking.weighting import FAINT, WeightedFinding
from mcp_servers.evidence import NOTABLE, Finding, Trait

_ENOUGH = 0.7  # trouble this large, relative to a caller's, explains all of it
_UNLINKED = 0.75  # how well a fault explains trouble that is not known to depend on it
_LEAST_PASSED_ON = 0.25
_SLOW_CALL = timedelta(seconds=45)  # a caller can give up on a call this long before the callee logs it
_POOR_FIT = 0.5  # such as latency as the cause of errors


class Attribution:
    def __init__(self, weighted_findings: Sequence[WeightedFinding], system: System) -> None:
        self._system = system
        self.waiting = {one.component for one in weighted_findings if one.finding.has(Trait.WAITING)}
        """Components whose outgoing calls are slow."""
        self._by_component: defaultdict[str, list[Contribution]] = defaultdict(list)
        self._covers: defaultdict[str, list[float]] = defaultdict(list)
        troubles = [weighted for weighted in weighted_findings if weighted.finding.role != "change"]
        for weighted in troubles:
            self._by_component[weighted.component].append(Contribution(weighted, "own", weighted.weight))
            for name in weighted.affects if weighted.finding.role == "fault" else ():
                self._covers[name].append(weighted.weight)
        for weighted in troubles:
            for name in weighted.blames:
                self._accuse(name, weighted, weighted_findings)
        self._trouble = {
            name: max(trouble.weight for trouble in found) for name, found in self._by_component.items()
        }

    def own_trouble(self, name: str) -> float:
        """The worst that a component shows itself."""
        return max((one.weight for one in self._by_component.get(name, ()) if one.how == "own"), default=0)

    def contributions(self) -> dict[str, list[Contribution]]:
        return {
            name: [self._less_what_is_explained(name, trouble) for trouble in troubles]
            for name, troubles in self._by_component.items()
        }

    def _accuse(
        self, name: str, weighted: WeightedFinding, weighted_findings: Sequence[WeightedFinding]
    ) -> None:
        # A node reports on its pods and a server on its clients, and neither calls them.
        reports = (
            weighted.component in self._system.hosted or name in self._system.callers[weighted.component]
        )
        if weighted.weight >= FAINT and not reports:
            self._system.link(weighted.component, name)
        share = 1 / math.sqrt(len(weighted.blames))
        if weighted.finding.role == "fault" and not weighted.finding.has(Trait.DOWN):
            share *= _POOR_FIT
        if self.own_trouble(name) < NOTABLE and weighted.component not in self._system.witnesses:
            share *= 1 - excuses(name, weighted, weighted_findings, self._system)
        self._by_component[name].append(Contribution(weighted, "blamed", weighted.weight * share, share))

    def _less_what_is_explained(self, name: str, trouble: Contribution) -> Contribution:
        # A failing node, quota or shared object accounts for whatever is wrong with its dependants.
        reasons = [*self._covers[name]]
        if trouble.how == "blamed":
            reasons += self._accusers_faults(name, trouble)
        if trouble.is_down:
            reasons += self._died_of(name, trouble)
        # A suspected change is a fault only where nothing rivals it, and the rest are its effects.
        # So is a consumer's silence, which fills the broker that it calls.
        is_first = trouble.is_suspected or (
            trouble.is_fault and trouble.finding.signal == "silence" and trouble.weighted.affects
        )
        if not (trouble.is_proven or is_first or self._is_a_proxys_own(trouble)):
            reasons += self._beneath(name, trouble)
        if trouble.how == "own" and (trouble.is_strain or not trouble.is_fault):
            reasons += [self._trouble[blamed] for blamed in trouble.weighted.blames]
        # Squared, since a little trouble beneath explains next to nothing of a lot.
        return trouble.explained_away(
            min(1, max(reasons, default=0) / (_ENOUGH * max(trouble.weight, FAINT))) ** 2
        )

    def _accusers_faults(self, accused: str, accusation: Contribution) -> list[float]:
        """A caller's own fault, such as a wrong address or password, accounts for its accusation."""
        return [
            own.weight
            for own in self._by_component[accusation.weighted.component]
            if (own.is_proven and not own.is_down)
            or self._is_a_proxys_own(own)
            or (
                own.is_fault
                and own.weighted is accusation.weighted
                and not self._is_borne_out(accused, own.weighted)
            )
        ]

    def _is_a_proxys_own(self, sign: Contribution) -> bool:
        """A proxy that refuses requests itself logs them as it does a backend's failures."""
        is_own = sign.is_fault and not (sign.is_down or sign.is_strain or sign.weighted.blames)
        return is_own and sign.weighted.component in self._system.proxies

    def _died_of(self, name: str, death: Contribution) -> list[float]:
        """A program exits when it cannot reach a dependency, and also when it is told a wrong address."""
        died = death.finding.time
        return [
            self._trouble[blamed]
            for own in self._by_component[name]
            if own.how == "own" and own.finding.signal == "errors"
            if not (died and own.finding.time and own.finding.time > died + CLOCK_SLACK)
            for blamed in own.weighted.blames
            if self._is_borne_out(blamed, own.weighted)
        ]

    def _is_borne_out(self, accused: str, error: WeightedFinding) -> bool:
        """It refuses connections at its own address, has a fault, or fails another caller too."""
        return (error.finding.failure == "refused" and accused in self._system.observed) or any(
            other.weighted.component != error.component
            and other.weight >= FAINT
            and (other.how == "blamed" or other.is_fault or other.is_down)
            and error.component not in other.weighted.blames
            for other in self._by_component[accused]
        )

    def _beneath(self, name: str, symptom: Contribution) -> list[float]:
        """How well trouble in each dependency could account for the symptom."""
        system = self._system
        if name in self.waiting and not system.is_linked(name):
            # It waits on something, and with no call graph that could be anyone who is not also waiting.
            return [self._fit(other, name, symptom) for other in self._trouble if other not in self.waiting]
        if is_unowned_port(name, system) and not symptom.is_unreachable:
            # Something on this host answers there, and it is likely to be one that shows trouble.
            above = system.routes_up([name])
            return [self._fit(other, name, symptom) for other in self._trouble if other not in above]
        # A bare name that only errors mention may be a pool or alias of something that was read.
        is_placed = system.is_linked(name) and ("." in name or name in system.names)
        reasons = self._elsewhere(name, symptom, is_placed)
        if not is_placed:
            accusations = (
                one for troubles in self._by_component.values() for one in troubles if one.how == "blamed"
            )
            return reasons + [
                one.weight
                for one in accusations
                if one.weighted.component == symptom.weighted.component != name
                if name not in one.weighted.blames and _precedes(one, symptom) and not _precedes(symptom, one)
            ]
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
                passing[callee] = passing[caller] * max(passes, _LEAST_PASSED_ON)
                pending.append(callee)
        return reasons

    def _elsewhere(self, name: str, symptom: Contribution, is_placed: bool) -> list[float]:
        """With no known calls, a fault or an accused anywhere may be beneath it, unless that came later."""
        above, began = self._system.routes_up([name]), symptom.finding.time
        is_complaint = (
            symptom.how == "own"
            and symptom.finding.signal == "errors"
            and not (symptom.is_fault or symptom.has_stopped)
        )
        doubt = _UNLINKED * (_POOR_FIT if symptom.is_fault and not symptom.is_strain else 1)
        return [
            trouble.weight * _can_cause(trouble, symptom.finding) * doubt
            for other, troubles in self._by_component.items()
            for trouble in troubles
            # A server complains of a client that breaks off, or is scraped through a broken proxy.
            if other not in above or (other != name and is_complaint and trouble.is_decisive)
            # A call graph may be partial, and a known failure at that very moment is unlikely to be chance.
            if not (is_placed and self._system.is_linked(other))
            or (trouble.is_decisive and trouble.coincides_with(began) and not symptom.weighted.blames)
            if trouble.is_fault or trouble.is_down or (trouble.how == "blamed" and symptom.how == "own")
            if trouble.finding.signal != "silence" or trouble.is_down
            if not (began and trouble.finding.time and trouble.finding.time > began + CLOCK_SLACK)
        ]

    def _fit(self, dependency: str, name: str, symptom: Contribution) -> float:
        troubles = self._by_component.get(dependency, [])
        if any(
            one.how == "own" and name in one.weighted.blames and one.weight >= NOTABLE for one in troubles
        ):
            # It blames this component, so its symptoms explain nothing here.
            troubles = [one for one in troubles if one.is_fault or one.is_down]
        if symptom.is_unreachable or any(one.has_stopped for one in self._by_component[name]):
            # Mere errors in a dependency do not stop a process.
            troubles = [
                one for one in troubles if one.is_fault or one.is_down or one.weighted.component == name
            ]
        if began := symptom.finding.time:  # trouble that had already ended cannot be the cause
            troubles = [
                one
                for one in troubles
                if one.weighted.component == name or (one.finding.ended or began) >= began
            ]
        if "always_so" not in symptom.weighted.misfits:
            troubles = [one for one in troubles if one.is_fault or "always_so" not in one.weighted.misfits]
        if symptom.is_fault and not symptom.is_strain:
            # Its own accusation does not excuse its fault, unless the calls were failing first.
            troubles = [
                one
                for one in troubles
                if one.weighted.component != name or (one.finding.failure and _precedes(one, symptom))
            ]
        if symptom.is_decisive and not symptom.is_strain:
            troubles = [one for one in troubles if one.is_fault or one.has_stopped]
        doubt = _POOR_FIT if self._came_later(dependency, name) else 1
        return max(
            (
                one.weight * _can_cause(one, symptom.finding) * (1 if one.is_fault or one.is_down else doubt)
                for one in troubles
            ),
            default=0,
        )

    def _came_later(self, dependency: str, name: str) -> bool:
        """By their logs, since a series' time is too coarse. One that is blamed came no later."""
        later, earlier = (
            [
                one.finding.time
                for one in self._by_component.get(which, ())
                if one.finding.time and one.weight >= FAINT and one.finding.has(Trait.LOGGED)
                if one.finding.signal == "errors" or one.is_fault
            ]
            for which in (dependency, name)
        )
        return bool(later and earlier) and min(later) > min(earlier) + _SLOW_CALL


def _precedes(one: Contribution, other: Contribution) -> bool:
    return bool(one.finding.time and other.finding.time and one.finding.time <= other.finding.time)


def _can_cause(trouble: Contribution, symptom: Finding) -> float:
    cause = trouble.finding
    if symptom.signal == "security":
        return 0
    if cause.slowdown and symptom.slowdown:
        # A callee that is k times slower makes its caller at most k times slower.
        return min(1, math.sqrt(cause.slowdown / symptom.slowdown))
    if (
        trouble.how == "blamed"
        or cause.has(Trait.CACHE_MISSES)
        or cause.signal in (symptom.signal, "silence")
    ):
        return 1
    if symptom.signal not in ("errors", "latency") or (symptom.failure, cause.signal) == (
        "timeout",
        "latency",
    ):
        return 1
    return 1 if trouble.is_down or (trouble.is_fault and cause.signal != "latency") else _POOR_FIT

"""Everything that is known of a case before any weight is applied."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from agents.ranking.caveats import alert_is_quiet
from agents.ranking.contributions import Suspect
from agents.ranking.demand import is_surge
from agents.ranking.inference import with_inferences
from agents.ranking.inputs import RankingInput
from agents.ranking.suspects import gather
from agents.ranking.system import System
from agents.ranking.triggers import with_trigger
from agents.ranking.weighting import WeightedFinding, find_onset, weigh
from mcp_servers.evidence import NOTABLE, Trait


class Assessment:
    def __init__(self, case: RankingInput) -> None:
        self.case = case
        self.system = system = System(case)
        self.onset = find_onset(case)
        self.alerted = case.alert.started_at if case.alert else None
        self.everything = with_trigger(with_inferences(weigh(case, system, self.onset), system), system)
        ruled_out = {name.casefold() for name in case.ruled_out}
        # What is ruled out explains nothing either, so its victims become suspects again.
        self.findings = [
            replace(one, blames=tuple(name for name in one.blames if name.casefold() not in ruled_out))
            for one in self.everything
            if one.component.casefold() not in ruled_out
        ]
        asked = case.focus or (case.alert and case.alert.component)
        self.target = system.host(asked) if asked else _mentioned(case, system)
        """The component that the alert or the engineer asks about."""
        self.suspects = [
            suspect
            for suspect in gather(self.findings, system, self.onset, self.target)
            if suspect.component.casefold() not in ruled_out
            if not case.focus or self.target in (suspect.component, *suspect.victims)
        ]
        self.is_compared = any(reply.result.compared for reply in case.replies)
        """Something had a normal period. Otherwise it is an excerpt, in which a single line can be all."""
        self.alert_is_quiet = alert_is_quiet(case) and not case.focus

    def is_near_target(self, suspect: Suspect) -> bool:
        """It is the component in question, or one that it calls directly."""
        return suspect.component == self.target or len(suspect.victims.get(self.target or "", ())) == 2

    @cached_property
    def widest_reach(self) -> float:
        return max((suspect.reach for suspect in self.suspects), default=0) or 1

    @cached_property
    def waiting(self) -> set[str]:
        """Components whose outgoing calls are slow."""
        return {one.component for one in self.findings if one.finding.has(Trait.WAITING)}

    @cached_property
    def harm(self) -> list[WeightedFinding]:
        """What a user or a caller would have felt."""
        return [one for one in self.findings if one.is_harm and one.weight >= NOTABLE]

    @cached_property
    def is_busier(self) -> bool:
        return any(is_surge(one.finding) for one in self.findings)

    @cached_property
    def new_errors(self) -> dict[str, float]:
        """The new error lines that each component logs or is blamed in, as a share of the most for any."""
        lines = Counter[str]()
        for one in self.findings:
            finding = one.finding
            is_new = finding.has(Trait.LOGGED) and not finding.has(Trait.UNCOMPARED)
            if is_new and finding.signal == "errors" and one.component not in self.system.witnesses:
                lines.update(dict.fromkeys((one.component, *one.blames), finding.count or 0))
        most = max(lines.values(), default=0) or 1
        return {name: count / most for name, count in lines.items()}

    @cached_property
    def deviations(self) -> dict[str, float]:
        """How far each component's series lie from their means, as a share of the furthest."""
        measured = [one for one in self.findings if "long_over" not in one.misfits]
        by_size = sorted((one.finding.deviation or 0, one.component) for one in measured)
        return {name: deviation / by_size[-1][0] for deviation, name in by_size if deviation}

    @cached_property
    def worst_slowdown(self) -> float:
        return max((one.finding.slowdown or 0 for one in self.findings if not one.misfits), default=0)

    @cached_property
    def first_trouble(self) -> tuple[Suspect, datetime] | None:
        """Whose unexplained trouble began first, from the onset on, and when."""
        strong = [
            (suspect, began)
            for suspect in self.suspects
            if (began := suspect.began) and suspect.strongest >= NOTABLE and began >= (self.onset or began)
        ]
        return min(strong, key=lambda pair: pair[1], default=None)


def _mentioned(case: RankingInput, system: System) -> str | None:
    """The component that the question or the alert's title is about, if it names just one."""
    words = re.findall(r"[\w.-]*\w", f"{case.question} {case.alert.title if case.alert else ''}")
    named = set(filter(None, map(system.known, words)))
    return named.pop() if len(named) == 1 else None

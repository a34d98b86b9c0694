"""A suspect, and the reasons to suspect it."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from agents.ranking.weighting import WeightedFinding
from mcp_servers.evidence import Finding, Trait

MAIN_SHARE = 0.5  # of the strongest contribution, for another to count as part of the main trouble
_COINCIDENT = timedelta(seconds=90)
_MOST_EXPLAINED = 0.85  # a victim stays on the list, below its cause


@dataclass(frozen=True)
class Contribution:
    weighted: WeightedFinding
    how: Literal["own", "blamed", "changed", "shared", "drives"]
    weight: float
    """What is left of its finding's weight for this suspect."""
    share: float = 1
    """How much of the finding points at this suspect: an error can blame several."""
    explained: float = 0
    """How far trouble elsewhere accounts for it, from 0 to 1."""

    def explained_away(self, part: float = 1) -> "Contribution":
        explained = max(part, self.explained)
        left = (1 - _MOST_EXPLAINED * explained) / (1 - _MOST_EXPLAINED * self.explained)
        return replace(self, weight=self.weight * left, explained=explained)

    @property
    def finding(self) -> Finding:
        return self.weighted.finding

    @property
    def is_fault(self) -> bool:
        return self.how == "own" and self.finding.role == "fault"

    @property
    def is_down(self) -> bool:
        return self.how == "own" and self.finding.has(Trait.DOWN)

    def coincides_with(self, moment: datetime | None) -> bool:
        """As far as the times are known."""
        return not (moment and self.finding.time) or abs(self.finding.time - moment) <= _COINCIDENT

    def is_about(self, component: str) -> bool:
        """Whether its finding's explanation and advice concern this component, and not one that it calls."""
        if self.how == "blamed":
            return self.weighted.blames[:1] == (component,) and self.finding.role != "fault"
        return self.finding.role != "symptom" or not self.finding.failure

    @property
    def has_stopped(self) -> bool:
        """A program that only misses its scrapes may just be waiting on something."""
        return self.is_down and not self.finding.has(Trait.SAMPLED)

    @property
    def is_proven(self) -> bool:
        """A logged error can be a victim's however it is worded: pools drain behind a slow database."""
        return self.is_fault and not (self.finding.has(Trait.LOGGED) or self.is_strain or self.is_suspected)

    @property
    def is_suspected(self) -> bool:
        return self.is_fault and self.finding.has(Trait.SUSPECTED)

    @property
    def is_strain(self) -> bool:
        return self.how == "own" and self.finding.has(Trait.OFTEN_A_VICTIM)

    @property
    def is_decisive(self) -> bool:
        return self.how == "own" and self.finding.has(Trait.DECISIVE)

    @property
    def is_unreachable(self) -> bool:
        """A caller could not reach it at all, which no trouble behind it would give."""
        return self.how == "blamed" and self.finding.failure in (
            "refused",
            "unresolved",
            "unreachable",
            "tls",
        )


@dataclass
class Suspect:
    component: str
    contributions: list[Contribution] = field(default_factory=list)
    victims: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Troubled components that depend on it, each with the way there."""
    reach: float = 0
    """All the trouble that it would account for."""

    @property
    def strongest(self) -> float:
        return max((contribution.weight for contribution in self.contributions), default=0)

    @property
    def began(self) -> datetime | None:
        """When its main trouble began."""
        main = self.strongest * MAIN_SHARE
        times = [s.finding.time for s in self.contributions if s.how != "changed" and s.weight >= main]
        return min(filter(None, times), default=None)

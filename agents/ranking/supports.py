"""A suspect, and the reasons to suspect it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from agents.ranking.clues import HALF, Clue
from mcp_servers.evidence import Finding

_DOWN = ("crash_loop", "probe_failing", "not_ready", "stopped")
_LOGGED = ("new_pattern", "surge", "error_pattern", "skipped_step")


@dataclass(frozen=True)
class Support:
    clue: Clue
    how: Literal["own", "blamed", "changed", "shared", "drives"]
    weight: float

    @property
    def finding(self) -> Finding:
        return self.clue.finding

    @property
    def is_fault(self) -> bool:
        return self.how == "own" and self.finding.role == "fault"

    @property
    def is_down(self) -> bool:
        return self.how == "own" and self.finding.kind in _DOWN

    @property
    def is_proven(self) -> bool:
        """A logged error can be a victim's however it is worded: pools drain behind a slow database."""
        return self.is_fault and self.finding.kind not in _LOGGED


@dataclass
class Suspect:
    component: str
    supports: list[Support] = field(default_factory=list)
    victims: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Troubled components that depend on it, each with the way there."""
    score: float = 0

    @property
    def strongest(self) -> float:
        return max((support.weight for support in self.supports), default=0)

    @property
    def began(self) -> datetime | None:
        """When its main trouble began."""
        main = self.strongest * HALF
        times = [s.finding.time for s in self.supports if s.how != "changed" and s.weight >= main]
        return min(filter(None, times), default=None)

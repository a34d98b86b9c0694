"""What the user asked for, before anything is opened. The journal keeps it, to reopen the sources."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from sre_tui.options import EngineFlags, IncidentFlags, SourceFlags

STDIN = Path("-")


@dataclass(frozen=True, kw_only=True)
class Plan:
    question: str = ""
    scenario: str | None = None
    sources: SourceFlags = field(default_factory=SourceFlags)
    incident: IncidentFlags = field(default_factory=IncidentFlags)
    engine: EngineFlags = field(default_factory=EngineFlags)
    asked_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    """What "now" and "30m" are counted from."""

    @property
    def names_evidence(self) -> bool:
        return bool(self.sources.paths or self.sources.live)

    @property
    def reads_stdin(self) -> bool:
        named = (self.sources.paths, self.sources.runbooks, self.sources.baseline, [self.incident.alert])
        return any(STDIN in (paths or ()) for paths in named)

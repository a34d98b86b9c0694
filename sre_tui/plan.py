"""What the user asked for, before anything is opened. The journal keeps it, to reopen the sources."""

from dataclasses import dataclass, field

from sre_tui.options import EngineFlags, IncidentFlags, SourceFlags


@dataclass(frozen=True, kw_only=True)
class Plan:
    question: str = ""
    scenario: str | None = None
    sources: SourceFlags = field(default_factory=SourceFlags)
    incident: IncidentFlags = field(default_factory=IncidentFlags)
    engine: EngineFlags = field(default_factory=EngineFlags)

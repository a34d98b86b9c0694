"""One operation in a trace."""

from dataclasses import dataclass, field

from mcp_servers.evidence.artifacts import Origin


@dataclass(slots=True)
class Span:
    trace: str
    id: str
    parent: str
    service: str
    name: str
    start: float
    end: float
    origin: Origin
    error: str | None = None
    peer: str | None = None
    """Whom a client span called, by its own account."""
    awaited: bool = True
    attributes: dict[str, str] = field(default_factory=dict)
    """Its own and its resource's. Spans may share one dict."""

    @property
    def seconds(self) -> float:
        return self.end - self.start

"""What an investigation is asked to do."""

from dataclasses import dataclass
from datetime import datetime

from mcp_servers.evidence import Alert, Problem


@dataclass(frozen=True, kw_only=True)
class Request:
    question: str = ""
    alert: Alert | None = None
    since: datetime | None = None
    until: datetime | None = None
    """Left open, the window is all that the files hold."""
    follows_clock: bool = False
    """`until` stands for now, and moves on with each new sweep."""
    place: str = ""
    sources: tuple[str, ...] = ()
    """What was named or chosen, in words."""
    problems: tuple[Problem, ...] = ()
    """What went wrong before the sweep, such as an unreadable alert."""

"""What a log store must be able to answer. Each turns a `LineFilter` into a query of its own language."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

from mcp_servers.evidence import Window
from mcp_servers.sources.live.gaps import Gaps
from mcp_servers.sources.live.http import HttpApi
from mcp_servers.sources.live.logs.lines import StoredLine
from mcp_servers.sources.live.logs.shapes import LineShape

S = TypeVar("S", bound=Hashable)

MAX_STREAMS = 300
TROUBLE_WORDS = (
    *("error", "err", "fatal", "panic", "critical", "crit", "severe", "warn", "warning", "exception"),
    *("fail", "failed", "failure", "refused", "denied", "timeout", "unavailable", "killed"),
)
"""Lines with these are counted apart, so that a routine shape cannot take in a line that adds an error."""


@dataclass(frozen=True)
class LogStream(Generic[S]):
    """The lines of one component."""

    component: str
    label: str
    """What a citation calls it."""
    selector: S
    lines: int = field(compare=False)
    span: Window = field(compare=False)
    """The part of the period that it has lines in, as far as the store tells."""


@dataclass(frozen=True)
class LineFilter:
    troubled: bool | None = None
    shape: LineShape | None = None
    without: tuple[LineShape, ...] = ()
    phrase: str = ""


class LogStore(ABC, Generic[S]):
    """One reading of a store. A method raises SourceError if it fails, and adds a gap if it fails in part."""

    counts_shapes_apart = False
    """Each shape costs it queries of its own."""

    def __init__(self, api: HttpApi, gaps: Gaps) -> None:
        self.api, self.gaps = api, gaps

    @abstractmethod
    def streams(self, span: Window) -> list[LogStream[S]]:
        """Those with a line in the span. No line is in two."""

    @abstractmethod
    def first_line(self, streams: Sequence[LogStream[S]], span: Window) -> datetime | None:
        """When any of them first has a line in another span."""

    @abstractmethod
    def lines(self, stream: LogStream[S], wanted: LineFilter, limit: int) -> list[StoredLine]:
        """The earliest that match."""

    def sample(self, stream: LogStream[S], wanted: LineFilter, limit: int) -> list[StoredLine]:
        """Any that match. The more varied they are, the fewer samples it takes to find every shape."""
        return self.lines(stream, wanted, limit)

    @abstractmethod
    def count(self, stream: LogStream[S], filters: Sequence[LineFilter], step: int) -> list[list[StoredLine]]:
        """For each filter and each `step` seconds, a line whose weight is the number that match."""

    @abstractmethod
    def command(self, stream: LogStream[S], phrase: str) -> str:
        """A command that shows the lines with this phrase."""

"""What a source hands over: text as artifacts, and all else as typed datasets."""

import gzip
import io
import shlex
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path
from typing import IO, Any, Generic, Literal, TypeVar, cast

from mcp_servers.evidence import Problem, SourceError
from mcp_servers.evidence.times import zone_named

T = TypeVar("T")
DataKind = Literal[
    "logs", "metrics", "traces", "changes", "kubernetes", "host", "databases", "topology", "runbooks"
]

MAX_DOCUMENT_BYTES = 512 * 2**20
"""For anything that is read whole. Logs are streamed and have their own limits."""


@dataclass(frozen=True, kw_only=True)
class SeriesFacts:
    """What is known of a series beyond its name and points."""

    unit: str = ""
    meaning: str = ""
    """The id of an entry in knowledge/metrics.yaml. Left empty, it is guessed from the name."""
    labels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How to read what a file leaves unsaid."""

    zone: str | None = None
    """For times that have none, if the user stated it."""
    log_formats: tuple[dict[str, str], ...] = ()
    """The user's own rows for the table of log formats."""
    series: dict[str, SeriesFacts] = field(default_factory=dict)
    """By COMPONENT/METRIC, since a table has no place for them."""
    metrics: dict[str, str] = field(default_factory=dict)
    """The user's own word on what metrics mean: from a name, with * for any text, to a meaning's id."""
    probes: dict[str, bool] = field(default_factory=dict)
    """The user's own word on which components only observe failures, by name, with * for any text."""
    catalogue: tuple[dict[str, Any], ...] = ()
    """The user's own entries for the catalogue of failures."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The user's own word on which component an address or another name stands for."""

    def __post_init__(self) -> None:
        zone_named(self.zone)

    @property
    def timezone(self) -> tzinfo:
        return zone_named(self.zone)


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where some evidence came from."""

    name: str
    """Its file name in an evidence folder, such as checkout.log."""
    source: str
    """What a citation names: a path, a log group, a URL."""
    baseline: bool = False
    live: bool = False
    """It was fetched from a service. Its baseline is then only an earlier time, not one known to be good."""
    rerun: Callable[[str], str] | None = field(default=None, compare=False)
    """Gives the command that fetches a phrase, series or object again."""

    def command(self, phrase: str) -> str:
        """A command that shows `phrase` in this source."""
        return self.rerun(phrase) if self.rerun else ""


@dataclass(frozen=True, kw_only=True)
class Artifact(Origin):
    """The bytes of one log, runbook or file."""

    kind: DataKind
    content: Path | bytes = field(repr=False)
    piped: bool = False
    nested: bool = field(default=False, compare=False)
    """It lies in a folder below the one that was named."""
    alone: bool = field(default=False, compare=False)
    """That folder holds no other log, but for its own older parts."""
    counts: Sequence[int] | None = field(default=None, compare=False, repr=False)
    """For a log that a store has summed up: how many like it each line stands for."""
    listed: tuple[int, int] | None = field(default=None, compare=False)
    """A file's inode and size when it was found."""
    modified: float | None = field(default=None, compare=False)
    """For bytes that were read from a file elsewhere: when that was last written."""
    cut: bool = False
    """Its first lines were left out, so it cannot be cited by line number."""
    options: ReadingOptions | None = field(default=None, compare=False)
    """Those that its capture was made with."""

    def zone(self, otherwise: tzinfo) -> tzinfo:
        return self.options.timezone if self.options and self.options.zone else otherwise

    def open(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        if self.name.lower().endswith(".gz"):
            return cast(IO[bytes], gzip.open(self.content))
        return self.content.open("rb")

    def read(self) -> bytes:
        self.require_within_limit()
        with self.open() as stream:
            data = stream.read(MAX_DOCUMENT_BYTES + 1)
        self.require_within_limit(len(data))
        return data

    def require_within_limit(self, unpacked: int = 0) -> None:
        """For what is held in memory. A file's size on disk refuses it before any of it is read."""
        stored = self.content.stat().st_size if isinstance(self.content, Path) else 0
        if max(stored, unpacked) > MAX_DOCUMENT_BYTES:
            limit = f"{MAX_DOCUMENT_BYTES >> 20} MB"
            raise SourceError("truncated", f"{self.source} is over {limit}.", "Export a shorter period.")

    def text(self) -> str:
        return self.read().decode("utf-8-sig", "replace")

    def command(self, phrase: str, after: int = 0) -> str:
        """`after` lines follow the phrase's own, as a stack trace does."""
        if self.rerun:
            return self.rerun(phrase)
        grep = "zgrep" if self.name.lower().endswith(".gz") else "grep"
        return shlex.join(
            [
                grep,
                "-nF",
                *[f"-A{after}"] * bool(after),
                "-e",
                phrase,
                "--",
                "-" if self.piped else self.source,
            ]
        )

    def problem(self, error: Exception) -> Problem:
        """The gap to report when reading this artifact raised `error`."""
        if isinstance(error, SourceError):
            return error.problem
        if isinstance(error, PermissionError):
            return Problem(
                reason="denied",
                detail=f"{self.source}: permission denied.",
                fix="Run as a user who can read it.",
            )
        return Problem(
            reason="unreadable",
            detail=f"{self.source} cannot be read: {str(error).rstrip('.')}.",
            fix="Repair it or export it again.",
        )

    def version(self) -> Hashable:
        """Differs when the file has been written to, so that a later sweep reads it again."""
        if isinstance(self.content, bytes):
            return self
        try:
            status = self.content.stat()
        except OSError:
            return self
        return self, status.st_ino, status.st_size, status.st_mtime_ns


@dataclass(frozen=True, eq=False)
class Dataset(Generic[T]):
    """Typed evidence of one origin. Analyses keep their work for as long as they are handed the same one.

    metrics: `Series`. traces: `Span`. changes: `TrailRecord` and `RecordedChange`. kubernetes: `Resource`.
    host: `HostState`. topology: a caller and its callee, as a pair of names.
    databases: `DatabaseState`.
    """

    origin: Origin
    items: Sequence[T]


@dataclass(frozen=True)
class Scope:
    """What a tool asks for. Files ignore it, and the analysis applies the window to them."""

    since: datetime | None = None
    until: datetime | None = None
    text: str = ""
    """A search, for a source that has to run it itself."""
    itemised: frozenset[str] = frozenset()
    """The logs, by their source, whose lines are wanted one by one where a store has summed them."""
    only_failures: bool = False
    """Of those logs, other lines may stay summed."""

"""One log, and the index of its blocks that finds a line again."""

import re
import time
from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mcp_servers.logs.content import Content
from mcp_servers.logs.exports import document_as_lines, table_as_lines
from mcp_servers.logs.names import file_component, is_generic
from mcp_servers.logs.units import is_snapshot
from mcp_servers.sources import Artifact

_HEAD_BYTES = 4096


class Stretch(NamedTuple):
    offset: int
    size: int
    first_line: int
    """From 1."""
    earliest: float
    latest: float


@dataclass
class LogFile:
    artifact: Artifact
    name: str
    content: Content
    head: bytes
    written: float
    size: int | None
    """Unknown for gzip."""
    numbered: bool
    """Whether its line numbers are those of the source."""
    snapshot: bool
    stretches: list[Stretch] = field(default_factory=list)
    lines: int = 0
    timed_lines: int = 0
    unreadable_times: int = 0

    @classmethod
    def open(cls, artifact: Artifact) -> "LogFile":
        with artifact.open() as stream:
            head = stream.read(_HEAD_BYTES)
        data = artifact.content
        status = data.stat() if isinstance(data, Path) else None
        document = document_as_lines(artifact, head)
        if (rewritten := document or table_as_lines(artifact)) is not None:
            data, head = rewritten, rewritten[:_HEAD_BYTES]
        packed = artifact.name.lower().endswith(".gz")
        return cls(
            artifact=artifact,
            name=file_component(artifact),
            content=Content(artifact.source, data, packed),
            head=head,
            written=status.st_mtime if status else time.time(),
            size=len(data) if isinstance(data, bytes) else status.st_size if status and not packed else None,
            numbered=not document,
            snapshot=is_snapshot(head),
        )

    def component(self, service: str, module: str, host: str) -> str:
        """Whose line it is, given what the line names. In a host's own log, its daemons speak for it."""
        if self.snapshot or (
            host and re.sub(r"\d+", "0", self.name).partition(".")[0] == host.partition(".")[0]
        ):
            return self.name
        return service or (module if module and is_generic(self.name) else self.name)

    def text(self, stretch: Stretch) -> bytes:
        return self.content.read(stretch.offset, stretch.size)

    def read_lines(self, first: int, last: int) -> list[bytes]:
        """Those of these lines that exist."""
        found: list[bytes] = []
        start = max(bisect_right(self.stretches, first, key=lambda stretch: stretch.first_line) - 1, 0)
        for stretch in self.stretches[start:]:
            if stretch.first_line > last:
                break
            wanted = last - stretch.first_line + 1
            found += self.text(stretch).split(b"\n", wanted)[max(first - stretch.first_line, 0) : wanted]
        return found

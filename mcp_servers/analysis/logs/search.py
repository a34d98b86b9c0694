"""Finds a phrase. It scans bytes, skips blocks outside the window and parses only the lines that match."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import orjson

from mcp_servers.analysis.logs.detect.citing import read_event
from mcp_servers.analysis.logs.detect.quoting import keeping
from mcp_servers.analysis.logs.index.cells import UNTIMED
from mcp_servers.analysis.logs.index.digest import Batch, Reader, ReadPlan, nearest_times
from mcp_servers.analysis.logs.index.logfile import LogFile, extent
from mcp_servers.evidence import Finding, ToolResult
from mcp_servers.evidence.times import from_epoch
from mcp_servers.masking import mask_lines

_ENOUGH = 1000
"""Matches after which counting stops."""
_MARGIN = 4000
"""The bytes around a match that decide whether it is part of a secret."""
_LEAD, _LONGEST_PART = 2, 20_000
"""Lines above it that decide that too. A container runtime splits lines at 16 kB."""


class _Match(NamedTuple):
    file: LogFile
    line: int
    time: float
    component: str


class Search:
    def __init__(self, text: str, component: str | None, start: float, end: float, plan: ReadPlan) -> None:
        self._component, self._start, self._end = component, start, end
        self._text = text
        written = text.encode(errors="replace")
        self._spellings = {written.lower(), orjson.dumps(written.decode())[1:-1].lower()}  # as JSON has it
        self._plan, self._reader = plan, Reader(plan)

    def run(self, files: Sequence[LogFile], limit: int) -> ToolResult:
        matches = list(islice((match for file in files for match in self._matches(file)), _ENOUGH))
        count = f"{'at least ' * (len(matches) == _ENOUGH)}{len(matches):,}"
        return ToolResult(
            read=extent(files) and f"{extent(files)}, of which {count} match",
            findings=tuple(map(self._finding, matches[:limit])),
            omitted=len(matches[limit:]),
        )

    def _finding(self, match: _Match) -> Finding:
        finding = read_event(match.file, match.line, self._plan.formats, "match").finding
        # A long line's quote can end before the match.
        lowered = finding.excerpt.lower()
        if (at := lowered.find(self._text.lower())) >= 0:
            found = finding.excerpt[at : at + len(self._text)]
            finding = replace(finding, summary=keeping(finding.summary, finding.excerpt, found))
        return replace(
            finding, component=match.component, time=from_epoch(match.time) if match.time else None
        )

    def _matches(self, file: LogFile) -> Iterator[_Match]:
        for first_line, text in file.between(self._start, self._end):
            if not (hits := self._hits(text)):
                continue
            found = self._reader.read(Batch([b"\n".join(hits.values()) + b"\n"], [file.written], [file.zone]))
            times, rows = found.time, text.split(b"\n", max(hits))
            if file.snapshot:
                times = np.full(len(hits), UNTIMED)
            elif np.isnan(times).any():  # part of a stack trace, say, which has the time of a line above
                times = nearest_times(self._reader.read(Batch([text], [file.written], [file.zone])))[
                    list(hits)
                ]
            for (index, raw), time, pattern in zip(hits.items(), times.tolist(), found.pattern, strict=True):
                if time == UNTIMED or self._start <= time <= self._end:
                    component = file.component(self._reader.catalog.patterns[pattern].naming)
                    wanted = (self._component or component).lower() == component.lower()
                    if wanted and self._is_visible(raw, rows[max(index - _LEAD, 0) : index]):
                        yield _Match(file, first_line + index, time, component)

    def _hits(self, text: bytes) -> dict[int, bytes]:
        """The lines that hold the phrase, by their index."""
        lowered, hits = text.lower(), {}
        for spelling in self._spellings:
            index = counted = end = 0
            while (at := lowered.find(spelling, end)) >= 0:
                start, end = text.rfind(b"\n", 0, at) + 1, text.index(b"\n", at) + 1
                index, counted = index + text.count(b"\n", counted, start), start
                hits[index] = text[start : end - 1]
        return dict(sorted(hits.items()))

    def _is_visible(self, raw: bytes, above: list[bytes]) -> bool:
        """Without this, a run of searches could spell out a secret, one letter at a time."""
        at = max(raw.lower().find(spelling) for spelling in self._spellings)
        near = [*above, raw[: at + _MARGIN]] if at < _MARGIN else [raw[at - _MARGIN : at + _MARGIN]]
        visible = (
            mask_lines([line[:_LONGEST_PART].decode(errors="replace") for line in near])[-1].encode().lower()
        )
        return any(spelling in visible for spelling in self._spellings)

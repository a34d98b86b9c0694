"""All that was read, as counts over time for each series: one template in one component."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from mcp_servers.evidence import Problem, Trend, Window
from mcp_servers.logs.catalog import Pattern
from mcp_servers.logs.cells import UNTIMED, Cells
from mcp_servers.logs.digest import PATTERN_BITS, Plan
from mcp_servers.logs.logfile import LogFile
from mcp_servers.logs.names import is_generic
from mcp_servers.logs.shapes import Floats, Ints
from mcp_servers.logs.templates import merge
from mcp_servers.logs.wording import Severity
from mcp_servers.times import from_epoch

_BUCKETS = 60
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400)
# How many different words in one place make it a variable. Errors that differ by a word are kept apart.
_VARIETY = {Severity.NORMAL: 3, Severity.WARNING: 4, Severity.ERROR: 8, Severity.FATAL: 8}


class Template(NamedTuple):
    text: str
    severity: Severity
    status: int
    site: str


class View(NamedTuple):
    """Cells keyed by series, and ordered by series and then time."""

    current: Cells
    untimed: Cells
    normal: Cells
    """The baseline, or failing that, what the same logs hold from before the window."""
    start: float
    end: float

    @property
    def span(self) -> Window | None:
        return Window(start=from_epoch(self.start), end=from_epoch(self.end)) if self.end else None

    def buckets(self) -> Floats:
        """The edges of about 60 buckets of a round length."""
        least = (self.end - self.start) / _BUCKETS
        step = next((step for step in _STEPS if step >= least), np.ceil(least / 86400) * 86400)
        return np.arange(self.start // step, self.end // step + 2) * step

    def trend(self, cells: Cells, normal_rate: float | None = None) -> Trend | None:
        """Events in each bucket. The normal rate is per second."""
        if not len(cells.key):
            return None
        edges = self.buckets()
        counts = np.histogram(cells.time, edges, weights=cells.events)[0]
        normal = None if normal_rate is None else float(normal_rate * (edges[1] - edges[0]))
        return Trend(
            times=tuple(edges[:-1].tolist()), values=tuple(counts.tolist()), unit="lines", baseline=normal
        )


def of_series(cells: Cells, series: int) -> Cells:
    return cells.where(slice(*np.searchsorted(cells.key, [series, series + 1])))


class Store:
    def __init__(
        self,
        files: Sequence[LogFile],
        plan: Plan,
        patterns: Sequence[Pattern],
        cells: Cells,
        starts: Sequence[tuple[int, int, int]],
        problems: Sequence[Problem],
        bytes_read: int,
    ) -> None:
        """`starts` holds each stretch's position, file and first line."""
        self.files, self.plan, self.problems, self.bytes_read = files, plan, tuple(problems), bytes_read
        self._starts = starts
        keys, inverse = np.unique(cells.key, return_inverse=True)
        file, event = keys >> 2 * PATTERN_BITS, keys & 2 ** (2 * PATTERN_BITS) - 1
        self.templates, template = _templates(patterns, event)
        self.components, component = _components(files, patterns, file, event >> PATTERN_BITS)
        self.known = {name.lower(): name for name in self.components if not is_generic(name)}
        """The components that a message could name, by their names in lower case."""
        pairs, series = np.unique(component << 32 | template, return_inverse=True)
        self.component_of: Ints = pairs >> 32
        """By series, as are the next three."""
        self.template_of: Ints = pairs & 2**32 - 1
        self.severity_of: Ints = np.array([t.severity for t in self.templates], np.int64)[self.template_of]
        self.status_of: Ints = np.array([t.status for t in self.templates], np.int64)[self.template_of]
        order = np.lexsort((cells.time, series[inverse]))
        self._cells = cells._replace(key=series[inverse]).where(order)
        self._in_baseline = np.array([f.artifact.baseline for f in files], bool)[file[inverse[order]]]

    def component(self, series: int) -> str:
        return self.components[self.component_of[series]]

    def template(self, series: int) -> Template:
        return self.templates[self.template_of[series]]

    def view(self, since: datetime | None, until: datetime | None) -> View:
        cells, timed = self._cells, self._cells.time != UNTIMED
        early = cells.last < (since.timestamp() if since else UNTIMED)
        late = cells.time > (until.timestamp() if until else np.inf)
        current = cells.where(~self._in_baseline & timed & ~early & ~late)
        normal = self._in_baseline if self._in_baseline.any() else timed & early
        start, end = (current.time.min(), current.last.max()) if len(current.key) else (0, 0)
        return View(
            current, cells.where(~self._in_baseline & ~timed), cells.where(normal), float(start), float(end)
        )

    def locate(self, position: int) -> tuple[LogFile, int]:
        """The file and line number of a cell's position."""
        start, file, line = self._starts[bisect_right(self._starts, position, key=lambda start: start[0]) - 1]
        return self.files[file], line + position - start

    def extent(self) -> str:
        lines, files = sum(file.lines for file in self.files), len(self.files)
        return f"{lines:,} line{'s' * (lines != 1)} in {files:,} log{'s' * (files != 1)}" if files else ""


def merge_patterns(patterns: Sequence[Pattern]) -> list[Template]:
    texts = merge([((p.severity, p.status, p.site), p.text, _VARIETY[p.severity]) for p in patterns])
    return [Template(text, p.severity, p.status, p.site) for text, p in zip(texts, patterns, strict=True)]


def _templates(patterns: Sequence[Pattern], events: Ints) -> tuple[list[Template], Ints]:
    """An event's template is that of its first line, with that of its root cause."""
    merged = merge_patterns(patterns)
    distinct, inverse = np.unique(events, return_inverse=True)
    ids: dict[Template, int] = {}
    found = []
    for head, cause in (divmod(event, 2**PATTERN_BITS) for event in distinct.tolist()):
        template = merged[head]
        if cause:
            severity = max(template.severity, merged[cause].severity)
            template = template._replace(text=f"{template.text} {merged[cause].text}", severity=severity)
        found.append(ids.setdefault(template, len(ids)))
    return list(ids), np.array(found, np.int64)[inverse]


def _components(
    files: Sequence[LogFile], patterns: Sequence[Pattern], file: Ints, head: Ints
) -> tuple[list[str], Ints]:
    namings: dict[tuple[str, str, str], int] = {}
    naming = np.array(
        [namings.setdefault((p.service, p.module, p.host), len(namings)) for p in patterns], np.int64
    )
    distinct, inverse = np.unique(file << 32 | naming[head], return_inverse=True)
    named = list(namings)
    ids: dict[str, int] = {}
    found = [
        ids.setdefault(files[pair >> 32].component(*named[pair & 2**32 - 1]), len(ids))
        for pair in distinct.tolist()
    ]
    return list(ids), np.array(found, np.int64)[inverse]

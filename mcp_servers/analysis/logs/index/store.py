"""All that was read, as counts over time for each series: one template in one component."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from mcp_servers.analysis.logs.index.cells import UNTIMED, Cells, unpack
from mcp_servers.analysis.logs.index.counter import CellCounter
from mcp_servers.analysis.logs.index.digest import ReadPlan
from mcp_servers.analysis.logs.index.logfile import LogFile
from mcp_servers.analysis.logs.index.pattern_table import Pattern
from mcp_servers.analysis.logs.index.templates import merge
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.parse.shapes import Flags, Ints
from mcp_servers.evidence import Problem, Trend, Window
from mcp_servers.evidence.times import from_epoch, iso
from mcp_servers.knowledge.names import is_generic, one_name_each

_BUCKETS = 60
_SPREAD = 8
_EXCERPT = 150
_NEARLY_ALL = 0.95
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400)
# How many different words in one place make it a variable. Errors that differ by a word are kept apart.
_VARIETY = {Severity.NORMAL: 3, Severity.WARNING: 4, Severity.ERROR: 8, Severity.FATAL: 8}


class Template(NamedTuple):
    text: str
    severity: Severity
    status: int
    site: str
    limit: str
    debug: bool


class LogWindow(NamedTuple):
    """Cells keyed by series, and ordered by series and then time."""

    current: Cells
    untimed: Cells
    normal: Cells
    """The baseline, or failing that, what the same logs hold from before the window."""
    start: float
    end: float

    is_excerpt: bool = False
    """A few lines that are mostly trouble, as someone would paste them. They hold no normal."""
    busy_until: float = 0
    """When the work stops. A few background lines after that do not show that anything has recovered."""

    @property
    def span(self) -> Window | None:
        return Window(start=from_epoch(self.start), end=from_epoch(self.end)) if self.end else None

    def trend(self, cells: Cells, normal_rate: float | None = None) -> Trend | None:
        """Events in each of about 60 buckets. The normal rate is per second."""
        if not len(cells.key):
            return None
        step = round_step((self.end - self.start) / _BUCKETS)
        edges = np.arange(self.start // step, self.end // step + 2) * step
        # A wide cell's events are spread over its width.
        times = np.linspace(cells.time, cells.last, _SPREAD).ravel()
        counts = np.histogram(times, edges, weights=np.tile(cells.events / _SPREAD, _SPREAD))[0].round()
        normal = None if normal_rate is None else float(normal_rate * step)
        return Trend(
            times=tuple(edges[:-1].tolist()), values=tuple(counts.tolist()), unit="lines", baseline=normal
        )


def round_step(least: float) -> float:
    """A bucket length that a person would choose."""
    return float(next((step for step in _STEPS if step >= least), np.ceil(least / 86400) * 86400))


def of_series(cells: Cells, series: int) -> Cells:
    return cells.where(slice(*cells.key.searchsorted([series, series + 1])))


class Store:
    def __init__(self, files: Sequence[LogFile], plan: ReadPlan, tally: CellCounter) -> None:
        self.files, self.plan, self._starts = files, plan, tally.starts
        self.kept = tally.kept
        self.problems: tuple[Problem, ...] = ()
        cells, patterns = tally.cells(), list(tally.patterns)
        keys, inverse = np.unique(cells.key, return_inverse=True)
        writer, head, cause = unpack(keys)
        written_by = one_name_each([writer.component for writer in tally.writers])
        names = {name: index for index, name in enumerate(dict.fromkeys(written_by))}
        self.components = list(names)
        self.known = {name.lower(): name for name in names if not is_generic(name)}
        """The components that a message could name, by their names in lower case."""
        component = np.array([names[name] for name in written_by], np.int64)[writer]
        self._templates, template = _event_templates(patterns, head, cause)
        pairs, series = np.unique(component << 32 | template, return_inverse=True)
        self.component_of: Ints = pairs >> 32
        """By series, as are the next three."""
        self._template_of: Ints = pairs % 2**32
        self.severity_of: Ints = np.array([t.severity for t in self._templates], np.int64)[self._template_of]
        self.status_of: Ints = np.array([t.status for t in self._templates], np.int64)[self._template_of]
        order = np.lexsort((cells.time, series[inverse]))
        self.cells = cells._replace(key=series[inverse]).where(order)
        self.message_of: Ints = inverse[order]
        """By cell: its writer and pattern, of which a series can have several."""
        self.in_baseline = np.array([w.baseline for w in tally.writers], bool)[writer[inverse[order]]]

    def is_named(self, component: int, name: str | None) -> bool:
        """No name stands for all."""
        return not name or self.components[component].lower() == name.lower()

    def files_past(self, limit: str) -> list[LogFile]:
        """Logs with lines that this limit kept from being read in full."""
        past = np.array([template.limit == limit for template in self._templates], bool)[self._template_of]
        return list(
            dict.fromkeys(self.locate(at)[0] for at in self.cells.position[past[self.cells.key]].tolist())
        )

    def component(self, series: int) -> str:
        return self.components[int(self.component_of[series])]

    def request_series(self, component: str) -> Flags:
        """By series: whether it is of that component's requests."""
        return np.asarray((self.component_of == self.components.index(component)) & (self.status_of > 0))

    def template(self, series: int) -> Template:
        return self._templates[int(self._template_of[series])]

    def view(self, since: datetime | None, until: datetime | None) -> LogWindow:
        cells, timed = self.cells, self.cells.time != UNTIMED
        early = cells.last < (since.timestamp() if since else UNTIMED)
        late = cells.time > (until.timestamp() if until else np.inf)
        current = cells.where(~self.in_baseline & timed & ~early & ~late)
        normal = self.in_baseline if self.in_baseline.any() else timed & early
        start, end = (current.time.min(), current.last.max()) if len(current.key) else (0, 0)
        untimed = cells.where(~self.in_baseline & ~timed)
        events = cells.events.sum()
        trouble = cells.events[self.severity_of[cells.key] >= Severity.WARNING].sum()
        served = cells.events[self.status_of[cells.key] == 200].sum()
        is_excerpt = events <= _EXCERPT and trouble >= max(events / 20, served) and not normal.any()
        return LogWindow(
            current,
            untimed,
            cells.where(normal),
            float(start),
            float(end),
            bool(is_excerpt),
            self._busy_until(current),
        )

    def _busy_until(self, cells: Cells) -> float:
        requests = cells.last[self.status_of[cells.key] > 0]
        if len(requests) < _EXCERPT:
            return float(cells.last.max(initial=0))
        return float(max(requests.max(), np.quantile(cells.last, _NEARLY_ALL)))

    @property
    def earliest(self) -> float | None:
        """The time of the first line, and of a live source's baseline too, which lies just before."""
        live = any(file.artifact.live and file.artifact.baseline for file in self.files)
        times = self.cells.time[(live | ~self.in_baseline) & (self.cells.time != UNTIMED)]
        return float(times.min()) if len(times) else None

    def last_routine(self, view: LogWindow) -> dict[str, datetime]:
        """When each component last logged something other than trouble."""
        cells, last = (
            view.current.where(self.severity_of[view.current.key] == 0),
            np.zeros(len(self.components)),
        )
        np.maximum.at(last, self.component_of[cells.key], cells.last)
        return {name: from_epoch(time) for name, time in zip(self.components, last.tolist(), strict=True)}

    def missed(self, view: LogWindow) -> tuple[Problem, ...]:
        """A window that holds none of the timed lines must not read as a calm one."""
        times = self.cells.time[~self.in_baseline & (self.cells.time != UNTIMED)]
        if view.end or not len(times):
            return ()
        covered = f"{iso(from_epoch(times.min()))} to {iso(from_epoch(times.max()))}"
        detail = f"No log line is in the window; the logs run from {covered}."
        return (Problem(reason="no_data", detail=detail, fix="Check --since, --until and the time zone."),)

    def locate(self, position: int) -> tuple[LogFile, int]:
        """The file and line number of a cell's position."""
        start = self._starts[bisect_right(self._starts, position, key=lambda start: start.position) - 1]
        return start.file, start.line + position - start.position


def merge_patterns(patterns: Sequence[Pattern]) -> list[Template]:
    texts = merge(
        [((p.severity, p.status, p.site, p.limit, p.debug), p.text, _VARIETY[p.severity]) for p in patterns]
    )
    return [
        Template(text, p.severity, p.status, p.site, p.limit, p.debug)
        for text, p in zip(texts, patterns, strict=True)
    ]


def _event_templates(patterns: Sequence[Pattern], heads: Ints, causes: Ints) -> tuple[list[Template], Ints]:
    """An event's template is that of its first line, with that of its root cause."""
    merged = merge_patterns(patterns)
    distinct, inverse = np.unique(heads << 32 | causes, return_inverse=True)
    ids: dict[Template, int] = {}
    found = []
    for head, cause in (divmod(event, 2**32) for event in distinct.tolist()):
        template = merged[head]
        if cause:
            severity = max(template.severity, merged[cause].severity)
            template = template._replace(text=f"{template.text} {merged[cause].text}", severity=severity)
        found.append(ids.setdefault(template, len(ids)))
    return list(ids), np.array(found, np.int64)[inverse]

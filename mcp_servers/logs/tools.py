"""The tools of the logs server."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from mcp_servers.evidence import Finding, SourceError, SystemMap, ToolResult
from mcp_servers.logs import rates
from mcp_servers.logs.anomalies import judge
from mcp_servers.logs.cells import join
from mcp_servers.logs.citing import cite, read_event, shown
from mcp_servers.logs.ingest import ingest
from mcp_servers.logs.names import is_witness
from mcp_servers.logs.search import search
from mcp_servers.logs.store import Store, of_series
from mcp_servers.logs.units import snapshot_zone, stopped_units
from mcp_servers.serving import Tool
from mcp_servers.sources import Fetched, Scope, Sources
from mcp_servers.times import from_epoch

_MOST = 50


def tools(sources: Sources) -> list[Tool]:
    logs = _Logs(sources)
    return [logs.new_patterns, logs.list_patterns, logs.search_logs, logs.lines_around]


class _Logs:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def _load(self, scope: Scope, onset: datetime | None = None) -> tuple[Store, Fetched]:
        moments = scope.since, onset, scope.until
        return self._sources.load("logs", scope, lambda found: ingest(found, self._sources.options, moments))

    def new_patterns(
        self, since: datetime | None = None, until: datetime | None = None, onset: datetime | None = None
    ) -> ToolResult:
        """Log messages that are new, surging or gone silent against the baseline or the time before."""
        store, fetched = self._load(Scope(since, until), onset)
        view = store.view(since, until)
        findings, omitted, compared = judge(store, view, onset)
        for file in store.files:
            if file.snapshot and not file.artifact.baseline:
                zone = snapshot_zone(file.head, self._sources.options.zone)
                findings += stopped_units(file.artifact, file.name, zone)
        names = tuple(sorted(store.components))
        result = ToolResult(
            read=store.extent(),
            findings=tuple(sorted(findings, key=lambda finding: -finding.strength)),
            problems=store.problems,
            omitted=omitted,
            span=view.span,
            compared=compared,
            system=SystemMap(components=names, witnesses=tuple(filter(is_witness, names))),
        )
        return fetched.annotate(result)

    def list_patterns(
        self,
        component: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 20,
    ) -> ToolResult:
        """A component's log templates with their counts over time: errors first, then the most frequent."""
        store, fetched = self._load(Scope(since, until))
        view = store.view(since, until)
        counts = rates.totals(join([view.current, view.untimed]), len(store.component_of))
        if component:
            counts *= np.array([name.lower() == component.lower() for name in store.components], bool)[
                store.component_of
            ]
        ranked = [s for s in np.lexsort((-counts, -store.severity_of)).tolist() if counts[s]]
        findings: list[Finding] = []
        for series in ranked[: np.clip(limit, 1, _MOST)]:
            timed = of_series(view.current, series)
            example = (timed if len(timed.key) else of_series(view.untimed, series)).position[0]
            finding = cite(store, series, int(example), "pattern")
            findings.append(
                replace(
                    finding,
                    summary=f"{counts[series]:,.0f} like: {finding.summary}",
                    role="context",
                    count=int(counts[series]),
                    time=from_epoch(timed.time[0]) if len(timed.key) else None,
                    trend=view.trend(timed),
                )
            )
        result = ToolResult(
            read=store.extent(),
            findings=tuple(findings),
            problems=store.problems,
            omitted=len(ranked) - len(findings),
            span=view.span,
        )
        return fetched.annotate(result)

    def search_logs(
        self,
        text: str,
        component: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 20,
    ) -> ToolResult:
        """Log lines that hold this exact text, in any letter case. It is not a regular expression."""
        if not text.strip():
            raise SourceError("error", "There is no text to search for.", "Give a word or a phrase.")
        store, fetched = self._load(Scope(since, until, text))
        return fetched.annotate(search(store, text, component, since, until, int(np.clip(limit, 1, _MOST))))

    def lines_around(self, source: str, line: int, before: int = 10, after: int = 10) -> ToolResult:
        """The lines around one that a finding cites by its source and line number."""
        store, fetched = self._load(Scope())
        file = next((file for file in store.files if file.artifact.source == source), None)
        if file is None or not 1 <= line <= file.lines:
            detail = f"{source} has {file.lines:,} lines." if file else f"{source} is not one of the logs."
            raise SourceError("error", detail, "Use the source and line of a finding.")
        first = max(line - int(np.clip(before, 0, _MOST)), 1)
        lines = [shown(raw, store) for raw in file.read_lines(first, line + int(np.clip(after, 0, _MOST)))]
        finding = replace(
            read_event(store, file, line, "lines").finding,
            component=file.name,
            before=tuple(lines[: line - first]),
            after=tuple(lines[line - first + 1 :]),
        )
        return fetched.annotate(ToolResult(read=f"{len(lines)} lines of {source}", findings=(finding,)))

"""The tools of the logs server."""

import math
from dataclasses import replace
from datetime import datetime
from functools import wraps

import numpy as np

from mcp_servers.analysis.aggregate.flood import floods
from mcp_servers.analysis.coverage import starts_late
from mcp_servers.analysis.logs import listing
from mcp_servers.analysis.logs.detect.citing import read_event, shown_lines
from mcp_servers.analysis.logs.detect.detection import detect
from mcp_servers.analysis.logs.detect.traffic import request_findings
from mcp_servers.analysis.logs.index.ingest import ingest, plan_for
from mcp_servers.analysis.logs.index.logfile import LogFile, Rotated, extent, open_logs
from mcp_servers.analysis.logs.index.store import Store
from mcp_servers.analysis.logs.index.unit_status import stopped_units
from mcp_servers.analysis.logs.index.zones import settle_zones
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.analysis.logs.search import Search
from mcp_servers.evidence import Finding, SourceError, SystemMap, ToolResult
from mcp_servers.evidence.artifacts import Scope
from mcp_servers.knowledge.names import holds_checks, is_generic, is_witness
from mcp_servers.servers.serving import Tool
from mcp_servers.sources.combined import Sources
from mcp_servers.sources.interface import Fetched

_MOST = 50
_ATTEMPTS = 3


def tools(sources: Sources) -> list[Tool]:
    logs = _Logs(sources)
    own: list[Tool] = [logs.new_patterns, logs.list_patterns, logs.request_rates, logs.search_logs]
    return [*map(logs.repeating_after_rotation, own), logs.lines_around]


class _Logs:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._store: Store | None = None
        self._known: Recognition | None = None

    def repeating_after_rotation(self, tool: Tool) -> Tool:
        @wraps(tool)
        def repeating(*arguments: object, **named: object) -> ToolResult:
            for _ in range(_ATTEMPTS - 1):
                try:
                    return tool(*arguments, **named)
                except Rotated:
                    self._store = None
            return tool(*arguments, **named)

        return repeating

    def new_patterns(
        self, since: datetime | None = None, until: datetime | None = None, onset: datetime | None = None
    ) -> ToolResult:
        """Log messages that are new, surging or gone silent against the baseline or the time before."""
        store, fetched = self._read(Scope(since, until), onset)
        if self._known is None or self._known.store is not store:
            self._known = Recognition(store, self._sources.options)
        known, view = self._known, store.view(since, until)
        findings, omitted, compared, provoked = detect(known, view, onset)
        unprovoked = view._replace(current=view.current.where(~np.isin(view.current.key, list(provoked))))
        findings += (
            finding for finding in request_findings(store, unprovoked, onset, known=known) if finding.strength
        )
        findings += list(floods(known, view, findings))
        for file in store.files:
            if file.snapshot and not file.artifact.baseline:
                findings += stopped_units(file.artifact, file.name, file.zone)
        names = tuple(sorted(store.components))
        probes = {file.name for file in store.files if holds_checks(file.head)}
        witnesses = tuple(
            name for name in names if name in probes or is_witness(name, self._sources.options.probes)
        )
        empty = sorted({file.name for file in store.files if not (file.lines or is_generic(file.name))})
        # A host hands over all that it has, so logs that begin late mean that nothing ran before.
        earliest = None if all(file.artifact.modified for file in store.files) else store.earliest
        result = ToolResult(
            read=extent(store.files),
            findings=tuple(sorted(findings, key=_explanations_first)),
            problems=store.problems + store.missed(view) + starts_late("logs", earliest, since, view.span),
            omitted=omitted,
            span=view.span,
            compared=compared,
            system=SystemMap(
                components=names,
                calls=tuple(dict.fromkeys(known.calls())),
                aliases=self._sources.options.aliases,
                software={name: program.id for name, program in known.identity.software.items()},
                witnesses=witnesses,
                silent=tuple(name for name in empty if not known.identity.component_named(name)),
                addresses=known.identity.listeners,
                last_seen=store.last_routine(view),
            ),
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
        store, fetched = self._as_last_read(since, until)
        view = store.view(since, until)
        findings, omitted = listing.patterns(store, view, component, _within(limit, 1))
        result = ToolResult(
            read=extent(store.files),
            findings=tuple(findings),
            problems=store.problems,
            omitted=omitted,
            span=view.span,
        )
        return fetched.annotate(result)

    def request_rates(
        self, component: str | None = None, since: datetime | None = None, until: datetime | None = None
    ) -> ToolResult:
        """Error rate and mean latency over time, from access logs and other lines with an HTTP status."""
        store, fetched = self._as_last_read(since, until)
        findings = request_findings(store, store.view(since, until), None, component)
        ranked = tuple(sorted(findings, key=lambda finding: -finding.strength))
        return fetched.annotate(
            ToolResult(read=extent(store.files), findings=ranked, problems=store.problems)
        )

    def search_logs(
        self,
        text: str,
        component: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 20,
    ) -> ToolResult:
        """Log lines that hold this exact text, in any letter case. It is not a regular expression."""
        if not text.strip() or "\n" in text:
            raise SourceError("no_data", "A search needs one line of text.", "Give a word or a phrase.")
        files, fetched = self._indexed(Scope(since, until, text))
        files = [file for file in files if not file.artifact.baseline]
        plan = (
            self._store.plan if self._store else plan_for(files, self._sources.options, Scope(since, until))
        )
        start, end = since.timestamp() if since else 0, until.timestamp() if until else math.inf
        return fetched.annotate(Search(text, component, start, end, plan).run(files, _within(limit, 1)))

    def lines_around(self, source: str, line: int, before: int = 10, after: int = 10) -> ToolResult:
        """The lines around one that a finding cites by its source and line number."""
        files = self._store.files if self._store else self._indexed(Scope())[0]
        file = next((file for file in files if file.artifact.source == source), None)
        if file and file.version != file.artifact.version():
            file = next(iter(open_logs([file.artifact], survey=True)[0]), None)
        if file is None or not 1 <= line <= file.lines:
            detail = f"{source} has {file.lines:,} lines." if file else f"{source} is not one of the logs."
            raise SourceError("no_data", detail, "Use the source and line of a finding.")
        formats, first = (
            plan_for([file], self._sources.options, Scope()).formats,
            max(line - _within(before, 0), 1),
        )
        lines = shown_lines(file, first, line + _within(after, 0), formats)
        finding = replace(
            read_event(file, line, formats, "lines").finding,
            component=file.name,
            before=tuple(lines[: line - first]),
            after=tuple(lines[line - first + 1 :]),
        )
        return ToolResult(read=f"{len(lines)} lines of {source}", findings=(finding,))

    def _read(self, scope: Scope, onset: datetime | None = None) -> tuple[Store, Fetched]:
        def parse(fetched: Fetched) -> Store:
            return ingest(fetched.artifacts, self._sources.options, scope, onset)

        self._store, fetched = self._sources.load("logs", scope, parse)
        for file in self._store.files:
            file.require_unchanged()
        return self._store, fetched

    def _as_last_read(self, since: datetime | None, until: datetime | None) -> tuple[Store, Fetched]:
        """On a live host logs never stop growing, which is no reason for a follow-up to parse them again."""
        if store := self._store:
            fetched = self._sources.fetch("logs", Scope(since, until))
            if fetched.artifacts == tuple(file.artifact for file in store.files):
                return store, fetched
        return self._read(Scope(since, until))

    def _indexed(self, scope: Scope) -> tuple[list[LogFile], Fetched]:
        """The logs as they are now. Those that the store does not hold are indexed, but not parsed."""
        if not self._sources.provides("logs"):
            self._read(scope)  # raises the usual "not configured"
        fetched = self._sources.fetch("logs", scope)
        known = {file.version: file for file in self._store.files} if self._store else {}
        versions = {artifact: artifact.version() for artifact in fetched.artifacts}
        new, problems = open_logs(
            [one for one, version in versions.items() if version not in known], survey=True
        )
        for file in new:  # a live source answers a search with only the lines that match
            file.numbered &= not (scope.text and file.artifact.live)
        if new:
            settle_zones(new, plan_for(new, self._sources.options, scope), self._sources.options)
        files = [known[version] for version in versions.values() if version in known]
        return files + new, replace(fetched, problems=(*fetched.problems, *problems))


def _within(count: int, least: int) -> int:
    return min(max(count, least), _MOST)


def _explanations_first(finding: Finding) -> tuple[float, float]:
    """Strong errors that say what failed, in the order in which they began; then the rest by strength."""
    says_why = finding.count and finding.strength >= 0.7 and (finding.blames or finding.role == "fault")
    return finding.time.timestamp() if says_why and finding.time else math.inf, -finding.strength

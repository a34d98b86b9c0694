"""The tools that answer questions across logs, spans and metrics."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from mcp_servers.analysis.aggregate import query
from mcp_servers.analysis.aggregate.edge import clients_seen, edge_of, files_of, from_outside, requests_served
from mcp_servers.analysis.aggregate.events import Events
from mcp_servers.analysis.aggregate.impact import LOOK_BACK, common_traits, impact
from mcp_servers.analysis.aggregate.log_events import LogColumns
from mcp_servers.analysis.aggregate.metrics import across_components
from mcp_servers.analysis.aggregate.query import MILLIS, Query, refusal
from mcp_servers.analysis.aggregate.span_events import TREE_COLUMNS, SpanEvents, tree_rows
from mcp_servers.analysis.logs.detect.citing import shown_lines
from mcp_servers.analysis.logs.index.ingest import ingest
from mcp_servers.analysis.logs.index.store import Store
from mcp_servers.analysis.logs.parse.shapes import Flags
from mcp_servers.analysis.metrics.store import join_series
from mcp_servers.analysis.metrics.topology import merge_call_graphs
from mcp_servers.analysis.traces.linking import Linked
from mcp_servers.analysis.traces.measures import measure_traces
from mcp_servers.cancellation import holding
from mcp_servers.evidence import Finding, Problem, ToolResult
from mcp_servers.evidence.artifacts import Scope
from mcp_servers.evidence.bounds import counted, listed
from mcp_servers.evidence.tables import table_finding
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.servers.serving import Tool
from mcp_servers.sources.combined import Sources
from mcp_servers.sources.interface import Fetched

Data = Annotated[
    Literal["requests", "logs", "spans"],
    Field(description="requests: each counted once, at the edge or at the component that `where` names."),
]
Conditions = Annotated[
    list[str] | None,
    Field(description='Such as ["component = api", "status >= 500", "path ~ /pay", "failed = true"].'),
]
_LAST_LINES = 12


class _Selection(NamedTuple):
    events: Events
    among: Flags
    noun: str
    fetched: Fetched
    edge: str = ""
    data_end: float = 0

    def result(self, *findings: Finding) -> ToolResult:
        return self.fetched.annotate(ToolResult(read=self.events.read, findings=findings))


def tools(sources: Sources) -> list[Tool]:
    own = _Questions(sources)
    return [
        own.request_impact,
        own.aggregate,
        own.common_to_failures,
        own.last_lines,
        own.call_latency,
        own.span_tree,
        own.compare_metric,
    ]


class _Questions:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._columns: LogColumns | None = None

    def request_impact(
        self,
        component: str = "",
        since: datetime | None = None,
        until: datetime | None = None,
        onset: datetime | None = None,
    ) -> ToolResult:
        """Failed requests since the onset: how many, of how many, on which endpoints, for how many clients,
        and whether it goes on. Counted at the edge, or at one component."""
        began = onset.timestamp() if onset else None
        with self._requests(
            Scope(since, until), component, began - LOOK_BACK if began else -math.inf
        ) as found:
            if not (found.among & (found.events.time > 0)).any():
                return found.result()
            return found.result(*impact(found.events, found.among, began, found.edge, found.data_end))

    def aggregate(
        self,
        data: Data = "requests",
        where: Conditions = None,
        text: Annotated[str, Field(description="Only events that hold this text.")] = "",
        group_by: Annotated[list[str] | None, Field(description="Up to three fields, or time.")] = None,
        distinct: Annotated[str, Field(description="A field whose different values are counted.")] = "",
        percentiles: Annotated[str, Field(description=f"A numeric field, such as {MILLIS}.")] = "",
        compare: Annotated[bool, Field(description="Count before the onset and after it apart.")] = False,
        since: datetime | None = None,
        until: datetime | None = None,
        onset: datetime | None = None,
        offset: int = 0,
    ) -> ToolResult:
        """Count requests, log events or spans and how many failed, by any field. Usual fields: component,
        endpoint, status, client, user, tenant, version, host, zone, level, message, caller, trace. Any JSON
        key, key=value pair or span attribute is a field too."""
        if compare and onset is None:
            raise refusal("There is no onset to compare across.", "Give one.")
        asked = Query(
            where=where or (),
            text=text,
            group_by=group_by or (),
            distinct=distinct,
            percentiles=percentiles,
            split=onset if compare else None,
            offset=offset,
        )
        scope = Scope(since, until)
        if data == "logs" and text and self._sources.provides("logs"):
            # A store that summed its lines can find those with the text, unless there are too many.
            whole, narrow = (self._sources.fetch("logs", one) for one in (scope, replace(scope, text=text)))
            if any(log.counts for log in whole.artifacts) and narrow.problems == whole.problems:
                scope = replace(scope, text=text)
        if asked.needs_each_line and not scope.text:
            scope = self._itemised(data, scope, asked)
        with self._select(data, scope, asked) as found:
            return found.result(query.aggregate(found.events, found.among, asked, found.noun))

    def common_to_failures(
        self,
        data: Data = "requests",
        where: Conditions = None,
        since: datetime | None = None,
        until: datetime | None = None,
        onset: datetime | None = None,
    ) -> ToolResult:
        """What sets the failures since the onset apart: a version, host, zone, tenant, endpoint."""
        asked = Query(where=where or ())
        with self._select(data, self._itemised(data, Scope(since, until), asked), asked) as found:
            events = found.events
            recent = found.among & (events.time >= (math.floor(onset.timestamp()) if onset else 0))
            chosen = query.select(events, recent, where or ())
            if not (chosen & events.failed).any():
                return found.result()
            return found.result(common_traits(events, chosen, found.noun))

    def last_lines(
        self, component: str, since: datetime | None = None, until: datetime | None = None
    ) -> ToolResult:
        """The last lines that a component logged, and how long the other logs go on after them."""
        with self._logs(Scope(since, until)) as (columns, fetched):
            store, view = columns.store, columns.store.view(since, until)
            names = _named(component, store.components)
            if not (files := files_of(store, view, names)):
                raise refusal(
                    f"No dated log line is from {component}.", f"There are: {listed(store.components, 30)}."
                )
            own = np.isin(
                store.component_of[view.current.key], [store.components.index(name) for name in names]
            )
            latest = float(view.current.last[own].max())
            events = columns.between(latest, latest, files)
            codes, values = events.column("component", among := events.time == latest)
            index = int(np.flatnonzero(among & np.array([value in names for value in values])[codes])[-1])
            last, (file, line) = events.cite(index), events.locate(index)
            after = f" Other logs go on to {clock(from_epoch(view.end))}." if view.end - latest >= 1 else ""
            said = last.summary[:200].rstrip(".")
            finding = replace(
                last,
                kind="last_lines",
                component=values[codes[index]],
                summary=f"Last logged at {clock(from_epoch(latest))}: {said}.{after}",
                brief=last.summary,
                before=tuple(shown_lines(file, max(line - _LAST_LINES, 1), line, store.plan.formats)[:-1]),
            )
            return fetched.annotate(ToolResult(read=events.read, findings=(finding,), span=view.span))

    def call_latency(
        self,
        component: str = "",
        since: datetime | None = None,
        until: datetime | None = None,
        onset: datetime | None = None,
        offset: int = 0,
    ) -> ToolResult:
        """Calls, failures and latency for each call edge in the traces, before and after the onset."""
        asked = Query(
            where=[f"call ~ {component or '->'}"],
            group_by=["call"],
            percentiles=MILLIS,
            split=onset,
            offset=offset,
        )
        found = self._spans(Scope(since, until))
        return found.result(query.aggregate(found.events, found.among, asked, "call"))

    def span_tree(self, trace_id: str, offset: int = 0) -> ToolResult:
        """One trace as a tree, with each span's start, duration, own time and error."""
        store, fetched = self._sources.load("traces", Scope(), lambda got: measure_traces(got.datasets))
        read = counted(len(store.window.spans), "span")
        if not (spans := [span for span in store.window.spans if span.trace == trace_id]):
            return fetched.annotate(ToolResult(read=read))
        root, failed = SpanEvents(Linked(spans)).cite(0), sum(bool(span.error) for span in spans)
        summary = f"Trace {trace_id} has {counted(len(spans), 'span')}, of which {failed:,} failed."
        tree = table_finding(summary, TREE_COLUMNS, list(tree_rows(spans)), root, offset)
        return fetched.annotate(
            ToolResult(read=read, findings=(replace(tree, component=root.component, time=root.time),))
        )

    def compare_metric(
        self,
        metric: str,
        since: datetime | None = None,
        until: datetime | None = None,
        onset: datetime | None = None,
        offset: int = 0,
    ) -> ToolResult:
        """One metric, such as cpu or latency, across all components, before and after the onset."""
        store, fetched = self._sources.load(
            "metrics", Scope(since, until), lambda got: join_series(got.datasets)
        )
        finding = across_components(store, metric, _limits(Scope(since, until)), onset, offset)
        return fetched.annotate(ToolResult(read=f"{len(store.window):,} series", findings=(finding,)))

    def _itemised(self, data: str, scope: Scope, asked: Query) -> Scope:
        """Where a store summed the lines that a question is about, the scope that asks it for them."""
        if data == "spans" or not any(log.counts for log in self._sources.fetch("logs", scope).artifacts):
            return scope
        with self._select(data, scope, asked) as found:
            events = found.events
            summed = query.select(events, found.among, asked.shape_conditions) & (events.weight > 1)
            if not summed.any():
                return scope
            codes, sources = events.column("file", summed)
            logs = frozenset(sources[code] for code in np.unique(codes[summed]).tolist())
            return replace(scope, itemised=logs, only_failures=bool(events.failed[summed].all()))

    @contextmanager
    def _select(self, data: str, scope: Scope, asked: Query) -> Iterator[_Selection]:
        if data == "spans":
            yield self._spans(scope)
        elif data == "logs":
            with self._logs(scope) as (columns, fetched):
                events = columns.between(*_limits(scope))
                yield _Selection(events, _within(events, scope), events.noun, fetched)
        else:
            anywhere = any(part.strip().startswith("component") for part in (*asked.where, *asked.group_by))
            with self._requests(scope, None if anywhere else "") as found:
                yield found

    @contextmanager
    def _requests(
        self, scope: Scope, component: str | None, earliest: float = -math.inf
    ) -> Iterator[_Selection]:
        """Those at a component, at the edge for "", or everywhere for None. Traces are often sampled, so logs
        are counted where they can be."""
        if self._sources.provides("logs"):
            with self._logs(scope) as (columns, fetched):
                view = columns.store.view(scope.since, scope.until)
                served = requests_served(columns.store, view)
                names = (
                    list(served)
                    if component is None
                    else _named(component, served)
                    if component
                    else edge_of(
                        served, self._calls(scope), cache(partial(clients_seen, columns.store, view))
                    )
                )
                if names:
                    start, end = _limits(scope)
                    files = files_of(columns.store, view, names)
                    events = columns.between(max(start, earliest), end, files, only_requests=True)
                    among = _within(events, scope) & (events.time >= earliest)
                    among = events.requests_of(names, among)
                    outer = from_outside(events, among) if component == "" else among
                    edge = listed(names) + " (from outside its host)" * bool((outer != among).any())
                    yield _Selection(events, outer, "request", fetched, edge, view.end)
                    return
        if not self._sources.provides("traces"):
            where = f" of {component}" if component else ""
            raise refusal(
                f"No log{where} records each request with its status.",
                "Name an access log or traces with --from.",
            )
        found = self._spans(scope)
        spans = found.events
        assert isinstance(spans, SpanEvents)
        among = found.among & (spans.root if component == "" else spans.request)
        codes, values = spans.column("component", among)
        names = [values[code] for code in np.unique(codes[among]).tolist()]
        names = _named(component, names) if component else names
        edge, end = f"{listed(names, 2)} (in the traces)", float(spans.time.max(initial=0))
        yield _Selection(spans, _of(spans, among, names), "request", found.fetched, edge, end)

    @contextmanager
    def _logs(self, scope: Scope) -> Iterator[tuple[LogColumns, Fetched]]:
        """As they were last read: that a log has grown is no reason to parse it again."""
        store: Store | None = self._sources.last_parsed("logs")
        fetched = self._sources.fetch("logs", scope)
        if store is None or fetched.artifacts != tuple(file.artifact for file in store.files):
            options = self._sources.options
            store, fetched = self._sources.load(
                "logs", scope, lambda got: ingest(got.artifacts, options, scope, None)
            )
        if (columns := self._columns) is None or columns.store is not store:
            columns = self._columns = LogColumns(store)
        problems: tuple[Problem, ...] = (*fetched.problems, *store.problems)
        with holding(columns.lock):
            yield columns, replace(fetched, problems=problems)

    def _spans(self, scope: Scope) -> _Selection:
        store, fetched = self._sources.load("traces", scope, lambda got: measure_traces(got.datasets))
        events = SpanEvents(store.window)
        return _Selection(events, _within(events, scope), events.noun, fetched)

    def _calls(self, scope: Scope) -> tuple[tuple[str, str], ...]:
        if not self._sources.provides("topology"):
            return ()
        graph, _ = self._sources.load("topology", scope, lambda got: merge_call_graphs(got.datasets))
        return graph.system.calls if graph.system else ()


def _limits(scope: Scope) -> tuple[float, float]:
    return (
        scope.since.timestamp() if scope.since else -math.inf,
        scope.until.timestamp() if scope.until else math.inf,
    )


def _within(events: Events, scope: Scope) -> Flags:
    start, end = _limits(scope)
    return (events.time >= start) & (events.time <= end)


def _of(events: Events, among: Flags, names: list[str]) -> Flags:
    codes, values = events.column("component", among)
    return np.asarray(among & np.array([value in names for value in values], bool)[codes])


def _named(wanted: str, names: Collection[str]) -> list[str]:
    """By the whole name, or failing that, by how it begins."""
    exact = [name for name in names if name.lower() == wanted.lower()]
    return exact or [name for name in names if name.lower().startswith(wanted.lower())]

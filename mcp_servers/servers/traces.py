"""The traces server's tools."""

import math
from dataclasses import replace
from datetime import datetime

import numpy as np

from mcp_servers.analysis.coverage import starts_late
from mcp_servers.analysis.metrics.detector import MIN_REFERENCE
from mcp_servers.analysis.metrics.findings import amount
from mcp_servers.analysis.traces.anomalies import cite, compare, place_lost_time, stopped_calls
from mcp_servers.analysis.traces.measures import Requests, TraceStore, measure_traces
from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence import Finding, Problem, SystemMap, ToolResult, Window
from mcp_servers.evidence.artifacts import Scope
from mcp_servers.evidence.times import from_epoch
from mcp_servers.servers.serving import Tool
from mcp_servers.sources.combined import Sources
from mcp_servers.sources.interface import Fetched

_NO_SPANS = Problem(reason="no_data", detail="No span lies in the window.", fix="Check --since and --until.")


def _measured(fetched: Fetched) -> TraceStore:
    return measure_traces(fetched.datasets)


def tools(sources: Sources) -> list[Tool]:
    def trace_anomalies(
        since: datetime | None = None, until: datetime | None = None, onset: datetime | None = None
    ) -> ToolResult:
        """Where time is lost, where errors start and which calls stopped, against the baseline."""
        store, fetched = sources.load("traces", Scope(since, until), _measured)
        start, end = since.timestamp() if since else -math.inf, until.timestamp() if until else math.inf
        alerted = onset.timestamp() if onset else None
        window = store.window
        inside = (window.start >= start) & (window.start <= end)
        if not len(at := np.flatnonzero(inside)):
            return fetched.annotate(ToolResult(problems=() if fetched.problems else (_NO_SPANS,)))

        shifted = {}
        for measure, samples in window.samples.items():
            checkpoint()
            now = samples.where(inside[samples.spans])
            normal = store.baseline.samples.get(measure) or samples.where(window.start[samples.spans] < start)
            if len(now.spans) and (finding := compare(measure, window, now, normal.values, alerted)):
                shifted[measure] = finding
        found = list(place_lost_time(shifted))
        calls: dict[tuple[str, str], None] = {}
        for operation, (spans, callees) in window.operations.items():
            usual = store.baseline.operations.get(operation) or Requests(spans[: len(spans) // 4], callees)
            calls |= {(operation[0], callee): None for callee in (*callees, *usual.callees)}
            found += stopped_calls(window, spans[inside[spans]], callees, usual)

        best: dict[tuple[str | None, str], Finding] = {}
        for finding in sorted(found, key=lambda finding: -finding.strength):
            best.setdefault((finding.component, finding.kind), finding)
        calm = len(at) if alerted is None else int((window.start[at] < alerted).sum())
        period = Window(start=from_epoch(window.start[at[0]]), end=from_epoch(window.end[at].max()))
        last_seen = np.zeros(len(window.names))
        np.maximum.at(last_seen, window.service[at], window.start[at] * ~window.failed[at])
        services = dict.fromkeys(window.service[at].tolist())
        result = ToolResult(
            read=f"{len(at):,} spans",
            findings=tuple(best.values()),
            problems=starts_late("traces", store.window.spans[0].start, since, period),
            span=period,
            compared=bool(store.baseline.spans) or calm >= MIN_REFERENCE,
            system=SystemMap(
                components=tuple(window.names[one] for one in services),
                calls=tuple(calls),
                last_seen={
                    window.names[one]: from_epoch(last_seen[one]) for one in services if last_seen[one]
                },
            ),
        )
        return fetched.annotate(result)

    def show_trace(trace_id: str) -> ToolResult:
        """One trace's spans, in the order in which they began."""
        store, fetched = sources.load("traces", Scope(), _measured)
        spans = [span for span in store.window.spans if span.trace == trace_id]
        read = f"{len(store.window.spans):,} spans"
        if not spans:
            return fetched.annotate(ToolResult(read=read))
        root = spans[0]
        summary = f"{root.name} took {amount(root.seconds, 's')} over {len(spans):,} spans."
        rest = tuple(cite(span, span.service, "").excerpt for span in spans[1:])
        finding = replace(cite(root, root.service, summary), time=from_epoch(root.start), after=rest)
        return fetched.annotate(ToolResult(read=read, findings=(finding,)))

    return [trace_anomalies, show_trace]

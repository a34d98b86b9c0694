"""Spans as columns, and one trace as a tree."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from mcp_servers.analysis.aggregate.events import Column, Dictionary, Events, groups
from mcp_servers.analysis.aggregate.fields import route_of, usual_name
from mcp_servers.analysis.logs.parse.shapes import Flags
from mcp_servers.analysis.traces.anomalies import cite
from mcp_servers.analysis.traces.linking import NONE, Linked
from mcp_servers.evidence import Finding
from mcp_servers.evidence.bounds import counted
from mcp_servers.evidence.findings import Cell
from mcp_servers.evidence.spans import Span
from mcp_servers.evidence.times import from_epoch
from mcp_servers.masking import mask

TREE_COLUMNS = ("span", "starts ms", "takes ms", "own ms", "error")
_SAMPLED_SPANS = 500
_DEEPEST_INDENT = 12
_OWN: dict[str, Callable[[Span], str]] = {
    "endpoint": lambda span: route_of(span.attributes.get("http.route") or span.name),
    "operation": lambda span: span.name,
    "error": lambda span: span.error or "",
    "trace": lambda span: span.trace,
}


class SpanEvents(Events):
    noun = "span"
    fewest = 5  # a trace or two are examples, and no measure

    def __init__(self, linked: Linked) -> None:
        self._linked, self._spans = linked, linked.spans
        self.read = counted(len(linked.spans), "span")
        self.time, self.millis = linked.start, (linked.seconds * 1000).round(2)
        self.weight, self.failed = np.ones(len(self.time)), linked.failed
        self.refused = np.zeros(len(self.time), bool)
        self.root, self.request = linked.is_root, linked.is_entry

    def column(self, field: str, among: Flags) -> Column:
        linked, found = self._linked, dict[int, str]()
        if field == "call":
            return self._calls()
        if field in ("component", "caller"):
            callers = np.where(linked.is_called, linked.service[linked.parent], NONE)
            services, chosen = np.unique(
                linked.service if field == "component" else callers, return_inverse=True
            )
            codes, values = Dictionary().column(linked.names[one] for one in services.tolist())
            return Column(codes[chosen], values)

        def attribute(span: Span) -> str:
            if (shared := id(span.attributes)) not in found:
                pairs = span.attributes.items()
                found[shared] = next(
                    (v for name, v in pairs if field in (name.lower(), usual_name(name))), ""
                )
            return found[shared]

        codes = np.zeros(len(among), np.int32)
        wanted = compress(self._spans, among.tolist())
        codes[among], values = Dictionary().column(map(_OWN.get(field, attribute), wanted))
        return Column(codes, values)

    def fields(self, among: Flags) -> list[str]:
        chosen = np.flatnonzero(among)
        sample = (self._spans[index] for index in chosen[:: len(chosen) // _SAMPLED_SPANS + 1].tolist())
        return [
            "component",
            "caller",
            "call",
            *_OWN,
            *dict.fromkeys(usual_name(name) for span in sample for name in span.attributes),
        ]

    def holding(self, text: str, among: Flags) -> Flags:
        texts = (" ".join((span.name, span.error or "", *span.attributes.values())) for span in self._spans)
        wanted = text.lower()
        found = np.array([wanted in one.lower() and wanted in mask(one).lower() for one in texts], bool)
        return np.asarray(found & among)

    def cite(self, index: int) -> Finding:
        span = self._spans[index]
        return replace(cite(span, span.service, ""), time=from_epoch(span.start))

    def _calls(self) -> Column:
        """As its caller saw it where a span shows that, so that time lost on the way counts."""
        linked = self._linked
        caller, callee = linked.service.copy(), np.where(linked.children == 0, linked.peer, NONE)
        seen_by_callee = linked.is_called & ~linked.is_whole_call & (callee == NONE)
        caller[seen_by_callee] = linked.service[linked.parent[seen_by_callee]]
        callee[seen_by_callee] = linked.service[seen_by_callee]
        callee[linked.parent[linked.is_whole_call]] = linked.service[linked.is_whole_call]
        group, examples = groups([caller + 1, callee + 1], len(caller))
        codes, values = Dictionary().column(
            f"{linked.names[caller[at]]} -> {linked.names[callee[at]]}" if callee[at] != NONE else ""
            for at in examples.tolist()
        )
        return Column(codes[group], values)


def tree_rows(spans: Sequence[Span]) -> Iterator[tuple[Cell, ...]]:
    """One trace's spans, each under its parent."""
    known, began = {span.id for span in spans}, min(span.start for span in spans)
    children = defaultdict[str, list[Span]](list)
    for span in spans:
        children[span.parent].append(span)
    pending = [(span, 0) for span in reversed(spans) if span.parent not in known]
    while pending:
        span, depth = pending.pop()
        pending += [(child, depth + 1) for child in reversed(children[span.id])]
        own = max(span.seconds - sum(child.seconds for child in children[span.id]), 0)
        times = (round(seconds * 1000, 1) for seconds in (span.start - began, span.seconds, own))
        yield f"{'.' * min(depth, _DEEPEST_INDENT)}{span.service} {span.name}", *times, span.error

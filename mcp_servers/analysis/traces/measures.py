"""Measures each request and each call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mcp_servers.analysis.logs.parse.shapes import Flags, Floats, Ints, runs
from mcp_servers.analysis.traces.linking import NONE, Linked
from mcp_servers.evidence.artifacts import Dataset
from mcp_servers.evidence.spans import Span

What = Literal["lost", "own", "outside", "failed"]


class Measure(NamedTuple):
    """What is followed over time.

    lost: seconds of a call spent in neither side. own: seconds of a request spent in the service itself.
    outside: seconds of a call to something untraced. failed: 1 where an error starts.
    """

    what: What
    component: str
    detail: str
    """The caller for lost and outside, the operation for own and failed."""


class Samples(NamedTuple):
    """In order of time."""

    values: Floats
    spans: Ints

    def where(self, chosen: Flags | slice) -> "Samples":
        return Samples(self.values[chosen], self.spans[chosen])


class Requests(NamedTuple):
    """Those of one operation, in order of time."""

    spans: Ints
    callees: dict[str, Ints]
    """Each component that some of them called, and which."""


class Measured(Linked):
    def __init__(self, given: Sequence[Span]) -> None:
        super().__init__(given)
        self.samples: dict[Measure, Samples] = {}
        self.operations: dict[tuple[str, str], Requests] = {}
        request, seconds, names = self.requests(), self.seconds, self.names
        calls = np.flatnonzero(self.is_called & (request[self.parent] != NONE))
        outside = np.flatnonzero((self.peer != NONE) & (self.children == 0) & (request != NONE))
        awaited, entries = calls[self.awaited[calls]], np.flatnonzero(self.is_entry)

        whole = awaited[self.is_whole_call[awaited]]
        whole = whole[np.argsort(self.parent[whole])]
        callers = self.parent[whole]
        lost = np.maximum(seconds[callers] - seconds[whole], 0)
        self._add("lost", self.service[whole], self.service[callers], Samples(lost, callers))
        peers, services = self.peer[outside], self.service[outside]
        self._add("outside", peers, services, Samples(seconds[outside], outside))
        self._add(
            "failed", peers, services, Samples(self.failed[outside].astype(float), outside), "calls from "
        )

        waits = np.concatenate(
            (np.where(self.is_whole_call[awaited], self.parent[awaited], awaited), outside)
        )
        waiting = request[np.concatenate((self.parent[awaited], outside))]
        own = np.maximum(seconds - self._covered(waits, waiting), 0)[entries]
        askers = request[np.concatenate((self.parent[calls], outside))]
        starts_here = self.failed.copy()
        starts_here[askers[self.failed[np.concatenate((calls, outside))]]] = False
        services, operations = self.service[entries], self.operation[entries]
        self._add("own", services, operations, Samples(own, entries))
        self._add("failed", services, operations, Samples(starts_here[entries].astype(float), entries))

        for service, operation, at in _groups(services, operations):
            self.operations[names[service], names[operation]] = Requests(entries[at], {})
        callees = np.concatenate((self.service[calls], peers))
        for _, callee, at in _groups(
            self.service[askers].astype(np.int64) * len(names) + self.operation[askers], callees
        ):
            first = self.spans[askers[at[0]]]
            self.operations[first.service, first.name].callees[names[callee]] = askers[at]

    def _add(self, what: What, components: Ints, details: Ints, samples: Samples, lead: str = "") -> None:
        for component, detail, at in _groups(components, details):
            measure = Measure(what, self.names[component], lead + self.names[detail])
            self.samples[measure] = Samples(samples.values[at], samples.spans[at])

    def _covered(self, waits: Ints, requests: Ints) -> Floats:
        """For each request, the seconds in which any of its calls was open, since they can overlap."""
        order = np.lexsort((waits, requests))
        waits, requests = waits[order], requests[order]
        # Ranks stand in for the ends, so that one running maximum serves every request, exactly.
        ends, ranks = np.unique(self.end[waits], return_inverse=True)
        reached = np.roll(ends[np.maximum.accumulate(requests << 32 | ranks) % 2**32], 1)
        reached[runs(requests)] = 0
        added = np.maximum(self.end[waits] - np.maximum(self.start[waits], reached), 0)
        return np.bincount(requests, added, len(self.spans)).astype(float)


@dataclass(frozen=True)
class TraceStore:
    window: Measured
    baseline: Measured


def measure_traces(datasets: Sequence[Dataset[Span]]) -> TraceStore:
    spans: dict[bool, list[Span]] = {False: [], True: []}
    for dataset in datasets:
        spans[dataset.origin.baseline] += dataset.items
    return TraceStore(Measured(spans[False]), Measured(spans[True]))


def _groups(first: Ints, second: Ints) -> Iterator[tuple[int, int, Ints]]:
    """Each pair of values with its places, in the order in which the pairs first come."""
    keys = first.astype(np.int64) * 2**24 + second
    order = np.argsort(keys, kind="stable")
    places = np.split(order, runs(keys[order])[1:]) if len(keys) else []
    return ((int(first[at[0]]), int(second[at[0]]), at) for at in sorted(places, key=lambda at: at[0]))

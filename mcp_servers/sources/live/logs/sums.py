"""Has a store give the lines that it had only counted, for a question about their fields."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

from mcp_servers.evidence import Window
from mcp_servers.evidence.times import from_epoch
from mcp_servers.sources.live.logs.lines import StoredLine
from mcp_servers.sources.live.logs.shapes import has_server_error
from mcp_servers.sources.live.logs.store import LineFilter, LogStore, LogStream

MOST_LINES = 50_000
"""For one question."""
_PART, _PART_LIMIT = 2500, 10_000  # a search engine gives no more than the limit at once


class Sum(NamedTuple):
    """The lines of one shape, as an example and a count for each step of time."""

    stream: LogStream[Any]
    shape: LineFilter
    examples: list[StoredLine]

    @property
    def lines(self) -> int:
        return sum(line.weight for line in self.examples)

    @property
    def failing(self) -> bool:
        return bool(self.shape.troubled) or any(has_server_error(line.text) for line in self.examples)


def itemise(store: LogStore[Any], sums: Sequence[Sum]) -> list[tuple[Sum, list[StoredLine]]]:
    """Failures come first, and then the smallest sums. One that is left out stays a sum."""
    chosen, room = [], MOST_LINES
    for one in sorted(sums, key=lambda one: (not one.failing, one.lines)):
        if len(one.examples) < one.lines <= room:
            chosen.append(one)
            room -= one.lines
    return [pair for pair in store.gaps.each(partial(_fetched, store), chosen) if pair[1]]


def _fetched(store: LogStore[Any], one: Sum) -> tuple[Sum, list[StoredLine]]:
    parts = store.gaps.each(
        lambda span: store.lines(replace(one.stream, span=span), one.shape, _PART_LIMIT), list(_parts(one))
    )
    lines = list(chain(*parts))
    return one, lines if len(lines) >= one.lines and max(map(len, parts)) < _PART_LIMIT else []


def _parts(one: Sum) -> Iterator[Window]:
    edges, taken = [one.stream.span.start], 0
    for line in one.examples:
        if taken >= _PART and edges[-1] < (moment := from_epoch(line.milliseconds / 1000)):
            edges.append(moment)
            taken = 0
        taken += line.weight
    return (Window(start=start, end=end) for start, end in pairwise([*edges, one.stream.span.end]))

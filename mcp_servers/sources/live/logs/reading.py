"""Reads streams at a cost that follows how many kinds of line they have, and not how many lines.

A sample of a large stream shows its common shapes. The store is asked for lines of none of those shapes,
which show more, until few enough are left to fetch. The store then counts each shape over time.
"""

import math
import time
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

from mcp_servers.cancellation import progress
from mcp_servers.evidence import SourceError
from mcp_servers.evidence.bounds import listed
from mcp_servers.sources.live.http import stops_everything
from mcp_servers.sources.live.logs.lines import StoredLine
from mcp_servers.sources.live.logs.shapes import LineShape, common_shapes, narrowest_first, overlap
from mcp_servers.sources.live.logs.store import LineFilter, LogStore, LogStream
from mcp_servers.sources.live.logs.sums import Sum

WHOLE_LINES = 5000
"""A period with no more than this is fetched whole."""
SMALL_STREAM = 200
"""In a larger period, so is a stream with no more than this."""
MAX_UNSHAPED = 2400
MAX_SHAPES = 60
"""For a stream's troubled lines, and as many again for its others."""
_MANY_SHAPES, _WORTH_FETCHING = 30, 50_000
"""Ten pages of lines cost a store less than three queries for each of thirty shapes."""
_SAMPLE = 60
_LATE_LINES = 500
_STEPS = 24
_SECONDS = 40
"""After this no more shapes are looked for."""
_NARROW = "Shorten the window, or narrow what is read in the settings."

StreamLines = dict[LogStream[Any], list[StoredLine]]


class StoreReader:
    def __init__(self, store: LogStore[Any]) -> None:
        self._store, self._deadline = store, time.monotonic() + _SECONDS
        self._cut: set[str] = set()
        self.sums: list[Sum] = []

    def read(self, streams: Sequence[LogStream[Any]]) -> StreamLines:
        large = too_large(streams)

        def read_one(stream: LogStream[Any]) -> tuple[LogStream[Any], list[StoredLine]]:
            if stream not in large:  # with room for lines that arrived since it was counted
                return stream, self._lines(stream, LineFilter(), min(stream.lines + _LATE_LINES, WHOLE_LINES))
            halves = self._store.gaps.each(lambda troubled: self._summary(stream, troubled), (True, False))
            return stream, list(chain(*halves))

        found = dict(self._store.gaps.each(read_one, streams))
        self._note_cut("Some lines of {} were not read: there are too many, of too many kinds.")
        return found

    def search(self, streams: Sequence[LogStream[Any]], phrase: str) -> StreamLines:
        wanted = LineFilter(phrase=phrase)
        found = dict(
            self._store.gaps.each(lambda one: (one, self._lines(one, wanted, MAX_UNSHAPED)), streams)
        )
        self._note_cut(f"Only the first {MAX_UNSHAPED:,} matching lines of {{}} were read.")
        return found

    def _lines(self, stream: LogStream[Any], wanted: LineFilter, limit: int) -> list[StoredLine]:
        lines = self._store.lines(stream, wanted, limit)
        is_capped = wanted == LineFilter() and len(lines) < stream.lines * 0.9  # by a limit of the server's
        if is_capped or (len(lines) >= limit and stream.lines != limit):
            self._cut.add(stream.component)
        return lines

    def _summary(self, stream: LogStream[Any], troubled: bool) -> list[StoredLine]:
        shapes: list[LineShape] = []
        limit, rest = _SAMPLE, self._store.sample(stream, LineFilter(troubled), _SAMPLE)
        while len(rest) >= limit:
            progress(0, None, f"counting the lines of {stream.component}")
            new = [shape for shape in common_shapes([line.text for line in rest]) if shape not in shapes]
            is_spent = len(shapes) >= MAX_SHAPES or time.monotonic() > self._deadline
            is_varied = self._store.counts_shapes_apart and len(shapes) + len(new) >= _MANY_SHAPES
            if is_varied and stream.lines <= _WORTH_FETCHING:
                return self._lines(stream, LineFilter(troubled), stream.lines + _LATE_LINES)
            if new and not is_spent:
                shapes += new[: MAX_SHAPES - len(shapes)]
            elif limit < MAX_UNSHAPED:
                limit = MAX_UNSHAPED if is_spent else min(limit * 3, MAX_UNSHAPED)
            else:
                self._cut.add(stream.component)
                break
            others = partial(self._store.sample, stream, LineFilter(troubled, without=tuple(shapes)), limit)
            rest = self._store.gaps.attempt(others) or []  # the shapes so far can still be counted
        return rest + self._counted(stream, troubled, narrowest_first(shapes))

    def _counted(self, stream: LogStream[Any], troubled: bool, shapes: list[LineShape]) -> list[StoredLine]:
        filters = [
            LineFilter(troubled, shape, tuple(other for other in shapes[:at] if overlap(shape, other)))
            for at, shape in enumerate(shapes)
        ]
        step = max(1, math.ceil((stream.span.end - stream.span.start).total_seconds() / _STEPS))
        try:
            counts = self._store.count(stream, filters, step) if filters else []
        except SourceError as error:
            if stops_everything(error):
                raise
            self._store.gaps.extend([error.problem])
            return self._store.lines(stream, LineFilter(troubled), _SAMPLE)  # better than no common line
        self.sums += map(partial(Sum, stream), filters, counts)
        return list(chain(*counts))

    def _note_cut(self, detail: str) -> None:
        if self._cut:
            self._store.gaps.add("truncated", detail.format(listed(sorted(self._cut))), _NARROW)


def too_large(streams: Sequence[LogStream[Any]]) -> list[LogStream[Any]]:
    """Those that are counted in the store and not fetched."""
    is_small = sum(stream.lines for stream in streams) <= WHOLE_LINES
    return [] if is_small else [stream for stream in streams if stream.lines > SMALL_STREAM]

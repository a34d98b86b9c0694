"""Each event's line, pattern and time, kept from the first reading so that a count need not parse again."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcp_servers.analysis.logs.index.pattern_table import Pattern
from mcp_servers.analysis.logs.parse.shapes import Flags, Floats, Ints

if TYPE_CHECKING:  # the workers import this module, and start sooner without that one
    from mcp_servers.analysis.logs.index.logfile import LogFile

MOST_KEPT = 5_000_000
"""Events, at 16 to 24 bytes each. Blocks past that are parsed again when a count needs them."""


class EventColumns(NamedTuple):
    line: NDArray[np.int32]
    """From 0, in its batch or block."""
    pattern: NDArray[np.int32]
    time: Floats
    millis: NDArray[np.float32] | None
    weight: NDArray[np.float32] | None

    @classmethod
    def of(cls, line: Ints, pattern: Ints, time: Floats, millis: Floats, weight: Floats) -> "EventColumns":
        return cls(
            line.astype(np.int32),
            pattern.astype(np.int32),
            time,
            None if np.isnan(millis).all() else millis.astype(np.float32),
            None if (weight == 1).all() else weight.astype(np.float32),
        )

    def of_lines(self, first: int, count: int) -> "EventColumns":
        own = self.where(slice(*np.searchsorted(self.line, [first, first + count])))
        return own._replace(line=own.line - first)

    def where(self, part: Flags | slice) -> "EventColumns":
        millis, weight = (None if column is None else column[part] for column in (self.millis, self.weight))
        return EventColumns(self.line[part], self.pattern[part], self.time[part], millis, weight)


class KeptEvents:
    def __init__(self) -> None:
        self.blocks: dict[tuple[LogFile, int], tuple[int, EventColumns]] = {}
        """By file and offset: the reader that numbered the patterns, and the events."""
        self.patterns: defaultdict[int, list[Pattern]] = defaultdict(list)
        self._room = MOST_KEPT

    def add(
        self,
        reader: int,
        places: Sequence[tuple["LogFile", int, int]],
        line_counts: Sequence[int],
        events: EventColumns,
        new_patterns: Sequence[Pattern],
    ) -> None:
        self.patterns[reader] += new_patterns
        first = 0
        for (file, offset, _), count in zip(places, line_counts, strict=True):
            if self._room > 0 and not file.artifact.baseline:
                own = events.of_lines(first, count)
                self.blocks[file, offset] = reader, own
                self._room -= len(own.line)
            first += count

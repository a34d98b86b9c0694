"""Spans as columns, each linked to its parent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from operator import attrgetter
from typing import Any

import numpy as np

from mcp_servers.analysis.logs.parse.shapes import Flags, Floats, Ints
from mcp_servers.evidence.spans import Span

NONE = -1


class Linked:
    """In order of their starts. Services, peers and operations are indexes into `names`."""

    def __init__(self, given: Sequence[Span]) -> None:
        own, wanted = (
            _column(map(hash, map(attrgetter("trace", key), given)), np.int64) for key in ("id", "parent")
        )
        starts = _column(map(attrgetter("start"), given), np.float64)
        keys, kept = np.unique(own, return_index=True)  # exporters retry, so a span can come twice
        order = np.lexsort((kept, starts[kept]))
        chosen = kept[order]
        self.spans: list[Span] = list(map(given.__getitem__, chosen.tolist()))
        self.start: Floats = starts[chosen]
        self.end: Floats = self._read("end", np.float64)
        self.failed: Flags = self._read("error", bool)
        self.awaited: Flags = self._read("awaited", bool)
        numbers = defaultdict[str | None, int](count().__next__, {None: NONE, "": NONE})
        self.service, self.peer, self.operation = (
            _column(map(numbers.__getitem__, map(attrgetter(name), self.spans)), np.int32)
            for name in ("service", "peer", "name")
        )
        self.names = [name for name in numbers if name] + [""]

        at = np.minimum(keys.searchsorted(wanted[chosen]), len(keys) - 1)
        self.parent: Ints = np.where(keys[at] == wanted[chosen], np.argsort(order)[at], NONE)
        has_parent = self.parent != NONE
        # A span whose parent was sampled away or cut off is a fragment, and no root.
        self.is_root: Flags = ~has_parent
        self.is_root[~has_parent] = [
            not self.spans[n].parent.strip("0") for n in np.flatnonzero(~has_parent).tolist()
        ]
        self.is_called: Flags = has_parent & (self.service != self.service[self.parent])
        """Its parent is in another service."""
        self.is_entry: Flags = self.is_root | self.is_called
        self.children: Ints = np.bincount(self.parent[has_parent], minlength=len(chosen))
        self.is_whole_call: Flags = (
            self.is_called & (self.children == 1)[self.parent] & ~self.is_entry[self.parent]
        )
        """Its parent is the caller's span of this call and of nothing else."""

    @property
    def seconds(self) -> Floats:
        return self.end - self.start

    def requests(self) -> Ints:
        """For each span, the one by which its request entered its service. NONE for a fragment."""
        above = np.where(self.is_entry | (self.parent == NONE), np.arange(len(self.spans)), self.parent)
        for _ in range(len(above).bit_length()):
            if np.array_equal(further := above[above], above):
                break
            above = further
        return np.where(self.is_entry[above], above, NONE)

    def _read(self, name: str, kind: Any) -> Any:
        return _column(map(attrgetter(name), self.spans), kind)


def _column(values: Iterable[Any], kind: Any) -> Any:
    return np.fromiter(values, kind)

"""Reads wide and long tables, as saved by dashboards, consoles and spreadsheets."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo
from functools import cache, cached_property, reduce
from itertools import count, starmap
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from mcp_servers.evidence.artifacts import Artifact
from mcp_servers.evidence.series import Floats, Series
from mcp_servers.evidence.times import from_spreadsheet, is_day_first, parse_time
from mcp_servers.sources.files.metrics.bulk import Grid, Lookup
from mcp_servers.sources.files.metrics.cells import decimal_mark, read_cell
from mcp_servers.sources.files.metrics.labels import labelled, selector
from mcp_servers.sources.files.metrics.layout import (
    METRIC_COLUMNS,
    VALUE_COLUMNS,
    TableLayout,
    data_rows,
    lines_of,
    looks_like_time,
)

_PLAIN = b"0123456789.-+eE, "
_SHARES = 8
_HOLE = re.compile(rb",(?:NaN|nan|null|undefined|N/?A)(?=,)")

Group = tuple[tuple[str, ...], int]
"""The key cells and the value column of one series."""
Points = tuple[NDArray[Any], NDArray[Any], Floats]
"""For each row of a long table: the numbers of its key and of its time, and its values."""


class AmbiguousError(Exception):
    """The whole table could be read two ways. Not a ValueError, which costs only one row."""


class Table:
    """What cannot be read is listed in `faults`, and the rest is kept."""

    def __init__(self, artifact: Artifact, zone: tzinfo) -> None:
        self.faults: list[str] = []
        self._artifact = artifact
        self._zone = zone
        self._layout = TableLayout(artifact)
        self._times: dict[str, float] = {}
        self._units: dict[Group, str] = {}
        self._series: dict[tuple[str, ...], tuple[int, tuple[str, ...]]] = {}
        """By its folded key: each series' number, and its key as first written."""
        self._key = cache(self._number_of)
        self._moments: defaultdict[float, int] = defaultdict(count().__next__)
        self._key_of = Lookup(self._layout.keys, self._key)
        self._time_of = Lookup(self._layout.time_columns, lambda cells: self._moment(" ".join(cells)))

    def series(self) -> list[Series]:
        if not self._layout.values:
            raise ValueError("it has no column of numbers")
        return list(self._long() if self._layout.keys else self._wide())

    def _wide(self) -> Iterator[Series]:
        layout = self._layout
        rows = sum(text.count(b"\n", 0, -1) + 1 for _, text in layout.texts())
        times, values = np.full(rows, np.nan), np.zeros((rows, len(layout.values)), order="F")
        for place, (number, line) in enumerate(layout.rows()):
            try:
                if plain := self._plain_row(line):
                    times[place], values[place] = plain
                else:
                    cells = layout.cells(line)
                    times[place] = self._time(layout.time_in(cells))
                    values[place] = [self._number(number, cells, ((), column)) for column in layout.values]
            except ValueError as error:
                self._fault(number, error)
        for column, points in zip(layout.values, values.T, strict=True):
            yield labelled(
                layout.header[column], times, points, self._artifact, self._units.get(((), column), "")
            )

    def _plain_row(self, line: str) -> tuple[float, Floats] | None:
        layout = self._layout
        when, _, rest = line.partition(layout.separator)
        if layout.time_columns != [0] or len(layout.values) != len(layout.header) - 1:
            return None
        with suppress(ValueError):
            if len(row := self._plain_numbers(rest, layout.separator)) == len(layout.values):
                return self._time(when.strip('" ')), row
        return None

    def _plain_numbers(self, text: str, separator: str) -> Floats:
        """Bare numbers are a JSON array, which orjson reads several times faster than csv and float."""
        cells, mark = text.encode(), separator.encode()
        if separator != "," and (b"," in cells or b"." in cells):
            if (b"." if self._decimal == "," else b",") in cells:
                raise ValueError("thousands are marked")
            cells = cells.replace(b",", b".")
        cells = b",%b," % cells.replace(mark, b",")
        if cells.translate(None, _PLAIN):
            cells = _HOLE.sub(b",", cells)
            if cells.translate(None, _PLAIN):
                raise ValueError("not all are bare numbers")
        while b",," in cells:
            cells = cells.replace(b",,", b",null,")
        return np.array(orjson.loads(b"[%b]" % cells[1:-1]), np.float64)

    def _plain_block(self, lines: list[str]) -> Points:
        """Reads column by column. Raises ValueError if any row needs a closer look."""
        layout = self._layout
        columns = layout.columns(lines)
        whens = reduce(
            lambda a, b: list(map("{} {}".format, a, b)), (columns[i] for i in layout.time_columns)
        )
        moments = {when: self._moment(when) for when in dict.fromkeys(whens)}
        values = [
            self._plain_numbers(layout.separator.join(columns[i]), layout.separator) for i in layout.values
        ]
        if any(len(column) != len(lines) for column in values):
            raise ValueError("a cell holds the separator")
        keys = map(self._key, zip(*(columns[i] for i in layout.keys), strict=True))
        return self._points(list(keys), list(map(moments.__getitem__, whens)), np.column_stack(values))

    def _bare_block(self, text: bytes) -> Points:
        """The quickest way, for rows with no quotes. Raises ValueError if any row needs a closer look."""
        layout = self._layout
        grid = Grid(text, layout.separator, len(layout.header))
        if any(map(grid.has_spaces, layout.values)):
            raise ValueError("a number holds a space")
        columns = (grid.joined(column, layout.separator).decode() for column in layout.values)
        values = np.column_stack([self._plain_numbers(one, layout.separator) for one in columns])
        if len(values) != grid.rows:
            raise ValueError("a cell holds no one number")
        moments = self._time_of.read(grid)
        return self._points(self._key_of.read(grid), moments, values)

    def _block(self, first: int, text: bytes) -> Points:
        with suppress(ValueError):
            return self._bare_block(text)
        lines = lines_of(text)
        with suppress(ValueError):
            return self._plain_block(lines)
        layout, keys, moments, values = self._layout, [], [], []
        for number, line in data_rows(first, lines):
            try:
                cells = layout.cells(line)
                when, key = self._moment(layout.time_in(cells)), tuple([cells[i] for i in layout.keys])
            except ValueError as error:
                self._fault(number, error)
                continue
            keys.append(self._key(key))
            moments.append(when)
            values.append([self._number(number, cells, (key, column)) for column in layout.values])
        return self._points(keys, moments, np.array(values).reshape(-1, len(layout.values)))

    def _points(self, keys: Any, moments: Any, values: Floats) -> Points:
        narrow = np.min_scalar_type(max(len(self._series), len(self._moments)))
        return np.asarray(keys).astype(narrow), np.asarray(moments).astype(narrow), values

    def _number_of(self, key: tuple[str, ...]) -> int:
        first = len(self._series), tuple(map(str.strip, key))
        return self._series.setdefault(tuple(map(_folded, key)), first)[0]

    def _moment(self, cell: str) -> int:
        return self._moments[self._time(cell.strip())]

    def _long(self) -> Iterator[Series]:
        layout = self._layout
        columns_of = dict(_by_series(starmap(self._block, layout.texts())))
        seconds, shared = np.array(list(self._moments)), dict[bytes, Floats]()
        for number, key in self._series.values():
            moments, columns = columns_of.pop(number)
            # Most series have the same times.
            if (times := shared.get(moments.tobytes())) is None:
                times = shared[moments.tobytes()] = seconds[moments]
            for column, values in zip(layout.values, columns, strict=True):
                labels = dict(zip((layout.header[i].lower() for i in layout.keys), key, strict=True))
                label = _long_label(labels, layout.header[column])
                yield labelled(label, times, values, self._artifact, self._units.get((key, column), ""))

    @cached_property
    def _decimal(self) -> str:
        try:
            return decimal_mark(cells[i] for cells in self._layout.all_cells() for i in self._layout.values)
        except ValueError as error:
            raise AmbiguousError(error) from None

    @cached_property
    def _day_first(self) -> bool | None:
        return is_day_first(map(self._layout.time_in, self._layout.all_cells()))

    def _number(self, number: int, cells: list[str], group: Group) -> float:
        try:
            value, unit = read_cell(cells[group[1]], self._decimal)
        except ValueError as error:
            self._fault(number, error)
            return np.nan
        if unit:
            self._units[group] = unit
        return value

    def _time(self, cell: str) -> float:
        if cell not in self._times:
            try:
                moment = parse_time(from_spreadsheet(cell), self._zone)
            except ValueError as error:
                if self._day_first is None and looks_like_time(cell):
                    raise AmbiguousError(error) from None
                moment = parse_time(cell, self._zone, self._day_first)
            self._times[cell] = moment.timestamp()
        return self._times[cell]

    def _fault(self, number: int, error: ValueError) -> None:
        if len(self.faults) < 2:  # the first is named, and a second says that there are more
            self.faults.append(f"line {number}: {error}")


def _folded(label: str) -> str:
    """Labels that were typed by hand differ in case, spacing and how accents are written."""
    return unicodedata.normalize("NFKC", " ".join(label.split())).casefold()


def _by_series(blocks: Iterable[Points]) -> Iterator[tuple[int, tuple[NDArray[Any], Floats]]]:
    """Each series' times and columns, in the order of the rows.

    A share of the series is sorted at a time, into the memory that the last share left.
    """
    shares: list[list[Points]] = [[] for _ in range(_SHARES)]
    for keys, moments, values in blocks:
        for number, share in enumerate(shares):
            at = np.flatnonzero(keys & (_SHARES - 1) == number)
            share.append((keys[at], moments[at], values.take(at, axis=0)))
    while shares and shares[-1]:
        keys, moments, values = map(np.concatenate, zip(*shares.pop(), strict=True))
        order = np.argsort(keys, kind="stable")
        for at in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else ():
            yield int(keys[at[0]]), (moments[at], values.take(at, axis=0).T)


def _long_label(labels: dict[str, str], column_name: str) -> str:
    metric = " ".join(labels.pop(key) for key in METRIC_COLUMNS if key in labels)
    if column_name.lower() not in VALUE_COLUMNS:
        metric = f"{metric} {column_name}".strip()
    if len(labels) == 1 and metric:
        return f"{next(iter(labels.values()))}/{metric}"
    return selector({"__name__": re.sub(r"\W", "_", metric), **labels}) if labels else metric

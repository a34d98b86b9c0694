"""Reads wide and long tables, as saved by dashboards, consoles and spreadsheets."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import tzinfo
from functools import cached_property

import numpy as np
import orjson

from mcp_servers.metrics.cells import decimal_mark, read_cell
from mcp_servers.metrics.layout import METRIC_COLUMNS, VALUE_COLUMNS, Layout, looks_like_time
from mcp_servers.metrics.series import Floats, Series, labelled, selector
from mcp_servers.sources import Artifact
from mcp_servers.times import is_day_first, parse_time
from mcp_servers.work import checkpoint

_PLAIN = b"0123456789.-+eE,"

Group = tuple[tuple[str, ...], int]
"""The key cells and the value column of one series."""


class AmbiguousError(Exception):
    """The whole table could be read two ways. Not a ValueError, which costs only one row."""


class Table:
    """What cannot be read is listed in `faults`, and the rest is kept."""

    def __init__(self, artifact: Artifact, zone: tzinfo) -> None:
        self.faults: list[str] = []
        self._artifact = artifact
        self._zone = zone
        self._layout = Layout(artifact.text())
        self._times: dict[str, float] = {}
        self._units: dict[Group, str] = {}

    def series(self) -> list[Series]:
        if not self._layout.values:
            raise ValueError("it has no column of numbers")
        return list(self._long() if self._layout.keys else self._wide())

    def _wide(self) -> Iterator[Series]:
        layout = self._layout
        times = np.full(len(layout.rows), np.nan)
        values = np.zeros((len(layout.rows), len(layout.values)), order="F")
        for place, (number, line) in enumerate(layout.rows):
            checkpoint()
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
        """Bare numbers are a JSON array, which orjson reads several times faster than csv and float."""
        layout = self._layout
        when, _, rest = line.partition(",")
        cells = rest.encode()
        if layout.separator != "," or layout.time_columns != [0] or cells.translate(None, _PLAIN):
            return None
        filled = b"," + cells + b","
        while b",," in filled:
            filled = filled.replace(b",,", b",null,")
        with suppress(orjson.JSONDecodeError):
            if (
                len(row := orjson.loads(b"[%b]" % filled[1:-1]))
                == len(layout.values)
                == len(layout.header) - 1
            ):
                return self._time(when.strip('" ')), np.array(row, np.float64)
        return None

    def _long(self) -> Iterator[Series]:
        layout = self._layout
        points: defaultdict[Group, list[float]] = defaultdict(list)
        for number, line in layout.rows:
            if number % 4096 == 0:
                checkpoint()
            try:
                cells = layout.cells(line)
                when, key = self._time(layout.time_in(cells)), tuple([cells[i] for i in layout.keys])
            except ValueError as error:
                self._fault(number, error)
                continue
            for column in layout.values:
                points[key, column] += when, self._number(number, cells, (key, column))
        for group, pairs in points.items():
            labels = dict(zip((layout.header[i].lower() for i in layout.keys), group[0], strict=True))
            times, values = np.array(pairs).reshape(-1, 2).T
            label = _long_label(labels, layout.header[group[1]])
            yield labelled(label, times, values, self._artifact, self._units.get(group, ""))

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
                moment = parse_time(cell, self._zone)
            except ValueError as error:
                if self._day_first is None and looks_like_time(cell):
                    raise AmbiguousError(error) from None
                moment = parse_time(cell, self._zone, self._day_first)
            self._times[cell] = moment.timestamp()
        return self._times[cell]

    def _fault(self, number: int, error: ValueError) -> None:
        if len(self.faults) < 2:  # the first is named, and a second says that there are more
            self.faults.append(f"line {number}: {error}")


def _long_label(labels: dict[str, str], column_name: str) -> str:
    metric = " ".join(labels.pop(key) for key in METRIC_COLUMNS if key in labels)
    if column_name.lower() not in VALUE_COLUMNS:
        metric = f"{metric} {column_name}".strip()
    if len(labels) == 1 and metric:
        return f"{next(iter(labels.values()))}/{metric}"
    return selector({"__name__": re.sub(r"\W", "_", metric), **labels}) if labels else metric

"""Reads wide and long tables, as saved by dashboards, consoles and spreadsheets."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import tzinfo
from functools import cache, cached_property
from itertools import chain

import numpy as np
import orjson

from mcp_servers.metrics.cells import decimal_mark, read_cell
from mcp_servers.metrics.series import COMPONENT_LABELS, Floats, Series, labelled, selector
from mcp_servers.sources import Artifact
from mcp_servers.times import is_day_first, parse_time
from mcp_servers.work import checkpoint

_PREAMBLE_LINES = 50
_TIME_COLUMN = re.compile(r"(?i)\W*_?(time\s?stamp|date\s?time|time|date|ts)\b")
_VALUE_COLUMNS = ("value", "_value", "val")
_METRIC_COLUMNS = ("metric", "metric_name", "metricname", "__name__", "series", "name", "_field", "label")
_EMPTY_ROW = re.compile(r'[\s,;|"]*(#.*)?')
_PLAIN = b"0123456789.-+eE,"


def split_row(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def find_separator(lines: Sequence[str]) -> str:
    """A semicolon or tab on most lines is the separator, even if decimal commas outnumber it."""
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines[:_PREAMBLE_LINES]]
    return next((mark for mark in "\t;|" if sum(mark in line for line in unquoted) * 2 > len(unquoted)), ",")


class Table:
    """Rows that cannot be read are listed in `faults`, and the rest are kept."""

    def __init__(self, artifact: Artifact, zone: tzinfo) -> None:
        self.faults: list[str] = []
        self._artifact = artifact
        self._zone = zone
        numbered = enumerate(artifact.text().splitlines(), 1)
        self._rows = [(number, line) for number, line in numbered if not _EMPTY_ROW.fullmatch(line)]
        self._separator = find_separator([line for _, line in self._rows])
        self._header, self._time_column = self._take_header()
        self._day_first = cache(lambda: is_day_first(cells[self._time_column] for cells in self._all_cells()))
        self._time = cache(self._read_time)

    def series(self) -> list[Series]:
        names = [name.lower() for name in self._header]
        value_column = next((names.index(name) for name in _VALUE_COLUMNS if name in names), None)
        if value_column is not None and len(names) > 2:
            return list(self._long(names, value_column))
        return list(self._wide(names))

    def _take_header(self) -> tuple[list[str], int]:
        """The header is the last line of several cells above the first line that has a time."""
        header: list[str] = []
        column = 0
        for place, (_, line) in enumerate(self._rows[:_PREAMBLE_LINES]):
            cells = split_row(line, self._separator)
            if header and column < len(cells) and _looks_like_time(cells[column]):
                self._rows = self._rows[place:]
                return header, column
            # A row of units or a rule under a header that names its time column does not replace it.
            named = next((i for i, cell in enumerate(cells) if _TIME_COLUMN.match(cell)), None)
            if sum(map(bool, cells)) > 1 and (
                named is not None or not (header and _TIME_COLUMN.match(header[column]))
            ):
                header, column = cells, named or 0
        if header and _TIME_COLUMN.match(header[column]) and len(self._rows) == 1:
            self._rows = []
            return header, column
        raise ValueError("it has no header above a column of times")

    def _wide(self, names: list[str]) -> Iterator[Series]:
        keys = self._text_columns(names)
        if keys:  # one row for each time and component, one column for each metric
            yield from self._grouped(
                keys, [i for i in range(len(names)) if i != self._time_column and i not in keys]
            )
            return
        times = np.full(len(self._rows), np.nan)
        values = np.full((len(self._rows), len(names)), np.nan)
        units: dict[int, str] = {}
        for place, (number, line) in enumerate(self._rows):
            checkpoint()
            try:
                when, row = self._plain_row(line) or self._written_row(number, line, units)
                times[place], values[place] = self._time(when), row
            except ValueError as error:
                self._fault(number, error)
        columns = np.ascontiguousarray(values.T)
        for column, label in enumerate(self._header):
            if column != self._time_column and label:
                yield labelled(label, times, columns[column], self._artifact, units.get(column, ""))

    def _plain_row(self, line: str) -> tuple[str, Floats] | None:
        """Bare numbers are a JSON array, which orjson reads several times faster than csv and float."""
        when, _, rest = line.partition(",")
        cells = rest.encode()
        if self._separator != "," or self._time_column or cells.translate(None, _PLAIN):
            return None
        filled = (b"[0," + cells + b",]").replace(b",,", b",null,").replace(b",,", b",null,")
        with suppress(orjson.JSONDecodeError):
            if len(row := orjson.loads(filled[:-2] + b"]")) == len(self._header):
                return when.strip('" '), np.array(row, dtype=np.float64)
        return None

    def _written_row(self, number: int, line: str, units: dict[int, str]) -> tuple[str, Floats]:
        cells = self._cells(line)
        self._time(cells[self._time_column])
        row = np.full(len(cells), np.nan)
        for column, cell in enumerate(cells):
            if column != self._time_column and self._header[column]:
                row[column], unit = self._number(number, cell)
                if unit:
                    units[column] = unit
        return cells[self._time_column], row

    def _long(self, names: list[str], value_column: int) -> Iterator[Series]:
        keys = [
            i
            for i, name in enumerate(names)
            if name and name != "unit" and i not in (self._time_column, value_column)
        ]
        return self._grouped(keys, [value_column])

    def _grouped(self, keys: list[int], columns: list[int]) -> Iterator[Series]:
        points: defaultdict[tuple[tuple[str, ...], int], list[tuple[float, float]]] = defaultdict(list)
        units: dict[tuple[tuple[str, ...], int], str] = {}
        for number, line in self._rows:
            if number % 4096 == 0:
                checkpoint()
            try:
                cells = self._cells(line)
                when, key = self._time(cells[self._time_column]), tuple([cells[i] for i in keys])
            except ValueError as error:
                self._fault(number, error)
                continue
            for column in columns:
                value, unit = self._number(number, cells[column])
                points[key, column].append((when, value))
                if unit:
                    units[key, column] = unit
        for (key, column), pairs in points.items():
            labels = dict(zip((self._header[i].lower() for i in keys), key, strict=True))
            times, values = np.array(pairs).T
            label = _long_label(labels, self._header[column])
            yield labelled(label, times, values, self._artifact, units.get((key, column), ""))

    def _text_columns(self, names: list[str]) -> list[int]:
        return [column for column, name in enumerate(names) if name in COMPONENT_LABELS]

    def _cells(self, line: str) -> list[str]:
        cells = (
            split_row(line, self._separator)
            if '"' in line
            else [c.strip() for c in line.split(self._separator)]
        )
        width = len(self._header)
        if any(cells[width:]):
            raise ValueError(f"it has {len(cells)} cells under a header of {width}")
        return cells[:width] + [""] * (width - len(cells))

    def _all_cells(self) -> Iterator[list[str]]:
        for _, line in self._rows:
            with suppress(ValueError):
                yield self._cells(line)

    @cached_property
    def _decimal(self) -> str:
        column = self._time_column
        try:
            return decimal_mark(chain.from_iterable(c[:column] + c[column + 1 :] for c in self._all_cells()))
        except ValueError as error:
            raise AmbiguousError(error) from None

    def _number(self, number: int, cell: str) -> tuple[float, str]:
        try:
            if self._decimal == ".":
                with suppress(ValueError):
                    return float(cell), ""
            return read_cell(cell, self._decimal)
        except ValueError as error:
            self._fault(number, error)
            return np.nan, ""

    def _read_time(self, cell: str) -> float:
        try:
            return parse_time(cell, self._zone).timestamp()
        except ValueError as error:
            if self._day_first() is None and _looks_like_time(cell):
                raise AmbiguousError(error) from None
            return parse_time(cell, self._zone, self._day_first()).timestamp()

    def _fault(self, number: int, error: ValueError) -> None:
        if len(self.faults) < 1000:
            self.faults.append(f"line {number}: {error}")


class AmbiguousError(Exception):
    """The whole table could be read two ways. Not a ValueError, which costs only one row."""


def _looks_like_time(cell: str) -> bool:
    with suppress(ValueError):
        return bool(parse_time(cell, day_first=False))
    return False


def _long_label(labels: dict[str, str], column_name: str) -> str:
    metric_key = next((key for key in _METRIC_COLUMNS if key in labels), None)
    metric = (
        labels.pop(metric_key) if metric_key else "" if column_name.lower() in _VALUE_COLUMNS else column_name
    )
    if len(labels) == 1 and metric:
        return f"{next(iter(labels.values()))}/{metric}"
    return selector({"__name__": re.sub(r"\W", "_", metric), **labels}) if labels else metric

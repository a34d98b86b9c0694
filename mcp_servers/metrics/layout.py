"""Finds a table's separator and header, and what each column is for."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from mcp_servers.metrics.cells import is_word
from mcp_servers.metrics.series import COMPONENT_LABELS
from mcp_servers.times import parse_time

VALUE_COLUMNS = ("value", "_value", "val")
METRIC_COLUMNS = ("metric", "metric_name", "metricname", "__name__", "series", "name", "_field", "label")

_SAMPLE = 50
_TIME_COLUMN = re.compile(r"(?i)\W*_?(time\s?stamp|date\s?time|time|date|ts)\b")
_NOT_DATA = re.compile(r'(?i)[\s,;|"]*(#.*|```\w*|[-=:| ]+|(grand )?(totals?|sum|average|mean)"?[,;\t|].*)?')


def split_row(line: str, separator: str) -> list[str]:
    cells = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if '"' in line
        else line.split(separator)
    )
    return [cell.strip() for cell in cells]


def find_separator(lines: Sequence[str]) -> str:
    """A semicolon or tab on most lines is the separator, even if decimal commas outnumber it."""
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines[:_SAMPLE]]
    return next((mark for mark in "\t;|" if sum(mark in line for line in unquoted) * 2 > len(unquoted)), ",")


def looks_like_time(cell: str) -> bool:
    with suppress(ValueError):
        return bool(parse_time(cell, day_first=False))
    return False


class Layout:
    def __init__(self, text: str) -> None:
        numbered = enumerate(text.splitlines(), 1)
        self.rows = [(number, line) for number, line in numbered if not _NOT_DATA.fullmatch(line)]
        """Those below the header, with their line numbers."""
        self.separator = find_separator([line for _, line in self.rows[:_SAMPLE]])
        self.header, self.time_columns = self._take_header()
        self.keys, self.values = self._sort_columns()
        """The columns that tell series apart, and those that hold their numbers."""

    def cells(self, line: str) -> list[str]:
        cells, width = split_row(line, self.separator), len(self.header)
        if any(cells[width:]):
            raise ValueError(f"it has {len(cells)} cells under a header of {width}")
        return cells[:width] + [""] * (width - len(cells))

    def all_cells(self, most: int | None = None) -> Iterator[list[str]]:
        for _, line in self.rows[:most]:
            with suppress(ValueError):
                yield self.cells(line)

    def time_in(self, cells: Sequence[str]) -> str:
        return " ".join([cells[column] for column in self.time_columns])

    def _take_header(self) -> tuple[list[str], list[int]]:
        """The header is the last line of several cells above the first line that has a time."""
        header: list[str] = []
        named: list[int] = []
        for place, (_, line) in enumerate(self.rows[:_SAMPLE]):
            cells = split_row(line, self.separator)
            columns = named or [0]
            if header and max(columns) < len(cells) and looks_like_time(" ".join(cells[i] for i in columns)):
                self.rows = self.rows[place:]
                return header, columns
            # A row of units under a header that names its time column does not replace it.
            if sum(map(bool, cells)) > 1 and (_time_columns(cells) or not named):
                header, named = cells, _time_columns(cells)
        if named and len(self.rows) == 1:
            self.rows = []
            return header, named
        raise ValueError("it has no header above a column of times")

    def _sort_columns(self) -> tuple[list[int], list[int]]:
        names = {i: name.lower() for i, name in enumerate(self.header) if name and i not in self.time_columns}
        keys = [i for i, name in names.items() if name in (*COMPONENT_LABELS, *METRIC_COLUMNS)]
        values = [i for i, name in names.items() if name in VALUE_COLUMNS][:1]
        if not values:
            sample = list(self.all_cells(_SAMPLE // 10 if len(names) > _SAMPLE else None))
            values = [i for i in names if i not in keys and not _holds_words([cells[i] for cells in sample])]
        others = sorted(names.keys() - {*keys, *values})
        # A column of remarks is left out. One that tells apart rows with the same time is a key.
        if others and len({(self.time_in(c), *(c[i] for i in keys)) for c in self.all_cells()}) < len(
            self.rows
        ):
            keys += [i for i in others if names[i] != "unit"]
        return keys, values


def _time_columns(cells: Sequence[str]) -> list[int]:
    names = [cell.lower() for cell in cells]
    if "date" in names and "time" in names:
        return [names.index("date"), names.index("time")]
    return [i for i, cell in enumerate(cells) if _TIME_COLUMN.match(cell)][:1]


def _holds_words(cells: Sequence[str]) -> bool:
    return any(map(is_word, cells)) and all(is_word(cell) for cell in cells if cell)

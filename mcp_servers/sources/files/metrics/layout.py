"""Finds a table's separator and header, and what each column is for."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, starmap, zip_longest

from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence.artifacts import MAX_DOCUMENT_BYTES, Artifact
from mcp_servers.evidence.times import from_spreadsheet, parse_time
from mcp_servers.knowledge.metrics import names_a_metric
from mcp_servers.sources.files.metrics.cells import is_word
from mcp_servers.sources.files.metrics.labels import COMPONENT_LABELS

VALUE_COLUMNS = ("value", "_value", "val")
METRIC_COLUMNS = ("metric", "metric_name", "metricname", "__name__", "series", "name", "_field", "label")

_SAMPLE = 50
_BLOCK_BYTES = 2**20
_LONGEST_ROW = 2**26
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


def lines_of(text: bytes) -> list[str]:
    return text.decode(errors="replace").removesuffix("\n").split("\n")


def data_rows(first: int, lines: list[str]) -> Iterator[tuple[int, str]]:
    """With their line numbers, and without blank rows, comments and totals."""
    return ((number, line) for number, line in enumerate(lines, first) if not _NOT_DATA.fullmatch(line))


def looks_like_time(cell: str) -> bool:
    with suppress(ValueError):
        return bool(parse_time(from_spreadsheet(cell), day_first=False))
    return False


class TableLayout:
    def __init__(self, artifact: Artifact) -> None:
        artifact.require_within_limit()
        self._artifact, self._header_line = artifact, 0
        head = list(islice(self.rows(), _SAMPLE))
        self.separator = find_separator([line for _, line in head])
        self.header, self.time_columns = self._take_header(head)
        self.keys, self.values = self._sort_columns()
        """The columns that tell series apart, and those that hold their numbers."""

    def texts(self) -> Iterator[tuple[int, bytes]]:
        """The lines below the header, some thousands at a time, with the number of the first."""
        number, size = 1, 0
        with self._artifact.open() as stream:
            while text := stream.read(_BLOCK_BYTES) + stream.readline(_LONGEST_ROW):
                checkpoint()
                self._artifact.require_within_limit(size := size + len(text))
                if b"\r" in text:
                    text += b"" if text.endswith(b"\n") else stream.read(MAX_DOCUMENT_BYTES)
                    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                text = text.removeprefix(b"\xef\xbb\xbf")
                above = max(self._header_line + 1 - number, 0)
                if below := b"".join(text.split(b"\n", above)[above:]):
                    yield number + above, below
                number += text.count(b"\n")

    def blocks(self) -> Iterator[tuple[int, list[str]]]:
        return ((number, lines_of(text)) for number, text in self.texts())

    def rows(self) -> Iterator[tuple[int, str]]:
        return chain.from_iterable(starmap(data_rows, self.blocks()))

    def columns(self, lines: list[str]) -> list[list[str]]:
        """The cells of whole rows, untrimmed. Raises ValueError if some rows are not whole."""
        joined, width = self.separator.join(lines), len(self.header)
        if '"' in joined:
            cells = list(
                chain.from_iterable(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))
            )
        else:
            cells = joined.split(self.separator)
        if len(cells) != len(lines) * width:
            raise ValueError("its rows differ in length")
        return [cells[column::width] for column in range(width)]

    def cells(self, line: str) -> list[str]:
        cells, width = split_row(line, self.separator), len(self.header)
        if any(cells[width:]):
            raise ValueError(f"it has {len(cells)} cells under a header of {width}")
        return cells[:width] + [""] * (width - len(cells))

    def all_cells(self, most: int | None = None) -> Iterator[list[str]]:
        for _, line in islice(self.rows(), most):
            with suppress(ValueError):
                yield self.cells(line)

    def time_in(self, cells: Sequence[str]) -> str:
        return " ".join([cells[column] for column in self.time_columns])

    def _take_header(self, head: list[tuple[int, str]]) -> tuple[list[str], list[int]]:
        """The header is the last line of several cells above the first line that has a time."""
        header: list[str] = []
        full: list[str] = []
        named: list[int] = []
        for number, line in head:
            cells = split_row(line, self.separator)
            columns = named or [0]
            if header and max(columns) < len(cells) and looks_like_time(" ".join(cells[i] for i in columns)):
                self._header_line = number - 1
                return [_with_metric(*labels) for labels in zip_longest(header, full[: len(header)])], columns
            if cells[0] == "Full label":
                full = cells
            # A row of units under a header that names its time column does not replace it.
            if sum(map(bool, cells)) > 1 and (_time_columns(cells) or not named):
                header, named = cells, _time_columns(cells)
        if named and len(head) == 1:
            self._header_line = head[0][0]
            return header, named
        raise ValueError("it has no header above a column of times")

    def _sort_columns(self) -> tuple[list[int], list[int]]:
        names = {i: name.lower() for i, name in enumerate(self.header) if name and i not in self.time_columns}
        keys = [i for i, name in names.items() if name in (*COMPONENT_LABELS, *METRIC_COLUMNS)]
        values = [i for i, name in names.items() if name in VALUE_COLUMNS][:1]
        if not values:
            sample = list(self.all_cells(_SAMPLE // 10 if len(names) > _SAMPLE else None))
            values = [i for i in names if i not in keys and not _holds_words([cells[i] for cells in sample])]
        others = [i for i, name in names.items() if i not in (*keys, *values) and name != "unit"]
        # A column of remarks is left out. One that tells apart rows with the same time is a key.
        return (keys + others if others and self._repeats(keys) else keys), values

    def _repeats(self, keys: list[int]) -> bool:
        seen = set()
        for cells in self.all_cells():
            if (point := (self.time_in(cells), *(cells[i] for i in keys))) in seen:
                return True
            seen.add(point)
        return False


def _with_metric(label: str, full_label: str | None) -> str:
    """CloudWatch's console leaves the metric out of a label when all in the graph share it."""
    words = [word for word in (full_label or "").split() if word.isalnum() and names_a_metric(word)]
    return f"{label}/{words[-1]}" if words and "/" not in label and not names_a_metric(label) else label


def _time_columns(cells: Sequence[str]) -> list[int]:
    names = [cell.lower() for cell in cells]
    if "date" in names and "time" in names:
        return [names.index("date"), names.index("time")]
    return [i for i, cell in enumerate(cells) if _TIME_COLUMN.match(cell)][:1]


def _holds_words(cells: Sequence[str]) -> bool:
    return any(map(is_word, cells)) and all(is_word(cell) for cell in cells if cell)

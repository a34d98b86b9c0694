"""Reads one field from every line of a block, by parsing only one line of each layout.

Lines of one pattern with as many spaces and quotes have a field after the same one of those marks. The bytes
before it are compared with the example's, and a line where they differ is parsed by itself.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mcp_servers.analysis.aggregate.events import MISSING, Codes, Dictionary
from mcp_servers.analysis.aggregate.fields import places_in, route_of
from mcp_servers.analysis.logs.parse.formats import Format
from mcp_servers.analysis.logs.parse.shapes import Bits, Bytes, Ints
from mcp_servers.masking import mask
from mcp_servers.masking.values import MASK

ROUTE = "route"
_WIDEST = 200
_WORD = 8
_SPARSE = 600  # bytes of text for each wanted line
_TABLE_BITS = 20
_FACTORS = np.array([pow(0x9E3779B97F4A7C15, n, 2**64) for n in range(1, _WIDEST // _WORD + 2)], np.uint64)
_ABSENT, _LOCATED, _IRREGULAR, _SECRET = range(4)
_MARK = re.compile(rb'[ "\n]')


class Layout(NamedTuple):
    state: int
    mark: int = 0
    """Which of the line's marks it follows. The first is the newline before the line."""
    skip: int = 0
    closer: int = 0
    before: int = 0
    compared: int = 0
    """The word of 8 bytes before the value, and the bits of it that must match."""


class Block:
    """The lines that open a block's events."""

    def __init__(self, text: bytes, lines: Codes, patterns: Codes) -> None:
        if len(lines) * _SPARSE < len(text):  # then finding the marks of the other lines costs most
            rows = text.split(b"\n")
            text = b"\n".join([*map(rows.__getitem__, lines.tolist()), b""])
            lines = np.arange(len(lines), dtype=np.int32)
        self.text = b"\n" * _WORD + text + bytes(_WIDEST + _WORD)
        self.bytes: Bytes = np.frombuffer(self.text, np.uint8)
        self.marks = np.flatnonzero((self.bytes == 32) | (self.bytes == 34) | (self.bytes == 10))
        newlines = np.flatnonzero(self.bytes[self.marks] == 10)[_WORD - 1 :]
        self.first_mark, self.last_mark = newlines[lines], newlines[lines + 1]
        self.ends = self.marks[self.last_mark]
        keys = patterns.astype(np.int64) << 20 | self.last_mark - self.first_mark
        self.layouts, self.examples, self.layout_of = np.unique(keys, return_index=True, return_inverse=True)

    def line(self, event: int) -> bytes:
        return self.text[self.marks[self.first_mark[event]] + 1 : self.ends[event]]


class Extractor:
    """For one field. It remembers layouts and values from block to block."""

    def __init__(self, field: str, formats: Sequence[Format]) -> None:
        self._field, self._formats = "path" if field == ROUTE else field, formats
        self._is_route = field == ROUTE
        self._tidy: Callable[[str], str] = route_of if self._is_route else str.strip
        self.dictionary = Dictionary()
        self._layouts: dict[int, Layout] = {}
        self._table_hashes = np.zeros(2**_TABLE_BITS, np.uint64)
        self._table_codes = np.zeros(2**_TABLE_BITS, np.int32)

    def read(self, block: Block) -> Codes:
        for key, event in zip(block.layouts.tolist(), block.examples.tolist(), strict=True):
            if key not in self._layouts:
                self._layouts[key] = self._learn(block.line(event))
        table = np.array([self._layouts[key] for key in block.layouts.tolist()], np.int64).reshape(-1, 6)
        state, mark, skip, closer, before, compared = (column[block.layout_of] for column in table.T)
        starts = np.minimum(block.marks[block.first_mark + mark] + skip, block.ends)
        words = np.ndarray(len(block.text) - _WORD, "<i8", block.text, strides=(1,))
        located = (state == _LOCATED) & (words[starts - _WORD] & compared == before)
        codes = np.full(len(state), MISSING, np.int32)
        for byte in set(table[table[:, 0] == _LOCATED, 3].tolist()):
            if len(at := np.flatnonzero(located & (closer == byte))):
                codes[at] = self._encode(block, starts[at], block.ends[at], byte)
        if (state == _SECRET).any():
            codes[state == _SECRET] = self.dictionary[MASK]
        for event in np.flatnonzero((state == _IRREGULAR) | ((state == _LOCATED) & ~located)).tolist():
            codes[event] = self._code(self._value(mask(block.line(event).decode(errors="replace")).encode()))
        return codes

    def _learn(self, line: bytes) -> Layout:
        if (place := places_in(line, self._formats).get(self._field)) is None:
            return Layout(_ABSENT)
        value = line[place.start : place.end]
        visible = self._value(mask(line.decode(errors="replace")).encode())
        if visible != value and (MASK.encode() in visible or not visible) and not self._is_route:
            return Layout(_SECRET)
        padded, start, end = b"\n" + line + b"\n", place.start + 1, place.end + 1
        marks = [found.start() for found in _MARK.finditer(padded, 0, start)]
        closer = padded[end : end + 1]
        if closer.isalnum() or closer in value or start - marks[-1] > max(place.named, 1) + 1:
            return Layout(_IRREGULAR)
        size = min(place.named, _WORD)
        before, compared = (
            int.from_bytes(part.rjust(_WORD, b"\0"), "little", signed=True)
            for part in (padded[start - size : start], b"\xff" * size)
        )
        return Layout(_LOCATED, len(marks) - 1, start - marks[-1], closer[0], before, compared)

    def _value(self, line: bytes) -> bytes:
        place = places_in(line, self._formats).get(self._field)
        return line[place.start : place.end][:_WIDEST] if place else b""

    def _code(self, value: bytes) -> int:
        return self.dictionary[self._tidy(value.decode(errors="replace"))]

    def _encode(self, block: Block, starts: Ints, line_ends: Ints, closer: int) -> Codes:
        """Values are known by a 64-bit hash, and only one that is not in the table is looked at."""
        cells = _cut(block, starts, line_ends, (closer, *b"?" * self._is_route))
        hashes = _hashes(_without_ids(cells) if self._is_route else cells)
        slots = (hashes >> np.uint64(64 - _TABLE_BITS)).astype(np.intp)
        codes: Codes = self._table_codes[slots]
        if len(missed := np.flatnonzero(self._table_hashes[slots] != hashes)):
            _, first, inverse = np.unique(hashes[missed], return_index=True, return_inverse=True)
            values = cells[missed[first]].view(f"S{cells.shape[1]}").ravel().tolist()
            codes[missed] = np.array(list(map(self._code, values)), np.int32)[inverse]
            new = missed[first]
            self._table_hashes[slots[new]], self._table_codes[slots[new]] = hashes[new], codes[new]
        return codes


def _cut(block: Block, starts: Ints, line_ends: Ints, closers: tuple[int, ...]) -> Bytes:
    """A row for each value, padded with zeros. Most values are short, so a narrow reading is tried first."""
    for width in (16, 48, _WIDEST):
        cells: Bytes = sliding_window_view(block.bytes, width)[starts]
        closed = np.logical_or.reduce([cells == closer for closer in closers])
        closed[:, -1] = True
        lengths = np.minimum(closed.argmax(axis=1), line_ends - starts)
        if lengths.max() < width - 1:
            break
    width = int(lengths.max()) // _WORD * _WORD + _WORD
    return np.asarray(cells[:, :width] & (np.tri(width, k=-1, dtype=np.uint8) * np.uint8(255))[lengths])


def _hashes(cells: Bytes) -> Bits:
    """Trailing padding adds nothing, so a value has one hash at any width."""
    hashes = np.ones(len(cells), np.uint64)
    for words, factor in zip(cells.view("<u8").T, _FACTORS, strict=False):
        mixed = words * factor
        hashes += (mixed ^ mixed >> np.uint64(29)) * _FACTORS[-1]
    return hashes


def _without_ids(cells: Bytes) -> Bytes:
    """Paths that differ only in ids become alike, so that a million ids cost few readings."""
    flat = cells.ravel()  # each row ends in a zero
    folded, digit = (flat | 32) - ord("a"), flat - ord("0") < 10
    letter, hexadecimal = folded < 26, folded < 6
    inside = digit.copy()
    inside[1:-1] &= ~(letter[:-2] & ~(letter | digit)[2:])  # as in /v2/ and /oauth2, which are no ids
    for _ in range(4):
        inside[1:] |= inside[:-1] & (hexadecimal | digit)[1:]
        inside[:-1] |= inside[1:] & hexadecimal[:-1]
    return np.asarray(flat * ~inside | inside * np.uint8(ord("0"))).reshape(cells.shape)

"""Reduces many lines at once to their shapes, and reads the parts that the shapes leave out.

A slot is a run of letters and digits that holds a digit, or a random token. A line's shape has "0" for each
slot. Lines of one shape have the same fields in the same slots, so one is parsed and the rest only indexed.
"""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Bits = NDArray[np.uint64]
Count = Ints | int

_PADDING = 128  # lets a read run past the last line
_KEY_BYTES = 12
TOKEN_CHARS = 20


class Place(NamedTuple):
    """Where a number stands in the lines of one shape."""

    slot: int
    offset: int
    width: int
    """Its most digits."""


class Line(NamedTuple):
    raw: bytes
    slots: list[int]
    """Where each slot starts."""

    def place(self, position: int, width: int) -> Place:
        slot = bisect_right(self.slots, position) - 1
        return Place(slot, position - self.slots[slot], width)

    def slots_of(self, value: str, at: int) -> range:
        """The slots that a value covers, if it is found at or after this position."""
        written = value.encode()
        if (start := self.raw.find(written, at)) < 0:
            return range(0)
        return range(bisect_left(self.slots, start), bisect_left(self.slots, start + len(written)))


class Shaped:
    """Whole lines, each ending in a newline."""

    def __init__(self, data: bytes, find_tokens: bool = False) -> None:
        self._data = data
        self._bytes = np.frombuffer(data + bytes(_PADDING - len(data) % 64), np.uint8)
        variable = _slot_bytes(self._bytes)
        self.tokens = 0
        if find_tokens:
            tokens = _token_bytes(self._bytes)
            self.tokens = int(np.bitwise_count(tokens & ~_behind(tokens, 1)).sum())
            variable |= tokens
        starts = variable & ~_behind(variable, 1)
        self._slots = np.flatnonzero(_flags(starts))
        self.bounds = np.concatenate(([0], np.flatnonzero(self._bytes == ord("\n")) + 1))
        self.first_slot = _set_before(starts, self.bounds)
        marked = self._bytes * _flags(~variable).view(np.uint8)
        marked[self._slots] = ord("0")
        self.shapes = marked.tobytes().translate(None, b"\0").split(b"\n")[:-1]

    def line(self, index: int) -> Line:
        start, end = self.bounds[index : index + 2].tolist()
        slots = self._slots[self.first_slot[index] : self.first_slot[index + 1]] - start
        return Line(self._data[start : end - 1], slots.tolist())

    def number(self, slots: Ints, place: Place) -> tuple[Floats, Ints]:
        """The number at a place counted from each of these slots, and how many digits it has."""
        at = self._slots[slots + place.slot] + place.offset
        value, digits = np.zeros(len(at)), np.full(len(at), place.width)
        running = None  # until some number ends
        for step in range(place.width):
            digit = self._bytes[step:].take(at, mode="clip") - ord("0")
            if running is None and digit.max(initial=0) < 10:
                value *= 10
                value += digit
                continue
            if running is None:
                running, digits[:] = np.ones(len(at), bool), step
            running &= digit < 10
            if not running.any():
                break
            value = np.where(running, value * 10 + digit, value)
            digits += running
        return value, digits

    def byte(self, slots: Ints, offsets: Ints) -> Bytes:
        return self._bytes.take(self._slots[slots] + offsets, mode="clip")

    def fingerprint(self, slots: Ints) -> Ints:
        """A number that differs when the text in a slot does."""
        at = self._slots[slots]
        value, running = np.zeros(len(at), np.int64), np.ones(len(at), bool)
        for step in range(_KEY_BYTES):
            byte = self._bytes[step:].take(at)
            running &= _is_digit(byte) | _is_letter(byte)
            if not running.any():
                break
            value = np.where(running, value * 131 + byte, value)
        return value


def _is_digit(data: Bytes) -> Flags:
    return data - ord("0") < 10


def _is_letter(data: Bytes) -> Flags:
    return (data | 32) - ord("a") < 26


def _slot_bytes(data: Bytes) -> Bits:
    """Works on a bit for each byte, 64 to an operation."""
    folded = (data | 32) - ord("a")
    digit, dash, hexadecimal = _bits(_is_digit(data)), _bits(data == ord("-")), _bits(folded < 6)
    word = digit | _bits(folded < 26)
    # The Z that ends a time stays in the shape, since it says that the time is in UTC.
    word &= ~(_bits(data == ord("Z")) & _behind(digit, 1) & ~_ahead(word, 1))
    # One group of a UUID in fifty has no digit.
    pair = hexadecimal & _ahead(hexadecimal, 1)
    slot = digit | (_behind(dash, 1) & pair & _ahead(pair, 2) & _ahead(dash, 4))
    for neighbour in (_behind, _ahead):
        unbroken = word
        for distance in (1, 2, 4, 8, 16, 32):
            slot |= neighbour(slot, distance) & unbroken
            unbroken = unbroken & neighbour(unbroken, distance)
    return slot


def looks_random(length: Count, capitals: Count, humps: Count, digits: Count) -> Flags:
    """Whether a run of base64's characters is no name or path. A hump is a capital after a small letter."""
    return np.asarray(
        (length >= TOKEN_CHARS) & (capitals * 4 >= length) & (humps > 0) & (humps + digits >= 4)
    )


def _token_bytes(data: Bytes) -> Bits:
    """Base64 holds punctuation, which would give nearly every line a shape of its own."""
    capital, small, digit = _bits(data - ord("A") < 26), _bits(data - ord("a") < 26), _bits(_is_digit(data))
    inside = capital | small | digit
    for mark in b"+/_-":
        inside |= _bits(data == mark)
    hump, long = capital & _behind(small, 1), inside
    for distance in (1, 2, 4, 8):
        long = long & _ahead(long, distance)
    if not (long & (hump | _ahead(hump, 15))).any():
        return np.zeros_like(inside)
    edges = np.flatnonzero(_flags(inside ^ _behind(inside, 1))).reshape(-1, 2)
    edges = edges[edges[:, 1] - edges[:, 0] >= TOKEN_CHARS]
    counts = (np.diff(_set_before(bits, edges))[:, 0] for bits in (capital, hump, digit))
    ends = edges[looks_random(edges[:, 1] - edges[:, 0], *counts)].ravel()
    return _bits(np.repeat(np.arange(len(ends) + 1) % 2 > 0, np.diff(ends, prepend=0, append=len(data))))


def _set_before(bits: Bits, positions: Ints) -> Ints:
    """How many bits are set before each position."""
    words, within = positions >> 6, positions & 63
    through = np.cumsum(np.bitwise_count(bits), dtype=np.int64)
    return np.asarray(through[words] - np.bitwise_count(bits[words] >> within.astype(np.uint64)))


def _flags(bits: Bits) -> Flags:
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool)


def _bits(flags: Flags) -> Bits:
    return np.packbits(flags, bitorder="little").view("<u8")


def _behind(bits: Bits, distance: int) -> Bits:
    """For each byte, the bit of the byte this far before it."""
    moved: Bits = bits << np.uint64(distance)
    moved[1:] |= bits[:-1] >> np.uint64(64 - distance)
    return moved


def _ahead(bits: Bits, distance: int) -> Bits:
    moved: Bits = bits >> np.uint64(distance)
    moved[:-1] |= bits[1:] << np.uint64(64 - distance)
    return moved


def runs(values: Ints) -> Ints:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.diff(values, prepend=values[:1] - 1))

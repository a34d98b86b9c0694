"""Reduces many lines at once to their shapes, and reads the parts that the shapes leave out.

A slot is a run of letters and digits that holds a digit. A line's shape has "0" for each slot. Lines of
one shape have the same fields in the same slots, so one of them is parsed and the rest are only indexed.
"""

from bisect import bisect_right
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_PADDING = 32  # lets a read run past the last line
_KEY_BYTES = 12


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


class Shaped:
    """Whole lines, each ending in a newline."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._bytes = np.frombuffer(data + bytes(_PADDING), np.uint8)
        variable = _slot_bytes(self._bytes)
        first = variable.copy()
        first[1:] &= ~variable[:-1]
        self._slots = np.flatnonzero(first)
        self.bounds = np.concatenate(([0], np.flatnonzero(self._bytes == ord("\n")) + 1))
        self.first_slot = np.searchsorted(self._slots, self.bounds)
        marked = self._bytes * ~variable
        marked[self._slots] = ord("0")
        self.shapes = marked.tobytes().translate(None, b"\0").split(b"\n")[:-1]

    def line(self, index: int) -> Line:
        start, end = self.bounds[index : index + 2].tolist()
        slots = self._slots[self.first_slot[index] : self.first_slot[index + 1]] - start
        return Line(self._data[start : end - 1], slots.tolist())

    def number(self, slots: Ints, place: Place) -> tuple[Floats, Ints]:
        """The number at a place counted from each of these slots, and how many digits it has."""
        at = self._slots[slots + place.slot] + place.offset
        value, digits = np.zeros(len(at)), np.zeros(len(at), np.int64)
        running = np.ones(len(at), bool)
        for step in range(place.width):
            digit = self._bytes[step:].take(at, mode="clip") - ord("0")
            running &= digit < 10
            if running.all():
                value *= 10
                value += digit
            elif running.any():
                value = np.where(running, value * 10 + digit, value)
            else:
                break
            digits += running
        return value, digits

    def byte(self, slots: Ints, offsets: Ints) -> NDArray[np.uint8]:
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


def _is_digit(data: NDArray[np.uint8]) -> Flags:
    return data - ord("0") < 10


def _is_letter(data: NDArray[np.uint8]) -> Flags:
    return (data | 32) - ord("a") < 26


def _slot_bytes(data: NDArray[np.uint8]) -> Flags:
    digit = _is_digit(data)
    word = digit | _is_letter(data)
    # The Z that ends a time stays in the shape, since it says that the time is in UTC.
    word[1:-1] &= ~((data[1:-1] == ord("Z")) & digit[:-2] & ~word[2:])
    return _spread(digit, word, "little") | _spread(digit, word, "big")


def _spread(seeds: Flags, runs: Flags, order: Literal["little", "big"]) -> Flags:
    """Extend each seed to one end of its run: as bits of an integer, an addition's carry does that."""
    packed = np.packbits(runs, bitorder=order).tobytes()
    run = int.from_bytes(packed, order)
    seed = int.from_bytes(np.packbits(seeds, bitorder=order).tobytes(), order)
    spread = (((run + seed) ^ run | seed) & run).to_bytes(len(packed), order)
    return np.unpackbits(np.frombuffer(spread, np.uint8), count=len(runs), bitorder=order).view(bool)

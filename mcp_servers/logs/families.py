"""Keeps the number of shapes small when values are made of letters alone, as names and tokens can be.

Shapes with the same punctuation are a family. Once a family is large, the words that vary most are ignored.
"""

import string
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from operator import itemgetter
from typing import NamedTuple

_LETTERS = string.ascii_letters.encode()
_WORDS_ONLY = bytes(byte if byte in _LETTERS else ord(" ") for byte in range(256))
_LARGE = 128
_LEAST_VARIETY = 6
_LEAST_VARIETY_IN_ERRORS = 48
_BAD_WORDS = frozenset(
    spelling.encode()
    for word in "e f err error errors fatal crit critical severe panic warn warning fail failed failure "  # noqa: SIM905
    "exception refused denied timeout timed unavailable unreachable cannot unable killed exhausted".split()
    for spelling in (word, word.upper(), word.title())
) - {b"e", b"f", b"F", b"E"}

Words = Sequence[bytes]
_Family = tuple[bytes, int, bool]


class _Rule(NamedTuple):
    keep: Callable[[Words], Words]
    ignored: list[int]


class Families:
    def __init__(self) -> None:
        self._members: defaultdict[_Family, list[Words]] = defaultdict(list)
        self._naming: defaultdict[_Family, set[int]] = defaultdict(set)
        self._rules: dict[_Family, _Rule] = {}

    def sounds_bad(self, shape: bytes) -> bool:
        return _split(shape)[0][2]

    def reduce(self, shape: bytes) -> tuple[bytes, Collection[str]]:
        """What stands for this shape and its like, and the words of it that are ignored."""
        family, words = _split(shape)
        if not (rule := self._rules.get(family)):
            return shape, ()
        key = b"\n%b\n%d%b" % (family[0], family[2], b" ".join(rule.keep(words)))
        return key, [words[column].decode() for column in rule.ignored]

    def note(self, shape: bytes, names: str) -> None:
        """Count a new shape. The words in `names` say whose line it is, or when, and are never ignored."""
        family, words = _split(shape)
        members = self._members[family]
        members.append(words)
        naming = set(names.encode().translate(_WORDS_ONLY).split())
        self._naming[family].update(column for column, word in enumerate(words) if word in naming)
        if len(members) >= _LARGE and len(members).bit_count() == 1:
            least = _LEAST_VARIETY_IN_ERRORS if family[2] else _LEAST_VARIETY
            if ignored := _varying_columns(members, self._naming[family], least):
                kept = [column for column in range(len(words)) if column not in ignored]
                self._rules[family] = _Rule(itemgetter(*kept, kept[0]), ignored)
                del self._members[family]


def _split(shape: bytes) -> tuple[_Family, Words]:
    words = shape.translate(_WORDS_ONLY).split()
    return (shape.translate(None, _LETTERS), len(words), not _BAD_WORDS.isdisjoint(words)), words


def _varying_columns(members: list[Words], naming: set[int], least: int) -> list[int]:
    """The fewest columns whose removal makes most members alike. Empty if that takes too many."""
    columns = dict(enumerate(zip(*members, strict=True)))
    variety = {index: len(set(column)) for index, column in columns.items() if index not in naming}
    ignored = []
    for index in sorted(variety, key=lambda index: -variety[index])[: min(len(columns) // 2, 32)]:
        if variety[index] < least:
            break
        ignored.append(index)
        del columns[index]
        if len(set(zip(*columns.values(), strict=True))) <= len(members) // 4:
            return ignored
    return []

"""Keeps the number of shapes small when values are made of letters alone, as names and tokens can be.

Shapes with the same punctuation are a family. Once a family is large, the words that vary most are ignored.
"""

import string
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import itemgetter, not_
from typing import NamedTuple

_LETTERS = string.ascii_letters.encode()
_WORDS_ONLY = bytes(byte if byte in _LETTERS + b"\n" else ord(" ") for byte in range(256))
_LARGE = 64
_PROSE = 1024
"""A family this large is free text. Unless it sounds bad, nearly all of its words may be ignored."""
_LEAST_VARIETY = 6
_LEAST_VARIETY_IN_ERRORS = 48
_BAD_WORDS = frozenset(
    spelling.encode()
    for word in (
        *(
            "err",
            "error",
            "fatal",
            "crit",
            "critical",
            "severe",
            "panic",
            "warn",
            "warning",
            "fail",
            "failed",
        ),
        *("failure", "exception", "refused", "denied", "timeout", "timed", "unavailable", "cannot", "unable"),
    )
    for spelling in (word, word.upper(), word.title())
)

Words = Sequence[bytes]
Family = tuple[bytes, int, bool]
"""Punctuation, the number of words, and whether they sound bad."""


class _Rule(NamedTuple):
    keep: Callable[[Words], Hashable]
    ignored: list[int]


def split(shapes: Sequence[bytes]) -> Iterator[tuple[Family, Words]]:
    text = b"\n".join(shapes)
    words = list(map(bytes.split, text.translate(_WORDS_ONLY).split(b"\n")))
    punctuation = text.translate(None, _LETTERS).split(b"\n")
    sound_bad = map(not_, map(_BAD_WORDS.isdisjoint, words))
    return zip(zip(punctuation, map(len, words), sound_bad, strict=True), words, strict=True)


class Families:
    def __init__(self) -> None:
        self._members: defaultdict[Family, list[Words]] = defaultdict(list)
        self._naming: defaultdict[Family, set[int]] = defaultdict(set)
        self._rules: dict[Family, _Rule] = {}

    def key(self, family: Family, words: Words) -> Hashable | None:
        """What stands for a shape and its like. None while its family is small."""
        return (family, rule.keep(words)) if (rule := self._rules.get(family)) else None

    def ignored(self, family: Family, words: Words) -> list[str]:
        return [words[column].decode() for column in self._rules[family].ignored]

    def note(self, family: Family, words: Words, names: str) -> None:
        """Count a new shape. The words in `names` say whose line it is, or when, and are never ignored."""
        members = self._members[family]
        members.append(words)
        naming = set(names.encode().translate(_WORDS_ONLY).split())
        self._naming[family].update(column for column, word in enumerate(words) if word in naming)
        if len(members) >= _LARGE and len(members).bit_count() == 1:
            least = _LEAST_VARIETY_IN_ERRORS if family[2] else _LEAST_VARIETY
            most = len(words) - 1 if len(members) >= _PROSE and not family[2] else len(words) // 2
            if ignored := _varying_columns(members, self._naming[family], least, most):
                kept = [column for column in range(len(words)) if column not in ignored]
                self._rules[family] = _Rule(itemgetter(*kept), ignored)
                del self._members[family]


def _varying_columns(members: list[Words], naming: set[int], least: int, most: int) -> list[int]:
    """The fewest columns whose removal makes most members alike. Empty if that takes too many."""
    columns = dict(enumerate(zip(*members, strict=True)))
    variety = {index: len(set(column)) for index, column in columns.items() if index not in naming}
    ignored = []
    for index in sorted(variety, key=lambda index: -variety[index])[: min(most, 32)]:
        if variety[index] < least:
            break
        ignored.append(index)
        del columns[index]
        if len(set(zip(*columns.values(), strict=True))) <= len(members) // 4:
            return ignored
    return []

"""Finds the common shapes in a sample of lines, as phrases that a store can search for."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

LineShape = tuple[str, ...]
"""The phrases that its lines share, in order. A shape with none is that of lines without a word."""

_COMMON = 3
_MOST_PHRASES = 12
_READ_CHARS = 600
_KEPT_SHARE = 0.6
# A search engine keeps a word whole across . : ' and _, so a phrase must not end at one of them.
_WORD = re.compile(r"\w+(?:[.:,;'’]\w+)*")
_HEX = re.compile(r"(?i)[a-f]{4,}")
_STATUS = re.compile(r'(?i)(?:HTTP/([\d.]+)\\?"? |(?:status|code)\w{0,5}\\?"?[ =:]{1,2}\\?"?)([1-5]\d\d)\b')


def common_shapes(lines: Sequence[str]) -> list[LineShape]:
    """The narrowest first. A rare line gets no shape, so that it is later fetched as it is."""
    parsed = [(line, _words(line)) for line in lines]
    seen = Counter((len(words), at, word[0]) for _, words in parsed for at, (word, _) in enumerate(words))
    shapes = Counter[LineShape]()
    for line, words in parsed:
        kept = [fixed and seen[len(words), at, word[0]] >= _COMMON for at, (word, fixed) in enumerate(words)]
        if not _WORD.search(line):
            shapes[()] += 1
        elif any(kept) and sum(kept) >= _KEPT_SHARE * sum(fixed for _, fixed in words):
            runs = groupby(zip(kept, (word for word, _ in words), strict=True), lambda pair: pair[0])
            stretches = [[word for _, word in run] for is_kept, run in runs if is_kept]
            shapes[tuple(line[run[0].start() : run[-1].end()] for run in stretches[:_MOST_PHRASES])] += 1
    return narrowest_first([shape for shape, count in shapes.items() if count >= _COMMON])


def narrowest_first(shapes: Sequence[LineShape]) -> list[LineShape]:
    return sorted(shapes, key=lambda shape: (-sum(map(len, shape)), shape))


def overlap(shape: LineShape, narrower: LineShape) -> bool:
    """Whether a line could well have both shapes: most words of the first are in the second."""
    own, other = (set(_WORD.findall(" ".join(one).lower())) for one in (shape, narrower))
    return 2 * len(own & other) > len(own)


def has_server_error(line: str) -> bool:
    return bool((status := _STATUS.search(line, 0, _READ_CHARS)) and status[2].startswith("5"))


def _words(line: str) -> list[tuple[re.Match[str], bool]]:
    """Each word, and whether it could be fixed text. Of numbers only an HTTP status is."""
    statuses = {found.start(group) for found in _STATUS.finditer(line, 0, _READ_CHARS) for group in (1, 2)}
    words = list(_WORD.finditer(line, 0, _READ_CHARS))[: -1 if len(line) > _READ_CHARS else None]
    return [
        (word, word.start() in statuses or not (any(map(str.isdigit, word[0])) or _HEX.fullmatch(word[0])))
        for word in words
    ]

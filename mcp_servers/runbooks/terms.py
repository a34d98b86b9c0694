"""Turns text into search terms."""

import re
from functools import lru_cache

import Stemmer

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_WORD = re.compile(r"\w+")
_stem = Stemmer.Stemmer("english", 0).stemWord

STOP = set(
    """a about after again all an and any are as at be been being but by can could did do does for from get getting
    going got had has have how i if in is it its keep keeps me my no not of on or our s so some t that the their them
    there these they this to us was we were what when where which who why will with would you wrong happening
    happened issue problem broken help investigate incident something anything everything please since""".split()
)


@lru_cache(maxsize=1 << 16)
def word_terms(word: str) -> tuple[str, ...]:
    parts = [word.lower(), *(part.lower() for part in _PART.findall(word))]
    return tuple(dict.fromkeys(_stem(part) for part in parts if part not in STOP))


def terms(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) for term in word_terms(word)]

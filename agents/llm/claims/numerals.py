"""Amounts that are written in words."""

import re

_WORDS = """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred"""
_NUMBERS = dict(zip(_WORDS.split(), [*range(2, 20), *range(20, 101, 10)], strict=True))
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_PHRASES = {
    "twice": "about 2 times",
    "doubled": "rose about 2x",
    "tripled": "rose about 3x",
    "quadrupled": "rose about 4x",
    "halved": "fell about 2x",
    "an hour": "about 1 hour",
}
_FORMS = (
    r"(?:(?:about|around|roughly|approximately|nearly|almost|close to) )?"
    rf"(?:(?P<parts>a|one|two|three|four)[ -]|(?=half))(?P<fraction>{'|'.join(_FRACTIONS)})s?"
    r"(?![ -](?:party|column|field|time|attempt|try|line|replica))",
    rf"(?P<number>{'|'.join(_NUMBERS)})(?:-(?P<ones>one|{'|'.join([*_NUMBERS][:8])})\b)?(?P<fold>fold)?",
    rf"(?P<phrase>{'|'.join(_PHRASES)})",
)
_AMOUNT = re.compile(
    rf"(?<![\w-])(?P<bound>(?:more than|less than|over|under|at least) )?(?:{'|'.join(_FORMS)})(?!\w)",
    re.IGNORECASE | re.ASCII,
)


def in_digits(text: str) -> str:
    return _AMOUNT.sub(_digits, text)


def _digits(match: re.Match[str]) -> str:
    said = {name: word.lower() for name, word in match.groupdict().items() if word}
    bound = said.get("bound", "")
    if "fraction" in said:
        share = _NUMBERS.get(said.get("parts", ""), 1) / _FRACTIONS[said["fraction"]]
        return f"{bound or 'roughly '}{share:.0%}"
    if "number" in said:
        ones = _NUMBERS.get(said["ones"], 1) if "ones" in said else 0
        return f"{bound}{_NUMBERS[said['number']] + ones}{said.get('fold', '')}"
    phrase = _PHRASES[said["phrase"]]
    return phrase.replace("about ", bound) if bound else phrase

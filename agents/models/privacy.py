"""Stable stand-ins for e-mail addresses and card numbers, which a model has no need to see."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

_EMAIL = r"(?<![\w.+%-])[\w.+%-]{1,64}(?:@|%40)(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}(?![^\W_])"
_GROUPS = r"(?P<gap>[ -])\d{4,6}(?P=gap)\d{4,5}(?:(?P=gap)\d{4})?"
_CARD = rf"(?<![^\W_])(?<!\d\.)[2-6]\d{{3}}(?:\d{{9,15}}|{_GROUPS})(?![^\W_])"
_PERSONAL = re.compile(rf"(?P<email>{_EMAIL})|(?P<card>{_CARD})")
_STAND_IN = re.compile(r"<?\b((?:email|card)-\d+)\b>?")


class Pseudonyms:
    """One value has one stand-in throughout an investigation, so that a model can still follow it."""

    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}
        self._originals: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def hide(self, text: str) -> str:
        return _PERSONAL.sub(self._stand_in, text)

    def restore(self, text: str) -> str:
        return _STAND_IN.sub(lambda match: self._originals.get(match[1], match[0]), text)

    def _stand_in(self, match: re.Match[str]) -> str:
        kind = "email" if match["email"] else "card"
        value = match[0].lower().replace("%40", "@") if kind == "email" else re.sub(r"\D", "", match[0])
        if kind == "card" and not _passes_luhn(value):
            return match[0]
        if value not in self._stand_ins:
            self._counts[kind] += 1
            self._stand_ins[value] = f"{kind}-{self._counts[kind]}"
            self._originals[self._stand_ins[value]] = match[0]
        return f"<{self._stand_ins[value]}>"


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON data with every string value changed. Signed reasoning must stay as it is."""
    if isinstance(value, dict):
        return {k: v if k == "reasoningContent" else map_strings(v, change) for k, v in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(number, 10)) for number in doubled) % 10 == 0

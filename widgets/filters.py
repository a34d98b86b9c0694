"""ASCII mode: the last step before the terminal, so that no widget needs to know of it."""

import re
import unicodedata

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_LOOKALIKES = {
    "╭╮╰╯└├┤┬": "+",
    "─–—": "-",
    "│": "|",
    "┄·░": ".",
    "┊": ":",
    "…": "~",
    "▌→": ">",
    "▼": "v",
    "▲▇": "^",
    "◆█": "#",
    "×": "x",
    "▁▂": "_",
    "▃▄": "-",
    "▅▆": "=",
    "‘’": "'",
    "“”": '"',
}
_TABLE = {sign: plain for signs, plain in _LOOKALIKES.items() for sign in signs}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(_NOT_ASCII.sub(_replacement, text), style) for text, style, _ in segments]


def _replacement(match: re.Match[str]) -> str:
    """As wide as what it replaces, so that frames stay straight."""
    sign = match[0]
    if sign in _TABLE:
        return _TABLE[sign]
    unaccented, width = unicodedata.normalize("NFD", sign)[0], cell_len(sign)
    return unaccented if unaccented.isascii() and width == 1 else "?" * width

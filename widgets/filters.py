"""The last steps before the terminal, so that no widget needs to know of them."""

import re
import unicodedata
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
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


class TerseFilter(LineFilter):
    """Leaves the terminal's default colours unsaid: naming them is a third of what a frame costs."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style and _terse(style)) for text, style, _ in segments]


@lru_cache(1024)
def _terse(style: Style) -> Style:
    colours = (
        None if colour is None or colour.is_default else colour for colour in (style.color, style.bgcolor)
    )
    return style.without_color + Style.from_color(*colours)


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

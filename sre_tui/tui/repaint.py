"""Drops from Textual's output whatever the terminal already shows.

Textual repaints a whole pane for a new word and the whole screen for a new layout, which a slow link feels.
"""

import re
from functools import cache

from rich.cells import cell_len

_MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
_RUN = re.compile(r"\x1b\[([\d;]+)m([^\x1b]*)\x1b\[0m|([^\x1b]+)")
_STRETCH = re.compile(r"( {6,}|─{4,})")  # longer than the move that would skip it
_INK_ONLY = re.compile(r"(?:(?:[123]|[39][0-7])(?:;|$))*")  # weight, slant and colour, which no blank shows

_Cell = tuple[str, str]


class _Pen:
    """Writes runs, leaving out the moves and styles that are already in force."""

    def __init__(self) -> None:
        self._sent: list[str] = []
        self._style, self._row, self._column = "", 0, 0

    def write(self, row: int, column: int, style: str, words: str) -> None:
        if row != self._row:
            self._sent.append(f"\x1b[{row}H" if column == 1 else f"\x1b[{row};{column}H")
        elif column != self._column:
            self._sent.append(f"\x1b[{column}G")
        if words.strip(" ") or not (_is_ink_only(style) and _is_ink_only(self._style)):
            self._use(style)
        self._sent.append(words)
        self._row, self._column = row, column + len(words)

    def write_as_given(self, row: int, column: int, text: str) -> None:
        self._use("")
        self._sent.append(f"\x1b[{row};{column}H{text}")
        self._row = 0

    def finish(self) -> str:
        self._use("")
        return "".join(self._sent)

    def _use(self, style: str) -> None:
        if style != self._style:
            self._sent.append(f"\x1b[0;{style}m" if style and self._style else f"\x1b[{style}m")
            self._style = style


class Repaint:
    def __init__(self) -> None:
        self._rows: dict[int, list[_Cell | None]] = {}

    def forget(self) -> None:
        """After a resize or a suspension, nothing is known of the screen."""
        self._rows = {}

    def trim(self, output: str) -> str:
        opening, *pieces = _MOVE.split(output)
        pen = _Pen()
        for row, column, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            self._paint(pen, int(row), int(column), text.rstrip("\n"))
        return opening + pen.finish()

    def _paint(self, pen: _Pen, row: int, column: int, text: str) -> None:
        runs = [(style, styled or plain) for style, styled, plain in _RUN.findall(text)]
        if _RUN.sub("", text) or not all(_one_cell_each(words) for _, words in runs):
            self._rows.pop(row, None)
            pen.write_as_given(row, column, text)
            return
        known = self._rows.setdefault(row, [])
        for style, run in runs:
            blank = ("" if _is_ink_only(style) else style, " ")
            for words in filter(None, _STRETCH.split(run)):
                end = column + len(words)
                known += [None] * (end - len(known))
                cells: list[_Cell | None] = [blank if sign == " " else (style, sign) for sign in words]
                if known[column:end] != cells:
                    changed = [x for x, cell in enumerate(cells) if known[column + x] != cell]
                    # Words are sent whole; of blanks and rules, only the part that differs.
                    first, last = (changed[0], changed[-1]) if len(set(words)) == 1 else (0, len(words))
                    pen.write(row, column + first, style, words[first : last + 1])
                    known[column:end] = cells
                column = end


@cache
def _is_ink_only(style: str) -> bool:
    return _INK_ONLY.fullmatch(style) is not None


def _one_cell_each(text: str) -> bool:
    return text.isprintable() and (text.isascii() or all(cell_len(sign) == 1 for sign in set(text)))

"""Drops from Textual's output whatever the terminal already shows.

Textual repaints a whole pane for a new word and the whole screen for a new layout, which a slow link feels.
"""

import re

from rich.cells import cell_len

_MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
_RUN = re.compile(r"\x1b\[([\d;]+)m([^\x1b]*)\x1b\[0m|([^\x1b]+)")
_LONG_BLANK = re.compile(r"( {8,})")  # longer than the move that would skip it

_Cell = tuple[str, str]


class Repaint:
    def __init__(self) -> None:
        self._rows: dict[int, list[_Cell | None]] = {}

    def forget(self) -> None:
        """After a resize or a suspension, nothing is known of the screen."""
        self._rows = {}

    def trim(self, output: str) -> str:
        opening, *pieces = _MOVE.split(output)
        placed = zip(map(int, pieces[::3]), map(int, pieces[1::3]), pieces[2::3], strict=True)
        return opening + "".join(
            self._changes(row, column, text.rstrip("\n")) for row, column, text in placed
        )

    def _changes(self, row: int, column: int, text: str) -> str:
        runs = [(style, styled or plain) for style, styled, plain in _RUN.findall(text)]
        if _RUN.sub("", text) or not all(_one_cell_each(words) for _, words in runs):
            self._rows.pop(row, None)
            return f"\x1b[{row};{column}H{text}"
        known, sent, cursor = self._rows.setdefault(row, []), [], None
        for style, run in runs:
            for words in filter(None, _LONG_BLANK.split(run)):
                end = column + len(words)
                known += [None] * (end - len(known))
                cells: list[_Cell | None] = [(style, sign) for sign in words]
                if known[column:end] != cells:
                    known[column:end] = cells
                    sent.append("" if cursor == column else f"\x1b[{row};{column}H")
                    sent.append(f"\x1b[{style}m{words}\x1b[m" if style else words)
                    cursor = end
                column = end
        return "".join(sent)


def _one_cell_each(text: str) -> bool:
    return text.isprintable() and (text.isascii() or all(cell_len(sign) == 1 for sign in set(text)))

"""The log viewer. It asks its source only for the lines in sight."""

import re
from collections.abc import Callable
from typing import Protocol

from rich.text import Text

from mcp_servers.evidence import Finding
from widgets.canvas import FRAME_HEIGHT
from widgets.pane import Pane
from widgets.rows import LazyRows, Row
from widgets.text import BAD, CITATION, QUIET, STRONG, WARN, styled

_PAN_COLUMNS = 16
_SEVERE = re.compile(r"\b(?:ERROR|FATAL|CRITICAL|PANIC|[Ee]rror|[Ff]atal|panic)\b")
_WARNING = re.compile(r"\b(?:WARN(?:ING)?|[Ww]arn(?:ing)?)\b")


class LineSource(Protocol):
    first_number: int | None
    """The number of line 0 in the file, when known."""

    def __len__(self) -> int: ...

    def line(self, index: int) -> str:
        """Masked."""

    def find(self, phrase: str, start: int, step: int, stopped: Callable[[], bool]) -> int | None:
        """The nearest line after (`step` 1) or before (-1) `start` with the phrase in any case, wrapping."""


class ContextLines:
    """The lines that a finding carries with it."""

    def __init__(self, finding: Finding) -> None:
        excerpt = finding.excerpt.splitlines() or [""]
        self._lines = [*finding.before, *excerpt, *finding.after]
        self.cited = range(len(finding.before), len(finding.before) + len(excerpt))
        self.first_number = finding.line - len(finding.before) if finding.line else None

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, index: int) -> str:
        return self._lines[index]

    def find(self, phrase: str, start: int, step: int, stopped: Callable[[], bool]) -> int | None:
        order = ((start + step * distance) % len(self) for distance in range(1, len(self) + 1))
        return next((index for index in order if phrase.lower() in self._lines[index].lower()), None)


class LogPane(Pane):
    def __init__(self, title: str, source: LineSource, cited: range) -> None:
        super().__init__(title)
        self.source, self._cited = source, cited
        self.phrase = ""
        self._panned = 0

    def on_resize(self) -> None:
        self.centre(self.cursor)

    def show_source(self, source: LineSource, cited: range, status: Text) -> None:
        """Show other lines around the same cited ones, keeping the reader's place."""
        place = self.cursor - self._cited.start if len(self.rows) else 0
        self.source, self._cited = source, cited
        self.show(LazyRows(range(len(source)), self._row), status)
        self.centre(cited.start + place)

    def action_sideways(self, step: int) -> None:
        """Pan past the times and thread names that fill a narrow screen. The selected line stays whole."""
        self._panned = max(self._panned + step * _PAN_COLUMNS, 0)
        self.redraw()

    def centre(self, index: int) -> None:
        self.select(index, context=max(self.size.height - FRAME_HEIGHT - 2, 0) // 2)

    def _row(self, index: int) -> Row:
        cited = index in self._cited
        line = self.source.line(index)
        text = styled((line, STRONG if cited else ""))
        text.highlight_regex(_SEVERE, BAD)
        text.highlight_regex(_WARNING, WARN)
        if self.phrase:
            text.highlight_words([self.phrase], f"reverse {WARN}", case_sensitive=False)
        if self._panned and index != self.cursor:
            text = styled(("…", QUIET), text[self._panned :] if self._panned < len(text) else "")
        first = self.source.first_number
        label = "" if first is None else str(first + index).rjust(len(str(first + len(self.source))))
        lead = styled((f"{label}> ", f"{STRONG} {CITATION}") if cited else (f"{label}  ", QUIET))
        return Row(text, lead, folds=True, subject=line)

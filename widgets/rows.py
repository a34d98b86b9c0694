"""The unit that every pane draws, and how it is fitted to a width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from rich.console import Console
from rich.text import Text

from widgets.text import QUIET, styled

T = TypeVar("T")

CONSOLE = Console(color_system=None)
"""Rich asks for one to wrap and render text. Nothing is printed on it."""


@dataclass(frozen=True)
class Row:
    """An item of one or more lines."""

    text: Text = field(default_factory=Text)
    lead: Text = field(default_factory=Text)
    """A label before the first line. The other lines hang beside it."""
    tail: Text = field(default_factory=Text)
    """Follows the text, and stays when the text is cut."""
    folds: bool = False
    """Whether it may be cut short when room is scarce."""
    citations: tuple[str, ...] = ()
    subject: object = None
    """What Enter acts on, when that is not a citation."""
    brief: Text | None = None
    """Stands in for a text that would be cut to one line."""
    flush: bool = False
    """Whether the tail stands at the right edge, in a column with those of other rows."""

    @property
    def plain(self) -> str:
        return f"{self.lead.plain}{self.text.plain} {self.tail.plain}".strip()

    def lines(self, width: int, limit: int | None = None, selected: str | None = None) -> list[Text]:
        """Wrap to `width`, in at most `limit` lines if it folds, marking the `selected` citation."""
        lead, text, tail = self.lead.copy(), self.text.copy(), self.tail.copy()
        if selected:
            _mark(selected, lead, text, tail)
        if lead.cell_len > width // 2:
            lead, text = Text(), lead + text
        room = max(width - lead.cell_len, 2)
        if "\n" not in text.plain and (whole := _joined(text, tail)).cell_len <= room:
            lines = [whole]
        elif self.folds and limit:
            lines = _folded(self.brief if self.brief and limit == 1 else text, tail, room, limit)
        else:
            lines = _wrapped(text, tail, room)
        if self.flush and tail and lines[-1].plain.endswith(tail.plain):
            start = len(lines[-1]) - len(tail)
            words, ending = lines[-1].divide([start]) if start else (Text(), lines[-1])
            lines[-1] = Text.assemble(words, " " * (room - lines[-1].cell_len), ending)
        margin = Text(" " * lead.cell_len)
        return [(margin if place else lead) + line for place, line in enumerate(lines)]


def labelled(label: str, text: str, width: int = 11) -> Row:
    return Row(styled(text), styled((f"{label} ".ljust(width), QUIET)), subject=text)


def _joined(text: Text, tail: Text) -> Text:
    return Text(" ").join(part for part in (text, tail) if part)


def _wrapped(text: Text, tail: Text, room: int) -> list[Text]:
    *lines, last = text.wrap(CONSOLE, room)
    last.rstrip()
    if (ending := _joined(last, tail)).cell_len <= room:
        return [*lines, ending]
    return [*lines, last, *tail.wrap(CONSOLE, room)]


def _folded(text: Text, tail: Text, room: int, limit: int) -> list[Text]:
    text = text[: room * (limit + 1)]
    lines = _wrapped(text, tail, room) if limit > 1 else []
    if 0 < len(lines) <= limit:
        return lines
    kept, shown = lines[: limit - 1], 0
    for line in kept:
        words = line.plain.strip()
        shown = text.plain.find(words, shown) + len(words) if words in text.plain else len(text)
    if kept:
        shown = len(text) - len(text.plain[shown:].lstrip())
    last = text[shown:] if shown < len(text) else Text()
    last.plain = last.plain.replace("\n", " ")
    if tail.cell_len > (most := max(room // 4, 12)) and (end := tail.plain.rfind(" ", 0, most + 1)) > 0:
        tail = tail[:end]  # the first citations stand for the rest
    tail.truncate(room // 2, overflow="ellipsis")
    last.truncate(max(room - (tail.cell_len + 1 if tail else 0), 1), overflow="ellipsis")
    return [*kept, _joined(last, tail)]


def _mark(citation: str, lead: Text, text: Text, tail: Text) -> None:
    for part, needle in ((tail, f"[{citation}]"), (text, f"[{citation}]"), (lead, citation)):
        if (start := part.plain.find(needle)) >= 0:
            return part.stylize("reverse", start, start + len(needle))
    return None


class Rows(Protocol):
    """A list of rows, or anything that makes them on demand."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Row: ...


class LazyRows(Generic[T]):
    """Draws an item only when it is looked at, so a long list costs no more than a short one."""

    def __init__(self, items: Sequence[T], draw: Callable[[T], Row]) -> None:
        self._items, self._draw = items, draw

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int, /) -> Row:
        return self._draw(self._items[index])

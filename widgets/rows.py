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
        whole = Text(" ").join(part for part in (text, tail) if part)
        if whole.cell_len <= room and "\n" not in whole.plain:
            return [lead + whole]
        if self.folds and limit:
            lines = _folded(text, tail, whole, room, limit)
        else:
            lines = list(whole.wrap(CONSOLE, room))
        margin = Text(" " * lead.cell_len)
        return [(margin if place else lead) + line for place, line in enumerate(lines)]


def labelled(label: str, text: str, width: int = 11) -> Row:
    return Row(styled(text), styled((f"{label} ".ljust(width), QUIET)), subject=text)


def _folded(text: Text, tail: Text, whole: Text, room: int, limit: int) -> list[Text]:
    lines = list(whole[: room * (limit + 1)].wrap(CONSOLE, room)) if limit > 1 else []
    if 0 < len(lines) <= limit and len(whole) <= room * (limit + 1):
        return lines
    kept = lines[: limit - 1]
    shown = 0
    for line in kept:
        words = line.plain.strip()
        shown = whole.plain.find(words, shown) + len(words)
    rest = text.plain[shown:]
    shown += len(rest) - len(rest.lstrip())
    last = text[shown : shown + room + 1] if shown < len(text) else Text()
    last.plain = last.plain.replace("\n", " ")
    tail.truncate(room // 2, overflow="ellipsis")
    last.truncate(max(room - (tail.cell_len + 1 if tail else 0), 1), overflow="ellipsis")
    return [*kept, Text(" ").join(part for part in (last, tail) if part)]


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

"""A framed list of rows with a cursor. It lays out only the rows in sight."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from widgets.canvas import FRAME_HEIGHT, FRAME_WIDTH, Canvas, framed
from widgets.rows import Row, Rows
from widgets.text import ACCENT


class Pane(Canvas, can_focus=True):
    # Priority bindings run in the order typed, even when a slow link delivers keys in one burst.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, priority=True)
        for keys, action in {
            "down,j": "move(1)",
            "up,k": "move(-1)",
            "pagedown,ctrl+d": "page(1)",
            "pageup,ctrl+u": "page(-1)",
            "home,g": "jump(0)",
            "end,G": "jump(-1)",
            "right": "sideways(1)",
            "left": "sideways(-1)",
        }.items()
    ]

    class Chosen(Message):
        """The selected row was double-clicked."""

    class Moved(Message):
        """Another row was selected."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.title = title
        self.status = Text()
        self.rows: Rows = []
        self.cursor = 0
        self.unfolded = False
        """Whether every row is shown whole."""
        self.always_active = False
        """Whether the cursor shows without the focus, for a list under an input."""
        self._top = 0
        self._skipped = 0  # lines scrolled out of a row that is taller than the pane
        self._citation = 0
        self._anchor: int | None = None
        self._shown: list[int] = []  # the row on each line
        self._heights: dict[tuple[int, int, int | None], int] = {}

    def show(self, rows: Rows, status: Text | None = None, anchor: int | None = None) -> None:
        """Replace the content. The `anchor` row is kept at the top, unless the user has moved off it."""
        self.rows, self.status = rows, status or Text()
        self._heights.clear()
        moved_on = anchor != self._anchor
        if anchor is not None and (self.cursor == (self._anchor or 0) or (moved_on and not self.has_focus)):
            self.cursor = self._top = anchor
            if moved_on:
                self._skipped = self._citation = 0
        self._anchor = anchor
        self.cursor = max(min(self.cursor, len(rows) - 1), 0)
        self.redraw()

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.cursor < len(self.rows) else None

    @property
    def citation(self) -> str | None:
        citations = self.row.citations if self.row else ()
        return citations[self._citation % len(citations)] if citations else None

    def select(self, index: int, context: int | None = None) -> None:
        """Move the cursor, and with `context`, scroll to show that many rows above it."""
        self.cursor = max(min(index, len(self.rows) - 1), 0)
        self._skipped = self._citation = 0
        if context is not None:
            self._top = max(self.cursor - context, 0)
        self.redraw()
        self.post_message(self.Moved())

    def height_for(self, width: int, most: int, limit: int | None = 1) -> int:
        """The height, up to `most`, that shows every row, with those that fold cut to `limit` lines."""
        if (width, most, limit) not in self._heights:
            height = FRAME_HEIGHT
            for index in range(len(self.rows)):
                if height >= most:
                    break
                height += len(self.rows[index].lines(width - FRAME_WIDTH, limit))
            self._heights[width, most, limit] = min(height, most)
        return self._heights[width, most, limit]

    def action_move(self, step: int) -> None:
        if not self._scroll_within_row(step):
            blank = 0 < self.cursor + step < len(self.rows) - 1 and not self.rows[self.cursor + step].plain
            self.select(self.cursor + step * (2 if blank else 1))

    def action_page(self, direction: int) -> None:
        if not self._scroll_within_row(direction * (self.size.height - FRAME_HEIGHT)):
            step = direction * max(len(set(self._shown)) - 1, 1)
            self.select(self.cursor + step, context=self.cursor - self._top)

    def action_jump(self, index: int) -> None:
        self.select(index % max(len(self.rows), 1))

    def action_sideways(self, step: int) -> None:
        self._citation += step
        self.redraw()

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.redraw()  # in place of Textual's restyling, which would repaint the whole pane

    def on_click(self, event: events.Click) -> None:
        if 0 < event.y <= len(self._shown):
            self.select(self._shown[event.y - 1] if event.chain == 1 else self.cursor)
            if event.chain == 2:
                self.post_message(self.Chosen())

    def on_mouse_scroll_down(self) -> None:
        self._wheel(3)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-3)

    def draw(self, width: int, height: int) -> list[Text]:
        active = self.always_active or self.screen.focused is self
        body = self._visible(max(width - FRAME_WIDTH, 1), max(height - FRAME_HEIGHT, 1), active)
        cut = len(body) > height - FRAME_HEIGHT or len({index for index, _ in body}) < len(self.rows)
        self._shown = [index for index, _ in body[: height - FRAME_HEIGHT]]
        lines = [
            Text.assemble(("▌", ACCENT) if active and index == self.cursor else " ", line)
            for index, line in body
        ]
        place = f"{self.cursor + 1:,}/{len(self.rows):,}" if cut else ""
        return framed(lines, width, height, self.title, self.status, place, active)

    def _wheel(self, step: int) -> None:
        if not self._scroll_within_row(step):
            self.select(self.cursor + step, context=self.cursor - self._top)

    def _scroll_within_row(self, step: int) -> bool:
        if self.row is None:
            return False
        hidden = len(self.row.lines(self.size.width - FRAME_WIDTH)) - (self.size.height - FRAME_HEIGHT)
        skipped = max(min(self._skipped + step, hidden), 0)
        moved, self._skipped = skipped != self._skipped, skipped
        if moved:
            self.redraw()
        return moved

    def _fold_limit(self, room: int, depth: int) -> int | None:
        """The most lines that each row may take with all of them still in sight."""
        if self.unfolded:
            return None
        if len(self.rows) < depth:
            rows = [self.rows[index] for index in range(len(self.rows))]
            heights = [(len(row.lines(room, depth + 1)), row.folds) for row in rows]
            for limit in (depth, 3, 2):
                if sum(min(height, limit) if folds else height for height, folds in heights) <= depth:
                    return limit
        return 1

    def _visible(self, room: int, depth: int, active: bool) -> list[tuple[int, Text]]:
        count = len(self.rows)
        if not count:
            return []
        limit = self._fold_limit(room, depth)

        def lines(index: int) -> list[tuple[int, Text]]:
            row = self.rows[index]
            if active and index == self.cursor:
                drawn = row.lines(room, None, self.citation)
            else:
                drawn = row.lines(room, limit)
            return [(index, line) for line in drawn]

        self.cursor = top = min(self.cursor, count - 1)
        body = lines(top)
        body = body[max(min(self._skipped, len(body) - depth), 0) :]

        def extend_upwards(first: int) -> None:
            nonlocal top
            while top > first and len(body) + len(above := lines(top - 1)) <= depth:
                body[:0] = above
                top -= 1

        extend_upwards(self._top)
        for index in range(self.cursor + 1, count):
            if len(body) >= depth:
                break
            body += lines(index)
        extend_upwards(0)
        self._top = top
        return body

"""A widget made of lines of text, which repaints only those that changed, and the parts of its frame."""

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from widgets.rows import CONSOLE
from widgets.text import ACCENT, QUIET, STRONG, styled

FRAME_WIDTH = 4
FRAME_HEIGHT = 2


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[list[Segment]] = []
        self._drawn_at = Size()

    def draw(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def redraw(self) -> None:
        before = self._lines
        self._draw_lines()
        for y in range(self.size.height):
            if before[y : y + 1] != self._lines[y : y + 1]:
                self.refresh(Region(0, y, self.size.width, 1))

    def set_height(self, height: int) -> None:
        """Setting a style repaints the screen even when its value is the same."""
        if str(self.styles.height) != str(height):
            self.styles.height = height

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != self.size:
            self._draw_lines()
        strip = Strip(self._lines[y] if y < len(self._lines) else [])
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style).simplify()

    def _draw_lines(self) -> None:
        self._drawn_at = self.size
        lines = self.draw(*self.size) if self.size.area else []
        self._lines = [list(line.render(CONSOLE)) for line in lines]


def spread(left: Text, right: Text, width: int, fill: str = " ", style: str = "") -> Text:
    """One line with `right` at its far end. `left` gives way when both do not fit."""
    left, right = left.copy(), right.copy()
    for part in (left, right):
        part.plain = part.plain.replace("\n", " ")
    right.truncate(max(width - min(left.cell_len, 8), 1), overflow="ellipsis")
    left.truncate(max(width - right.cell_len, 1), overflow="ellipsis")
    return Text.assemble(left, (fill * (width - left.cell_len - right.cell_len), style), right)


def framed(
    body: list[Text], width: int, height: int, title: str, status: Text, foot: str = "", active: bool = False
) -> list[Text]:
    """A box with its title and status in the top edge. Each line of `body` brings its own left margin."""
    edge = ACCENT if active else QUIET
    name = styled(("╭─ ", edge), (title, f"{STRONG} {ACCENT}" if active else STRONG), " ")
    corner = styled(" ", status, " ", ("─╮", edge)) if status else styled(("╮", edge))
    lines = [spread(name, corner, width, "─", edge)]
    for y in range(height - FRAME_HEIGHT):
        line = body[y] if y < len(body) else Text()
        line.truncate(max(width - FRAME_WIDTH + 1, 1), overflow="crop", pad=True)
        lines.append(Text.assemble(("│", edge), line, (" │", edge)))
    place = styled((f" {foot} " if foot else "", QUIET), ("─╯", edge))
    return [*lines, spread(styled(("╰", edge)), place, width, "─", edge)]


def share(room: int, wants: list[int], least: int) -> list[int]:
    """Deal out lines one at a time, to the shortest box that still wants more, or else the shortest."""
    heights = [0] * len(wants)
    for _ in range(room if wants else 0):
        box = min(range(len(wants)), key=lambda i: (heights[i] >= max(wants[i], least), heights[i]))
        heights[box] += 1
    return heights

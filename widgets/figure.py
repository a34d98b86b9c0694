"""A framed drawing that is made again for each size."""

from collections.abc import Callable

from rich.text import Text

from widgets.canvas import FRAME_HEIGHT, FRAME_WIDTH, Canvas, framed


class Figure(Canvas):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self._legend = Text()
        self._drawing: Callable[[int, int], list[Text]] = lambda width, height: []

    def show(self, drawing: Callable[[int, int], list[Text]], legend: Text | None = None) -> None:
        self._drawing, self._legend = drawing, legend or Text()
        self.redraw()

    def draw(self, width: int, height: int) -> list[Text]:
        lines = self._drawing(width - FRAME_WIDTH, height - FRAME_HEIGHT)
        return framed([Text(" ") + line for line in lines], width, height, self.title, self._legend)

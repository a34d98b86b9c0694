"""The line above the panes and the line below them."""

from collections.abc import Sequence

from rich.text import Text

from widgets.board import Board
from widgets.canvas import Canvas, spread
from widgets.rows import Row
from widgets.text import ACCENT, BAD, QUIET, STRONG, WARN, number, period, seconds, styled

_GAP = "  "
_TITLE_ROOM = 22
_MESSAGE_LINES = 3


class Bar(Canvas):
    """One line. Its optional parts are dropped, last first, until the rest fits."""

    DEFAULT_CSS = "Bar { height: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._parts: tuple[Text, Sequence[Text], Text] = Text(), (), Text()

    def show(self, first: Text, optional: Sequence[Text] = (), last: Text | None = None) -> None:
        self._parts = first, optional, last or Text()
        self.redraw()

    def draw(self, width: int, height: int) -> list[Text]:
        first, optional, last = self._parts
        room = width - 2 - last.cell_len - min(first.cell_len, _TITLE_ROOM)
        kept = []
        for part in filter(None, optional):
            room -= part.cell_len + len(_GAP)
            if room < 0:
                break
            kept.append(part)
        ending = Text(_GAP).join([*kept, last] if last else kept)
        if not first:
            return [styled(" ", ending)]
        return [spread(styled(" ", first), styled(_GAP, ending, " ") if ending else Text(), width)]


class HintBar(Bar):
    """The hints, or a message in their place. It grows to show all of one, since half a path is no use."""

    DEFAULT_CSS = "HintBar { dock: bottom; }"

    def __init__(self) -> None:
        super().__init__()
        self._message: list[Text] = []

    def tell(self, message: Text) -> None:
        row = Row(message, styled(" "), folds=True)
        self._message = row.lines(self.app.size.width - 1, _MESSAGE_LINES) if message else []
        self.set_height(len(self._message) or 1)

    def draw(self, width: int, height: int) -> list[Text]:
        return self._message or super().draw(width, height)


def headline(board: Board, elapsed: float) -> tuple[Text, list[Text], Text]:
    """The title, the setting and what the latest turn has cost, as the parts of a Bar."""
    state, before = board.state, board.spent_before
    started = state.started
    if started is None:
        return styled(("sre-tui", STRONG)), [], styled(("starting", ACCENT))
    usage, budgets = state.usage, started.budgets
    has_model = started.model != "none"
    window = styled((period(state.window), QUIET)) if state.window else Text()
    place, model = styled((started.place, WARN)), styled((started.model if has_model else "no model", QUIET))
    if state.settled:
        clock = styled((seconds(usage.seconds - before.seconds), QUIET))
    elif board.approvals:
        clock = styled(("waiting for you", WARN))
    else:
        limit = f"/{budgets['seconds']:.0f}" if "seconds" in budgets else ""
        clock = styled((f"working {elapsed:.0f}{limit} s", ACCENT))
    spent = [_spent(usage.tool_calls - before.tool_calls, budgets.get("tool_calls"), "{} calls")]
    if not has_model:
        return styled((state.title, STRONG)), [window, place, model, *spent], clock
    spent += [
        _spent(usage.tokens - before.tokens, budgets.get("tokens"), "{} tok"),
        _spent(round(usage.dollars - before.dollars, 2), budgets.get("dollars"), "${}"),
    ]
    return styled((state.title, STRONG)), [*spent, place, window, model], clock


def _spent(used: float, limit: float | None, layout: str) -> Text:
    if not limit:
        return styled((layout.format(number(used)), QUIET))
    style = BAD if used >= limit else WARN if used >= 0.8 * limit else QUIET
    return styled((layout.format(f"{number(used)}/{number(limit)}"), style))


def hint(key: str, label: str) -> Text:
    return styled((key, f"{STRONG} {ACCENT}"), f" {label}")

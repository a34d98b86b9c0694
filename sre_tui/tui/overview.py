"""The main screen: the answer on top, the work below."""

from collections.abc import Iterable

from textual.widget import Widget

from sre_tui.tui.incident_view import IncidentView
from widgets.deck import Deck
from widgets.pane import Pane


class Overview(IncidentView):
    def __init__(self) -> None:
        super().__init__()
        self._deck = Deck()

    @property
    def panes(self) -> list[Pane]:
        return self._deck.panes

    def body(self) -> Iterable[Widget]:
        return [self._deck]

    async def fill(self) -> None:
        await self._deck.show_board(self.board)
        if self.focused not in self.panes:  # a seek backwards took the pane away
            self.go_to(self._deck.diagnosis)

    def fit(self) -> None:
        self._deck.zoomed = self.zoomed
        self._deck.fit()

    def hints(self) -> Iterable[str]:
        if self.zoomed:
            yield "back"
        yield from ("open:evidence", "toggle", "step", "rewind", "forward", "cancel", "ask", "timeline")
        yield from ("search", "copy", "export", "runbook", "path", "logs", "next_pane", "zoom", "palette")

    def take_digit(self, digit: int) -> None:
        numbered = [self._deck.diagnosis, *self._deck.agent_panes]
        if digit < len(numbered):
            self.go_to(numbered[digit])

    async def do_back(self) -> None:
        if self.zoomed:
            self.do_zoom()
        else:
            self.go_to(self._deck.diagnosis)

"""Carries out a script's steps on a session, and on the screen if there is one."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from agents.events import Event, Settled
from agents.session import Ask, Command, Session, Steer
from agents.state import State
from mcp_servers.sources import Kind
from scenarios.faults import Fault
from sre_tui.formats import render
from sre_tui.scripts.steps import Action, Expect, Keys, Screenshot, SetFaults, Stay, Step, Wait
from sre_tui.wrapper import SessionWrapper

if TYPE_CHECKING:
    from textual.pilot import Pilot

_LOOK_EVERY = 0.02  # seconds; the screen has no event for "my text changed"
_SCREEN_LAG = 2.0  # seconds that a busy screen may trail the events


class Director:
    """`faults` is shared with the sources. A recording has `recorded` events."""

    def __init__(self, steps: Sequence[Step], faults: dict[Kind, Fault], recorded: int | None = None) -> None:
        self.state = State()
        self.needs_screen = any(step.needs_screen for step in steps)
        self.on_event: Callable[[Event], None] = lambda event: None
        self._failures: list[str] = []
        self._done = 0
        self._steps = steps
        self._faults = faults
        self._recorded = recorded
        self._open_turns = 1
        self._session: Session | None = None
        self._pilot: Pilot[Any] | None = None
        # Faults at the top of a script are in force before the first query.
        for step in takewhile(lambda step: isinstance(step.action, SetFaults), steps):
            assert isinstance(step.action, SetFaults)
            faults.update(step.action.faults)

    def attach(self, session: Session) -> Session:
        self._session = _Observed(session, self)
        return self._session

    def saw(self, event: Event) -> None:
        if event.seq == 1:
            self.state = State()
        self.state.apply(event)
        self.on_event(event)
        self._open_turns -= isinstance(event.body, Settled)

    def sent(self, command: Command) -> None:
        self._open_turns += isinstance(command, Ask | Steer)

    async def run(self, pilot: "Pilot[Any] | None" = None) -> None:
        self._pilot = pilot
        while not self.state.seq:
            await asyncio.sleep(_LOOK_EVERY)
        for step in self._steps:
            self._failures += [f"{step.place}: {failure}" for failure in await self._perform(step.action)]
            self._done += 1
        if pilot and not pilot.app.is_headless and any(isinstance(step.action, Stay) for step in self._steps):
            return
        if not (pilot and self._recorded):  # a key may have paused it
            await self._settle()
        assert self._session
        await (pilot.app.run_action("quit") if pilot else self._session.close())

    def failures(self) -> list[str]:
        unchecked = (step for step in self._steps[self._done :] if isinstance(step.action, Expect))
        return [
            *self._failures,
            *(f"{step.place}: the run ended before this was checked" for step in unchecked),
        ]

    async def _perform(self, action: Action) -> list[str]:
        """Return what went wrong."""
        assert self._session
        match action:
            case Expect():
                return await self._expect(action)
            case SetFaults():
                self._faults.update(action.faults)
            case Wait():
                await (self._settle() if action.seconds is None else asyncio.sleep(action.seconds))
            case Keys():
                assert self._pilot
                await self._pilot.press(*action.keys)
            case Screenshot():
                picture = await self._picture()
                try:
                    action.path.parent.mkdir(parents=True, exist_ok=True)
                    action.path.write_text(picture, encoding="utf-8")
                except OSError as error:
                    return [f"could not write {action.path}: {error.strerror}"]
            case Stay():
                pass
            case _:
                await self._session.send(action)
        return []

    async def _settle(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY)  # first, so that what was just sent has arrived
            if self._open_turns <= 0 if self._recorded is None else self.state.seq == self._recorded:
                return

    async def _expect(self, wanted: Expect) -> list[str]:
        if wanted.within is None:
            await self._settle()
        patience = wanted.within or (_SCREEN_LAG if wanted.screen else 0)
        unmet = await self._unmet(wanted)
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while unmet:
                    await asyncio.sleep(_LOOK_EVERY)
                    unmet = await self._unmet(wanted)
        return unmet

    async def _unmet(self, wanted: Expect) -> list[str]:
        diagnosis = self.state.diagnosis
        first = diagnosis.causes[0] if diagnosis and diagnosis.causes else None
        facts = {
            "cause": first.component if first else "none",
            "confidence": first.confidence if first else "none",
            "status": diagnosis.status if diagnosis else "none",
            "partial": self.state.partial,
        }
        unmet = [
            f"expected {name} {value}, found {found}"
            for name, found in facts.items()
            if (value := getattr(wanted, name)) not in (None, found)
        ]
        if wanted.gap and all(gap.reason != wanted.gap for gap in self.state.gaps):
            unmet.append(f"expected a gap with the reason {wanted.gap}")
        if wanted.report and wanted.report not in render(self.state, "text"):
            unmet.append(f"expected {wanted.report!r} in the report")
        if wanted.screen and wanted.screen not in _text_of(await self._picture()):
            unmet.append(f"expected {wanted.screen!r} on the screen")
        return unmet

    async def _picture(self) -> str:
        assert self._pilot
        await self._pilot.pause()
        return self._pilot.app.export_screenshot()


def _text_of(svg: str) -> str:
    rows: dict[str, str] = {}
    for piece in ElementTree.fromstring(svg).iterfind(".//{*}text"):
        row = piece.get("y", "")
        rows[row] = f"{rows.get(row, '')}{piece.text or ''}"
    return "\n".join(rows.values()).replace("\N{NO-BREAK SPACE}", " ")


class _Observed(SessionWrapper):
    """Lets the director see all that passes, whether a step or a key caused it."""

    def __init__(self, inner: Session, director: Director) -> None:
        super().__init__(inner)
        self._director = director

    async def events(self) -> AsyncIterator[Event]:
        async for event in self.inner.events():
            self._director.saw(event)
            yield event

    async def send(self, command: Command) -> None:
        self._director.sent(command)
        await self.inner.send(command)

"""Runs a session without the screen and prints its report."""

import asyncio
import json
import shutil
import sys
from contextlib import suppress

from agents.events import Event, Noticed, Settled
from agents.session import Session
from agents.state import State
from agents.wire import encode_event
from mcp_servers.times import clock, iso
from sre_tui.formats import as_text, inert, render


def run_headless(session: Session, form: str, *, past: int = 0, watching: bool = False) -> State:
    """Run until the report is whole, beyond the first `past` events. Ctrl+C prints what there is."""
    state = State()
    reported = False

    async def follow() -> None:
        nonlocal reported
        try:
            async for event in session.events():
                state.apply(event)
                if form == "events":
                    print_event(event)
                elif reported:
                    _print_news(event, form)
                if state.settled and state.seq >= past and not reported:
                    if watching:
                        reported = print_report(state, form)
                    if not reported:
                        # The stream then runs dry, so a notice that is already in it still counts.
                        await session.close()
        finally:
            await session.close()

    with suppress(KeyboardInterrupt):
        asyncio.run(follow())
    if not reported:
        print_report(state, form)
    return state


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def print_event(event: Event) -> None:
    sys.stdout.buffer.write(encode_event(event) + b"\n")
    sys.stdout.buffer.flush()


def print_report(state: State, form: str) -> bool:
    """Return whether there is one."""
    if state.diagnosis and form != "events":
        print(as_text.render(state, terminal_width()) if form == "text" else render(state, form), flush=True)
    return state.diagnosis is not None


def _print_news(event: Event, form: str) -> None:
    """One line for each thing that a watch notices after the report."""
    match body := event.body:
        case Settled():
            print(f"{clock(event.at)} swept again", file=sys.stderr)
        case Noticed() if form == "json":
            print(json.dumps({"time": iso(event.at), "topic": body.topic, "text": body.text}), flush=True)
        case Noticed():
            written = {"markdown": inert.markdown_prose, "slack": inert.slack_prose}.get(form, str)
            print(f"{clock(event.at)} {written(body.text)}", flush=True)

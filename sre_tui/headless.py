"""Runs a session without the screen and prints its report."""

import asyncio
import sys

from agents.events import Event
from agents.session import Session, settle
from agents.state import State
from sre_tui.formats import render


def run_headless(session: Session, form: str) -> State:
    state = asyncio.run(settle(session, _print_event if form == "events" else None))
    if form != "events" and state.diagnosis:
        print(render(state, form))
    return state


def _print_event(event: Event) -> None:
    from agents.wire import encode_event

    sys.stdout.buffer.write(encode_event(event) + b"\n")
    sys.stdout.buffer.flush()

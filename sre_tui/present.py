"""Shows a session on the screen or as plain output, and sets the exit code from its report."""

from collections.abc import Callable

import typer

from agents.session import Session
from sre_tui.options import OutputFlags


def present(open_session: Callable[[], Session], output: OutputFlags) -> None:
    from sre_tui.headless import run_headless

    state = run_headless(open_session(), output.format or "text")
    if state.diagnosis is None:
        raise typer.Exit(1)
    if output.strict and state.partial:
        raise typer.Exit(3)

"""Runs a script with or without the screen, and fails the command if an expectation failed."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import UnionType

import typer

from agents.session import Command, Session
from mcp_servers.evidence import InputError
from mcp_servers.masking import mask
from scenarios import catalog
from sre_tui import sessions
from sre_tui.headless import print_event, print_report
from sre_tui.options import OutputFlags
from sre_tui.plan import Plan
from sre_tui.present import chosen_format, conclude, leave_summary
from sre_tui.scripts.director import Director
from sre_tui.scripts.steps import SetFaults, Step, read_script
from sre_tui.settings import load_settings


def script_scenario(script: Path, plan: Plan, output: OutputFlags) -> None:
    steps = read_script(script)
    if load_settings(plan).runtime.target:
        _refuse(steps, SetFaults, "a runtime's sources cannot be given faults")
    faults = dict(catalog.labels()[plan.scenario or ""].faults)
    _run(Director(steps, faults), partial(sessions.open_session, plan, faults=faults), output)


def script_recording(script: Path, play: Callable[[bool], Session], length: int, output: OutputFlags) -> None:
    steps = read_script(script)
    _refuse(steps, Command | SetFaults, "a recording can only be watched; this step needs a scenario")
    _run(Director(steps, {}, recorded=length), play, output)


def _refuse(steps: Sequence[Step], kinds: type | UnionType, why: str) -> None:
    for step in steps:
        if isinstance(step.action, kinds):
            raise InputError(f"{step.place}: {why}.")


def _run(director: Director, open_session: Callable[[bool], Session], output: OutputFlags) -> None:
    form = chosen_format(output)
    if form == "events":
        director.on_event = print_event
    if form == "tui" or director.needs_screen:
        from sre_tui.tui.run import run_tui

        shown = form == "tui"
        run_tui(
            lambda: director.attach(open_session(shown)), output, auto_pilot=director.run, headless=not shown
        )
    else:
        asyncio.run(_without_screen(director, director.attach(open_session(False))))
    if form == "tui":
        leave_summary(director.state)
    else:
        print_report(director.state, form)
    if failures := director.failures():
        print(*(f"sre-tui: {mask(failure)}" for failure in failures), sep="\n", file=sys.stderr)
        raise typer.Exit(1)
    conclude(director.state, output)


async def _without_screen(director: Director, session: Session) -> None:
    async def follow() -> None:
        async for _ in session.events():
            pass

    await asyncio.gather(follow(), director.run())

"""sre-tui export"""

import sys
from typing import Annotated, Literal

import typer


def export(
    name: Annotated[
        str, typer.Argument(metavar="ID|FILE", help="An id, either end of one, last, or a recording.")
    ],
    format: Annotated[
        Literal["markdown", "slack", "json", "postmortem", "recording", "text"], typer.Option()
    ] = "markdown",
) -> None:
    """Print a past investigation, masked, for a ticket, a channel or another machine."""
    from agents.state import State
    from sre_tui.formats import render
    from sre_tui.journal import recording

    events = recording.events_of(name)
    if format == "recording":
        sys.stdout.buffer.write(recording.shareable(events))
    else:
        print(render(State.of(events), format))


COMMANDS = [export]

"""sre-tui resume"""

from typing import Annotated

import typer

from sre_tui.commands.investigate import Watch
from sre_tui.options import OutputFlags, with_flag_groups


@with_flag_groups
def resume(
    name: Annotated[str, typer.Argument(metavar="[ID]", help="An id, or either end of one.")] = "last",
    *,
    watch: Watch = None,
    output: OutputFlags,
) -> None:
    """Reopen an investigation where it stopped, and finish its open work."""
    from functools import partial

    from sre_tui.journal import store
    from sre_tui.journal.writer import Journal
    from sre_tui.present import present, watch_seconds
    from sre_tui.sessions import carry_on

    every = watch_seconds(watch)
    journal, past = Journal.reopen(store.find(name))
    present(partial(carry_on, journal, past, watch=every), output, past=journal.length, watching=bool(every))


COMMANDS = [resume]

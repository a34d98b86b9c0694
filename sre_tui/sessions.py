"""Opens an investigation with all that goes around it: the journal, memory and the watch."""

from collections.abc import Sequence

from agents.events import Event
from agents.session import Session
from mcp_servers.sources import Kind
from scenarios.faults import Fault
from sre_tui import launch
from sre_tui.journal.memory import Remembering
from sre_tui.journal.writer import Journal, Journaled
from sre_tui.plan import Plan
from sre_tui.watch import Watched


def open_session(
    plan: Plan,
    interactive: bool = False,
    *,
    watch: float | None = None,
    faults: dict[Kind, Fault] | None = None,
    resumed: tuple[Journal, Sequence[Event]] | None = None,
) -> Session:
    """A resumed stream begins with every event in its journal, and then open work is finished."""
    journal, past = resumed or (None, ())
    session = launch.open_session(plan, past, faults=faults, interactive=interactive)
    return Watched(Remembering(Journaled(session, plan, journal), len(past)), watch, len(past))

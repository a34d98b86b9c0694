"""Opens an investigation with all that goes around it: the journal, memory and the watch."""

from agents.session import Session
from mcp_servers.sources import Kind
from scenarios.faults import Fault
from sre_tui import launch
from sre_tui.journal import plans, store
from sre_tui.journal.memory import Remembering
from sre_tui.journal.recording import Recording
from sre_tui.journal.writer import Journal, Journaled
from sre_tui.plan import Plan
from sre_tui.watch import Watched


def open_session(
    plan: Plan,
    interactive: bool = True,
    *,
    watch: float | None = None,
    faults: dict[Kind, Fault] | None = None,
) -> Session:
    session = launch.open_session(plan, faults=faults, interactive=interactive)
    return Watched(Remembering(Journaled(session, plan)), watch)


def resume_session(name: str) -> Session:
    return carry_on(*Journal.reopen(store.find(name)))


def carry_on(
    journal: Journal, past: Recording, interactive: bool = True, *, watch: float | None = None
) -> Session:
    """The stream begins with every event in the journal, and then open work is finished."""
    try:
        plan = plans.from_header(past)
        session = launch.open_session(plan, past.events, interactive=interactive)
    except BaseException:
        journal.close()
        raise
    known = len(past.events)
    return Watched(Remembering(Journaled(session, plan, journal), known), watch, known)

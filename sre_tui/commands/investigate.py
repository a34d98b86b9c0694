"""sre-tui investigate"""

from typing import Annotated

import typer

from sre_tui.options import EngineFlags, IncidentFlags, OutputFlags, SourceFlags, with_flag_groups


@with_flag_groups
def investigate(
    question: Annotated[str, typer.Argument(help="What you want to know, in your own words.")] = "",
    *,
    sources: SourceFlags,
    incident: IncidentFlags,
    engine: EngineFlags,
    output: OutputFlags,
) -> None:
    """Find the cause of an incident in files or live sources."""
    from sre_tui.launch import open_investigation
    from sre_tui.plan import Plan
    from sre_tui.present import present

    plan = Plan(question=question, sources=sources, incident=incident, engine=engine)
    present(lambda: open_investigation(plan), output)


COMMANDS = [investigate]

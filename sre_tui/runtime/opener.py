"""Turns a payload into an investigation of the server's own sources, and of nothing else."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from agents.board import Board
from agents.investigation import Investigation
from mcp_servers.alerts import parse_alert
from mcp_servers.evidence import InputError, SourceError
from mcp_servers.work import run_interruptible
from scenarios import catalog
from sre_tui.launch import open_investigation
from sre_tui.plan import Plan
from sre_tui.runtime.protocol import Start
from sre_tui.settings import load_settings


async def open_payload(configured: Plan, board: Board | None, start: Start) -> Investigation:
    return await run_interruptible(lambda: _open(configured, board, start))


def _open(configured: Plan, board: Board | None, start: Start) -> Investigation:
    if start.scenario is not None and start.scenario not in catalog.bundled():
        raise InputError(f"No bundled scenario has that name. There are: {', '.join(catalog.bundled())}.")
    incident = replace(
        configured.incident, since=start.since, until=start.until, env=start.env or configured.incident.env
    )
    plan = replace(
        configured,
        question=start.prompt,
        scenario=start.scenario,
        incident=incident,
        asked_at=datetime.now(UTC),
    )
    settings = load_settings(plan)
    if start.alarm:
        if "aws" not in settings.live:
            raise InputError("This runtime does not read AWS, so it cannot start from an alarm.")
        plan = replace(plan, incident=replace(incident, alarm=start.alarm))
    text = start.alert if isinstance(start.alert, str) else json.dumps(start.alert)
    try:
        alert = parse_alert(text.encode(), "The payload's alert", settings.timezone) if start.alert else None
    except SourceError as error:
        raise InputError(str(error)) from None
    return open_investigation(plan, alert=alert, board=board, interactive=start.interactive)

"""Opens the sources that a plan names, and the session that reads them."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from agents.events import Event
from agents.investigation import Investigation
from agents.request import Request
from mcp_servers.alerts import parse_alert
from mcp_servers.evidence import Alert, InputError, Problem, SourceError
from mcp_servers.files import Files
from mcp_servers.sources import Sources
from mcp_servers.times import parse_moment
from sre_tui.plan import Plan

STDIN = Path("-")


def open_evidence(plan: Plan) -> tuple[Request, Sources]:
    files = Files()
    for path in plan.sources.paths or ():
        files.add_stream(sys.stdin.buffer) if path == STDIN else files.add(path)
    for path in plan.sources.runbooks or ():
        files.add(path, "runbooks")
    for path in plan.sources.baseline or ():
        files.add(path, baseline=True)
    alert: Alert | None = None
    problems: tuple[Problem, ...] = ()
    if alert_path := plan.incident.alert or files.alert:
        try:
            alert = parse_alert(alert_path.read_bytes(), str(alert_path), UTC)
        except SourceError as error:
            problems = (error.problem,)
    since, until = (_moment(text, UTC) for text in (plan.incident.since, plan.incident.until))
    return Request(question=plan.question, alert=alert, since=since, until=until, problems=problems), Sources(
        [files]
    )


def open_investigation(plan: Plan, past: Sequence[Event] = ()) -> Investigation:
    request, sources = open_evidence(plan)
    return Investigation(request, sources, past=past)


def _moment(text: str | None, zone: tzinfo) -> datetime | None:
    try:
        return parse_moment(text, datetime.now(UTC), zone) if text else None
    except ValueError as error:
        raise InputError(str(error)) from None

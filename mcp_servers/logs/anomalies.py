"""The judgement: which templates are unusual, and how strongly."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from mcp_servers.evidence import Finding, Role, Signal
from mcp_servers.logs.cells import Cells
from mcp_servers.logs.citing import cite
from mcp_servers.logs.oddities import LEAST_NORMAL, LONG_LOG, Oddity
from mcp_servers.logs.silence import silenced
from mcp_servers.logs.standing import timed_errors, untimed_errors
from mcp_servers.logs.store import Store, View, of_series
from mcp_servers.logs.surges import risen, started
from mcp_servers.logs.wording import Severity
from mcp_servers.times import from_epoch

MOST_FINDINGS = 40
_MOST_PER_COMPONENT = 4
_WORTH_A_PLACE = 0.2
_MOST_REQUESTS = 2
_NEGLIGIBLE = 0.025
_UNCOMPARED = ("error_pattern", "standing_error", "started")
_ROLES: dict[str, Role] = {"skipped_step": "fault", "standing_error": "context"}
_SIGNALS: dict[str, Signal] = {
    "silence": "silence",
    "skipped_step": "silence",
    "surge": "traffic",
    "started": "traffic",
}


class Judgement(NamedTuple):
    findings: list[Finding]
    omitted: int
    compared: bool


def judge(store: Store, view: View, onset: datetime | None) -> Judgement:
    alerted = onset.timestamp() if onset else None
    oddities = list(risen(store, view, alerted))
    oddities += timed_errors(store, view, alerted, [oddity.series for oddity in oddities])
    oddities += [*untimed_errors(store, view), *started(store, view)]
    if not store.files_past("patterns"):  # else a template can seem to stop only because it is not told apart
        oddities += silenced(store, view)
    oddities.sort(
        key=lambda s: (-round(s.strength, 6), s.time or np.inf, -s.events, store.template(s.series))
    )
    findings = [_finding(store, view, oddity) for oddity in _fair_share(store, oddities)]
    compared = (
        len(view.normal.key) > 0
        or (alerted is not None and view.start + LEAST_NORMAL <= alerted <= view.end)
        or any(oddity.kind not in _UNCOMPARED for oddity in oddities)
        or (view.end - view.start >= LONG_LOG and all(oddity.strength < _NEGLIGIBLE for oddity in oddities))
    )
    findings.sort(key=lambda finding: -finding.strength)
    return Judgement(findings, len(oddities) - len(findings), compared)


def _fair_share(store: Store, oddities: list[Oddity]) -> list[Oddity]:
    """Each component's worst error first: a service that dies at start-up logs less than its victims."""
    taken = Counter[tuple[int, bool, bool]]()

    def turn(oddity: Oddity) -> int:
        is_request = bool(store.status_of[oddity.series])
        is_error = bool(store.severity_of[oddity.series] >= Severity.ERROR)
        taken[group := (int(store.component_of[oddity.series]), is_request, is_error)] += 1
        if is_error and not is_request and taken[group] == 1 and oddity.strength >= _WORTH_A_PLACE:
            return 0
        return 1 if taken[group] <= (_MOST_REQUESTS if is_request else _MOST_PER_COMPONENT) else 2

    return sorted(oddities, key=turn)[:MOST_FINDINGS]


def _finding(store: Store, view: View, oddity: Oddity) -> Finding:
    finding = cite(store, oddity.series, oddity.position, oddity.kind)
    cells = of_series(view.current, oddity.series)
    return replace(
        finding,
        summary=f"{oddity.lead_in}: {finding.summary}",
        brief=finding.summary if oddity.events else f"stopped: {finding.summary}",
        signal="errors" if finding.signal == "errors" else _SIGNALS.get(oddity.kind, "other"),
        role=_ROLES.get(oddity.kind, finding.role),
        strength=round(float(oddity.strength), 3),
        time=from_epoch(oddity.time) if oddity.time else None,
        count=oddity.events or None,
        ended=_ended(cells, oddity, view),
        trend=view.trend(cells, oddity.normal_rate),
    )


def _ended(cells: Cells, oddity: Oddity, view: View) -> datetime | None:
    """The last occurrence, if the calm since is much longer than the usual gap."""
    if not (oddity.time and oddity.events):
        return None
    last = float(cells.last.max())
    gap = (last - oddity.time) / oddity.events
    return from_epoch(last) if view.end - last > max(60, 8 * gap) else None

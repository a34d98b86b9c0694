"""The judgement: which templates are unusual, and how strongly."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from mcp_servers.evidence import Finding, Role
from mcp_servers.logs import rates
from mcp_servers.logs.cells import Cells, runs
from mcp_servers.logs.citing import cite
from mcp_servers.logs.clues import is_own_failure
from mcp_servers.logs.oddities import Oddity, strongest
from mcp_servers.logs.silence import silenced
from mcp_servers.logs.store import Store, View, of_series
from mcp_servers.logs.volume import Volume
from mcp_servers.logs.wording import Severity
from mcp_servers.times import clock, from_epoch

MOST_FINDINGS = 40
_MOST_PER_COMPONENT = 4
_WORTH_A_PLACE = 0.2
_MOST_REQUESTS = 2
_SURPRISING = 8.0
"""The least log-likelihood ratio for a change in rate."""
_SURGE_FACTOR = 3.0
_LEAD_SECONDS = 900.0
"""How long before an alert its cause may begin without losing strength."""
_LEAST_NORMAL_SECONDS = 120.0
"""How much log must precede the onset for it to show what is normal."""
_LONG_LOG = 600.0
"""Seconds. A log this long shows its own normal, and an error that runs through it is no news."""
_MINORITY = 1 / 3
"""A standing error on more of its log's lines than this may be an outage older than the log."""
_STEADY = 6  # separate moments
_FEW = 20
_NEGLIGIBLE = 0.05
_UNCOMPARED = ("error_pattern", "standing_error", "started")
_ROLES: dict[str, Role] = {"skipped_step": "fault", "standing_error": "context"}
# By severity: normal, warning, error, fatal.
_CEILING = np.array([0.4, 0.65, 0.95, 1.0])
_UNCOMPARED_CEILING = np.array([0.0, 0.3, 0.55, 0.7])


class Judgement(NamedTuple):
    findings: list[Finding]
    omitted: int
    compared: bool


def judge(store: Store, view: View, onset: datetime | None) -> Judgement:
    alerted = onset.timestamp() if onset else None
    oddities = [
        *_risen(store, view, alerted),
        *_untimed(store, view),
        *silenced(store, view),
        *_started(store, view),
    ]
    oddities.sort(
        key=lambda s: (-round(s.strength, 6), s.time or np.inf, -s.events, store.template(s.series))
    )
    findings = [_finding(store, view, oddity) for oddity in _fair_share(store, oddities)]
    compared = (
        len(view.normal.key) > 0
        or (alerted is not None and view.start + _LEAST_NORMAL_SECONDS <= alerted <= view.end)
        or any(oddity.kind not in _UNCOMPARED for oddity in oddities)
        or (view.end - view.start >= _LONG_LOG and all(oddity.strength < _NEGLIGIBLE for oddity in oddities))
    )
    findings.sort(key=lambda finding: -finding.strength)
    return Judgement(findings, len(oddities) - len(findings), compared)


def _fair_share(store: Store, oddities: list[Oddity]) -> list[Oddity]:
    """Each component's worst error first: a service that dies at start-up logs less than its victims."""
    taken = Counter[tuple[int, bool, bool]]()
    turns = []
    for oddity in oddities:
        is_request, is_error = (
            bool(store.status_of[oddity.series]),
            store.severity_of[oddity.series] >= Severity.ERROR,
        )
        taken[group := (int(store.component_of[oddity.series]), is_request, bool(is_error))] += 1
        worst = is_error and not is_request and taken[group] == 1 and oddity.strength >= _WORTH_A_PLACE
        turns.append(
            0
            if worst
            else 1
            if taken[group] <= (_MOST_REQUESTS if is_request else _MOST_PER_COMPONENT)
            else 2
        )
    return [oddities[at] for at in np.argsort(turns, kind="stable")[:MOST_FINDINGS]]


def _risen(store: Store, view: View, alerted: float | None) -> Iterator[Oddity]:
    """Templates that are new or surging, and errors that have nothing to be compared with."""
    rises, cells = rates.rises(store, view), view.current
    severity, began = store.severity_of[rises.series], cells.time[rises.cell]
    normal_rate = rises.before / rises.seconds_before
    # Twice the errors on twice the traffic is no surge, and a line is not new if its log is.
    lines_before, lines_after = Volume(store, view).around(rises.series, began)
    lines_before, lines_after = (
        lines - own * (severity == Severity.NORMAL)
        for lines, own in ((lines_before, rises.before), (lines_after, rises.after))
    )
    busier = (
        lines_after / np.maximum(view.end - began, 1) / ((lines_before + 1) / rises.seconds_before)
    ).clip(1)
    factor = rises.after / rises.seconds_after / np.maximum(normal_rate, 1e-12) / busier
    expected_before = rises.after / rises.seconds_after * rises.seconds_before / busier
    component = store.component_of[rises.series]
    has_normal = np.isin(component, store.component_of[view.normal.key])
    if alerted is not None:
        has_normal |= rates.first_seen(store, view)[component] + _LEAST_NORMAL_SECONDS <= alerted
    # The more templates are tested, the more surprise chance gives one of them.
    alike = np.bincount(severity, minlength=len(_CEILING))[severity]
    surprising = _SURPRISING + np.log((alike / _FEW).clip(1))
    changed = (rises.surprise >= surprising) & (factor >= _SURGE_FACTOR) & (expected_before >= _SURGE_FACTOR)
    # A crash is logged once, which no test of rates would notice.
    lone = ~changed & (rises.before == 0) & (severity >= Severity.ERROR)
    lone &= rises.after <= _FEW
    lone &= has_normal | (rises.seconds_before >= _LONG_LOG) & (lines_before > 0)
    lone &= rises.seconds_before >= np.maximum(
        _LEAST_NORMAL_SECONDS, rises.seconds_after / rises.after.clip(1) * 3
    )
    if alerted is not None:
        lone &= began >= alerted - _LEAD_SECONDS
    strength = _CEILING[severity] * np.where(
        changed, 1 - 0.45 * (_SURPRISING / rises.surprise.clip(1)) ** 0.5, 0.45
    )
    strength *= np.where(rises.before == 0, 1, 1 - 1 / factor.clip(1))
    if alerted is not None:
        strength *= np.where(began < alerted - _LEAD_SECONDS, 0.6, 1)
    for at in strongest(strength * (changed | lone)):
        series, count, since = int(rises.series[at]), int(rises.after[at]), clock(from_epoch(began[at]))
        if rises.before[at] == 0:
            kind, lead_in = "new_pattern", f"New since {since}, {_times(count)}"
        else:
            kind, lead_in = "surge", f"Up {factor[at]:,.0f}x since {since}, {_times(count)}"
        power = max(strength[at], 0.8) if lone[at] and _is_grave(store, series) else strength[at]
        position = int(cells.position[rises.cell[at]])
        yield Oddity(kind, series, float(power), position, began[at], count, lead_in, normal_rate[at])
    firsts, counts = runs(cells.key), rates.totals(cells, len(store.component_of))[rises.series]
    share = counts / np.bincount(component, counts)[component]
    lasted = np.maximum.reduceat(cells.last, firsts) - cells.time[firsts]
    all_along = lasted >= np.maximum(_LONG_LOG, 0.6 * (view.end - rates.first_seen(store, view)[component]))
    all_along &= np.diff(firsts, append=len(cells.key)) >= _STEADY
    strength = _uncompared_strength(severity, counts) * ~(changed | lone | has_normal)
    for at in strongest(strength):
        series, first = int(rises.series[at]), firsts[at]
        oddity = _uncompared(
            store, series, strength[at], int(cells.position[first]), cells.time[first], counts[at]
        )
        minor = share[at] < _MINORITY or severity[at] == Severity.WARNING
        if all_along[at] and minor and not _is_grave(store, series):
            lead_in = f"{oddity.lead_in}, steadily all along"
            oddity = oddity._replace(
                kind="standing_error", strength=float(share[at] * strength[at]), lead_in=lead_in
            )
        yield oddity


def _started(store: Store, view: View) -> Iterator[Oddity]:
    """Components whose log begins well after the others', as a job's does."""
    cells, first_seen = view.current, rates.first_seen(store, view)
    late = np.isfinite(first_seen) & (first_seen > view.start + _LONG_LOG)
    late[store.component_of[view.normal.key]] = False
    owner = store.component_of[cells.key]
    opening = np.flatnonzero(late[owner] & (cells.time == first_seen[owner]))
    for cell in {int(owner[cell]): cell for cell in opening[np.argsort(-cells.position[opening])]}.values():
        lead_in = f"Began logging at {clock(from_epoch(cells.time[cell]))}"
        yield Oddity(
            "started", int(cells.key[cell]), 0.2, int(cells.position[cell]), cells.time[cell], 1, lead_in
        )


def _untimed(store: Store, view: View) -> Iterator[Oddity]:
    """Errors without times. Only a baseline can tell whether they are new."""
    cells, size = view.untimed, len(store.component_of)
    firsts = runs(cells.key)
    series = cells.key[firsts]
    counts, normal = rates.totals(cells, size), rates.totals(view.normal, size)
    lines, normal_lines = (
        np.bincount(store.component_of, each)[store.component_of] for each in (counts, normal)
    )
    expected = (normal * lines / np.maximum(normal_lines, 1))[series]
    counts, severity = counts[series], store.severity_of[series]
    strength = _uncompared_strength(severity, counts) * (
        counts >= _SURGE_FACTOR * expected + 3 * expected**0.5
    )
    for at in strongest(strength):
        oddity = _uncompared(
            store, int(series[at]), strength[at], int(cells.position[firsts[at]]), None, counts[at]
        )
        if normal_lines[series[at]]:
            kind, word = ("surge", "More frequent than") if expected[at] else ("new_pattern", "Not")
            lead_in = f"{word} in the baseline, {_times(oddity.events)}"
            oddity = oddity._replace(kind=kind, lead_in=lead_in, strength=min(oddity.strength + 0.3, 0.9))
        yield oddity


def _uncompared_strength(severity: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.asarray(_UNCOMPARED_CEILING[severity] * (1 - 0.6 / counts.clip(1) ** 0.5))


def _uncompared(
    store: Store, series: int, strength: float, position: int, time: float | None, count: float
) -> Oddity:
    strength = max(strength, 0.7) if _is_grave(store, series) else strength
    return Oddity(
        "error_pattern", series, float(strength), position, time, int(count), f"Logged {_times(int(count))}"
    )


def _is_grave(store: Store, series: int) -> bool:
    template = store.template(series)
    return template.severity >= Severity.ERROR and is_own_failure(template.text)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _finding(store: Store, view: View, oddity: Oddity) -> Finding:
    finding = cite(store, oddity.series, oddity.position, oddity.kind)
    signal = {"silence": "silence", "skipped_step": "silence", "surge": "traffic", "started": "traffic"}.get(
        oddity.kind, "other"
    )
    cells = of_series(view.current, oddity.series)
    return replace(
        finding,
        summary=f"{oddity.lead_in}: {finding.summary}",
        brief=finding.summary if oddity.events else f"stopped: {finding.summary}",
        signal=finding.signal if finding.signal == "errors" else signal,  # type: ignore[arg-type]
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

"""The judgement: which templates are unusual, and how strongly."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from mcp_servers.evidence import Finding
from mcp_servers.logs import rates
from mcp_servers.logs.cells import Cells, runs
from mcp_servers.logs.citing import cite
from mcp_servers.logs.clues import is_own_failure
from mcp_servers.logs.store import Store, View, of_series
from mcp_servers.logs.wording import Severity
from mcp_servers.times import clock, from_epoch

MOST_FINDINGS = 40
_MOST_PER_COMPONENT = 6
_SURPRISING = 8.0
"""The least log-likelihood ratio for a change in rate."""
_SURGE_FACTOR = 3.0
_LEAD_SECONDS = 900.0
"""How long before an alert its cause may begin without losing strength."""
_LEAST_NORMAL_SECONDS = 120.0
"""How much log must precede the onset for it to show what is normal."""
# By severity: normal, warning, error, fatal.
_CEILING = np.array([0.4, 0.65, 0.95, 1.0])
_UNCOMPARED_CEILING = np.array([0.0, 0.3, 0.55, 0.7])


class Suspect(NamedTuple):
    kind: str
    series: int
    strength: float
    position: int
    time: float | None
    events: int
    lead_in: str
    normal_rate: float | None = None


class Judgement(NamedTuple):
    findings: list[Finding]
    omitted: int
    compared: bool


def judge(store: Store, view: View, onset: datetime | None) -> Judgement:
    alerted = onset.timestamp() if onset else None
    suspects = [*_risen(store, view, alerted), *_untimed(store, view), *_silenced(store, view)]
    suspects.sort(
        key=lambda s: (-round(s.strength, 6), s.time or np.inf, -s.events, store.template(s.series))
    )
    taken = np.zeros(len(store.components), int)
    chosen, spare = [], []
    for suspect in suspects:  # one loud component must not crowd out the rest
        taken[component := store.component_of[suspect.series]] += 1
        (chosen if taken[component] <= _MOST_PER_COMPONENT else spare).append(suspect)
    findings = [_finding(store, view, suspect) for suspect in (chosen + spare)[:MOST_FINDINGS]]
    compared = (
        len(view.normal.key) > 0
        or (alerted is not None and view.start + _LEAST_NORMAL_SECONDS <= alerted <= view.end)
        or any(suspect.kind != "error_pattern" for suspect in suspects)
    )
    findings.sort(key=lambda finding: -finding.strength)
    return Judgement(findings, len(suspects) - len(findings), compared)


def _risen(store: Store, view: View, alerted: float | None) -> Iterator[Suspect]:
    """Templates that are new or surging, and errors that have nothing to be compared with."""
    rises, cells = rates.rises(store, view), view.current
    severity, began = store.severity_of[rises.series], cells.time[rises.cell]
    normal_rate = rises.before / rises.seconds_before
    factor = rises.after / rises.seconds_after / np.maximum(normal_rate, 1e-12)
    component = store.component_of[rises.series]
    has_normal = np.isin(component, store.component_of[view.normal.key])
    if alerted is not None:
        has_normal |= rates.first_seen(store, view)[component] + _LEAST_NORMAL_SECONDS <= alerted
    changed = (rises.surprise >= _SURPRISING) & (factor >= _SURGE_FACTOR)
    # A crash is logged once, which no test of rates would notice.
    lone = ~changed & (rises.before == 0) & (severity >= Severity.ERROR) & has_normal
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
    for at in _strongest(strength * (changed | lone)):
        series, count, since = int(rises.series[at]), int(rises.after[at]), clock(from_epoch(began[at]))
        if rises.before[at] == 0:
            kind, lead_in = "new_pattern", f"New since {since}, {_times(count)}"
        else:
            kind, lead_in = "surge", f"Up {factor[at]:,.0f}x since {since}, {_times(count)}"
        power = max(strength[at], 0.8) if lone[at] and _is_grave(store, series) else strength[at]
        position = int(cells.position[rises.cell[at]])
        yield Suspect(kind, series, float(power), position, began[at], count, lead_in, normal_rate[at])
    firsts, counts = runs(cells.key), rates.totals(cells, len(store.component_of))[rises.series]
    strength = _uncompared_strength(severity, counts) * ~(changed | has_normal)
    for at in _strongest(strength):
        series, first = int(rises.series[at]), firsts[at]
        yield _uncompared(
            store, series, strength[at], int(cells.position[first]), cells.time[first], counts[at]
        )


def _untimed(store: Store, view: View) -> Iterator[Suspect]:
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
    for at in _strongest(strength):
        suspect = _uncompared(
            store, int(series[at]), strength[at], int(cells.position[firsts[at]]), None, counts[at]
        )
        if normal_lines[series[at]]:
            kind, word = ("surge", "More frequent than") if expected[at] else ("new_pattern", "Not")
            lead_in = f"{word} in the baseline, {_times(suspect.events)}"
            suspect = suspect._replace(kind=kind, lead_in=lead_in, strength=min(suspect.strength + 0.3, 0.9))
        yield suspect


def _silenced(store: Store, view: View) -> Iterator[Suspect]:
    """Steady templates that stopped. It counts for most when all of the component's log did."""
    if not view.end:
        return
    last_heard = np.zeros(len(store.components))
    np.maximum.at(last_heard, store.component_of[view.current.key], view.current.last)
    absent = view.normal.where(~np.isin(view.normal.key, np.append(view.current.key, view.untimed.key)))
    best: dict[int, Suspect] = {}
    for cells, in_window in ((view.current, True), (absent.where(absent.time > 0), False)):
        lulls = rates.lulls(cells)
        ends = lulls.stopped if in_window else np.full(len(lulls.key), view.start)
        quiet = rates.seconds_logged(view.current, ends)
        steady = (lulls.cells >= 12) & (store.severity_of[lulls.key] == Severity.NORMAL)
        if not in_window:
            steady &= (
                np.bincount(cells.key, cells.events)[lulls.key] / lulls.rate > rates.normal_seconds(view) / 2
            )
        missed = lulls.rate * quiet * (steady & (quiet >= np.maximum(60, 5 * lulls.longest_gap)))
        for at in _strongest(missed * (missed >= 20)):
            series, cell = int(lulls.key[at]), lulls.cell[at]
            component, stopped = int(store.component_of[series]), float(ends[at])
            whole = last_heard[component] <= stopped + 2 * lulls.longest_gap[at]
            when = f"after {clock(from_epoch(stopped))}" if in_window else "in the window"
            lead_in = f"{'Logged nothing' if whole else 'No longer logged'} {when}; it used to log"
            strength = (0.65 if whole else 0.3) * (1 - 2 / missed[at])
            position = int(cells.position[cell])
            best.setdefault(
                component, Suspect("silence", series, strength, position, stopped, 0, lead_in, lulls.rate[at])
            )
    yield from best.values()


def _uncompared_strength(severity: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.asarray(_UNCOMPARED_CEILING[severity] * (1 - 0.6 / counts.clip(1) ** 0.5))


def _uncompared(
    store: Store, series: int, strength: float, position: int, time: float | None, count: float
) -> Suspect:
    strength = max(strength, 0.7) if _is_grave(store, series) else strength
    return Suspect(
        "error_pattern", series, float(strength), position, time, int(count), f"Logged {_times(int(count))}"
    )


def _is_grave(store: Store, series: int) -> bool:
    template = store.template(series)
    return template.severity >= Severity.ERROR and is_own_failure(template.text)


def _strongest(scores: np.ndarray) -> list[int]:
    """The indexes of the positive scores, highest first, and no more than are worth a closer look."""
    positive = np.flatnonzero(scores > 0)
    return list(positive[np.argsort(-scores[positive], kind="stable")][:2000].tolist())


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _finding(store: Store, view: View, suspect: Suspect) -> Finding:
    finding = cite(store, suspect.series, suspect.position, suspect.kind)
    signal = {"silence": "silence", "surge": "traffic"}.get(suspect.kind, "other")
    cells = of_series(view.current, suspect.series)
    return replace(
        finding,
        summary=f"{suspect.lead_in}: {finding.summary}",
        signal=finding.signal if finding.signal == "errors" else signal,  # type: ignore[arg-type]
        strength=round(float(suspect.strength), 3),
        time=from_epoch(suspect.time) if suspect.time else None,
        count=suspect.events or None,
        ended=_ended(cells, suspect, view),
        trend=view.trend(cells, suspect.normal_rate),
    )


def _ended(cells: Cells, suspect: Suspect, view: View) -> datetime | None:
    """The last occurrence, if the calm since is much longer than the usual gap."""
    if not (suspect.time and suspect.events):
        return None
    last = float(cells.last.max())
    gap = (last - suspect.time) / suspect.events
    return from_epoch(last) if view.end - last > max(60, 8 * gap) else None

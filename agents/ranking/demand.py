"""A component at its limit may only be doing what it was asked to: look for whoever asked."""

from collections.abc import Sequence
from dataclasses import replace

from agents.ranking.changes import CLOCK_SLACK
from agents.ranking.clues import HALF, LAG, Clue
from agents.ranking.supports import Support, Suspect
from agents.ranking.system import System
from mcp_servers.evidence import NOTABLE


def add_demand(clues: Sequence[Clue], found: dict[str, Suspect], system: System) -> None:
    for name, suspect in list(found.items()):
        full = [
            s
            for s in suspect.supports
            if s.finding.signal == "saturation" and (s.is_fault or s.finding.kind == "backlog")
        ]
        if not full or (began := full[0].finding.time) is None:
            continue
        recent = [
            c for c in clues if c.finding.time and began - LAG / 2 <= c.finding.time <= began + CLOCK_SLACK
        ]
        if driver := next((clue for clue in recent if _drives(clue, full[0], system)), None):
            weight = max(support.clue.weight for support in full)
            found[driver.component].supports.append(
                Support(replace(driver, affects=(name,)), "drives", weight)
            )
            suspect.supports = [replace(s, weight=s.weight * HALF) for s in suspect.supports]
        elif surge := next(
            (c for c in recent if _is_surge(c) and c.component in system.routes_up([name])), None
        ):
            suspect.supports.append(Support(surge, "drives", NOTABLE))


def _drives(clue: Clue, full: Support, system: System) -> bool:
    """A consumer that stopped draining it, a cache that stopped shielding it, or a job that started."""
    callers, others = system.callers[full.clue.component], system.callers[clue.component]
    if clue.component == full.clue.component:
        return False
    if full.finding.kind == "backlog":
        return (
            clue.component in callers
            and clue.finding.signal == "silence"
            and clue.finding.strength >= NOTABLE
        )
    if clue.finding.kind == "cache_misses" and clue.finding.strength >= NOTABLE:
        return not system.is_linked(clue.component) or any(caller in callers for caller in others)
    return clue.finding.kind == "started" and clue.component in callers and not others


def _is_surge(clue: Clue) -> bool:
    trend = clue.finding.trend
    rose = bool(trend and trend.baseline is not None and max(trend.values) > 2 * trend.baseline)
    return clue.finding.signal == "traffic" and clue.finding.strength >= NOTABLE and rose

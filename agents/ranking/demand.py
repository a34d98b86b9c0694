"""A component at its limit may only be doing what it was asked to: look for whoever asked."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from agents.ranking.changes import CLOCK_SLACK
from agents.ranking.contributions import Contribution, Suspect
from agents.ranking.system import System
from agents.ranking.weighting import FAINT, LAG, WeightedFinding
from mcp_servers.evidence import NOTABLE, Finding, Trait

_FILLING = timedelta(seconds=5)


def add_demand(
    weighted_findings: Sequence[WeightedFinding], found: dict[str, Suspect], system: System
) -> None:
    _add_surges(weighted_findings, found, system)
    for name, suspect in list(found.items()):
        full = [
            s
            for s in suspect.contributions
            if (s.finding.signal == "saturation" and s.is_fault) or _is_backlog(s, system)
        ]
        if not full or (began := full[0].finding.time) is None:
            continue
        recent = [
            c
            for c in weighted_findings
            if c.finding.time and began - LAG / 2 <= c.finding.time <= began + CLOCK_SLACK
        ]
        if driver := next((weighted for weighted in recent if _drives(weighted, full[0], system)), None):
            weight = max(contribution.weighted.weight for contribution in full)
            found[driver.component].contributions.append(
                Contribution(
                    replace(driver, affects=(name,)), "drives", weight, weight / driver.finding.strength
                )
            )
            suspect.contributions = [s.explained_away() for s in suspect.contributions]
        elif surge := next(
            (
                c
                for c in recent
                if is_surge(c.finding)
                and c.finding.strength >= NOTABLE
                and c.component in system.routes_up([name])
            ),
            None,
        ):
            suspect.contributions.append(Contribution(surge, "drives", NOTABLE, NOTABLE))


def _add_surges(findings: Sequence[WeightedFinding], found: dict[str, Suspect], system: System) -> None:
    """Traffic that multiplied before anything suffered is put down to where it comes in."""
    harm = [one for one in findings if one.is_harm and one.weight >= NOTABLE and one.finding.time]
    began = min(filter(None, (one.finding.time for one in harm)), default=None)
    surges = {
        one.component: one
        for one in findings
        if is_surge(one.finding)
        and one.finding.strength >= NOTABLE
        and began
        and (one.finding.time or began) < began
    }
    for name in surges:
        entry = [above for above in system.routes_up([name]) if above in surges][-1]
        signs = found[name].contributions
        is_only_loaded = any(sign.finding.signal == "saturation" for sign in signs) and not any(
            sign.is_fault or sign.is_down or sign.how == "blamed" for sign in signs
        )
        if entry != name and is_only_loaded and any(one.component == entry for one in harm):
            found[name].contributions = [sign.explained_away() for sign in signs]
            found[entry].contributions.append(
                Contribution(surges[entry], "drives", surges[entry].finding.strength)
            )


def _is_backlog(sign: Contribution, system: System) -> bool:
    program = (
        system.program(sign.weighted.component) if sign.is_strain or sign.finding.has(Trait.RELAYED) else None
    )
    return sign.how == "own" and (
        sign.finding.has(Trait.BACKLOG) or bool(program and program.kind == "broker")
    )


def _drives(weighted: WeightedFinding, full: Contribution, system: System) -> bool:
    """A consumer that stopped draining it, a cache that stopped shielding it, or a job that started."""
    callers, others = system.callers[full.weighted.component], system.callers[weighted.component]
    if weighted.component == full.weighted.component:
        return False
    if _is_backlog(full, system):
        finding = weighted.finding
        is_silent = (
            weighted.component in callers and finding.signal == "silence" and finding.strength >= NOTABLE
        )
        if _came_first(weighted, full):
            return is_silent or _is_failing_worker(weighted, system)
        # One that stops only as the broker begins to refuse work has merely run out of it.
        return is_silent and not full.finding.has(Trait.RELAYED)
    if weighted.finding.has(Trait.CACHE_MISSES) and weighted.finding.strength >= NOTABLE:
        return not system.is_linked(weighted.component) or any(caller in callers for caller in others)
    return weighted.finding.has(Trait.STARTED) and weighted.component in callers and not others


def _came_first(one: WeightedFinding, full: Contribution) -> bool:
    return bool(one.finding.time and full.finding.time and full.finding.time - one.finding.time >= _FILLING)


def _is_failing_worker(fault: WeightedFinding, system: System) -> bool:
    """Nobody but a supervisor calls on it."""
    name = fault.component
    callers = map(system.program, system.callers[name])
    is_called = any(not program or program.kind != "supervisor" for program in callers)
    is_worker = not (is_called or system.address_of(name) or system.program(name))
    return is_worker and fault.finding.role == "fault" and fault.weight >= NOTABLE


def is_surge(finding: Finding) -> bool:
    trend = finding.trend
    rose = bool(trend and trend.baseline is not None and max(trend.values) > 2 * trend.baseline)
    return finding.has(Trait.SAMPLED) and finding.signal == "traffic" and finding.strength >= FAINT and rose

"""When several unrelated components turn slow at once, suspect the node or the caller that they share."""

from collections.abc import Iterable
from dataclasses import replace

from agents.ranking.clues import FAINT
from agents.ranking.signs import Signs
from agents.ranking.supports import Support, Suspect
from agents.ranking.system import System
from mcp_servers.evidence import NOTABLE

_SEVERAL = 3
_MOST_OF_A_NODE = 0.6
_MANY_CALLEES = 1 / 3  # a caller that stalls never reaches its later callees


def add_shared_causes(found: dict[str, Suspect], signs: Signs, system: System) -> None:
    slow = {
        name: support
        for name, suspect in found.items()
        for support in sorted(suspect.supports, key=lambda support: support.weight)
        if support.how == "own" and support.finding.signal == "latency" and not support.is_fault
        if support.weight >= FAINT
    }

    def troubled_share(members: Iterable[str]) -> float:
        watched = [name for name in members if name in system.observed]
        return sum(signs.felt(name) >= FAINT for name in watched) / max(1, len(watched))

    def blame(shared: str, struck: list[str]) -> None:
        suspect = found.setdefault(shared, Suspect(shared))
        suspect.supports += [Support(slow[name].clue, "shared", slow[name].weight) for name in struck]

    for node, workloads in system.hosted.items():
        struck = [name for name in workloads if name in slow]
        one_caller = any(all(name in (host, *system.callees[host]) for name in struck) for host in workloads)
        shows = [s for s in found.get(node, Suspect(node)).supports if s.finding.kind == "packet_loss"]
        shows = [replace(s, weight=s.finding.strength) for s in shows if s.finding.strength >= NOTABLE]
        likely = len(struck) > 1 if shows else len(struck) >= _SEVERAL and not one_caller
        if likely and troubled_share(workloads) >= _MOST_OF_A_NODE:
            blame(node, struck)
            found[node].supports += shows
            slow = {name: support for name, support in slow.items() if name not in struck}
    for caller, callees in list(system.callees.items()):
        struck = [name for name in callees if name in slow]
        struck = [name for name in struck if not any(other in struck for other in system.callers[name])]
        if len(struck) >= _SEVERAL and signs.felt(caller) and troubled_share(callees) >= _MANY_CALLEES:
            blame(caller, struck)

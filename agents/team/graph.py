"""Compiles a set of agents to the order in which its stages run."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from agents.team.spec import ORCHESTRATOR, SWEEP, AgentSpec
from mcp_servers.evidence import InputError

Stage = tuple[AgentSpec, ...]
"""One agent, or the members of a group, who work at the same time."""


def compile_stages(agents: Mapping[str, AgentSpec]) -> tuple[Stage, ...]:
    """All come after the sweep. A specialist is a stage only when another agent depends on it."""
    staged = {name: agent for name, agent in agents.items() if agent.output_kind != "chat"}
    node_of = {name: agent.group or name for name, agent in staged.items()}
    for group in {agent.group for agent in staged.values() if agent.group}:
        if group in agents or group == SWEEP:
            raise InputError(f"The group {group} has the name of an agent or of the sweep.")
        node_of[group] = group

    needs: dict[str, list[str]] = {}
    for agent in (agent for agent in staged.values() if not agent.is_specialist):
        for name in agent.depends_on:
            if name != SWEEP and name not in node_of:
                known = ", ".join([SWEEP, *sorted(node_of)])
                raise InputError(f"Agent {agent.id} depends on {name}, which is unknown. There are: {known}.")
        wanted = agent.depends_on or (() if agent.id == ORCHESTRATOR else (ORCHESTRATOR,))
        needs.setdefault(node_of[agent.id], []).extend(node_of[name] for name in wanted if name != SWEEP)
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = " -> ".join(reversed(error.args[1]))
        raise InputError(f"The agents depend on each other in a cycle: {cycle}.") from None

    members = {node: tuple(agent for agent in staged.values() if node_of[agent.id] == node) for node in order}
    late: set[str] = set()  # a reporter writes last, but for those who wait for it
    for node in order:
        if any(a.output_kind == "reporter" for a in members[node]) or late.intersection(needs.get(node, ())):
            late.add(node)
    return tuple(members[node] for node in sorted(order, key=late.__contains__))

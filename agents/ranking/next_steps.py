"""What to do next when no runbook says: a check that confirms the cause, and the usual mitigation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from agents.ranking.causes import telling_contributions
from agents.ranking.contributions import Suspect
from agents.ranking.inputs import RankingInput
from agents.ranking.system import System
from agents.report import NextStep
from mcp_servers.evidence import Finding, Trait
from mcp_servers.evidence.findings import Advice
from mcp_servers.knowledge import addresses
from mcp_servers.knowledge.advice import advice, command, rolls_back
from mcp_servers.knowledge.data import load

_MOST_OF_A_KIND = 2
_MOST_DATABASES = 2
_ON_A_HOST = re.compile(r"(?:sudo )?(?:systemctl|journalctl|ss|ps) ")


def next_steps(
    case: RankingInput, cause: Suspect | None, system: System, is_sure: bool
) -> tuple[NextStep, ...]:
    """When the cause is not sure, they include the commands that would decide it."""
    steps = each_command_once(_of_the_cause(cause)) if cause else []
    if any(reply.agent == "kubernetes_analyst" and reply.result.read for reply in case.replies):
        steps = [replace(step, command="") if _ON_A_HOST.match(step.command) else step for step in steps]
    checks, mitigations = ([step for step in steps if step.kind == kind] for kind in ("check", "mitigate"))
    suspects = [cause.component] if cause else []
    if not is_sure:
        suspects += system.callees[cause.component] if cause else system.names
    looks = [*_database_flags(case, suspects, system), *(() if is_sure else _host_flag(case))]
    return (*checks[:_MOST_OF_A_KIND], *mitigations[:_MOST_OF_A_KIND], *looks)


def each_command_once(steps: Iterable[NextStep]) -> list[NextStep]:
    """Two findings can offer one command in different words."""
    first: dict[tuple[str, str], NextStep] = {}
    for step in steps:
        first.setdefault((step.kind, step.command or step.text), step)
    return list(first.values())


def _of_the_cause(suspect: Suspect) -> Iterator[NextStep]:
    contributions = telling_contributions(suspect)
    advised = [one for one in contributions if one.finding.advice and one.is_about(suspect.component)]
    # What callers suffer calls for steps only when nothing better is known.
    chosen = [one for one in advised if one.how != "blamed" and one.finding.explanation][:2] or advised[:1]
    offered = [(one, step) for one in chosen for step in one.finding.advice]
    for one in (contributions[0], *(one for one in contributions if one.how == "changed")):
        for step in _general_advice(one.finding):
            alike = [other for _, other in offered if other.kind == step.kind]
            undoes = (one.how == "changed" or one.is_suspected) and step.kind == "mitigate"
            if not alike or (undoes and not any(rolls_back(other.text) for other in alike)):
                offered.insert(0 if one.is_suspected else len(offered), (one, step))
    if commit := next(
        (one for one in contributions if one.finding.has(Trait.COMMIT) and one.finding.advice), None
    ):
        # It says which version to go back to.
        general = [pair for pair in offered if pair[0] is not commit and not rolls_back(pair[1].text)]
        offered = [*((commit, step) for step in commit.finding.advice), *general]
    for step, one in {step: one for one, step in offered}.items():
        yield NextStep(
            kind=step.kind, text=step.text, command=step.command, citations=(one.weighted.evidence.id,)
        )


def _general_advice(finding: Finding) -> Iterator[Advice]:
    if finding.rerun:
        yield Advice(kind="check", text="See the evidence as it is now.", command=finding.rerun)
    table = load("steps.yaml")
    entry = table["kinds"].get(finding.kind) or table["signals"].get(finding.signal, {})
    yield from advice({}, entry.get("mitigation", {}), {})


def _database_flags(case: RankingInput, components: Sequence[str], system: System) -> list[NextStep]:
    asked = {
        system.component(name)
        for reply in case.replies
        if reply.agent == "database_analyst" and reply.result.system
        for name in reply.result.system.software
    }
    steps = []
    for name in components:
        if (
            name not in asked
            and name not in system.witnesses
            and (program := system.program(name))
            and program.flag
        ):
            host, port = addresses.split(system.address_of(name))
            values = {
                "host": "localhost" if addresses.is_local(host) else host,
                "port": port or str(program.ports[0]),
            }
            text = f"Ask {name} itself about its sessions, locks and limits."
            steps.append(
                NextStep(
                    kind="check", text=text, command=command(f"sre-tui investigate {program.flag}", values)
                )
            )
    return steps[:_MOST_DATABASES]


def _host_flag(case: RankingInput) -> Iterator[NextStep]:
    if not any(reply.agent == "host_analyst" and reply.result.read for reply in case.replies):
        text = (
            "Look at the host itself: its processes, sockets, disks and units. For another host, use "
            "--ssh HOST."
        )
        yield NextStep(kind="check", text=text, command="sre-tui investigate --local")

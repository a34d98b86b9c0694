"""Answers about what to do."""

import re
from collections.abc import AsyncIterator

from agents.engine.answers.causes import verdict
from agents.engine.answers.question import Question
from agents.engine.answers.situation import Situation, marks
from agents.engine.next_steps import next_steps
from agents.report import NextStep
from mcp_servers.evidence.times import clock

_SHOWN = 5
_ACTIONS = (
    "restart|reboot|bounc|kick|recycl|cycle",
    "kill|terminat|cancel|end the",
    "scal|replica|capacity",
    "fail ?over|promot",
    "flush|evict",
    r"\bstart|bring",
    "rais|increas|bump",
    "renew|reissu",
    "reload",
    "index",
    "free|delet|clean|clear",
    "rotat|password|credential",
)
"""Each holds the ways to word one action."""


async def steps(now: Situation, asked: Question) -> AsyncIterator[str]:
    found = next_steps(now.state)
    if now.leader is None and not now.troubles:
        yield verdict(now)
        yield "Nothing that was read calls for action."
        return
    if ended := now.ended:
        yield f"The trouble ended at {clock(ended)}, so a mitigation is needed only if it returns."
    if asked.has("runbooks?|playbooks?") and not now.diagnosis.runbooks:
        yield "No runbook fits this." if now.has_source("runbooks") else "No runbooks were named."
    for cited in now.diagnosis.runbooks[:1]:
        if runbook := now.state.evidence[cited].finding.runbook:
            yield " ".join((f'The runbook is "{runbook.title}". [{cited}]', *runbook.warnings[:2]))
    for number, step in enumerate(found[:_SHOWN], 1):
        yield f"{number}. {told(step)}"
    if not found:
        yield "I know no step for this."
    yield verdict(now, in_full=False)


async def action(now: Situation, asked: Question) -> AsyncIterator[str]:
    leader, words = now.leader, " ".join(asked.words)
    if others := [name for name in asked.components if not leader or name != leader.component]:
        yield f"Nothing that was read marks {' or '.join(others)} as the cause, so I cannot recommend that."
    if leader and (not asked.components or leader.component in asked.components):
        meant = [action for action in _ACTIONS if re.search(action, words)]
        for step in next_steps(now.state):
            offered = f"{step.text.partition(' Risk: ')[0]} {step.command}".lower()
            if step.kind == "mitigate" and any(re.search(action, offered) for action in meant):
                yield f"That is a usual step for this cause: {told(step)}"
                yield verdict(now, in_full=False)
                return
        yield "I cannot tell whether that would help or is safe. These are the steps that I know:"
    async for line in steps(now, asked):
        yield line


def told(step: NextStep) -> str:
    command = f" Run: {'; '.join(step.command.splitlines())}" if step.command else ""
    return f"{step.text} {marks(step.citations)}".strip() + command

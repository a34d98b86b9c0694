"""Hands each question to its topic's answer, or admits that there is none."""

import re
from collections.abc import AsyncIterator, Callable
from dataclasses import replace

from agents.engine.answers import causes, changes, components, requests, steps
from agents.engine.answers.one_client import one_client
from agents.engine.answers.question import Question, read_questions
from agents.engine.answers.situation import Situation, said, shared_terms
from agents.engine.answers.wording import with_path
from agents.engine.context import EngineContext
from agents.engine.events import Answered
from agents.team import ORCHESTRATOR
from mcp_servers.evidence import Trait
from mcp_servers.evidence.bounds import clip, listed
from mcp_servers.evidence.times import clock
from mcp_servers.masking import mask

_ANSWERS: dict[Callable[[Situation, Question], AsyncIterator[str]], str] = {
    causes.cause: "what broke",
    causes.confidence: "how sure the diagnosis is",
    causes.blame: "whether that is the cause",
    causes.hypothesis: "whether that is how it failed",
    causes.onset: "when it began",
    causes.timeline: "what happened in what order",
    causes.gaps: "what was read",
    changes.changes: "what changed",
    changes.rollback: "whether to roll back",
    steps.steps: "what to do",
    steps.action: "whether that step would help",
    requests.impact: "how many requests failed",
    requests.endpoints: "which endpoints fail",
    requests.clients: "who is hit",
    requests.statuses: "which statuses were returned",
    requests.latency: "how slow it is",
    requests.traffic: "how much traffic came",
    requests.traits: "what the failures share",
    requests.recovery: "whether it has recovered",
    components.state: "how it is doing",
    components.why: "why it fails",
    components.components: "which components are in trouble",
    components.errors: "what errors were logged",
    components.matches: "how often that was logged",
    components.last_lines: "what it last logged",
    components.calls: "who calls whom",
    components.placement: "where it runs",
}
"""Each is named for its topic, and comes with the question that it answers."""
_BY_TOPIC: dict[str | None, Callable[[Situation, Question], AsyncIterator[str]]] = {
    answer.__name__: answer for answer in _ANSWERS
}
_CAN_ANSWER = (
    "Without a model I can say: who is hit, which endpoints fail, "
    "whether a component is up, what changed, when "
    'it began, whether it has recovered, why this cause and not another, what to do, and how often "TEXT" '
    "was logged."
)
_MOST_QUESTIONS = 3
_OF_AN_ENDPOINT = ("impact", "endpoints", "recovery", "latency")
_OF_A_CAUSE = ("cause", "confidence", "hypothesis", "blame", "steps", "action")
_OF_WORKERS = "jobs?|tasks?"
_ORDINARY = ("user", "users", "customer", "customers", "client", "clients", "request", "requests", "status")
"""Words of a path that a question seldom means as one."""
_ABOUT_THE_CAUSE = (causes.cause, causes.confidence, causes.blame, causes.hypothesis)
_CHANGED = (
    r"went (?:out|live)|deploy\w*|releas\w+|"
    r"roll(?:ed )?out|flags?|ship\w*|push\w*|commits?|migrations?|config\w*"
)


async def answer_by_code(context: EngineContext, text: str, preface: str = "") -> Answered:
    now, lines = Situation(context), [preface]
    questions = _read(text, now)[:_MOST_QUESTIONS]
    about_one = [line async for line in one_client(now, questions[0])]
    lines += about_one
    for asked in (one for one in questions if not about_one or (one.is_sure and one.topic in _OF_A_CAUSE)):
        given = [line.rstrip() async for part in _answer(now, asked) for line in part.splitlines()]
        if asked.is_sure or not asked.topic or not set(given[1:]) <= set(lines):
            lines += given
    answer = mask("\n".join(dict.fromkeys(filter(None, lines))))
    cited = (number for number in re.findall(r"\[(E\d+)\]", answer) if number in now.state.evidence)
    return Answered(agent=ORCHESTRATOR, text=answer, citations=tuple(dict.fromkeys(cited)), by="code")


async def describe_if_silent(context: EngineContext, component: str) -> Answered | None:
    """A component that is dead may have no finding at all, so a focus on it shows its last lines."""
    now = Situation(context)
    own = now.troubles_of(component)
    if own and not any(entry.finding.has(Trait.DOWN) or entry.finding.signal == "silence" for entry in own):
        return None
    for entry in await now.call("last_lines", component=component):
        lines = [
            said(entry),
            *(clip(line, 160) for line in (*entry.finding.before[-2:], entry.finding.excerpt)),
        ]
        return Answered(agent=ORCHESTRATOR, text="\n".join(lines), citations=(entry.id,), by="code")
    return None


def _read(text: str, now: Situation) -> list[Question]:
    """A question may call an endpoint by a word of its path."""
    found, impact = read_questions(text, now.components), now.diagnosis.impact
    is_unclear = all(asked.strangers or not asked.is_sure for asked in found)
    is_general = all(
        asked.topic in _OF_AN_ENDPOINT and not (asked.path or asked.components) for asked in found
    )
    if not impact or not (is_unclear or is_general) or found[0].has(_OF_WORKERS):
        return found
    named = with_path(text, [one.name for one in impact.endpoints], () if is_unclear else _ORDINARY)
    by_path = read_questions(named, now.components)
    return [
        replace(one, method="")
        for one in by_path
        if one.path and one.is_sure and one.topic in _OF_AN_ENDPOINT
    ] or found


async def _answer(now: Situation, asked: Question) -> AsyncIterator[str]:
    if (answer := _BY_TOPIC.get(asked.topic)) is None:
        yield f"I cannot answer that from this evidence. {_CAN_ANSWER}"
        if asked.components:
            yield "This may bear on it."
            async for line in components.state(now, asked):
                yield line
        elif now.leader and shared_terms(now.leader.summary.partition(". ")[0], asked):
            yield f"This may bear on it. {causes.verdict(now)}"
        return
    if asked.strangers:
        known = listed(sorted(set(now.components.names.values())), 12) or "none"
        strangers = " or ".join(asked.strangers)
        yield f"I cannot tell: the evidence has no component called {strangers}. It has {known}."
        if not asked.components:
            return
    await now.count_impact()
    if answer is requests.recovery and asked.path:
        answer = requests.endpoints
    elif answer is causes.confidence and asked.components:
        answer = causes.blame
    elif answer is requests.recovery and asked.components:
        answer = components.state
    elif answer in (requests.clients, components.components) and requests.names_a_trait(asked):
        answer = requests.traits
    if not asked.is_sure:
        yield f"If you ask {_ANSWERS[answer]}:"
    if answer in (requests.impact, requests.endpoints) and asked.has(_OF_WORKERS) and not asked.path:
        answer = components.failed_jobs
    try:
        if (window := now.state.window) and (
            requests.period(now, asked).get("since") or window.end
        ) > window.end:
            yield f"I cannot tell about that time: the evidence ends at {clock(window.end)}."
        parts = [answer]
        if asked.topic in _OF_AN_ENDPOINT or answer is requests.traffic:
            parts.insert(0, requests.slower_than)
        if answer in _ABOUT_THE_CAUSE and asked.has(_CHANGED):
            parts.insert(int(answer is causes.blame), changes.changes)  # its verdict answers the question
        for part in parts:
            async for line in part(now, asked):
                yield line
    except ValueError as error:  # a time such as 25:70
        yield f"I cannot read that: {error}."

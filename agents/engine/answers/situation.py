"""What an answer draws on: the latest diagnosis, its evidence and the tools."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from agents.engine.answers.wording import Wording
from agents.engine.components import Components
from agents.engine.context import EngineContext
from agents.engine.course import course
from agents.engine.events import ToolFinished
from agents.engine.impact import impact_of
from agents.engine.ledger import current_entries
from agents.engine.toolbox import QUESTIONS
from agents.report import Cause, Diagnosis, Evidence
from mcp_servers.evidence import NOTABLE, Problem, SystemMap
from mcp_servers.evidence.bounds import clip, listed
from mcp_servers.evidence.impact import records
from mcp_servers.evidence.times import clock, iso

_SAID = 220
_COMMON = {"that", "this", "with", "have", "does", "from", "what", "when", "were", "down", "they", "been"}
_TERM = re.compile(r"[a-z]{4,}")


class Situation:
    def __init__(self, context: EngineContext) -> None:
        self._context = context
        self.state = context.stream.state
        self.diagnosis = self.state.diagnosis or Diagnosis(status="inconclusive")
        self.components = Components.of(context.stream.history)
        self.entries = current_entries(context.stream.history, self.state)
        self.problems: list[Problem] = []
        """Those of the latest call."""

    @property
    def leader(self) -> Cause | None:
        return next(iter(self.diagnosis.causes), None)

    def cause(self, component: str) -> Cause | None:
        return next((cause for cause in self.diagnosis.causes if cause.component == component), None)

    @cached_property
    def troubles(self) -> list[Evidence]:
        """Faults first, then the strongest. What is faint, and cited by no likely cause, is noise."""
        likely = self.diagnosis.causes[:1] if self.diagnosis.status == "cause_found" else ()
        cited = {number for cause in likely for number in cause.citations}
        found = [
            entry
            for entry in self.entries
            if entry.finding.role in ("fault", "symptom")
            and (entry.finding.strength >= NOTABLE or entry.id in cited)
        ]
        found.sort(key=lambda entry: (entry.finding.role != "fault", -entry.finding.strength))
        return [] if self.diagnosis.status == "healthy" else found

    @property
    def overview(self) -> Evidence | None:
        """The count of failed requests."""
        impact = self.diagnosis.impact
        return self.state.evidence[impact.citations[0]] if impact and impact.citations else None

    @property
    def ended(self) -> datetime | None:
        """When requests stopped failing or, if none was counted, when the last of the troubles ended."""
        if self.overview and self.overview.finding.count:
            return self.overview.finding.ended
        is_over = all(course(entry.finding) == "over" for entry in self.troubles)
        return max((e.finding.ended for e in self.troubles if e.finding.ended and is_over), default=None)

    def troubles_of(self, component: str) -> list[Evidence]:
        return [entry for entry in self.troubles if self.owner(entry) == component]

    def complaints_about(self, component: str) -> list[Evidence]:
        """Others' errors that name it, or that the ranking traced to it."""
        cause = self.cause(component)
        return [
            entry
            for entry in self.troubles
            if self.owner(entry) != component
            and (
                component in map(self._name, entry.finding.blames)
                or (entry.finding.failure and cause and entry.id in cause.citations)
            )
        ]

    def owner(self, entry: Evidence) -> str:
        return self._name(entry.finding.component or "")

    @cached_property
    def maps(self) -> list[SystemMap]:
        bodies = (event.body for event in self._context.stream.history)
        return [
            body.result.system for body in bodies if isinstance(body, ToolFinished) and body.result.system
        ]

    @property
    def read(self) -> list[str]:
        sweepers = {agent.id for agent in self._context.team.sweepers}
        found: dict[str, str] = {}
        for event in self._context.stream.history:
            if isinstance(body := event.body, ToolFinished) and body.agent in sweepers and body.result.read:
                found.setdefault(body.agent, body.result.read)
        return list(found.values())

    def has_source(self, server: str) -> bool:
        return self._context.toolbox.has_source(server)

    async def call(self, tool: str, server: str = QUESTIONS, /, **given: Any) -> tuple[Evidence, ...]:
        """Over the window, unless `given` says otherwise. Nothing where no source has such evidence."""
        context, self.problems = self._context, []
        for agent in context.team.specialists:
            offered = server in agent.servers and self.has_source(server)
            if offered or (server == QUESTIONS and tool in context.toolbox.question_tools(agent.servers)):
                times = {name: iso(value) for name, value in given.items() if isinstance(value, datetime)}
                window = context.steering.arguments() if server == QUESTIONS else {}
                arguments = window | {name: value for name, value in given.items() if value} | times
                with context.stream.working(agent.id):
                    reply = await context.gate.call(agent, server, tool, arguments)
                self.problems = list(reply.result.problems)
                return reply.evidence
        return ()

    async def count_impact(self) -> None:
        """A sweep that was cancelled, or made by an older version, has not."""
        if self.diagnosis.impact is None:
            found = await self.call("request_impact", onset=self.diagnosis.onset)
            self.diagnosis = replace(self.diagnosis, impact=impact_of(found))

    def cannot(self, what: str) -> str:
        why = self.problems[0].detail if self.problems else "No source that was read records it."
        return f"I cannot tell {what}. {why}"

    def _name(self, name: str) -> str:
        return self.components.names.get(name.lower(), name)


def marks(citations: Iterable[str]) -> str:
    return " ".join(f"[{cited}]" for cited in citations)


def said(entry: Evidence, named: bool = True) -> str:
    finding = entry.finding
    about = f"{finding.component}: " if named and finding.component else ""
    opening, gap, ending = finding.summary.rpartition(" … ")  # an abridged error ends in what matters
    room = max(_SAID - len(ending), _SAID // 2)
    text = f"{clip(opening, room).rstrip('… ')}{gap}{clip(ending, _SAID - min(len(opening), room))}"
    return f"{about}{text.rstrip('.')}. [{entry.id}]"


def counts_by(table: Evidence, field: str, most: int) -> str:
    return listed([f"{row[field]} {row['count']:,}" for row in records(table.finding)], most)


def dated(entry: Evidence) -> str:
    time = entry.finding.time
    return f"{clock(time)} {said(entry)}" if time and clock(time) not in said(entry) else said(entry)


def closest_first(entries: Iterable[Evidence], asked: Wording) -> list[Evidence]:
    """By the words that each shares with the question."""
    return sorted(entries, key=lambda entry: -len(shared_terms(entry.finding.summary, asked)))


def shared_terms(text: str, asked: Wording) -> set[str]:
    return {*_TERM.findall(asked.text.lower())}.intersection(_TERM.findall(text.lower())) - _COMMON

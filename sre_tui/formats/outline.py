"""What a report says, section by section, as plain text. Each written form decides how it looks."""

from collections.abc import Iterable
from dataclasses import dataclass

from agents.events import Asked
from agents.report import Gap
from agents.state import State
from mcp_servers.evidence import Window
from mcp_servers.times import clock, iso

_EXCERPT_LINES = 6
_TIMELINE = "Timeline (UTC)"
_VERDICTS = {"cause_found": "Cause found", "healthy": "Healthy", "inconclusive": "Inconclusive"}
_NOTICES = {
    "seen_before": "Hint, not evidence",
    "recovered": "Watch",
    "worse": "Watch",
    "warning": "Warning",
    "info": "Note",
}


@dataclass(frozen=True)
class Item:
    """Any of its text can come from a log, an alert or a model."""

    label: str
    text: str
    citations: tuple[str, ...] = ()
    quote: str = ""
    commands: tuple[str, ...] = ()

    @property
    def cited_text(self) -> str:
        """On one line, with the citations that it does not already hold."""
        marks = (f"[{cited}]" for cited in self.citations if f"[{cited}]" not in self.text)
        return " ".join((*self.text.split(), *marks))


@dataclass(frozen=True)
class Section:
    title: str
    items: list[Item]
    numbered: bool = False


def open_gaps(state: State) -> list[Gap]:
    """The state's gaps, and one more if work was still open."""
    if state.settled:
        return state.gaps
    detail, fix = "The investigation had not finished.", f"Finish it with: sre-tui resume {state.id}"
    return [*state.gaps, Gap(agent="orchestrator", reason="cancelled", detail=detail, fix=fix)]


def is_partial(state: State) -> bool:
    return state.partial or not state.settled


def headline(state: State) -> str:
    verdict = _VERDICTS[state.diagnosis.status if state.diagnosis else "inconclusive"]
    return f"{verdict} [Partial]" if is_partial(state) else verdict


def setting(state: State) -> str:
    """When, where and by what means."""
    started, usage = state.started, state.usage
    model = started.model if started and started.model != "none" else "no model"
    parts = [
        _span(state.window) if state.window else "",
        started.place if started else "",
        f"{model}, {usage.tokens:,} tokens" if usage.tokens else model,
        f"${usage.dollars:.2f}" if usage.dollars else "",
        f"{usage.seconds:.1f} s",
        f"id {state.id}",
    ]
    return ", ".join(filter(None, parts))


def _span(window: Window) -> str:
    end = f"{window.end:%H:%M}" if window.end.date() == window.start.date() else f"{window.end:%F %H:%M}"
    return f"{window.start:%F %H:%M} to {end} UTC"


def answer(state: State) -> list[Section]:
    """The causes, and all that qualifies them."""
    diagnosis = state.diagnosis
    causes = [
        Item(f"{cause.component} ({cause.confidence})", cause.summary, cause.citations)
        for cause in (diagnosis.causes if diagnosis else ())
    ]
    notes = []
    if state.confirmed:
        fix = f" Fix: {state.confirmed.fix}" if state.confirmed.fix else ""
        notes.append(Item("Confirmed cause", f"{state.confirmed.component}.{fix}"))
    if diagnosis and diagnosis.note:
        notes.append(Item("", diagnosis.note))
    if diagnosis and diagnosis.causes and len(diagnosis.causes[0].path) > 1:
        notes.append(Item("Path", " -> ".join(diagnosis.causes[0].path)))
    if diagnosis and diagnosis.overruled:
        notes.append(Item("Overruled", f"Without the model, the first cause was {diagnosis.overruled}."))
    notes += _gap_items(state, (gap for gap in open_gaps(state) if gap.reason != "not_configured"))
    notes += [Item("[Unverified]", f"{claim.text} ({claim.problem})") for claim in state.unverified]
    notes += [Item(_NOTICES[notice.topic], notice.text) for notice in dict.fromkeys(state.notices)]
    return [Section("", causes, numbered=True), Section("", notes)]


def next_steps(state: State) -> list[Section]:
    """The best runbook in full, and the others by name."""
    found = [
        (cited, runbook)
        for cited in (state.diagnosis.runbooks if state.diagnosis else ())
        if (runbook := state.evidence[cited].finding.runbook)
    ]
    if not found:
        return []
    (cited, best), *others = found
    steps = [Item("", step.text, commands=step.commands) for step in best.steps]
    return [
        Section(f"Next: {best.title} [{cited}]", steps, numbered=True),
        Section("Other runbooks", [Item("", runbook.title, (cited,)) for cited, runbook in others]),
    ]


def timeline(state: State) -> Section:
    one_day = len({moment.time.date() for moment in state.timeline}) == 1
    items = [
        Item(
            clock(moment.time) if one_day else iso(moment.time),
            f"Note: {moment.text}" if moment.kind == "note" else moment.text,
            moment.citations,
        )
        for moment in state.timeline
    ]
    return Section(_TIMELINE, items)


def conversation(state: State) -> Section:
    items = [
        Item(turn.action.replace("_", " ").capitalize(), turn.text)
        if isinstance(turn, Asked)
        else Item(_agent_title(state, turn.agent), turn.text, turn.citations)
        for turn in state.conversation
        if not (isinstance(turn, Asked) and turn.action == "sweep")
    ]
    return Section("Conversation", items)


def artifacts(state: State) -> Section:
    return Section("Drafts", [Item(name, "", quote=text) for name, text in state.artifacts.items()])


def sources(state: State) -> Section:
    """What was read, and the specialists that had nothing to read."""
    named = [Item("", source) for source in (state.started.sources if state.started else ())]
    return Section(
        "Sources", named + _gap_items(state, (g for g in state.gaps if g.reason == "not_configured"))
    )


def evidence(state: State, sections: list[Section], *, in_full: bool = True) -> Section:
    """Every entry that these sections cite, in the order of their numbers. A timeline's are not quoted."""
    cited = {cited for section in sections for item in section.items for cited in item.citations}
    quoted = {cited for s in sections if s.title != _TIMELINE for item in s.items for cited in item.citations}
    cited.update(state.diagnosis.runbooks[:1] if state.diagnosis else ())
    items = []
    for number in sorted(cited & state.evidence.keys(), key=lambda number: (len(number), number)):
        finding = state.evidence[number].finding
        place = f"{finding.source}:{finding.line}" if finding.line else finding.source
        about = f"{finding.component}: " if finding.component else ""
        shown = in_full and number in quoted and not finding.runbook
        items.append(
            Item(
                f"[{number}]",
                f"{about}{finding.summary} ({place})",
                quote="\n".join(finding.excerpt.splitlines()[:_EXCERPT_LINES]) if shown else "",
                commands=(finding.rerun,) if shown and finding.rerun else (),
            )
        )
    return Section("Evidence", items)


def full_report(state: State) -> list[Section]:
    body = [*answer(state), *next_steps(state), conversation(state), artifacts(state), timeline(state)]
    return [*body, evidence(state, body), sources(state)]


def _gap_items(state: State, gaps: Iterable[Gap]) -> list[Item]:
    return [Item(f"[Partial] {_agent_title(state, gap.agent)}", f"{gap.detail} {gap.fix}") for gap in gaps]


def _agent_title(state: State, agent: str) -> str:
    titles = {info.id: info.title for info in (state.started.agents if state.started else ())}
    return titles.get(agent, agent.replace("_", " ").capitalize())

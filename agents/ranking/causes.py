"""Says what a suspect did in 300 characters, and how sure that is."""

from collections.abc import Sequence

from agents.ranking.changes import CLOCK_SLACK
from agents.ranking.clues import FAINT, HALF, Clue
from agents.ranking.supports import Support, Suspect
from agents.report import Cause, Confidence
from mcp_servers.bounds import MAX_SUMMARY, clip, listed
from mcp_servers.evidence import NOTABLE
from mcp_servers.times import clock

_MAX_CITATIONS = 6
_SHORTEST_SENTENCE = 90
_SOLID = 0.35  # what one strong symptom scores when nothing is known beneath it
_SOME_LEAD = 1.15
_CLEAR_LEAD = 1.5


def as_cause(suspect: Suspect, confidence: Confidence, target: str | None, clues: Sequence[Clue]) -> Cause:
    """`clues` are searched for the harm that it did."""
    supports = _telling(suspect)
    sentences = [_sentence(suspect, support) for support in supports[:3]]
    cited = [support.clue for support in supports][: _MAX_CITATIONS - 1]
    if harm := _harm(suspect, target, [clue for clue in clues if clue not in cited]):
        sentences.append(f"At {harm.component}: {harm.finding.brief or harm.finding.summary}")
        cited.append(harm)
    routes = suspect.victims
    return Cause(
        component=suspect.component,
        summary=_summary(sentences),
        confidence=confidence,
        citations=tuple(dict.fromkeys(clue.evidence.id for clue in cited)),
        path=routes.get(target or (harm.component if harm else ""))
        or max(routes.values(), key=len, default=()),
    )


def confidence_in(ranked: Sequence[Suspect], blind: bool) -> Confidence:
    """High takes strength, a clear lead, and a mechanism or a second witness. `blind`: a source failed."""
    first = ranked[0]
    rival = ranked[1].score if ranked[1:] else 0
    strong = [support for support in first.supports if support.weight >= FAINT]
    mechanism = any(s.is_fault and s.weight >= NOTABLE for s in strong)
    witnesses = {(s.clue.evidence.agent, s.clue.component) for s in strong}
    confirmed = mechanism or (not blind and (len(witnesses) > 1 or bool(first.victims)))
    lead = _CLEAR_LEAD if first.score >= NOTABLE else _CLEAR_LEAD**2
    if first.score >= _SOLID and first.score >= lead * rival and confirmed:
        return "high"
    return "medium" if first.score >= _SOLID and first.score >= _SOME_LEAD * rival else "low"


def _harm(suspect: Suspect, target: str | None, clues: Sequence[Clue]) -> Clue | None:
    """The symptom that it accounts for: at the alerting component and measured, where there is a choice."""
    felt = [
        clue
        for clue in clues
        if clue.component in suspect.victims and clue.finding.role == "symptom" and clue.weight >= NOTABLE
    ]
    return max(felt, key=lambda c: (c.component == target, c.finding.kind == "shift", c.weight), default=None)


def _telling(suspect: Suspect) -> list[Support]:
    """The strongest support, then what led up to it, then the strongest of each other kind, then the rest."""
    lead = suspect.supports[0]
    # The objects show that a workload is down, and only its own last errors say why.
    down = any(support.is_down for support in suspect.supports)
    last_words = [
        s for s in suspect.supports if down and s.how == "own" and s.finding.count and not s.is_down
    ]
    last_words = [s for s in last_words if s.finding.signal == "errors" and s.finding.line][:1]
    worth = [s for s in suspect.supports if s.weight >= lead.weight * HALF**2.5 or s in last_words]

    def led_up_to_it(support: Support) -> bool:
        first, then = support.finding.time, lead.finding.time
        earlier = support.how == "own" and first and then and first < then - CLOCK_SLACK
        return (
            support.clue.weight > FAINT
            if earlier
            else support.weight > FAINT and support.how in ("changed", "drives")
        )

    kinds: dict[object, Support] = {}
    for support in sorted(worth, key=lambda s: (s is not lead, s not in last_words, not led_up_to_it(s))):
        kinds.setdefault(
            (support.how, support.clue.evidence.agent, support.finding.role, support.finding.signal), support
        )
    return [*kinds.values(), *(support for support in worth if support not in kinds.values())]


def _sentence(suspect: Suspect, support: Support) -> str:
    clue = support.clue
    if support.how == "blamed":
        finding = clue.finding
        if not (finding.brief and finding.count):
            return f"{clue.component} reports: {finding.summary}"
        since = f" since {clock(finding.time)}" if finding.time else ""
        return f"Blamed by {clue.component}{since} (×{finding.count:,}): {finding.brief}"
    if support.how == "drives" and clue.affects:
        return f"{clue.finding.summary.rstrip('.')}. That drove {clue.affects[0]} to its limit."
    if support.how == "shared":
        names = list(dict.fromkeys(s.clue.component for s in suspect.supports if s.how == "shared"))
        return f"Network delay is likely: it is what {listed(names)} share, and all slowed at once."
    return (
        clue.finding.summary
        if clue.component == suspect.component
        else f"{clue.component}: {clue.finding.summary}"
    )


def _summary(sentences: list[str]) -> str:
    """A later sentence is left out sooner than cut to a stump."""
    first, *rest = (text if text.endswith((".", "…")) else f"{text}." for text in dict.fromkeys(sentences))
    text = clip(first, MAX_SUMMARY)
    for sentence in rest:
        room = MAX_SUMMARY - len(text) - 1
        if len(sentence) <= room or (room >= _SHORTEST_SENTENCE and "…" not in sentence[:room]):
            text += " " + clip(sentence, room)
    return text

"""Says what broke and why, and then the evidence, in a few sentences."""

import re
from collections.abc import Sequence

from agents.ranking.changes import CLOCK_SLACK, has_expired
from agents.ranking.contributions import Contribution, Suspect
from agents.ranking.weighting import FAINT, WeightedFinding
from agents.report import Cause, Confidence
from mcp_servers.evidence import NOTABLE, Trait
from mcp_servers.evidence.bounds import MAX_SUMMARY, clip, listed, shortened
from mcp_servers.evidence.times import clock

_RELATED = "A change"
_MAX_CITATIONS = 6
_SHORTEST_SENTENCE = 90
_WORTH_EXPLAINING = 0.45  # of the strongest finding
_SAYS_LITTLE = 8
_SURE_SIGNS = ("refused", "unreachable", "unresolved", "tls")
_HOW_CALLS_FAIL = {
    "refused": "are refused", "timeout": "time out", "reset": "are cut off", "unresolved": "find no address",
    "unreachable": "cannot reach it", "tls": "fail in TLS", "denied": "are denied",
    "unavailable": "find it unavailable", "error": "fail",
}  # fmt: skip
_WORTH_TELLING = 0.177  # of the strongest contribution


def as_cause(
    suspect: Suspect, confidence: Confidence, target: str | None, weighted_findings: Sequence[WeightedFinding]
) -> Cause:
    """The findings are searched for the harm that it did."""
    contributions = telling_contributions(suspect)
    lead, *rest = contributions
    rest.sort(key=lambda one: not (one.how == "changed" and one.finding.has(Trait.SUSPECTED)))
    changes = [one for one in (lead, *rest) if one.how == "changed"]
    told = [one for one in (lead, *rest) if one not in changes[1:] or one.finding.has(Trait.COMMIT)]
    sentences = _explained(suspect, contributions) or [
        _sentence(suspect, one, one is lead) for one in told[:3]
    ]
    if call := _failed_call_since_change(suspect):
        sentences.insert(1, f"Since it was changed, its own calls fail: {call.finding.brief}")
        contributions = [lead, call, *(one for one in contributions[1:] if one is not call)]
    cited = [contribution.weighted for contribution in contributions][: _MAX_CITATIONS - 1]
    if harm := _harm(suspect, target, [weighted for weighted in weighted_findings if weighted not in cited]):
        if (said := harm.finding.brief or harm.finding.summary) not in sentences[0]:
            sentences.append(f"At {harm.component}: {said}")
        cited.append(harm)
    routes = suspect.victims
    return Cause(
        component=suspect.component,
        summary=_summary(sentences),
        confidence=confidence,
        citations=tuple(dict.fromkeys(weighted.evidence.id for weighted in cited)),
        path=routes.get(target or (harm.component if harm else ""))
        or max(routes.values(), key=len, default=()),
    )


def _failed_call_since_change(suspect: Suspect) -> Contribution | None:
    """Where it has no fault of its own, this is what a wrong address in its settings looks like."""
    signs = suspect.contributions
    is_changed = any(one.how == "changed" and one.weighted.component == suspect.component for one in signs)
    if not is_changed or any(one.is_fault or one.is_down for one in signs):
        return None
    calls = (one for one in signs if one.how == "own" and one.finding.failure in _SURE_SIGNS)
    calls = (one for one in calls if not has_expired(one.finding))
    return next((one for one in calls if one.finding.brief and one.weighted.weight >= NOTABLE), None)


def _harm(
    suspect: Suspect, target: str | None, weighted_findings: Sequence[WeightedFinding]
) -> WeightedFinding | None:
    """The symptom that it accounts for: at the alerting component and measured, where there is a choice."""
    own_trouble = [
        weighted
        for weighted in weighted_findings
        if weighted.component in suspect.victims
        and weighted.finding.role == "symptom"
        and weighted.weight >= NOTABLE
    ]
    return max(
        own_trouble,
        key=lambda c: (c.component == target, c.finding.has(Trait.SAMPLED), c.weight),
        default=None,
    )


def telling_contributions(suspect: Suspect) -> list[Contribution]:
    """Those worth citing. One that explains the mechanism comes first, whatever its weight."""
    cited = _cited_contributions(suspect)
    strongest = max(one.weighted.weight for one in suspect.contributions)
    strong = [one for one in suspect.contributions if one.weighted.weight >= strongest * _WORTH_EXPLAINING]
    telling = sorted(
        (one for one in strong if _telling(suspect, one) < _SAYS_LITTLE),
        key=lambda one: (
            _telling(suspect, one),
            bool(one.finding.ended),
            -one.weighted.weight,
            -(one.finding.count or 0),
        ),
    )
    lead = cited[0]
    if lead.is_fault and not (lead.finding.has(Trait.LOGGED) or lead.finding.explanation):
        telling = [lead]  # an object's or a series' own summary is already in plain words
    return [*telling[:3], *(one for one in cited if one not in telling[:3])]


def _telling(suspect: Suspect, one: Contribution) -> int:
    """Its place among the things that can open a summary."""
    finding = one.finding
    if finding.explanation and one.is_about(suspect.component):
        if one.is_fault and not finding.has(Trait.OFTEN_A_VICTIM):
            return 1 if finding.has(Trait.LOGGED) else 0
        if one.how != "blamed":
            return 3 if one.how == "own" else 7
        if finding.status:
            return 6  # a proxy's other lines say why it had no server for the request
        return 2 if finding.failure in (*_SURE_SIGNS, "denied") else 5 if finding.failure == "timeout" else 6
    return 4 if _is_own_error(one) and one.weighted.weight >= NOTABLE else _SAYS_LITTLE


def _is_own_error(one: Contribution) -> bool:
    finding = one.finding
    is_error = finding.has(Trait.LOGGED) and finding.signal == "errors" and not finding.status
    return one.how == "own" and is_error and not one.weighted.blames and one.weighted.weight >= FAINT


def _says_the_same(one: str, other: str) -> bool:
    words, others = (set(re.findall(r"[a-z_]{4,}", text.lower())) for text in (one, other))
    return len(words & others) >= min(len(words), len(others)) / 2


def _explained(suspect: Suspect, contributions: Sequence[Contribution]) -> list[str]:
    """Empty unless the mechanism is known."""
    lead, *others = contributions
    finding = lead.finding
    if not (finding.explanation and lead.is_about(suspect.component)):
        return []
    sentences = [finding.explanation]
    for one in others[:4]:
        if (
            lead.is_suspected
            and one.how == "changed"
            and one.finding.has(Trait.LIFECYCLE)
            and not one.finding.has(Trait.SUSPECTED)
        ):
            continue  # the restart that the change made
        if one.how == "changed" and sum(
            text.startswith(_RELATED) for text in sentences
        ) < 2 - one.finding.has(Trait.LIFECYCLE):
            sentences.append(_sentence(suspect, one))
        elif (
            one.is_fault
            and one.finding.explanation
            and not _says_the_same(one.finding.explanation, sentences[0])
            and len(sentences) == 1
        ):
            sentences.append(one.finding.explanation)
    if (finding.has(Trait.LOGGED) and finding.count) or lead.how == "blamed":
        writer = lead.weighted.component if lead.how == "blamed" else (finding.affects or ("a caller",))[0]
        who = writer if lead.how == "blamed" or finding.has(Trait.RELAYED) else "it"
        if who == "it" and finding.affects == (suspect.component,):  # a server's line about this client
            who = finding.component or who
        is_many = (finding.count or 0) > 1
        when = (
            f"{'Since' if is_many else 'At'} {clock(finding.time)} {who}"
            if finding.time
            else {"it": "It", "a caller": "A caller"}.get(who, who)
        )
        lines = f" {finding.count:,} lines like" if is_many else ""
        sentences.append(f"{when} logged{lines}: {finding.brief or finding.summary}")
    elif not finding.summary.startswith(finding.explanation[:30]):
        sentences.append(finding.summary)
    if lead.how == "blamed" and (own := next(filter(_is_own_error, suspect.contributions), None)):
        sentences.insert(1, f"It logs: {own.finding.brief}")
    quiet = (
        one.finding for one in suspect.contributions if one.how == "own" and one.finding.signal == "silence"
    )
    if lead.how == "blamed" and (last := next((one.time for one in quiet if one.strength >= NOTABLE), None)):
        sentences.insert(1, f"Its own log stopped at {clock(last)}")
    callers = [
        one
        for one in suspect.contributions
        if one.how == "blamed" and one.finding.failure and one is not lead
    ]
    if callers and lead.how != "blamed":
        failure = callers[0].finding.failure or "error"
        names = list(
            dict.fromkeys(one.weighted.component for one in callers if one.finding.failure == failure)
        )
        sentences.append(f"Calls to it from {listed(names)} {_HOW_CALLS_FAIL[failure]}")
    return sentences


def _cited_contributions(suspect: Suspect) -> list[Contribution]:
    """The strongest support, then what led up to it, then the strongest of each other kind, then the rest."""
    lead = suspect.contributions[0]
    # The objects show that a workload is down, and only its own last errors say why.
    down = any(contribution.is_down for contribution in suspect.contributions)
    last_words = [
        s for s in suspect.contributions if down and s.how == "own" and s.finding.count and not s.is_down
    ]
    last_words = [s for s in last_words if s.finding.signal == "errors" and s.finding.line][:1]
    worth = [s for s in suspect.contributions if s.weight >= lead.weight * _WORTH_TELLING or s in last_words]

    def led_up_to_it(contribution: Contribution) -> bool:
        first, then = contribution.finding.time, lead.finding.time
        earlier = contribution.how == "own" and first and then and first < then - CLOCK_SLACK
        return (
            contribution.weighted.weight > FAINT
            if earlier
            else contribution.weight > FAINT and contribution.how in ("changed", "drives")
        )

    kinds: dict[object, Contribution] = {}
    for contribution in sorted(
        worth, key=lambda s: (s is not lead, s not in last_words, not led_up_to_it(s))
    ):
        kinds.setdefault(
            (
                contribution.how,
                contribution.weighted.evidence.agent,
                contribution.finding.role,
                contribution.finding.signal,
            ),
            contribution,
        )
    return [*kinds.values(), *(contribution for contribution in worth if contribution not in kinds.values())]


def _sentence(suspect: Suspect, contribution: Contribution, opens: bool = False) -> str:
    weighted = contribution.weighted
    if contribution.how == "blamed":
        finding = weighted.finding
        if not (finding.brief and finding.count):
            return f"{weighted.component} reports: {finding.summary}"
        since = f" since {clock(finding.time)}" if finding.time else ""
        lines = f", in {finding.count:,} lines like" if finding.count > 1 else ""
        return f"Blamed by {weighted.component}{since}{lines}: {finding.brief}"
    if opens and _is_own_error(contribution) and weighted.finding.brief:
        finding = weighted.finding
        since = f" since {clock(finding.time)}" if finding.time and not finding.has(Trait.UNCOMPARED) else ""
        if (finding.count or 0) > 1:
            return f"It is failing{since}, with {finding.count:,} lines like: {finding.brief}"
        return f"It failed{since.replace('since', 'at')} with: {finding.brief}"
    if contribution.how == "changed" and not weighted.finding.has(Trait.COMMIT):
        summary = weighted.finding.summary
        is_named = weighted.component in summary and " it logged" not in summary
        whose = "" if weighted.component == suspect.component or is_named else f" in {weighted.component}"
        return f"{_RELATED}{whose} may be related: {summary}"
    if contribution.how == "drives" and weighted.affects:
        return f"{weighted.finding.summary.rstrip('.')}. That drove {weighted.affects[0]} to its limit."
    if contribution.how == "shared":
        names = list(dict.fromkeys(s.weighted.component for s in suspect.contributions if s.how == "shared"))
        return f"Network delay is likely: it is what {listed(names)} share, and all slowed at once."
    return (
        weighted.finding.summary
        if weighted.component == suspect.component
        else f"{weighted.component}: {weighted.finding.summary}"
    )


def _summary(sentences: list[str]) -> str:
    """A later sentence is left out sooner than cut to a stump."""
    first, *rest = (
        text if text.endswith((".", "…", "!", "?")) else f"{text.rstrip(':')}."
        for text in dict.fromkeys(sentences)
    )
    text = _cut(first, MAX_SUMMARY)
    for sentence in rest:
        room = MAX_SUMMARY - len(text) - 1
        if len(sentence) <= room:
            text += f" {sentence}"
        elif room >= _SHORTEST_SENTENCE:
            text += f" {_cut(sentence, room)}"
    return text


def _cut(sentence: str, room: int) -> str:
    """A quote that is already abridged ends in what matters, so its middle goes first."""
    if sentence.startswith(_RELATED):
        return clip(sentence, room)  # what was changed comes first, and by whom last
    opening, _, rest = sentence.partition(" … ")
    ending = (
        rest.rpartition(" … ")[2] if not rest.endswith("…") else rest.removesuffix(" …").rpartition(" … ")[2]
    )
    if len(sentence) > room and ending and (lead := opening.partition(": ")[0]) != opening:
        sentence = f"{lead}: … {ending}"
    return clip(shortened(sentence, room - 3), room) if len(sentence) > room else sentence

"""One line of time through the changes, first errors, shifts and the alert."""

from collections.abc import Sequence
from datetime import datetime

from agents.ranking.inputs import RankingInput
from agents.ranking.weighting import WeightedFinding
from agents.report import Cause, Moment
from mcp_servers.evidence import NOTABLE, Finding, Trait

_MAX_TROUBLES = 12
_MAX_CHANGES = 8


def timeline(
    case: RankingInput,
    weighted_findings: Sequence[WeightedFinding],
    causes: Sequence[Cause],
    onset: datetime | None,
) -> tuple[Moment, ...]:
    cited = set(causes[0].citations) if causes else set()
    timed = [(weighted.finding.time, weighted) for weighted in weighted_findings if weighted.finding.time]
    timed = [
        (time, weighted)
        for time, weighted in timed
        if weighted.evidence.id in cited or weighted.weight >= NOTABLE * 0.7
    ]
    changes = [(time, weighted) for time, weighted in timed if weighted.finding.role == "change"]
    changes.sort(key=lambda item: (item[1].evidence.id not in cited, abs(item[0] - (onset or item[0]))))
    troubles = [(time, weighted) for time, weighted in timed if weighted.finding.role != "change"]
    troubles.sort(key=lambda item: (item[1].evidence.id not in cited, -item[1].weight))
    # One line for each kind of trouble in a component: its first, unless another is cited.
    firsts: dict[object, tuple[datetime, WeightedFinding]] = {}
    for time, weighted in sorted(troubles, key=lambda item: item[0]):
        kind = (
            weighted.evidence.id
            if weighted.evidence.id in cited
            else (weighted.component, weighted.finding.signal)
        )
        firsts.setdefault(kind, (time, weighted))
    troubles = [item for item in troubles if item in firsts.values()]
    moments = [
        _moment(time, weighted) for time, weighted in changes[:_MAX_CHANGES] + troubles[:_MAX_TROUBLES]
    ]
    events = [
        Moment(
            time=finding.time,
            text=f"{finding.component}: {_told(finding)}",
            citations=(entry.id,),
            kind="change",
        )
        for entry in case.evidence
        if (finding := entry.finding).has(Trait.LIFECYCLE) and finding.time
        if all(entry.id not in moment.citations for moment in moments)
    ]
    moments += events[:_MAX_CHANGES]
    if case.alert and case.alert.started_at:
        moments.append(Moment(time=case.alert.started_at, text=f"Alert: {case.alert.title}", kind="alert"))
    # Logs differ in precision, so within one second a change comes first, and then the cause.
    first = causes[0].citations[:1] if causes else None
    moments.sort(
        key=lambda m: (m.time.replace(microsecond=0), m.kind != "change", m.citations != first, m.time)
    )
    return tuple(moments)


def _moment(time: datetime, weighted: WeightedFinding) -> Moment:
    finding = weighted.finding
    return Moment(
        time=time,
        text=f"{weighted.component}: {_told(finding)}",
        citations=(weighted.evidence.id,),
        kind="change" if finding.role == "change" else "error" if finding.signal == "errors" else "shift",
    )


def _told(finding: Finding) -> str:
    return (
        f"It logged: {finding.brief}" if finding.has(Trait.SUSPECTED) and finding.brief else finding.summary
    )

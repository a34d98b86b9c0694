"""One line of time through the changes, first errors, shifts and the alert."""

from collections.abc import Sequence
from datetime import datetime

from agents.ranking.case import Case
from agents.ranking.clues import Clue
from agents.report import Cause, Moment
from mcp_servers.evidence import NOTABLE

_MAX_SIGNS = 12
_MAX_CHANGES = 8


def timeline(
    case: Case, clues: Sequence[Clue], causes: Sequence[Cause], onset: datetime | None
) -> tuple[Moment, ...]:
    cited = set(causes[0].citations) if causes else set()
    timed = [(clue.finding.time, clue) for clue in clues if clue.finding.time]
    timed = [
        (time, clue) for time, clue in timed if clue.evidence.id in cited or clue.weight >= NOTABLE * 0.7
    ]
    changes = [(time, clue) for time, clue in timed if clue.finding.role == "change"]
    changes.sort(key=lambda item: (item[1].evidence.id not in cited, abs(item[0] - (onset or item[0]))))
    signs = [(time, clue) for time, clue in timed if clue.finding.role != "change"]
    signs.sort(key=lambda item: (item[1].evidence.id not in cited, -item[1].weight))
    # One line for each kind of trouble in a component: its first, unless another is cited.
    firsts: dict[object, tuple[datetime, Clue]] = {}
    for time, clue in sorted(signs, key=lambda item: item[0]):
        kind = clue.evidence.id if clue.evidence.id in cited else (clue.component, clue.finding.signal)
        firsts.setdefault(kind, (time, clue))
    signs = [item for item in signs if item in firsts.values()]
    moments = [_moment(time, clue) for time, clue in changes[:_MAX_CHANGES] + signs[:_MAX_SIGNS]]
    if case.alert and case.alert.started_at:
        moments.append(Moment(time=case.alert.started_at, text=f"Alert: {case.alert.title}", kind="alert"))
    return tuple(sorted(moments, key=lambda moment: moment.time))


def _moment(time: datetime, clue: Clue) -> Moment:
    finding = clue.finding
    return Moment(
        time=time,
        text=f"{clue.component}: {finding.summary}",
        citations=(clue.evidence.id,),
        kind="change" if finding.role == "change" else "error" if finding.signal == "errors" else "shift",
    )

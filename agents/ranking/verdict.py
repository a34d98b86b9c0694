"""Turns ranked suspects into a diagnosis."""

from agents.ranking.case import Case
from agents.report import Cause, Diagnosis, Moment
from mcp_servers.evidence import Window

_WEIGHT = {"fault": 2.0, "symptom": 1.0, "change": 0.3, "context": 0.0}


def diagnose(case: Case) -> Diagnosis:
    ranked = sorted(case.evidence, key=lambda e: -_WEIGHT[e.finding.role] * e.finding.strength)
    causes: dict[str, Cause] = {}
    for entry in ranked:
        name = entry.finding.component
        if name and entry.finding.role != "context" and name not in case.steering.ruled_out:
            causes.setdefault(
                name,
                Cause(component=name, summary=entry.finding.summary, confidence="low", citations=(entry.id,)),
            )
    spans = [reply.result.span for reply in case.replies if reply.result.span]
    moments = [
        Moment(time=e.finding.time, text=e.finding.summary, citations=(e.id,))
        for e in ranked
        if e.finding.time
    ]
    return Diagnosis(
        status="cause_found" if causes else "inconclusive",
        causes=tuple(causes.values())[:5],
        window=Window(start=min(s.start for s in spans), end=max(s.end for s in spans)) if spans else None,
        timeline=tuple(moments[:20]),
    )

"""What a model's checked claims may do to the causes."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from agents.claims import Claim
from agents.claims.grounds import named_in
from agents.claims.language import TROUBLE
from agents.components import Components
from agents.report import Cause, Diagnosis, Evidence
from mcp_servers.bounds import MAX_SUMMARY, clip
from mcp_servers.evidence import Finding

_MAX_CAUSES = 5
_CLEAR = 0.5  # the strength above which a finding is not noise

_LISTED = re.compile(r"(?i)(?:\w+[ -]){0,2}cause(?: \d)?: ")
_NAMED_BEFORE = re.compile(
    r"(?i)\b(?:(?:is|was|are|as|be) (?:\w+[ -]){0,3}(?:cause|culprit)|to blame|at fault|responsible for"
    r"|caused (?:the|this) (?:incident|outage|alert))\b"
)
_NAMED_AFTER = re.compile(
    r"(?i)\b(?:root[ -]cause|(?:the|likely|real|true|actual|main|primary|underlying) cause|culprit"
    r"|(?:incident|outage|alert) (?:is|was) (?:caused by|due to))\b"
)
_ALL_WELL = re.compile(
    r"(?i)\b(?:no (?:\w+ )?(?:incident|outage|action)|false alarm|nothing is wrong"
    r"|(?:all|everything)(?: \w+)? (?:is|are|looks?) (?:healthy|fine|normal|well|ok))\b"
)


class Revision:
    """Takes the claims of one answer in order. Its first word on the cause is a bid for first place."""

    def __init__(
        self,
        diagnosis: Diagnosis,
        evidence: Mapping[str, Evidence],
        components: Components,
        ruled_out: frozenset[str],
        may_change: bool,
    ) -> None:
        self.diagnosis = diagnosis
        self._evidence = evidence
        self._components = components
        self._barred = ruled_out | components.witnesses
        self._may_change = may_change
        self._placed: list[str] = []

    def take(self, claim: Claim, problem: str | None) -> str | None:
        """Apply a claim, given the checker's `problem` with it, and return its problem if it has one."""
        causes, body = self.diagnosis.causes, claim.body
        if not problem and causes and _ALL_WELL.search(body):
            return f"the evidence shows trouble in {causes[0].component}"
        mark = _LISTED.match(body) or _NAMED_BEFORE.search(body) or _NAMED_AFTER.search(body)
        if not mark:
            return problem
        problem = problem or self._bid(claim, mark)
        if problem and causes and not self._placed:  # or the model's second choice would become its first
            self._placed.append(causes[0].component)
        return problem

    def _bid(self, claim: Claim, mark: re.Match[str]) -> str | None:
        side = claim.body[: mark.start()] if mark.re is _NAMED_BEFORE else claim.body[mark.end() :]
        names = named_in(side, self._components) or named_in(claim.body, self._components)
        if not names:
            return "names no known component as the cause"
        name, listed, leader = names[0], mark.re is _LISTED, next(iter(self.diagnosis.causes), None)
        place = len(self._placed) if listed and name not in self._placed else 0
        standing = [cause.component for cause in self.diagnosis.causes]
        if name not in standing[place : place + 1]:
            if problem := self._objection(name, claim, leader if place == 0 else None, place):
                return problem
            if self._may_change:
                self._move(name, claim, place, side if listed else "")
            elif place == 0 or name not in standing:
                return f"the diagnosis does not put {name} there"
        if name not in self._placed:
            self._placed.append(name)
        return None

    def _objection(self, name: str, claim: Claim, leader: Cause | None, place: int) -> str | None:
        if name in self._barred:
            return f"{name} was ruled out, or only observes failures"
        if place == 0 and self._placed:
            return f"comes after another word on the cause, which leaves {self._placed[0]} first"
        cited = [number for number in claim.citations if not leader or number not in leader.citations]
        weight = self._weight(name, cited, leader)
        if not weight:
            return f"cites no evidence of its own against {name}"
        needed = {"high": 3, "medium": 2, "low": 1}[leader.confidence] if leader else 1
        if weight < (3 if self.diagnosis.status == "healthy" else needed):
            return f"the evidence against {name} is too weak to overrule the sweep"
        return None

    def _weight(self, name: str, cited: list[str], rival: Cause | None = None) -> int:
        theirs = (self._evidence[number].finding for number in (rival.citations if rival else ()))
        began = min((f.time for f in theirs if f.time and f.role != "change"), default=None)
        findings = [self._evidence[number].finding for number in cited]
        return max((_weight_of(f, began) for f in findings if self._is_against(name, f)), default=0)

    def _is_against(self, name: str, finding: Finding) -> bool:
        """A component that reports another's failure is a witness of it."""
        if finding.kind == "outside":
            return name in named_in(finding.excerpt, self._components)
        suspects = finding.blames or (finding.component or "",)
        return name in (self._components.names.get(suspect.lower()) for suspect in suspects)

    def _move(self, name: str, claim: Claim, place: int, explanation: str) -> None:
        before = self.diagnosis
        others = [cause for cause in before.causes if cause.component != name]
        explanation = re.sub(rf"(?i)^{re.escape(name)}\s*[:–—-]\s*", "", explanation).strip()
        cause = next((cause for cause in before.causes if cause.component == name), None)
        if cause is None:
            found = next(
                e.finding for n in claim.citations if self._is_against(name, (e := self._evidence[n]).finding)
            )
            summary = explanation if len(explanation.split()) > 3 else found.summary
            cause = Cause(component=name, summary=clip(summary, MAX_SUMMARY), confidence="low", citations=())
        cause = replace(cause, citations=tuple(dict.fromkeys((*claim.citations, *cause.citations))))
        if place == 0:
            # The sweep and the model disagree, so neither's cause is sure.
            cause = replace(
                cause, confidence="medium" if self._weight(name, [*claim.citations]) > 1 else "low"
            )
            others = [replace(other, confidence="low") for other in others]
            swept = before.overruled or next((cause.component for cause in before.causes), None)
            before = replace(
                before, status="cause_found", note="", overruled=None if swept == name else swept
            )
        causes = (*others[:place], cause, *others[place:])[:_MAX_CAUSES]
        self.diagnosis = replace(before, causes=causes, by="model")


def _weight_of(finding: Finding, rival_began: datetime | None) -> int:
    """3 for a fault, 2 for a clear symptom or a change, 1 for any sign of trouble."""
    if finding.role == "context":
        return int(not finding.runbook and bool(TROUBLE.search(finding.excerpt)))
    if finding.strength < _CLEAR:
        return 1
    later = bool(finding.time and rival_began and finding.time > rival_began)  # so perhaps an effect
    return (3 if finding.role == "fault" else 2) - later

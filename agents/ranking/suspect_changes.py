"""Which change did it. Timing alone is `low`, and so is any change when another part is seen broken."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from agents.ranking.inputs import RankingInput
from agents.ranking.symptoms import message_of, symptom_of
from agents.ranking.system import System
from agents.report import Confidence, Diagnosis, Evidence, SuspectChange
from mcp_servers.evidence import NOTABLE, Finding, Trait
from mcp_servers.evidence.changes import Symptom
from mcp_servers.knowledge.catalogue import known

COMMITS_TOOL = "suspect_commits"

_SHOWN = 5
_SHOWN_IF_LOW = 3
_SYMPTOMS = 16
_FAINT = 0.25
_CERTAIN = 0.75
_AT_ONCE = timedelta(seconds=5)
_SLACK = timedelta(seconds=90)
_HALF_LIFE = timedelta(minutes=30)
_LONG_BEFORE = timedelta(hours=6)
_RESTART_FOLLOWS = timedelta(minutes=5)
_SETTING = re.compile(r"\b[a-z]++(?:_[a-z]++){2,}\b|\b(?!127\.)\d++(?:\.\d++){3}:\d++")
_TIMING_ALONE = 0.15
_ONLY_TIMING = "Only its timing ties it to the failure."
_FITS = "The errors are of the kind that such a change gives."


def commit_query(case: RankingInput, diagnosis: Diagnosis) -> dict[str, Any]:
    """What the changes server compares diffs with: the trouble of the causes first, then the rest."""
    system, cited = System(case), {one for cause in diagnosis.causes[:1] for one in cause.citations}
    troubles = sorted(_troubles(case), key=lambda entry: (entry.id not in cited, -entry.finding.strength))
    symptoms = [
        symptom_of(entry.finding, system.component(entry.finding.component or ""))
        for entry in troubles[:_SYMPTOMS]
    ]
    if alert := case.alert:
        title = f"{alert.title} {alert.metric or ''}"
        symptoms.append(Symptom(text=title, component=system.component(alert.component or ""), kind="signal"))
    return {
        "symptoms": [asdict(symptom) for symptom in dict.fromkeys(symptoms)],
        "components": [cause.component for cause in diagnosis.causes],
    }


def suspect_changes(case: RankingInput, diagnosis: Diagnosis) -> tuple[SuspectChange, ...]:
    """Best first."""
    if not diagnosis.causes:
        return ()
    system = System(case)
    commits = [entry for reply in case.replies if reply.tool == COMMITS_TOOL for entry in reply.evidence]
    weighed = [
        *(_commit(entry, case, diagnosis, system) for entry in commits),
        *_other_changes(case, diagnosis, system, [entry.finding for entry in commits]),
    ]
    weighed.sort(key=lambda pair: (pair[1].confidence == "low", -pair[0]))
    changes = [change for _, change in weighed[:_SHOWN]]
    return tuple(one for place, one in enumerate(changes) if place < _SHOWN_IF_LOW or one.confidence != "low")


def _troubles(case: RankingInput) -> list[Evidence]:
    return [
        entry
        for entry in case.evidence
        if entry.finding.role in ("fault", "symptom") and entry.finding.strength >= _FAINT
    ]


def _commit(
    entry: Evidence, case: RankingInput, diagnosis: Diagnosis, system: System
) -> tuple[float, SuspectChange]:
    finding = entry.finding
    component = finding.component and system.component(finding.component)
    confidence: Confidence = (
        "high" if finding.strength >= _CERTAIN else "medium" if finding.strength >= NOTABLE else "low"
    )
    if component != diagnosis.causes[0].component and confidence != "low":
        confidence = "low" if _is_seen_broken(case, diagnosis, system) else "medium"
    deploys = [
        other.id
        for other in case.evidence
        if other.finding.role == "change"
        and not other.finding.has(Trait.COMMIT)
        and _ships(other.finding, finding, system)
    ]
    return finding.strength, SuspectChange(
        component=component,
        commit=finding.commit or None,
        text=finding.summary,
        confidence=confidence,
        citations=(entry.id, *deploys[:1]),
        hunk=finding.excerpt if finding.excerpt.startswith("+++ ") else "",
    )


def _is_seen_broken(case: RankingInput, diagnosis: Diagnosis, system: System) -> bool:
    """The first cause is down, or has a fault that a source saw for itself."""
    return any(
        system.component(finding.component or "") == diagnosis.causes[0].component
        and finding.strength >= NOTABLE
        and (finding.has(Trait.DOWN) or (finding.has(Trait.DECISIVE) and not finding.has(Trait.LOGGED)))
        for finding in (entry.finding for entry in case.evidence)
    )


def _ships(change: Finding, commit: Finding, system: System) -> bool:
    """It is that commit's deploy, or the restart that followed it in its component's log."""
    if change.commit:
        return bool(commit.commit) and (
            change.commit.startswith(commit.commit) or commit.commit.startswith(change.commit)
        )
    if not (change.time and commit.time and change.component and commit.component):
        return False
    same = system.component(change.component) == system.component(commit.component)
    return (
        same and change.has(Trait.LIFECYCLE) and timedelta() <= change.time - commit.time <= _RESTART_FOLLOWS
    )


def _other_changes(
    case: RankingInput, diagnosis: Diagnosis, system: System, commits: Sequence[Finding]
) -> Iterator[tuple[float, SuspectChange]]:
    """Deploys whose diff is unknown, flags, edits on a host and calls to a cloud's API."""
    causes = [cause.component for cause in diagnosis.causes]
    errors = [entry.finding for entry in _troubles(case) if entry.finding.signal == "errors"]
    has_commits = any(entry.finding.has(Trait.COMMIT) for entry in case.evidence)
    for entry in _each_once([entry for entry in case.evidence if entry.finding.role == "change"]):
        change = entry.finding
        if change.has(Trait.COMMIT) or change.strength < _FAINT:
            continue
        lead = diagnosis.onset - change.time if diagnosis.onset and change.time else _HALF_LIFE
        if not -_SLACK <= lead <= _LONG_BEFORE or any(_ships(change, commit, system) for commit in commits):
            continue
        names = [system.component(name) for name in (change.component, *change.affects) if name]
        tie = (
            _tie(change, errors, system.observed.isdisjoint(names[:1]))
            if causes[0] in names or not names
            else ""
        )
        weight = change.strength * (0.5 + 0.5 ** (max(lead, timedelta()) / _HALF_LIFE) / 2)
        weight *= (
            1 if tie else _TIMING_ALONE * (1 if causes[0] in names else 0.6 if {*causes} & {*names} else 0.3)
        )
        # A restart changes nothing by itself, and a deploy whose commit is not listed lost the comparison.
        if not tie and (change.has(Trait.LIFECYCLE) or (change.commit and has_commits)):
            weight /= 2
        whose = (
            f"{names[0]}: "
            if change.has(Trait.LIFECYCLE) and names and names[0] not in change.summary
            else ""
        )
        yield (
            weight,
            SuspectChange(
                component=change.component and system.component(change.component),
                commit=change.commit or None,
                text=f"{whose}{change.summary.rstrip('. ')}. {tie or _ONLY_TIMING}",
                confidence="medium" if tie and weight >= 0.25 else "low",
                citations=(entry.id,),
            ),
        )


def _each_once(changes: Sequence[Evidence]) -> list[Evidence]:
    """One deploy leaves several lines and a restart. The line that is most closely tied speaks for them."""
    lines = [one for one in changes if one.finding.has(Trait.SUSPECTED) and one.finding.strength >= _FAINT]
    lines.sort(key=lambda one: -one.finding.strength)

    def speaker(entry: Evidence) -> Evidence:
        own = entry.finding
        if not (
            own.time and (own.has(Trait.SUSPECTED) or (own.has(Trait.LIFECYCLE) and not own.explanation))
        ):
            return entry
        same = (one for one in lines if one.finding.component == own.component)
        return next(
            (one for one in same if abs((one.finding.time or own.time) - own.time) <= _AT_ONCE), entry
        )

    return [entry for entry in changes if speaker(entry) is entry]


def _tie(change: Finding, errors: Sequence[Finding], is_resource: bool) -> str:
    """A resource, such as a table, has no logs of its own. A service is named by each caller it fails."""
    if change.has(Trait.FITTING):
        return _FITS
    effects = {signature.effect for signature in known(change.signatures, "change")}
    written = set(re.findall(r"[\w-]+", message_of(change.excerpt))) - {change.component}
    for error in errors:
        if ports := set(change.ports) & set(error.ports):
            return f"The errors name its port, {min(ports)}."
        if effects.intersection(error.signatures):
            return _FITS
        if is_resource and change.component in error.targets:
            return f"The errors name {change.component}."
        if names := {name for name in written.intersection(error.mentions) if "_" in name}:
            return f"The errors name {min(names)}."
        is_seen = error.has(Trait.DECISIVE) and not error.has(Trait.LOGGED) and error.line is None
        if is_seen and (names := {*_SETTING.findall(change.excerpt)} & {*_SETTING.findall(error.excerpt)}):
            return f"The fault that was seen concerns {min(names)}."
    return ""

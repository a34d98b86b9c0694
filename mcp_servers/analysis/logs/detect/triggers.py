"""Routine lines that tell of a change, and how closely errors follow each.

The cause of an outage often logs one calm line, such as a reloaded setting, while its victims log hundreds.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.job_logs import job_logs, unlike_earlier_runs
from mcp_servers.analysis.logs.detect.lifecycle import Histories
from mcp_servers.analysis.logs.detect.rare_lines import RareLine, rare_lines
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.recognise.calls import client_of
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import NOTABLE, Finding, Trait
from mcp_servers.evidence.bounds import clip
from mcp_servers.evidence.kinds import RESOURCES
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.knowledge.data import load, wording

_COMMONPLACE = frozenset(load("wording.yaml")["commonplace"])
_EXHAUSTED = re.compile(wording("exhausted"))
_USED_UP = re.compile("|".join(map(wording, ("exhausted", "held_up", "spoilt"))))
_UNCHANGED = re.compile(wording("unchanged"))
_WORD = re.compile(r"[A-Z]?[a-z]{4,}|[A-Z][a-z]{3}")
_ENDING = re.compile(r"(?<=\w{4})(?:ations?|ature|ions?|ing|ed|es?|s|y|ies)$")
_MOST, _MOST_OTHERS, _MOST_LINES = 8, 4, 400
_EVERYDAY, _MOST_EVERYDAY = 20, 500  # lines, templates
_REACH, _SLACK, _AT_ONCE, _TOGETHER, _LEAKING = 120.0, 1.0, 2.0, 10.0, 30.0  # seconds
_SELDOM = 4  # one change in this many shares a word with the errors by chance
_SHARING, _COINCIDING, _PRECEDING, _WORTH_WEIGHING = 0.9, 0.6, 0.35, 0.15

Happening = list[RareLine]
"""One writer's lines of one moment."""


class Triggers:
    def __init__(self, known: Recognition, view: LogWindow, findings: Sequence[Finding]) -> None:
        """`findings` are all the others."""
        self._known, self._view = known, view
        self._troubles = [
            (one.time.timestamp(), one)
            for one in findings
            if one.time and one.strength >= NOTABLE and one.role in ("fault", "symptom") and not one.ended
            if (one.signal != "silence" or one.role == "fault") and not one.has(Trait.UNCOMPARED)
        ]
        # A silence is dated by the last line before it, which comes early.
        errors = [pair for pair in self._troubles if pair[1].signal != "silence"] or self._troubles
        self._onset = min((time for time, _ in errors), default=view.end)
        self._silent = [one for one in findings if one.signal == "silence" and one.strength >= NOTABLE]

    def findings(self, histories: Histories) -> Iterator[Finding]:
        rare = {one.position: one for one in rare_lines(self._known, self._view, histories)}
        for log in job_logs(self._known, self._view, histories) if self._troubles else ():
            for line in unlike_earlier_runs(
                self._known.store, log, self._onset - _TOGETHER, self._onset + _SLACK
            ):
                rare[line.position] = RareLine(*line, is_change=True, is_unusual=True)
        lines = sorted(rare.values(), key=self._distance)[:_MOST_LINES]
        happenings = sorted(_together(lines), key=lambda some: self._distance(some[0]))
        changes = [
            some
            for some in happenings
            if self._floods(some) or any(one.is_change or one.is_job for one in some)
            if not _UNCHANGED.search(some[-1].message.examples[0].lower())
            if not all(one.is_repeated for one in some) or self._distance(some[0]) <= (False, _TOGETHER)
        ]
        # How often such a line comes says how likely one is to precede the errors by chance.
        rate = len(changes) / max(self._view.end - self._view.start, 1)
        yield from (self._change(some, rate) for some in changes[:_MOST])
        others = (some for some in happenings if some not in changes and self._troubles)
        for some in [one for one in others if -_SLACK <= self._onset - one[0].time <= _TOGETHER][
            :_MOST_OTHERS
        ]:
            finding = self._cited(some[0], "first_seen")
            yield replace(
                finding, summary=f"First logged at {clock(from_epoch(some[0].time))}: {finding.brief}"
            )

    def _distance(self, line: RareLine) -> tuple[bool, float]:
        return line.time > self._onset + _SLACK, abs(self._onset - line.time)

    def _floods(self, lines: Happening) -> bool:
        """A server's commonest new error answers this writer, which had only just set to work."""
        writer, time = lines[0].message.writer, lines[0].time
        answers = [(one.count or 0, began, client_of(one.excerpt)) for began, one in self._troubles]
        _, began, client = max((answer for answer in answers if answer[2]), default=(0, 0, ""))
        return client == writer and -_SLACK <= began - time <= _TOGETHER and not self._serves(writer)

    def _serves(self, component: str) -> bool:
        return bool(self._known.store.request_series(component).any())

    def _change(self, lines: Happening, rate: float) -> Finding:
        worded = [one for one in lines if one.is_change] or [one for one in lines if one.is_job] or lines
        cited = [self._cited(one, "routine_change") for one in worded[:3]]
        brief, writer, time = (
            clip("; ".join(one.brief for one in cited), 220),
            lines[0].message.writer,
            lines[0].time,
        )
        subject = self._subject(writer, brief) if worded[0].is_change else writer
        who = "it" if subject == writer else writer
        finding = replace(
            cited[0],
            component=subject,
            brief=brief,
            summary=f"At {clock(from_epoch(time))} {who} logged: {brief}",
        )
        already = {
            one.component
            for began, one in self._troubles
            if began < time - (_TOGETHER / 2 if one.signal == "silence" else _SLACK)
        }
        following = [
            pair for pair in self._troubles if pair[1].component not in already and pair[0] - time <= _REACH
        ]
        # What a job says at every run, it also said when nothing went wrong.
        news = [self._known.store.template(one.message.series).text for one in lines if not one.is_repeated]
        text = " ".join((brief, *news)) if news else ""
        is_unusual = subject == writer and any(one.is_unusual for one in lines)
        is_release = subject != writer and self._known.identity.kind(subject) != "proxy"
        is_new_work = is_release or any(one.is_job and not one.is_repeated for one in lines)
        kinds = [
            (
                began,
                _kinds_fitting(f"{writer} {text}", one) | _doings_of(subject, one, is_unusual, is_new_work),
            )
            for began, one in following
        ]
        # A release can take a while to use something up.
        reach = _LEAKING if is_release else _TOGETHER
        fits = any(
            some and began - time <= (reach if RESOURCES in some else _TOGETHER) for began, some in kinds
        )
        shared = [
            (began, self._shared(text, subject, one) | (some if fits else set()))
            for (began, one), (_, some) in zip(following, kinds, strict=True)
        ]
        words = {word for _, some in shared for word in some} | ({writer} if self._floods(lines) else set())
        starts = [began for began, some in shared if some] or (
            [] if already else [began for began, _ in shared]
        )
        if not starts:
            return finding
        lead = max(min(starts) - time, _SLACK)
        hit = [
            one.component
            for began, one in following
            if one.component and (fits or began >= min(starts))
            if began - min(starts) <= (_LEAKING if RESOURCES in words else _TOGETHER)
        ]
        hit += [
            one.component
            for one in self._silent
            if one.component and one.time and abs(one.time.timestamp() - time) <= _TOGETHER / 2
        ]
        is_own = subject in [one.component for _, one in following]
        # Jobs start all day, and changes do not.
        is_close = lead <= (_AT_ONCE * (1 + worded[0].is_change)) or (is_own and subject in hit)
        tie = _SHARING if words else _COINCIDING if is_close else _PRECEDING
        tie *= 1 if words or worded[0].is_change else 0.8
        strength = tie * math.exp(-lead * (rate / (_SELDOM if words else 1) + 1 / (4 * _REACH)))
        return replace(
            finding,
            kind="fitting_change" if fits else finding.kind,
            role="change" if strength >= _WORTH_WEIGHING else "context",
            strength=round(strength, 3),
            affects=tuple(dict.fromkeys(hit)),
            mentions=tuple(sorted(words)),
        )

    def _subject(self, writer: str, text: str) -> str:
        """A deploy tool or a configuration agent names what it changed. Of replicas, a troubled one."""
        identity, troubled = self._known.identity, {one.component for _, one in self._troubles}
        named = [
            some
            for word in re.findall(r"[\w-]+", text)
            if (some := identity.replicas(word)) and writer not in some
        ]
        if identity.is_steady(writer) or len({tuple(some) for some in named}) != 1:
            return writer
        return max(named[0], key=lambda name: name in troubled)

    def _shared(self, text: str, subject: str, error: Finding) -> set[str]:
        """What a change and an error both name, though everyday lines do not."""
        words = set(re.findall(r"[\w-]+", text))
        names = {name for name in words if error.component in self._known.identity.replicas(name)}
        ports = {str(port) for port in error.ports} & set(re.findall(r"\b\d{3,5}\b", text))
        stems = (_stems(text) & _stems(error.brief)) - _stems(subject) - self._everyday
        return (
            stems | ports | (names if error.component not in self._known.identity.peers(subject) else set())
        )

    @cached_property
    def _everyday(self) -> set[str]:
        store, cells = self._known.store, self._view.current
        counts = np.bincount(cells.key, cells.events * (cells.time < self._onset), len(store.status_of))
        commonest = np.argsort(-counts)[:_MOST_EVERYDAY].tolist()
        by_stem: dict[str, float] = {}
        for series in commonest:
            for stem in _stems(store.template(series).text):
                by_stem[stem] = by_stem.get(stem, 0) + counts[series]
        return {stem for stem, count in by_stem.items() if count >= _EVERYDAY}

    def _cited(self, line: RareLine, kind: str) -> Finding:
        finding = cite(self._known.store, line.message.series, line.position, kind)
        time = from_epoch(line.time)
        return replace(finding, role="context", signal="config", brief=finding.summary, blames=(), time=time)


def _together(lines: Sequence[RareLine]) -> list[Happening]:
    found: list[Happening] = []
    for line in sorted(lines, key=lambda one: (one.message.writer, one.time, one.position)):
        first = found[-1][0] if found else None
        if first and first.message.writer == line.message.writer and line.time - first.time < _SLACK:
            found[-1].append(line)
        else:
            found.append([line])
    return found


def _kinds_fitting(change: str, error: Finding) -> set[str]:
    said = f"{error.failure} {error.explanation} {error.brief}".lower()
    return {
        kind
        for kind, words in load("wording.yaml")["brings_about"].items()
        if re.search(words["change"], change.lower()) and re.search(words["error"], said)
    }


def _doings_of(subject: str, error: Finding, is_unusual_run: bool, is_new_work: bool) -> set[str]:
    """A job or a release can use up what it shares, and a server that rejects a client may name it."""
    said = f"{error.explanation} {error.brief}".lower()
    if (is_unusual_run and _USED_UP.search(said)) or (
        is_new_work and error.component != subject and _EXHAUSTED.search(said)
    ):
        return {RESOURCES}
    if error.component == subject and error.status == 429:
        return {"rate limit"}
    is_named = error.component != subject and re.search(
        rf"\b(?:user|role) \W?{re.escape(subject)}\b", error.brief
    )
    return {subject} if is_named and error.role == "fault" else set()


def _stems(text: str) -> set[str]:
    words = map(str.lower, _WORD.findall(text))
    return {_ENDING.sub("", word) for word in words if word[:4] not in _COMMONPLACE}

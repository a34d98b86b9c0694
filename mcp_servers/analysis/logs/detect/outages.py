"""Findings from a component's history: it went down, it keeps crashing, or somebody changed it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcp_servers.analysis.logs.detect.anomaly import STALE, Anomaly, in_window
from mcp_servers.analysis.logs.detect.citing import cite
from mcp_servers.analysis.logs.detect.lifecycle import DIED, DOWN, UP, Event, Histories
from mcp_servers.analysis.logs.index.cells import UNTIMED
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import NOTABLE, Finding, Trait
from mcp_servers.evidence.times import clock, from_epoch
from mcp_servers.knowledge.advice import worded
from mcp_servers.knowledge.catalogue import known as known_as
from mcp_servers.knowledge.catalogue import matches
from mcp_servers.knowledge.data import load
from mcp_servers.knowledge.names import is_host_log, is_witness
from mcp_servers.knowledge.software import SERVER_KINDS, programs
from mcp_servers.masking import mask

BRIEF = 15.0
"""Seconds. A clean restart that is over within this is maintenance, with the errors that it causes."""
_DRAINING = 8.0
_FELT_WITHIN = 60.0
_LOOP_WINDOW = 900.0
_LOOP = 3
_MOST_CHANGES = 10


class Downtime(NamedTuple):
    events: list[Event]
    """The stops, kills and crashes that it began with."""
    back: float | None

    @property
    def began(self) -> float:
        return self.events[0].time

    @property
    def telling(self) -> Event:
        """A kill says more than the exit that follows it."""
        return min(self.events, key=lambda event: ("kill", "crash", "stop").index(event.what))

    @property
    def is_maintenance(self) -> bool:
        return self.telling.what == "stop" and self.back is not None and self.back - self.began <= BRIEF


class Outages:
    def __init__(self, known: Recognition, view: LogWindow, histories: Histories) -> None:
        self._known, self._view, self._histories = known, view, histories
        self.downtimes = {name: self._downtimes(name, events) for name, events in histories.of.items()}

    def findings(self, anomalies: Sequence[Anomaly], faults: Sequence[Finding]) -> Iterator[Finding]:
        store = self._known.store
        troubles = [
            (store.component(one.series), one.time)
            for one in anomalies
            if one.time and one.strength >= NOTABLE / 2 and one.kind != "standing_error"
            if store.severity_of[one.series] >= Severity.WARNING
        ]
        troubles += [(fault.component or "", fault.time.timestamp()) for fault in faults if fault.time]
        blamed = {self._known.blamed_by(one.series) for one in anomalies}
        changes: list[tuple[str, Event]] = []
        for name, events in self._histories.of.items():
            if not is_witness(name):
                serves = name in blamed or self._serves(name)
                if serves or any(event.what in DIED for event in events) or name not in self._histories.jobs:
                    yield from self._outage(name, serves, troubles, faults)
                changes += (one for one in self._changes(name, events) if serves or one[1].what == "change")
        felt = [
            (any(-2 <= time - event.time <= _FELT_WITHIN for _, time in troubles), name, event)
            for name, event in changes
        ]
        for is_felt, name, event in sorted(felt, key=lambda item: (not item[0], -item[2].time))[
            :_MOST_CHANGES
        ]:
            yield self._change(name, event, is_felt)

    def _serves(self, name: str) -> bool:
        """Whether it is meant to keep running. A host starts and ends jobs and sessions all day."""
        identity = self._known.identity
        if identity.kind(name) == "system" or is_host_log(name):
            return False
        is_known = identity.kind(name) in (*SERVER_KINDS, "runtime") or name in programs()
        return name not in self._histories.jobs and (
            is_known
            or bool(identity.addresses_of(name))
            or identity.is_steady(name)
            or name in self._known.controls
        )

    def _downtimes(self, name: str, events: list[Event]) -> list[Downtime]:
        found: list[Downtime] = []
        for event in events:
            is_down = bool(found) and found[-1].back is None
            if event.what in DOWN and is_down and event.time - found[-1].events[-1].time <= _FELT_WITHIN:
                found[-1].events.append(event)
            elif event.what in DOWN:
                found.append(Downtime([event], None))
            elif event.what in UP and is_down:
                found[-1] = found[-1]._replace(back=event.time)
        return [
            one if one.back is not None else one._replace(back=self._works_again(name, one)) for one in found
        ]

    def _works_again(self, name: str, downtime: Downtime) -> float | None:
        """Another replica may carry on, and not every program announces its start."""
        store, cells, last = self._known.store, self._view.current, downtime.events[-1].time
        if name not in store.components:
            return None
        own = store.component_of[cells.key] == store.components.index(name)
        # A program that fails to start writes lines too, but not those of its work.
        is_work = np.zeros(len(store.status_of), bool)
        is_work[cells.key[own & (cells.time < downtime.began - 1)]] = True
        is_work = (is_work & (store.severity_of == Severity.NORMAL)) | (store.status_of > 0)
        working = own & is_work[cells.key] & (cells.time > last + 1)
        times = cells.time[working & ~np.isin(cells.key, list(self._histories.series))]
        return float(times.min()) if len(times) and times.max() > last + _DRAINING else None

    def _outage(
        self, name: str, serves: bool, troubles: list[tuple[str, float]], faults: Sequence[Finding]
    ) -> Iterator[Finding]:
        downtimes = [one for one in self.downtimes[name] if not one.is_maintenance]
        if not downtimes:
            return
        last = downtimes[-1]
        deaths = [
            one for one in downtimes if one.telling.what in DIED and last.began - one.began <= _LOOP_WINDOW
        ]
        looping = len(deaths) >= _LOOP
        first = deaths[0] if looping else last
        event = first.telling
        is_felt = any(other != name and -2 <= time - first.began <= _FELT_WITHIN for other, time in troubles)
        finding = self._cited(name, event, "restarting" if looping else "went_down")
        when = "" if event.time == UNTIMED else f" at {clock(from_epoch(first.began))}"
        if looping:
            story = f"It went into a crash loop{when} and has died {len(deaths)} times"
        else:
            story = _told(finding.explanation, when, last, self._view.is_excerpt)
        reason = (
            self._last_words(name, first.began, last.events[-1].time, faults)
            if event.what == "crash"
            else None
        )
        if event.what == "stop" and last.back is None and not self._view.is_excerpt:
            after = last.events[-1].time
            if reason := self._last_words(name, after + BRIEF, after + 2 * BRIEF, faults, only_errors=True):
                story = f"It was stopped{when} and fails to start again"
        steps = load("steps.yaml")["cannot_start" if reason else "went_down"]
        general = self._known.steps(steps["check"], steps["mitigation"], self._known.values(name))
        why = reason and (
            f"{reason.explanation}. It logged: {reason.brief}" if reason.explanation else reason.brief
        )
        is_thrown = (
            reason
            and reason.signal == "errors"
            and not (reason.blames or (reason.has(Trait.DECISIVE) and reason.explanation))
        )
        is_new = looping and is_thrown and not self._histories.changed_before(name, first.began - 2)
        yield replace(
            finding,
            kind="began_crashing" if is_new else finding.kind,
            summary=f"{story}.",
            brief=story,
            explanation=f"{story}. {why}" if why else story,
            advice=(reason.advice or general) if reason else (finding.advice or general),
            blames=reason.blames if reason else (),
            failure=reason.failure if reason else None,
            role="fault",
            signal="errors",
            strength=self._strength(last, serves, is_felt, looping),
            count=len(deaths) if looping else None,
            ended=from_epoch(last.back) if last.back and self._view.end - last.back > 2 * BRIEF else None,
        )

    def _strength(self, downtime: Downtime, serves: bool, is_felt: bool, looping: bool) -> float:
        died, end = downtime.telling.what in DIED, self._view.end
        if downtime.back is not None and end - downtime.back > STALE:
            return 0.2
        if is_felt and (serves or looping):
            return 0.95
        if end - downtime.began > STALE:
            return 0.4 if serves else 0.2
        if looping:
            return 0.95
        if died:
            return (
                0.85
                if self._view.is_excerpt or (serves and downtime.back is None)
                else 0.6
                if is_felt
                else 0.4
            )
        together = [
            other
            for other, found in self.downtimes.items()
            if found and abs(found[-1].began - downtime.began) <= 2 * BRIEF
        ]
        # When everything stops at once, the host was shut down.
        return 0.7 if serves and downtime.back is None and len(together) < _LOOP else 0.2

    def _last_words(
        self, name: str, began: float, died: float, faults: Sequence[Finding], only_errors: bool = False
    ) -> Finding | None:
        """Why it exited: its own known fault, or else the most telling of its last lines."""
        store = self._known.store
        for fault in faults:
            first, over = (time.timestamp() if time else None for time in (fault.time, fault.ended))
            is_lasting = not only_errors or (
                not over
                and (first or died) >= began - BRIEF
                and bool(known_as(fault.signatures[:1], "own_fault"))
            )
            if (
                fault.component == name
                and (first or 0) <= died + 1
                and (over or died) >= died - BRIEF
                and is_lasting
            ):
                return fault
        lines = []
        for message in self._known.messages:
            if message.writer != name or (message.series in self._histories.series and not message.frames):
                continue
            if not len((cells := in_window(message, self._view)).key):
                continue
            # A program's stderr often has no times.
            is_timed = cells.time[0] != UNTIMED
            if is_timed and not (
                began - BRIEF <= cells.time[0] <= died + 1
                and cells.last.max() >= min(began, died - BRIEF) - BRIEF * only_errors
            ):
                continue
            is_error = store.severity_of[message.series] >= Severity.ERROR
            if only_errors and not (is_error and (not is_timed or cells.last.max() > began - BRIEF + 2)):
                continue  # said while it shut down
            if (is_error or is_timed) and not store.status_of[message.series]:
                position = int(cells.position[-1])
                # The first error is the reason for those that follow. With no error, the last line is.
                rank = is_error, bool(message.meaning.call.failure), bool(message.frames)
                is_fatal = store.severity_of[message.series] == Severity.FATAL
                lines.append((*rank, is_fatal, -position if is_error else position, message.series, position))
        if not any(is_error for is_error, *_ in lines) and not only_errors:
            lines += self._closing_trace(name)
        if not lines:
            return None
        best = max(lines)
        finding = cite(store, *best[-2:], "went_down", self._known, died)
        return replace(
            finding, explanation="", brief=f"Its last {'error' if best[0] else 'line'}: {finding.summary}"
        )

    def _closing_trace(self, name: str) -> list[tuple[bool, bool, bool, bool, int, int, int]]:
        """A traceback has no time, and takes that of the line above, which can be long before the crash."""
        own = [one for one in self._known.messages if one.writer == name and not one.baseline]
        last = max(own, key=lambda one: one.cells.position.max(), default=None)
        if not (last and last.frames):
            return []
        return [(True, False, True, False, 0, last.series, int(last.cells.position[-1]))]

    def _changes(self, name: str, events: list[Event]) -> Iterator[tuple[str, Event]]:
        """One for each restart, reload or logged change, however many lines tell of it."""
        previous: dict[str, float] = {}
        died = [event.time for event in events if event.what in DIED]
        for event in events:
            kind = (
                event.match.signature.id
                if event.what == "change"
                else "restart"
                if event.what in (*UP, *DOWN, "reload")
                else event.what
            )
            repeats, previous[kind] = event.time - previous.get(kind, -np.inf) <= BRIEF, event.time
            if repeats or event.time == UNTIMED or event.what in (*DIED, "recover"):
                continue
            planned = event.what != "stop" or any(
                one.is_maintenance and event in one.events for one in self.downtimes[name]
            )
            after_a_death = event.what in UP and any(0 <= event.time - time <= _FELT_WITHIN for time in died)
            if planned and not after_a_death and not self._histories.is_first_start(name, event):
                yield name, event

    def _change(self, name: str, event: Event, is_felt: bool) -> Finding:
        finding = self._cited(name, event, "logged_change" if event.what == "change" else "lifecycle")
        what = "It was restarted" if event.what in (*UP, "stop") else finding.explanation
        return replace(
            finding,
            summary=f"{what} at {clock(from_epoch(event.time))}.",
            brief=what,
            explanation=f"{what} at {clock(from_epoch(event.time))}"
            if event.what in ("change", "failover")
            else "",
            role="change" if is_felt or event.what in ("change", "failover") else "context",
            signal="config",
            advice=() if event.what in DOWN else finding.advice,  # it has started again
            strength=0.7 if is_felt else 0.3,
        )

    def _cited(self, name: str, event: Event, kind: str) -> Finding:
        signature = event.match.signature
        finding = cite(self._known.store, event.message.series, event.position, kind)
        caught = next(matches(mask(finding.excerpt), [signature]), None)
        values = self._known.values(name, caught=caught.values if caught else {})
        return replace(
            finding,
            component=name,
            blames=(),
            time=None if event.time == UNTIMED else from_epoch(event.time),
            explanation=worded(signature.explanation, values),
            advice=self._known.steps(signature.check, signature.mitigation, values),
            signatures=(signature.id,),
        )


def _told(what: str, when: str, downtime: Downtime, is_excerpt: bool) -> str:
    """An excerpt may simply end before the next start."""
    if downtime.back is not None:
        then = f"was down for {downtime.back - downtime.began:,.0f} s"
    elif is_excerpt:
        return what if ":" in what else what + when
    else:
        then = "has not started again"
    return f"{what}. It went down{when} and {then}" if ":" in what else f"{what}{when} and {then}"

"""CloudWatch, CloudTrail, X-Ray and the runbook stores, as one source."""

import csv
import io
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial

from mcp_servers.aws.changes import fetch_changes
from mcp_servers.aws.client import Aws
from mcp_servers.aws.insights import Insights
from mcp_servers.aws.logs import Logs, fetch_logs, search_logs
from mcp_servers.aws.metrics import MetricTables
from mcp_servers.aws.probes import Probes
from mcp_servers.aws.runbooks import Runbooks
from mcp_servers.aws.settings import GB, priced
from mcp_servers.aws.subject import Subject
from mcp_servers.aws.survey import Survey, Surveyor
from mcp_servers.bounds import listed
from mcp_servers.evidence import InputError, Reason, SourceError, Window
from mcp_servers.live.gaps import Gaps, is_settled
from mcp_servers.live.kept import Kept
from mcp_servers.live.windows import Windows
from mcp_servers.sources import Artifact, Fetched, Kind, Scope
from mcp_servers.times import iso
from mcp_servers.work import start

_SECONDS_FOR_CHOICES = 4
_NAMES_SHOWN = 8


class AwsSource:
    def __init__(
        self, aws: Aws, subject: Subject, window: Window, find_again: Callable[[], Subject] | None
    ) -> None:
        """`find_again` is given when the alarms could not be read; each fetch then tries until they can."""
        self._aws, self._subject, self._window, self._find_again = aws, subject, window, find_again
        self._windows = Windows(window if subject.onset else None)
        self._queries = Insights(aws, subject.settings.scan_budget_gb)
        self._runbooks = Runbooks(aws, subject.settings)
        self._subjects: Kept[Subject] = Kept()
        self._surveyor = Surveyor(aws)
        self._first_survey: Future[Survey] | None = None
        self._logs: Kept[Logs] = Kept(lambda logs: is_settled(logs.fetched.problems), size=2)
        self._fetched: Kept[Fetched] = Kept(lambda fetched: is_settled(fetched.problems))

    def provides(self, kind: Kind) -> bool:
        return kind in ("logs", "metrics", "changes", "topology") or self._runbooks.provides(kind)

    def fetch(self, kind: Kind, scope: Scope) -> Fetched:
        if kind == "runbooks":
            return self._runbooks.fetch(kind, scope)
        window = self._windows.of(scope)
        if kind != "logs":
            fetch = {"metrics": self._metrics, "changes": self._changes, "topology": self._topology}[kind]
            return self._fetched.get((kind, window), partial(fetch, window))
        logs = self._logs.get(window, partial(self._read_logs, window))
        fetched = logs.fetched
        if scope.text and logs.large:
            fetched = search_logs(self._aws, self._queries, logs, window, scope.text)
        return replace(fetched, bytes_scanned=self._queries.unreported_bytes())

    def warm_up(self) -> None:
        """Start the listings while the rest of the program loads."""
        self._first_survey = start(partial(self._surveyor.survey, self._subject, self._window))

    def choices(self) -> Iterator[str]:
        """What the warm-up chose to read, a line each. A slow one is not waited for."""
        if not (self._first_survey and wait([self._first_survey], timeout=_SECONDS_FOR_CHOICES).done):
            return
        survey = self._first_survey.result()
        if survey.metrics:
            yield f"Metrics: those of {listed(survey.measured, _NAMES_SHOWN)}."
        if survey.groups:
            yield f"Log groups: {listed(list(survey.groups), _NAMES_SHOWN)}."
            yield f"Logs Insights may scan {priced(self._subject.settings.scan_budget_gb * GB)}."

    def probes(self) -> dict[str, Callable[[], str]]:
        """For `doctor`: each thing that an investigation reads, and a cheap try of it."""
        survey = partial(self._surveyor.survey, self._subject, self._window)
        return Probes(self._aws, self._window, survey).by_name() | self._runbooks.probes()

    def _current_subject(self, gaps: Gaps) -> Subject:
        if self._find_again:
            try:
                self._subject = self._subjects.get(None, self._find_again)
                self._runbooks = Runbooks(self._aws, self._subject.settings)
                self._find_again = None
            except InputError as error:
                gaps.add("no_data", str(error), "Check --alarm.")
            except SourceError as error:
                gaps.extend([error.problem])
        return self._subject

    def _metrics(self, window: Window) -> Fetched:
        gaps = Gaps()
        subject = self._current_subject(gaps)
        survey = self._surveyor.survey(subject, window)
        metrics = survey.metrics
        gaps.extend(survey.metric_problems)
        if not metrics and gaps.problems:
            return gaps.fetched(())
        gaps.extend(subject.problems)
        if not metrics and (named := subject.components or subject.settings.log_groups):
            # Whoever names only log groups asked for no metrics.
            reason: Reason = "no_data" if subject.components else "not_configured"
            detail = f"No metric in {self._aws.region} is named like {listed(named)}."
            gaps.add(reason, detail, "Check the name and --region, or start from an alarm with --alarm.")
            return gaps.fetched(())
        return gaps.fetched(MetricTables(self._aws, subject, metrics, window, gaps).fetch())

    def _read_logs(self, window: Window) -> Logs:
        gaps = Gaps()
        subject = self._current_subject(gaps)
        survey = self._surveyor.survey(subject, window)
        gaps.extend(survey.group_problems)
        return fetch_logs(self._aws, self._queries, subject, survey.groups, window, gaps)

    def _changes(self, window: Window) -> Fetched:
        gaps = Gaps()
        return gaps.fetched(fetch_changes(self._aws, self._current_subject(Gaps()), window, gaps))

    def _topology(self, window: Window) -> Fetched:
        survey = self._surveyor.survey(self._current_subject(Gaps()), window)
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([("caller", "callee"), *survey.calls])
        times = ("--start-time", iso(window.start), "--end-time", iso(window.end))
        artifact = Artifact(
            kind="topology",
            name="topology.csv",
            source=f"X-Ray in {self._aws.region}",
            content=text.getvalue().encode(),
            rerun=lambda _: self._aws.command("xray", "get-service-graph", *times),
        )
        return Gaps(survey.call_problems).fetched([artifact] if survey.calls else [])

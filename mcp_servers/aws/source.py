"""CloudWatch, CloudTrail, X-Ray and the runbook stores, as one source."""

import csv
import io
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from mcp_servers.aws.changes import fetch_changes
from mcp_servers.aws.client import Aws
from mcp_servers.aws.graph import Call, neighbours, service_calls
from mcp_servers.aws.insights import Insights
from mcp_servers.aws.log_groups import GroupListing, list_groups, named_groups, related_groups
from mcp_servers.aws.logs import Logs, fetch_logs, search_logs
from mcp_servers.aws.metric import Metric
from mcp_servers.aws.metrics import MetricTables
from mcp_servers.aws.probes import Probes
from mcp_servers.aws.related import Listing, balancer_calls, list_metrics, related_metrics
from mcp_servers.aws.runbooks import Runbooks
from mcp_servers.aws.subject import Subject
from mcp_servers.evidence import InputError, Reason, SourceError, Window
from mcp_servers.live.gaps import Gaps, is_settled, listed
from mcp_servers.live.kept import Kept
from mcp_servers.live.windows import Windows
from mcp_servers.sources import Artifact, Fetched, Kind, Scope
from mcp_servers.times import iso
from mcp_servers.work import start

_RECENT = timedelta(hours=2)
"""ListMetrics can leave out what has been silent for three hours."""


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
        self._graphs: Kept[list[Call]] = Kept()
        self._regions: Kept[GroupListing] = Kept()
        self._listings: Kept[Listing] = Kept(lambda listing: is_settled(listing.problems))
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
        """Start the listings, which cost nothing, while the rest of the program loads."""
        start(partial(self._related, self._subject, self._window, Gaps()))
        if not self._subject.settings.log_groups:
            start(self._region)

    def probes(self) -> dict[str, Callable[[], str]]:
        """For `doctor`: each thing that an investigation reads, and a cheap try of it."""
        metrics = partial(self._related, self._subject, self._window)
        groups = partial(self._groups, self._subject, self._window)
        return Probes(self._aws, self._window, metrics, groups).by_name() | self._runbooks.probes()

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

    def _region(self) -> GroupListing:
        return self._regions.get(None, partial(list_groups, self._aws))

    def _graph(self, window: Window) -> list[Call]:
        minutes = window.start.timestamp() // 60, window.end.timestamp() // 60  # the graph changes slowly
        return self._graphs.get(minutes, partial(service_calls, self._aws, window))

    def _related(self, subject: Subject, window: Window, gaps: Gaps) -> list[Metric]:
        graph = start(partial(self._graph, window))
        recent = datetime.now(UTC) - window.start < _RECENT
        listing = self._listings.get((subject, recent), partial(list_metrics, self._aws, subject, recent))
        gaps.extend(listing.problems)
        traced = Gaps().attempt(graph.result) or []  # the topology fetch reports a failure
        calls = [*subject.calls, *traced]
        return related_metrics(subject, listing.metrics, neighbours(subject.components, calls))

    def _metrics(self, window: Window) -> Fetched:
        gaps = Gaps()
        subject = self._current_subject(gaps)
        metrics = self._related(subject, window, gaps)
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

    def _groups(self, subject: Subject, window: Window, gaps: Gaps) -> dict[str, str]:
        groups: dict[str, str] = {}
        if subject.settings.log_groups:
            groups = named_groups(self._aws, subject, gaps)
        elif region := gaps.attempt(self._region):
            metrics = self._related(subject, window, Gaps())  # the metrics fetch reports a failure
            linked = neighbours(subject.components, Gaps().attempt(partial(self._graph, window)) or [])
            components = [*subject.components, *sorted(linked), *(m.component for m in metrics if m.owner)]
            groups = related_groups(self._aws, subject, region, list(dict.fromkeys(components)), gaps)
        groups.pop(subject.settings.change_log_group or "", None)
        return groups

    def _read_logs(self, window: Window) -> Logs:
        gaps = Gaps()
        subject = self._current_subject(gaps)
        groups = self._groups(subject, window, gaps)
        return fetch_logs(self._aws, self._queries, subject, groups, window, gaps)

    def _changes(self, window: Window) -> Fetched:
        gaps = Gaps()
        return gaps.fetched(fetch_changes(self._aws, self._current_subject(Gaps()), window, gaps))

    def _topology(self, window: Window) -> Fetched:
        gaps = Gaps()
        subject = self._current_subject(Gaps())
        traced = gaps.attempt(partial(self._graph, window)) or []
        calls = sorted({*traced, *subject.calls, *balancer_calls(self._related(subject, window, Gaps()))})
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([("caller", "callee"), *calls])
        times = ("--start-time", iso(window.start), "--end-time", iso(window.end))
        artifact = Artifact(
            kind="topology",
            name="topology.csv",
            source=f"X-Ray in {self._aws.region}",
            content=text.getvalue().encode(),
            rerun=lambda _: self._aws.command("xray", "get-service-graph", *times),
        )
        return gaps.fetched([artifact] if calls else [])

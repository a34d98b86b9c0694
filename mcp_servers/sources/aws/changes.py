"""Who changed what: CloudTrail's writes, and change records kept in a log group."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain, islice

from mcp_servers.evidence import Problem, Window
from mcp_servers.evidence.artifacts import Dataset, Origin
from mcp_servers.evidence.changes import RecordedChange
from mcp_servers.evidence.times import clock, iso, parse_time
from mcp_servers.evidence.trail import TrailRecord
from mcp_servers.sources.aws.client import Aws, next_token
from mcp_servers.sources.aws.log_lines import milliseconds
from mcp_servers.sources.aws.logs import filter_command
from mcp_servers.sources.aws.subject import Subject
from mcp_servers.sources.change_records import read_changes
from mcp_servers.sources.live.gaps import Gaps

Changes = Dataset[TrailRecord | RecordedChange]

MAX_PAGES = 12
"""Six seconds' worth, at two calls a second."""
_DELIVERY = timedelta(minutes=5)
_AFTER_ONSET = timedelta(minutes=2)
_HISTORY = timedelta(days=90)
_GLOBAL_REGIONS = {"cn-": "cn-north-1", "us-gov-": "us-gov-west-1", "": "us-east-1"}
_GLOBAL_SERVICES = ("iam", "sts", "signin", "route53", "cloudfront", "organizations", "waf", "account", "sso")
# Writes that running systems make all day, and that change nothing.
_ROUTINE = {
    "CreateLogStream",
    "UpdateInstanceInformation",
    "SubmitTaskStateChange",
    "SubmitContainerStateChange",
}


def fetch_changes(aws: Aws, subject: Subject, window: Window, gaps: Gaps) -> list[Changes]:
    home = next(region for prefix, region in _GLOBAL_REGIONS.items() if aws.region.startswith(prefix))
    lookups = Gaps()
    regions = dict.fromkeys((aws.region, home))
    trails = lookups.each(lambda region: _lookup(aws, region, window, subject.onset, gaps), regions)
    gaps.extend(lookups.problems)
    if trails:
        gaps.extend(_coverage(window, subject.onset))
    group = subject.settings.change_log_group
    return trails + ((gaps.attempt(lambda: _logged(aws, group, window, gaps)) or []) if group else [])


def _lookup(aws: Aws, region: str, window: Window, onset: datetime | None, gaps: Gaps) -> Changes:
    writes = [{"AttributeKey": "ReadOnly", "AttributeValue": "false"}]
    records: dict[str, str] = {}

    def read(start: datetime, end: datetime) -> datetime | None:
        """Newest first. Returns how far back it got, if it ran out of pages."""
        asked = {"LookupAttributes": writes, "StartTime": start, "EndTime": end, "MaxResults": 50}
        reached = end
        for page in islice(aws.pages("cloudtrail", "LookupEvents", region, **asked), MAX_PAGES // 2):
            for event in page.get("Events", ()):
                reached = min(reached, parse_time(event["EventTime"]))
                is_global = event.get("EventSource", "").partition(".")[0] in _GLOBAL_SERVICES
                if (is_global or region == aws.region) and event.get("EventName") not in _ROUTINE:
                    records[event["EventId"]] = event["CloudTrailEvent"]
        return reached if next_token(page) else None

    if reached := read(window.start, window.end):
        # A busy account: spend the remaining pages just before the onset, where the cause is.
        resumed = min(reached, onset + _AFTER_ONSET) if onset and onset > window.start else reached
        unread = [(window.start, read(window.start, resumed) or window.start), (resumed, reached)]
        if spans := " and ".join(
            f"{clock(first)} to {clock(last)}" for first, last in unread if first < last
        ):
            detail = f"CloudTrail in {region} has too many writes to page through; {spans} UTC went unread."
            gaps.add("truncated", detail, "Shorten the window to the minutes before the onset.")
    times = ("--start-time", iso(window.start), "--end-time", iso(window.end))

    def rerun(event_id: str) -> str:
        key, value = ("EventId", event_id) if event_id in records else ("ReadOnly", "false")
        wanted = json.dumps([{"AttributeKey": key, "AttributeValue": value}], separators=(",", ":"))
        return aws.command(
            "cloudtrail", "lookup-events", "--lookup-attributes", wanted, *times, region=region
        )

    return _changes(
        f"cloudtrail-{region}.json", f"CloudTrail in {region}", list(records.values()), rerun, gaps
    )


def _coverage(window: Window, onset: datetime | None) -> list[Problem]:
    now = datetime.now(UTC)
    if window.start < now - _HISTORY:
        detail = "CloudTrail's event history goes back only 90 days."
        return [Problem(reason="no_data", detail=detail, fix="Give the trail's files with --from.")]
    delivered = now - _DELIVERY
    if window.end <= delivered:
        return []
    detail = f"CloudTrail may not yet have delivered the changes made after {clock(delivered)} UTC."
    # That makes a report partial only when the change that caused the trouble could be among them.
    matters = onset is not None and onset > delivered
    fix = "Sweep again in five minutes."
    return [Problem(reason="truncated" if matters else "not_configured", detail=detail, fix=fix)]


def _logged(aws: Aws, group: str, window: Window, gaps: Gaps) -> list[Changes]:
    """A log group's CloudTrail records and deploy events, one JSON object an event."""
    asked = {"logGroupName": group, "startFromHead": False, **milliseconds(window)}
    pages = list(islice(aws.pages("logs", "FilterLogEvents", **asked), MAX_PAGES))
    if next_token(pages[-1]):
        gaps.add("truncated", f"Only the newest changes in {group} were read.", "Shorten the window.")
    events = [e["message"] for e in chain(*(page.get("events", ()) for page in pages))]
    rerun = partial(filter_command, aws, group, window)
    return [_changes("logged.json", group, events, rerun, gaps)]


def _changes(name: str, source: str, records: list[str], rerun: Callable[[str], str], gaps: Gaps) -> Changes:
    origin = Origin(name=name, source=source, live=True, rerun=rerun)
    changes, fault = read_changes("\n".join(" ".join(record.splitlines()) for record in records), origin, UTC)
    if fault:
        gaps.add("unreadable", f"{source} cannot be read: {fault}.", "Check what writes to it.")
    return Dataset(origin, changes)

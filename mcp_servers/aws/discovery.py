"""From an alarm, a service's name or nothing at all, to a source, an alert and a window."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import wait
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from mcp_servers.aws.alarm import alarm_name
from mcp_servers.aws.client import Aws
from mcp_servers.aws.onset import firing
from mcp_servers.aws.settings import GB, AwsSettings, priced
from mcp_servers.aws.source import AwsSource
from mcp_servers.aws.subject import Subject, find_subject
from mcp_servers.evidence import Alert, InputError, SourceError, Window
from mcp_servers.live.gaps import listed
from mcp_servers.live.periods import choose_window
from mcp_servers.times import from_epoch, iso
from mcp_servers.work import start

PATIENCE = 8
"""Seconds to wait for the alarms. After that the sweep starts, and its fetches ask again."""


@dataclass(frozen=True, kw_only=True)
class Discovery:
    source: AwsSource
    alert: Alert | None
    window: Window
    place: str
    """The account and the region."""
    chosen: tuple[str, ...]
    """What will be read and why, a line each."""


def discover(
    settings: AwsSettings,
    *,
    question: str = "",
    alert: Alert | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Discovery:
    """Raises only InputError, for a wrong profile, alarm or time. A failure of AWS shows in the fetches."""
    aws = connect(settings)
    now = from_epoch(math.ceil(time.time()))  # tools are given whole seconds
    if since and since >= now:
        raise InputError(f"--since {iso(since)} is in the future.")
    find = partial(find_subject, aws, settings, question, alert, until or now)
    account, found = start(aws.account), start(find)
    wait([account, found], timeout=PATIENCE)  # type: ignore[arg-type]
    try:
        subject, failed = found.result(timeout=0), False
    except (SourceError, TimeoutError):
        named = Alert(title=alarm_name(settings.alarm)) if settings.alarm else None
        subject, failed = Subject(settings=settings, alert=alert or named, question=question), True
    window = choose_window(subject.onset, since, until, now)
    source = AwsSource(aws, subject, window, find if failed else None)
    if not failed:
        source.warm_up()
    known = account.result() if account.done() and not account.exception() else "unknown account"
    place = f"{known} {aws.region or 'no region'}"
    chosen = () if failed else tuple(_chosen(subject))
    return Discovery(source=source, alert=subject.alert, window=window, place=place, chosen=chosen)


def firing_alarms(settings: AwsSettings) -> list[tuple[str, Alert]]:
    """Each firing alarm's name and alert, newest first. Raises SourceError."""
    return [(alarm.name, alarm.alert()) for alarm in firing(connect(settings))]


def connect(settings: AwsSettings) -> Aws:
    """An alarm's ARN says which region it is in."""
    arn = (settings.alarm or "").split(":")
    return Aws(settings.profile, settings.region or (arn[3] if arn[0] == "arn" and arn[6:] else None))


def _chosen(subject: Subject) -> Iterator[str]:
    settings = subject.settings
    if subject.alarms:
        onset = f"breaching from {iso(subject.onset)}" if subject.onset else "no recent breach"
        first, *others = subject.alarms
        also = f" Also {listed([alarm.name for alarm in others])}." if others else ""
        yield f"Alarm {first.name} ({first.state}): {onset}.{also}"
    elif not subject.alert:
        yield f"No alarm is firing{' for it' if subject.components or settings.log_groups else ''}."
    related = f"those related to {listed(subject.components)}" if subject.components else "found by name"
    yield f"Metrics: {listed(settings.metric_namespaces) or related}."
    yield f"Log groups: {listed(settings.log_groups) or related}."
    yield f"Logs Insights may scan {priced(settings.scan_budget_gb * GB)}."

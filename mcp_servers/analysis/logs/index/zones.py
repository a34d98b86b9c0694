"""Works out the zone of logs whose times have none, such as syslog, from what the evidence shows."""

import os
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, timedelta, timezone, tzinfo
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mcp_servers.analysis.logs.index.digest import Batch, Reader, ReadPlan
from mcp_servers.analysis.logs.index.logfile import LogFile
from mcp_servers.analysis.logs.parse.records import parse
from mcp_servers.analysis.logs.parse.stamps import offset_of
from mcp_servers.evidence import Problem
from mcp_servers.evidence.artifacts import ReadingOptions
from mcp_servers.evidence.bounds import listed

_HOUR = 3600
_ODD_HOURS = (-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5, 12.75)
_OFFSETS = tuple(sorted(int(hours * _HOUR) for hours in (*range(-12, 15), *_ODD_HOURS)))
_WRITE_SECONDS = 5
"""How long after its last line's time a file is written, at most."""
_NEAR_SECONDS = 120
"""Logs that were collected together end this close to each other."""
_MOST_FILES = 200
_TAIL_BYTES = 2048
_HOST_LOGS = Path("/var/log")


class _Span(NamedTuple):
    """The first and last times of a log, read as UTC where they name no zone."""

    file: LogFile
    first: float
    last: float
    stated: int | None
    """The offset that its last line states, in seconds east."""


class _Zone(NamedTuple):
    offset: int
    because: str


def settle_zones(files: Sequence[LogFile], plan: ReadPlan, options: ReadingOptions) -> list[Problem]:
    """Sets each file's zone. The problems say what was assumed, and where nothing fits."""
    for file in files:
        file.zone = UTC if file.is_w3c else file.artifact.zone(options.timezone)
    unstated = [
        f
        for f in files
        if not (options.zone or f.snapshot or f.is_w3c or (f.artifact.options or options).zone)
    ]
    spans = _spans([file for file in unstated if not file.artifact.baseline], plan)
    zoned = [span for span in spans if span.stated is not None]
    local = [span for span in spans if span.stated is None]
    fitting = {span: _by_own_file(span) for span in spans}
    found = {
        span.file.name: zone for span in local if (zone := fitting[span]) and not _was_copied(span, fitting)
    }
    agreed = {zone.offset for zone in found.values()}
    for span in (span for span in local if span.file.name not in found):
        zone = _by_host(span) or _by_other_logs(span, zoned)
        if not zone and len(agreed) == 1 and span.last - min(agreed) <= span.file.written + _NEAR_SECONDS:
            zone = _Zone(min(agreed), "as are the other logs with no zone")
        if zone:
            found[span.file.name] = zone

    # A component's rotated and compressed files share the zone of its newest one.
    assumed: defaultdict[_Zone, list[str]] = defaultdict(list)
    left_alone = {span.file for span in zoned}
    zones = {zone: _as_timezone(zone) for zone in found.values()}
    for file in unstated:
        if (zone := found.get(file.name)) and zone.offset and file not in left_alone:
            file.zone = zones[zone]
            assumed[zone].append(file.artifact.source)
    fix = "If that is wrong, state the zone with --zone."
    problems = [
        Problem(
            reason="not_configured",
            detail=f"Times in {listed(names)} name no zone, and were read as {_fixed(zone)}, {zone.because}.",
            fix=fix,
        )
        for zone, names in assumed.items()
    ]
    ahead = [
        span.file.artifact.source
        for span in local
        if span.file.name not in found and 5 * _NEAR_SECONDS < span.last - span.file.written < max(_OFFSETS)
    ]
    if ahead:
        detail = f"Times in {listed(ahead)} name no zone, and as UTC they are later than the file itself."
        problems.append(Problem(reason="unreadable", detail=detail, fix="State the zone with --zone."))
    return problems


def _by_own_file(span: _Span) -> _Zone | None:
    """A log that is still in place, or was copied with its times, was last written at its last line."""
    artifact = span.file.artifact
    if artifact.piped or not (artifact.modified or isinstance(artifact.content, Path)):
        return None
    fitting = (
        offset for offset in _OFFSETS if -1 <= span.file.written - span.last + offset <= _WRITE_SECONDS
    )
    return next((_Zone(offset, "which fits when they were last written") for offset in fitting), None)


def _was_copied(span: _Span, fitting: Mapping[_Span, _Zone | None]) -> bool:
    """Then its time fits a zone only by chance, and most of the files written with it fit none."""
    beside = [one for one in fitting if abs(one.file.written - span.file.written) <= _WRITE_SECONDS]
    zone = fitting[span]
    alike = [
        one
        for one in beside
        if (own := fitting[one]) and (own == zone if one.stated is None else not own.offset)
    ]
    return 2 * len(alike) <= len(beside) and not any(one.stated is not None for one in alike)


def _by_host(span: _Span) -> _Zone | None:
    """This host's own logs, a pipe from them, or any log that was being written in its zone just now."""
    artifact, offset = span.file.artifact, time.localtime(span.last).tm_gmtoff
    own = isinstance(artifact.content, Path) and artifact.content.absolute().is_relative_to(_HOST_LOGS)
    age = span.file.written - span.last + offset
    if (
        offset
        and age >= -_NEAR_SECONDS
        and (own or age <= 10 * _NEAR_SECONDS or 0 < offset > age + _NEAR_SECONDS)
    ):
        return _Zone(offset, "this host's zone")
    return None


def _by_other_logs(span: _Span, zoned: Sequence[_Span]) -> _Zone | None:
    """Only where reading it as UTC would leave it out of step with the logs that state their zone."""
    if not zoned:
        return None
    first, last = min(other.first for other in zoned), max(other.last for other in zoned)
    if abs(span.last - last) <= _NEAR_SECONDS:
        return None
    outside = not first - _NEAR_SECONDS <= span.last <= last + _NEAR_SECONDS
    for offset in {other.stated for other in zoned if other.stated} if outside else ():
        if first <= span.last - offset <= last + _NEAR_SECONDS:
            return _Zone(offset, "the zone that the other logs state")
    for offset in _OFFSETS:
        ends_alike = abs(span.last - offset - last) <= _NEAR_SECONDS
        if ends_alike and (outside or abs(span.first - offset - first) <= _NEAR_SECONDS):
            return _Zone(offset, "which makes them end when the other logs do")
    return None


def _spans(files: Sequence[LogFile], plan: ReadPlan) -> list[_Span]:
    """Of each component, the newest file that states its zone and the newest that does not."""
    newest = sorted((file for file in files if file.head), key=lambda file: -file.written)[:_MOST_FILES]
    ends = {file: lines for file in newest if (lines := _ends(file))}
    if not ends:
        return []
    texts = [b"\n".join(lines) + b"\n" for lines in ends.values()]
    read = Reader(plan).read(Batch(texts, [file.written for file in ends], [UTC] * len(ends)))
    spans: dict[tuple[str, bool], _Span] = {}
    for index, (file, lines) in enumerate(ends.items()):
        times = read.time[read.stretch == index]
        if not np.isnan(times).all() and (
            stamp := parse(lines[int(np.nanargmax(times))], plan.formats).stamp
        ):
            span = _Span(file, float(np.nanmin(times)), float(np.nanmax(times)), offset_of(stamp))
            key = file.name, span.stated is None
            spans[key] = max(spans.get(key, span), span, key=lambda one: one.last)
    return list(spans.values())


def _ends(file: LogFile) -> list[bytes]:
    """Its first line, and its last few that are not indented as a stack trace is."""
    if file.size is None:
        return []
    start = max(file.size - _TAIL_BYTES, 0)
    try:
        tail = file.content.read(start, file.size - start + 1).split(b"\n")[bool(start) :]
    except OSError:
        return []
    return [file.head.partition(b"\n")[0], *[line for line in tail if line[:1].strip()][-3:]]


def _fixed(zone: _Zone) -> tzinfo:
    return timezone(timedelta(seconds=zone.offset))


def _as_timezone(zone: _Zone) -> tzinfo:
    """The host's own zone, where that is the one, also knows when summer time ends."""
    if zone.offset and zone.offset == time.localtime().tm_gmtoff:
        from dateutil import tz

        return tz.gettz(os.environ.get("TZ")) or _fixed(zone)
    return _fixed(zone)

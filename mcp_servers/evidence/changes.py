"""Deploy notes and commits, in the one shape that the analysis reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal

import orjson

from mcp_servers.evidence.artifacts import Origin
from mcp_servers.evidence.times import parse_time

Json = dict[str, Any]

MAX_PARAMETER_DEPTH = 12
_NOTE_FIELDS = {
    "time": ("time", "timestamp", "@timestamp", "ts", "date", "when"),
    "component": ("component", "service", "app", "application"),
    "who": ("who", "user", "actor", "author"),
    "what": ("what", "change", "description", "message", "summary"),
    "commit": ("commit", "sha", "revision"),
}


@dataclass(frozen=True)
class Location:
    origin: Origin
    line: int | None


@dataclass(frozen=True, kw_only=True)
class RecordedChange:
    """A deploy, a flag flip or any other change that a pipeline or a person wrote down."""

    time: datetime
    component: str | None
    who: str
    what: str
    written_time: str
    text: str
    location: Location
    commit: str = ""
    """The one that it deployed."""


@dataclass(frozen=True, kw_only=True)
class Commit(RecordedChange):
    """It may or may not have been deployed. With no `commit`, it is an edit that was never committed."""

    files: tuple[str, ...]
    diff: str
    repository: str = ""
    arrived: datetime | None = None
    """When it was merged, or pulled into the checkout that was read."""
    dated: bool = True
    """git log --oneline gives no time."""


@dataclass(frozen=True, kw_only=True)
class Symptom:
    """Something that went wrong, to compare with diffs."""

    text: str
    """An error with its stack trace, or the name of a metric or span."""
    component: str = ""
    kind: Literal["error", "failed call", "signal"] = "error"
    """A failed call is an error that blames another component."""


def leaves(
    value: object, path: tuple[str, ...] = (), depth: int = 0
) -> Iterator[tuple[tuple[str, ...], str]]:
    if depth > MAX_PARAMETER_DEPTH or value is None or value == "":
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, path if key.lower() == "items" else (*path, key), depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, path, depth + 1)
    elif path:
        yield path, str(value).lower() if isinstance(value, bool) else str(value)


def recorded_change(record: Json, text: str, location: Location, zone: tzinfo) -> RecordedChange:
    """Raise ValueError, with the reason, for a record that is none. `text` is its line, if it has one."""
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    given = {key: " ".join(str(value).split()) for key, value in fields.items() if key != "diff"}
    time, component, who, what, commit = (
        next((given[name] for name in names if given.get(name)), "") for names in _NOTE_FIELDS.values()
    )
    is_commit = "files" in fields or "diff" in fields
    if not (what and (time or (is_commit and commit))):
        raise ValueError("it is not a CloudTrail record, nor a change with `time` and `what`")
    note = RecordedChange(
        time=parse_time(time, zone) if time else datetime.fromtimestamp(0, UTC),
        component=component or None,
        who=who,
        what=what,
        written_time=time,
        text=text or orjson.dumps(fields if is_commit else given, default=str).decode(),
        location=location,
        commit=commit,
    )
    if not is_commit:
        return note
    files, diff = fields.get("files", []), fields.get("diff", "")
    if not (isinstance(files, list) and isinstance(diff, str) and all(isinstance(f, str) for f in files)):
        raise ValueError("its `files` is not a list of paths, or its `diff` is not text")
    return Commit(
        **vars(note),
        files=tuple(files),
        diff=diff,
        repository=given.get("repository", ""),
        arrived=parse_time(given["arrived"], zone) if given.get("arrived") else None,
        dated=bool(time),
    )

"""Reads CloudTrail records and recorded changes from JSON, and commits from `git log`.

A bad record costs only itself.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo

import orjson

from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence.artifacts import Artifact, Origin
from mcp_servers.evidence.changes import Location, RecordedChange, recorded_change
from mcp_servers.evidence.trail import TrailReader, TrailRecord, unwrapped
from mcp_servers.sources import json_arrays
from mcp_servers.sources.git_log import is_git_log, read_log

# A document starts in the first column, or straight after the last when S3 objects were joined.
_DOCUMENT_START = re.compile(r'(?<=\n)(?=[{\[])|(?<=\})(?=\{"Records")')
_RECORD_START = re.compile(r'(?=\{\s{0,99}"(?:eventVersion|EventId)")|^(?=[ \t]*+\{")', re.MULTILINE)
_TITLE = re.compile(r"(?:[^{\[\n]*+\n){1,5}(?=\s*+[{\[])")
_COMMENT = re.compile(r"^(?:#|//|```).*", re.MULTILINE)


Changes = tuple[list[TrailRecord | RecordedChange], str]
"""The records, and what was wrong with the rest."""


def read_change_file(artifact: Artifact, zone: tzinfo) -> Changes:
    """A long list of CloudTrail records is never held whole, unless something in it is amiss."""
    artifact.require_within_limit()
    with artifact.open() as stream:
        head = stream.read(json_arrays.LONG + 1)
    if len(head) > json_arrays.LONG:
        with artifact.open() as stream, suppress(ValueError):
            parts = json_arrays.parts(stream, "eventVersion|eventTime")
            entries, fault = _entries(
                ((1, "\n" * (b"\n" in head), part) for part in parts), artifact, zone, []
            )
            if not fault:
                return entries, ""
    return read_changes(artifact.text(), artifact, zone)


def read_changes(content: str, origin: Origin, zone: tzinfo) -> Changes:
    faults: list[str] = []
    content = content.replace("\r\n", "\n").replace("\r", "\n")
    logged = [(line, "", record) for line, record in read_log(content)] if is_git_log(content) else None
    return _entries(logged or _documents(content, faults), origin, zone, faults)


def _entries(
    documents: Iterable[tuple[int, str, object]], origin: Origin, zone: tzinfo, faults: list[str]
) -> Changes:
    entries: list[TrailRecord | RecordedChange] = []
    trail = TrailReader()
    for line, text, document in documents:
        records = _records(document)
        alone = records is None
        location = Location(origin, line if alone or "\n" not in text else None)
        for number, record in enumerate([document] if records is None else records, 1):
            if (len(entries) + len(faults)) % 2000 == 0:
                checkpoint()
            try:
                if not isinstance(record, dict):
                    raise ValueError("it is not a JSON object")
                # CloudTrail delivers digests and Insights events beside its records.
                if "digestStartTime" in record or "insightDetails" in record:
                    continue
                record = record if "eventName" in record else unwrapped(record)
                if "eventName" in record or "eventSource" in record:
                    entries.append(trail.read(record, location))
                else:
                    entries.append(recorded_change(record, text if alone else "", location, zone))
            except (ValueError, RecursionError) as error:
                faults.append(f"line {line}: {error}" if alone else f"record {number}: {error}")
    trail.finish()
    if not faults:
        return entries, ""
    more = f" (and {len(faults) - 1:,} more)" if faults[1:] else ""
    kept = f"; the other {len(entries):,} records were read" if entries else ""
    return entries, faults[0] + more + kept


def _records(document: object) -> list[object] | None:
    if isinstance(document, dict):
        document = document.get("Records", document.get("Events"))
    return document if isinstance(document, list) else None


def _documents(text: str, faults: list[str]) -> Iterator[tuple[int, str, object]]:
    """Each JSON value in the file, with its line and its text."""
    title = _TITLE.match(text)
    line = 1 + (title[0].count("\n") if title else 0)
    text = text[title.end() :] if title else text
    try:
        yield line, text.strip(), orjson.loads(text)
        return
    except orjson.JSONDecodeError:
        pieces = _DOCUMENT_START.split(_COMMENT.sub("", text))
    for piece in pieces:
        if value := piece.strip().removesuffix(","):
            try:
                yield line, value, orjson.loads(value)
            except orjson.JSONDecodeError as error:
                yield from _salvage(piece, line, faults, f"line {line + error.lineno - 1} is not valid JSON")
        line += piece.count("\n")


def _salvage(text: str, line: int, faults: list[str], fault: str) -> Iterator[tuple[int, str, object]]:
    """The whole records in a document that is cut short or damaged."""
    lost = False
    for piece in _RECORD_START.split(text):
        value = piece.strip()
        try:
            end = json.JSONDecoder().raw_decode(value)[1]
            yield line, value[:end], orjson.loads(value[:end])
            value = value[end:]
        except (ValueError, RecursionError):
            pass
        lost |= bool(value.strip(", \t"))
        line += piece.count("\n")
    if lost:
        faults.append(fault)

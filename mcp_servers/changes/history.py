"""Reads change files into one history. A bad record costs that record and nothing else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import TypeVar

import orjson

from mcp_servers.changes.records import Call, Note, Origin, normalise
from mcp_servers.evidence import Problem
from mcp_servers.sources import Artifact, Scope
from mcp_servers.work import checkpoint

Entry = TypeVar("Entry", Call, Note)

# A document starts in the first column, or straight after the last when S3 objects were joined.
_DOCUMENT_START = re.compile(r'(?<=\n)(?=[{\[])|(?<=\})(?=\{"Records")')
_PUNCTUATION = re.compile(r'[\s\[\]{},]*("(Records|Events)"[\s:\[]*)?')


@dataclass
class History:
    """Oldest first."""

    calls: list[Call] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    baseline: list[Call] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    files: int = 0


def within(entries: Sequence[Entry], scope: Scope) -> list[Entry]:
    def inside(time: datetime) -> bool:
        return (scope.since or time) <= time <= (scope.until or time)

    return [entry for entry in entries if inside(entry.time)]


def read_history(artifacts: Sequence[Artifact], zone: tzinfo) -> History:
    history = History()
    seen: set[tuple[object, ...]] = set()
    for artifact in artifacts:
        try:
            entries, faults = _read(artifact, zone)
        except Exception as error:  # gzip alone raises three unrelated kinds
            history.problems.append(artifact.problem(error))
            continue
        if faults:
            more = f" (and {len(faults) - 1:,} more)" if faults[1:] else ""
            kept = f"; the other {len(entries):,} records were read" if entries else ""
            history.problems.append(artifact.problem(ValueError(faults[0] + more + kept)))
        history.files += bool(not artifact.baseline and (entries or not faults))
        for entry in entries:
            identity = artifact.baseline, *_identity(entry)
            if identity in seen:  # exports overlap, and CloudTrail itself may deliver a record twice
                continue
            seen.add(identity)
            if isinstance(entry, Call):
                (history.baseline if artifact.baseline else history.calls).append(entry)
            elif not artifact.baseline:
                history.notes.append(entry)
    for entries_of_a_kind in (history.calls, history.notes, history.baseline):
        entries_of_a_kind.sort(key=lambda entry: entry.time)
    return history


def _identity(entry: Call | Note) -> tuple[object, ...]:
    if isinstance(entry, Note):
        return entry.time, entry.component, entry.who, entry.what
    return entry.time, entry.field("eventName"), entry.field("eventID") or entry


def _read(artifact: Artifact, zone: tzinfo) -> tuple[list[Call | Note], list[str]]:
    entries: list[Call | Note] = []
    faults: list[str] = []
    for line, text, document in _documents(artifact.text(), faults):
        records = _records(document)
        alone = records is None and "\n" not in text
        origin = Origin(artifact, line if "\n" not in text else None)
        for number, record in enumerate([document] if records is None else records, 1):
            if (len(entries) + len(faults)) % 2000 == 0:
                checkpoint()
            try:
                entries.append(normalise(record, text if alone else "", origin, zone))
            except (ValueError, RecursionError) as error:
                faults.append(f"line {line}: {error}" if records is None else f"record {number}: {error}")
    return entries, faults


def _records(document: object) -> list[object] | None:
    if isinstance(document, dict):
        document = document.get("Records", document.get("Events"))
    return document if isinstance(document, list) else None


def _documents(text: str, faults: list[str]) -> Iterator[tuple[int, str, object]]:
    """Each JSON value with its line and text: the whole file, else its documents, else their lines."""

    def parse(
        piece: str, line: int, splitters: Sequence[re.Pattern[str]]
    ) -> Iterator[tuple[int, str, object]]:
        value = piece.strip().removesuffix(",")
        try:
            yield line + piece[: len(piece) - len(piece.lstrip())].count("\n"), value, orjson.loads(value)
        except orjson.JSONDecodeError:
            if splitters:
                for part in splitters[0].split(piece):
                    yield from parse(part, line, splitters[1:])
                    line += part.count("\n")
            elif not (_PUNCTUATION.fullmatch(value) or value.startswith(("#", "//"))):
                faults.append(f"line {line} is not valid JSON")

    return parse(text, 1, (_DOCUMENT_START, re.compile(r"(?<=\n)")))

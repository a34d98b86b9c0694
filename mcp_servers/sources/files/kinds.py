"""Tells what a file holds from its name, its folder and its first bytes."""

import os
import re
from pathlib import Path

from mcp_servers.evidence.artifacts import DataKind
from mcp_servers.evidence.log_tables import find_log_table
from mcp_servers.evidence.pasted import document_start
from mcp_servers.sources.git_log import is_git_log

SNIFF_BYTES = 8192

_JSON_MARKS: tuple[tuple[DataKind, re.Pattern[bytes]], ...] = (
    ("host", re.compile(rb'\A\s*\{\s*"host_state"')),
    (
        "traces",
        re.compile(
            rb'"resource_?[sS]pans"|"batches"\s*:.*"spans"|"traceID".*"operationName"'
            rb'|\A[^{]*\[\s*\{(?=.*"traceId")(?=.*"localEndpoint")',
            re.S,
        ),
    ),
    (
        "changes",
        re.compile(rb'"CloudTrailEvent"|"eventSource".*"eventName"|"eventName".*"eventSource"', re.S),
    ),
    ("metrics", re.compile(rb'"MetricDataResults"|"resultType"\s*:\s*"matrix"|"Datapoints"')),
    (
        "kubernetes",
        re.compile(rb'\A(?!.*"audit\.k8s\.io)(?=.*"apiVersion"\s*:)(?=.*"(?:items|metadata)"\s*:)', re.S),
    ),
)
_CALLS_HEADER = re.compile(rb"(?im)^\W*caller\W+callee\b")
_API_VERSION = re.compile(rb"(?m)^(\xef\xbb\xbf)?apiVersion:")
_OPENS_AS_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?(?:---\s+)?apiVersion: ")
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_CONTROL_BYTES = b"\0" + b"".join(_CONTROL.findall(bytes(range(32))))
_TEXT_LINE = re.compile(rb"[ -~]{20}\r?\n")
_KEY = re.compile(rb'"\s*([\w@]+)\s*"\s*:')
_NAMED_FOR_CHANGES = re.compile(r"deploy|change|release|rollout|flag")
_PAPERWORK = re.compile(r"(readme|licen[cs]e|notice|changelog)(\.(md|txt|rst|html))?|thumbs\.db|desktop\.ini")
_CLOCK = re.compile(rb"\d:\d\d:\d\d|\A\{")
LOG_NAME = re.compile(r"(?i)[._-](?:log|out|err|errors)\b")
_NAMED_FOR_NOTES = re.compile(r"(?<![a-z])(?:notes?|todo|post-?mortem|hand-?over|minutes|ideas)(?![a-z])")
_LOGGED = re.compile(
    rb"(?m)^.{0,40}\d:\d\d:\d\d|^\W{0,3}(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\b"
    rb"|^\{\s*\"|^\w+=\S"
)
_PRINTED = re.compile(
    rb"(?m)^(?:[a-z][\w./\[\]-]*|[\w.]*(?:Error|Exception)): |^\s+(?:at |File \")|^\S*[$#] [a-z]"
)
_SMALL_WORDS = frozenset(
    b"a an the we i you it is was were are be to of and or if that this when last had has have should".split()
)
_COMPRESSED = (
    b"\x1f\x8b",
    b"\xfd7zXZ",
    b"BZh9",
    b"\x28\xb5\x2f\xfd",
    b"PK\x03\x04",
    b"\x04\x22\x4d\x18",
    b"7z\xbc\xaf",
)
_UTF16 = re.compile(rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){20}|(?:\0[\t-~]){20}")
# Accounting records and the package solver's dump, which every host has and which never hold an incident.
_BOOKKEEPING = re.compile(r"(?:[wbu]tmpx?|lastlog|faillog|tallylog|eipp\.log|sa\d+|pacct)(?:[.-].*)?")
_TABLES = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")


def is_binary(head: bytes) -> bool:
    """Text logs can hold stray bytes, or a run of NULs after a crash, but not a scattering of either."""
    if len(head.translate(None, _CONTROL_BYTES)) == len(head):
        return False
    if len(re.findall(rb"\0+", head)) * 200 > len(head) + 400:
        return True
    controls = _CONTROL.findall(head)
    return len(controls) * 25 > len(head) and len(set(controls)) > 4 and not _TEXT_LINE.search(head)


def packaging_of(name: str, head: bytes) -> str:
    """What keeps a file that may be evidence from being read as text. Empty if nothing known does."""
    if head.startswith(_COMPRESSED) or head[257:262] == b"ustar":
        why = "compressed"
    elif head.startswith(b"LPKSHHRH"):
        why = "a binary journal"
    else:
        why = "UTF-16" if _UTF16.match(head) else ""
    return "bookkeeping" if _BOOKKEEPING.fullmatch(name) and (why or is_binary(head)) else why


def is_paperwork(name: str, head: bytes) -> bool:
    """A README or a licence, and not the log of a service called license."""
    return bool(_PAPERWORK.fullmatch(name)) and (name.endswith(".md") or not _CLOCK.search(head[:400]))


def is_prose(name: str, head: bytes) -> bool:
    """Someone's notes: sentences, with none of the times, levels or prefixes that programs write."""
    if LOG_NAME.search(name) or _LOGGED.search(head):
        return False
    words = head.lower().split()
    small = sum(word in _SMALL_WORDS for word in words)
    return bool(_NAMED_FOR_NOTES.search(name)) or (small * 7 >= len(words) > 0 and not _PRINTED.search(head))


def is_hollow(head: bytes, path: Path) -> bool:
    """A sparse table such as lastlog, which can seem terabytes long. A truncated log ends in text."""
    if head.count(0) * 10 <= len(head) * 9 or path.suffix == ".gz":
        return False
    with path.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        return stream.read(1) == b"\0"


def sniff_kind(name: str, head: bytes, folder: DataKind | None) -> DataKind | None:
    """The kind of a file with this lower-case name, found in a folder of that kind. None: not evidence."""
    if name.endswith((".md", ".markdown")):
        return "runbooks"
    if folder == "runbooks":
        return "runbooks" if name.endswith(".txt") else None
    if folder == "logs":
        return "logs"
    if is_git_log(head.decode(errors="replace")):
        return "changes"
    if name.endswith(_TABLES):
        if name.startswith("topology.") or _CALLS_HEADER.search(head):
            return "topology"
        return (
            "logs"
            if folder is None and find_log_table(head.decode("utf-8-sig", "replace"), True)
            else "metrics"
        )
    if name.endswith((".yaml", ".yml")):
        return "kubernetes" if folder == "kubernetes" or _API_VERSION.search(head) else None
    if _OPENS_AS_OBJECT.match(head):
        return "kubernetes"
    if folder and name.endswith(_JSON):
        return folder
    head = head[document_start(head) :]
    if head.lstrip()[:1] in (b"{", b"[") and not name.endswith(".log"):
        unmarked: DataKind = "changes" if _lists_changes(name, head) else "logs"
        return next((kind for kind, mark in _JSON_MARKS if mark.search(head)), unmarked)
    return "logs"


def _lists_changes(name: str, head: bytes) -> bool:
    """By the keys of the first record, however it is indented."""
    keys = {key.lower().decode() for key in _KEY.findall(head.partition(b"}")[0])}
    if keys & {"level", "severity"}:
        return False
    described = _NAMED_FOR_CHANGES.search(name) and keys & {"description", "message", "summary"}
    return bool(keys & {"what", "change"} or described)

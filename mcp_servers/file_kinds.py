"""Tells what a file holds from its name, its folder and its first bytes."""

import os
import re
from pathlib import Path

from mcp_servers.sources import Kind

SNIFF_BYTES = 8192

_JSON_MARKS: tuple[tuple[Kind, re.Pattern[bytes]], ...] = (
    ("traces", re.compile(rb'"resource_?[sS]pans"')),
    (
        "changes",
        re.compile(rb'"CloudTrailEvent"|"eventSource".*"eventName"|"eventName".*"eventSource"', re.S),
    ),
    ("changes", re.compile(rb'\A[^\n]*"who"\s*:[^\n]*"what"\s*:|\A[^\n]*"what"\s*:[^\n]*"who"\s*:', re.I)),
    ("metrics", re.compile(rb'"MetricDataResults"|"resultType"\s*:\s*"matrix"|"Datapoints"')),
    (
        "kubernetes",
        re.compile(rb'\A(?!.*"audit\.k8s\.io)(?=.*"apiVersion"\s*:)(?=.*"(?:items|metadata)"\s*:)', re.S),
    ),
)
_CALLS_HEADER = re.compile(rb"(?im)^\W*caller\W+callee\b")
_MESSAGE_COLUMN = re.compile(rb'(?i)\A([^\n]*\n){0,3}([^\n]*[,;\t])?[ "]*@?(message|msg|line)[ "]*[,;\t\r\n]')
_API_VERSION = re.compile(rb"(?m)^(\xef\xbb\xbf)?apiVersion:")
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_TEXT_LINE = re.compile(rb"[ -~]{20}\r?\n")
_TABLES = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")


def is_binary(head: bytes) -> bool:
    """Text logs can hold stray bytes, or a run of NULs after a crash, but not a scattering of either."""
    if len(re.findall(rb"\0+", head)) * 200 > len(head) + 400:
        return True
    controls = _CONTROL.findall(head)
    return len(controls) * 25 > len(head) and len(set(controls)) > 4 and not _TEXT_LINE.search(head)


def is_hollow(head: bytes, path: Path) -> bool:
    """A sparse table such as lastlog, which can seem terabytes long. A truncated log ends in text."""
    if head.count(0) * 10 <= len(head) * 9 or path.suffix == ".gz":
        return False
    with path.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        return stream.read(1) == b"\0"


def sniff_kind(name: str, head: bytes, folder: Kind | None) -> Kind | None:
    """The kind of a file with this lower-case name, found in a folder of that kind. None: not evidence."""
    if name.endswith((".md", ".markdown")):
        return "runbooks"
    if folder == "runbooks":
        return "runbooks" if name.endswith(".txt") else None
    if folder == "logs":
        return "logs"
    if name.endswith(_TABLES):
        if name.startswith("topology.") or _CALLS_HEADER.search(head):
            return "topology"
        return "logs" if folder is None and _MESSAGE_COLUMN.search(head) else "metrics"
    if name.endswith((".yaml", ".yml")):
        return "kubernetes" if folder == "kubernetes" or _API_VERSION.search(head) else None
    if folder and name.endswith(_JSON):
        return folder
    if head.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[") and not name.endswith(".log"):
        return next((kind for kind, mark in _JSON_MARKS if mark.search(head)), "logs")
    return "logs"

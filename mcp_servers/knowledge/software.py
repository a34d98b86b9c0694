"""The programs in software.yaml, and how each is recognised."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal

from mcp_servers.knowledge.addresses import split
from mcp_servers.knowledge.catalogue import cue
from mcp_servers.knowledge.data import load

SoftwareKind = Literal[
    "proxy", "database", "cache", "broker", "dns", "runtime", "supervisor", "exporter", "system", "cloud"
]

DATA_KINDS = ("database", "cache", "broker")
SERVER_KINDS = (*DATA_KINDS, "proxy", "dns")


@dataclass(frozen=True, kw_only=True)
class Software:
    id: str
    title: str
    kind: SoftwareKind
    names: list[str] = field(default_factory=list)
    """Patterns for a whole word in the name of its file, unit, image or process."""
    ports: list[int] = field(default_factory=list)
    """Those that it listens on by default and that few other programs use."""
    sockets: list[str] = field(default_factory=list)
    """Patterns for its sockets' paths."""
    clients: list[str] = field(default_factory=list)
    """Patterns for its drivers, as a caller's error or stack trace names them."""
    lines: list[str] = field(default_factory=list)
    """Patterns, in their exact letter case, for lines that only it writes."""
    watches: str = ""
    """For an exporter: the software that it speaks for."""
    serves_files: bool = False
    """For a proxy: it is also a web server, and so stands behind a balancer and not before it."""
    control: str = ""
    """For a supervisor other than systemd: the command that takes start, restart and status."""
    unit: str = ""
    """Its usual systemd unit."""
    ping: str = ""
    """A read-only command that shows whether it answers. It may use {host} and {port}."""
    flag: str = ""
    """The option of sre-tui that reads its state. It may use {host} and {port}."""


_CHORE = re.compile(
    r"(?<![a-z])(?:backups?|snapshots?|dump|restore|migrat(?:e|or|ions?)|sync|clean(?:er|up)?|vacuum|reindex|init|setup"
    r"|seed|cron|jobs?|reports?|import|export|warm(?:er|up)?|purge|rotate|reload(?:er)?|maintenance)(?![a-z])"
)


@cache
def programs() -> dict[str, Software]:
    return {name: Software(id=name, **entry) for name, entry in load("software.yaml").items()}


@lru_cache(maxsize=4096)
def named(description: str) -> Software | None:
    """The program that a name stands for. redis-exporter is an exporter, so those are tried first."""
    words = description.lower()
    found = [one for one in programs().values() if _has_name(one, words)]
    if _CHORE.search(words):  # pg-backup works on a server, and is none
        found = [one for one in found if one.kind not in SERVER_KINDS]
    return min(found, key=lambda one: one.kind != "exporter", default=None)


def _has_name(program: Software, words: str) -> bool:
    return any(
        cue(name) in words and re.search(rf"(?<![a-z])(?:{name})(?![a-z])", words) for name in program.names
    )


def used_by(text: str) -> Software | None:
    """The server whose client library comes first in an error or a stack trace."""
    lowered = text.lower()
    found = [
        (one.kind not in DATA_KINDS, match.start(), one.id)
        for one in programs().values()
        for client in one.clients
        if cue(client) in lowered and (match := re.search(client, text, re.IGNORECASE))
    ]
    return programs()[min(found)[2]] if found else None


def server_in(text: str) -> Software | None:
    """The one data server whose product's name stands in a text as a word of its own."""
    words = set(re.findall(r"(?<![\w./-])[a-z]{4,}(?![\w./-])", text.lower()))
    found = [one for one in programs().values() if one.kind in DATA_KINDS and one.id in words]
    return found[0] if len(found) == 1 else None


def writer_of(lines: str) -> Software | None:
    """The program that writes lines like these."""
    lowered = lines.lower()
    for one in programs().values():
        if any(cue(line) in lowered and re.search(line, lines, re.MULTILINE) for line in one.lines):
            return one
    return None


def listening_at(address: str) -> Software | None:
    """The data server or resolver whose default port or socket this is."""
    port = split(address)[1]
    for one in programs().values():
        if one.kind in SERVER_KINDS and (
            int(port) in one.ports if port else any(re.search(path, address) for path in one.sockets)
        ):
            return one
    return None

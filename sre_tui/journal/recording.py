"""The file format of journals and recordings: a header line, then one event a line."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import orjson

from agents.events import VERSION, Event
from agents.wire import decode_event, encode_event
from mcp_servers.bounds import masked
from mcp_servers.evidence import InputError
from sre_tui.journal import store

MAX_BYTES = 512 * 2**20
_MARK = "sre_tui_recording"


@dataclass(frozen=True)
class Recording:
    events: list[Event]
    plan: dict[str, Any] | None
    """How to reopen the sources. Only a journal has it: it never leaves this machine."""
    whole_bytes: int
    """Where the last complete event's text ends, before its newline."""


def header(plan: dict[str, Any] | None = None) -> bytes:
    return orjson.dumps({_MARK: VERSION} | ({"plan": plan} if plan else {})) + b"\n"


def shareable(events: Iterable[Event]) -> bytes:
    return header() + b"".join(encode_event(event) + b"\n" for event in events)


def events_of(name: str) -> list[Event]:
    """Those of a recording's file, or else of a past investigation."""
    if store.names_file(name):
        # A journal was masked as it was written. A file can have come from anywhere.
        return masked(read(Path(name)).events)
    return read(store.find(name)).events


def read(path: Path) -> Recording:
    """Every complete event. The last line may be cut anywhere; other damage is refused by line number."""
    try:
        with path.open("rb") as stream:
            return _parse(path, _lines(path, stream))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def _lines(path: Path, stream: IO[bytes]) -> list[bytes]:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB, the limit for a recording.")
    return data.split(b"\n")


def _parse(path: Path, lines: list[bytes]) -> Recording:
    events: list[Event] = []
    plan, whole_bytes, offset = None, 0, 0
    for number, raw in enumerate(lines, 1):
        offset += len(raw) + 1
        if not (line := raw.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        try:
            if not whole_bytes and _MARK in (opening := _opening(path, line)):
                plan = opening.get("plan")
            else:
                events.append(_next_event(line, len(events) + 1))
        except ValueError:
            if events and _is_cut(line) and not any(rest.strip() for rest in lines[number:]):
                break
            problem = "is damaged at" if whole_bytes else "holds no recording: it has no header or event on"
            raise InputError(f"{path} {problem} line {number}.") from None
        whole_bytes = offset - 1
    if not events:
        raise InputError(f"{path} holds no recording.")
    return Recording(events, plan, whole_bytes)


def _is_cut(line: bytes) -> bool:
    """A line that is whole but wrong is not ours to drop."""
    try:
        json.JSONDecoder().raw_decode(line.decode(errors="replace"))
    except ValueError:
        return True
    return False


def _opening(path: Path, line: bytes) -> dict[str, Any]:
    """The header, or the first event where there is none, as in the output of --format events."""
    opening = orjson.loads(line)
    if not isinstance(opening, dict):
        raise ValueError("not an object")
    version = opening.get(_MARK, opening.get("version") if "investigation" in opening else None)
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"{path} has format {version}, and this sre-tui reads format {VERSION}. Upgrade it.")
    return opening


def _next_event(line: bytes, seq: int) -> Event:
    event = decode_event(line)
    if event.seq != seq:
        raise ValueError("out of sequence")
    return event

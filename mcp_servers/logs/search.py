"""Finds a phrase. It scans bytes, skips blocks outside the window and parses only the lines that match."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

import numpy as np
import orjson

from mcp_servers.evidence import Finding, ToolResult
from mcp_servers.logs.cells import UNTIMED
from mcp_servers.logs.citing import read_event
from mcp_servers.logs.digest import Batch, Reader
from mcp_servers.logs.logfile import LogFile, Stretch
from mcp_servers.logs.store import Store
from mcp_servers.masking import mask
from mcp_servers.times import from_epoch
from mcp_servers.work import checkpoint

_ENOUGH = 5_000
"""Matches after which counting stops."""
_LOOK_BACK = 200


def search(
    store: Store, text: str, component: str | None, since: datetime | None, until: datetime | None, limit: int
) -> ToolResult:
    start, end = since.timestamp() if since else UNTIMED, until.timestamp() if until else np.inf
    spellings = {text.encode(errors="replace").lower(), orjson.dumps(text)[1:-1].lower()}
    reader, findings, count = Reader(store.plan), list[Finding](), 0
    for file, stretch in _stretches(store, start, end):
        data = file.text(stretch) + b"\n"
        for index, raw, time, writer in _matches(reader, file, data, spellings):
            if (time != UNTIMED and not start <= time <= end) or (
                component and writer.lower() != component.lower()
            ):
                continue
            # Else a run of searches could spell out a secret, one letter at a time.
            visible = mask(raw[:65536].decode(errors="replace")).encode().lower()
            if not any(spelling in visible for spelling in spellings):
                continue
            count += 1
            if len(findings) < limit:
                finding = read_event(store, file, stretch.first_line + index, "match").finding
                moment = None if time == UNTIMED else from_epoch(time)
                findings.append(replace(finding, component=writer, time=moment, rerun=finding.rerun))
            if count >= _ENOUGH:
                break
        if count >= _ENOUGH:
            break
    read = f"{'at least ' * (count >= _ENOUGH)}{count:,} matching of {store.extent()}" if store.files else ""
    return ToolResult(
        read=read, findings=tuple(findings), omitted=count - len(findings), problems=store.problems
    )


def _stretches(store: Store, start: float, end: float) -> Iterator[tuple[LogFile, Stretch]]:
    for file in store.files:
        for stretch in () if file.artifact.baseline else file.stretches:
            checkpoint()
            if stretch.earliest == UNTIMED or (stretch.latest >= start and stretch.earliest <= end):
                yield file, stretch


def _matches(
    reader: Reader, file: LogFile, data: bytes, spellings: set[bytes]
) -> Iterator[tuple[int, bytes, float, str]]:
    """The index, text, time and component of each line that holds the phrase."""
    lowered = data.lower()
    if not (present := [spelling for spelling in spellings if spelling in lowered]):
        return
    lines = data.split(b"\n")
    hits = [
        index for index, line in enumerate(lowered.split(b"\n")) if present[0] in line or present[-1] in line
    ]
    found = reader.read(Batch([b"\n".join(lines[index] for index in hits) + b"\n"], [file.written]))
    for index, time, pattern in zip(hits, found.time.tolist(), found.pattern.tolist(), strict=True):
        if np.isnan(time) and file.timed_lines:  # part of a stack trace, say
            above = b"\n".join(lines[max(index - _LOOK_BACK, 0) : index + 1]) + b"\n"
            times = reader.read(Batch([above], [file.written])).time
            time = next(iter(times[~np.isnan(times)][::-1].tolist()), time)
        named = reader.catalog.patterns[pattern]
        writer = file.component(named.service, named.module, named.host)
        yield index, lines[index], UNTIMED if np.isnan(time) or file.snapshot else time, writer

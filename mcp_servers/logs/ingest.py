"""Reads every log once, in bounded memory, and builds the store."""

import csv
import zlib
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from itertools import chain, islice

import numpy as np

from mcp_servers.evidence import Problem, SourceError
from mcp_servers.logs import gaps
from mcp_servers.logs.catalog import Pattern
from mcp_servers.logs.cells import UNTIMED, Cells, join, thin
from mcp_servers.logs.clocks import Calendar
from mcp_servers.logs.content import BLOCK_BYTES
from mcp_servers.logs.digest import PATTERN_BITS, Batch, Digest, Plan, Reader
from mcp_servers.logs.formats import with_user_rows
from mcp_servers.logs.logfile import LogFile, Stretch
from mcp_servers.logs.records import COLOUR, parse
from mcp_servers.logs.store import Store
from mcp_servers.logs.units import snapshot_zone
from mcp_servers.logs.wording import Part
from mcp_servers.logs.workers import digest_in_workers
from mcp_servers.sources import Artifact, ReadingOptions
from mcp_servers.work import checkpoint, progress

_BATCHES_IN_PROCESS = 16
_MOST_CELLS = 400_000
_CELLS_PER_WORKER_BATCH = 2_000
_MOST_STRETCHES = 2_000
_PATTERN_MASK = 2**PATTERN_BITS - 1
_READ_ERRORS = (OSError, EOFError, zlib.error, csv.Error, SourceError)

_Origin = tuple[int, int, int]
"""A stretch's file, offset and size."""


def ingest(
    artifacts: Sequence[Artifact], options: ReadingOptions, moments: Sequence[datetime | None]
) -> Store:
    """`moments` are the window's ends and the onset, where they are known."""
    files, problems = [], []
    for artifact in artifacts:
        checkpoint()
        try:
            files.append(LogFile.open(artifact))
        except _READ_ERRORS as error:
            problems.append(artifact.problem(error))
    edges = tuple(sorted(moment.timestamp() for moment in moments if moment))
    plan = Plan(with_user_rows(options.log_formats), Calendar(options.zone), edges)
    anchor = edges[-1] if edges else _latest_dated(files, plan)
    return _Ingestion(files, replace(plan, calendar=Calendar(options.zone, anchor)), problems).run()


def _latest_dated(files: Sequence[LogFile], plan: Plan) -> float | None:
    """The latest time with a year among the first lines of the newest files, to date those with none."""
    newest = sorted((file for file in files if not file.artifact.baseline), key=lambda file: -file.written)
    heads = [b"\n".join(file.head.split(b"\n")[: 80 // len(newest[:40])]) + b"\n" for file in newest[:40]]
    if not heads:
        return None
    times = Reader(plan).read(Batch(heads, [0.0] * len(heads))).time  # no year fits before 1970
    return None if np.isnan(times).all() else float(np.nanmax(times))


class _Ingestion:
    def __init__(self, files: list[LogFile], plan: Plan, problems: list[Problem]) -> None:
        self._files, self._plan, self._problems = files, plan, problems
        self._origins: deque[list[_Origin]] = deque()
        self._patterns: dict[Pattern, int] = {}
        self._pattern_ids: defaultdict[int, list[int]] = defaultdict(list)
        self._cells: list[Cells] = []
        self._held = 0
        self._starts: list[tuple[int, int, int]] = []
        self._lines = self._bytes = 0

    def run(self) -> Store:
        batches = self._batches()
        first = list(islice(batches, _BATCHES_IN_PROCESS + 1))
        if len(first) <= _BATCHES_IN_PROCESS:
            reader = Reader(self._plan)
            digests = ((0, reader.digest(batch)) for batch in first)
        else:
            plan = replace(self._plan, cells_per_batch=_CELLS_PER_WORKER_BATCH)
            digests = digest_in_workers(chain(first, batches), plan)
        total = _total_bytes(self._files)
        with closing(digests):
            for worker, digest in digests:
                self._add(self._pattern_ids[worker], digest)
                progress(self._bytes, total, f"{self._lines:,} lines")
        cells, patterns = join(self._cells), list(self._patterns)
        if len(cells.key) > _MOST_CELLS:
            cells = thin(cells, _MOST_CELLS, self._plan.edges)
        problems = self._problems + gaps.of_reading(self._files, patterns, cells)
        return Store(self._files, self._plan, patterns, cells, self._starts, problems, self._bytes)

    def _batches(self) -> Iterator[Batch]:
        """Small files share a batch, since each batch has a fixed cost."""
        batch, origins, size = Batch([], []), [], 0
        for number, file in enumerate(self._files):
            try:
                for offset, text in file.content.blocks(self._last_event):
                    checkpoint()
                    batch.texts.append(text)
                    batch.written.append(file.written)
                    origins.append((number, offset, len(text)))
                    if (size := size + len(text)) >= BLOCK_BYTES * 0.9 or len(origins) >= _MOST_STRETCHES:
                        self._origins.append(origins)
                        yield batch
                        batch, origins, size = Batch([], []), [], 0
            except _READ_ERRORS as error:
                self._problems.append(file.artifact.problem(error))
        if origins:
            self._origins.append(origins)
            yield batch

    def _last_event(self, text: bytes) -> int:
        end = len(text)
        for _ in range(300):
            start = text.rfind(b"\n", 0, end - 1) + 1
            if not start:
                break
            if parse(COLOUR.sub(b"", text[start:end]), self._plan.formats).part == Part.HEAD:
                return start
            end = start
        return len(text)

    def _add(self, pattern_ids: list[int], digest: Digest) -> None:
        pattern_ids += [self._patterns.setdefault(new, len(self._patterns)) for new in digest.new_patterns]
        origins, cells = self._origins.popleft(), digest.cells
        stretch = cells.key >> 2 * PATTERN_BITS
        self._place_snapshots(origins, stretch, cells)
        earliest, latest = np.full(len(origins), np.inf), np.full(len(origins), UNTIMED)
        np.minimum.at(earliest, stretch, cells.time)
        np.maximum.at(latest, stretch, cells.last)
        ids = np.array(pattern_ids)
        head, cause = ids[cells.key >> PATTERN_BITS & _PATTERN_MASK], ids[cells.key & _PATTERN_MASK]
        files = np.array([origin[0] for origin in origins])[stretch]
        key = (files << PATTERN_BITS | head) << PATTERN_BITS | cause
        self._cells.append(cells._replace(key=key, position=cells.position + self._lines))
        for index, (number, offset, size) in enumerate(origins):
            file = self._files[number]
            file.stretches.append(Stretch(offset, size, file.lines + 1, earliest[index], latest[index]))
            self._starts.append((self._lines, number, file.lines + 1))
            file.lines += int(digest.lines[index])
            file.timed_lines += int(digest.timed[index])
            file.unreadable_times += int(digest.unreadable_times[index])
            self._lines += int(digest.lines[index])
            self._bytes += size
        self._held += len(key)
        if self._held > 2 * _MOST_CELLS:
            cells, self._cells = join(self._cells), []
            self._cells.append(thin(cells, _MOST_CELLS, self._plan.edges))
            self._held = min(len(self._cells[0].key), _MOST_CELLS)

    def _place_snapshots(self, origins: list[_Origin], stretch: np.ndarray, cells: Cells) -> None:
        """Journal lines in a status snapshot are in the host's zone, which the snapshot names."""
        stated = self._plan.calendar.zone
        for index, (number, _, _) in enumerate(origins):
            if (
                self._files[number].snapshot
                and (zone := snapshot_zone(self._files[number].head, stated)) != stated
            ):
                for times in (cells.time, cells.last):
                    at = np.flatnonzero((stretch == index) & (times != UNTIMED))
                    times[at] = [
                        datetime.fromtimestamp(time, stated).replace(tzinfo=zone).timestamp()
                        if zone
                        else UNTIMED
                        for time in times[at].tolist()
                    ]


def _total_bytes(files: Sequence[LogFile]) -> int | None:
    sizes = [file.size for file in files]
    return None if None in sizes else sum(filter(None, sizes))

"""The events of the logs as columns. A field is read when it is first asked for, and then kept."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from mcp_servers.analysis.aggregate.events import MISSING, Codes, Column, Dictionary, Events, groups
from mcp_servers.analysis.aggregate.extraction import ROUTE, Block, Extractor
from mcp_servers.analysis.aggregate.fields import places_in
from mcp_servers.analysis.logs.detect.citing import read_event
from mcp_servers.analysis.logs.index.cells import UNTIMED
from mcp_servers.analysis.logs.index.digest import Batch, Reader
from mcp_servers.analysis.logs.index.event_columns import EventColumns
from mcp_servers.analysis.logs.index.logfile import LogFile, Stretch, extent
from mcp_servers.analysis.logs.index.pattern_table import Pattern
from mcp_servers.analysis.logs.index.repeats import repeats
from mcp_servers.analysis.logs.index.store import Store
from mcp_servers.analysis.logs.parse.records import without_colour
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.parse.shapes import Flags
from mcp_servers.cancellation import progress
from mcp_servers.evidence import Finding, SourceError
from mcp_servers.evidence.times import from_epoch
from mcp_servers.knowledge.names import one_name_each
from mcp_servers.masking import mask

MOST_LINES = 20_000_000
_BLOCK_BYTES = 2**19
_KEPT_FIELDS = 6
_SAMPLED_LINES = 40
_AGAIN = -1  # in place of a worker's number, for blocks that are parsed here
_OF_PATTERN: dict[str, Callable[[Pattern], str]] = {
    "level": lambda pattern: "info" if not pattern.severity else pattern.severity.name.lower(),
    "message": lambda pattern: mask(pattern.text),
}
_PAIRED = {"endpoint": ("method", ROUTE)}


@dataclass
class _Part:
    """One block's events."""

    file: LogFile
    stretch: Stretch
    events: EventColumns
    only_requests: bool
    codes: dict[str, Codes] = field(default_factory=dict)

    def text(self) -> bytes:
        return _text(self.file, self.stretch)


class LogColumns:
    """All that has been worked out about one store's events. Hold `lock` to use it."""

    def __init__(self, store: Store) -> None:
        self.store, self.lock = store, threading.Lock()
        self.patterns: dict[Pattern, int] = {}
        self._numbers: dict[int, list[int]] = {}
        self._parts: dict[tuple[LogFile, int, bool], _Part] = {}
        self._extractors: dict[str, Extractor] = {}
        self._requests = bytearray()
        """By pattern: whether it has a status."""
        self._reader: Reader | None = None

    def between(
        self, start: float, end: float, files: Sequence[LogFile] | None = None, only_requests: bool = False
    ) -> "LogEvents":
        files = [one for one in files or self.store.files if not (one.artifact.baseline or one.snapshot)]
        wanted = [
            (file, stretch)
            for file in files
            for stretch in file.stretches
            if stretch.earliest == UNTIMED or (stretch.latest >= start and stretch.earliest <= end)
        ]
        if sum(file.lines / len(file.stretches) for file, _ in wanted) > MOST_LINES:
            detail = f"Over {MOST_LINES:,} lines are too many to count by field."
            raise SourceError("truncated", detail, "Narrow the window.")
        parts = []
        for done, (file, stretch) in enumerate(wanted):
            progress(done, len(wanted), "counting")
            if (key := (file, stretch.offset, only_requests)) not in self._parts:
                events = self._events(file, stretch)
                if only_requests:
                    new = islice(self.patterns, len(self._requests), None)
                    self._requests.extend(bool(pattern.status) for pattern in new)
                    events = events.where(np.frombuffer(bytes(self._requests), bool)[events.pattern])
                self._parts[key] = _Part(file, stretch, events, only_requests)
            parts.append(self._parts[key])
        return LogEvents(self, parts, extent(files))

    def extractor(self, name: str) -> Extractor:
        """The fields that were used longest ago are forgotten."""
        found = self._extractors.pop(name, None) or Extractor(name, self.store.plan.formats)
        self._extractors[name] = found
        for old in list(self._extractors)[:-_KEPT_FIELDS]:
            del self._extractors[old]
            for part in self._parts.values():
                part.codes.pop(old, None)
        return found

    def _events(self, file: LogFile, stretch: Stretch) -> EventColumns:
        kept = self.store.kept
        if (found := kept.blocks.get((file, stretch.offset))) is None:
            self._reader = self._reader or Reader(self.store.plan)
            text, first = _text(file, stretch), stretch.first_line - 1
            counts = file.artifact.counts
            weights = {0: counts[first : first + text.count(b"\n")]} if counts else {}
            digest = self._reader.digest(Batch([text], [file.written], [file.zone], weights))
            kept.patterns[_AGAIN] += digest.new_patterns
            found = _AGAIN, digest.events
        reader, events = found
        numbers = self._numbers.setdefault(reader, [])
        numbers += (
            self.patterns.setdefault(p, len(self.patterns)) for p in kept.patterns[reader][len(numbers) :]
        )
        return events._replace(pattern=np.array(numbers, np.int32)[events.pattern])


class LogEvents(Events):
    noun = "log event"

    def __init__(self, columns: LogColumns, parts: Sequence[_Part], read: str) -> None:
        self._columns, self._parts, self.read = columns, parts, read
        self._bounds = np.cumsum([0, *(len(part.events.line) for part in parts)])
        self._patterns = list(columns.patterns)
        self._pattern = np.zeros(self._bounds[-1], np.int32)
        self.time = np.zeros(len(self._pattern))
        self.weight, self.millis = np.ones(len(self.time)), np.full(len(self.time), np.nan)
        for part, at in self._spans():
            self._pattern[at], self.time[at] = part.events.pattern, part.events.time
            for whole, own in ((self.weight, part.events.weight), (self.millis, part.events.millis)):
                if own is not None:
                    whole[at] = own
        failing = [p.status >= 500 if p.status else p.severity >= Severity.ERROR for p in self._patterns]
        self.failed = np.array(failing, bool)[self._pattern]
        self.request = np.array([pattern.status > 0 for pattern in self._patterns], bool)[self._pattern]
        self.refused = np.array([400 <= p.status < 500 for p in self._patterns], bool)[self._pattern]
        self.summed = any(part.file.artifact.counts for part in parts)

    def column(self, field: str, among: Flags) -> Column:
        if field in _OF_PATTERN:
            codes, values = Dictionary().column(map(_OF_PATTERN[field], self._patterns))
            return Column(codes[self._pattern], values)
        if field in ("component", "file"):
            return self._writers(by_file=field == "file")
        if field in _PAIRED:
            return _joined(*self._extracted(_PAIRED[field], among))
        return self._extracted([field], among)[0]

    def requests_of(self, names: Collection[str], among: Flags) -> Flags:
        """Those that these components served, each once."""
        (codes, values), found = self.column("component", among), np.zeros(len(among), bool)
        for own in (among & (codes == code) for code, name in enumerate(values) if name in names):
            counts = np.bincount(self._pattern[own], self.weight[own], len(self._patterns)).astype(float)
            seen, counted = np.flatnonzero(counts), np.zeros(len(counts), bool)
            kinds = [(self._patterns[at].text, self._patterns[at].status) for at in seen.tolist()]
            counted[seen] = ~repeats(kinds, counts[seen])
            found |= own & counted[self._pattern]
        return found

    def read_ahead(self, fields: Iterable[str], among: Flags) -> None:
        wanted = (name for one in fields for name in _PAIRED.get(one, (one,)))
        names = [name for name in dict.fromkeys(wanted) if name not in (*_OF_PATTERN, "component", "file")]
        self._extracted(names[:_KEPT_FIELDS], among)

    def fields(self, among: Flags) -> list[str]:
        chosen = np.flatnonzero(among)
        commonest = Counter(self._pattern[chosen[:: len(chosen) // 5000 + 1]].tolist()).most_common(
            _SAMPLED_LINES
        )
        names: dict[str, object] = dict.fromkeys(("component", "file", *_OF_PATTERN))
        for pattern, _ in commonest:
            file, line = self.locate(int(chosen[np.argmax(self._pattern[chosen] == pattern)]))
            names |= places_in(
                without_colour(file.read_lines(line, line)[0]), self._columns.store.plan.formats
            )
        return [*(["endpoint"] if "path" in names else ()), *names]

    def holding(self, text: str, among: Flags) -> Flags:
        wanted, found = text.lower().encode(errors="replace"), np.zeros(len(among), bool)
        visible: set[int] = set()
        for part, at in self._spans(among):
            if wanted not in (whole := part.text()).lower():
                continue
            lines = whole.split(b"\n")
            hits = [number for number, line in enumerate(whole.lower().split(b"\n")) if wanted in line]
            if part.only_requests:  # the lines between them are other events'
                hits = np.intersect1d(hits, part.events.line).astype(int).tolist()
            events = np.searchsorted(part.events.line, hits, "right") - 1
            for number, event, pattern in zip(
                hits, events.tolist(), part.events.pattern[events].tolist(), strict=True
            ):
                # Otherwise a run of counts could spell out a secret.
                if pattern in visible or text.lower() in mask(lines[number].decode(errors="replace")).lower():
                    visible.add(pattern)
                    found[at.start + event] = True
        return found & among

    def cite(self, index: int) -> Finding:
        file, line = self.locate(index)
        finding = read_event(file, line, self._columns.store.plan.formats, "match").finding
        time = from_epoch(self.time[index]) if self.time[index] else None
        return replace(finding, time=time)

    def locate(self, index: int) -> tuple[LogFile, int]:
        place = int(np.searchsorted(self._bounds, index, "right")) - 1
        part = self._parts[place]
        return part.file, part.stretch.first_line + int(part.events.line[index - self._bounds[place]])

    def _spans(self, among: Flags | None = None) -> Iterator[tuple[_Part, slice]]:
        for done, (part, start, end) in enumerate(
            zip(self._parts, self._bounds, islice(self._bounds, 1, None), strict=False)
        ):
            progress(done, len(self._parts), "counting")
            if start < end and (among is None or among[start:end].any()):
                yield part, slice(int(start), int(end))

    def _writers(self, by_file: bool) -> Column:
        dictionary, codes = Dictionary(), np.zeros(len(self.time), np.int32)
        for part, at in self._spans():
            table = np.zeros(len(self._patterns), np.int32)
            for pattern in np.flatnonzero(np.bincount(part.events.pattern)).tolist():
                naming = self._patterns[pattern].naming
                table[pattern] = dictionary[
                    part.file.artifact.source if by_file else part.file.component(naming)
                ]
            codes[at] = table[part.events.pattern]
        written = dictionary.by_code
        known = one_name_each([*written, *self._columns.store.components])[: len(written)]
        merged, names = Dictionary().column(written if by_file else known)
        return Column(merged[codes], names)

    def _extracted(self, names: Sequence[str], among: Flags) -> list[Column]:
        extractors = {name: self._columns.extractor(name) for name in names}
        columns = [
            Column(np.zeros(len(among), np.int32), one.dictionary.by_code) for one in extractors.values()
        ]
        spans, waiting, size = list(self._spans(among)), list[_Part](), 0
        for done, (part, _) in enumerate(spans, 1):
            progress(done, len(spans), "counting")
            if not part.codes.keys() >= extractors.keys():
                waiting.append(part)
                size += part.stretch.size
            if waiting and (size >= _BLOCK_BYTES or done == len(spans)):
                _extract(waiting, extractors)
                waiting, size = [], 0
        for part, at in spans:
            for name, column in zip(names, columns, strict=True):
                column.codes[at] = part.codes[name]
        return columns


def _extract(parts: Sequence[_Part], extractors: dict[str, Extractor]) -> None:
    """Small files share a block, since each has a fixed cost."""
    texts = [part.text() for part in parts]
    firsts = np.cumsum([0, *(text.count(b"\n") for text in texts[:-1])])
    lines = [part.events.line + np.int32(first) for part, first in zip(parts, firsts, strict=True)]
    block = Block(
        b"".join(texts), np.concatenate(lines), np.concatenate([part.events.pattern for part in parts])
    )
    for name, extractor in extractors.items():
        if any(name not in part.codes for part in parts):
            pieces = np.split(extractor.read(block), np.cumsum([len(one) for one in lines[:-1]], dtype=int))
            for part, codes in zip(parts, pieces, strict=True):
                part.codes[name] = codes


def _text(file: LogFile, stretch: Stretch) -> bytes:
    try:
        return without_colour(file.content.read(stretch.offset, stretch.size)) + b"\n"
    finally:
        file.require_unchanged()


def _joined(first: Column, second: Column) -> Column:
    """Missing where the second is."""
    inverse, examples = groups([first.codes, second.codes], len(first.codes))
    names = (
        f"{first.values[one]} {second.values[other]}".strip() if other != MISSING else ""
        for one, other in zip(first.codes[examples].tolist(), second.codes[examples].tolist(), strict=True)
    )
    codes, values = Dictionary().column(names)
    return Column(codes[inverse], values)

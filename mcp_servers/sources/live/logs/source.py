"""A log store as a source."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any

from mcp_servers.cancellation import start
from mcp_servers.evidence import SourceError, Window
from mcp_servers.evidence.artifacts import Artifact, DataKind, Scope
from mcp_servers.evidence.bounds import counted, listed
from mcp_servers.sources.interface import Check, Fetched, Source
from mcp_servers.sources.live.cache import Cache
from mcp_servers.sources.live.gaps import Gaps, is_settled, span_text
from mcp_servers.sources.live.http import HttpApi
from mcp_servers.sources.live.logs.lines import as_artifact, is_stray
from mcp_servers.sources.live.logs.reading import StoreReader, StreamLines, too_large
from mcp_servers.sources.live.logs.store import MAX_STREAMS, LogStore, LogStream
from mcp_servers.sources.live.logs.sums import Sum, itemise
from mcp_servers.sources.live.periods import choose_baseline
from mcp_servers.sources.live.windows import Windows
from mcp_servers.sources.request import Request

_MAX_PHRASE = 1000


@dataclass(frozen=True)
class _Swept:
    fetched: Fetched
    large: list[LogStream[Any]]
    lines: StreamLines = field(default_factory=dict)
    sums: Sequence[Sum] = ()


class LogStoreSource(Source):
    kinds = ("logs",)

    def __init__(self, api: HttpApi, open_store: Callable[[Gaps], LogStore[Any]]) -> None:
        self.api, self._open_store = api, open_store
        self._windows = Windows()
        self._sweeps: Cache[_Swept] = Cache(lambda swept: is_settled(swept.fetched.problems), size=4)
        self._searches: Cache[Fetched] = Cache(lambda fetched: is_settled(fetched.problems))
        self._onset: datetime | None = None

    def refine(self, request: Request) -> Request:
        self._onset = request.alert.started_at if request.alert else None
        return request.naming(self.api.title, place=self.api.title)

    def fetch(self, kind: DataKind, scope: Scope) -> Fetched:
        window = self._windows.of(scope)
        swept = self._sweeps.get(window, partial(self._sweep, window))
        if scope.text and swept.large:
            search = partial(self._search, swept, scope.text[:_MAX_PHRASE])
            return self._searches.get((window, scope.text), search)
        if scope.itemised and swept.sums:
            key = window, scope.itemised, scope.only_failures
            return self._searches.get(key, partial(self._itemised, swept, scope))
        return swept.fetched

    def checks(self) -> dict[str, Check]:
        return {self.api.product: self.check}

    def check(self) -> str:
        gaps, window = Gaps(), self._windows.of(Scope())
        streams = self._open_store(gaps).streams(window)
        for problem in gaps.problems:
            raise SourceError(problem.reason, problem.detail, problem.fix)
        names = sorted({stream.component for stream in streams})
        lines = counted(sum(stream.lines for stream in streams), "line")
        return (
            f"{self.api.title} has {lines} in the last 30 minutes{f', from {listed(names)}' * bool(names)}."
        )

    def _sweep(self, window: Window) -> _Swept:
        gaps = Gaps()
        store = self._open_store(gaps)
        streams = _bounded(store, window)
        if not streams:
            if not gaps.problems:
                fix = f"Check --since, --until, --namespace and the settings under [{self.api.table}]."
                gaps.add("no_data", f"{self.api.title} has no log lines {span_text(window)}.", fix)
            return _Swept(gaps.fetched(()), [])

        def read_baseline() -> StreamLines:
            span = choose_baseline(window, self._onset, partial(store.first_line, streams))
            return StoreReader(store).read(_bounded(store, span))

        baseline = start(read_baseline)
        reader = StoreReader(store)
        lines = reader.read(streams)
        artifacts, before = _artifacts(store, lines), gaps.attempt(baseline.result) or {}
        if not is_stray(list(chain(*before.values())), list(chain(*lines.values()))):
            artifacts += [replace(artifact, baseline=True) for artifact in _artifacts(store, before)]
        return _Swept(gaps.fetched(artifacts), too_large(streams), lines, reader.sums)

    def _search(self, swept: _Swept, phrase: str) -> Fetched:
        """What was fetched whole, and from the large streams the lines that hold the phrase."""
        gaps = Gaps(swept.fetched.problems)
        store = self._open_store(gaps)
        searched = {_source(store, stream) for stream in swept.large}
        whole = [artifact for artifact in swept.fetched.artifacts if artifact.source not in searched]
        return gaps.fetched(whole + _artifacts(store, StoreReader(store).search(swept.large, phrase)))

    def _itemised(self, swept: _Swept, scope: Scope) -> Fetched:
        """The sweep, with the lines themselves in place of the sums that the scope names."""
        store, lines = self._open_store(Gaps()), dict(swept.lines)  # a sum that cannot be fetched stands
        named = [one for one in swept.sums if _source(store, one.stream) in scope.itemised]
        for one, found in itemise(store, [one for one in named if one.failing or not scope.only_failures]):
            examples = set(map(id, one.examples))
            lines[one.stream] = [line for line in lines[one.stream] if id(line) not in examples] + found
        baseline = [artifact for artifact in swept.fetched.artifacts if artifact.baseline]
        return replace(swept.fetched, artifacts=(*_artifacts(store, lines), *baseline))


def _bounded(store: LogStore[Any], span: Window) -> list[LogStream[Any]]:
    streams = sorted(store.streams(span), key=lambda stream: (-stream.lines, stream.label))
    if unread := [stream.component for stream in streams[MAX_STREAMS:]]:
        detail = f"Only the {MAX_STREAMS} busiest streams were read, not {listed(unread)}."
        store.gaps.add("truncated", detail, "Name a --namespace, or narrow what is read in the settings.")
    return streams[:MAX_STREAMS]


def _source(store: LogStore[Any], stream: LogStream[Any]) -> str:
    return f"{store.api.product} {stream.label}"


def _artifacts(store: LogStore[Any], lines: StreamLines) -> list[Artifact]:
    return [
        as_artifact(stream.component, _source(store, stream), found, partial(store.command, stream))
        for stream, found in lines.items()
        if found
    ]

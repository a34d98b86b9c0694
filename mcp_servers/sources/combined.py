"""All the sources of one investigation, asked as one."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from mcp_servers.cancellation import holding, start
from mcp_servers.evidence import SourceError
from mcp_servers.evidence.artifacts import DataKind, ReadingOptions, Scope
from mcp_servers.sources.interface import Fetched, Source

T = TypeVar("T")


class Sources:
    """All that one investigation may read, with each kind parsed once."""

    def __init__(self, sources: Sequence[Source], options: ReadingOptions | None = None) -> None:
        self.sources = sources
        self.options = options or ReadingOptions()
        self._parsed: dict[DataKind, tuple[Hashable, Any]] = {}
        self._locks: defaultdict[DataKind, threading.Lock] = defaultdict(threading.Lock)

    def provides(self, kind: DataKind) -> bool:
        return any(source.provides(kind) for source in self.sources)

    def require(self, kind: DataKind) -> None:
        if not self.provides(kind):
            flag = "--runbooks" if kind == "runbooks" else "--from"
            raise SourceError("not_configured", f"No source of {kind}.", f"Name one with {flag} PATH.")

    def fetch(self, kind: DataKind, scope: Scope) -> Fetched:
        """Ask every source at once. One that fails is a problem, and the others still answer."""

        def ask(source: Source) -> Fetched:
            try:
                return source.fetch(kind, scope)
            except SourceError as error:
                return Fetched(problems=(error.problem,))

        pending = [start(lambda s=s: ask(s)) for s in self.sources if s.provides(kind)]  # type: ignore[misc]
        answers = [future.result() for future in pending]
        return Fetched(
            artifacts=tuple(artifact for answer in answers for artifact in answer.artifacts),
            datasets=tuple(dataset for answer in answers for dataset in answer.datasets),
            problems=tuple(problem for answer in answers for problem in answer.problems),
            bytes_scanned=sum(answer.bytes_scanned for answer in answers),
        )

    def last_parsed(self, kind: DataKind) -> Any:
        """What `load` last made of a kind, if anything. The evidence may have changed since."""
        return self._parsed.get(kind, (None, None))[1]

    def load(self, kind: DataKind, scope: Scope, parse: Callable[[Fetched], T]) -> tuple[T, Fetched]:
        """Fetch a kind and parse it, reusing the last parse while the evidence is unchanged."""
        self.require(kind)
        fetched = self.fetch(kind, scope)
        version = *(artifact.version() for artifact in fetched.artifacts), *fetched.datasets
        with holding(self._locks[kind]):
            if kind not in self._parsed or self._parsed[kind][0] != version:
                self._parsed[kind] = version, parse(fetched)
            return self._parsed[kind][1], fetched

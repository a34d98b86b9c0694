"""Turns each file that is no log or runbook into a typed dataset. A new file format starts here."""

from collections.abc import Callable, Hashable, Sequence
from datetime import tzinfo
from typing import Any, NamedTuple

from mcp_servers.cancellation import progress
from mcp_servers.evidence import Problem
from mcp_servers.evidence.artifacts import Artifact, DataKind, Dataset
from mcp_servers.evidence.pasted import bare_document

Read = tuple[Sequence[Any], str]
"""A file's items, and what was wrong with the rest of it."""

MAX_CHANGES = 500_000


def _series(artifact: Artifact, zone: tzinfo) -> Read:
    from mcp_servers.sources.files.metrics.documents import MetricDocument
    from mcp_servers.sources.files.metrics.tables import Table

    with artifact.open() as stream:
        is_json = ".json" in artifact.name.lower() or stream.read(64).lstrip().startswith(b"{")
    reader = (MetricDocument if is_json else Table)(artifact, zone)
    series = reader.series()
    more = " and more" if reader.faults[1:] else ""
    return series, f"part of it was left out: {reader.faults[0]}{more}" if reader.faults else ""


def _spans(artifact: Artifact, _zone: tzinfo) -> Read:
    from mcp_servers.sources.files.otlp import read_spans

    return read_spans(artifact)


def _changes(artifact: Artifact, zone: tzinfo) -> Read:
    from mcp_servers.sources.change_records import read_change_file

    return read_change_file(artifact, zone)


def _objects(artifact: Artifact, _zone: tzinfo) -> Read:
    if _is_printed(artifact):
        from mcp_servers.sources.files.commands.kubectl import read_printed

        return read_printed(artifact), ""
    from mcp_servers.sources.kubernetes_json import read_resources

    return read_resources(bare_document(artifact.read()).decode(errors="replace"), artifact), ""


def _hosts(artifact: Artifact, _zone: tzinfo) -> Read:
    if _is_printed(artifact):
        from mcp_servers.sources.files.commands.hosts import read_hosts

        return read_hosts(artifact), ""
    from mcp_servers.sources.host.stored import read_states

    return read_states(artifact.text()), ""


def _is_printed(artifact: Artifact) -> bool:
    """Whether `split_session` made it, which puts each output under a prompt."""
    return (
        type(artifact) is Artifact
        and isinstance(artifact.content, bytes)
        and artifact.content.startswith((b"$ ", b"user@"))
    )


def _databases(artifact: Artifact, _zone: tzinfo) -> Read:
    from mcp_servers.sources.database_files import read_states

    return read_states(artifact.text()), ""


def _calls(artifact: Artifact, _zone: tzinfo) -> Read:
    from mcp_servers.sources.files.metrics.layout import find_separator, split_row

    lines = [line for line in artifact.text().splitlines() if line.strip()]
    separator = find_separator(lines)
    rows = [split_row(line, separator) for line in lines]
    for place, row in enumerate(rows):
        names = [cell.lower() for cell in row]
        if "caller" in names and "callee" in names:
            caller, callee = names.index("caller"), names.index("callee")
            pairs = [(r[caller], r[callee]) for r in rows[place + 1 :] if len(r) > max(caller, callee)]
            return [pair for pair in pairs if all(pair)], ""
    raise ValueError("it has no header with caller and callee")


READERS: dict[DataKind, Callable[[Artifact, tzinfo], Read]] = {
    "metrics": _series,
    "traces": _spans,
    "changes": _changes,
    "kubernetes": _objects,
    "host": _hosts,
    "databases": _databases,
    "topology": _calls,
}
"""Each imports its own parser, so that a run pays only for the kinds that it has."""


class _Parsed(NamedTuple):
    dataset: Dataset[Any] | None
    problem: Problem | None


class DatasetReader:
    """Reads the files of one kind, each again only when it has changed."""

    def __init__(self, kind: DataKind, zone: tzinfo) -> None:
        self._kind, self._zone = kind, zone
        self._parsed: dict[Hashable, _Parsed] = {}
        self._datasets: list[Dataset[Any]] = []

    def read(self, artifacts: Sequence[Artifact]) -> tuple[list[Dataset[Any]], list[Problem]]:
        current: dict[Hashable, _Parsed] = {}
        items = 0
        for done, artifact in enumerate(artifacts):
            if self._kind == "changes" and items >= MAX_CHANGES:
                detail = f"Changes past {MAX_CHANGES:,} records were not read, from {artifact.source} on."
                current[None] = _Parsed(
                    None, Problem(reason="truncated", detail=detail, fix="Export a shorter period.")
                )
                break
            progress(done, len(artifacts), artifact.name)
            version = artifact.version()
            parsed = current[version] = self._parsed.get(version) or self._parse(artifact)
            items += len(parsed.dataset.items) if parsed.dataset else 0
        if current.keys() != self._parsed.keys():
            self._parsed, self._datasets = current, [p.dataset for p in current.values() if p.dataset]
            if self._kind == "kubernetes" and any(map(_is_printed, artifacts)):
                from mcp_servers.sources.files.commands.kubectl import put_together

                self._datasets = put_together(self._datasets)
        return self._datasets, [p.problem for p in current.values() if p.problem]

    def _parse(self, artifact: Artifact) -> _Parsed:
        try:
            items, fault = READERS[self._kind](artifact, artifact.zone(self._zone))
        except Exception as error:  # gzip alone raises three unrelated kinds
            return _Parsed(None, artifact.problem(error))
        problem = artifact.problem(ValueError(fault)) if fault else None
        return _Parsed(Dataset(artifact, items) if items or not fault else None, problem)

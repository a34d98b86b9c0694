"""Turns what sources hand over into the files of an evidence folder. Only a capture needs that."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mcp_servers.evidence.artifacts import DataKind
from mcp_servers.evidence.changes import RecordedChange
from mcp_servers.evidence.series import Series
from mcp_servers.evidence.spans import Span
from mcp_servers.evidence.times import from_epoch, iso
from mcp_servers.evidence.trail import TrailRecord
from mcp_servers.sources.database_files import states_text
from mcp_servers.sources.host.stored import write_states
from mcp_servers.sources.kubernetes_json import as_list


def _table(rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _series(found: Sequence[Series]) -> str:
    columns = [dict(zip(series.times.tolist(), series.values.tolist(), strict=True)) for series in found]
    times = sorted(set().union(*columns))
    rows = [[iso(from_epoch(time)), *(points.get(time, "") for points in columns)] for time in times]
    return _table([["time", *(series.name for series in found)], *rows])


def _spans(spans: Sequence[Span]) -> str:
    def export(span: Span) -> dict[str, Any]:
        raw = {
            "traceId": span.trace,
            "spanId": span.id,
            "parentSpanId": span.parent,
            "name": span.name,
            "kind": 1 if span.awaited else 5,
            "startTimeUnixNano": round(span.start * 1e9),
            "endTimeUnixNano": round(span.end * 1e9),
            "status": {"code": 2, "message": span.error} if span.error else {},
            "attributes": _attribute("peer.service", span.peer),
        }
        resource = {"attributes": _attribute("service.name", span.service)}
        return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [raw]}]}]}

    return "".join(f"{json.dumps(export(span))}\n" for span in spans)


def _attribute(key: str, value: str | None) -> list[dict[str, Any]]:
    return [{"key": key, "value": {"stringValue": value}}] if value else []


def _changes(changes: Sequence[TrailRecord | RecordedChange]) -> str:
    lines = [json.dumps(one.record) if isinstance(one, TrailRecord) else one.text for one in changes]
    return "[\n" + ",\n".join(lines) + "\n]\n"


WRITERS: dict[DataKind, tuple[str, Callable[[Sequence[Any]], str]]] = {
    "metrics": (".csv", _series),
    "traces": (".jsonl", _spans),
    "changes": (".json", _changes),
    "kubernetes": (".json", as_list),
    "host": (".jsonl", write_states),
    "databases": (".json", states_text),
    "topology": (".csv", lambda calls: _table([("caller", "callee"), *calls])),
}
"""For each typed kind, its file's ending and its text."""


def with_counts(lines: Iterator[str], counts: Sequence[int]) -> Iterator[str]:
    """In a file, a line that stands for several is a JSON record with a count."""
    for line, count in zip(lines, counts, strict=False):
        if count == 1:
            yield line
        else:
            record = json.loads(line) if line.startswith('{"@') else {"@message": line.rstrip("\n")}
            yield json.dumps(record | {"@sampleCount": count}, ensure_ascii=False) + "\n"

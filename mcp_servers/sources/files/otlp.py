"""Reads spans from OTLP JSON, or from what Jaeger, Tempo or Zipkin export: one a line, or one document."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Any

import orjson

from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence.artifacts import Artifact
from mcp_servers.evidence.bounds import counted
from mcp_servers.evidence.pasted import bare_document, document_start
from mcp_servers.evidence.spans import Span
from mcp_servers.masking.names import is_secret_name
from mcp_servers.sources import json_arrays
from mcp_servers.sources.files.trace_exports import resource_spans

_PEER_KEYS = ("peer.service", "server.address", "net.peer.name", "http.host", "db.name", "db.system")
_LONGEST_VALUE = 200
_MOST_SHARED = 50_000
_is_secret = lru_cache(4096)(is_secret_name)
_ERROR = (2, "2", "STATUS_CODE_ERROR")
_CLIENT = (3, "3", "SPAN_KIND_CLIENT")
_ASYNCHRONOUS = (5, "5", "SPAN_KIND_CONSUMER")
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError)

Details = tuple[str, str | None, str | None, bool, dict[str, str]]
"""A span's name, error and peer, whether it is awaited, and its attributes."""


def read_spans(artifact: Artifact) -> tuple[list[Span], str]:
    """The spans, and what was wrong with the rest of the file."""
    reader, damaged, size, why = _SpanReader(artifact), list[int](), 0, ""
    artifact.require_within_limit()
    with artifact.open() as stream:
        first = stream.readline().removeprefix(b"\xef\xbb\xbf")
        indented = (
            len(first) < 100 and first.lstrip()[:1] in (b"{", b"[") and first.rstrip()[-1:] not in b"}]"
        )
        if whole := indented or document_start(first):
            first = bare_document(artifact.read())
        for number, line in enumerate([first] if whole else chain([first], stream), 1):
            if number % 64 == 1:
                checkpoint()
                artifact.require_within_limit(size)
            size += len(line)
            try:
                reader.read(line)
            except _DAMAGE as error:
                damaged.append(number)
                why = f"a span or its wrapping lacks {error}" if isinstance(error, KeyError) else str(error)
    if not damaged:
        return reader.spans, f"no id or times in {counted(reader.malformed, 'span')}" * bool(reader.malformed)
    more = f" and {len(damaged) - 1:,} more" if damaged[1:] else ""
    return (
        reader.spans,
        f"it is no export of traces ({why})" if whole else f"no OTLP JSON on line {damaged[0]}{more}",
    )


class _SpanReader:
    """Spans repeat their names and attributes, so they share one copy of each, worked out once."""

    def __init__(self, artifact: Artifact) -> None:
        self.spans: list[Span] = []
        self.malformed = 0
        self._artifact = artifact
        self._texts: dict[Any, Any] = {}
        self._resources: dict[bytes, tuple[str, dict[str, str], dict[bytes, Details]]] = {}
        self._shared = 0

    def read(self, text: bytes) -> None:
        if len(text) > json_arrays.LONG:
            known, malformed = len(self.spans), self.malformed
            with suppress(ValueError):
                for items in json_arrays.parts(
                    io.BytesIO(text), r'resource|resourceSpans|traceID"[^{]{0,80}"spans'
                ):
                    self._add(iter(items) if "resource" in items[0] else resource_spans(items))
                return
            del self.spans[known:]
            self.malformed = malformed
        if text.strip():
            self._add(resource_spans(orjson.loads(text)))

    def _add(self, groups: Iterator[dict[str, Any]]) -> None:
        same, artifact, keep, dumps = self._texts.setdefault, self._artifact, self.spans.append, orjson.dumps
        for group in groups:
            if max(self._shared, len(self._texts)) > _MOST_SHARED:
                self._texts.clear()
                self._resources, self._shared = {}, 0
            service, resource, known = self._resource(group.get("resource", {}))
            for scope in group.get("scopeSpans") or group.get("instrumentationLibrarySpans") or ():
                for raw in scope.get("spans", ()):
                    try:
                        get = raw.get
                        key = dumps((get("attributes"), get("status"), get("kind"), get("name")))
                        if not (details := known.get(key)):
                            details = known[bytes(memoryview(key))] = self._details(raw, resource)
                            self._shared += 1
                        name, error, peer, awaited, attributes = details
                        trace, own, parent = (
                            str(raw["traceId"]),
                            str(raw["spanId"]),
                            str(get("parentSpanId", "")),
                        )
                        start, end = int(raw["startTimeUnixNano"]) / 1e9, int(raw["endTimeUnixNano"]) / 1e9
                    except _DAMAGE:
                        self.malformed += 1
                        continue
                    if 0 < start <= end < 1e11:  # an unfinished span ends at zero
                        trace, own, parent = same(trace, trace), same(own, own), same(parent, parent)
                        keep(
                            Span(
                                trace,
                                own,
                                parent,
                                service,
                                name,
                                start,
                                end,
                                artifact,
                                error,
                                peer,
                                awaited,
                                attributes,
                            )
                        )

    def _resource(self, raw: dict[str, Any]) -> tuple[str, dict[str, str], dict[bytes, Details]]:
        """Its service, its other attributes, and the details that its spans have had."""
        if (key := orjson.dumps(raw)) not in self._resources:
            attributes = self._attributes(raw)
            self._resources[key] = attributes.pop("service.name", "unknown_service"), attributes, {}
            self._shared += 1
        return self._resources[key]

    def _details(self, raw: dict[str, Any], resource: dict[str, str]) -> Details:
        own, status = self._attributes(raw), raw.get("status") or {}
        code = own.get("http.response.status_code") or own.get("http.status_code") or ""
        error = peer = None
        if status.get("code") in _ERROR or code.startswith("5"):
            error = str(status.get("message") or (f"HTTP {code}" if code else "error"))
        if raw.get("kind") in _CLIENT or "peer.service" in own:
            peer = next((own[key] for key in _PEER_KEYS if own.get(key)), None)
        name, awaited = str(raw.get("name", "")), raw.get("kind") not in _ASYNCHRONOUS
        return self._texts.setdefault(name, name), error, peer, awaited, resource | own if own else resource

    def _attributes(self, holder: dict[str, Any]) -> dict[str, str]:
        """A value loses its name in a table, so those that only their name shows to be secret are dropped."""
        same = self._texts.setdefault
        return {
            same(item["key"], item["key"]): same(text := str(value)[:_LONGEST_VALUE], text)
            for item in holder.get("attributes", ())
            for value in item.get("value", {}).values()
            if isinstance(value, str | int | float) and not _is_secret(item["key"])
        }

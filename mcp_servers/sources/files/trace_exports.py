"""Jaeger's and Zipkin's JSON, put into the layout of OTLP."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

Json = dict[str, Any]

_KINDS = {"server": 2, "client": 3, "producer": 4, "consumer": 5}
_REASONS = ("otel.status_description", "error.message", "exception.message", "message", "error.object")


def resource_spans(document: Any) -> Iterator[Json]:
    """Raises KeyError, TypeError or AttributeError for what is no export of traces."""
    if isinstance(document, list):
        if document and isinstance(document[0], dict) and "traceId" in document[0]:
            yield from _zipkin(document)
        else:
            for item in document:
                yield from resource_spans(item)
    elif "processes" in document:
        yield from _jaeger(document)
    elif "traceId" in document and "id" in document:
        yield from _zipkin([document])
    elif inner := next((key for key in ("data", "trace", "result") if key in document), None):
        yield from resource_spans(document[inner] or [])
    else:
        yield from document["batches" if "batches" in document else "resourceSpans"]  # Tempo says batches


def _jaeger(trace: Json) -> Iterator[Json]:
    by_process = defaultdict[str, list[Json]](list)
    for span in trace["spans"]:
        tags = _tags(span.get("tags"))
        logged = _tags(field for entry in span.get("logs") or () for field in entry.get("fields") or ())
        references = span.get("references") or [{"spanID": span.get("parentSpanID", "")}]
        parent = next((one for one in references if one.get("refType") == "CHILD_OF"), references[0])
        kind = "consumer" if parent.get("refType") == "FOLLOWS_FROM" else str(tags.get("span.kind", ""))
        ids = {"traceId": span["traceID"], "spanId": span["spanID"], "parentSpanId": parent["spanID"]}
        details = _details(
            span.get("operationName", ""), span.get("startTime"), span.get("duration"), kind, tags, logged
        )
        by_process[span["processID"]].append(ids | details)
    for key, spans in by_process.items():
        process = trace["processes"][key]
        yield _group(_tags(process.get("tags")) | {"service.name": process["serviceName"]}, spans)


def _zipkin(spans: list[Json]) -> Iterator[Json]:
    """A server can share the id of its client's span, and then takes a new one, under that."""
    servers = {(one["traceId"], one["id"]): _service(one) for one in spans if one.get("shared")}
    by_service = defaultdict[str, list[Json]](list)
    for span in (span for span in spans if "timestamp" in span):
        trace, own, parent = span["traceId"], span["id"], span.get("parentId") or ""
        if span.get("shared"):
            own, parent = f"{own}-server", own
        elif servers.get((trace, parent)) == _service(span):
            parent = f"{parent}-server"
        tags, kind = dict(span.get("tags") or {}), span.get("kind") or ""
        if kind == "CLIENT" and (peer := (span.get("remoteEndpoint") or {}).get("serviceName")):
            tags.setdefault("peer.service", peer)
        details = _details(span.get("name", ""), span["timestamp"], span.get("duration", 0), kind, tags, {})
        by_service[_service(span)].append({"traceId": trace, "spanId": own, "parentSpanId": parent} | details)
    return (_group({"service.name": name}, members) for name, members in by_service.items())


def _service(span: Json) -> str:
    return str((span.get("localEndpoint") or {}).get("serviceName") or "unknown_service")


def _details(name: str, start: Any, micros: Any, kind: str, tags: Json, logged: Json) -> Json:
    error = str(tags.get("error", False))
    failed = error.lower() != "false" or tags.get("otel.status_code") == "ERROR"
    reasons = (source[key] for source in (tags, logged) for key in _REASONS if source.get(key))
    reason = next(reasons, "" if error.lower() in ("true", "false") else error)
    times: Json = {}
    with suppress(TypeError, ValueError):  # a span with no times is counted as malformed
        times = {"startTimeUnixNano": int(start) * 1000, "endTimeUnixNano": (int(start) + int(micros)) * 1000}
    return times | {
        "name": name,
        "kind": _KINDS.get(kind.lower(), 1),
        "status": {"code": 2, "message": reason} if failed else {},
        "attributes": _attributes(tags),
    }


def _tags(pairs: Iterable[Json] | None) -> Json:
    return {pair["key"]: pair.get("value") for pair in pairs or ()}


def _attributes(tags: Json) -> list[Json]:
    return [{"key": key, "value": {"stringValue": value}} for key, value in tags.items()]


def _group(resource: Json, spans: list[Json]) -> Json:
    return {"resource": {"attributes": _attributes(resource)}, "scopeSpans": [{"spans": spans}]}

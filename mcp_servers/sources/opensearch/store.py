"""OpenSearch and Elasticsearch as a log store."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cached_property, partial
from itertools import chain
from typing import Any, TypeVar

from mcp_servers.evidence import Window
from mcp_servers.evidence.bounds import ending_of
from mcp_servers.evidence.times import from_epoch
from mcp_servers.sources.live.gaps import Gaps, batches
from mcp_servers.sources.live.http import NARROW
from mcp_servers.sources.live.logs.lines import StoredLine, ending_with
from mcp_servers.sources.live.logs.names import component_in, longest_plain_part
from mcp_servers.sources.live.logs.store import LineFilter, LogStore, LogStream
from mcp_servers.sources.opensearch.api import OpenSearchApi, reason_of
from mcp_servers.sources.opensearch.layouts import IndexLayout, find_layouts
from mcp_servers.sources.opensearch.queries import (
    DocumentSelector,
    Json,
    all_of,
    along,
    in_period,
    matching,
    selecting,
)
from mcp_servers.sources.opensearch.settings import OpenSearchSettings

T = TypeVar("T")
Stream = LogStream[DocumentSelector]
FieldPath = tuple[tuple[str, str | None], ...]

MAX_VALUES = 2000
"""Of one service field."""
_FILTERS_A_QUERY = 15
_ENVELOPE = (
    *("kubernetes", "agent", "ecs", "host", "cloud", "container", "docker", "orchestrator", "input", "tags"),
    *(
        "data_stream",
        "elastic_agent",
        "resource",
        "log.file",
        "log.offset",
        "event.original",
        "@version",
        "stream",
    ),
)
"""What a shipper adds to every line."""
_ANSWERED = "error,timed_out,_shards,_clusters,**._source,**.sort,**.key,**.*doc_count,**.value"


class OpenSearchStore(LogStore[DocumentSelector]):
    def __init__(
        self, api: OpenSearchApi, settings: OpenSearchSettings, namespace: str | None, gaps: Gaps
    ) -> None:
        super().__init__(api, gaps)
        self._find_layouts = partial(find_layouts, api, settings, namespace)
        self._pattern, self._seconds = settings.index, settings.timeout_seconds

    @cached_property
    def _layouts(self) -> list[IndexLayout]:
        # An index that has lost its shards is left out of the list of fields, without a word.
        pattern, nothing = self._pattern, {"size": 0, "query": {"match_none": {}}}
        layouts = self._find_layouts()
        self.api.read(f"/{pattern}/_search", None, partial(self._note_missing, pattern), body=nothing)
        return layouts

    def streams(self, span: Window) -> list[Stream]:
        return list(chain(*self.gaps.each(lambda layout: self._streams(layout, span, ()), self._layouts)))

    def first_line(self, streams: Sequence[Stream], span: Window) -> datetime | None:
        def first(layout: IndexLayout) -> Any:
            body = {
                "query": all_of(in_period(layout, span)),
                "aggs": {"first": {"min": {"field": layout.time}}},
            }
            return self._search(
                layout, body, lambda got: got.get("aggregations", {}).get("first", {}).get("value")
            )

        times = self.gaps.each(first, self._layouts)
        return from_epoch(min(times) // 1000) if times else None

    def lines(self, stream: Stream, wanted: LineFilter, limit: int) -> list[StoredLine]:
        layout = stream.selector.layout
        body = {"query": selecting(stream.selector, stream.span, wanted), **_in_order(stream.selector, limit)}
        return self._search(layout, body, lambda answer: list(_lines(layout, answer)))

    def sample(self, stream: Stream, wanted: LineFilter, limit: int) -> list[StoredLine]:
        """At random, since the earliest can all be of one burst."""
        layout, body = stream.selector.layout, _in_order(stream.selector, limit)
        shuffled = {"random_score": {"seed": 1, "field": "_seq_no"}, "boost_mode": "replace"}
        query = {"function_score": {"query": selecting(stream.selector, stream.span, wanted), **shuffled}}
        body |= {"query": query, "sort": ["_score", *body["sort"]]}
        return self._search(layout, body, lambda answer: list(_lines(layout, answer)))

    def count(self, stream: Stream, filters: Sequence[LineFilter], step: int) -> list[list[StoredLine]]:
        layout = stream.selector.layout
        steps = {
            "date_histogram": {"field": layout.time, "fixed_interval": f"{step}s", "min_doc_count": 1},
            "aggs": {"first": {"top_hits": _in_order(stream.selector, 1)}},
        }

        last = {"top_hits": _in_order(stream.selector, 1, "desc")}

        def of_shape(shape: Any) -> list[StoredLine]:
            buckets = shape.get("steps", {}).get("buckets", ())
            firsts = [
                line._replace(weight=b["doc_count"]) for b in buckets for line in _lines(layout, b["first"])
            ]
            return ending_with(firsts, list(_lines(layout, shape.get("last", {}))))

        def read(answer: Any) -> list[list[StoredLine]]:
            return list(map(of_shape, answer["aggregations"]["shapes"]["buckets"]))

        counted = []
        for batch in batches(filters, _FILTERS_A_QUERY):
            shapes = {
                "filters": {"filters": [matching(layout, one) for one in batch]},
                "aggs": {"steps": steps, "last": last},
            }
            query = selecting(stream.selector, stream.span, LineFilter())
            counted += self._search(layout, {"query": query, "aggs": {"shapes": shapes}}, read)
        return counted

    def command(self, stream: Stream, phrase: str) -> str:
        query = selecting(stream.selector, stream.span, LineFilter(phrase=longest_plain_part(phrase)))
        return self.api.command(f"/{stream.selector.layout.pattern}/_search", body={"query": query})

    def _streams(self, layout: IndexLayout, span: Window, known: FieldPath) -> list[Stream]:
        """A document is named by the first service field that says whose it is, or else by its index."""
        fields = [*layout.services[len(known) :], "_index"]
        paths = [(*known, *((name, None) for name in fields[:at])) for at in range(len(fields))]
        extent = {edge: {edge: {"field": layout.time}} for edge in ("min", "max")}
        aggregations = {
            str(at): {
                "filter": along(path),
                "aggs": {"values": {"terms": {"field": name, "size": MAX_VALUES}, "aggs": extent}},
            }
            for at, (name, path) in enumerate(zip(fields, paths, strict=True))
        }

        def read(answer: Any) -> list[Stream]:
            streams = []
            for at, found in answer.get("aggregations", {}).items():
                name, path, values = fields[int(at)], paths[int(at)], found.get("values", {})
                if values.get("sum_other_doc_count"):
                    detail = f"Only the {MAX_VALUES:,} busiest values of {name} were read."
                    self.gaps.add("truncated", detail, "Set opensearch.service_field, or name a --namespace.")
                owners = defaultdict[str, list[Json]](list)
                for bucket in values.get("buckets", ()):
                    if name == "_index":
                        owners[_index_component(bucket["key"])].append(bucket)
                    elif component := component_in(name, bucket["key"]):
                        owners[component].append(bucket)
                    else:
                        streams += self._streams(layout, span, (*path, (name, bucket["key"])))
                streams += [_stream(layout, path, name, *owned) for owned in owners.items()]
            return streams

        return self._search(layout, {"query": all_of(in_period(layout, span)), "aggs": aggregations}, read)

    def _search(self, layout: IndexLayout, body: Json, read: Callable[[Any], T]) -> T:
        def checked(answer: Any) -> T:
            self._note_missing(layout.pattern, answer)
            return read(answer)

        # The server gives up a little before we do, and returns what it has.
        limits = {"size": 0, "track_total_hits": False, "timeout": f"{round(self._seconds * 800)}ms"}
        return self.api.read(layout.path, {"filter_path": _ANSWERED}, checked, body=limits | body)

    def _note_missing(self, pattern: str, answer: Any) -> None:
        """A search that reached only some of the data still answers 200."""
        shards, clusters = answer["_shards"], answer.get("_clusters", {})
        if shards["successful"] < shards["total"] or shards.get("failed"):
            causes = [reason_of(failure.get("reason")) for failure in shards.get("failures", ())]
            why = ending_of(causes[0], 200) if causes else "no node has them"
            detail = f"Some shards of {pattern} failed, so their lines are missing: {why}."
            self.gaps.add("error", detail, "Check the cluster's health, and sweep again.")
        if clusters.get("skipped") or clusters.get("failed"):
            detail = f"A remote cluster did not answer for {pattern}."
            self.gaps.add("error", detail, "Check _remote/info, and sweep again.")
        if answer.get("timed_out"):
            self.gaps.add("timeout", f"A search of {pattern} timed out with part of its lines.", NARROW)


def _stream(layout: IndexLayout, path: FieldPath, name: str, component: str, buckets: list[Json]) -> Stream:
    values = tuple(sorted(bucket["key"] for bucket in buckets))
    first, last = min(b["min"]["value"] for b in buckets), max(b["max"]["value"] for b in buckets)
    plain = "".join(f"{key}={value} " for key, value in path if value is not None)
    named = f"{name}={values[0] if len(values) == 1 else f'{component}*'}"
    return LogStream(
        component,
        f"{layout.pattern} {plain}{named}".replace(".keyword=", "="),
        DocumentSelector(layout, path, name, values),
        sum(bucket["doc_count"] for bucket in buckets),
        Window(start=from_epoch(first // 1 / 1000), end=from_epoch((last // 1 + 1) / 1000)),
    )


def _index_component(index: str) -> str:
    name = index.rpartition(":")[2].removeprefix(".ds-").rstrip("0123456789.-_")
    return name.removeprefix("logs-").removesuffix("-logs").removesuffix("-default") or index


def _in_order(selector: DocumentSelector, size: int, order: str = "asc") -> Json:
    layout = selector.layout
    wanted = (*layout.messages, *layout.levels)
    unwanted = (*_ENVELOPE, layout.time, selector.field.removesuffix(".keyword"))
    return {
        "size": size,
        "sort": [
            {layout.time: {"order": order, "numeric_type": "date"}},
            *({name: order} for name in layout.order),
        ],
        "_source": {"excludes": [name for name in unwanted if name not in wanted]},
    }


def _lines(layout: IndexLayout, answer: Any) -> Iterator[StoredLine]:
    for hit in answer.get("hits", {}).get("hits", ()):
        fields, (moment, *place) = hit.get("_source", {}), hit["sort"][-1 - len(layout.order) :]
        text = next((found for name in layout.messages if (found := _take(fields, name)) is not None), "")
        yield StoredLine(int(moment), text, fields=fields, place=tuple(place))


def _take(document: Json, name: str) -> str | None:
    """Removes a field's text. Its dots may be in one key, or stand between the keys of nested objects."""
    if isinstance(document.get(name), str | int | float | list):
        value = document.pop(name)
        return "\n".join(map(str, value)) if isinstance(value, list) else str(value)
    outer, _, inner = name.partition(".")
    return _take(document[outer], inner) if isinstance(document.get(outer), dict) else None

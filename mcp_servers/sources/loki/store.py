"""Loki as a log store."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from mcp_servers.cancellation import start
from mcp_servers.evidence import Reason, Window
from mcp_servers.evidence.bounds import ending_of
from mcp_servers.evidence.times import from_epoch
from mcp_servers.sources.live.gaps import Gaps
from mcp_servers.sources.live.http import NARROW, HttpApi, HttpRefusal
from mcp_servers.sources.live.logs.lines import StoredLine, ending_with
from mcp_servers.sources.live.logs.names import component_in, longest_plain_part
from mcp_servers.sources.live.logs.reading import SMALL_STREAM
from mcp_servers.sources.live.logs.store import MAX_STREAMS, LineFilter, LogStore, LogStream
from mcp_servers.sources.loki import logql
from mcp_servers.sources.loki.settings import LokiSettings

T = TypeVar("T")
Stream = LogStream[str]

PAGE = 5000
"""Loki's default limit on the lines of one answer."""
_RANGE = "/loki/api/v1/query_range"
_SERVICES = (
    *("service", "app", "application", "app_kubernetes_io_name", "k8s_deployment_name", "deployment", "pod"),
    *("k8s_pod_name", "compose_service", "unit", "syslog_identifier", "service_name", "component"),
    *("container", "container_name", "filename", "job", "host", "hostname", "instance"),
)
_NAMESPACES = ("namespace", "k8s_namespace_name")
_LEVELS = ("level", "severity_text")
"""Not detected_level, which is only Loki's guess from the words of the line."""
_PROBES = 3
_SECOND = 10**9


class LokiApi(HttpApi):
    product, table = "Loki", "loki"

    def diagnose(self, status: int, said: str) -> tuple[Reason, str]:
        if re.search(r"max entries limit|maximum (number )?of series|exceeds the limit|too many bytes", said):
            return "truncated", "Shorten the window, narrow loki.filter, or raise that limit of the server."
        return super().diagnose(status, said)


class LokiStore(LogStore[str]):
    counts_shapes_apart = True

    def __init__(self, api: LokiApi, settings: LokiSettings, namespace: str | None, gaps: Gaps) -> None:
        super().__init__(api, gaps)
        self._settings, self._namespace, self._page = settings, namespace, PAGE

    def streams(self, span: Window) -> list[Stream]:
        labels = self._read("/loki/api/v1/labels", _period(span), lambda got: set(got.get("data") or ()))
        required = dict(self._settings.filter)
        if self._namespace:
            required |= dict.fromkeys([n for n in _NAMESPACES if n in labels][:1], self._namespace)
        usual = [name for name in (self._settings.service_label or "", *_SERVICES) if name in labels]
        others = sorted(name for name in labels if logql.LABEL.fullmatch(name) and not name.startswith("__"))
        order = [name for name in dict.fromkeys((*usual, *others)) if name not in required or name in usual]
        scope = [logql.equals(*pair) for pair in required.items()]

        def label_sets(at: int) -> list[dict[str, str]]:
            """A selector must require some label, so the streams are listed by the first that each has."""
            matchers = [*scope, f'{order[at]}=~".+"', *(logql.equals(name, "") for name in order[:at])]
            asked = {"match[]": logql.selector(matchers), **_period(span)}
            return self._read(
                "/loki/api/v1/series", asked, lambda got: list(map(dict, got.get("data") or ()))
            )

        groups = _by_component(list(chain(*self.gaps.each(label_sets, range(len(order))))), order)
        if len(groups) > MAX_STREAMS:
            detail = f"Only {MAX_STREAMS} of Loki's {len(groups):,} components were read."
            self.gaps.add("truncated", detail, "Name a --namespace, or set loki.filter.")
        return self.gaps.each(lambda group: self._sized(*group, scope, span), groups[:MAX_STREAMS])

    def first_line(self, streams: Sequence[Stream], span: Window) -> datetime | None:
        firsts = self.gaps.each(lambda one: self._entries(one.selector, _period(span), 1), streams[:_PROBES])
        return min((from_epoch(line.milliseconds // 1000) for line in chain(*firsts)), default=None)

    def lines(self, stream: Stream, wanted: LineFilter, limit: int) -> list[StoredLine]:
        query, period = stream.selector + logql.pipeline(wanted), _period(stream.span)
        found: list[StoredLine] = []
        while True:
            size = min(self._page, limit)
            try:
                page = self._entries(query, period, size)
            except HttpRefusal as refusal:
                most = re.search(r"max_entries_limit\w* \(\d+ > (\d+)\)", refusal.problem.detail)
                if not most or not 0 < int(most[1]) < size:
                    raise
                self._page = int(most[1])
                continue
            # A page can end amid the lines of one instant, so the next begins with that instant again.
            earlier = [line for line in page if line.place[0] < page[-1].place[0]]
            if len(page) < size or len(found) + len(page) >= limit:
                return (found + page)[:limit]
            if not earlier:
                detail = (
                    f"{stream.component} has over {size:,} lines at one instant, and no later one was read."
                )
                self.gaps.add("truncated", detail, "Raise the server's max_entries_limit_per_query.")
                return found + page
            found += earlier
            period["start"] = str(page[-1].place[0])

    def count(self, stream: Stream, filters: Sequence[LineFilter], step: int) -> list[list[StoredLine]]:
        def counted(wanted: LineFilter) -> list[StoredLine]:
            query = stream.selector + logql.pipeline(wanted)
            # Loki has no first line of each step, but with an interval it skips ahead after each line.
            examples = self._entries(query, _period(stream.span) | {"interval": f"{step / 2:g}"}, PAGE // 10)
            if len(examples) >= PAGE // 10:
                detail = f"Loki gave too many examples for {stream.component}, so some counts are misplaced."
                self.gaps.add("truncated", detail, NARROW)
            last = self._entries(query, _period(stream.span) | {"direction": "backward"}, 1)
            return ending_with(list(_weighted(examples, self._counts(query, stream.span, step), step)), last)

        pending = [start(partial(counted, wanted)) for wanted in filters]
        return [future.result() for future in pending]

    def command(self, stream: Stream, phrase: str) -> str:
        query = stream.selector + logql.pipeline(LineFilter(phrase=longest_plain_part(phrase)))
        return self.api.command(_RANGE, {"query": query, **_period(stream.span)})

    def _sized(self, component: str, matchers: list[str], scope: list[str], span: Window) -> Stream | None:
        selector = logql.selector([*scope, *matchers])
        start, end = map(int, _period(span).values())
        length = f"{(end - start) // 10**6}ms" if (end - start) % _SECOND else f"{(end - start) // _SECOND}s"
        # A range holds its end and not its start, the other way round from a search for lines.
        asked = {"query": f"sum(count_over_time({selector} [{length}]))", "time": str(end - 1)}
        lines = self._read(
            "/loki/api/v1/query",
            asked,
            lambda got: sum(round(float(r["value"][1])) for r in got["data"]["result"]),
        )
        if lines > SMALL_STREAM:  # its counts are finer if they cover only the time that it has lines in
            for first in self._entries(selector, _period(span), 1):
                span = Window(start=from_epoch(first.milliseconds / 1000), end=span.end)
        label = logql.selector(one for one in matchers if not one.endswith('=""'))
        return LogStream(component, label, selector, lines, span) if lines else None

    def _counts(self, query: str, span: Window, step: int) -> dict[int, int]:
        """By the second at which each step ends. Loki's frontend would move steps that are not aligned."""
        first = math.ceil(span.start.timestamp() / step) * step  # a step holds its end and not its start
        last = math.ceil(span.end.timestamp() / step) * step
        period = {"start": str(first * _SECOND), "end": str(max(first, last) * _SECOND), "step": str(step)}

        def read(answer: Any) -> dict[int, int]:
            points = (point for series in answer["data"]["result"] for point in series["values"])
            return {round(float(time)): round(float(count)) for time, count in points if float(count)}

        return self._read(_RANGE, {"query": f"sum(count_over_time({query} [{step}s]))", **period}, read)

    def _entries(self, query: str, period: dict[str, str], limit: int) -> list[StoredLine]:
        return self._read(
            _RANGE, {"query": query, "limit": str(limit), "direction": "forward", **period}, _lines
        )

    def _read(self, path: str, parameters: dict[str, str], read: Callable[[Any], T]) -> T:
        return self.api.read(path, parameters, partial(self._checked, read))

    def _checked(self, read: Callable[[Any], T], answer: Any) -> T:
        if answer["status"] != "success":
            raise ValueError
        for warning in answer.get("warnings") or ():
            detail = f"{self.api.title} gave a partial answer: {ending_of(warning, 200)}."
            self.gaps.add("error", detail, "Sweep again, with a shorter window.")
        return read(answer)


def _period(span: Window) -> dict[str, str]:
    start, end = (str(round(moment.timestamp() * 1000) * 10**6) for moment in (span.start, span.end))
    return {"start": start, "end": end}


def _by_component(streams: list[dict[str, str]], order: list[str]) -> list[tuple[str, list[str]]]:
    """Each component, with matchers for its streams alone. The first telling label names a stream."""
    values = defaultdict[tuple[str, str, tuple[str, ...]], set[str]](set)
    for labels in streams:
        present = [name for name in order if labels.get(name)]
        named = ((name, found) for name in present if (found := component_in(name, labels[name])))
        if present:
            label, component = next(named, (present[-1], labels[present[0]]))
            passed = tuple(logql.equals(name, labels.get(name, "")) for name in order[: order.index(label)])
            values[component, label, passed].add(labels[label])
    return [
        (component, [logql.one_of(label, found), *passed])
        for (component, label, passed), found in sorted(values.items())
    ]


def _lines(answer: Any) -> list[StoredLine]:
    lines = [
        StoredLine(
            int(time) // 10**6,
            str(text),
            fields={name: stream["stream"][name] for name in _LEVELS if name in stream["stream"]},
            place=(int(time),),
        )
        for stream in answer["data"]["result"]
        for time, text, *_ in stream["values"]
    ]
    return sorted(lines, key=lambda line: line.place)


def _weighted(examples: list[StoredLine], counts: dict[int, int], step: int) -> Iterator[StoredLine]:
    """Each step's count goes to its first example, or else to the last one before it."""
    times, weights = [line.place[0] for line in examples], defaultdict[int, int](int)
    for end, count in counts.items() if examples else ():
        at = bisect_right(times, (end - step) * _SECOND)
        weights[at if at < len(times) and times[at] <= end * _SECOND else max(at - 1, 0)] += count
    return (examples[at]._replace(weight=weight) for at, weight in sorted(weights.items()))

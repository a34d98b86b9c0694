"""Reads the JSON that CloudWatch and Prometheus answer with."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo
from functools import cache
from typing import Any

import numpy as np
import orjson

from mcp_servers.evidence.artifacts import Artifact
from mcp_servers.evidence.pasted import bare_document
from mcp_servers.evidence.series import Series
from mcp_servers.evidence.times import parse_time
from mcp_servers.sources.files.metrics.labels import labelled, selector

_STATISTICS = ("Average", "Sum", "Maximum", "Minimum", "SampleCount")


class MetricDocument:
    def __init__(self, artifact: Artifact, zone: tzinfo) -> None:
        self.faults: list[str] = []
        self._artifact = artifact
        self._time = cache(lambda value: parse_time(value, zone).timestamp())

    def series(self) -> list[Series]:
        try:
            return list(self._read(orjson.loads(bare_document(self._artifact.read()))))
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"it is not as CloudWatch or Prometheus writes it ({error})") from None

    def _read(self, document: Any) -> Iterator[Series]:
        match document:
            case {"MetricDataResults": results}:
                for result in results:
                    label = result.get("Label") or result["Id"]
                    if (status := result.get("StatusCode", "Complete")) != "Complete":
                        self.faults.append(f"{label} has status {status}")
                    yield self._series(label, zip(result["Timestamps"], result["Values"], strict=True))
            case {"Datapoints": points, "Label": label}:
                for statistic in _STATISTICS:
                    if pairs := [
                        (point["Timestamp"], point[statistic]) for point in points if statistic in point
                    ]:
                        yield self._series(f"{label} {statistic}", pairs)
            case {"data": {"result": results}} | {"result": results}:
                for result in results:
                    yield self._series(selector(result["metric"]), result["values"])
            case {"status": "error"}:
                raise ValueError(f"it holds an error, not data: {document.get('error')}")
            case _:
                raise ValueError("it is neither get-metric-data output nor a Prometheus range answer")

    def _series(self, label: str, pairs: Iterable[tuple[Any, Any]]) -> Series:
        points = [(self._time(time), np.nan if value is None else float(value)) for time, value in pairs]
        times, values = np.array(points).reshape(-1, 2).T
        return labelled(label, times, values, self._artifact)

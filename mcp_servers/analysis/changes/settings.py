"""The parameters of a call that matter, each beside the value that it replaced."""

import re
from dataclasses import dataclass

import orjson

from mcp_servers.analysis.changes.resources import bare, is_name, words
from mcp_servers.evidence.bounds import clip
from mcp_servers.evidence.trail import TrailRecord
from mcp_servers.masking import mask

Path = tuple[str, ...]

_VALUE_WIDTH = 60
_CAPACITY = {
    "capacity", "size", "count", "concurrent", "concurrency", "memory", "cpu", "timeout", "throughput",
    "iops", "storage", "limit", "replicas", "shards", "nodes", "connections", "units",
}  # fmt: skip
_PLUMBING = re.compile(
    r"(?i)token$|dryrun|^tag|description|comment|^host$|xmlns|immediately|^publish$"
    r"|^force$|^allowMajor|revisionId"
)
_NUMBER = re.compile(r"\d{1,15}(\.\d+)?")
_PAIR_NAMES = {"parametername", "parameterkey", "optionname", "attributename", "key", "name"}


@dataclass(frozen=True)
class Setting:
    path: Path
    value: str
    previous: str | None = None

    @property
    def is_capacity(self) -> bool:
        return bool(_NUMBER.fullmatch(self.value) and _CAPACITY.intersection(words(self.path[-1])))

    @property
    def is_unchanged(self) -> bool:
        return self.value == self.previous

    @property
    def is_cut(self) -> bool:
        emptied = self.is_capacity and float(self.value) == 0 and "min" not in words(self.path[-1])
        return self._growth() < 0 or (emptied and not self.is_unchanged)

    @property
    def is_raised(self) -> bool:
        return self._growth() > 0

    def _growth(self) -> float:
        comparable = self.is_capacity and self.previous and _NUMBER.fullmatch(self.previous)
        return float(self.value) - float(self.previous or 0) if comparable else 0

    def __str__(self) -> str:
        was = "" if self.previous is None or self.is_unchanged else f" (was {self._shown(self.previous)})"
        return f"{self.path[-1]}={self._shown(self.value)}{was}"

    def _shown(self, value: str) -> str:
        """Masked beside its key, since nothing else may mark it as a secret."""
        (masked,) = orjson.loads(mask(orjson.dumps({self.path[-1]: value}).decode())).values()
        return clip(masked, _VALUE_WIDTH)


def requested(call: TrailRecord, component: str | None) -> dict[Path, str]:
    """What the call set. A name and value pair, as in a parameter group, counts as one setting."""
    values: dict[Path, str] = {}
    label: tuple[Path, str] | None = None
    for path, value in call.parameters:
        if any(_PLUMBING.search(key) for key in path):
            continue
        if label and label[0][:-1] == path[:-1] and words(path[-1])[-1:] == ("value",):
            values.pop(label[0], None)
            path = (*path[:-1], label[1])
        elif path[-1] == "value" and path[1:]:
            path = path[:-1]
        label = (path, value) if path[-1].lower() in _PAIR_NAMES else None
        if not (is_name(path) and bare(value) == component):
            shown = value.rpartition("/")[2] if value.startswith("arn:") else value
            values.setdefault(path, shown)
    return values


def replaced(call: TrailRecord) -> dict[Path, str]:
    """The values still in force, where a service answers with them and applies the request later."""
    current: dict[Path, str] = {}
    for path, value in sorted(call.response, key=lambda leaf: len(leaf[0])):
        if not any("pending" in key.lower() for key in path):
            current.setdefault(path, value)
            current.setdefault(path[1:], value)
    return {
        path: current[path]
        for path, value in call.parameters
        if current.get(path, value).lower() != value.lower()
        and not is_name(path)
        and ":" not in current[path]
    }


def telling_first(settings: list[Setting]) -> list[Setting]:
    """What is known to have changed, then capacities, then other values, then names."""
    return sorted(
        settings, key=lambda s: (s.is_unchanged, s.previous is None, not s.is_capacity, is_name(s.path))
    )

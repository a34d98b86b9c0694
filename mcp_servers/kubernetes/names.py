"""Tells which Service a variable, a route or a misspelt host was meant for."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable

from mcp_servers.kubernetes.objects import Resource

_FILLER = re.compile(r"(?:service|svc|server|api)$")
_TYPO = 0.88
"""One wrong letter in a name of nine or more, or a dropped one in a name of five."""


class ServiceNames:
    """The Services of one namespace, by what is distinctive in their names."""

    def __init__(self, services: Iterable[Resource]) -> None:
        self._services = {service.name: service for service in services}
        firsts = Counter(name.split("-")[0] for name in self._services if "-" in name)
        majority = max(2, len(self._services) // 2)
        self._prefixes = {first for first, count in firsts.items() if count > majority}
        self._stems = {self.stem(name): self._services[name] for name in sorted(self._services, reverse=True)}

    def stem(self, name: str) -> str:
        """`shop-order-service`, `ORDER_SERVICE` and `orderservice` all have the stem `order`."""
        words = re.findall(r"[a-z0-9]+", name.lower())
        joined = "".join(words[1:] if words[1:] and words[0] in self._prefixes else words)
        return _FILLER.sub("", joined) or joined

    def named_by(self, label: str) -> Resource | None:
        return self._stems.get(self.stem(label))

    def resembling(self, host: str) -> Resource | None:
        if named := self.named_by(host):
            return named
        # A numbered sibling, as shard-2 is to shard-1, is another name and no slip of the hand.
        digits = re.findall(r"\d+", host)
        others = [name for name in self._services if abs(len(name) - len(host)) <= 2]
        others = [name for name in others if re.findall(r"\d+", name) == digits]
        close = difflib.get_close_matches(host, others, 1, _TYPO)
        return self._services[close[0]] if close else None

"""Reads who is let in from firewall rules and policy documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import orjson

from mcp_servers.evidence.changes import MAX_PARAMETER_DEPTH, Json, leaves
from mcp_servers.evidence.trail import TrailRecord

_EVERYWHERE = ("0.0.0.0/0", "::/0")
_PEER_KEYS = (
    "cidrip",
    "cidripv4",
    "cidripv6",
    "cidrblock",
    "groupname",
    "groupid",
    "referencedgroupid",
    "prefixlistid",
)


@dataclass(frozen=True)
class FirewallRule:
    """One security group rule."""

    protocol: str
    ports: str
    peers: tuple[str, ...]

    @property
    def is_public(self) -> bool:
        return any(peer in _EVERYWHERE for peer in self.peers)

    def describe(self, outbound: bool, names: dict[str, str]) -> str:
        traffic = f"{self.protocol} port {self.ports}" if self.ports else "all traffic"
        peers = ", ".join(dict.fromkeys(names.get(peer, peer) for peer in self.peers))
        return f"{traffic} {'to' if outbound else 'from'} {peers}" if peers else traffic


@dataclass(frozen=True)
class Statement:
    allows: bool
    actions: tuple[str, ...]
    resources: tuple[str, ...]
    principals: tuple[str, ...]
    conditional: bool

    @property
    def is_public(self) -> bool:
        return self.allows and "*" in self.principals and not self.conditional

    @property
    def is_admin(self) -> bool:
        everything = {"*", "*:*", "iam:*"}.intersection(self.actions) and "*" in self.resources
        return self.allows and bool(everything) and not self.principals

    def __str__(self) -> str:
        to = f" for {', '.join(self.principals[:2])}" if self.principals else ""
        return f"{'allow' if self.allows else 'deny'} {', '.join(self.actions[:3])}{to}"


def rules(call: TrailRecord) -> list[FirewallRule]:
    """The rules in the request or, when that gives only their ids, in the response."""
    if "SecurityGroup" not in call.action:
        return []
    for part in (call.payload.request, call.payload.response):
        found = []
        for item in _objects(part):
            fields = {key.lower(): value for key, value in item.items()}
            if "ipprotocol" not in fields:
                continue
            first, last = fields.get("fromport"), fields.get("toport")
            ports = "" if first in (None, -1) else str(first) if last in (first, None) else f"{first}-{last}"
            peers = tuple(
                value
                for path, value in leaves(item)
                if path[-1].lower() in _PEER_KEYS and path not in (("groupId",), ("groupName",))
            )
            found.append(FirewallRule(str(fields["ipprotocol"]), ports, peers))
        if found:
            return found
    return []


def statements(call: TrailRecord) -> list[Statement]:
    """The statements of every policy in the request, be it an object, JSON text or URL-encoded text."""
    documents: list[object] = [call.payload.request]
    for _, value in call.parameters:
        if "Statement" in value:
            try:
                documents.append(orjson.loads(unquote(value) if value.startswith("%") else value))
            except orjson.JSONDecodeError:
                continue
    return [
        Statement(
            allows=str(item["Effect"]).lower() == "allow",
            actions=_strings(item.get("Action")),
            resources=_strings(item.get("Resource")),
            principals=_strings(item.get("Principal")),
            conditional=bool(item.get("Condition")),
        )
        for item in _objects(documents)
        if "Effect" in item
    ]


def _strings(value: object) -> tuple[str, ...]:
    return tuple(text for _, text in leaves({"": value}))


def _objects(value: Any, depth: int = 0) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list) and depth < MAX_PARAMETER_DEPTH:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _objects(item, depth + 1)

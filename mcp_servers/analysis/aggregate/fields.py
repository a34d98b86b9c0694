"""Every named value in one log line, and where it stands."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mcp_servers.analysis.logs.parse.formats import Format
from mcp_servers.analysis.logs.parse.records import parse

_USUAL_NAMES = {
    "client": "client_ip clientip client.ip client.address client_addr remote_addr remote_ip remoteaddr "
    "remote_address x_forwarded_for http_x_forwarded_for source_ip src_ip ip http.client_ip "
    "req.remoteaddress request.client_ip request.remote_ip clienthost",
    "user": "user_id userid user.id uid customer customer_id customerid account_id username enduser.id",
    "tenant": "tenant_id tenantid tenant.id org org_id organization_id workspace workspace_id",
    "version": "service.version app_version app.version release build revision",
    "host": "hostname host.name pod pod_name k8s.pod.name kubernetes.pod_name instance",
    "node": "node_name k8s.node.name kubernetes.host",
    "zone": "az availability_zone cloud.availability_zone",
    "region": "cloud.region aws_region",
    "agent": "user_agent useragent http_user_agent http.user_agent user_agent.original "
    "request.headers.user-agent req.headers.user-agent",
    "method": "request.method req.method",
    "status": "http.response.status_code http.status_code",
}
_USUAL = {name: usual for usual, names in _USUAL_NAMES.items() for name in names.split()}
_READ_BYTES = 8000
_JSON = re.compile(
    rb'"([\w.@$-]{1,60}+)\\?": ?(?:(\{)|\[?\\?"((?:[^"\\]++|\\[^"])*+)|([^\s,{}\[\]"\\]++))|(\})'
)
_PAIR = re.compile(rb'(?<![^\s"\[(,])([A-Za-z_][\w.@-]{0,60}+)=(?:\\?"([^"\\]*+)|([^\s",;\\\])]++))')
_REQUEST = re.compile(rb'\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) ((?:https?:/)?/[^\s"\\]*+)')
_ACCESS = re.compile(
    rb'(?<![^\s"])(?P<client>[\da-fA-F.:]{3,45}+) \S++ (?P<user>\S++) \[[^\]]{20,32}\] \\?"[^"]*+" \d{3} '
    rb'(?P<bytes>\S++)(?: \\?"[^"]*+" \\?"(?P<agent>[^"\\]*+))?'
)
_PEER = re.compile(rb'(?<![^\s"])(?:client: )?(?P<client>\d{1,3}(?:\.\d{1,3}){3})(?=:\d+ |, server)')
_PARSED = ("status", "method", "path", "upstream", "host")
_ID = re.compile(r"(?<=/)(?![A-Za-z_-]*[A-Za-z]\d(?:/|$))[^/]*\d[^/]*")


class Place(NamedTuple):
    start: int
    end: int
    named: int = 1
    """How many bytes before it are the same wherever the field is."""


@lru_cache(maxsize=4096)
def usual_name(name: str) -> str:
    """One name for what logs call by many, such as `client` for remote_addr."""
    return _USUAL.get(name.lower(), name.lower())


def places_in(raw: bytes, formats: Sequence[Format]) -> dict[str, Place]:
    raw = raw[:_READ_BYTES]
    named = dict(reversed([*_json_places(raw), *_pair_places(raw)]))
    places: dict[str, Place] = {}
    record = parse(raw, formats)
    for name in _PARSED:
        if found := record.fields.get(name):
            written = found.value.encode()
            if (start := raw.find(written, found.at)) >= 0:
                places[name] = next(
                    (p for p in named.values() if p.start == start), Place(start, start + len(written))
                )
    if (request := _REQUEST.search(raw)) and (
        "path" not in places or b" " in raw[slice(*places["path"][:2])]
    ):
        places |= {"method": Place(*request.span(1), named=0), "path": Place(*request.span(2))}
    if line := _ACCESS.search(raw) or _PEER.search(raw):
        places |= {
            name: Place(*line.span(name), named=0) for name, value in line.groupdict().items() if value
        }
    return {usual_name(name): place for name, place in named.items()} | named | places


@lru_cache(maxsize=4096)
def route_of(path: str) -> str:
    """A path without its host, its query and the ids in it."""
    return _ID.sub("{id}", re.sub(r"^\w+://[^/]*", "", path).partition("?")[0])


def _json_places(raw: bytes) -> Iterator[tuple[str, Place]]:
    parents: list[str] = []
    for found in _JSON.finditer(raw):
        if found[5]:
            del parents[-1:]
        elif found[2]:
            parents.append(found[1].decode())
        else:
            start, end = found.span(found.lastindex or 0)
            yield ".".join((*parents, found[1].decode())).lower(), Place(start, end, start - found.start())


def _pair_places(raw: bytes) -> Iterator[tuple[str, Place]]:
    for found in _PAIR.finditer(raw):
        start, end = found.span(found.lastindex or 0)
        yield found[1].decode().lower(), Place(start, end, start - found.start())

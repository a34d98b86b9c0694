"""Where requests enter the system, so that one that passes through several components counts once."""

import re
from collections.abc import Callable, Collection, Mapping

import numpy as np

from mcp_servers.analysis.aggregate.events import Events
from mcp_servers.analysis.aggregate.fields import places_in
from mcp_servers.analysis.logs.index.logfile import LogFile
from mcp_servers.analysis.logs.index.store import LogWindow, Store
from mcp_servers.analysis.logs.parse.records import without_colour
from mcp_servers.analysis.logs.parse.shapes import Flags
from mcp_servers.knowledge.names import is_witness

_SAMPLE, _FEW = 500, 0.1
_MOST_PROXIES, _SAMPLED_CLIENTS, _MANY_CLIENTS = 4, 12, 3
_OUTERMOST_FIRST = [
    re.compile(rf"(?i)(?<![a-z])(?:{names})(?![a-z])")
    for names in (
        "cdn|cloudfront|[aen]?lb|load-?balancer|edge|haproxy|varnish|ingress\\w*",
        "nginx|traefik|caddy|envoy|httpd|apache|kong|(?:api)?gateway|proxy|access",
        "front-?end|storefront|web|www",
    )
]


def edge_of(
    served: Mapping[str, float], calls: Collection[tuple[str, str]], clients: Callable[[str], int]
) -> list[str]:
    """Of the components that log their requests, by how many: the outermost, with its replicas."""
    ours = [name for name in served if not is_witness(name)] or list(served)
    called = {callee for caller, callee in calls if caller in ours and caller != callee}
    entries = [name for name in ours if name not in called] or ours
    busy = [name for name in entries if served[name] * 10 >= max(served[one] for one in entries)]
    named = ([name for name in busy if kind.search(name)] for kind in _OUTERMOST_FIRST)
    first = max(next(filter(None, named), entries), key=served.__getitem__, default="")
    proxies = [name for name in busy if any(kind.search(name) for kind in _OUTERMOST_FIRST)][:_MOST_PROXIES]
    if len(proxies) > 1:  # an inner one has only the outer one for a client
        first = max(
            proxies,
            key=lambda name: (clients(name) >= _MANY_CLIENTS * clients(first), name == first, served[name]),
        )
    return [name for name in entries if _stem(name) == _stem(first)]


def clients_seen(store: Store, view: LogWindow, component: str) -> int:
    """How many clients a sample of its requests has, and at least one."""
    own = store.request_series(component)
    positions, clients = view.current.position[own[view.current.key]], set[bytes]()
    for position in np.random.default_rng(0).choice(positions, _SAMPLED_CLIENTS).tolist():
        file, line = store.locate(position)
        raw = without_colour(b"".join(file.read_lines(line, line)))
        if place := places_in(raw, store.plan.formats).get("client"):
            clients.add(raw[place.start : place.end])
    return max(len(clients), 1)


def requests_served(store: Store, view: LogWindow) -> dict[str, float]:
    """A log that mentions only the requests that failed gives no total, and is left out."""
    size, found = len(store.components), np.zeros((2, len(store.components)))
    for period, cells in enumerate((view.current, view.normal)):
        status, owner = store.status_of[cells.key], store.component_of[cells.key]
        found[0] += np.bincount(owner, cells.events * (status > 0), size) * (period == 0)
        found[1] += np.bincount(owner, cells.events * (status > 0) * (status < 400), size)
    return {
        name: count
        for name, count, worked in zip(store.components, *found.tolist(), strict=True)
        if count and worked
    }


def from_outside(events: Events, requests: Flags) -> Flags:
    """A proxy may also carry its services' calls to each other, which come from its own host."""
    sample = requests & (np.cumsum(requests) <= _SAMPLE)
    if events.summed or not _FEW <= _from_this_host(events, sample).sum() / max(sample.sum(), 1) <= 1 - _FEW:
        return requests
    own = _from_this_host(events, requests)
    codes = events.column("endpoint", requests).codes
    return np.asarray(requests & ~(own & ~np.isin(codes, codes[requests & ~own])))


def _from_this_host(events: Events, among: Flags) -> Flags:
    codes, values = events.column("client", among)
    return np.asarray(among & np.array([value in ("127.0.0.1", "::1") for value in values])[codes])


def files_of(store: Store, view: LogWindow, components: Collection[str]) -> list[LogFile]:
    wanted = np.array([name in components for name in store.components], bool)
    positions = np.sort(view.current.position[wanted[store.component_of[view.current.key]]])
    files, at = [], 0
    while at < len(positions):
        file, line = store.locate(int(positions[at]))
        files.append(file)
        at = int(np.searchsorted(positions, positions[at] + file.lines - line + 1))
    return files


def _stem(name: str) -> str:
    return re.sub(r"[-_.]?\d+[a-z]?$", "", name)

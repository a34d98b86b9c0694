"""Who is who in the logs: what each component runs, where it listens, what it serves and whom it calls."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcp_servers.analysis.logs.index.store import Store
from mcp_servers.analysis.logs.recognise.calls import (
    Call,
    Route,
    client_of,
    same_route,
    served_route,
    upstream_of,
)
from mcp_servers.analysis.logs.recognise.inventory import listeners_in, software_of
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.knowledge import addresses
from mcp_servers.knowledge.catalogue import is_server
from mcp_servers.knowledge.names import is_bare, is_generic, is_host_log, is_witness, unnumbered, workload
from mcp_servers.knowledge.software import (
    DATA_KINDS,
    SERVER_KINDS,
    Software,
    listening_at,
    named,
    programs,
)

_SILENT_WITHIN = 10.0
"""Seconds between a component's last line and the first call to it that fails."""
_TIMEOUT = 30.0
_SMALL, _TOO_MANY_TO_GUESS = 12, 100


class Callee(NamedTuple):
    name: str
    address: str = ""
    meant: str = ""
    """Where nothing is known to listen at the address: the component that the call seems to be meant for."""
    candidates: tuple[str, ...] = ()
    """Where it is only a backend's name or address: the components that may stand behind it."""


class Identity:
    def __init__(self, store: Store, messages: Sequence[Message], declared: Mapping[str, str]) -> None:
        """`declared` is the user's word on what an address or another name stands for."""
        self.components = store.components
        self._known = {name.lower(): name for name in store.components} | {
            alias.lower(): name for alias, name in declared.items()
        }
        self.software = software_of(messages, store.components)
        self.listeners = listeners_in(store, messages) | dict(declared)
        self._addresses: dict[str, list[str]] = {}
        self._by_port: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for address, name in self.listeners.items():
            self._addresses.setdefault(name, []).append(address)
            self._by_port[addresses.split(address)[1]][address] = name
        self._by_letters: defaultdict[str, set[str]] = defaultdict(set)
        for spelling, name in self._known.items():
            self._by_letters[_plain(spelling)].add(name)
        self._numbered: dict[str, list[str]] = {}
        for name in (name for name in store.components if unnumbered(name) != name.lower()):
            self._numbered.setdefault(unnumbered(name), []).append(name)
        self._running: dict[str, list[str]] = {}
        self._requests: defaultdict[str, list[tuple[str, Route]]] = defaultdict(list)
        for message in messages:
            if (status := store.status_of[message.series]) and not 400 <= status < 500:
                self._requests[message.writer] += [(line, served_route(line)) for line in message.examples]
        self._failed_routes: defaultdict[str, set[Route]] = defaultdict(set)
        """By a program with no access log: the requests that its errors say it was handling."""
        for message in messages:
            if store.severity_of[message.series] and not store.status_of[message.series]:
                self._failed_routes[message.writer].add(served_route(message.examples[0].partition("\n")[0]))
        self._routes = {
            name: {route for _, route in lines if route} for name, lines in self._requests.items()
        }
        current, last = store.cells.where(~store.in_baseline), np.zeros(len(store.components))
        np.maximum.at(last, store.component_of[current.key], current.last)
        self.last_line = dict(zip(store.components, last.tolist(), strict=True))
        self._end = float(last.max(initial=0))
        counts = np.bincount(store.component_of[current.key], minlength=len(last))
        self._steady = {name for name, count in zip(store.components, counts, strict=True) if count >= 10}
        self._learnt: dict[str, str] = {}
        # One caller's error names the client library, and the next one's only the address.
        for message in messages:
            call = message.meaning.call
            if call.addresses and (server := self._server(call, message.writer)):
                self._learnt.setdefault(call.addresses[0], server)

    def program(self, component: str) -> Software | None:
        """A server that logged nothing is named for its software."""
        return self.software.get(component) or programs().get(component)

    def kind(self, component: str) -> str:
        return self.software[component].kind if component in self.software else ""

    @cached_property
    def applications(self) -> list[str]:
        """What is left when the known servers and the host's own programs are taken away."""
        return [
            name
            for name in self.components
            if self.kind(name) in ("", "runtime") and not is_witness(name)
            if not is_host_log(name) or name in self._routes  # a service can be called auth or mail too
        ]

    def running(self, server: str) -> list[str]:
        """The components that run this software, or software of this kind."""
        if server not in self._running:
            found = [name for name, program in self.software.items() if server in (program.id, program.kind)]
            kind = programs()[server].kind if server in programs() else server
            by_role = (name for name in self.applications if _is_role_name(name) and is_server(kind, name))
            self._running[server] = found or list(by_role)
        return self._running[server]

    def is_steady(self, component: str) -> bool:
        return component in self._steady

    def addresses_of(self, component: str) -> list[str]:
        return self._addresses.get(component, [])

    def component_named(self, name: str) -> str | None:
        """The component behind a unit, a supervisor's program, a process or a proxy's backend."""
        name = workload(name).lower()
        if len(same := self._by_letters.get(_plain(name), set())) == 1:
            return next(iter(same))
        for spelling in (name, re.sub(r"[-_]?\d+$|@.*", "", name.rpartition(":")[2]), name.partition(":")[0]):
            if spelling in self._known:
                return self._known[spelling]
        words = {
            self._known[word]
            for word in re.split(r"[\W_]+", name)
            if word in self._known and not is_generic(word)
        }
        program = named(name)
        found = words or set(self.running(program.id) if program and program.kind in SERVER_KINDS else ())
        return found.pop() if len(found) == 1 else None

    def replicas(self, name: str) -> list[str]:
        """The components that a name stands for: itself, or those that add a number to it."""
        return (
            [self._known[name.lower()]]
            if name.lower() in self._known
            else self._numbered.get(name.lower(), [])
        )

    def peers(self, component: str) -> list[str]:
        """With itself."""
        return self._numbered.get(unnumbered(component), [component])

    def clients(self) -> Iterable[tuple[str, str]]:
        """Each component that a server's request log names as its client, with that server."""
        for server, lines in self._requests.items():
            named = (
                name for client in {client_of(line) for line, _ in lines} for name in self.replicas(client)
            )
            if self.kind(server) != "proxy":
                yield from ((name, server) for name in sorted(named) if name not in self.peers(server))

    def fell_silent(self, time: float, among: Iterable[str], within: float = _SILENT_WITHIN) -> str | None:
        """The one component that logged steadily until this time, and nothing since."""
        if self._end < time + _SILENT_WITHIN:
            return None
        found = [
            name for name in among if name in self._steady and -within <= self.last_line[name] - time <= 1.5
        ]
        return found[0] if len(found) == 1 else None

    def callee(self, call: Call, writer: str, time: float) -> Callee | None:
        """Whom a call went to, by the surest sign that there is."""
        called = next((one for one in call.addresses if self._is_callee(one, call, writer)), "")
        host = addresses.split(called)[0]
        if called and (owner := self._owner(called)):
            return Callee(owner, called)
        is_named = bool(host) and not (addresses.is_local(host) or addresses.is_numeric(host))
        if is_named and call.failure == "unresolved":
            return None
        server = self._server(call, writer) or self._learnt.get(called)
        # A pooler complains when its database hangs, so one that falls silent hangs itself.
        poolers = (
            name for name, one in self.software.items() if (one.kind, one.watches) == ("proxy", server)
        )
        if (
            server
            and not called
            and call.failure == "timeout"
            and (name := self.fell_silent(time, poolers, _TIMEOUT))
        ):
            return Callee(name)
        if server and (found := [name for name in self.running(server) if name != writer]):
            name = found[0] if len(found) == 1 else self.fell_silent(time, found)
            if (
                name
                and not (called or is_bare(name))
                and len(self.components) > _SMALL
                and server in programs()
            ):
                return Callee(server)  # a large system may have others, and its call graph tells which
            # A name that is not ours may be another server of the kind, such as a managed one.
            if name and not (is_named and re.search(r"\.(?:com|net|io|cloud)$", host)):
                return self._unless_elsewhere(name, called, call)
        if is_witness(writer) and (is_named or not called) and (edge := self._edge_for(call, called)):
            return edge
        if is_named:
            return None
        if server:
            return Callee(server if server in programs() or not called else called, called)
        is_proxy = self.kind(writer) == "proxy"
        if not is_proxy and call.failure == "error" and call.route in self._routes.get(writer, ()):
            return None  # its own address, in a line about a request that it served
        if call.backend and not (called or is_proxy):
            return Callee(name) if (name := self.component_named(call.backend)) and name != writer else None
        if len(self.components) > _TOO_MANY_TO_GUESS:
            name = self.component_named(call.backend.rpartition("/")[2]) if call.backend else None
            name = name or call.backend.rpartition("/")[2] or called
            return Callee(name, called) if name else None
        if called or call.backend or (is_proxy and call.route):
            return self._behind(call, called, writer, time)
        return None

    def relays(self) -> Iterable[tuple[str, str]]:
        """Each proxy, with each component that logs the same requests."""
        for proxy in [name for name in self._routes if self.kind(name) == "proxy"][:_SMALL]:
            stated = {self._owner(one) for line, _ in self._requests[proxy] for one in upstream_of(line)}
            yield from ((proxy, name) for name in sorted(filter(None, stated)) if name != proxy)
            for name, routes in self._routes.items():
                shared = any(same_route(one, other) for one in routes for other in self._routes[proxy])
                if name != proxy and shared and (self.kind(name) != "proxy" or self._is_behind(name, proxy)):
                    yield proxy, name

    def _edge_for(self, call: Call, called: str) -> Callee | None:
        """A probe that cannot connect to a public name was calling the outermost proxy with that route."""
        proxies = [
            name
            for name, routes in self._routes.items()
            if self.kind(name) == "proxy" and call.route in routes
        ]
        edge = max(proxies, key=lambda name: len(self._routes[name]), default=None)
        return Callee(edge, called) if edge and call.failure in ("tls", "refused") else None

    def _is_behind(self, one: str, other: str) -> bool:
        """Of two proxies with the same requests, a web server stands behind a balancer or a cache."""
        inner, outer = self.software[one].serves_files, self.software[other].serves_files
        return inner if inner != outer else self._routes.get(one, set()) < self._routes.get(other, set())

    def _is_callee(self, address: str, call: Call, writer: str) -> bool:
        """A server's log also has its own address, and its clients' ephemeral ports."""
        if owner := self._owner(address):
            return owner != writer
        is_ephemeral = int(addresses.split(address)[1] or 0) >= addresses.FIRST_EPHEMERAL_PORT
        return not (is_ephemeral and (self.kind(writer) in DATA_KINDS or self._server(call, writer)))

    def _seems_to_serve(self, name: str, routes: set[Route]) -> bool:
        handled = any(same_route(one, route) for one in self._failed_routes[name] for route in routes)
        return handled or any(route[:1] == (name.lower(),) for route in routes)

    def _backend_routes(self, backend: str, proxy: str) -> set[Route]:
        """The routes of the requests that a proxy says it sent there."""
        named_in = re.compile(rf"(?<![\w-]){re.escape(backend.partition('/')[0])}(?![\w-])")
        return {route for line, route in self._requests[proxy] if named_in.search(line)}

    def _owner(self, called: str) -> str | None:
        host, port = addresses.split(called)
        return (
            self._known.get(host)
            or addresses.owner(called, self._by_port[port])
            or self._by_its_port(host, port)
        )

    def _by_its_port(self, host: str, port: str) -> str | None:
        """A host's name, such as app2, says nothing. In a small system a port that only one opened does."""
        owners = set(self._by_port[port].values())
        is_host = re.fullmatch(r"[a-z]+-?\d+", host) and not self.component_named(host)
        return owners.pop() if is_host and len(owners) == 1 and len(self.components) <= 2 * _SMALL else None

    def _server(self, call: Call, writer: str) -> str:
        kind = programs()[call.server].kind if call.server in programs() else call.server
        program = next(filter(None, map(listening_at, call.addresses)), None)
        if program and call.failure and program.watches and program.watches == call.server:
            return program.id  # a pooler is called with its database's client library
        # Only a proxy calls a runtime. In any other log, its name is that of the writer's own language.
        if call.server and (
            kind not in ("proxy", "runtime") or self._is_behind_or_pooler(call.server, writer)
        ):
            return call.server
        if writer in self.software and self.software[writer].watches:
            return self.software[writer].watches
        return program.id if program else ""

    def _is_behind_or_pooler(self, server: str, writer: str) -> bool:
        program = programs().get(server)
        return bool(
            program and (program.watches or (program.kind == "runtime" and self.kind(writer) == "proxy"))
        )

    def _unless_elsewhere(self, name: str, called: str, call: Call, is_proxy: bool = False) -> Callee:
        """A refusal from a port that a component never opened is no sign that it is down."""
        ports = {addresses.split(address)[1] for address in self.addresses_of(name)}
        port = addresses.split(called)[1]
        # Not every program announces all its sockets, so only like is held against like.
        is_other = bool(ports - {""}) and port not in ports if port else bool(called) and "" in ports
        if is_other and (
            call.failure == "refused" or (call.failure == "unavailable" and call.route and is_proxy)
        ):
            return Callee(called, called, meant=name)
        return Callee(name, called)

    def _behind(self, call: Call, called: str, writer: str, time: float) -> Callee | None:
        """The component behind a bare address, a backend's name or a route."""
        others = [name for name in self.components if name != writer and not is_witness(name)]
        spelled = (*reversed(call.backend.split("/")), *reversed(called.removesuffix(".sock").split("/")[2:]))
        if name := next(
            (one for one in map(self.component_named, filter(None, spelled)) if one in others), None
        ):
            return self._unless_elsewhere(name, called, call)
        routes = {call.route, *(self._backend_routes(call.backend, writer) if call.backend else ())}
        unplaced = [name for name in others if not (called and self.addresses_of(name))]
        serving = [
            name
            for name in others
            if any(same_route(route, one) for route in routes for one in self._routes.get(name, ()))
        ]
        origins = [name for name in serving if self.kind(name) != "proxy"]
        proxies = [name for name in serving if name in unplaced and name not in origins]
        is_proxy = self.kind(writer) == "proxy"
        if is_proxy:
            # The next hop may be another proxy, whose own errors then lead on.
            proxies = [name for name in proxies if self._is_behind(name, writer)]
            if len(proxies) == 1:
                return Callee(proxies[0], called)
            origins = origins or [name for name in self.applications if self._seems_to_serve(name, routes)]
        elif call.failure in ("refused", "tls"):
            ends_tls = proxies[0] if call.failure == "tls" and len(proxies) == 1 else None
            if name := self.fell_silent(time, proxies) or ends_tls:
                return Callee(name, called)
        if len(found := origins or proxies) == 1:
            return self._unless_elsewhere(found[0], called, call, is_proxy)
        candidates = [name for name in self.applications if name in unplaced]
        candidates = [name for name in candidates if name in origins] or candidates
        only = candidates[0] if is_proxy and len(candidates) == 1 and (called or call.backend) else None
        if name := (call.failure != "error" and self.fell_silent(time, candidates)) or only:
            return Callee(name, called)
        name = call.backend.rpartition("/")[2] or called
        candidates = [name for name in candidates if name in self._steady] or candidates
        return Callee(name, called, candidates=tuple(candidates) if is_proxy else ()) if name else None


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name)


def _is_role_name(name: str) -> bool:
    """Such as db or orders-cache, and not db-backup."""
    return bool(re.search(r"(?i)(?:db|database|cache|broker|dns)[-_]?\d*$", name))

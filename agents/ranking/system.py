"""The system's shape, merged from every source: who calls whom, and what each name stands for."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from operator import itemgetter

from agents.ranking.inputs import RankingInput
from mcp_servers.evidence import SystemMap
from mcp_servers.knowledge import addresses
from mcp_servers.knowledge.catalogue import is_server
from mcp_servers.knowledge.names import is_host_log, one_name_each
from mcp_servers.knowledge.software import DATA_KINDS, Software, named, programs

_SMALL_STACK = 12
_LOGS = "log_analyst"
_SEE_SOME_CALLS = (_LOGS, "host_analyst", "database_analyst")
"""They miss a call that neither failed nor happened to be open."""


class System:
    def __init__(self, case: RankingInput) -> None:
        replies = [reply for reply in case.replies if reply.result.system]
        maps = [reply.result.system for reply in replies if reply.result.system]
        self._aliases = {alias.casefold(): name for found in maps for alias, name in found.aliases.items()}
        # Sources spell a name in different cases, and the first is kept, unless one source has both.
        self._known: dict[str, str] = {}
        self._twins = {name for found in maps for name in _differing_only_in_case(found.components)}
        watched = [name for found in maps for name in found.components]
        called = [name for found in maps for call in found.calls for name in call]
        reported = [name for entry in case.evidence if (name := entry.finding.component)]
        self._aliases |= _same_program(maps, [*watched, *called, *reported], self._aliases)
        self._aliases |= dict(_servers_by_software(case, maps, self._aliases))
        # What a host was seen to listen on comes last, and so wins over what its logs say.
        surest_last = sorted(replies, key=lambda reply: reply.agent != _LOGS)
        self._listeners = {
            address: name
            for reply in surest_last
            for address, name in (reply.result.system.addresses if reply.result.system else {}).items()
        }
        for name in (*watched, *called, *reported):
            self._known.setdefault(name.casefold(), self.component(name))
        self.observed = {self.component(name) for name in watched}
        """Components that some source has data about, and that could therefore have shown trouble."""
        self.names = list(dict.fromkeys(self._known.values()))
        self._software = {
            self.component(name): runs for found in maps for name, runs in found.software.items()
        }
        self.witnesses = {self.component(name) for found in maps for name in found.witnesses}
        self.proxies = {name for name in self.names if self._kind(name) == "proxy"}
        self.last_seen: dict[str, datetime] = {}
        for name, time in sorted(
            (item for found in maps for item in found.last_seen.items()), key=itemgetter(1)
        ):
            self.last_seen[self.component(name)] = time
        self.last_logged = {
            self.component(name): time
            for reply in replies
            if reply.agent == _LOGS and reply.result.system
            for name, time in reply.result.system.last_seen.items()
        }
        """As last_seen, but an exporter goes on reporting for a server that is down."""
        self.callees: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.callers: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.hosted: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for found in maps:
            for caller, callee in found.calls:
                self.link(self.component(caller), self.component(callee))
            for component, node in found.runs_on:
                self.hosted[node][self.component(component)] = None
        if not any(
            reply.result.system and reply.result.system.calls
            for reply in replies
            if reply.agent not in _SEE_SOME_CALLS
        ):
            self._assume_tiers([name for entry in case.evidence for name in entry.finding.blames])

    def program(self, component: str) -> Software | None:
        runs = self._software.get(component, "")
        return programs().get(runs) or named(component) or named(runs)

    def address_of(self, component: str) -> str:
        owned = (address for address, name in self._listeners.items() if self.component(name) == component)
        return min(owned, key=lambda address: address.startswith("/"), default="")

    def _kind(self, component: str) -> str:
        return program.kind if (program := self.program(component)) else ""

    def _assume_tiers(self, blamed: Sequence[str]) -> None:
        """With no call graph, a small stack is taken to be the usual one: proxies, applications, data."""
        running = [name for name in self.names if name in self.observed and name not in self.witnesses]
        running += [
            name
            for name in dict.fromkeys(map(self.component, blamed))
            if name in programs() and name not in running
        ]
        applications = [
            name for name in running if self._kind(name) in ("", "runtime") and not is_host_log(name)
        ]
        if len(applications) > _SMALL_STACK:
            return
        for name in running:
            program = self.program(name)
            fronted = program.watches if program else ""
            for server in (
                other for other in running if fronted and self.program(other) is programs().get(fronted)
            ):
                self.link(name, server)
            if self._kind(name) in DATA_KINDS or fronted:
                for application in applications:
                    self.link(application, name)
            elif name in self.proxies and not any(callee in applications for callee in self.callees[name]):
                for application in [one for one in applications if one not in self.callers[name]]:
                    self.link(name, application)

    def known(self, name: str) -> str | None:
        """The component that a name stands for, such as the workload of a pod."""
        if name in self._twins:
            return name
        return self._aliases.get(name.casefold()) or self._known.get(name.casefold())

    def component(self, name: str) -> str:
        return self.known(name) or self._listener(name) or name

    def _listener(self, address: str) -> str | None:
        owner = addresses.owner(address, self._listeners) if addresses.is_address(address) else None
        return owner and (self.known(owner) or owner)

    def host(self, name: str) -> str | None:
        """The component behind a host that an error names. An unknown host is an outside dependency."""
        if found := self.known(name) or self._listener(name):
            return found
        host, port = addresses.split(name.casefold())
        host = host.rstrip(".")
        if not host or addresses.is_local(host):
            return name if port or not host else None
        # Not for api.vendor.com, which is not our own "api".
        inside = host.count(".") == 1 or re.search(r"\.(svc|local|internal|lan|consul|amazonaws)\b", host)
        for candidate in (name.casefold(), host, host.partition(".")[0] if inside else host):
            if found := self.known(candidate):
                return found
        if addresses.is_numeric(host):
            return name if port else None  # an address that nobody owns is named as itself
        return host.partition(".")[0] if ".svc" in host else host

    def describe(self, component: str) -> str:
        """Words that tell what kind of server it is: its name, and what it runs."""
        return f"{component} {self._software.get(component, '')}"

    def link(self, caller: str, callee: str) -> None:
        if caller != callee:
            self.callees[caller][callee] = self.callers[callee][caller] = None

    def is_linked(self, component: str) -> bool:
        return bool(self.callers[component] or self.callees[component])

    def routes_up(self, starts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """Everything that depends on the starts, each with the shortest way there."""
        routes: dict[str, tuple[str, ...]] = {start: (start,) for start in starts}
        pending = deque(routes)
        while pending:
            reached = pending.popleft()
            for caller in self.callers[reached]:
                if caller not in routes:
                    routes[caller] = (*routes[reached], caller)
                    pending.append(caller)
        return routes


def _differing_only_in_case(names: Sequence[str]) -> list[str]:
    spellings = Counter(name.casefold() for name in set(names))
    return [name for name in names if spellings[name.casefold()] > 1]


def _same_program(
    maps: Sequence[SystemMap], names: Sequence[str], aliases: Mapping[str, str]
) -> dict[str, str]:
    """Sources that each spell a server their own way, as postgres and postgresql-15-main, mean one."""
    distinct = [name for name in dict.fromkeys(names) if name.casefold() not in aliases]
    same = {
        name: chosen for name, chosen in zip(distinct, one_name_each(distinct), strict=True) if name != chosen
    }
    # A source that has both knows them to be two.
    return {
        name.casefold(): chosen
        for name, chosen in same.items()
        if not any({name, chosen} <= set(found.components) for found in maps)
    }


def _servers_by_software(
    case: RankingInput, maps: Sequence[SystemMap], aliases: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """The logs know a server that wrote none only by its software. Another source may have its name."""
    runs = {name: software for found in maps for name, software in found.software.items()}
    calls = {
        tuple(aliases.get(name.casefold(), name) for name in call) for found in maps for call in found.calls
    }
    listed = [
        *(name for found in maps for name in found.components),
        *(name for call in calls for name in call),
    ]
    names = {aliases.get(name.casefold(), name) for name in listed}
    for finding in (entry.finding for entry in case.evidence):
        for name in {finding.component, *finding.blames}.intersection(programs()).difference(names):
            program = programs()[str(name)]
            others = {other: named(other) or named(runs.get(other, "")) for other in names}
            found = [other for other, known in others.items() if known is program]
            found = found or [
                other for other, known in others.items() if not known and is_server(program.kind, other)
            ]
            callers = (finding.component, *finding.affects)
            found = [other for other in found if any((caller, other) in calls for caller in callers)] or found
            if len(found) == 1:
                yield program.id, found[0]

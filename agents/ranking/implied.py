"""Errors that blame a kind of server without naming one: a resolver, a database, a cache."""

import re

from agents.ranking.system import System
from mcp_servers.evidence import Finding

_SQL = r"mysql|maria|percona|postgres|\bpg|aurora|oracle|mssql|sql.?server|innodb|\brds\b|db\b|database"
_RESOLVER_FAILED = re.compile(
    r"(?i)server misbehaving|temporary failure in name resolution|SERVFAIL|EAI_AGAIN|:53\b.*(timeout|refused)"
)
_TARGET = re.compile(
    r"(?i)\b(?:table|queue|bucket|topic|stream|function|cluster|database|calling|upstream"
    r"|(?:call|request|connect\w*) to)[\s/:='\"]+([\w.-]*\w)"
)
# What the client logs, how such a server is described, and its name when no source shows one.
_SERVERS = [
    (re.compile(error, re.IGNORECASE), re.compile(server, re.IGNORECASE), name)
    for error, server, name in (
        (_RESOLVER_FAILED.pattern.removeprefix("(?i)"), r"dns|resolve[dr]|unbound", "dns"),
        (
            r"too many (connections|clients)|connection slots are reserved|read.only (option|transaction)"
            r"|lock wait timeout|deadlock (found|detected)|lock timeout|statement timeout|QueryTimeout"
            r"|database system is (starting|shutting|in recovery)|server has gone away|table .* is full",
            _SQL,
            "database",
        ),
        (
            r"OOM command not allowed|READONLY You can|LOADING Redis|CLUSTERDOWN|MISCONF",
            r"redis|valkey|cache",
            "redis",
        ),
        (
            r"NOT_?LEADER|LEADER_NOT_AVAILABLE|NotEnoughReplicas|broker may not be|Expiring \d+ record",
            r"kafka|broker",
            "kafka",
        ),
    )
]


def blamed_by(finding: Finding, component: str, system: System) -> list[str | None]:
    named = [system.host(name) for name in finding.blames]
    if finding.signal == "errors":  # the logs server knows only the components that have logs
        named += [system.known(name) for name in _TARGET.findall(finding.summary)]
    for error, server, fallback in _SERVERS if finding.signal == "errors" else ():
        if not error.search(finding.summary):
            continue
        # The name that was looked up is not to blame for the resolver that failed.
        if any(named) and not _RESOLVER_FAILED.search(finding.summary):
            break
        if server.search(system.describe(component)):
            return []
        candidates = [name for name in system.names if server.search(system.describe(name))]
        called = [name for name in candidates if name in system.callees[component]]
        # With several and no known call, the one that nobody else is known to use.
        unclaimed = [name for name in candidates if not system.callers[name]]
        return [*(called or unclaimed or candidates)] or [fallback]
    return named

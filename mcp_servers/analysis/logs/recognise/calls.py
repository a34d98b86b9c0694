"""What a message says of a call that failed: how, where to, and to what kind of server."""

import re
from dataclasses import dataclass
from functools import cache

from mcp_servers.analysis.logs.recognise.blame import without_bystanders
from mcp_servers.evidence.findings import CallFailure
from mcp_servers.knowledge.addresses import address
from mcp_servers.knowledge.catalogue import Match
from mcp_servers.knowledge.data import load
from mcp_servers.knowledge.software import server_in, used_by

_IP = r"\d{1,3}(?:\.\d{1,3}){3}"
_BARE_HOST = rf"(?<![\w.-])(?:{_IP}|localhost)|\[[\da-f:.]{{2,45}}\]|(?<![\w:])::1"
_HOST_NAME = r"[a-z][\w-]*+(?:\.[\w-]++)*+"
_PORT = r"(\d{2,5})\b(?![.:]\d)"
_ADDRESS = re.compile(
    "|".join(
        (
            rf"({_BARE_HOST})(?:/<unresolved>)?:{_PORT}",
            rf"({_BARE_HOST})[^\d\n]{{0,24}}?\n? {{0,8}}(?:\bport\W{{0,4}}|\(tcp |', ){_PORT}",
            rf"(?:://(?:[^\s/@]*+@)?|\b(?:to|tcp|at|on|for|reading from) \\?[\"']?)({_HOST_NAME})"
            rf"(?:/<unresolved>)?:{_PORT}",
            rf"(?:host=\\?[\"']?|\bat \\?\"|\bto )({_HOST_NAME})\\?[\"']?(?: \([^)]{{1,45}}\))?[,)"
            rf"( ]{{1,3}}port[ =]{_PORT}",
        )
    )
)
_SOCKET = re.compile(r"(?:unix:/{0,2}|(?<![\w./]))(/[\w./@-]{1,200}?(?:\.sock(?:et)?|\.s\.PGSQL\.\d+))\b")
_URL_PATH = re.compile(r"(?:https?://[^/\s\"']{1,200}+|\burl: )(/[^\s\"'?\\]*+)")
_SERVED_PATH = re.compile(
    r"(?:\b(?:GET|POST|PUT|PATCH|DELETE) \"?|\"(?:GET|POST|PUT|PATCH|DELETE) https?://[^/ ]++"
    r"|\b(?:path|ur[il]|route)\"?[=:] ?\"?)(/[^\s\"'?\\]*+)"
)
_EVERYWHERE = re.compile(r"health\w*|ready\w*|live\w*|ping|status|metrics|favicon\.ico|robots\.txt|api")
_LISTENING = re.compile(
    r"\b(?:listen\w*|serving|running (?:on|at)|start\w* (?:on|at)|server (?:start|runn)\w*|bound to"
    r"|available at"
    r"|(?:accept\w*|waiting for|ready for)(?: \w+)? connections)\b"
)
# A structured line keeps its address in a field, which can stand before its message.
_STARTING = re.compile(
    r'(?:msg|message|event)"?[=:] ?"?(?:(?:http |api )?server )?(?:start|listen|serving|ready)'
)
_OWN_PORT = re.compile(
    rf'[ ",{{](?:addr(?:ess)?|bind|listen|port)"?[=:] ?"?(?:(?:0\.0\.0\.0|127\.0\.0\.1|\[::\])?:)?{_PORT}'
)
_LISTENED_PORT = re.compile(rf"(?:\bport(?:\(s\))?\W{{1,4}}|(?:[ \"'=*]|::):|\bon ){_PORT}")

_VAGUE, _CONCRETE = ("unavailable", "error"), ("refused", "unresolved", "unreachable", "tls")
_AFTER_THE_REQUEST = re.compile(r'" \d{3} \S+(?: "[^"]*+" "[^"]*+")?(.*)')
_CLIENT = re.compile(
    r"""(?i)\b(?:client|caller|ua|user[_-]?agent|(?:source|calling|from)_?service)"?[=:] ?"?([a-z][\w-]*)"""
    r'|" \d{3} \S+ "[^"]*+" "([a-z][\w-]*)'
)

Route = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Call:
    failure: CallFailure | None = None
    words: str = ""
    """Those that say how it failed, in lower case."""
    addresses: tuple[str, ...] = ()
    backend: str = ""
    """A proxy's own name for what it called."""
    route: Route = ()
    server: str = ""
    """The software, or the kind of it, that the wording or the client library shows."""


def read_call(text: str, frames: str, match: Match | None) -> Call:
    """`match` is the catalogue's entry for the failure, if it has one."""
    lowered = text.lower()
    known = match.signature.failure if match else None
    hits = ((name, hit[0]) for name, pattern in _failures().items() if (hit := pattern.search(lowered)))
    worded, words = next(hits, (None, ""))
    # A driver's "no server is available" or "I/O error" goes on to say why.
    is_closer = (known in _VAGUE and worded in _CONCRETE) or (
        known in ("reset", "refused") and worded == "timeout"
    )
    failure = worded if is_closer or not known else known
    values = match.values if match else {}
    stated = [address(values.get("host", "localhost"), values["port"])] if "port" in values else []
    found = [*stated, values.get("socket", ""), *addresses_in(without_bystanders(text))]
    server = (match and match.signature.server) or ""
    driver = used_by(text) or (used_by(frames) if failure else None)
    if not driver and any(found) and (mentioned := server_in(text.partition("\n")[0])):
        driver, failure = mentioned, failure or ("unavailable" if "fail" in lowered else None)
    path = _URL_PATH.search(text.partition("upstream: ")[2]) or _URL_PATH.search(without_bystanders(text))
    return Call(
        failure=failure,
        words=words,
        addresses=tuple(dict.fromkeys(filter(None, found))),
        backend="/".join(values[part] for part in ("backend", "member") if part in values),
        route=_route(path[1]) if path else (),
        server=driver.id if driver and server in ("", driver.kind) else server,
    )


def addresses_in(text: str) -> list[str]:
    pairs = ([part for part in found if part] for found in _ADDRESS.findall(text.lower()))
    return [*(address(host, port) for host, port in pairs if int(port) < 2**16), *_SOCKET.findall(text)]


def listened_at(line: str) -> list[str]:
    """Where a line says that its writer listens."""
    lowered = line.lower()
    if _STARTING.search(lowered) and (stated := _OWN_PORT.search(lowered)):
        return [address("", stated[1])]
    if not (found := _LISTENING.search(lowered)):
        return []
    ports = _LISTENED_PORT.findall(lowered, found.start())
    return addresses_in(line[found.start() :]) or [address("", port) for port in ports[:1]]


def upstream_of(request: str) -> list[str]:
    """The addresses that a proxy adds to the end of a line in its access log."""
    return addresses_in(found[1]) if (found := _AFTER_THE_REQUEST.search(request)) else []


def served_route(line: str) -> Route:
    return _route(found[1]) if (found := _SERVED_PATH.search(line)) else ()


def client_of(request: str) -> str:
    """The name by which a request's line says that its client goes, in lower case."""
    return (found[1] or found[2]).lower() if (found := _CLIENT.search(request)) else ""


def same_route(one: Route, other: Route) -> bool:
    """A proxy may strip a prefix."""
    shared = min(len(one), len(other))
    return bool(shared) and one[-shared:] == other[-shared:]


def _route(path: str) -> Route:
    """A path's fixed words, but for those that every service answers to."""
    words = (
        word
        for word in path.lower().rpartition(".sock")[2].lstrip(":").split("/")
        if word and not re.search(r"\d", word)
    )
    return tuple(word for word in words if not _EVERYWHERE.fullmatch(word))[:3]


@cache
def _failures() -> dict[CallFailure, re.Pattern[str]]:
    return {name: re.compile("|".join(entry["patterns"])) for name, entry in load("calls.yaml").items()}

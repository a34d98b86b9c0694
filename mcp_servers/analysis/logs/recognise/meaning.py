"""What one event means, by the catalogue and the general rules."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from mcp_servers.analysis.logs.parse.records import Record
from mcp_servers.analysis.logs.recognise.calls import Call, addresses_in, read_call, served_route, upstream_of
from mcp_servers.evidence.findings import CallFailure
from mcp_servers.knowledge.catalogue import Match, Signature, matches
from mcp_servers.knowledge.software import SERVER_KINDS, programs

# What a client chose says nothing of the server: a request's path, its referrer and agent, and its SQL.
_CHOSEN_BY_A_CLIENT = re.compile(
    r'(?:(?<="GET /)|(?<="POST /)|(?<="HEAD /)|(?<="PUT /))[^"]*+|(?<=\d )"[^"]*+" "[^"]*+"'
    r"|(?<=STATEMENT:  ).*|(?<=\w\?)\w++=\S*+"
)
_PATH = re.compile(
    r"((?:https?://[^/\s]{1,200}+|\b(?:GET|POST|PUT|DELETE) |\b(?:path|ur[il])\"?[=:] ?\"?)/)[^\s\"']*+"
)
_SQL = re.compile(r"(?i)\b(?:select .{1,400}? from|insert into|update \S+ set|delete from) .*")
_BY_STATUS: dict[int, CallFailure] = {499: "timeout", 502: "unavailable", 503: "unavailable", 504: "timeout"}
_CANNOT_BE_OWN = ("refused", "unreachable", "unresolved", "reset", "tls", "denied")


@dataclass(frozen=True, kw_only=True)
class Meaning:
    fault: Match | None = None
    """Somebody's known fault: the writer's own, or that of the server whose error it is."""
    call: Call = field(default_factory=Call)
    failed_call: Match | None = None
    """The catalogue's entry for how the call failed."""
    lifecycle: Match | None = None
    change: Match | None = None
    routine: bool = False
    is_harmless: bool = False
    """Routine even with a stack trace."""

    @property
    def is_trouble(self) -> bool:
        return bool(self.fault or self.failed_call)


def own_words(text: str) -> str:
    """The text without what others put into it."""
    text = _PATH.sub(r"\1", _CHOSEN_BY_A_CLIENT.sub("", text))
    return _SQL.sub(lambda statement: re.sub(r"'[^']*+'", "''", statement[0]), text)


def without_sql(text: str) -> str:
    """A table can have a service's name."""
    return _SQL.sub("", text)


def interpret(text: str, frames: str, signatures: Iterable[Signature], sounds_bad: bool) -> Meaning:
    """`text` is the event but for its stack frames."""
    found: dict[str, list[Match]] = {}
    for match in matches(own_words(text), signatures):
        found.setdefault(match.signature.role, []).append(match)
    failed_call = _best(found.get("dependency_fault", []))
    servers, own = _best(found.get("server_fault", [])), found.get("own_fault", [])
    call = read_call(text, frames, failed_call) if sounds_bad or failed_call or servers else Call()
    if call.failure and (call.addresses or call.server or failed_call):
        own = [match for match in own if _stands(match.signature, call)]
    fault = servers or _best(own)
    lifecycle = _best(found.get("lifecycle", []))
    routine = "routine" in found and not (fault or lifecycle)
    return Meaning(
        fault=fault,
        call=Call() if routine else call,
        failed_call=None if routine else failed_call,
        lifecycle=lifecycle,
        change=_best(found.get("logged_change", [])),
        routine=routine,
        is_harmless=routine and any(match.signature.even_with_trace for match in found["routine"]),
    )


def relayed_request(meaning: Meaning, record: Record) -> Meaning:
    """A request's line tells of a failed call if it names an upstream, or has a gateway's status."""
    upstream, status = record.get("upstream"), record.status or 0
    called = addresses_in(f"to {upstream}") if upstream else upstream_of(record.text)
    if status < 499 or not (upstream or called or status in (502, 503, 504)):
        return meaning if meaning.failed_call else replace(meaning, call=Call())
    stated = meaning.failed_call.signature.failure if meaning.failed_call else None
    call = Call(
        failure=stated or _BY_STATUS.get(status, "error"),
        addresses=tuple(called),
        backend="" if called else upstream,
        route=served_route(record.text),
    )
    return replace(meaning, call=call)


def _stands(own: Signature, call: Call) -> bool:
    """Whether a fault is the writer's own even though the event tells of a call that failed.

    "Uncaught exception" only wraps the failure, while "too many open files" is the reason for it.
    """
    if own.often_a_victim:
        return call.failure not in _CANNOT_BE_OWN
    kind = programs()[own.software].kind if own.software in programs() else "system"
    return own.decisive and (kind == "system" or (kind in SERVER_KINDS and call.failure != "refused"))


def _best(found: list[Match]) -> Match | None:
    """The gravest, and of those the one that says most."""
    return max(
        found,
        key=lambda match: (
            match.signature.decisive and not match.signature.often_a_victim,
            match.signature.software == "linux" and match.signature.role == "own_fault",
            match.signature.failure not in ("unavailable", "error"),
            len(match.values),
            match.end - match.start,
        ),
        default=None,
    )

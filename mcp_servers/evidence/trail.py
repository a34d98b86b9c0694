"""CloudTrail records. Most are reads that need only a glance, so their text is kept compressed."""

import re
import sys
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

import orjson

from mcp_servers.evidence import Finding
from mcp_servers.evidence.changes import Json, Location, leaves
from mcp_servers.evidence.packed import zstd
from mcp_servers.evidence.times import parse_time

_API_VERSION = re.compile(r"20\d\d_?\d\d_?\d\d(v\d+)?$")  # Lambda and CloudFront append one to each name
_VERB = re.compile(r"(?:Batch|Admin)?([A-Z][a-z]+)(.*)", re.DOTALL)
_READS = re.compile(
    r"Get|List|Describe|Lookup|Head|Search|Query|Scan|Select|Filter|Check|Validate|Verify|Estimate|Simulate"
    r"|Preview|Test|Discover|Download|View|Read|Receive|Poll|Retrieve|Generate|Decrypt|Encrypt|Sign|Assume"
)
_DENIAL = re.compile(r"(?i)denied|unauthori[sz]ed|notauthori[sz]ed|forbidden|failed authentication")
_SHOWN_FIELDS = (
    "eventTime",
    "eventSource",
    "eventName",
    "sourceIPAddress",
    "errorCode",
    "errorMessage",
    "requestParameters",
    "userIdentity",
    "additionalEventData",
    "awsRegion",
    "userAgent",
    "eventID",
)
_PAYLOAD_FIELDS = ("requestParameters", "responseElements", "resources")
_WRITES = 4  # its place among the facts
_BATCH_RECORDS = 200
_MOST_SHARED = 20_000
_parse_time = lru_cache(256)(parse_time)


class Payload:
    """What a call asked for and was told. Writes that repeat each other share one."""

    def __init__(self, request: object, response: object, resources: object) -> None:
        self.request, self.response, self.resources = request, response, resources

    @cached_property
    def request_values(self) -> list[tuple[tuple[str, ...], str]]:
        return list(leaves(self.request))

    @cached_property
    def response_values(self) -> list[tuple[tuple[str, ...], str]]:
        return list(leaves(self.response))


class _Batch:
    def __init__(self) -> None:
        self.records: list[Json] = []
        self.packed = b""

    def pack(self) -> None:
        with suppress(orjson.JSONEncodeError):  # nested deeper than it can write
            self.packed, self.records = zstd().compress(orjson.dumps(self.records), 1), []


@lru_cache(16)
def _unpacked(packed: bytes) -> list[Json]:
    records: list[Json] = orjson.loads(zstd().decompress(packed))
    return records


@dataclass(eq=False, slots=True)
class TrailRecord:
    time: datetime
    id: str
    location: Location
    _batch: _Batch
    _index: int
    _payload: Payload | None
    action: str
    verb_and_noun: tuple[str, str]
    service: str
    address: str
    writes: bool
    error: str
    denied: bool
    key: str
    by_root: bool
    by_aws: bool
    """A service made the call, as Auto Scaling and CloudFormation do on someone's behalf."""
    invoked_by: str
    with_mfa: bool
    principal: str
    """The bare name of the IAM user or role."""
    who: str
    """The principal and, for a role, the session, which often names the person."""
    logged_in_without_mfa: bool

    @property
    def record(self) -> Json:
        return (self._batch.records or _unpacked(self._batch.packed))[self._index]

    @property
    def payload(self) -> Payload:
        return self._payload or Payload(*map(self.record.get, _PAYLOAD_FIELDS))

    @property
    def parameters(self) -> list[tuple[tuple[str, ...], str]]:
        """Each value in the request, with the keys that lead to it."""
        return self.payload.request_values

    @property
    def response(self) -> list[tuple[tuple[str, ...], str]]:
        return self.payload.response_values

    def excerpt(self) -> str:
        """The record with its telling fields first. The response is left out: it can hold credentials."""
        record = self.record
        shown = {name: record[name] for name in _SHOWN_FIELDS if record.get(name) is not None}
        try:
            return orjson.dumps(shown).decode()
        except orjson.JSONEncodeError:
            return orjson.dumps({name: field(record, name) for name in shown}).decode()

    def cite(self, kind: str, summary: str, brief: str) -> Finding:
        """A finding with this call as its evidence."""
        return Finding(
            kind=kind,
            summary=summary,
            brief=brief,
            source=self.location.origin.source,
            excerpt=self.excerpt(),
            rerun=self.location.origin.command(self.id or self.action),
            time=self.time,
            line=self.location.line,
        )


class TrailReader:
    """Works out each kind of call once. Call `finish` after the last record."""

    def __init__(self) -> None:
        self._batch = _Batch()
        self._facts: dict[Hashable, tuple[Any, ...]] = {}
        self._payloads: dict[bytes, Payload] = {}

    def read(self, record: Json, location: Location) -> TrailRecord:
        """Raises ValueError, with the reason, for a record that tells of no call."""
        get, batch = record.get, self._batch
        if not (get("eventTime") and get("eventName")):
            raise ValueError(f"it has no {'eventName' if get('eventTime') else 'eventTime'}")
        time = _parse_time(str(record["eventTime"]))
        try:
            kind = orjson.dumps(
                (
                    get("eventName"),
                    get("eventSource"),
                    get("sourceIPAddress"),
                    get("readOnly"),
                    get("errorCode"),
                    get("userIdentity"),
                )
            )
            if (facts := self._facts.get(kind)) is None:
                facts = _facts_of(record)
                if b"Login" not in kind:  # whose outcome is told elsewhere
                    self._facts[_trimmed(kind)] = facts
            payload = self._payload(record) if facts[_WRITES] else None
        except orjson.JSONEncodeError:
            facts, payload = _facts_of(record), None
        call = TrailRecord(
            time, str(get("eventID") or ""), location, batch, len(batch.records), payload, *facts
        )
        batch.records.append(record)
        if len(batch.records) == _BATCH_RECORDS:
            self.finish()
        return call

    def finish(self) -> None:
        if self._batch.records:
            self._batch.pack()
        self._batch = _Batch()
        for shared in (self._facts, self._payloads):
            if len(shared) > _MOST_SHARED:
                shared.clear()

    def _payload(self, record: Json) -> Payload:
        parts = [*map(record.get, _PAYLOAD_FIELDS)]
        if (text := orjson.dumps(parts)) not in self._payloads:
            self._payloads[_trimmed(text)] = Payload(*parts)
        return self._payloads[text]


def field(record: object, *path: str) -> str:
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return "" if record is None or isinstance(record, dict | list) else sys.intern(str(record))


def _trimmed(text: bytes) -> bytes:
    """orjson leaves spare room behind what it writes."""
    return bytes(memoryview(text))


def _facts_of(record: Json) -> tuple[Any, ...]:
    """The fields of a TrailRecord, from `action` on."""
    action = sys.intern(_API_VERSION.sub("", field(record, "eventName")))
    verb_and_noun, stated = _verb_and_noun(action), field(record, "readOnly").lower()
    refused_login = field(record, "responseElements", "ConsoleLogin") == "Failure"
    error = field(record, "errorCode") or ("Failed authentication" if refused_login else "")
    identity, address = record.get("userIdentity"), field(record, "sourceIPAddress")
    kind, arn = field(identity, "type"), field(identity, "arn")
    path = arn.rpartition(":")[2].split("/")
    principal = (
        ("root" if kind == "Root" else "")
        or field(identity, "sessionContext", "sessionIssuer", "userName")
        or (path[1] if path[0] == "assumed-role" and path[1:] else "")
        or field(identity, "userName")
        or path[-1]
        or field(identity, "invokedBy")
        or field(identity, "accountId")
        or field(identity, "principalId")
        or "an unknown caller"
    )
    return (
        action,
        verb_and_noun,
        sys.intern(field(record, "eventSource").partition(".")[0]),
        address,
        stated == "false" if stated else not _READS.fullmatch(verb_and_noun[0]),
        error,
        bool(error and _DENIAL.search(error)),
        field(identity, "accessKeyId"),
        kind == "Root",
        address.endswith(".amazonaws.com") or kind == "AWSService",
        field(identity, "invokedBy"),
        field(identity, "sessionContext", "attributes", "mfaAuthenticated").lower() == "true",
        sys.intern(principal),
        sys.intern(arn.partition(":assumed-role/")[2] or principal),
        field(record, "additionalEventData", "MFAUsed") == "No",
    )


@lru_cache(4096)
def _verb_and_noun(action: str) -> tuple[str, str]:
    match = _VERB.match(action)
    return (match[1], match[2]) if match else ("", action)


def unwrapped(record: Json) -> Json:
    """The CloudTrail record inside what lookup-events prints or EventBridge delivers."""
    inner = record.get("CloudTrailEvent") or record.get("detail")
    if isinstance(inner, str) and "CloudTrailEvent" in record:
        inner = orjson.loads(inner)
    if isinstance(inner, dict) and "eventName" in inner:
        return {"eventTime": record.get("EventTime"), "resources": record.get("Resources"), **inner}
    if "EventName" in record:
        listed = {key[:1].lower() + key[1:]: value for key, value in record.items()}
        identity = {"userName": record.get("Username"), "accessKeyId": record.get("AccessKeyId")}
        return {**listed, "eventID": record.get("EventId"), "userIdentity": identity}
    return record

"""Parses one line into its fields, through however many wrappers it has."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson

from mcp_servers.analysis.logs.parse.fields import field_for, flatten
from mcp_servers.analysis.logs.parse.formats import Format
from mcp_servers.analysis.logs.parse.outcomes import OUTCOME_FIELDS, SUCCEEDED, outcome_of
from mcp_servers.analysis.logs.parse.severity import (
    DEBUG_LEVELS,
    Part,
    Severity,
    level_of,
    part_of,
    root_cause,
    severity_of,
)
from mcp_servers.analysis.logs.parse.stamps import match_stamp
from mcp_servers.knowledge.addresses import FIRST_EPHEMERAL_PORT

_COLOUR = re.compile(rb"(?:\x1b|\\u001[bB]|#033)\[[0-9;]{0,20}[mK]")
_JOURNAL_BYTES = re.compile(rb'"MESSAGE" ?: ?\[((?: ?\d{1,3},)*+ ?\d{1,3}) ?\]')
HOST_PROGRAMS = ("kernel", "systemd")
"""They speak for their host, except when they report the death of a process."""
_LAYERS = 5
_READ_CHARS = 4000
"""How much of a message decides its format and severity."""
_PAIR = re.compile(r'(?<!\S)([\w.@-]++)=(?:"((?:[^"\\]++|\\.)*+)"|(\S*+))')
_STARTS_WITH_PAIRS = re.compile(r'\s*+[\w.@-]++=(?:"(?:[^"\\]++|\\.)*+"|\S*+) +[\w.@-]++=')
_LABEL = re.compile(r'(\w++)="([^"]*+)"')
_WHOLE_LINE = re.compile(r'\{|\[?\d{4}-\d\d-\d\d[T ]\d|(?:level|time|ts)=|\S+ \S+ \S+ \[[^\]]{20,32}\] "')
"""A message that is another program's line, as a collector stores it."""
_LONG_MESSAGE, _ITS_START = 1000, 120
_NUMBER = re.compile(r"-?\d[\d.]*+")
_STATUSES = frozenset(map(str, (*HTTPStatus, 444, 499, *range(520, 527))))
_STATUS = re.compile(
    r"(?i:status(?:[ _]?code)?|http(?:/[\d.]+)?\"?)[ =:\"]{1,3}(\d{1,3})(?!\.?\w)"
    # After these words a number can as well be a count: "returned 500 rows".
    r"|(?:(?i:returned|responded(?: with)?|response(?: code)?|completed)|^Sent"
    r"|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S{1,200}+(?: ->| -)?)[ =:\"]{1,3}([1-5]\d\d)"
    r"(?!\.?\w| (?!in |for |from |after |on |to |with |while |took )[a-z]++\b(?!=))"
)
_REQUEST = re.compile(r'[A-Z]{3,7} \S+$|[\da-f.:\[\]]+ - "[A-Z]{3,7} /')
_INDENTED_REQUEST = re.compile(r"\s{1,4}(?:<--|-->|xxx|-x-) [A-Z]{3,7} /")
_DURATION = re.compile(r"(?<![\w.])\d++(?:\.\d++)?(?= ?ms\b|s\b)")
_TOOK = re.compile(
    r"\b(?:[Tt]ook|(?:[Dd]uration|[Ll]atency|[Ee]lapsed)(?: time)?:?|(?:[Cc]ompleted|[Ff]inished|[Hh]andled"
    r"|[Pp]rocessed|[Ss]erved|[Dd]one)\b.{0,80}? in) (\d++(?:\.\d++)?)(?= ?(ms|millis|s\b|sec))"
)
_EPOCH_SECONDS = re.compile(r"\d{10}\.\d+")
MILLIS = {"seconds": 1000.0, "millis": 1.0, "micros": 1e-3, "nanos": 1e-6}
"""The fields that hold a latency, and the milliseconds in their unit."""
_IN_PLAIN_TEXT = frozenset((*OUTCOME_FIELDS, *MILLIS, "status"))
_SITE = re.compile(r"(?:\.[A-Z\[]\S{1,80}?#|\.(?:go|java|py|js|ts|rb|cs|cc|cpp|rs|kt):)(\d{1,5})\b")
# Python writes these, though JSON has none.
_NOT_A_NUMBER = re.compile(r'":(?<!\\":) ?(?:NaN|-?Infinity)(?=[,}])')
_VICTIM = re.compile(
    r"Killed process \d+ \((?!java|python|node|ruby|php)([\w.-]++)\)"  # a runtime's name tells nothing
    r"|(?<!\S)([\w.-]++)\[\d+\]: segfault"
    r"|^([\w@-]++)\.service: (?:Failed with result|Main process exited|Start request repeated)"
)
# Numbers that make one message two: the port that was called, and the signal or status that ended a process.
_DETAIL = re.compile(
    r"(?:upstream: \"\w+://|dial tcp |ECONN[A-Z]+ |[Cc]onnect\w* to )[\w.-]++:(\d{2,5})\b|, port[ =]"
    r"(\d{2,5})\b"
    r"|\b(?:signal|exit status|exit code|status=) ?(\d{1,3})\b(?<!=\d\d\d)"
)
# A web server writes down what PHP-FPM's workers print.
_PHP_MESSAGE = re.compile(
    r"""(?:Got error '|stderr: "|stderr: )PHP message: (.+?)(?:\\nStack trace|" while |'$|$)"""
)
_NOT_SAID = (Part.BLANK, Part.FRAME, Part.FILLER, Part.TRACEBACK, Part.CHAIN)
_EMPTY = frozenset({"-", "null", "nil", "<nil>", "None", "false", "False"})


class LogField(NamedTuple):
    value: str
    at: int
    """It stands here in the line, or a little later when escapes come before it."""


@dataclass
class Record:
    text: str
    """The line as a person would quote it: without a container runtime's JSON around it."""
    message: str = ""
    body: str = ""
    """The outermost record's message field."""
    at: int = 0
    """Where the message starts in the line, as for a field."""
    fields: dict[str, LogField] = field(default_factory=dict)
    stamp: re.Match[str] | None = None
    level: Severity | None = None
    too_deep: bool = False
    layers: tuple[str, ...] = ()
    """The names of its formats, from the outside in."""
    doubtful_time: bool = False
    """Its time stands where a date that is only mentioned could stand too."""
    stated: tuple[int, str] | None = None
    """The outcome that a field states, as an HTTP status, and that field as name=value."""

    extras: tuple[str, ...] = ()
    """The fields beside its message that have no usual meaning, as name=value."""

    def get(self, name: str) -> str:
        return self.fields[name].value if name in self.fields else ""

    @property
    def status(self) -> int | None:
        return int(status) if (status := self.get("status").removesuffix(".0")) in _STATUSES else None

    @property
    def outcome(self) -> int | None:
        """Its HTTP status, or the one that says as much as its fields do."""
        if not self.stated or self.get("level").lower() in DEBUG_LEVELS:
            return self.status
        return max(self.status or 0, self.stated[0])

    @property
    def is_request(self) -> bool:
        return bool(self.status and _REQUEST.match(self.message))

    @cached_property
    def gist(self) -> str:
        """The message with its error: what tells this event from others."""
        first, _, rest = self.message.strip().partition("\n")
        if self.stated and self.stated[0] != SUCCEEDED and self.stated[1] not in first:
            first = f"{first} ({self.stated[1]})"
        if not (rest or "error" in self.fields or "stack" in self.fields):
            return first
        parts = [first if len(first) < _LONG_MESSAGE else first[:_ITS_START].rpartition(" ")[0]]
        for extra in (self.get("error"), root_cause(self.get("stack") or self.get("error") or rest)):
            if (extra := " ".join(extra[:_READ_CHARS].split("\n\tat ")[0].split())) not in ": ".join(parts):
                parts.append(extra)
        return ": ".join(filter(None, parts))

    @property
    def severity(self) -> Severity:
        return severity_of(self.level, self.outcome, self.gist[:_READ_CHARS])

    @property
    def part(self) -> Part:
        is_head = self.level is not None or _INDENTED_REQUEST.match(self.message)
        return Part.HEAD if is_head else part_of(self.message[:400])


def without_colour(text: bytes) -> bytes:
    """Colour codes come raw, escaped in JSON, as syslog escapes them, or as the journal's list of bytes."""
    if b'"__REALTIME_TIMESTAMP"' in text[:8192]:
        text = _JOURNAL_BYTES.sub(_spelled, text)
    if b"\xc2\xa0" in text[:8192]:  # a paste from a web page has no-break spaces
        text = text.replace(b"\xc2\xa0", b" ")
    coloured = b"\x1b" in text or _has_escapes(text) or b"#033[" in text[:8192]
    return _COLOUR.sub(b"", text) if coloured else text


def _has_escapes(text: bytes) -> bool:
    """One byte is found far sooner than several, and most logs have few backslashes."""
    at = -1
    for _ in range(len(text) // 2000):
        if (at := text.find(b"\\", at + 1)) < 0 or text.startswith(b"u001", at + 1):
            return at >= 0
    return text.find(b"\\u001", at + 1) >= 0


def _spelled(found: re.Match[bytes]) -> bytes:
    message = bytes(int(number) % 256 for number in found[1].split(b","))
    return b'"MESSAGE":' + orjson.dumps(message.decode(errors="replace"))


def opens_event(raw: bytes, formats: Sequence[Format]) -> bool:
    return parse(raw, formats).part == Part.HEAD


def parse(raw: bytes, formats: Sequence[Format]) -> Record:
    text = without_colour(raw).decode(errors="replace").rstrip("\r\n").lstrip("\ufeff\0")
    record = Record(text, text)
    for _ in range(_LAYERS):
        if not (record.message and _unwrap(record, formats)):
            break
    if php := _PHP_MESSAGE.search(record.message, 0, _READ_CHARS):
        record.fields["service"] = LogField("php-fpm", len(text))
        record.message, record.at = php[1], record.at + php.start(1)
        record.level = Severity.ERROR if "PHP Fatal" in php[1] else None
    if record.level is not None and (site := _SITE.search(text, 0, record.at + 60)):
        record.fields["site"] = LogField(site[1], site.start(1))
    if "status" not in record.fields and (found := _STATUS.search(record.message, 0, _READ_CHARS)):
        record.fields["status"] = LogField(
            found[1] or found[2], record.at + max(found.start(1), found.start(2))
        )
        if took := _DURATION.search(record.message, found.end(), _READ_CHARS):
            record.fields.setdefault("millis", LogField(took[0], record.at + took.start()))
    if MILLIS.keys().isdisjoint(record.fields) and (took := _TOOK.search(record.message, 0, _READ_CHARS)):
        unit = "millis" if took[2].startswith("m") else "seconds"
        record.fields[unit] = LogField(took[1], record.at + took.start(1))
    if record.get("program") in HOST_PROGRAMS and (victim := _VICTIM.search(record.message, 0, _READ_CHARS)):
        group = victim.lastindex or 0
        record.fields["program"] = LogField(victim[group], record.at + victim.start(group))
    if detail := _DETAIL.search(record.gist, 0, _READ_CHARS):
        value = detail[detail.lastindex or 0]
        if int(value) < FIRST_EPHEMERAL_PORT:
            record.fields["detail"] = LogField(
                value, max(text.find(detail[0]), 0) + len(detail[0]) - len(value)
            )
    record.body = record.body or record.message
    return record


def continuation(
    head: Record, following: Iterable[bytes], formats: Sequence[Format]
) -> list[tuple[Part, str]]:
    """The lines that continue an event."""
    trace: list[tuple[Part, str]] = []
    previous = head.part
    for record in (parse(raw, formats) for raw in following):
        part = record.part
        unannounced = previous in (Part.FRAME, Part.EXCEPTION) or (
            previous == Part.HEAD and not head.severity
        )
        if part == Part.HEAD or (part in (Part.TRACEBACK, Part.EXCEPTION) and unannounced):
            break
        if part == Part.DETAIL and trace and trace[-1][1].lstrip().startswith('File "'):
            part = Part.FILLER  # a line of source code
        trace.append((part, record.message[:_READ_CHARS]))
        previous = previous if part == Part.BLANK else part
    return trace


def event_text(lines: Sequence[bytes], formats: Sequence[Format]) -> tuple[str, str]:
    """The event that opens these lines: what it says, and its stack frames."""
    head = parse(lines[0], formats)
    first, *rest = head.text.replace('\\"', '"').replace("\\t", "\t").replace("#012", "\\n").split("\\n")
    parts = [(part_of(line[:400]), line) for line in rest[:400]] + continuation(head, lines[1:], formats)
    said = [text[:_READ_CHARS] for part, text in parts if part not in _NOT_SAID]
    frames = [text[:300] for part, text in parts if part in (Part.FRAME, Part.FILLER)]
    if len(first) > _READ_CHARS:  # its error can stand past the part that is read
        said.insert(0, head.gist[:_READ_CHARS])
    return "\n".join([first[:_READ_CHARS], *said])[: 2 * _READ_CHARS], "\n".join(frames)


def _unwrap(record: Record, formats: Sequence[Format]) -> bool:
    """Take one layer's fields off the message. True if the rest may be another layer."""
    text, at = record.message, record.at
    if text.lstrip().startswith("{") and (document := _json(record)) is not None:
        if "log" in document and "stream" in document and isinstance(document["log"], str):
            record.text = document["log"].rstrip("\r\n")
            document["log"] = record.text or " "
        elif isinstance(document.get("@message"), str):
            record.text = document["@message"].rstrip("\r\n")
        record.layers += ("JSON",)
        return _take_named(record, _json_fields(document, text))
    head = text[:_READ_CHARS]
    for row in formats:
        if row.needs not in head or (row.outermost and at) or (row.opens and not row.opening.match(head)):
            continue
        if (found := row.regex.match(head)) and _take_groups(record, row, found):
            if row.wraps:
                return True
            break
    if _STARTS_WITH_PAIRS.match(record.message, 0, _READ_CHARS):
        record.layers += ("logfmt",)
        _take_named(record, _pairs(record.message))
    elif "=" in head:
        for name, value, start in _pairs(record.message):
            if name in ("service", "upstream"):
                _take(record, name.replace("service", "module"), LogField(value, record.at + start))
            elif (meaning := field_for(name)) and meaning[0] in _IN_PLAIN_TEXT:
                _take_measure(record, meaning[0], name, LogField(value.rstrip(",;)"), record.at + start))
    return False


def _take_groups(record: Record, row: Format, found: re.Match[str]) -> bool:
    """False if the line only looks like this format."""
    groups, text, at = found.groupdict(), record.message, record.at
    if row.doubtful and "time" in groups and not match_stamp(groups["time"]):
        return False
    record.layers += (row.name,)
    record.doubtful_time |= row.doubtful and record.stamp is None
    for name, value in groups.items():
        if value and name != "message":
            _take(record, name.rstrip("_"), LogField(value, at + found.start(name)), row.spelling)
    if "labels" in groups:
        labels = (
            (field_for(f"labels.{one[1]}"), one) for one in _LABEL.finditer(text, *found.span("labels"))
        )
        for (name, _), one in sorted(((key, one) for key, one in labels if key), key=lambda pair: pair[0][1]):
            _take(record, name, LogField(one[2], at + one.start(2)))
    if groups.get("message") is not None:
        start, end = found.span("message")
        record.message, record.at = text[start : None if end == len(found.string) else end], at + start
    elif "method" in groups:
        record.message = f"{record.get('method')} {record.get('path')}"
    return True


def _json(record: Record) -> dict[str, Any] | None:
    try:
        document: dict[str, Any] = orjson.loads(_NOT_A_NUMBER.sub('":null', record.message.rstrip(", ")))
    except orjson.JSONDecodeError as error:
        record.too_deep = "recursion" in error.msg or "depth" in error.msg
        return None
    return document


def _json_fields(document: dict[str, Any], text: str) -> Iterable[tuple[str, str, int]]:
    at = 0
    for name, key, value in flatten(document):
        if (found := text.find(f'"{key}"', at)) >= 0:
            at = found + len(key) + 2
        if type(value) in (int, float) and (number := _NUMBER.search(text, at)):
            yield name, number[0], number.start()  # as it is written, which its value does not tell
        elif isinstance(value, str):
            yield name, value, text.find('"', at) + 1
        elif isinstance(value, bool) and (field_for(name) or ("success",))[0] == "success":
            yield name, str(value).lower(), at


def _pairs(text: str) -> Iterable[tuple[str, str, int]]:
    for found in _PAIR.finditer(text, 0, _READ_CHARS):
        group = 3 if found[2] is None else 2
        yield found[1], found[group].replace('\\"', '"'), found.start(group)


def _take_named(record: Record, named: Iterable[tuple[str, str, int]]) -> bool:
    known, others, extras = [], [], []
    for name, value, start in named:
        if meaning := field_for(name):
            known.append((meaning[1], meaning[0], LogField(value, record.at + start), name))
        if not meaning or meaning[0] not in ("time", "date", "level", "weight", "error", "stack"):
            # Quoted, so that the masker sees where a secret ends.
            others.append(f"{name}={value if value.isalnum() else orjson.dumps(value).decode()}")
            extras += others[-1:] * (not meaning)
    messages = []
    # zap's encoder writes times and durations alike, as seconds.
    is_zap = any(written == "ts" and _EPOCH_SECONDS.fullmatch(found.value) for _, _, found, written in known)
    for _, name, found, written in sorted(known, key=lambda one: (one[1] == "date", one)):
        if name == "message":
            messages.append(found)
        elif name == "date":
            record.doubtful_time |= record.stamp is None
            _take(record, "time", found)
        elif name in _IN_PLAIN_TEXT:
            in_seconds = (
                is_zap and written in ("duration", "latency", "elapsed") and found.value[-1].isdigit()
            )
            _take_measure(record, "seconds" if in_seconds else name, written, found)
        else:
            _take(record, name, found)
    if "state" in record.fields:  # Datadog calls the level a status
        _take(record, "level", record.fields["state"])
    if messages:
        record.message, record.at = messages[0]
        record.extras = tuple(extras)
        record.body = record.body or record.message
        if not _WHOLE_LINE.match(record.message):
            return record.level is None
        if not record.level:  # a collector calls all that is written to stdout "info"
            record.fields.pop("level", None)
        return True
    request = f"{record.get('method')} {record.get('path').partition('?')[0]}".strip()
    record.message = request or " ".join(others)
    return False


def _take_measure(record: Record, name: str, written: str, found: LogField) -> None:
    """Keep a status, an outcome or a latency. Of several outcomes the worst counts."""
    if name == "status" and not found.value[:1].isdigit():
        name = "outcome"
        if len(found.value) > 3 and level_of(found.value) is not None:
            record.fields.setdefault("state", found)
    if name not in OUTCOME_FIELDS:
        if found.value[:1].isdigit():
            record.fields.setdefault(name, found)
    elif (outcome := outcome_of(name, found.value)) and outcome > (record.stated or (0,))[0]:
        record.stated, record.fields["outcome"] = (outcome, f"{written}={found.value}"), found


def _take(record: Record, name: str, found: LogField, spelling: re.Pattern[str] | None = None) -> None:
    """Keep a field. The outermost time wins, being a collector's and zoned."""
    if found.value in _EMPTY:
        return
    if name == "time":
        if record.stamp is None and (stamp := match_stamp(found.value, spelling)):
            record.stamp, record.fields[name] = stamp, found
    elif name == "priority":
        # A collector files all of a program's output under "info", which then says nothing.
        if found.value.isascii() and found.value.isdigit() and len(found.value) <= 3:
            record.fields[name] = found
            record.level = record.level or level_of(str(int(found.value) % 8)) or record.level
    elif name == "level":
        if (level := level_of(found.value.strip())) is not None and name not in record.fields:
            record.level, record.fields[name] = level, found
    elif name != "status" or found.value[:1].isdigit():
        record.fields.setdefault(name, found)

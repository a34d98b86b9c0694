"""Makes a finding out of a real line: its text, its neighbours and a command that shows it again."""

import re
from dataclasses import replace
from typing import NamedTuple

from mcp_servers.evidence import Finding
from mcp_servers.logs.clues import blamed, is_own_failure
from mcp_servers.logs.logfile import LogFile
from mcp_servers.logs.records import COLOUR, Record, parse
from mcp_servers.logs.store import Store
from mcp_servers.logs.wording import Part, Severity, root_cause
from mcp_servers.masking import mask

_CONTEXT = 3
_TRACE_LINES = 400
_SHOWN_TRACE_LINES = 30
_QUOTED_CHARS = 220
_MASKED_CHARS = 16_000
"""Well past all that is shown of a line, so that no secret is cut in two before it is masked."""
_PHRASE = re.compile(r"[A-Za-z][A-Za-z ,._-]{2,78}[A-Za-z]")
_IDS = re.compile(r"(?i)\b(?:trace|span|request|correlation)[_ .-]?id[=:] ?[\w-]{8,} ?")


class Event(NamedTuple):
    finding: Finding
    """Its summary is the informative part of the message."""
    record: Record
    story: str
    """The message with the exceptions under it."""


def shown(raw: bytes, store: Store) -> str:
    return (
        parse(raw, store.plan.formats).text[:_MASKED_CHARS]
        if b'"stream"' in raw or b'"@message"' in raw
        else _decoded(raw)
    )


def _decoded(raw: bytes) -> str:
    return raw[:_MASKED_CHARS].decode(errors="replace").rstrip("\r").lstrip("\ufeff")


def read_event(store: Store, file: LogFile, line: int, kind: str) -> Event:
    first = max(line - _CONTEXT, 1)
    lines = file.read_lines(first, line + _TRACE_LINES)
    before, (raw, *after) = lines[: line - first], lines[line - first :] or [b""]
    record = parse(COLOUR.sub(b"", raw), store.plan.formats)
    trace = _trace(record, after, store)
    cause = root_cause("\n".join([record.message[:_MASKED_CHARS], *trace])) or "".join(trace[:1]).strip()
    gist = record.gist[:_MASKED_CHARS]
    if record.part == Part.TRACEBACK:
        gist = cause or gist
    if record.status and str(record.status) not in gist:
        gist = f"{gist} returned {record.status}"
    finding = Finding(
        kind=kind,
        summary=_quote(gist, "" if cause in gist else cause),
        source=file.artifact.source,
        excerpt=shown(raw, store),
        rerun=file.artifact.command(_phrase(raw, record)),
        line=line if file.numbered else None,
        before=tuple(shown(text, store) for text in before),
        after=tuple(shown(text, store) for text in after[: min(len(trace), _SHOWN_TRACE_LINES) + _CONTEXT]),
    )
    said = [text for text in trace if not text.lstrip().startswith(("at ", "File ", "/"))]
    return Event(finding, record, "\n".join([cause, gist, *said])[:8000])


def cite(store: Store, series: int, position: int, kind: str) -> Finding:
    """A finding for the event at a position, with whom it blames and whose failure it shows."""
    finding, record, story = read_event(store, *store.locate(position), kind)
    component = store.component(series)
    if store.template(series).severity == Severity.NORMAL:
        return replace(finding, component=component, role="symptom")
    blames = blamed(mask(story), record.get("upstream"), component, store.known)
    role = "fault" if is_own_failure(story) else "symptom"
    return replace(finding, component=component, signal="errors", blames=blames, role=role)  # type: ignore[arg-type]


def _trace(head: Record, following: list[bytes], store: Store) -> list[str]:
    """The messages of the lines that continue an event."""
    trace: list[str] = []
    previous = head.part
    for raw in following:
        record = parse(COLOUR.sub(b"", raw), store.plan.formats)
        part = record.part
        opens_another = part in (Part.TRACEBACK, Part.EXCEPTION) and previous in (Part.FRAME, Part.EXCEPTION)
        if part == Part.HEAD or opens_another:
            break
        trace.append(record.message[:_MASKED_CHARS])
        previous = previous if part == Part.BLANK else part
    return trace


def _quote(gist: str, cause: str) -> str:
    """Both ends of a long message: it opens with what failed and closes with why."""
    gist, cause = (" ".join(_IDS.sub("", mask(text)).split()) for text in (gist, cause))
    if cause:
        cause = _shortened(cause.removeprefix("Caused by: ").removeprefix("---> "), _QUOTED_CHARS * 2 // 3)
        return f"{_shortened(gist, _QUOTED_CHARS - len(cause))} … {cause}"
    return _shortened(gist, _QUOTED_CHARS)


def _shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    if len(text) > 3 * limit:  # the end of so long a text is a dump
        return text[:limit].rpartition(" ")[0] + " …"
    return f"{text[: limit * 2 // 5].rpartition(' ')[0]} … {text[-limit * 3 // 5 :].partition(' ')[2]}"


def _phrase(raw: bytes, record: Record) -> str:
    """The longest run of plain words that is in the file as it stands, and is no part of a secret."""
    line = mask(_decoded(raw))
    if record.status and record.status >= 400 and (status := f'" {record.status} ') in line:
        return status
    for text in (mask(record.gist[:_MASKED_CHARS]), line):
        if phrases := [p for p in _PHRASE.findall(text[:2000]) if p in line and p.encode() in raw]:
            return str(max(phrases, key=len))
    return str(max(re.findall(r"[\w:.-]{1,40}", line[:2000]), key=len, default=""))

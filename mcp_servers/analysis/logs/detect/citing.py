"""Makes a finding out of a real line: its text, its neighbours and a command that shows it again."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse, islice
from typing import NamedTuple

from mcp_servers.analysis.logs.detect.callees import with_callee
from mcp_servers.analysis.logs.detect.quoting import keeping, quote
from mcp_servers.analysis.logs.index.logfile import LogFile
from mcp_servers.analysis.logs.index.store import Store
from mcp_servers.analysis.logs.parse.formats import Format
from mcp_servers.analysis.logs.parse.records import Record, continuation, event_text, parse
from mcp_servers.analysis.logs.parse.severity import Part, Severity, root_cause
from mcp_servers.analysis.logs.recognise.blame import blamed, is_own_failure
from mcp_servers.analysis.logs.recognise.meaning import interpret, own_words, relayed_request, without_sql
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.analysis.recognition import with_error
from mcp_servers.evidence import Finding
from mcp_servers.masking import mask, mask_lines, rejoined
from mcp_servers.masking.values import MASK

_CONTEXT = 3
_LEAD = 8
"""Lines above those shown that are read too, since a secret's name can stand there."""
_TRACE_LINES = 400
_SHOWN_TRACE_LINES = 30
_MASKED_CHARS = 6000
"""Well past all that is shown of a line, so that no secret is cut in two before it is masked."""
_SHOWN_FIELDS = 6
_BOILERPLATE = re.compile(
    r"(?i)(?:[pt]id|host(?:name)?|name|logger\w*|thread\w*|caller|source\S*|v|@\S*|\S*\.\S*\.\S*)="
)
_PHRASE = re.compile(r"[A-Za-z][A-Za-z ,._-]{2,78}[A-Za-z]")


class LogEvent(NamedTuple):
    finding: Finding
    """Its summary is the informative part of the message."""
    record: Record
    story: str
    """The message with the exceptions under it."""


def shown_lines(file: LogFile, first: int, last: int, formats: Sequence[Format]) -> list[str]:
    """These lines' own texts, masked."""
    lead = min(first - 1, _LEAD)
    return masked_texts(file.read_lines(first - lead, last), file, formats)[lead:]


def masked_texts(raws: Sequence[bytes], file: LogFile, formats: Sequence[Format]) -> list[str]:
    joined = rejoined(b"\n".join(raws).decode(errors="replace")).encode()
    return mask_lines([_own_text(raw, file, formats) for raw in joined.split(b"\n")[: len(raws)]])


def _own_text(raw: bytes, file: LogFile, formats: Sequence[Format]) -> str:
    if file.rewritten or b'"stream"' in raw or b'"@message"' in raw:
        record = parse(raw, formats)
        return (record.body if file.rewritten else record.text)[:_MASKED_CHARS]
    return _decoded(raw)


def _decoded(raw: bytes) -> str:
    return raw[:_MASKED_CHARS].decode(errors="replace").rstrip("\r").lstrip("\ufeff")


def read_event(file: LogFile, line: int, formats: Sequence[Format], kind: str) -> LogEvent:
    first = max(line - _CONTEXT - _LEAD, 1)
    lines, place = file.read_lines(first, line + _TRACE_LINES), line - first
    raw, *after = lines[place:]
    record = parse(raw, formats)
    trace = continuation(record, after, formats)
    texts = masked_texts(lines[: place + 1 + min(len(trace), _SHOWN_TRACE_LINES) + _CONTEXT], file, formats)
    if MASK in texts[place] and texts[place] != masked_texts([raw], file, formats)[0]:
        record = parse(raw := texts[place].encode(), formats)  # only its neighbours show its secret
    gist = record.gist[:_MASKED_CHARS]
    below = [text for part, text in trace if part not in (Part.BLANK, Part.FRAME, Part.FILLER)]
    cause = root_cause("\n".join([record.message[:_MASKED_CHARS], *below]))
    if trace and trace[0][0] == Part.DETAIL:
        detail = texts[place + 1] if MASK in texts[place + 1] else below[0]
        gist = f"{gist}: {detail.strip()}"
    if record.part == Part.TRACEBACK:
        gist = cause or gist
    if record.status and str(record.status) not in gist:
        gist = f"{gist} returned {record.status}"
    if record.extras and not (record.severity or record.status):  # a routine line's news is in its fields
        extras = parse(texts[place].encode(), formats).extras
        gist = " ".join((gist, *islice(filterfalse(_BOILERPLATE.match, extras), _SHOWN_FIELDS)))
    finding = Finding(
        kind=kind,
        summary=quote(gist, cause),
        source=file.artifact.source,
        excerpt=texts[place],
        rerun=file.artifact.command(_phrase(raw, record), len(trace)),
        line=line if file.numbered else None,
        before=tuple(texts[max(place - _CONTEXT, 0) : place]),
        after=tuple(texts[place + 1 :]),
        trace_end=tuple(
            text[:300]
            for text in mask_lines([text for _, text in trace[_SHOWN_TRACE_LINES + _CONTEXT :]])[
                -_SHOWN_TRACE_LINES:
            ]
            if text
        ),
    )
    story = "\n".join([cause, gist, *below]).strip()[:_MASKED_CHARS]
    return LogEvent(finding, record, f"fatal: {story}" if record.level == Severity.FATAL else story)


def cite(
    store: Store, series: int, position: int, kind: str, known: Recognition | None = None, time: float = 0
) -> Finding:
    """A finding for the event at a position, with whom it blames and whose failure it shows."""
    file, line = store.locate(position)
    finding, record, story = read_event(file, line, store.plan.formats, kind)
    writer = store.component(series)
    finding = replace(
        finding, component=writer, role="symptom", status=record.status if record.is_request else None
    )
    if store.severity_of[series] == Severity.NORMAL:
        return finding
    # A request log's path and host are the caller's choice. Only its upstream can have failed it.
    text = "" if record.is_request else own_words(mask(story))
    finding = with_error(finding, own_words("\n".join(story.split("\n")[:2])))
    upstream = (
        ""
        if (record.is_request and 400 <= (record.status or 0) < 499) or record.status == 404
        else record.get("upstream")
    )
    blames = blamed(without_sql(text), upstream, writer, store.known)
    finding = replace(
        finding, signal="errors", blames=blames, role="fault" if is_own_failure(text) else "symptom"
    )
    if known is None:
        return finding
    said, frames = event_text(file.read_lines(line, line + _TRACE_LINES), store.plan.formats)
    meaning = interpret(mask(said), frames, known.signatures, sounds_bad=True)
    if record.is_request:
        meaning = relayed_request(meaning, record)
    if (words := meaning.call.words) and not record.is_request:
        finding = replace(finding, summary=keeping(finding.summary, mask(said), words))
    return with_callee(finding, meaning, known, time)


def _phrase(raw: bytes, record: Record) -> str:
    """The longest run of plain words that is in the file as it stands, and is no part of a secret."""
    line = mask(_decoded(raw))[:2000]
    if record.status and record.status >= 400 and (status := f'" {record.status} ') in line:
        return status
    for text, pattern in ((quote(record.gist[:_MASKED_CHARS], ""), _PHRASE), (line, r"[\w:.-]{1,40}")):
        if phrases := [
            phrase for phrase in re.findall(pattern, text) if phrase in line and phrase.encode() in raw
        ]:
            return str(max(phrases, key=len))
    return ""

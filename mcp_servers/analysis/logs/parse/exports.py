"""Logs that were exported as a table or as JSON documents, rewritten as one record a line."""

import csv
import io
import re
from typing import NamedTuple

import orjson

from mcp_servers.analysis.logs.parse.documents import records_in
from mcp_servers.analysis.logs.parse.fields import field_for
from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence.artifacts import Artifact
from mcp_servers.evidence.log_tables import LogTable, find_log_table
from mcp_servers.evidence.pasted import bare_document, document_start
from mcp_servers.evidence.times import from_spreadsheet

_DOCUMENT = re.compile(
    rb'\s*(?:\[\s*[\[{]\s*["{]|\{\s*[\r\n]|\{\s*"(?:results|events|entries|logs|tasks|services|data)"\s*:\s*\['
    rb'|\{\s*"(?:resource_?[lL]ogs"|took"\s*:\s*\d+,\s*"timed_out"|status"\s*:\s*"success",\s*"data"))'
)
_BETWEEN_DOCUMENTS = re.compile(r"\n(?:(?<=\n[}\]]\n)|(?<=\n[}\]]\r\n))(?=\s*[{\[])")
"""`journalctl -o json-pretty`, `jq` and paged exports print one indented document after another."""
_MAY_BE_TABLE = re.compile(
    rb"(?i)[^\n]*(?:time|date)[^\n]*[,;\t]|[^\n]*[,;\t]\W*(?:time|date|_time)|.*,0{5},"
)
_TABLE_HEAD = 2**16
_LONGEST_CELL = 4 * 2**20
# Who wrote a row. In a line of a log these words more often name what it is about.
_NAMES_IN_TABLES = {
    "container": "labels.container",
    "pod": "labels.pod",
    "pod_name": "labels.pod",
    "pod name": "labels.pod",
    "container name": "labels.container",
    "service name": "service",
    "sourcetype": "log.source",
}
_CSVLOG = {"time": 0, "user": 1, "database": 2, "pid": 3, "level": 11, "message": 13, "detail": 14}


class Rewritten(NamedTuple):
    text: bytes
    form: str
    numbered: bool
    """Whether each record stays on its line number."""


def rewritten(artifact: Artifact, head: bytes) -> Rewritten | None:
    """None for a log that is read line by line as it is."""
    if _DOCUMENT.match(head, document_start(head)):
        return _from_documents(artifact)
    named = artifact.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    if not (named or (head[:1] != b"{" and _MAY_BE_TABLE.match(head))):
        return None
    with artifact.open() as stream:
        table = find_log_table(stream.read(_TABLE_HEAD).decode("utf-8-sig", "replace"), named)
    return _from_table(artifact, table) if table else None


def _from_table(artifact: Artifact, table: LogTable) -> Rewritten:
    csv.field_size_limit(_LONGEST_CELL)
    text = io.StringIO(artifact.text(), newline="")
    rows = csv.reader(text, delimiter=table.delimiter, skipinitialspace=True)
    names, lines = _column_names(table), list[bytes]()
    for number, row in enumerate(rows):
        if number % 10_000 == 0:
            checkpoint()
        if number >= table.header_rows and any(row) and row != table.columns:
            lines.append(_row_as_record(row, names, table) if names else _csvlog_line(row))
        lines += [b""] * (rows.line_num - len(lines))
    return Rewritten(b"\n".join(lines), "table" if names else "PostgreSQL csvlog", numbered=True)


def _column_names(table: LogTable) -> list[str]:
    names = [name.removesuffix(".keyword") for name in table.columns]
    if "sourcetype" in names:  # Splunk's source is the file that a line was read from
        names = ["log.file.path" if name == "source" else name for name in names]
    if "content" in map(str.lower, names):  # Datadog's status is the level
        names = ["level" if name.lower() == "status" else name for name in names]
    taken = (("message",), ("time",), ("date",)) if table.times else (("message",),)
    return [
        ""
        if at in (table.message, *table.times) or (field_for(name) or "")[:1] in taken
        else _NAMES_IN_TABLES.get(name.lower(), name)
        for at, name in enumerate(names)
    ]


def _row_as_record(row: list[str], names: list[str], table: LogTable) -> bytes:
    cells = [_unquoted(cell) for cell in row] + [""] * (len(names) - len(row))
    record = {
        "time": from_spreadsheet(" ".join(cells[at] for at in table.times)),
        "message": cells[table.message],
    }
    return orjson.dumps(record | {name: cell for name, cell in zip(names, cells, strict=False) if name})


def _unquoted(cell: str) -> str:
    """Datadog quotes its values twice."""
    cell = cell.strip()
    return cell[1:-1] if cell[:1] == '"' == cell[-1:] and cell.count('"') == 2 else cell


def _csvlog_line(row: list[str]) -> bytes:
    """As the server would have written it to stderr."""
    if len(row) <= _CSVLOG["detail"] or not row[_CSVLOG["level"]].strip().isupper():
        return b""
    one = {name: " ".join(row[at].split()) for name, at in _CSVLOG.items()}
    session = f"{one['user']}@{one['database']} " if one["user"] else ""
    detail = f" DETAIL: {one['detail']}" if one["detail"] else ""
    return f"{one['time']} [{one['pid']}] {session}{one['level']}:  {one['message']}{detail}".encode()


def _from_documents(artifact: Artifact) -> Rewritten | None:
    text = bare_document(artifact.read()).decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    first = text.lstrip().partition("\n")[0].rstrip(", ")
    one_a_line, lines = first[:1] == "{" and first[-1:] == "}", list[bytes]()
    for part in text.split("\n") if one_a_line else _BETWEEN_DOCUMENTS.split(text):
        checkpoint()
        try:
            lines += map(orjson.dumps, records_in(orjson.loads(part.strip(", \t\n") or "[]")))
        except orjson.JSONDecodeError as error:
            if one_a_line:  # read as text, unless it is the last and still being written
                lines += [] if text.endswith(part) and lines else [part.encode()]
            elif first in ("[", "{") and '\n{"' not in text[:2000]:
                raise OSError(f"its JSON is damaged or cut short at line {error.lineno}") from None
            else:
                return None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise OSError("its JSON is not laid out as its first keys promise") from None
    return Rewritten(b"\n".join(lines) or b"\n", "JSON export", numbered=False)

"""Reads what `git log`, `git show` and `git format-patch` print, with or without -p and --stat."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

MAX_DIFF_CHARS = 300_000
"""For one commit. Past that it is generated or vendored code, and its files' names are still kept."""

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_GRAPH = re.compile(r"(?m)^(?:[|\\/_][|\\/_ ]*)?\*[|\\/_ ]+(?:commit [\da-f]{7}|[\da-f]{7,12} )")
_OPENING = re.compile(
    r"(?m)^(?:commit ([\da-f]{7,64})\b.*\n(?=(?:Merge:|Author:|tree |gpg:))"
    r"|From ([\da-f]{40,64}) Mon Sep 17 00:00:00 2001\n)"
)
_ONE_LINE = re.compile(r"(?m)^([\da-f]{7,12}|[\da-f]{40}) (?:\((?:HEAD|tag:|origin/)[^)\n]*\) )?(?=\S)")
_PROMPT = re.compile(r"\A(?:.{0,200}\bgit .{0,200}\n)?\s*")
_HEADER = re.compile(r"(?m)^(\w+):? +(.*(?:\n .+)*)")
_DIFF = re.compile(r"(?m)^diff --(?:git|cc) ")
_FILES = re.compile(
    r"(?m)^ (\S.{0,400}?) +\| +(?:\d|Bin)"  # --stat
    r"|^(?:[\d-]+\t[\d-]+|[ACDMRT]\d*(?:\t[^\t\n]+)?)\t([^\t\n]+)$"  # --numstat and --name-status
    r"|^([\w.@+-]*[./][\w./@+-]+|[A-Z]\w+file)$"  # --name-only
)
_RENAME = re.compile(r"\{[^{}]* => ([^{}]*)\}|^.* => ")
_ZONE_LAST = re.compile(r"^(\w{3} \w{3} +\d+) (\d\d:\d\d:\d\d) (\d{4})")


def is_git_log(text: str) -> bool:
    """By its start, which may be the pasted command. A log's lines can begin with a request's id too."""
    head = _plain(text[:8192].replace("\r\n", "\n").replace("\r", "\n"))
    prompt = _PROMPT.match(head)
    typed, head = (prompt[0], head[prompt.end() :]) if prompt else ("", head)
    if _OPENING.match(head):
        return True
    if not _ONE_LINE.match(head):
        return False
    ids = _ONE_LINE.findall(head)
    told = "git" in typed or "(HEAD" in head or _DIFF.search(head) or re.search(r"\d files? changed", head)
    lines = len(head.strip().splitlines())
    distinct = len(set(ids)) == len(ids) >= max(lines - 1, 2) and not "".join(ids).isdigit()
    return bool(told or (distinct and not re.search(r"\d:\d\d|\b(INFO|WARN|ERROR|GET|POST)\b", head)))


def read_log(text: str) -> list[tuple[int, dict[str, Any]]]:
    """Each commit's line, and its record as a file in changes/ would have it. Oldest first."""
    text = _plain(text)
    openings = list(_OPENING.finditer(text))
    full = bool(openings)
    openings = openings or list(_ONE_LINE.finditer(text))
    ends = [*(opening.start() for opening in openings), len(text)]
    records, line = [], 1
    for opening, (before, start), end in zip(openings, pairwise([0, *ends]), ends[1:], strict=False):
        line += text.count("\n", before, start)
        body = text[opening.end() : end]
        diff = found.start() if (found := _DIFF.search(body)) else len(body)
        subject, _, rest = body[:diff].partition("\n")
        record, rest = _described(body[:diff]) if full else ({"what": subject}, rest)
        files = list(changed_files(body[diff:])) or [_renamed("".join(one)) for one in _FILES.findall(rest)]
        patch = body[diff : diff + MAX_DIFF_CHARS].partition("\n-- \n")[0] if full and opening[2] else None
        record |= {"files": files, "diff": patch or body[diff : diff + MAX_DIFF_CHARS]}
        records.append((line, record | {"commit": opening[opening.lastindex or 1]}))
    return records if full and openings[0][2] else records[::-1]


def changed_files(diff: str) -> Iterator[str]:
    for header in re.findall(r"(?m)^diff --(?:git|cc) (.*)", diff):
        yield re.split(r' "?b/', header)[-1].strip('"')


def _plain(text: str) -> str:
    """Without colours, or the drawing of --graph."""
    text = _COLOUR.sub("", text) if "\x1b" in text else text
    if not _GRAPH.search(text, 0, 500):
        return text
    lines, width = [], 0
    for line in text.split("\n"):
        if _GRAPH.match(line):
            width = len(line) - len(line.lstrip("*|\\/_ "))
        lines.append(line[width:] if line[:width].strip("*|\\/_ ") == "" else line)
    return "\n".join(lines)


def _described(text: str) -> tuple[dict[str, Any], str]:
    """The headers and the message, and what follows them."""
    top, _, rest = text.partition("\n\n")
    headers = {name.lower(): " ".join(value.split()) for name, value in _HEADER.findall(top)}
    raw = re.search(r"> (\d+) [+-]\d{4}$", headers.get("committer", ""))
    written = headers.get("commitdate") or headers.get("date") or ""
    if "subject" in headers:
        subject, rest = re.sub(r"^\[PATCH[^\]]*\] ", "", headers["subject"]), rest.rpartition("---\n")[2]
    else:
        subject = next((line.strip() for line in rest.split("\n") if line.startswith("    ")), "")
    record = {
        "time": raw[1] if raw else "" if written.endswith(" ago") else _ZONE_LAST.sub(r"\1 \3 \2", written),
        "who": (headers.get("author") or headers.get("from", "")).partition(" <")[0],
        "what": subject or "(no message)",
    }
    return record, rest


def _renamed(path: str) -> str:
    return _RENAME.sub(lambda found: found[1] or "", path).replace("//", "/").removeprefix(".../")

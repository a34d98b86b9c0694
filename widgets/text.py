"""Untrusted text made safe to draw, and the wording of numbers and times.

Styles name only the 16 terminal colours, so a theme is just a palette.
"""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import UTC

from rich.text import Text

from mcp_servers.evidence import Window

GOOD = "green"
WARN = "yellow"
BAD = "red"
CITATION = "cyan"
ACCENT = "blue"
MODEL = "magenta"
QUIET = "dim"
STRONG = "bold"

PARTIAL = "[Partial]"
WINDOW_ARGUMENTS = ("since", "until", "onset")

# Controls, the marks that reorder or break a line, and lone surrogates, which cannot be written.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Joiners, skin tones and the emoji selector: terminals disagree on their width, which bends the frames.
_JOINING = re.compile("[\u200d\ufe0f\U0001f3fb-\U0001f3ff]")
_LONGEST_VALUE = 80
_CITED = re.compile(r"\[E\d+\]")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ](\d\d:\d\d)[\d:.]*(?:Z|\+00:00)")


def printable(text: str) -> str:
    """The text with nothing that a terminal would obey. Newlines stay."""
    if text.isascii() and text.isprintable():
        return text
    return _UNSAFE.sub("\ufffd", _JOINING.sub("", text).replace("\r\n", "\n").replace("\t", "    "))


def styled(*parts: str | tuple[str, str] | Text) -> Text:
    """Join strings and (string, style) pairs. Nothing in them is read as markup."""
    text = Text()
    for part in parts:
        if isinstance(part, Text):
            text.append_text(part)
        elif isinstance(part, str):
            text.append(printable(part))
        else:
            text.append(printable(part[0]), part[1])
    return text


def prose(text: str) -> Text:
    """A sentence that may hold its own citations."""
    result = styled(text)
    result.highlight_regex(_CITED, CITATION)
    return result


def cited(citations: Iterable[str]) -> Text:
    return styled((" ".join(f"[{citation}]" for citation in citations), CITATION))


def seconds(value: float) -> str:
    if value < 9.95:
        return f"{value:.1f} s"
    return f"{value:.0f} s" if value < 120 else f"{value // 60:.0f} min"


def number(value: float) -> str:
    """About three digits, with k, M, G or T."""
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size * 0.9995 <= abs(value) < 1e15:
            return f"{value / size:.3g}{suffix}"
    return f"{value:.3g}"


def period(window: Window) -> str:
    start, end = window.start.astimezone(UTC), window.end.astimezone(UTC)
    if (end - start).days < 1:
        return f"{start:%H:%M}-{end:%H:%M} UTC"
    return f"{start:%b %d %H:%M}-{end:%b %d %H:%M} UTC"


def brief_arguments(arguments: Mapping[str, object]) -> str:
    """What sets a call apart comes first, then its window as clock times."""
    given = {name: value for name, value in arguments.items() if value is not None and value != ""}
    own = [f"{name}={_literal(value)}" for name, value in given.items() if name not in WINDOW_ARGUMENTS]
    times = [
        f"{name}={_ISO_TIME.sub(lambda time: time[1], str(given[name]))}"
        for name in WINDOW_ARGUMENTS
        if name in given
    ]
    return ", ".join(own + times)


def exact_arguments(arguments: Mapping[str, object]) -> str:
    """Every character accounted for: those that could hide or pass for others are escaped."""
    return json.dumps(arguments, indent=2, default=str)


def _literal(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 2]}…{text[-1]}"

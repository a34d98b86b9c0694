"""What a line's level and words say: how bad it is, and its part in a stack trace."""

import re
from enum import IntEnum

from mcp_servers.knowledge.data import wording
from mcp_servers.knowledge.software import used_by


class Severity(IntEnum):
    NORMAL = 0
    WARNING = 1
    ERROR = 2
    FATAL = 3


class Part(IntEnum):
    HEAD = 0
    BLANK = 1
    FRAME = 2
    """One call, listed under its exception."""
    DETAIL = 3
    """Other text that continues the line above."""
    EXCEPTION = 4
    """Opens a trace in most languages, and closes one in Python."""
    CAUSE = 5
    TRACEBACK = 6
    CHAIN = 7
    """Joins two Python tracebacks."""
    FILLER = 8


DEBUG_LEVELS = frozenset(
    ["trace", "trce", "verbose", "debug", "debu", "dbg", "dbug", "fine", "finer", "finest", "v", "d"]
)
_LEVELS = {
    name: severity
    for severity, names in {
        Severity.NORMAL: "trace trce verbose debug debu dbg dbug fine finer finest info inf information "
        "notice note log default v d i * . -",
        Severity.WARNING: "warn warning wrn w #",
        Severity.ERROR: "error err erro eror severe fail e",
        Severity.FATAL: "fatal fata ftl crit critical alert emerg emergency panic pani dpanic f c",
    }.items()
    for name in names.split()
}
# What kubectl says about fetching a log ends up in the file, and is not the workload's trouble.
_KUBECTL = (
    "defaulted container",
    "error from server (badrequest)",
    "error: container ",
    "unable to retrieve container",
)
_GRAVE_WORDS = re.compile(wording("grave"))
_TROUBLE_WORDS = re.compile(f"{wording('trouble')}|{wording('grave')}")
_STRAIN_WORDS = re.compile(wording("strain"))
_HARMLESS = re.compile(wording("harmless"))

_EXCEPTION_NAME = (
    r"(?=[\w.$]*?(?:Exception|Error|Throwable|Interrupt|StopIteration|socket\.(?:timeout|gaierror)"
    r"|\.\w*(?:Timeout|DoesNotExist|NotFound|Exceeded|Disconnected)|\.(?:errors?|exc|exceptions)\.\w))[\w.$]++"
)
_PART_PATTERNS = {
    Part.FRAME: r"\s++at \S|at [\w.$<>/]++\(|#\d+ (?:/|\{main\}|\[internal)"
    r"|\s*+(?:from )?\S+:\d+:in [`']| {1,2}\d+: 0x[\da-f]+ ",
    Part.CAUSE: r"\s*+(?:Caused by: |---> |\[cause\]: )",
    Part.TRACEBACK: r"Traceback \(most recent call last\)",
    Part.CHAIN: r"During handling of the above exception|The above exception was the direct cause",
    Part.FILLER: r"\s++(?:File \"|\.\.\. \d+ |--- End of|/\S+:\d+|[~^]++$)|[\]})]++[,;]?$|Node\.js v\d"
    r"|Stack trace:$"
    r"|goroutine \d+ \[|created by \S|\[signal |exit status \d+$"
    r"|[\w/.-]++(?:\(\*?\w+(?:\[\.\.\.\])?\)[\w.]++)?\((?:0x|\{|\.\.\.|\)$)",
    Part.EXCEPTION: r"\s*+(?:Exception in thread \"[^\"]*+\" |Unhandled exception\. |Uncaught )?"
    rf"{_EXCEPTION_NAME}(?: [\[(]\w+[\])])?(?::|$)",
    Part.DETAIL: r"\t| {2}|\((?!\S++ [A-Z]{3}).*\)$|\[(?:SQL|parameters): |(?:HINT|DETAIL|CONTEXT|LINE \d+): "
    r"|Require stack:|- /",
}
_PEER = re.compile(
    r"host=|\bport[ =]|://|\w:\d{2,5}\b(?![:)])"
    r"|(?:to|for|at) \S*<\*>"
)
_PARTS = re.compile("|".join(f"(?P<{part.name}>{pattern})" for part, pattern in _PART_PATTERNS.items()))


def level_of(name: str) -> Severity | None:
    """A level's name or number. Numbers follow syslog up to 7, pino from 10 and Monolog from 100."""
    if not (name.isascii() and name.isdigit() and len(name) <= 3):
        return _LEVELS.get(name.lower())
    number = int(name)
    if number < 8:
        return Severity(sum(number <= step for step in (4, 3, 2)))
    return Severity(sum(number >= step for step in ((40, 50, 60) if number < 100 else (300, 400, 500))))


def severity_of(level: Severity | None, status: int | None, message: str) -> Severity:
    if message[:40].lower().startswith(_KUBECTL):
        return Severity.NORMAL
    by_status = Severity((status >= 400) + (status >= 500)) if status else Severity.NORMAL
    stated = max(level or Severity.NORMAL, by_status)
    if stated >= Severity.ERROR:
        return stated
    lowered = message.lower()
    if not stated and _STRAIN_WORDS.search(lowered):
        stated = Severity.WARNING
    if not _TROUBLE_WORDS.search(lowered):
        return stated
    if _GRAVE_WORDS.search(lowered):
        return Severity.ERROR
    if not _TROUBLE_WORDS.search(_HARMLESS.sub(" ", lowered)):
        return stated
    # A program that calls its own failure "info" is half believed.
    return Severity.WARNING if level == Severity.NORMAL else Severity.ERROR


def part_of(message: str) -> Part:
    """For a line that states no level."""
    if not message.strip():
        return Part.BLANK
    found = _PARTS.match(message.replace("#011", "\t", 2))  # as syslog writes a tab
    return Part[found.lastgroup] if found and found.lastgroup else Part.HEAD


def root_cause(trace: str) -> str:
    """The line of a whole stack trace that says what went wrong first, with the link that says where."""
    lines = [
        line.strip() for line in trace.splitlines() if part_of(line[:400]) in (Part.EXCEPTION, Part.CAUSE)
    ]
    root, *later = (lines if "Traceback (most" in trace else lines[::-1]) or [""]
    link = "" if names_a_peer(root) else next(filter(names_a_peer, later), "")
    if not link or root.rpartition(": ")[2] in link:
        return link or root
    return f"{link.removeprefix('Caused by: ')[:160]} ({root.removeprefix('Caused by: ')})"


def names_a_peer(exception: str) -> bool:
    """Whether it holds an address, or comes from a server's client library."""
    return bool(_PEER.search(exception, 0, 400) or used_by(exception[:400]))

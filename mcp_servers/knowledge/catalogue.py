"""The signatures of known failures, from every file in failures/. docs/catalogue.md describes an entry."""

import re
import string
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from itertools import accumulate
from typing import Any, Literal

from mcp_servers.evidence import InputError
from mcp_servers.evidence.findings import CallFailure
from mcp_servers.knowledge.data import FOLDER, load

SignatureRole = Literal[
    "own_fault", "server_fault", "dependency_fault", "lifecycle", "logged_change", "routine",
    "start_failure", "wrong_call", "change", "effect",
]  # fmt: skip
Event = Literal[
    "start", "ready", "stop", "finish", "kill", "crash", "restart", "reload", "failover", "recover"
]

_WORDS_ONLY = str.maketrans(dict.fromkeys(string.digits + string.punctuation, " "))
_INNERMOST_GROUP = re.compile(r"\([^()]*\)")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
_NOT_LITERAL = re.compile(r".[?*]|.\{[\d,]*\}|[.+^$\0]")


@dataclass(frozen=True, kw_only=True)
class Signature:
    id: str
    role: SignatureRole
    """own_fault: the writer itself is broken. server_fault: `software` is, whoever quotes its error.
    dependency_fault: a call failed. lifecycle: a start, a stop or the like. logged_change: somebody altered
    the writer. routine: it is no sign of an outage, however it is worded.

    start_failure: the writer's own fault, if they are its last words. wrong_call: the caller may have asked
    wrongly. change: what a change to shared infrastructure is called. effect: an error that it gives.
    """
    patterns: list[str]
    """Regular expressions, in any letter case. One match is enough."""
    software: str = ""
    """Whose wording it is, in software.yaml. Empty for the general rules."""
    decisive: bool = False
    """One such line is trouble. Without this, it has to be new and to repeat."""
    even_with_trace: bool = False
    """For a routine line. Otherwise a stack trace under it shows that it was not handled."""
    often_a_victim: bool = False
    """A slow or dead dependency gives it too."""
    caller_may_be_wrong: bool = False
    """For a server's error: the server may be well, and the caller's request or credentials at fault."""
    unless: list[str] = field(default_factory=list)
    """Ids of entries that account for it, where the same writer logs one of them."""
    failure: CallFailure | None = None
    server: str = ""
    """For a dependency's fault: the software, or the kind of it, that was called."""
    event: Event | None = None
    effect: str = ""
    """For a change: the id of the error that it gives when it goes wrong."""
    explanation: str = ""
    """What broke and why. {name} is a group of the pattern, and a part in [brackets] goes if one is unset."""
    check: Mapping[str, str] = field(default_factory=dict)
    """The text and the read-only command that confirm it."""
    mitigation: Mapping[str, str] = field(default_factory=dict)
    """The text, command and risk of the usual remedy."""
    source: str = ""
    examples: list[str] = field(default_factory=list)
    counterexamples: list[str] = field(default_factory=list)

    @cached_property
    def cues(self) -> list[str]:
        return [cue(pattern) for pattern in self.patterns]

    def search(self, text: str, lowered: str) -> re.Match[str] | None:
        for literal, pattern in zip(self.cues, self.patterns, strict=True):
            if literal in lowered and (found := _compiled(pattern).search(text)):
                return found
        return None


@dataclass(frozen=True)
class Match:
    signature: Signature
    values: dict[str, str]
    """What the pattern's named groups caught."""
    start: int
    end: int


@cache
def cue(pattern: str) -> str:
    """The longest text that every match holds. Looking for it first spares compiling most patterns."""
    rest, groups = _ESCAPE_OR_CLASS.subn("\0", pattern.lower())[0], 1
    while groups:
        rest, groups = _INNERMOST_GROUP.subn("\0", rest)
    return "" if "|" in rest else max(_NOT_LITERAL.split(rest), key=len)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


@cache
def catalogue() -> dict[str, Signature]:
    names = sorted(path.name for path in (FOLDER / "failures").glob("*.yaml"))
    return {entry["id"]: Signature(**entry) for name in names for entry in load(f"failures/{name}")}


def with_user_entries(entries: Sequence[Mapping[str, Any]]) -> list[Signature]:
    """The programs' entries and the user's, which replace any of the same id. Raises InputError."""
    from pydantic import TypeAdapter, ValidationError  # the processes that read logs start sooner without it

    found = {name: one for name, one in catalogue().items() if one.software}
    for number, entry in enumerate(entries, 1):
        try:
            signature = TypeAdapter(Signature).validate_python(
                {"id": f"user-{number}", "software": "user", **entry}
            )
            for pattern in signature.patterns:
                _compiled(pattern)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"Catalogue entry {number}: {problem['loc'][0]}: {problem['msg']}.") from None
        except re.error as error:
            raise InputError(f"Catalogue entry {number}: {error}.") from None
        if unknown := sorted(entry.keys() - {one.name for one in fields(Signature)}):
            raise InputError(f"Catalogue entry {number}: there is no field {unknown[0]}.")
        if (signature.role == "lifecycle") != bool(signature.event):
            raise InputError(f"Catalogue entry {number}: the role lifecycle and the field event go together.")
        if any(step and "text" not in step for step in (signature.check, signature.mitigation)):
            raise InputError(f"Catalogue entry {number}: a check or a mitigation needs a text.")
        found[signature.id] = signature
    return list(found.values())


def possible_in(texts: Sequence[str], signatures: Iterable[Signature]) -> list[list[Signature]]:
    """For each text, the signatures whose cues it holds. All the texts are searched at once."""
    lowered = [text.lower() for text in texts]
    joined, ends = "\n".join(lowered), list(accumulate(len(text) + 1 for text in lowered))
    words = " ".join(set(joined.translate(_WORDS_ONLY).split()))
    found: list[list[Signature]] = [[] for _ in texts]
    for signature in signatures:
        holders = set()
        for literal in signature.cues:
            # The distinct words are far shorter to search than the texts, and rule out most cues.
            if not texts or any(word not in words for word in literal.translate(_WORDS_ONLY).split()):
                continue
            at = joined.find(literal)
            while at >= 0:
                holders.add(index := bisect_right(ends, at))
                at = joined.find(literal, ends[index])
        for index in holders:
            found[index].append(signature)
    return found


def matches(text: str, among: Iterable[Signature]) -> Iterator[Match]:
    lowered = text.lower()
    for signature in among:
        if found := signature.search(text, lowered):
            values = {name: value for name, value in found.groupdict().items() if value}
            yield Match(signature, values, *found.span())


def matching(text: str, *roles: SignatureRole) -> list[Signature]:
    """The general rules of these roles that the text matches."""
    among = (one for one in catalogue().values() if one.role in roles and not one.software)
    return [match.signature for match in matches(text, among)]


def known(ids: Iterable[str], role: SignatureRole) -> list[Signature]:
    """Those of a finding's signatures that have this role. An old journal can name ones that have gone."""
    return [one for name in ids if (one := catalogue().get(name)) and one.role == role]


def is_server(kind: str, description: str) -> bool:
    """Whether a component's name and images say that it is a server of this kind."""
    return any(re.search(name, description, re.IGNORECASE) for name in load("servers.yaml").get(kind, ()))

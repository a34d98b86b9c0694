"""Works out which resource a call changed, and which others it names, from the shape of its keys."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from mcp_servers.analysis.changes.history import distinct_writes
from mcp_servers.evidence.changes import leaves
from mcp_servers.evidence.trail import TrailRecord

MAX_AFFECTED = 8

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAMING_WORDS = {"name", "identifier", "arn", "url", "id", "names", "identifiers", "arns", "ids"}
_BARE_KEYS = {
    "service",
    "cluster",
    "bucket",
    "function",
    "table",
    "queue",
    "topic",
    "resource",
    "role",
    "alias",
}
_NOT_A_RESOURCE = {
    "account", "attribute", "availability", "client", "event", "image", "invoke", "layer", "metric", "owner",
    "parameters", "request", "revision", "session", "statement", "tag", "tags", "version", "environment",
    "definitions", "schema", "dimensions", "permissions",
}  # fmt: skip
_OPAQUE = re.compile(r"[a-z]+(-[a-z]+)?-[0-9a-f]{4,}|[0-9a-f-]{32,}|\d+|[A-Z0-9]{13,}")
_COMPOUND = re.compile(r"[a-z][a-z\d]*+([-_][a-z\d]++)+")
_ACCESSORY = re.compile(
    r"(?i)[-_]((task|exec|execution|service|lambda|instance)[-_])?"
    r"(sg|security-group|role|policy|tg|asg|params|parameters|parameter-group)$"
)
_WHOLES = {
    "iam": ("roleName", "userName", "groupName"),
    "lambda": ("functionName",),
    "cloudformation": ("stackName",),
    "codedeploy": ("applicationName",),
    "logs": ("logGroupName",),
}
"""A policy, an alias or a change set is a part. What breaks is the whole that it belongs to."""
_QUEUE_URL = re.compile(r"https?://[\w.:-]+/\d{12}/[\w.-]+")  # any other stays whole, for the masker to know
_TYPED = re.compile(r"(?:table|alias|service/[\w-]+|function|cluster)[/:]([\w.-]+)")


@lru_cache(maxsize=4096)
def words(key: str) -> tuple[str, ...]:
    """dBInstanceIdentifier gives db, instance, identifier."""
    return tuple(word.lower() for word in _WORD.findall(key[:1].upper() + key[1:]))


def bare(name: str) -> str:
    """The name inside an ARN, a queue URL or a log group's path."""
    if name.startswith("arn:"):
        resource = name.split(":", 5)[-1]
        parts = re.split(r"[:/]+", resource.strip("/"))
        if parts[0] in ("loadbalancer", "listener", "listener-rule") and parts[2:]:
            return parts[2]
        if parts[0] == "secret":
            return re.sub(r"^secret:|-\w{6}$", "", resource)
        if parts[0] in ("service", "role", "user", "policy", "parameter", "log-group"):
            return parts[-1]
        return parts[0] if name.startswith("arn:aws:s3:") or not parts[1:] else parts[1]
    if typed := _TYPED.match(name):
        return typed[1]
    if name.startswith(("/aws/", "/hostedzone/")) or _QUEUE_URL.fullmatch(name):
        return name.rstrip("/").rpartition("/")[2]
    return name.removesuffix(".")


@lru_cache(maxsize=4096)
def is_name(path: tuple[str, ...]) -> bool:
    key = words(path[-1])
    if not key or _NOT_A_RESOURCE.intersection(word for part in path[:-1] for word in words(part)[-1:]):
        return False
    if "tag" in words(path[0]) or (key[0] in _NOT_A_RESOURCE and path[-1] != "environmentName"):
        return False
    return key[-1] in _NAMING_WORDS or path[-1].lower() in _BARE_KEYS


def learn_names(calls: Iterable[TrailRecord]) -> dict[str, str]:
    """The name of each id that some record gives beside it, in a Name tag, or on creating it."""
    names: dict[str, str] = {}
    for call in distinct_writes(calls):
        values = call.parameters + call.response
        given = dict(values)
        for path, value in values:
            name = path[-1].endswith("Id") and given.get((*path[:-1], path[-1][:-2] + "Name"))
            if name and _OPAQUE.fullmatch(value):
                names[value] = name
        tags = [name for (_, key), (path, name) in pairwise(values) if key == "Name" and path[-1] == "value"]
        tagged = ("resourceid", call.verb_and_noun[1].removesuffix("s").lower() + "id")
        names.update({value: tags[0] for path, value in values if tags and path[-1].lower() in tagged})
    return names


def mentions(call: TrailRecord) -> list[str]:
    """Names in descriptions, which are often all that says what a rule was for."""
    described = (
        value for path, value in call.parameters + call.response if path[-1].lower() == "description"
    )
    return [word for text in described for word in re.findall(r"[\w-]+", text) if _COMPOUND.fullmatch(word)]


def namesake(name: str) -> str:
    """What a group, role or policy is named after: orders-db for orders-db-sg."""
    return _ACCESSORY.sub("", name)


def resources(call: TrailRecord, known: dict[str, str]) -> tuple[str | None, tuple[str, ...]]:
    """What the call changed, and the other names in it."""
    noun = {word.removesuffix("s") for word in words(call.verb_and_noun[1])}

    def fitness(candidate: tuple[tuple[str, ...], str]) -> tuple[float, ...]:
        path, name = candidate
        subject = {word.removesuffix("s") for word in words(path[-1])} - _NAMING_WORDS
        whole = path[-1] in _WHOLES.get(call.service, ())
        about = bool(subject & noun) if subject else len(path) == 1 or bool(noun & set(words(path[-2])))
        nested = len(path) > 1 and bool(subject)
        return whole, about - nested * 0.5, not _OPAQUE.fullmatch(name), len(subject & noun), -len(path)

    requested = [
        (path, known.get(bare(value), bare(value))) for path, value in call.parameters if is_name(path)
    ]
    ranked = [name for _, name in sorted(requested, key=fitness, reverse=True)]
    listed = [known.get(name, name) for name in _listed(call)]
    names = list(dict.fromkeys(name for name in ranked + listed if name and len(name) <= 256))
    if not names:
        return None, ()
    return names[0], tuple(name for name in names[1:] if not name.isdigit())[:MAX_AFFECTED]


def _listed(call: TrailRecord) -> Iterator[str]:
    for path, value in leaves(call.payload.resources):
        if path[-1].lower() in ("arn", "resourcename", "name"):
            yield bare(value)

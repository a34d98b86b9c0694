"""Works out which resource a call changed, and which others it names, from the shape of its keys."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mcp_servers.changes.records import Call, leaves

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
_ID = re.compile(r"[a-z]+(-[a-z]+)?-[0-9a-z]{4,}")
_SETTLED_OWNERS = ("roleName", "userName", "groupName")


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
        if parts[0] in ("service", "role", "user", "policy", "parameter", "log-group"):
            return parts[-1]
        return parts[0] if name.startswith("arn:aws:s3:") or not parts[1:] else parts[1]
    if name.startswith(("https://", "/aws/", "/hostedzone/")):
        return name.rstrip("/").rpartition("/")[2]
    return name.removesuffix(".")


def is_name(path: tuple[str, ...]) -> bool:
    key = words(path[-1])
    if not key or _NOT_A_RESOURCE.intersection(word for part in path[:-1] for word in words(part)[-1:]):
        return False
    if "tag" in words(path[0]) or key[0] in _NOT_A_RESOURCE:
        return False
    return key[-1] in _NAMING_WORDS or path[-1].lower() in _BARE_KEYS or key == ("task", "definition")


def learn_names(calls: Iterable[Call]) -> dict[str, str]:
    """The name of each id that some record gives beside it, or in a Name tag."""
    names: dict[str, str] = {}
    for call in calls:
        if call.service != "ec2" or not call.writes:  # elsewhere, resources go by name already
            continue
        values = [*call.parameters, *leaves(call.record.get("responseElements"))]
        given = {path: value for path, value in values}
        for path, value in values:
            if path[-1].endswith("Id") and (name := given.get((*path[:-1], path[-1][:-2] + "Name"))):
                names[value] = name
        for (_, key), (path, name) in zip(values, values[1:], strict=False):
            if key == "Name" and path[-1] == "value":
                own = call.verb_and_noun[1].removesuffix("s").lower()
                tagged = ("resourceid", f"{own}id")
                names.update({value: name for path, value in values if path[-1].lower() in tagged})
    return names


def resources(call: Call, known: dict[str, str]) -> tuple[str | None, tuple[str, ...]]:
    """What the call changed, and the other names in it."""
    noun = {word.removesuffix("s") for word in words(call.verb_and_noun[1])}

    def fitness(candidate: tuple[tuple[str, ...], str]) -> tuple[float, ...]:
        path, name = candidate
        subject = {word.removesuffix("s") for word in words(path[-1])} - _NAMING_WORDS
        # A policy is changed on the role that holds it, and a DNS record under its own name.
        holder = call.service == "iam" and path[-1] in _SETTLED_OWNERS
        about = bool(subject & noun) if subject else len(path) == 1 or bool(noun & set(words(path[-2])))
        nested = len(path) > 1 and bool(subject)
        return holder, about - nested * 0.5, not _OPAQUE.fullmatch(name), len(subject & noun), -len(path)

    requested = [
        (path, known.get(bare(value), bare(value))) for path, value in call.parameters if is_name(path)
    ]
    ranked = [name for _, name in sorted(requested, key=fitness, reverse=True)]
    listed = [known.get(name, name) for name in _listed(call)]
    names = list(dict.fromkeys(name for name in ranked + listed if name and len(name) <= 256))
    if not names:
        return None, ()
    return names[0], tuple(names[1 : MAX_AFFECTED + 1])


def _listed(call: Call) -> Iterator[str]:
    for path, value in leaves(call.record.get("resources")):
        if path[-1].lower() in ("arn", "resourcename", "name"):
            yield bare(value)

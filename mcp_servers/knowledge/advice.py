"""Fills the catalogue's explanations and steps with an incident's values, which are untrusted."""

import re
import shlex
from collections.abc import Iterator, Mapping

from mcp_servers.evidence.findings import Advice

_PLACEHOLDER = re.compile(r"(?<![{%$])\{([a-z_]+)\}")
_OPTIONAL = re.compile(r"\[([^\[\]]*\{[a-z_]+\}[^\[\]]*)\]")
_LONGEST_VALUE = 160


def worded(template: str, values: Mapping[str, str]) -> str:
    """A part in brackets goes if one of its values is unknown."""
    text = _OPTIONAL.sub(lambda part: part[1] if _is_known(part[1], values) else "", template)
    return _PLACEHOLDER.sub(
        lambda name: " ".join(values.get(name[1], f"the {name[1]}")[:_LONGEST_VALUE].split()), text
    )


def command(template: str, values: Mapping[str, str]) -> str:
    """Each value is one shell word. Empty if one is unknown, or could be taken for an option."""
    usable = {
        name: value
        for name, value in values.items()
        if value.isprintable() and not value.startswith("-") and len(value) <= _LONGEST_VALUE
    }
    if not _is_known(template, usable):
        return ""
    return _PLACEHOLDER.sub(lambda name: shlex.quote(usable[name[1]]), template)


def advice(
    check: Mapping[str, str], mitigation: Mapping[str, str], values: Mapping[str, str]
) -> Iterator[Advice]:
    if check:
        text = worded(check["text"], values)
        yield Advice(kind="check", text=f"{text}.", command=command(check.get("command", ""), values))
    if mitigation:
        risk = f" Risk: {mitigation['risk']}." if mitigation.get("risk") else ""
        text = worded(f"{mitigation['text']}.{risk}", values)
        yield Advice(kind="mitigate", text=text, command=command(mitigation.get("command", ""), values))


def rolls_back(step: str) -> bool:
    """Whether a step undoes a change. Runbooks and users' entries say so only in words."""
    return bool(
        re.search(r"(?i)\broll(?:ing)? ?(?:\w+ ){0,2}back|\bundo\b|\brevert", step.partition(" Risk: ")[0])
    )


def _is_known(template: str, values: Mapping[str, str]) -> bool:
    return all(values.get(name) for name in _PLACEHOLDER.findall(template))

"""Splits a runbook into the parts that search weighs differently. Cheap, since it runs on every file."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from mcp_servers.sources import Artifact

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.{0,8000}?\n)\1[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^([\w-]+)[ \t]*[:=](.*(?:\n[ \t-].*)*)", re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]+(\S.*)|^(\S.*)\n={3,}[ \t]*$", re.MULTILINE)
_NAMING_FIELDS = ("alert", "alerts", "alertname", "alarm", "alarms", "aliases", "keywords", "symptoms")
_DESCRIBING_FIELDS = ("description", "summary", "tags", "service", "services", "component", "components")
_LEAD_LENGTH = 600


@dataclass(frozen=True, kw_only=True)
class Document:
    artifact: Artifact
    title: str
    names: str
    """The title, the file's name, and the alerts and keywords in its front matter."""
    lead: str
    """The opening prose, which says when the runbook applies."""
    tags: str
    body: str
    """The Markdown. Front matter is blanked, so that line numbers hold."""


def read_document(artifact: Artifact) -> Document:
    body = artifact.text().replace("\r\n", "\n").replace("\r", "\n")
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(body):
        fields = {name.lower(): value.strip().strip("\"'") for name, value in _FIELD.findall(front[2])}
        body = "\n" * front[0].count("\n") + body[front.end() :]
    opening = body[: body.find("```") if "```" in body else None].lstrip()[:4000]
    first = _HEADING.search(opening)
    heading = (first[2] or first[3]).strip("# \t") if first and first[1] in ("#", None) else ""
    stem = PurePath(artifact.name.removesuffix(".gz")).stem
    title = fields.get("title") or heading or stem.replace("_", " ").replace("-", " ")
    return Document(
        artifact=artifact,
        title=" ".join(title.split()),
        names=" ".join([title, heading, stem, *(fields.get(name, "") for name in _NAMING_FIELDS)]),
        lead=_HEADING.sub("", opening).strip()[:_LEAD_LENGTH],
        tags=" ".join(fields.get(name, "") for name in _DESCRIBING_FIELDS),
        body=body,
    )

"""Reads the steps of a runbook, each with its commands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from mcp_servers.bounds import clip
from mcp_servers.evidence import Step
from mcp_servers.masking import mask
from mcp_servers.runbooks.commands import block_commands, inline_commands
from mcp_servers.runbooks.document import ACTION_HEADING, BACKGROUND_HEADING

MAX_STEP_LENGTH = 400
MAX_COMMANDS = 10
MAX_COMMAND_LENGTH = 2000
MAX_PARSED_LENGTH = 200_000

_NUMBERED_HEADING = re.compile(r"(?i)(?:step )?\d{1,2}(?:[.:)]| -|$) ?(.*)")
_FOR_MACHINES = re.compile(r"(?i)^for (ai|llms?|agents)\b")
_UNWRITTEN = re.compile(r"(?i)\W*+(todo|tbd|n/a|none|\d++ \(\S+)?\W*+")
_WARNING = re.compile(r"(?i)\W*+(warning|caution|important|danger|do not|don't|never)\b")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")


@dataclass
class _Draft:
    text: str
    commands: list[str] = field(default_factory=list)
    listed: bool = False


@dataclass
class _Section:
    headings: tuple[str, ...]
    drafts: list[_Draft] = field(default_factory=list)

    @property
    def is_background(self) -> bool:
        """The innermost heading that says what kind of section this is decides."""
        if any(map(_FOR_MACHINES.match, self.headings)):
            return True
        for heading in reversed(self.headings):
            if ACTION_HEADING.search(heading) or _NUMBERED_HEADING.match(heading):
                return False
            if BACKGROUND_HEADING.search(heading):
                return True
        return False

    def steps(self) -> list[_Draft]:
        if self.headings and (numbered := _NUMBERED_HEADING.match(self.headings[-1])):
            texts = [numbered[1].rstrip("."), *(d.text for d in self.drafts if d.text != self.headings[-1])]
            commands = [command for draft in self.drafts for command in draft.commands]
            return [_Draft(f"{texts[0]}. {' '.join(texts[1:])}".lstrip(". ").rstrip(), commands)]
        if not any(draft.listed for draft in self.drafts):
            return self.drafts
        return [
            draft for draft in self.drafts if draft.listed or draft.commands or _WARNING.match(draft.text)
        ]


def read_steps(markdown: str, title: str) -> list[Step]:
    """What to do, in the runbook's order, leaving out what only describes the trouble."""
    sections = [
        section for section in _sections(markdown, title) if section.drafts and not section.is_background
    ]
    # What comes before the first section only introduces the runbook, where some section says what to do.
    told = any(ACTION_HEADING.search(h) or _NUMBERED_HEADING.match(h) for s in sections for h in s.headings)
    chosen = [
        s for s in sections if s.headings or (not told and any(d.listed or d.commands for d in s.drafts))
    ]
    chosen = chosen or sections
    return [_step(draft) for section in chosen for draft in section.steps()]


def _step(draft: _Draft) -> Step:
    # Half a command is dangerous to paste, so a long one is left to the runbook itself.
    whole = [command for command in draft.commands if len(command) <= MAX_COMMAND_LENGTH][:MAX_COMMANDS]
    note = " (More commands are in the runbook.)" if len(whole) < len(draft.commands) else ""
    return Step(text=clip(mask(_CHECKBOX.sub("", draft.text)), MAX_STEP_LENGTH) + note, commands=tuple(whole))


def _sections(markdown: str, title: str) -> list[_Section]:
    sections = [_Section(())]
    trail: dict[str, str] = {}
    for node in SyntaxTreeNode(MarkdownIt().parse(markdown[:MAX_PARSED_LENGTH])).children:
        drafts = sections[-1].drafts
        if node.type == "heading":
            trail = {tag: text for tag, text in trail.items() if tag < node.tag} | {node.tag: _text(node)}
            sections.append(_Section(tuple(text for text in trail.values() if not _same(text, title))))
        elif node.type.endswith("_list"):
            items = [_Draft(_text(item), list(_commands(item)), listed=True) for item in node.children]
            drafts += [item for item in items if item.commands or not _UNWRITTEN.fullmatch(item.text)]
        elif node.type in ("fence", "code_block"):
            if not drafts:
                drafts.append(_Draft(next(reversed(trail.values()), "Run:")))
            drafts[-1].commands += _commands(node)
        elif not _UNWRITTEN.fullmatch(text := _text(node)):
            drafts.append(_Draft(text, list(_commands(node))))
    return sections


def _same(heading: str, title: str) -> bool:
    return heading.replace(" ", "").lower() == title.replace(" ", "").lower()


def _text(block: SyntaxTreeNode) -> str:
    pieces: list[str] = []
    links = []
    for node in block.walk():
        if node.type in ("text", "code_inline") or (node.type == "html_inline" and node.content[1] != "!"):
            pieces.append(node.content)
        elif node.type in ("softbreak", "hardbreak", "paragraph"):
            pieces.append(" ")
        elif node.type == "list_item" and node.previous_sibling and node is not block:
            pieces.append("" if pieces and pieces[-1].endswith((".", ";", ",")) else ";")
        elif node.type == "link" and node.markup != "autolink" and "://" in str(node.attrs["href"]):
            links.append(f" ({node.attrs['href']})")
    return " ".join("".join(pieces + links[:1]).split())


def _commands(block: SyntaxTreeNode) -> Iterator[str]:
    for node in block.walk():
        if node.type == "code_inline":
            yield from inline_commands(node.content)
        elif node.type in ("fence", "code_block"):
            yield from block_commands(node.content, node.info.strip().partition(" ")[0].lower())

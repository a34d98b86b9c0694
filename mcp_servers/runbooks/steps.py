"""Reads the steps of a runbook, each with its commands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from mcp_servers.bounds import clip
from mcp_servers.evidence import Step
from mcp_servers.masking import mask

MAX_STEP_LENGTH = 400
MAX_COMMANDS = 6
MAX_COMMAND_LENGTH = 1000
MAX_PARSED_LENGTH = 200_000

_ACTION = re.compile(
    r"(?i)\b(steps?|playbook|procedure|mitigat|remediat|resol|fix|recover|action|respon|diagnos|triage|troubleshoot"
    r"|investigat|check|what to do|how to|solution|workaround|roll ?back|verif)"
)
_BACKGROUND = re.compile(
    r"(?i)\b(meaning|impact|overview|summary|background|description|symptoms?|signs|when to use|references?|links"
    r"|see also|related|further reading|contents|history|owners?|contacts?|about)\b"
)
_PROGRAM = re.compile(r"(\$ |sudo )?(\./)?[a-z][\w./-]* +[^\s=<>!]")
_SHELLS = {
    "",
    "bash",
    "sh",
    "shell",
    "zsh",
    "console",
    "shell-session",
    "terminal",
    "sql",
    "promql",
    "powershell",
}
_NOT_COMMANDS = {
    "yaml",
    "yml",
    "json",
    "text",
    "txt",
    "log",
    "output",
    "ini",
    "toml",
    "xml",
    "mermaid",
    "diff",
}


@dataclass
class _Draft:
    text: str
    commands: list[str] = field(default_factory=list)
    listed: bool = False


@dataclass
class _Section:
    headings: tuple[str, ...]
    drafts: list[_Draft] = field(default_factory=list)

    def is_under(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(heading) for heading in self.headings)


def read_steps(markdown: str) -> list[Step]:
    """What to do, in the runbook's order, leaving out what only describes the trouble."""
    sections = [section for section in _sections(markdown) if section.drafts]
    chosen = [s for s in sections if s.is_under(_ACTION) or (s.headings and not s.is_under(_BACKGROUND))]
    chosen = chosen or [section for section in sections if not section.is_under(_BACKGROUND)]
    drafts = []
    for section in chosen:
        doable = [draft for draft in section.drafts if draft.listed or draft.commands]
        drafts += doable or section.drafts
    return [
        Step(
            text=clip(mask(draft.text), MAX_STEP_LENGTH),
            # Half a command is dangerous to paste, so a long one is left to the runbook itself.
            commands=tuple(c for c in dict.fromkeys(draft.commands) if len(c) <= MAX_COMMAND_LENGTH)[
                :MAX_COMMANDS
            ],
        )
        for draft in drafts
    ]


def _sections(markdown: str) -> list[_Section]:
    sections = [_Section(())]
    trail: dict[str, str] = {}
    for node in SyntaxTreeNode(MarkdownIt().parse(markdown[:MAX_PARSED_LENGTH])).children:
        drafts = sections[-1].drafts
        if node.type == "heading":
            trail = {tag: text for tag, text in trail.items() if tag < node.tag} | {node.tag: _text(node)}
            sections.append(_Section(tuple(text for tag, text in trail.items() if tag != "h1")))
        elif node.type.endswith("_list"):
            drafts += [_Draft(_text(item), list(_commands(item)), listed=True) for item in node.children]
        elif node.type in ("fence", "code_block"):
            if not drafts:
                drafts.append(_Draft(next(reversed(trail.values()), "Run:")))
            drafts[-1].commands += _commands(node)
        elif text := _text(node):
            drafts.append(_Draft(text, list(_commands(node))))
    return sections


def _text(block: SyntaxTreeNode) -> str:
    pieces = []
    for node in block.walk():
        if node.type in ("text", "code_inline", "html_inline"):
            pieces.append(node.content)
        elif node.type in ("softbreak", "hardbreak", "paragraph"):
            pieces.append(" ")
    return " ".join("".join(pieces).split())


def _commands(block: SyntaxTreeNode) -> Iterator[str]:
    for node in block.walk():
        if node.type == "code_inline" and _PROGRAM.match(node.content):
            yield node.content.removeprefix("$ ")
        elif node.type in ("fence", "code_block") and node.info.strip().lower() not in _NOT_COMMANDS:
            lines = [line.strip() for line in node.content.replace("\\\n", " ").split("\n")]
            prompted = [line[2:] for line in lines if line.startswith("$ ")]
            yield from prompted or (line for line in lines if line and not line.startswith("#"))

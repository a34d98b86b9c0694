"""The report for a ticket or a wiki."""

from agents.state import State
from sre_tui.formats import outline
from sre_tui.formats.inert import markdown_block, markdown_prose
from sre_tui.formats.outline import Section


def render(state: State) -> str:
    return document(state, state.title, outline.full_report(state))


def document(state: State, title: str, sections: list[Section]) -> str:
    verdict = f"**{outline.headline(state)}**: {markdown_prose(outline.setting(state))}"
    head = f"# {markdown_prose(title)}\n\n{verdict}"
    return "\n\n".join([head, *(_section(section) for section in sections if section.items)])


def _section(section: Section) -> str:
    lines = [f"## {markdown_prose(section.title)}", ""] if section.title else []
    for number, item in enumerate(section.items, 1):
        marker = f"{number}. " if section.numbered else "- "
        label = f"**{markdown_prose(item.label)}** " if item.label else ""
        lines.append(f"{marker}{label}{markdown_prose(item.cited_text)}")
        blocks = [
            *(markdown_block(item.quote, "text") if item.quote else ()),
            *(markdown_block("\n".join(item.commands), "sh") if item.commands else ()),
        ]
        lines += [" " * len(marker) + line for line in blocks]
    return "\n".join(lines)

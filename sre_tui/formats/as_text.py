"""The report for a terminal's scrollback. Lines are not wrapped, so that they can be searched and copied."""

from agents.state import State
from sre_tui.formats import outline
from sre_tui.formats.outline import Section


def render(state: State) -> str:
    return _document(state, outline.full_report(state))


def summary(state: State) -> str:
    """The answer alone."""
    return _document(state, outline.answer(state))


def _document(state: State, sections: list[Section]) -> str:
    head = f"{outline.headline(state)}: {' '.join(state.title.split())}\n{outline.setting(state)}"
    return "\n\n".join([head, *(_section(section) for section in sections if section.items)])


def _section(section: Section) -> str:
    lines = [section.title] if section.title else []
    indent = "  " if section.title else ""
    for number, item in enumerate(section.items, 1):
        marker = f"{number}. " if section.numbered else ""
        label = f"{item.label}  " if item.label else ""
        lines.append(f"{indent}{marker}{label}{item.cited_text}".rstrip())
        lines += [f"{indent}    | {line}" for line in item.quote.splitlines()]
        lines += [f"{indent}    $ " + f"\n{indent}      ".join(c.splitlines()) for c in item.commands]
    return "\n".join(lines)

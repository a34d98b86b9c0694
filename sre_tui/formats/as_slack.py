"""The answer as a Slack message, in mrkdwn. It is short: the evidence is named, not quoted."""

from agents.state import State
from sre_tui.formats import outline
from sre_tui.formats.inert import slack_code, slack_prose
from sre_tui.formats.outline import Section


def render(state: State) -> str:
    body = [*outline.answer(state), *outline.next_steps(state)[:1], outline.conversation(state)]
    sections = [*body, outline.evidence(state, body, in_full=False), outline.sources(state)]
    head = f"*{outline.headline(state)}*: {slack_prose(state.title)}\n{slack_prose(outline.setting(state))}"
    return "\n\n".join([head, *(_section(section) for section in sections if section.items)])


def _section(section: Section) -> str:
    lines = [f"*{slack_prose(section.title)}*"] if section.title else []
    for number, item in enumerate(section.items, 1):
        marker = f"{number}." if section.numbered else "•"
        label = f"*{slack_prose(item.label)}* " if item.label else ""
        lines.append(f"{marker} {label}{slack_prose(item.cited_text)}")
        lines += [f"    {slack_code(line)}" for command in item.commands for line in command.splitlines()]
    return "\n".join(lines)

"""Orders that are typed as questions, and the search of the logs."""

import re

from agents.engine.events import Answered
from agents.engine.gate import Gate
from agents.engine.session import Steer
from agents.engine.steering import Steering
from agents.team import AgentSpec, Team
from mcp_servers.evidence.bounds import clip

_ORDERS = {
    "focus": r"(?:focus|zoom in|concentrate)(?: on)? (?:the )?(\S+)(?: service)?",
    "rule_out": r"(?:rule out|ignore|exclude|it(?:'s| is) not) (?:the )?(\S+)(?: service)?|rule (\S+) out",
    "window": r"(?:window|since|(?:look at )?(?:the )?last) (\d\S*(?: to \S+)?)",
    "sweep": r"(?:sweep|look|check) again()|(?:sweep|refresh)()",
    "search": (
        r"(?:search|grep|find(?! (?:out|the|me|wh\w+)\b))(?: (?:the "
        r")?logs)?(?: for)? (.+?)(?: in (?:the )?logs)?"
    ),
}


def read_order(text: str) -> Steer | None:
    """Steering that was typed as a question, such as "rule out checkout"."""
    plain = " ".join(text.split()).rstrip(".!")
    for action, pattern in _ORDERS.items():
        if match := re.fullmatch(f"(?:please )?(?:{pattern})", plain, re.IGNORECASE):
            subject = match[match.lastindex or 1].strip("\"'`")
            return Steer(action=action, text=subject)  # type: ignore[arg-type]
    return None


async def search_logs(gate: Gate, team: Team, steering: Steering, text: str) -> Answered:
    if (reader := _specialist_of(team, "logs")) is None:
        return Answered(agent="orchestrator", text="No specialist that reads logs is switched on.", by="code")
    reply = await gate.call(reader, "logs", "search_logs", {"text": text, **steering.arguments()})
    if reply.evidence:
        hits = (f"{e.finding.component}: {clip(e.finding.summary, 200)} [{e.id}]" for e in reply.evidence[:3])
        answer = "\n".join((f'Found "{text}". Read {reply.result.read}.', *hits))
    elif reply.result.problems:
        answer = f'Could not search all logs for "{text}": {reply.result.problems[0].detail}'
    else:
        answer = f'No line holds "{text}". Read {reply.result.read}.'
    return Answered(
        agent=reader.id, text=answer, citations=tuple(entry.id for entry in reply.evidence), by="code"
    )


def _specialist_of(team: Team, server: str) -> AgentSpec | None:
    return next((agent for agent in team.specialists if server in agent.servers), None)

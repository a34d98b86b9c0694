"""The report for a terminal's scrollback."""

from agents.state import State


def render(state: State) -> str:
    lines = [state.title]
    for rank, cause in enumerate(state.diagnosis.causes if state.diagnosis else (), 1):
        cited = " ".join(f"[{citation}]" for citation in cause.citations)
        lines.append(f"{rank} {cause.component}  {cause.confidence}  {cause.summary} {cited}")
    lines += [f"[Partial] {gap.agent}: {gap.detail} {gap.fix}" for gap in state.gaps]
    return "\n".join(lines)

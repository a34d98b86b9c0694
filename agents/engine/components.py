"""The components that an investigation has met, under any of their names."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from agents.engine.events import Diagnosed, Event, EvidenceFound, ToolFinished


@dataclass(frozen=True)
class Components:
    names: dict[str, str]
    """From a name or alias in lower case to the component."""
    witnesses: frozenset[str] = frozenset()

    @classmethod
    def of(cls, history: Iterable[Event]) -> "Components":
        found: list[str | None] = []
        aliases: dict[str, str] = {}
        witnesses: set[str] = set()
        for event in history:
            match body := event.body:
                case EvidenceFound():
                    finding = body.evidence.finding
                    found += [finding.component, *finding.blames, *finding.affects]
                case Diagnosed():
                    found += [cause.component for cause in body.diagnosis.causes]
                case ToolFinished() if system := body.result.system:
                    found += (*system.components, *system.silent)
                    found += [name for pair in (*system.calls, *system.runs_on) for name in pair]
                    aliases |= {alias.lower(): name for alias, name in system.aliases.items()}
                    witnesses.update(system.witnesses)
        return cls({name.lower(): name for name in found if name} | aliases, frozenset(witnesses))

    def resolve(self, text: str) -> str:
        """The component that the engineer means. Raise ValueError with a message for them."""
        wanted = text.strip().lower()
        if wanted in self.names:
            return self.names[wanted]
        everything = sorted(set(self.names.values()))
        holding = [name for name in everything if wanted and wanted in name.lower()]
        if len(holding) == 1:
            return holding[0]
        near = holding or get_close_matches(wanted, everything) or everything
        hint = f"; try {', '.join(near[:5])}" if near else ""
        raise ValueError(f'no component is named "{text}"{hint}')

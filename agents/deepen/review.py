"""Sorts a model's answer into the claims that hold and those that do not."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from agents.claims import Checker, Claim, split_claims
from agents.components import Components
from agents.deepen.digest import PROPOSERS
from agents.deepen.revision import Revision
from agents.desk import Desk
from agents.report import Diagnosis
from agents.team import AgentSpec
from mcp_servers.bounds import clip

_MAX_CLAIMS = 30
_ALIKE = 0.6
_REPAIRS_ASKED = 8


@dataclass(frozen=True)
class Review:
    held: list[Claim]
    failed: dict[Claim, str]
    diagnosis: Diagnosis
    """As the claims that hold leave it."""

    @property
    def text(self) -> str:
        return " ".join(claim.cited for claim in self.held)

    @property
    def citations(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(cited for claim in self.held for cited in claim.citations))

    def repair_request(self) -> str:
        failures = [f'- "{clip(claim.written, 200)}": {problem}' for claim, problem in self.failed.items()]
        request = (
            "These sentences failed the check. Write only them again, corrected and cited, or drop them."
        )
        return "\n".join([request, *failures[:_REPAIRS_ASKED]])


def review(desk: Desk, agent: AgentSpec, text: str, earlier: Review | None = None) -> Review:
    """With `earlier`, the text is its repair. A claim that was not rewritten stays failed."""
    claims = split_claims(text)[:_MAX_CLAIMS]
    if earlier:
        dropped = [old for old in earlier.failed if not any(_is_rewrite(old, new) for new in claims)]
        claims = list({claim.cited: claim for claim in (*earlier.held, *claims, *dropped)}.values())
    state, components = desk.stream.state, Components.of(desk.stream.history)
    diagnosis = state.diagnosis or Diagnosis(status="inconclusive")
    checker = Checker(state.evidence, components, desk.request.alert, diagnosis.causes)
    may_change = agent.output_kind in PROPOSERS
    revision = Revision(diagnosis, state.evidence, components, desk.steering.ruled_out, may_change)
    problems = {claim: checker.problem(claim) or revision.take(claim) for claim in claims}
    held = [claim for claim, problem in problems.items() if not problem]
    return Review(
        held, {claim: problem for claim, problem in problems.items() if problem}, revision.diagnosis
    )


def _is_rewrite(old: Claim, new: Claim) -> bool:
    return SequenceMatcher(None, old.body.split(), new.body.split()).ratio() >= _ALIKE

"""The registry of agents, read from YAML. The sweep, the model's stages and the panes follow it."""

from agents.team.roster import Team, assemble, built_in
from agents.team.spec import ORCHESTRATOR, SWEEP, AgentSpec

__all__ = ["ORCHESTRATOR", "SWEEP", "AgentSpec", "Team", "assemble", "built_in"]

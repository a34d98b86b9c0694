"""From the specialists' findings to causes, a status and a timeline."""

from agents.ranking.case import Case
from agents.ranking.verdict import diagnose

__all__ = ["Case", "diagnose"]

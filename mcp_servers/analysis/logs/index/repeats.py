"""Error lines that repeat the status of a request which has a line of its own."""

import re
from collections.abc import Sequence

import numpy as np

from mcp_servers.analysis.logs.parse.shapes import Flags, Floats

_REQUEST_LINE = re.compile(r"\b[A-Z]{3,7} (?:/|https?:|<\*>)")
_AS_MANY = 0.8


def repeats(kinds: Sequence[tuple[str, int]], counts: Floats) -> Flags:
    """Of one component's kinds of line, each a text and a status. These count a failure twice."""
    usual = {text for text, status in kinds if status < 400}
    is_request = np.array([text in usual or bool(_REQUEST_LINE.search(text)) for text, _ in kinds], bool)
    classes, found = np.array([status // 100 for _, status in kinds]), np.zeros(len(kinds), bool)
    for failed in (classes == 4, classes == 5):
        # Some servers word a failed request differently, and log it only once.
        if counts[failed & is_request].sum() >= _AS_MANY * counts[failed & ~is_request].max(initial=0):
            found |= failed & ~is_request
    return found

"""A template that behaves unusually, before it is made a finding."""

from typing import NamedTuple

import numpy as np


class Oddity(NamedTuple):
    kind: str
    series: int
    strength: float
    position: int
    time: float | None
    events: int
    lead_in: str
    normal_rate: float | None = None


def strongest(scores: np.ndarray) -> list[int]:
    """The indexes of the positive scores, highest first, and no more than are worth a closer look."""
    positive = np.flatnonzero(scores > 0)
    return list(positive[np.argsort(-scores[positive], kind="stable")][:2000].tolist())

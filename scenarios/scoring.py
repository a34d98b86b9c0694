"""Finds labelled cases and scores answers against their labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from agents.report import Cause, Confidence
from mcp_servers.evidence import InputError
from scenarios import catalog
from scenarios.labels import SUFFIX, Label, labels_beside, read_labels

Part = Literal["all", "working", "held-out"]


@dataclass(frozen=True)
class Case:
    set: str
    name: str
    folder: Path
    label: Label


@dataclass(frozen=True)
class Tally:
    right: int
    of: int

    @classmethod
    def count(cls, results: Iterable[bool]) -> "Tally":
        counted = list(results)
        return cls(sum(counted), len(counted))

    @property
    def share(self) -> float | None:
        return self.right / self.of if self.of else None


@dataclass(frozen=True)
class Answer:
    label: Label
    causes: tuple[Cause, ...] | None
    """None when there was no report, which is wrong even where no cause is right."""

    def right_within(self, places: int) -> bool:
        if self.causes is None or self.label.component is None:
            return self.causes == ()
        return any(cause.component == self.label.component for cause in self.causes[:places])

    @property
    def explained(self) -> bool:
        if not (self.causes and self.label.mechanism and self.right_within(1)):
            return False
        return re.search(self.label.mechanism, self.causes[0].summary, re.IGNORECASE) is not None


@dataclass(frozen=True, kw_only=True)
class Score:
    top1: Tally
    top3: Tally
    explained: Tally
    """Of the cases whose label names a mechanism."""
    precision: dict[Confidence, Tally]
    """Of the first causes given with each confidence."""


def score(answers: Sequence[Answer]) -> Score:
    return Score(
        top1=Tally.count(answer.right_within(1) for answer in answers),
        top3=Tally.count(answer.right_within(3) for answer in answers),
        explained=Tally.count(answer.explained for answer in answers if answer.label.mechanism),
        precision={
            level: Tally.count(
                a.right_within(1) for a in answers if a.causes and a.causes[0].confidence == level
            )
            for level in get_args(Confidence)
        },
    )


def scenario_cases() -> list[Case]:
    bundled = catalog.bundled()
    return [
        Case("scenarios" if name in bundled else "saved", name, catalog.load(name).folder, label)
        for name, label in catalog.labels().items()
    ]


def cases_under(folder: Path) -> list[Case]:
    """The cases of the sets in a folder, or of the one set that it is. A label may lack its case."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    folder = folder.resolve()
    files = sorted(folder.glob(f"*{SUFFIX}")) or [labels_beside(folder)]
    if not files[0].exists():
        raise InputError(f"{folder} has no SET{SUFFIX} in it, and no {files[0].name} beside it.")
    cases = []
    for file in files:
        name = file.name.removesuffix(SUFFIX)
        cases += [
            Case(name, case, file.parent / name / case, label) for case, label in read_labels(file).items()
        ]
    return cases


def select(cases: Sequence[Case], sets: Sequence[str], part: Part) -> list[Case]:
    """Held out is every third case of a set, in name order."""
    known = list(dict.fromkeys(case.set for case in cases))
    if unknown := [name for name in sets if name not in known]:
        raise InputError(f"No set is named {unknown[0]!r}. There are: {', '.join(known)}.")
    return [
        case
        for name in known
        if name in sets or not sets
        for index, case in enumerate(sorted((c for c in cases if c.set == name), key=lambda c: c.name))
        if part == "all" or (index % 3 == 2) == (part == "held-out")
    ]

"""Seeded true and corrupted claims about real ledger entries. It shares no code with the checker."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from random import Random

from agents.report import Evidence

_NUMBER = r"\d[\d,]*(?:\.\d+)?"
_CHANGE = re.compile(rf"(rose|fell) from ({_NUMBER})( ?(?:%|ms|s))? to ({_NUMBER})(?(3)\3)(?!\w)")
_SERIES = re.compile(r"\((\S+)\)\.$|^(\S+) (?:rose|fell)")
_QUOTABLE = re.compile(r"\b[A-Za-z]{2,}(?: [A-Za-z]{2,}){2,5}\b")
_CONVERSIONS = {"s": ("ms", 1000), "ms": ("seconds", 0.001), "%": ("percent", 1)}
_WRONG_UNITS = {"s": ("ms", "minutes", "%"), "ms": ("s", "%"), "%": ("ms", "MB"), "": ("GB", "ms", "hours")}
_VERBS = {
    "rose": ("rose", "climbed", "jumped", "increased", "went up"),
    "fell": ("fell", "dropped", "declined"),
}
_INVENTIONS = (
    "because its disk is full",
    "after an attacker deleted its tables",
    "because its TLS certificate expired",
    "since Cassandra lost quorum",
    "because of a deadlock in billing-db",
)

_CHANGE_FORMS = (
    "{series} on {component} {verb} from {low} to {high}",
    "At {time}, {component}'s {series} {verb} to {high}",
    "{component} saw {series} go from {low} to {high}, starting at {time}",
    "The {series} of {component} has been at {high} since {time}, against a usual {low}",
    "Metrics show a marked shift for {component}: {series} {verb} to {high} at {time}",
)
_COUNT_FORMS = (
    '{component} logged "{quotation}" {count} times',
    'Since {time}, {component} has written {count} lines that say "{quotation}"',
    'The message "{quotation}" first appeared in the logs of {component} at {time}',
    "There are {count} occurrences of `{quotation}` from {component}, beginning at {time}",
    "{component} keeps emitting “{quotation}”, with {count} matching entries so far",
)
_OTHER_FORMS = ("{component}: {summary}", 'The evidence for {component} reads "{quotation}"')


@dataclass(frozen=True)
class Sample:
    kind: str
    text: str
    case: int


@dataclass(frozen=True)
class _Amount:
    value: float
    unit: str
    places: int
    hedge: str = ""

    def __str__(self) -> str:
        gap = "" if self.unit in ("", "%") else " "
        return f"{self.hedge}{self.value:,.{self.places}f}{gap}{self.unit}"


@dataclass(frozen=True)
class _Draft:
    form: str
    slots: dict[str, object]
    entry: Evidence
    ledger: Sequence[Evidence]

    def with_slot(self, name: str, value: object) -> "_Draft":
        return replace(self, slots=self.slots | {name: value})

    def uses(self, *names: str) -> list[str]:
        return [name for name in names if f"{{{name}}}" in self.form]

    @property
    def source(self) -> str:
        return f"{self.entry.finding.summary} {self.entry.finding.excerpt} {self.entry.finding.count}"

    def __str__(self) -> str:
        return f"{self.form.format(**self.slots).rstrip('.')} [{self.slots['id']}]."


Edit = Callable[[_Draft, Random], _Draft | None]


def make_samples(
    ledgers: Sequence[Sequence[Evidence]], size: int, seed: int
) -> tuple[list[Sample], list[Sample]]:
    random = Random(seed)
    true = _samples(ledgers, (_paraphrase, _rounding, _unit_change), random)
    edits = _near_miss, _other_component, _wrong_unit, _wrong_time, _wrong_citation, _misquotation
    corrupted = _samples(ledgers, (*edits, _reversal, _invention), random)
    return [next(true) for _ in range(size)], [next(corrupted) for _ in range(size)]


def _samples(
    ledgers: Sequence[Sequence[Evidence]], edits: Sequence[Edit], random: Random
) -> Iterator[Sample]:
    while True:
        for edit in edits:
            for _ in range(1000):
                case = random.randrange(len(ledgers))
                draft = _draft(random.choice(ledgers[case]), ledgers[case], random)
                if draft and (edited := edit(draft, random)):
                    yield Sample(edit.__name__.strip("_").replace("_", " "), str(edited), case)
                    break


def _draft(entry: Evidence, ledger: Sequence[Evidence], random: Random) -> _Draft | None:
    finding = entry.finding
    quotations = _QUOTABLE.findall(finding.excerpt)
    slots: dict[str, object] = {"id": entry.id, "component": finding.component, "summary": finding.summary}
    if finding.time:
        slots["time"] = finding.time.strftime(random.choice(("%H:%M:%S", "%H:%M UTC", "%Y-%m-%dT%H:%M:%SZ")))
    if quotations:
        slots["quotation"] = random.choice(quotations)
    change, series = _CHANGE.search(finding.summary), _SERIES.search(finding.summary)
    forms: Sequence[str] = _OTHER_FORMS
    if change and series:
        unit, forms = (change[3] or "").strip(), _CHANGE_FORMS
        slots |= {"series": series[1] or series[2], "verb": random.choice(_VERBS[change[1]])}
        slots |= {"low": _amount(change[2], unit), "high": _amount(change[4], unit)}
    elif finding.count and finding.count > 1 and quotations:
        slots["count"], forms = _Amount(finding.count, "", 0), _COUNT_FORMS
    form = random.choice(forms)
    whole = finding.component and all(name in slots for name in re.findall(r"{(\w+)}", form))
    return _Draft(form, slots, entry, ledger) if whole else None


def _amount(text: str, unit: str) -> _Amount:
    return _Amount(float(text.replace(",", "")), unit, len(text.partition(".")[2]))


def _some_amount(draft: _Draft, random: Random) -> tuple[str, _Amount | None]:
    name = random.choice(draft.uses("low", "high", "count") or [""])
    amount = draft.slots.get(name)
    return name, amount if isinstance(amount, _Amount) and amount.value else None


def _paraphrase(draft: _Draft, random: Random) -> _Draft:
    return draft


def _rounding(draft: _Draft, random: Random) -> _Draft | None:
    name, amount = _some_amount(draft, random)
    if not amount or (value := float(f"{amount.value:.2g}")) == amount.value:
        return None
    places = len(f"{value:.10f}".rstrip("0").partition(".")[2])
    hedge = random.choice(("about ", "roughly ", "~")) if value >= 100 else ""
    return draft.with_slot(name, _Amount(value, amount.unit, places, hedge))


def _unit_change(draft: _Draft, random: Random) -> _Draft | None:
    name, amount = _some_amount(draft, random)
    if not amount or not amount.unit:
        return None
    unit, scale = _CONVERSIONS[amount.unit]
    places = max(amount.places + {1000: -3, 0.001: 3, 1: 0}[scale], 0)
    return draft.with_slot(name, _Amount(amount.value * scale, unit, places))


def _near_miss(draft: _Draft, random: Random) -> _Draft | None:
    """Off by one in the last place, or by up to a tenth, and no rounding of any number in the entry."""
    name, amount = _some_amount(draft, random)
    if not amount:
        return None
    step = random.choice((10**-amount.places, amount.value * random.uniform(0.02, 0.1)))
    value = round(amount.value + step * random.choice((-1, 1)), amount.places)
    known = {round(float(n.replace(",", "")), amount.places) for n in re.findall(_NUMBER, draft.source)}
    return None if value in known else draft.with_slot(name, replace(amount, value=value))


def _other_component(draft: _Draft, random: Random) -> _Draft | None:
    other = random.choice(draft.ledger).finding.component
    same = other == draft.entry.finding.component
    return draft.with_slot("component", other) if other and not same else None


def _wrong_unit(draft: _Draft, random: Random) -> _Draft | None:
    name, amount = _some_amount(draft, random)
    if not amount or name == "count":
        return None
    return draft.with_slot(name, replace(amount, unit=random.choice(_WRONG_UNITS[amount.unit])))


def _wrong_time(draft: _Draft, random: Random) -> _Draft | None:
    if not draft.uses("time") or not draft.entry.finding.time:
        return None
    seconds = random.choice((7, 120, 300, 1500, 3600)) * random.choice((-1, 1))
    moment = draft.entry.finding.time + timedelta(seconds=seconds)
    written = f"{moment:%H:%M:%S}" if abs(seconds) < 60 else f"{moment:%H:%M}"
    return draft.with_slot("time", written)


def _wrong_citation(draft: _Draft, random: Random) -> _Draft | None:
    other, own = random.choice(draft.ledger), draft.entry.finding
    if random.random() < 0.1:
        return draft.with_slot("id", "E9999")
    # Two lines of one component can both bear out a claim that gives no count.
    also_true = other.finding.component == own.component and (
        other.finding.summary == own.summary or str(draft.slots.get("quotation")) in other.finding.excerpt
    )
    return None if also_true else draft.with_slot("id", other.id)


def _misquotation(draft: _Draft, random: Random) -> _Draft | None:
    if not draft.uses("quotation"):
        return None
    words = str(draft.slots["quotation"]).split()
    place = random.randrange(1, len(words) - 1)
    words[place : place + 1] = random.choice(([], ["not", words[place]], ["request"], [f"{words[place]}s"]))
    quotation = " ".join(words)
    return None if quotation.lower() in draft.source.lower() else draft.with_slot("quotation", quotation)


def _reversal(draft: _Draft, random: Random) -> _Draft | None:
    if "from {low} to {high}" not in draft.form:
        return None
    return draft.with_slot("low", draft.slots["high"]).with_slot("high", draft.slots["low"])


def _invention(draft: _Draft, random: Random) -> _Draft | None:
    return (
        None if draft.uses("summary") else replace(draft, form=f"{draft.form} {random.choice(_INVENTIONS)}")
    )

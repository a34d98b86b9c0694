"""The ways logs spell a time, and where its parts stand in a line."""

import re
from functools import cache
from typing import NamedTuple

from mcp_servers.analysis.logs.parse.shapes import Line, Place

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# How months begin in French, German, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Polish,
# Turkish and Russian, where that is not as in English.
_FOREIGN_MONTHS = (
    "jän ene gen sty oca янв", "fév fev lut şub фев", "mär mrz mrt maa мар", "avr abr kwi nis апр",
    "mai mag mei maj мая май", "juin giu cze haz июн", "juil lug lip tem июл", "aoû aou ago sie ağu авг",
    "set wrz eyl сен", "okt out ott paź eki окт", "lis kas ноя", "déc dez dic des gru ara дек",
)  # fmt: skip
_MONTH_NUMBERS = {
    start: number
    for number, names in enumerate(zip(_MONTHS, _FOREIGN_MONTHS, strict=True), 1)
    for start in " ".join(names).split()
}
# Hours east of UTC. Names with several meanings, such as CST and IST, are left to the stated zone.
ZONES = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip

_FRACTION = r"(?:[.,](?P<fraction>\d{1,9}))?"
_ZONE = (
    rf"(?: ?(?:UTC|GMT)?(?P<sign>[+-])(?P<zone_hour>[01]\d)(?::?(?P<zone_minute>[0-5]\d))?(?![\d.])"
    rf"| ?(?P<zone>{'|'.join(ZONES)})\b)?"
)
# One line stands for all of its shape, so these take any digits. Each line's are checked when it is read.
_DIRECTIVES = {
    "Y": r"(?P<year>\d{4})",
    "y": r"(?P<year>\d\d)",
    "m": r"(?P<month>\d\d?)",
    "d": r"(?P<day>\d\d?)",
    "b": rf"(?P<month_name>(?i:{'|'.join(_MONTHS)}))[a-z]{{0,6}}",
    "B": r"(?P<month_name>[^\x00-@\[-`{-\x7f]{3,10})\.?",
    "a": r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}",
    "H": r"(?P<hour>\d\d?)",
    "I": r"(?P<hour>\d\d?)",
    "M": r"(?P<minute>\d\d)",
    "S": r"(?P<second>\d\d)",
    "f": r"(?P<fraction>\d{1,9})",
    "p": r"(?P<half>[AaPp])(?:[Mm]\b|\. ?[Mm]\.)",
    "s": r"(?P<epoch>1\d{9}(?:\d{3}){0,3})",
    "z": _ZONE,
    "Z": _ZONE,
    "%": "%",
}
_CLOCK = rf"%H:%M:%S{_FRACTION}(?:[ \u202f]?%p)?"
_SPELLINGS = (
    rf"(?:%a )?%Y[-/.]%m[-/.]%d(?:T| - |,? {{1,2}}|[_\t-])%H[:.]%M(?:[:.]%S{_FRACTION})?(?: ?%p)?%z",
    rf"%d[-/ ]%b[-/ ]%Y[:, ][: ]?{_CLOCK}%z",
    rf"%a, %d %b %Y {_CLOCK}%z",
    rf"(?:%a,? )?%b {{1,2}}%d,? %Y(?:,| @| at)? {_CLOCK}%z",
    rf"(?:%a )?%b {{1,2}}%d {_CLOCK}%z(?: [A-Z]{{3,4}}(?= 20\d\d))?(?: (?P<year>20\d\d)(?=[\] :]|$))?",
    rf"%d\.%m\.%Y,? {_CLOCK}%z",
    rf"(?P<either>\d\d?)[/-](?P<other>\d\d?)[/-]%Y(?:,| -)?[ :]%H:%M(?::%S{_FRACTION})?(?:[ \u202f]?%p)?%z",
    rf"%y/%m/%d {_CLOCK}",
    rf"(?=\d{{8}}[T -])%Y%m%d[T -]%H:?%M:?%S{_FRACTION}%z",
    rf"(?=\d{{6}} (?:\d{{6}}|[ \d]?\d:))%y%m%d  ?%H:?%M:?%S{_FRACTION}",
    rf"(?=\d\d-?\d\d[ |])%m-?%d[ |]{_CLOCK}",
    rf"%s{_FRACTION}",
)
# Too loose to look for in any line, so only formats that expect them do.
_IN_ANY_LANGUAGE = (
    rf"%B {{1,2}}%d,? (?:%Y,? )?{_CLOCK}%z",
    rf"%d\.?[-/ ]%B[-/ ](?:%Y[:, ] ?)?{_CLOCK}%z",
    rf" ?(?:%Y[年년] ?)?%m[月월] {{0,2}}%d[日일]? {_CLOCK}%z",
)
_TIME_OF_DAY = rf"{_CLOCK}(?:(?P<zone>Z)\b)?"
_WIDTHS = {
    "year": 4, "month": 2, "day": 2, "either": 2, "other": 2, "hour": 2, "minute": 2, "second": 2,
    "fraction": 3, "zone_hour": 2, "zone_minute": 2, "epoch": 19,
}  # fmt: skip


class TimeLayout(NamedTuple):
    """How to read the time of every line of a shape. Slots count from the time's first."""

    places: tuple[tuple[str, Place], ...]
    month: int | None
    afternoon: bool | None
    zone_sign: int
    zone_hours: int | None
    doubtful: bool = False


def _expand(spelling: str) -> str:
    return re.sub(r"%(.)", lambda found: _DIRECTIVES[found[1]], spelling) + r"(?!\d)"


def _any_of(*spellings: str) -> str:
    return "|".join(re.sub(r"\(\?P<\w+>", "(?:", _expand(spelling)) for spelling in spellings)


ANY_STAMP, LOCALISED_STAMP, TIME_OF_DAY = (
    _any_of(*_SPELLINGS),
    _any_of(*_IN_ANY_LANGUAGE),
    _any_of(_TIME_OF_DAY),
)
YEAR_FIRST_STAMP = _any_of(_SPELLINGS[0])
"""The commonest. Trying it alone first spares most runs compiling the others."""


@cache
def _compiled(spelling: str) -> re.Pattern[str]:
    return re.compile(_expand(spelling), re.ASCII)


def _month_of(name: str) -> int | None:
    return _MONTH_NUMBERS.get(name[:4].lower()) or _MONTH_NUMBERS.get(name[:3].lower())


def has_date(stamp: re.Match[str]) -> bool:
    return not {"day", "either", "epoch"}.isdisjoint(stamp.re.groupindex)


def compile_spelling(time_format: str) -> re.Pattern[str]:
    """The pattern for a strptime format. Raises KeyError for a directive that is not known."""
    return re.compile(_expand(re.escape(time_format)), re.ASCII)


def match_stamp(text: str, spelling: re.Pattern[str] | None = None) -> re.Match[str] | None:
    for stamp in [spelling] if spelling else map(_compiled, (*_SPELLINGS, *_IN_ANY_LANGUAGE, _TIME_OF_DAY)):
        if (found := stamp.match(text)) and (
            "month_name" not in stamp.groupindex or _month_of(found["month_name"])
        ):
            return found
    return None


def layout_of(stamp: re.Match[str], position: int, line: Line) -> tuple[int, TimeLayout]:
    """The first slot and the layout of a time that starts at this position in the line."""
    parts = {name: text for name, text in stamp.groupdict().items() if text}
    places = {
        name: line.place(
            position + len(stamp.string[: stamp.start(name)].encode()),
            len(text) if name == "year" else _WIDTHS[name],
        )
        for name, text in parts.items()
        if name in _WIDTHS
    }
    first = min(places.values()).slot
    return first, TimeLayout(
        places=tuple((name, Place(slot - first, *rest)) for name, (slot, *rest) in places.items()),
        month=_month_of(parts["month_name"]) if "month_name" in parts else None,
        afternoon=parts["half"].lower() == "p" if "half" in parts else None,
        zone_sign=-1 if parts.get("sign") == "-" else 1,
        zone_hours=ZONES.get(parts.get("zone", "")),
    )


def offset_of(stamp: re.Match[str]) -> int | None:
    """The seconds east of UTC that a time states. None if it is local time."""
    parts = {name: text for name, text in stamp.groupdict().items() if text}
    if "zone_hour" in parts:
        return int(parts["sign"] + "1") * (
            int(parts["zone_hour"]) * 3600 + int(parts.get("zone_minute", 0)) * 60
        )
    if "zone" in parts:
        return ZONES[parts["zone"]] * 3600
    return 0 if "epoch" in parts else None

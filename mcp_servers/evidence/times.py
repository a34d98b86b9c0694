"""Single times, read and written. Bulk parsing of log times is in the logs package."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo

from mcp_servers.evidence import InputError

ALERT_LAG = 600
"""Seconds by which trouble may precede its alert: alarms wait for a few bad samples."""

_NUMBER = re.compile(r"\d{9,19}(\.\d+)?")
_DURATION = re.compile(
    r"(\d+(?:\.\d+)?)\s*(?=(.))"
    r"(?:s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)"
)
_NUMERIC_DATE = re.compile(r"\s*(\d\d?)([/.-])(\d\d?)\2\d\d")
_SERIAL, _SERIAL_OF_1970 = re.compile(r"[45]\d{4}(?:[.,]\d+)?"), 25569  # from 2009 to 2064
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d)?\s*([ap]m)?\s*(z|utc|[+-]\d\d:?\d\d)?", re.IGNORECASE)


def from_epoch(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def zone_named(name: str | None) -> tzinfo:
    """Raises InputError for a name that is no zone. No name is UTC."""
    if not name or name.upper() == "UTC":
        return UTC
    from dateutil import tz

    if (zone := tz.gettz(name)) is None:
        raise InputError(f"{name!r} is not a time zone. Use a name such as Europe/Berlin.")
    return zone


def parse_time(value: object, zone: tzinfo = UTC, day_first: bool | None = None) -> datetime:
    """Read epoch seconds to nanoseconds or a written date. Raise ValueError if unreadable or ambiguous."""
    text = str(value).strip()
    if _NUMBER.fullmatch(text):
        seconds = float(text)
        while seconds > 1e11:  # the year 5138: a larger number is in a smaller unit
            seconds /= 1000
        return from_epoch(seconds)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _parse_written(text, day_first)
    try:
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except OverflowError:
        raise ValueError(f"{text!r} is not a time") from None


def _parse_written(text: str, day_first: bool | None) -> datetime:
    from dateutil import parser

    year_first = text[:4].isdigit()
    orders = [False] if year_first else [False, True] if day_first is None else [day_first]
    try:
        with warnings.catch_warnings(action="error"):  # an unknown zone name is only a warning
            # Two different defaults expose a text that leaves part of the date unsaid.
            readings = {
                parser.parse(text, dayfirst=order, default=datetime(year, month, month))  # noqa: DTZ001
                for order in orders
                for year, month in ((2000, 1), (2004, 3))
            }
    except (ValueError, OverflowError, ArithmeticError, Warning):
        raise ValueError(f"{text[:40]!r} is not a time") from None
    if len(readings) > 1:
        raise ValueError(f"the date in {text[:40]!r} is ambiguous; write it as YYYY-MM-DD")
    return readings.pop()


def from_spreadsheet(cell: str) -> str:
    """A spreadsheet's cell with no date format holds days since 1899. Any other text stays as it is."""
    if not _SERIAL.fullmatch(cell):
        return cell
    moment = from_epoch(round((float(cell.replace(",", ".")) - _SERIAL_OF_1970) * 86400))
    return f"{moment:%F %T}"


def is_day_first(dates: Iterable[str]) -> bool | None:
    """Tell 01/02/2027 from the other dates of its file. None when all could be read both ways."""
    for match in filter(None, map(_NUMERIC_DATE.match, dates)):
        if int(match[1]) > 12 or match[2] == ".":  # only day-first countries write dots
            return True
        if int(match[3]) > 12:
            return False
    return None


def parse_duration(text: str) -> timedelta:
    """Read 30s, 15m, 1h30m, 2d or 1w."""
    lowered = text.strip().lower()
    if not lowered or _DURATION.sub("", lowered).strip():
        raise ValueError(f"{text!r} is not a duration such as 30s, 15m or 2h")
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in _DURATION.findall(lowered))
    if seconds > 100 * 365 * 86400:
        raise ValueError(f"{text!r} is over 100 years")
    return timedelta(seconds=seconds)


def parse_moment(text: str, now: datetime, zone: tzinfo = UTC) -> datetime:
    """Read a time as a person types it: 30m (ago), a clock time (its latest occurrence) or a date."""
    text = text.strip()
    if text.lower() == "now":
        return now
    span = text.lower().removeprefix("-").removesuffix("ago")
    if span and not _DURATION.sub("", span).strip():
        return now - parse_duration(span)
    if _CLOCK.fullmatch(text):
        moment = parse_time(f"{now.astimezone(zone):%Y-%m-%d} {text}", zone)
        return moment - timedelta(days=1) if moment > now else moment
    return parse_time(text, zone)


def iso(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def clock(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%H:%M:%S}"

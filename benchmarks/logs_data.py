"""Seeded synthetic logs of any size, with one rare new error to find."""

import csv
import json
import random
import re
import string
import time
from collections.abc import Iterator
from pathlib import Path

NEEDLE = "ledger checksum mismatch"
NEEDLE_LINES = 20
_START, _SECONDS = 1_767_225_600, 6 * 3600
_NOUNS = "order cart invoice session payment refund shipment coupon review profile stock price".split()  # noqa: SIM905
_VERBS = "created updated loaded cached validated queued archived indexed".split()  # noqa: SIM905
_SERVICES = "checkout catalog billing search gateway auth mailer inventory".split()  # noqa: SIM905
_TRACE = (
    "java.net.SocketTimeoutException: Read timed out\n"
    "\tat java.base/java.net.SocketInputStream.read(SocketInputStream.java:168)\n"
    "\tat com.example.http.Client.send(Client.java:212)\n"
    "\tat com.example.jobs.Refresh.run(Refresh.java:58)"
)


def lines(count: int, as_json: bool = False, seed: int = 1) -> Iterator[str]:
    """About `count` lines over six hours. As text, they mix five formats and some stack traces."""
    rng = random.Random(seed)
    users = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9))) for _ in range(20_000)]
    needles = set(rng.sample(range(count * 9 // 10, count), NEEDLE_LINES))
    for index in range(count):
        seconds = _START + index * _SECONDS / count
        if index in needles:
            level, message = "ERROR", f"{NEEDLE} for account {rng.getrandbits(30)}, write refused"
        else:
            level, message = _message(rng, users)
        write = _json_line if as_json else _text_line
        yield write(rng, seconds, level, message, index in needles) + "\n"


def _message(rng: random.Random, users: list[str]) -> tuple[str, str]:
    noun, verb, draw = rng.choice(_NOUNS), rng.choice(_VERBS), rng.random()
    digits = f"{rng.getrandbits(128):032x}"
    uuid = "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))
    if draw < 0.01:
        return "ERROR", f"could not refresh {noun} {uuid} from {_address(rng)}:8443: timed out"
    if draw < 0.04:
        return "WARN", f"slow query on table {noun}s took {rng.randint(500, 4000)} ms, trace {digits}"
    if draw < 0.14:
        return "INFO", f"user {rng.choice(users)} signed in from {_address(rng)} with session {digits}"
    if draw < 0.2:
        token = "".join(rng.choices(string.ascii_letters + string.digits, k=12))
        return "DEBUG", f"cache lookup for key {noun}:{token} finished after {rng.random() * 9:.2f} ms"
    return "INFO", f"{noun} {uuid} {verb} for customer {rng.getrandbits(24)} in {rng.randint(1, 400)} ms"


def _address(rng: random.Random) -> str:
    return "10.{}.{}.{}".format(*rng.randbytes(3))


def _iso(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03}Z"


def _json_line(rng: random.Random, seconds: float, level: str, message: str, _: bool) -> str:
    service = "billing" if NEEDLE in message else rng.choice(_SERVICES)
    return json.dumps({"time": _iso(seconds), "level": level.lower(), "service": service, "msg": message})


def _text_line(rng: random.Random, seconds: float, level: str, message: str, needle: bool) -> str:
    style, service = 0 if needle else rng.randrange(6), rng.choice(_SERVICES)
    if style < 2:
        logger = "Ledger" if needle else service.title()
        trace = f"\n{_TRACE}" if level == "ERROR" and not needle else ""
        thread = f"worker-{rng.randrange(32)}"
        return f"{_iso(seconds)} {level:5} [{thread}] com.example.{logger}Service - {message}{trace}"
    if style == 2:
        stamp = time.strftime("%d/%b/%Y:%H:%M:%S +0000", time.gmtime(seconds))
        status = rng.choices((200, 201, 304, 404, 500), (80, 8, 8, 3, 1))[0]
        request = (
            f"{rng.choice(('GET', 'POST'))} /api/v1/{rng.choice(_NOUNS)}s/{rng.getrandbits(24)} HTTP/1.1"
        )
        agent = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/126.0"
        common = f'{_address(rng)} - - [{stamp}] "{request}" {status} {rng.getrandbits(14)}'
        return f'{common} "-" "{agent}" {rng.random():.3f}'
    if style == 3:
        stamp = time.strftime("%b %e %H:%M:%S", time.gmtime(seconds))
        return f"{stamp} web-{rng.randrange(9)} {service}[{rng.getrandbits(15)}]: {level} {message}"
    if style == 4:
        return f'ts={_iso(seconds)} level={level.lower()} service={service} msg="{message}"'
    return _json_line(rng, seconds, level, message, needle)


def real_lines(folder: Path, count: int, seed: int = 1) -> Iterator[str]:
    """Loghub's messages, drawn at random, with new times and new long numbers."""
    rng = random.Random(seed)
    messages = []
    for path in sorted(folder.glob("*_structured.csv")):
        with path.open(newline="") as table:
            rows = list(csv.DictReader(table))
        messages += [(path.name.partition("_")[0], re.split(r"\d{3,}", row["Content"])) for row in rows]
    needles = set(rng.sample(range(count * 9 // 10, count), NEEDLE_LINES))
    for index in range(count):
        system, parts = rng.choice(messages)
        level, message = "INFO", "".join(f"{part}{rng.getrandbits(20)}" for part in parts[:-1]) + parts[-1]
        if index in needles:
            level, message = "ERROR", f"{NEEDLE} for account {rng.getrandbits(30)}, write refused"
        stamp = _iso(_START + index * _SECONDS / count)
        yield f"{stamp} {level} [{system}] trace={rng.getrandbits(128):032x} {message}\n"

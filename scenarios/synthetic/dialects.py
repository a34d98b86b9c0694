"""How each kind of service writes a log line."""

import json
from collections.abc import Callable
from datetime import datetime

Dialect = Callable[[datetime, str, str], str]
"""Time, level and text to a record. The text's later lines are a stack trace."""


def _stamp(time: datetime, separator: str = "T") -> str:
    return time.isoformat(separator, "milliseconds")[:23]


def _json(record: dict[str, object], message_key: str, stack_key: str, text: str) -> str:
    message, _, stack = text.partition("\n")
    return json.dumps(record | {message_key: message} | ({stack_key: stack} if stack else {}))


def _nginx(time: datetime, level: str, text: str) -> str:
    return f"{time:%Y/%m/%d %H:%M:%S} [{level}] 29#29: {text}"


def nginx_access(time: datetime, address: str, operation: str, status: int, millis: float) -> str:
    return (
        f'{address} - - [{time:%d/%b/%Y:%H:%M:%S} +0000] "{operation} HTTP/1.1" {status} '
        f'{157 if status >= 500 else 5120} "-" "Mozilla/5.0" rt={millis / 1000:.3f}'
    )


def _pino(time: datetime, level: str, text: str) -> str:
    number = {"info": 30, "warn": 40, "error": 50}[level]
    return _json({"level": number, "time": int(time.timestamp() * 1000), "pid": 1}, "msg", "stack", text)


def _logback(time: datetime, level: str, text: str) -> str:
    thread = f"http-nio-8080-exec-{time.microsecond % 9 + 1}"
    return f"{_stamp(time, ' ')} {level.upper():<5} [{thread}] c.shop.web.Handler - {text}"


def _logstash(time: datetime, level: str, text: str) -> str:
    return _json({"@timestamp": f"{_stamp(time)}Z", "level": level.upper()}, "message", "stack_trace", text)


def _logfmt(time: datetime, level: str, text: str) -> str:
    message, newline, stack = text.partition("\n")
    return f"time={_stamp(time)}Z level={level} msg={json.dumps(message)}{newline}{stack}"


def _zap(time: datetime, level: str, text: str) -> str:
    return _json({"level": level, "ts": round(time.timestamp(), 3)}, "msg", "stacktrace", text)


def _python(time: datetime, level: str, text: str) -> str:
    name = "WARNING" if level == "warn" else level.upper()
    return f"{_stamp(time, ' ').replace('.', ',')} {name} app.api: {text}"


def _postgres(time: datetime, level: str, text: str) -> str:
    name = {"info": "LOG", "warn": "WARNING", "error": "ERROR"}[level]
    return f"{_stamp(time, ' ')} UTC [{4000 + time.microsecond % 900}] {name}:  {text}"


def _redis(time: datetime, level: str, text: str) -> str:
    return f"1:M {time:%d %b %Y} {_stamp(time)[11:]} {'*' if level == 'info' else '#'} {text}"


BY_NAME: dict[str, Dialect] = {
    "nginx": _nginx,
    "pino": _pino,
    "logback": _logback,
    "logstash": _logstash,
    "logfmt": _logfmt,
    "zap": _zap,
    "python": _python,
    "postgres": _postgres,
    "redis": _redis,
}

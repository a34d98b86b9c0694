"""Reads an alert: an evidence folder's alert.json, an alarm, a webhook or a pasted page."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from typing import Any

from mcp_servers.evidence import Alert, SourceError
from mcp_servers.evidence.times import parse_time
from mcp_servers.sources.aws.alarm import lower_keys, read_alarm, region_of
from mcp_servers.sources.live.labels import alerted_component

MAX_ALERT_BYTES = 4 * 2**20

_FIX = "Give an alarm, an Alertmanager or PagerDuty webhook, a page's text, or JSON with a title."
_JSON_START = re.compile(r'\{|\[\s*(?:[{"\]]|\Z)')  # a page can open with [FIRING:1]
_FENCE = re.compile(r"```\w*|// .*")  # around what was copied from a chat
_ENVELOPES = ("records", "sns", "detail", "alarmdata", "event", "messages", "incident", "incidents", "data")
_PAGE_FIELD = re.compile(r"(?m)^[ \t*-]{0,8}(\w[\w ]{0,30})[:=][ \t*]{0,40}(\S.*)$")
_PAGE_TIMES = ("started at", "started_at", "startsat", "started", "triggered", "triggered at", "timestamp")
_WRITTEN_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?")


def parse_alert(data: bytes, source: str, zone: tzinfo = UTC) -> Alert:
    """The alert in `data`. `source` names it in the SourceError raised when it cannot be read."""
    try:
        if len(data) > MAX_ALERT_BYTES:
            raise ValueError(f"it is over {MAX_ALERT_BYTES >> 20} MB")
        lines = re.split(r"\r\n?|\n", data.decode("utf-8-sig", "replace"))
        text = "\n".join(line for line in lines if not _FENCE.fullmatch(line)).strip()
        if "\0" in text:
            raise ValueError("it is not UTF-8 text")
        if _JSON_START.match(text) or source.lower().endswith(".json"):
            return _from_json(json.loads(text), zone)
        return _from_page(text, zone)
    except (ValueError, OverflowError, RecursionError) as error:
        cause = str(error)
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"a field is missing or has the wrong type ({error})"
    raise SourceError("unreadable", f"{source} cannot be read as an alert: {cause}.", _FIX)


def _from_json(document: Any, zone: tzinfo) -> Alert:
    if isinstance(document, list):
        return _earliest(document, zone)
    fields = lower_keys(document)
    if "alarmname" in fields:
        return read_alarm(document, zone).alert()
    if "alerts" in fields:
        return _earliest(fields["alerts"], zone)
    if "metricalarms" in fields or "compositealarms" in fields:
        return _earliest([*fields.get("metricalarms", ()), *fields.get("compositealarms", ())], zone)
    if "alertname" in lower_keys(fields.get("labels")):
        return _from_alertmanager(fields, zone)
    fields |= lower_keys(fields.get("payload"))
    if title := fields.get("title") or fields.get("summary"):
        return _from_titled(str(title), fields, zone)
    for key in _ENVELOPES:
        if isinstance(fields.get(key), dict | list):
            alert = _from_json(fields[key], zone)
            arns = fields.get("resources") or fields.get("alarmarn")  # an event has them outside the alarm
            return replace(alert, region=alert.region or region_of(str(arns)))
    if message := fields.get("message") or fields.get("body"):
        return (
            _from_json(json.loads(message), zone) if _JSON_START.match(message) else _from_page(message, zone)
        )
    if fields.keys() & {"started_at", "collected_at", "component"}:
        return _from_titled("Untitled alert", fields, zone)
    raise ValueError("it has no title")


def _earliest(documents: list[Any], zone: tzinfo) -> Alert:
    """Of a group, the alert that has fired longest: the others tend to follow from it."""
    firing = [document for document in documents if lower_keys(document).get("status") != "resolved"]
    alerts = [_from_json(document, zone) for document in firing or documents]
    if not alerts:
        raise ValueError("it lists no alert")
    return min(alerts, key=lambda alert: alert.started_at or datetime.max.replace(tzinfo=UTC))


def _from_alertmanager(fields: dict[str, Any], zone: tzinfo) -> Alert:
    labels, notes = lower_keys(fields["labels"]), lower_keys(fields.get("annotations"))
    summary = notes.get("summary") or notes.get("description") or notes.get("message")
    return Alert(
        title=": ".join(filter(None, (labels["alertname"], summary))),
        started_at=_time(fields, ("startsat", "activeat"), zone),
        component=_component(labels),
    )


def _from_titled(title: str, fields: dict[str, Any], zone: tzinfo) -> Alert:
    """An evidence folder's alert, or a PagerDuty incident or event."""
    service = fields.get("component") or fields.get("service")
    if isinstance(service, dict):
        service = service.get("name") or service.get("summary")
    threshold = math.nan if fields.get("threshold") is None else float(fields["threshold"])
    return Alert(
        title=" ".join(title.split()),
        started_at=_time(fields, ("started_at", "created_at", "created_on", "timestamp"), zone),
        collected_at=_time(fields, ("collected_at",), zone),
        component=str(service).strip() if service else None,
        metric=str(fields["metric"]).strip() if fields.get("metric") else None,
        threshold=threshold if math.isfinite(threshold) else None,
        fires_below=fields.get("fires_below") is True,
        breaching=fields.get("breaching") is True,
    )


def _from_page(text: str, zone: tzinfo) -> Alert:
    if not text:
        raise ValueError("it is empty")
    fields = {name.strip().lower(): value.strip() for name, value in reversed(_PAGE_FIELD.findall(text))}
    written = [fields[key] for key in _PAGE_TIMES if key in fields] + _WRITTEN_TIME.findall(text)[:1]
    alarm = re.search(r'(?:\bALARM:|\bAlarm) "([^"\n]{1,255})"', text)
    return Alert(
        title=alarm[1] if alarm else text.splitlines()[0].strip(),
        started_at=_first_readable(written, zone),
        component=_component(fields),
        region=region_of(text),
    )


def _first_readable(candidates: list[str], zone: tzinfo) -> datetime | None:
    for candidate in candidates:
        try:
            return parse_time(candidate[:80], zone)
        except ValueError:  # prose such as "5 minutes ago" says nothing certain
            continue
    return None


def _time(fields: dict[str, Any], keys: Iterable[str], zone: tzinfo) -> datetime | None:
    value = next(filter(None, map(fields.get, keys)), None)
    return parse_time(value, zone) if value else None


def _component(labels: dict[str, Any]) -> str | None:
    return alerted_component({key: str(value) for key, value in labels.items() if value})

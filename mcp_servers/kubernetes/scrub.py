"""Removes secrets from objects as they are read, so that nothing downstream can show or store one."""

import re
from typing import Any

_SECRET_NAME = re.compile(
    r"(?i)(?:pass(?:w|phrase|(?![a-z]))|pwd|secret|token|credential|private|cookie|salt|authorization"
    r"|(?:key|auth|pin|pw|pat)s?$)(?!\w{0,80}_(?:addr|host|port)$)"
)
_BULK = ("managedFields", "kubectl.kubernetes.io/last-applied-configuration", "binaryData")
"""The last applied configuration repeats the whole object, secrets included."""


class Scrubber:
    """Hides values behind numbered marks: equal secrets get equal marks, so a change stays visible."""

    def __init__(self) -> None:
        self._marks: dict[str, str] = {}

    def clean(self, resource: dict[str, Any]) -> dict[str, Any]:
        cleaned: dict[str, Any] = self._walk(resource)
        is_secret = str(cleaned.get("kind")).lower() == "secret"
        if is_secret and isinstance(metadata := cleaned.get("metadata"), dict):
            metadata.pop("annotations", None)  # deployment tools keep copies of the data here
        for part in ("data", "stringData"):
            if isinstance(data := cleaned.get(part), dict):
                cleaned[part] = {
                    key: self._hide(value) if is_secret or _SECRET_NAME.search(key) else value
                    for key, value in data.items()
                }
            elif is_secret:
                cleaned.pop(part, None)
        return cleaned

    def _walk(self, value: Any) -> Any:
        if isinstance(value, dict):
            copy = {
                key: self._walk(item) if isinstance(item, dict | list) else item
                for key, item in value.items()
                if key not in _BULK
            }
            if copy.get("value") and _SECRET_NAME.search(str(copy.get("name"))):
                copy["value"] = self._hide(copy["value"])
            return copy
        if isinstance(value, list):
            return [
                self._hide(item) if _is_secret_flag(before) and isinstance(item, str) else self._walk(item)
                for before, item in zip([None, *value], value, strict=False)
            ]
        return value

    def _hide(self, value: object) -> str:
        return self._marks.setdefault(str(value), f"[hidden-{len(self._marks) + 1}]")


def _is_secret_flag(argument: object) -> bool:
    """As in `--password hunter2`, where no masker that reads one string at a time sees the link."""
    if not isinstance(argument, str) or not argument.startswith("-") or "=" in argument:
        return False
    return bool(_SECRET_NAME.search(argument))

"""The one masker: secrets and terminal control characters never leave a server."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SECRET = re.compile(r"(?i)((?:password|secret|token)\w*[\"']?\s*[=:]\s*[\"']?)[^\s\"',;]+")


def mask(text: str) -> str:
    """Text that is safe to show, store and send. Masking it again changes nothing."""
    return _SECRET.sub(r"\1***", _CONTROLS.sub("\ufffd", text))

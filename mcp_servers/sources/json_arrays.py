"""Reads one long JSON array a part at a time, since parsed JSON takes ten times the memory of its text."""

import re
from collections.abc import Iterator
from typing import IO, Any

import orjson

from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence.artifacts import MAX_DOCUMENT_BYTES

LONG = 2**22
"""The size from which that is worth it."""
_PART = 2**17
_OPENING = 400


def parts(stream: IO[bytes], first_key: str) -> Iterator[list[Any]]:
    """The items of a document that is one array. `first_key` is a pattern for how each item opens.

    Raises ValueError for any other text, perhaps after some parts.
    """
    item, text = rf'(?=\{{\s*"(?:{first_key})")'.encode(), stream.read(_OPENING)
    if not (opening := re.match(rb'\s*(?:\{\s*"\w+"\s*:\s*)?\[\s*' + item, text)):
        raise ValueError("it is no array of such items")
    text, last_cut = text[opening.end() :], re.compile(rb"(?s).*(,\s*)" + item)
    # A cut inside an item leaves its brackets unmatched, and so cannot be misread.
    while more := stream.read(max(_PART, len(text))):
        checkpoint()
        if stream.tell() > MAX_DOCUMENT_BYTES:
            raise ValueError("it is too long")
        if cut := last_cut.match(text := text + more):
            yield orjson.loads(b"[%b]" % text[: cut.start(1)])
            text = text[cut.end() :]
    rest = orjson.loads(opening[0] + text)
    yield rest if isinstance(rest, list) else next(iter(rest.values()))

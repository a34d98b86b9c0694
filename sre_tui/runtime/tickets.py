"""The session id of each remote investigation. It is a key, so it stays out of journals and recordings."""

import time
from contextlib import suppress
from pathlib import Path

from sre_tui.runtime.private import private_path, read_private, write_private

_WORTHLESS_AFTER = 24 * 3600  # AgentCore ends a session after eight hours


def save_ticket(investigation: str, session: str) -> None:
    with suppress(OSError):  # a full disk costs the resume, not the investigation
        write_private(_path(investigation), session)


def drop_expired_tickets() -> None:
    with suppress(OSError):
        for path in private_path("sessions").glob("*.session"):
            if time.time() - path.stat().st_mtime > _WORTHLESS_AFTER:
                path.unlink()


def load_ticket(investigation: str) -> str | None:
    return read_private(_path(investigation))


def _path(investigation: str) -> Path:
    return private_path("sessions") / Path(f"{investigation}.session").name

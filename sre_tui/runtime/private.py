"""Files that hold a credential."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_state_path

from mcp_servers.evidence import InputError


def private_path(name: str) -> Path:
    return user_state_path("sre-tui") / name


def read_private(path: Path) -> str | None:
    try:
        with path.open() as file:
            status = os.fstat(file.fileno())
            if status.st_mode & 0o077 or status.st_uid != os.getuid():
                raise InputError(f"Other users can reach {path}, so it is not trusted. Delete it and retry.")
            return file.read().strip()
    except FileNotFoundError:
        return None


def write_private(path: Path, text: str, replace: bool = True) -> None:
    """The file appears whole, and is never readable by others. Without `replace`, the first writer wins."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        draft.write_text(text)
        try:
            draft.replace(path) if replace else path.hardlink_to(draft)
        except FileExistsError:
            return

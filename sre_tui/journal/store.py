"""Where journals are kept: one file each, in a folder that only its owner can read."""

from pathlib import Path

from platformdirs import user_state_path

from mcp_servers.evidence import InputError

LAST = "last"
_SUFFIX = ".jsonl"


def folder() -> Path:
    return user_state_path("sre-tui") / "journal"


def path_of(investigation: str) -> Path:
    # A remote runtime chooses its own ids, so one is never trusted as a path.
    return folder() / Path(investigation + _SUFFIX).name


def artifacts_of(investigation: str) -> Path:
    """The folder for the files that an investigation's agents wrote."""
    return path_of(investigation).with_suffix(".files")


def names_file(name: str) -> bool:
    """An id has no slash and no dot."""
    return "/" in name or "." in name or Path(name).is_file()


def exists(investigation: str) -> bool:
    return path_of(investigation).is_file()


def journals() -> list[Path]:
    """Newest first."""
    return sorted(folder().glob(f"*{_SUFFIX}"), reverse=True)


def matching(name: str) -> list[Path]:
    """The journal with this id, or those whose id begins or ends with it."""
    everything = journals()
    return [path for path in everything if path.stem == name] or [
        path for path in everything if path.stem.startswith(name) or path.stem.endswith(name)
    ]


def find(name: str) -> Path:
    """LAST is the journal that was written to last."""
    if name == LAST:
        if not (everything := journals()):
            raise InputError("There are no past investigations yet.")
        return max(everything, key=lambda path: path.stat().st_mtime_ns)
    found = matching(name) if name else []
    if not found:
        raise InputError(f"No investigation has the id {name!r}. See sre-tui history.")
    if len(found) > 1:
        raise InputError(f"{len(found)} investigations match {name!r}. Give more of the id.")
    return found[0]

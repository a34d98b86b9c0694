"""The source for evidence folders, loose files and piped text. It reads only under the named paths."""

import atexit
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, get_args

from mcp_servers.bounds import listed
from mcp_servers.evidence import InputError, Problem, Reason
from mcp_servers.file_kinds import SNIFF_BYTES, is_binary, is_hollow, sniff_kind
from mcp_servers.sources import Artifact, Fetched, Kind, Scope

MAX_FILES = 100_000
_LISTED = 20
_PIPED_IN_MEMORY = 32 * 2**20
_KINDS: tuple[Kind, ...] = get_args(Kind)
_FOLDERS = {kind: kind for kind in _KINDS if kind != "topology"}
_PAPERWORK = re.compile(r"(?i)(readme|licen[cs]e|notice|changelog)(\.\w+)?|thumbs\.db|desktop\.ini")


@dataclass(frozen=True, kw_only=True)
class _SavedGap(Problem):
    kind: Kind


class Files:
    """Artifacts found under the paths that the user named."""

    def __init__(self) -> None:
        self.artifacts: list[Artifact] = []
        self.alert: Path | None = None
        self._problems: list[tuple[Kind, Problem]] = []
        self._skipped: list[tuple[Kind, str]] = []
        self._seen: set[tuple[int, int, bool]] = set()

    @classmethod
    def under(cls, *paths: Path) -> "Files":
        files = cls()
        for path in paths:
            files.add(path)
        return files

    def provides(self, kind: Kind) -> bool:
        return any(a.kind == kind and not a.baseline for a in self.artifacts) or any(
            wanted == kind for wanted, _ in self._problems
        )

    def fetch(self, kind: Kind, scope: Scope) -> Fetched:
        problems = [problem for wanted, problem in self._problems if wanted == kind]
        if skipped := [entry for wanted, entry in self._skipped if wanted == kind]:
            detail = f"Skipped {listed(skipped, _LISTED)}."
            fix = "To read one, convert it to text or name it with --from."
            problems.append(Problem(reason="not_configured", detail=detail, fix=fix))
        return Fetched(artifacts=tuple(a for a in self.artifacts if a.kind == kind), problems=tuple(problems))

    def add(self, path: Path, kind: Kind | None = None, baseline: bool = False) -> None:
        """Add a file or folder. Without `kind`, each file's folder or content tells what it is."""
        try:
            mode = path.stat().st_mode
        except PermissionError:
            return self._fail(kind, "denied", f"{path}: permission denied.", "Run as a user who can read it.")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        known = len(self.artifacts), len(self._problems), self.alert
        if stat.S_ISDIR(mode):
            self._add_folder(path, kind, baseline)
        elif stat.S_ISFIFO(mode):  # named on purpose, as by <(command)
            with path.open("rb") as stream:
                self.add_stream(stream, str(path), baseline)
        elif stat.S_ISREG(mode):
            self._add_file(path, kind, baseline, named=True)
        else:
            raise InputError(f"{path} is not a file or a folder.")
        if known == (len(self.artifacts), len(self._problems), self.alert) and not self._has_under(path):
            self._fail(kind, "no_data", f"{path} holds nothing to read.", "Check the path.")
        return None

    def add_stream(self, stream: IO[bytes], source: str = "stdin", baseline: bool = False) -> None:
        head = stream.read(_PIPED_IN_MEMORY)
        zipped = head.startswith(b"\x1f\x8b")
        content = _spooled(head, stream) if zipped or len(head) == _PIPED_IN_MEMORY else head
        name = "stdin.gz" if zipped else "stdin"
        piped = Artifact(
            kind="logs", name=name, source=source, content=content, baseline=baseline, piped=True
        )
        self._classify(piped, None, named=True)

    def add_lost(self, source: str, kind: Kind | None) -> None:
        """Evidence that a resumed investigation once had."""
        self._fail(kind, "unreadable", f"{source} is no longer there.", "Start a new investigation with it.")

    def _has_under(self, path: Path) -> bool:
        return any(isinstance(a.content, Path) and a.content.is_relative_to(path) for a in self.artifacts)

    def _add_folder(self, root: Path, kind: Kind | None, baseline: bool) -> None:
        # Only an evidence folder's layout is trusted: /var/log/kubernetes holds logs, not API objects.
        for path in self._walk(root, root.resolve(), kind):
            parts = [part.lower() for part in path.relative_to(root).parts]
            in_baseline = parts[0] == "baseline" and len(parts) > 1
            parts = parts[in_baseline:]
            if parts == ["alert.json"]:
                if not (in_baseline or baseline):
                    self.alert = path
            elif parts == ["gaps.json"]:
                self._add_gaps(path)
            elif not _PAPERWORK.fullmatch(parts[-1]):
                folder = _FOLDERS.get(parts[0]) if len(parts) > 1 else None  # type: ignore[call-overload]
                self._add_file(path, kind or folder, baseline or in_baseline, named=False, root=root)

    def _add_gaps(self, path: Path) -> None:
        """A capture lists the queries that failed, so that it is as partial as the live run was."""
        from pydantic import TypeAdapter

        try:
            gaps = TypeAdapter(list[_SavedGap]).validate_json(path.read_bytes())
        except (OSError, ValueError):
            return self._fail(None, "unreadable", f"{path} is not a list of gaps.", "Repair or remove it.")
        for gap in gaps:
            self._fail(gap.kind, gap.reason, gap.detail, gap.fix)
        return None

    def _walk(self, folder: Path, boundary: Path, kind: Kind | None) -> Iterator[Path]:
        try:
            entries: Iterable[os.DirEntry[str]] = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            self._fail(kind, "denied", f"{folder}: {error.strerror}.", "Run as a user who can read it.")
            return
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith((".", "__MACOSX")):
                continue
            if entry.is_symlink():
                # A target inside the folder is met under its own name; one outside was not named.
                target = Path(os.path.realpath(path))
                if not (target.is_relative_to(boundary) and target.is_file()):
                    self._skipped.append((kind or "logs", f"{path} (link)"))
            elif entry.is_dir():
                yield from self._walk(path, boundary, kind)
            elif entry.is_file():
                yield path
            else:
                self._skipped.append((kind or "logs", f"{path} (pipe, socket or device)"))

    def _add_file(
        self, path: Path, kind: Kind | None, baseline: bool, named: bool, root: Path | None = None
    ) -> None:
        if len(self._seen) >= MAX_FILES:
            raise InputError(f"More than {MAX_FILES:,} files under {root or path}; name a smaller folder.")
        artifact = Artifact(
            kind=kind or "logs", name=path.name, source=str(path), content=path, baseline=baseline
        )
        try:
            status = path.stat()
        except OSError as error:
            return self._problems.append((artifact.kind, artifact.problem(error)))
        identity = status.st_dev, status.st_ino, baseline
        if identity not in self._seen:
            self._seen.add(identity)
            self._classify(artifact, kind, named)
        return None

    def _classify(self, artifact: Artifact, expected: Kind | None, named: bool) -> None:
        try:
            with artifact.open() as stream:
                head = stream.read(SNIFF_BYTES)
            on_disk = artifact.content if isinstance(artifact.content, Path) else None
            binary = is_binary(head) or (on_disk is not None and is_hollow(head, on_disk))
        except Exception as error:  # gzip alone raises three unrelated kinds
            self._problems.append((artifact.kind, artifact.problem(error)))
            return
        name = artifact.name.lower().removesuffix(".gz")
        if binary:
            if named or name.endswith((".log", ".csv", ".json", ".jsonl", ".md")):
                kind = sniff_kind(name, b"", expected) or "logs"
                detail = f"{artifact.source} is not UTF-8 text."
                self._fail(kind, "unreadable", detail, "Save it as UTF-8 text.")
            else:
                self._skipped.append((artifact.kind, f"{artifact.source} (binary)"))
        elif found := sniff_kind(name, head, expected):
            self.artifacts.append(replace(artifact, kind=found))

    def _fail(self, kind: Kind | None, reason: Reason, detail: str, fix: str) -> None:
        self._problems.append((kind or "logs", Problem(reason=reason, detail=detail, fix=fix)))


def _spooled(head: bytes, rest: IO[bytes]) -> Path:
    """A private file for piped text, which is not yet masked and so must not outlive the program."""
    descriptor, name = tempfile.mkstemp(prefix="sre-tui-")
    path, handle = Path(name), Path(f"/proc/{os.getpid()}/fd/{descriptor}")
    if handle.exists():  # workers can open it with no name on disk, so even kill -9 leaves nothing
        path.unlink()
        path = handle
    else:
        atexit.register(path.unlink)
    with open(descriptor, "wb", closefd=False) as spool:
        spool.write(head)
        shutil.copyfileobj(rest, spool)
    return path

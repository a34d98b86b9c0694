"""One look at the paths that the user named: what is evidence, and what may be and cannot be read."""

import codecs
import os
import re
import stat
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import NamedTuple, get_args

from mcp_servers.evidence import InputError, Problem, Reason
from mcp_servers.evidence.artifacts import Artifact, DataKind, ReadingOptions
from mcp_servers.evidence.bounds import listed
from mcp_servers.evidence.packed import CODECS, UTF16, PackedArtifact
from mcp_servers.knowledge.names import path_component
from mcp_servers.sources.files import archives, capture_format
from mcp_servers.sources.files.commands.sessions import split_session
from mcp_servers.sources.files.kinds import (
    LOG_NAME,
    SNIFF_BYTES,
    is_binary,
    is_hollow,
    is_paperwork,
    is_prose,
    packaging_of,
    sniff_kind,
)

MAX_FILES = 100_000
_LISTED = 20
_FINGERPRINT_BYTES = 128
_CLOCK_TICK_NS = 20_000_000
_FOLDERS: dict[str, DataKind] = {
    kind: kind for kind in get_args(DataKind) if kind not in ("topology", "host")
}
_NEVER_ENTERED = re.compile(r"\.(?:git|hg|svn|venv|cache|Trash.*)|__MACOSX|\._.*")
_UNREAD = {
    "compressed": "Unpack it, or give it the ending of its format: .gz, .xz, .bz2, .zst, .zip or .tar.",
    "encrypted": "Unpack it with its password.",
    "UTF-16": "Save it as UTF-8 text.",
    "not text": "Save it as UTF-8 text.",
    "a binary journal": "Add it with: journalctl -o json | sre-tui investigate --from - --from PATH",
    "a link out of the folder": "Name its target with another --from.",
    "of an unknown format": "Save it in a format that the manual lists.",
}


class Root(NamedTuple):
    """Without `kind`, each file's folder or content tells what it is."""

    path: Path
    kind: DataKind | None = None
    baseline: bool = False


class Identity(NamedTuple):
    device: int
    inode: int
    baseline: bool


class Seen(NamedTuple):
    """A file that was evidence, as it was then."""

    artifact: Artifact
    size: int
    start: bytes


class _Unread(NamedTuple):
    kind: DataKind
    why: str
    """One of _UNREAD, or else a reason why it cannot be evidence."""
    source: str
    written: float


@dataclass
class FileListing:
    earlier: Mapping[Identity, Seen] = field(default_factory=dict)
    """What the last listing found, which spares reading those files' first bytes again."""
    artifacts: list[Artifact] = field(default_factory=list)
    alert: Artifact | None = None
    seen: dict[Identity, Seen] = field(default_factory=dict)
    _problems: list[tuple[DataKind, Problem]] = field(default_factory=list)
    _unread: list[_Unread] = field(default_factory=list)
    _prose: set[str] = field(default_factory=set)
    _archives: dict[Hashable, tuple[list[archives.Member], list[str], Problem | None]] = field(
        default_factory=dict
    )
    _met: set[Identity] = field(default_factory=set)
    _watched: dict[Path, int] = field(default_factory=dict)

    def successor(self, changed: Collection[Seen]) -> "FileListing":
        """An empty listing that need not read again what this one has read."""
        earlier = {identity: seen for identity, seen in self.seen.items() if seen not in changed}
        return FileListing(earlier, _prose=set(self._prose), _archives=self._archives)

    def unread(self) -> Iterator[tuple[str, str]]:
        """Each file that was left out, and why."""
        return ((file.source, file.why) for file in self._unread)

    def provides(self, kind: DataKind) -> bool:
        return (
            any(artifact.kind == kind and not artifact.baseline for artifact in self.artifacts)
            or any(wanted == kind for wanted, _ in self._problems)
            or any(file.kind == kind and file.why in _UNREAD for file in self._unread)
        )

    def problems(self, kind: DataKind, since: float) -> Iterator[Problem]:
        """A file that was last written before the window holds nothing of it, so it is only mentioned."""
        yield from (problem for wanted, problem in self._problems if wanted == kind)
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for file in (file for file in self._unread if file.kind == kind):
            if file.why in _UNREAD and file.written >= since:
                groups[file.why].append(file.source)
            else:
                groups[""].append(f"{file.source} ({file.why})")
        for why, names in groups.items():
            if why:
                detail = f"Not read, being {why}: {listed(names, _LISTED)}."
                yield Problem(reason="unreadable", detail=detail, fix=_UNREAD[why])
            else:
                fix = "To read one, convert it to text or name it with --from."
                yield Problem(reason="not_configured", detail=f"Skipped {listed(names, _LISTED)}.", fix=fix)

    def is_stale(self) -> bool:
        """Whether a file has come, gone or been renamed, or one that was empty has been written to."""
        try:
            return any(path.stat().st_mtime_ns != written for path, written in self._watched.items())
        except OSError:
            return True

    def add(self, root: Root) -> None:
        """Raises OSError if there is no such path."""
        path, known = root.path, self._count()
        try:
            mode = path.stat().st_mode
        except PermissionError:
            return self.fail(
                root.kind, "denied", f"{path}: permission denied.", "Run as a user who can read it."
            )
        if stat.S_ISDIR(mode):
            self._add_folder(root)
        elif stat.S_ISREG(mode):
            self._watch(path.parent)
            self._add_file(path, root.kind, root.baseline, named=True)
        else:
            raise InputError(f"{path} is not a file or a folder.")
        if known == self._count() and not any(
            Path(one.source).is_relative_to(path) for one in self.artifacts
        ):
            self.fail(root.kind, "no_data", f"{path} holds nothing to read.", "Check the path.")
        return None

    def classify(self, artifact: Artifact, expected: DataKind | None, named: bool) -> bytes | None:
        """Keep it as evidence, or note why it is left out. Returns its first bytes if it is kept whole."""
        try:
            artifact, head = _opened(artifact)
            on_disk = artifact.content if isinstance(artifact.content, Path) else None
            why = packaging_of(artifact.name, head)
            binary = (
                why
                or is_binary(head)
                or (on_disk and type(artifact) is Artifact and is_hollow(head, on_disk))
            )
            written = on_disk.stat().st_mtime if on_disk and not named else time.time()
        except Exception as error:  # gzip alone raises three unrelated kinds
            self._problems.append((artifact.kind, artifact.problem(error)))
            return None
        name = artifact.name.lower().removesuffix(".gz")
        if not named and expected != "logs" and is_paperwork(name, head):
            return None
        kind = sniff_kind(name, b"" if binary else head, expected)
        if kind and not binary:
            if kind in ("logs", "kubernetes", "host") and (parts := split_session(artifact, head)):
                self.artifacts += parts
                return None
            if kind == "logs" and is_prose(name, head):
                self._prose.add(artifact.source)
            self.artifacts.append(replace(artifact, kind=kind))
            return head
        if not binary:
            why = "of an unknown format" if expected and expected != "runbooks" else "no evidence"
        elif not why:
            as_text = named or LOG_NAME.search(name) or name.endswith((".csv", ".json", ".jsonl", ".md"))
            why = "not text" if as_text else "binary"
        self._unread.append(_Unread(kind or artifact.kind, why, artifact.source, written))
        return None

    def fail(self, kind: DataKind | None, reason: Reason, detail: str, fix: str) -> None:
        self._problems.append((kind or "logs", Problem(reason=reason, detail=detail, fix=fix)))

    def _count(self) -> tuple[object, ...]:
        return (
            len(self.artifacts),
            len(self._problems),
            sum(f.why in _UNREAD for f in self._unread),
            self.alert,
        )

    def _watch(self, path: Path) -> None:
        written = path.stat().st_mtime_ns
        # A change within the same tick of the file system's clock would not show.
        self._watched[path] = -1 if abs(time.time_ns() - written) < _CLOCK_TICK_NS else written

    def _add_folder(self, root: Root) -> None:
        options, known = self._saved_options(root.path), len(self.artifacts)
        # Only an evidence folder's layout is trusted: /var/log/kubernetes holds logs, not API objects.
        walk = self._walk(root.path, root.path.resolve(), root.kind, hidden=False)
        paths = list(islice(walk, 2 * MAX_FILES))
        alone = _folders_of_one_log(paths)
        for path in chain(paths, walk):
            parts, folder, baseline, nested = _place(path.parts[len(root.path.parts) :], root)
            if parts == ["alert.json"]:
                if not baseline:
                    self.alert = Artifact(
                        kind="logs", name=path.name, source=str(path), content=path, options=options
                    )
            elif parts == [capture_format.GAPS]:
                self._problems += capture_format.read_gaps(path)
            elif parts != [capture_format.OPTIONS]:
                self._add_file(path, folder, baseline, False, options, nested, path.parent in alone)
        self._leave_out_notes(known)

    def _add_archive(self, root: Root, whole: Artifact) -> None:
        """As the folder that it would unpack to."""
        if (version := whole.version()) not in self._archives:
            found, locked, problem = list[archives.Member](), list[str](), None
            try:
                for member in archives.members(root.path, locked):
                    found.append(member)
                    if len(found) >= MAX_FILES:
                        raise OSError(f"it holds more than {MAX_FILES:,} files")
            except Exception as error:  # each format has errors of its own
                problem = whole.problem(error)
            self._archives[version] = found, locked, problem
        found, locked, problem = self._archives[version]
        self._problems += [(whole.kind, problem)] if problem else []
        self._unread += [_Unread(whole.kind, "encrypted", source, time.time()) for source in locked]
        found = [one for one in found if not any(map(_NEVER_ENTERED.fullmatch, one.path.parts))]
        tops, known = {one.path.parts[0] for one in found}, len(self.artifacts)
        wrapped = len(tops) == 1 and tops.isdisjoint(_FOLDERS) and len(found[0].path.parts) > 1
        alone = _folders_of_one_log(one.path for one in found)
        for path, artifact in found:
            parts, kind, baseline, nested = _place(path.parts[wrapped:], root)
            artifact, first = replace(artifact, kind=kind or "logs", baseline=baseline), len(self.artifacts)
            if parts == ["alert.json"]:
                self.alert = self.alert if baseline else artifact
            elif (
                self.classify(artifact, kind, named=False) and (kept := self.artifacts[first]).kind == "logs"
            ):
                component = path_component(path.with_name(kept.name), nested, path.parent in alone)
                if component != path_component(PurePath(kept.name)):  # its folder says whose it is
                    self.artifacts[first] = replace(kept, name=f"{component}.{kept.name}")
        self._leave_out_notes(known)

    def _leave_out_notes(self, first: int) -> None:
        """Prose beside other evidence is someone's notes. On its own it is what the user wants read."""
        added, prose = self.artifacts[first:], self._prose
        if rest := [one for one in added if one.source not in prose]:
            self.artifacts[first:] = rest
            self._unread += [_Unread("logs", "prose", one.source, 0) for one in added if one.source in prose]

    def _saved_options(self, folder: Path) -> ReadingOptions | None:
        try:
            return capture_format.read_options(folder / capture_format.OPTIONS)
        except (FileNotFoundError, PermissionError):
            return None
        except (OSError, ValueError, InputError) as error:
            detail = f"{folder / capture_format.OPTIONS} cannot be read, so times may be hours off: {error}"
            self.fail(None, "unreadable", detail, "Repair or remove it.")
            return None

    def _walk(self, folder: Path, boundary: Path, kind: DataKind | None, hidden: bool) -> Iterator[Path]:
        """Of what is hidden, such as .pm2/logs, only files that are named like logs count."""
        try:
            self._watch(folder)
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            if not hidden:
                self.fail(kind, "denied", f"{folder}: {error.strerror}.", "Run as a user who can read it.")
            return
        for entry in (entry for entry in entries if not _NEVER_ENTERED.fullmatch(entry.name)):
            path, is_hidden = folder / entry.name, hidden or entry.name.startswith(".")
            if entry.is_dir(follow_symlinks=False):
                yield from self._walk(path, boundary, kind, is_hidden)
            elif is_hidden and not LOG_NAME.search(entry.name):
                continue
            elif entry.is_symlink():
                yield from self._follow(path, boundary, kind or "logs")
            elif entry.is_file():
                yield path
            else:
                self._unread.append(_Unread(kind or "logs", "pipe, socket or device", str(path), 0))

    def _follow(self, link: Path, boundary: Path, kind: DataKind) -> Iterator[Path]:
        """A target inside the folder is met under its own name, unless hidden. One outside was not named."""
        target = Path(os.path.realpath(link))
        is_file, is_folder = os.path.isfile(target), os.path.isdir(target)  # noqa: PTH112, PTH113
        if target.is_relative_to(boundary) and is_file:
            if any(part.startswith(".") for part in target.relative_to(boundary).parts):
                yield link
        elif not (is_file or is_folder) or target.is_relative_to(boundary):
            self._unread.append(_Unread(kind, "link", str(link), 0))
        elif not is_paperwork(link.name.lower(), b""):
            written = target.stat().st_mtime if is_file else time.time()
            self._unread.append(_Unread(kind, "a link out of the folder", str(link), written))

    def _add_file(
        self,
        path: Path,
        kind: DataKind | None,
        baseline: bool,
        named: bool,
        options: ReadingOptions | None = None,
        nested: bool = False,
        alone: bool = False,
    ) -> None:
        if len(self._met) >= MAX_FILES:
            raise InputError(f"More than {MAX_FILES:,} files, as far as {path}; name a smaller folder.")
        artifact = Artifact(
            kind=kind or "logs",
            name=path.name,
            source=str(path),
            content=path,
            baseline=baseline,
            options=options,
            nested=nested,
            alone=alone,
        )
        try:
            status = path.stat()
        except OSError as error:
            return self._problems.append((artifact.kind, artifact.problem(error)))
        if (identity := Identity(status.st_dev, status.st_ino, baseline)) in self._met:
            return None
        self._met.add(identity)
        artifact = replace(artifact, listed=(status.st_ino, status.st_size))
        if not status.st_size:
            self._watched[path] = status.st_mtime_ns
        if archives.is_archive(path.name):
            self._add_archive(Root(path, kind, baseline), artifact)
        elif (known := self.earlier.get(identity)) and known.start and known.artifact.content == path:
            self.artifacts.append(known.artifact)
            self.seen[identity] = known
        elif (head := self.classify(artifact, kind, named)) is not None:
            self.seen[identity] = Seen(self.artifacts[-1], status.st_size, head[:_FINGERPRINT_BYTES])
        return None


def _folders_of_one_log(paths: Iterable[PurePath]) -> set[PurePath]:
    stems = Counter(folder for folder, _ in {(path.parent, path.name.partition(".")[0]) for path in paths})
    return {folder for folder, count in stems.items() if count == 1}


def _place(inside: Sequence[str], root: Root) -> tuple[list[str], DataKind | None, bool, bool]:
    """What a file's path in a folder says: its parts, its kind, and whether it is baseline and nested."""
    parts = [part.lower() for part in inside]
    in_baseline = parts[0] == "baseline" and len(parts) > 1
    parts = parts[in_baseline:]
    folder = _FOLDERS.get(parts[0]) if len(parts) > 1 else None
    return parts, root.kind or folder, root.baseline or in_baseline, len(parts) > 1 + bool(folder)


def _opened(artifact: Artifact) -> tuple[Artifact, bytes]:
    """With its first bytes. A gzip file on disk stays as it is, since it can be read from the middle."""
    ending = artifact.name[artifact.name.rfind(".") :].lower()
    if ending in CODECS and (ending != ".gz" or isinstance(artifact, PackedArtifact)):
        artifact = PackedArtifact.around(artifact, ending)
    with artifact.open() as stream:
        head = stream.read(SNIFF_BYTES)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        gzipped = artifact.name.lower().endswith(".gz")
        artifact = PackedArtifact.around(
            PackedArtifact.around(artifact, ".gz") if gzipped else artifact, UTF16
        )
        with artifact.open() as stream:
            head = stream.read(SNIFF_BYTES)
    return artifact, head

"""Which stored decisions belong to which photograph, whatever its file is called today."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError
from napari_retina.io.fingerprints import file_sha256
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.entries import Entries
from napari_retina.project.entry import Entry
from napari_retina.project.home import drafts_folder
from napari_retina.project.identities import FileIndex, Identity
from napari_retina.project.project import Project, find_project, is_the_folders_own


class Match(NamedTuple):
    versions: tuple[Entry, ...] = ()  # The newest is first. More than one is a conflict.
    is_borrowed: bool = False  # They belong to another file with the same pixels.


class Catalogue:
    """Of one project or, without one, of the drafts."""

    def __init__(self, project: Project | None) -> None:
        self.project = project
        self.folder = project.folder if project else drafts_folder()
        self.index = FileIndex(self.folder)
        self.is_the_folders_own = project is not None and is_the_folders_own(project)
        self.entries = Entries(self.folder, self.index, is_drafts=project is None)
        self._found: dict[str, str] | None = None  # This has a photograph's name for each record.
        self._checksums: dict[str, str] = {}
        self._searching = threading.Lock()

    @cached_property
    def names(self) -> dict[str, None]:
        """The photographs, as they were when this was first asked."""
        return dict.fromkeys(self.project.photographs()) if self.project else {}

    def successor(self) -> Project | None:
        """Find where the project went, if another window has saved it elsewhere since."""
        if self.project is None or not self.is_the_folders_own:
            return None
        present = find_project(self.project.images)
        return present if present != self.project else None

    def path_of(self, name: str) -> Path:
        assert self.project is not None
        return self.project.images / name

    def recall(self, name: str) -> Identity | None:
        assert self.project is not None
        return self.index.recall(f"{self.project.images}/{name}", name)

    def identify(self, name: str) -> Identity | None:
        """Find out what a file shows, or return None if it cannot be read."""
        with suppress(OSError, RetinaError):
            return self.recall(name) or self.index.look_at(self.path_of(name), name).identity
        return None

    def match(self, name: str, identity: Identity, borrows: bool = True) -> Match:
        """Find the entries of a photograph: its own, those from before a rename, or a copy's."""
        own = self.own_entries(name, identity)
        if own:
            return Match(_newest_first(own))
        others = self.entries.showing(identity)
        moved = [entry for entry in others if entry.name and not self._is_in_place(entry)]
        # Copies of one photograph that were all renamed are told apart as far as possible.
        moved = [e for e in moved if e.identity.sha256 == identity.sha256] or moved
        moved = [e for e in moved if _file_name(e.name) == _file_name(name)] or moved
        moved = [entry for entry in moved if self._heir(entry, name, identity) == name]
        nameless = [entry for entry in others if not entry.name]
        if moved or nameless:
            return Match(_newest_first(moved + nameless))
        if not (others and borrows):
            return Match()
        newest = _newest_first(others)[0]
        return Match(_newest_first(e for e in others if e.name == newest.name), is_borrowed=True)

    def own_entries(self, name: str, identity: Identity) -> list[Entry]:
        """List those that were saved under this very name."""
        if not name:
            return self.entries.showing(identity)
        own = [entry for entry in self.entries.named(name) if _fits(entry, identity)]
        if own:
            # A damaged record has lost its name, and stops every file with its pixels.
            own += [entry for entry in self.entries.named("") if entry.identity.matches(identity)]
        return own

    def whereabouts(
        self, entries: Iterable[Entry], progress: Progress = ignore_progress
    ) -> dict[Entry, str]:
        """Find the photograph of each entry that still has one, decoding as few as possible."""
        found, waiting = {}, []
        for entry in entries:
            progress(0)
            if self._is_in_place(entry):
                found[entry] = entry.name
            else:
                waiting.append(entry)
        self.index.save()
        return found | self._look_elsewhere(waiting, set(found.values()), progress)

    def _look_elsewhere(
        self, waiting: list[Entry], taken: set[str], progress: Progress
    ) -> dict[Entry, str]:
        """The files that are `taken` have entries of their own."""
        found: dict[Entry, str] = {}
        unplaced = {entry for entry in waiting if any(entry.identity)}
        if not unplaced:
            return found
        wanted: dict[str, list[Entry]] = defaultdict(list)
        for entry in waiting:
            for content in filter(None, entry.identity):
                wanted[content].append(entry)

        # A file that kept its name in a move is likeliest, and then one that is already known.
        file_names = {_file_name(entry.name) for entry in waiting}
        candidates = sorted(
            self.names,
            key=lambda n: (_file_name(n) not in file_names, not self.recall(n)),
        )
        items = {name: name for name in candidates}
        for name, identity in run_each(self.identify, items, Report(), progress, Workers()):
            if identity is None:
                continue
            for content in filter(None, identity):
                for entry in wanted.get(content, []):
                    if entry in unplaced and (name not in taken or not entry.name):
                        # The search may end at a copy, but the list must know the heir too.
                        found[entry] = self._heir(entry, name, identity) if entry.name else name
                        self.identify(found[entry])
                        unplaced.remove(entry)
            if not unplaced:
                break
        self.index.save()
        return found

    def search(self, progress: Progress = ignore_progress) -> None:
        """Find the photographs of all the entries, once. That may mean reading every file."""
        with self._searching:
            if self._found is None:
                found = self.whereabouts(self.entries.all(), progress)
                self._found = {entry.record: name for entry, name in found.items()}

    def is_lost(self, entry: Entry) -> bool:
        """Whether the search found no file for an entry that is not where it was saved."""
        return (self._found or {}).get(entry.record, entry.name) == entry.name

    def missing(self) -> list[str]:
        """List the names under which decisions were saved, but that no file has any more."""
        gone = (entry for entry in self.entries.all() if entry.name not in self.names)
        names = {entry.name for entry in gone if entry.name and self.is_lost(entry)}
        return sorted(name for name in names if not os.path.isfile(self.path_of(name)))  # noqa: PTH113

    def earlier_photograph(self, name: str, identity: Identity) -> Entry | None:
        """Find work that was done under this name, on a photograph that has since gone."""
        for entry in self.entries.named(name) if name else []:
            # Without its pixels on record, a verdict may be for this very photograph.
            is_weighty = entry.labels_file or (
                entry.decisions.verdict and not entry.identity.pixels
            )
            if is_weighty and not _fits(entry, identity) and self.is_lost(entry):
                return entry
        return None

    def _heir(self, entry: Entry, name: str, identity: Identity) -> str:
        """Of a renamed file and its copies, the oldest takes the entry, and the others borrow."""
        rivals = {name}
        with suppress(OSError):
            for other in self._names_by_size.get(self.path_of(name).stat().st_size, []):
                is_a_copy = other != name and self._sha256(other) == identity.sha256
                if is_a_copy and not self.own_entries(other, identity):
                    rivals.add(other)
            return min(
                rivals,
                key=lambda rival: (
                    _file_name(rival) != _file_name(entry.name),
                    self.path_of(rival).stat().st_mtime_ns,
                    self.path_of(rival).stat().st_ino,
                ),
            )
        return name

    @cached_property
    def _names_by_size(self) -> dict[int, list[str]]:
        names = defaultdict(list)
        for name in self.names:
            with suppress(OSError):
                names[self.path_of(name).stat().st_size].append(name)
        return names

    def _sha256(self, name: str) -> str:
        if name not in self._checksums:
            known = self.recall(name)
            self._checksums[name] = known.sha256 if known else file_sha256(self.path_of(name))
        return self._checksums[name]

    def _is_in_place(self, entry: Entry) -> bool:
        identity = self.identify(entry.name) if entry.name in self.names else None
        return identity is not None and _fits(entry, identity)


def _file_name(name: str) -> str:
    return PurePosixPath(name).name.casefold()


def _fits(entry: Entry, identity: Identity) -> bool:
    """An entry of an older format may say nothing of its photograph but the name."""
    return entry.identity.matches(identity) or not any(entry.identity)


def _newest_first(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """Sound entries come before damaged ones."""
    ordered = sorted(entries, key=lambda entry: (not entry.problem, entry.saved, entry.record))
    return tuple(reversed(ordered))

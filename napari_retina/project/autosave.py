"""Saving in the background, to entries that no other window can write to meanwhile."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from filelock import BaseFileLock, FileLock, Timeout

from napari_retina.analysis.decisions import Annotation, PackedLabels
from napari_retina.errors import RetinaError, cause_of
from napari_retina.io.atomic import write_atomically
from napari_retina.io.finding import PROJECT_FILE
from napari_retina.io.fingerprints import key_of
from napari_retina.project.cache import CACHE_FOLDER
from napari_retina.project.catalogue import Catalogue
from napari_retina.project.entry import Entry, read_annotation, set_aside, write_entry
from napari_retina.project.lookup import Lookup, Place
from napari_retina.project.project import Project


class InUseError(RetinaError):
    """Another window has the photograph open."""


@dataclass(eq=False)
class Claim:
    """The right to save the decisions about one photograph."""

    lookup: Lookup  # This follows each change, whether or not that is saved yet.
    lock: BaseFileLock | None
    is_open: bool = True
    has_news: bool = False  # Files about the photograph have come or gone that are not ours.
    has_saved: bool = False
    to_set_aside: list[PackedLabels] = field(default_factory=list)
    to_give_up: list[Entry] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.entry = self.lookup.entry
        self.stored: Annotation | None = self.latest
        self.seen = {_state_of(entry) for entry in self.lookup.match.versions}

    @property
    def place(self) -> Place:
        return self.lookup.place

    @property
    def latest(self) -> Annotation:
        return self.lookup.annotation


class Autosaver:
    """Work that cannot be written stays here, also after `close`, until it can be."""

    def __init__(self) -> None:
        self.problem = ""  # This says why the last attempt failed.
        self.failing: Catalogue | None = None
        self.conflicts: list[str] = []  # Photographs that were left got a second version.
        self.moves: list[tuple[Project | None, Project]] = []  # Saving went on in another folder.
        self._claims: list[Claim] = []
        self._guard = threading.Lock()
        self._writer = ThreadPoolExecutor(1, "autosave")

    def open(self, lookup: Lookup, version: int = 0) -> Claim:
        """Claim a photograph. The claim has its newest decisions, whatever the lookup had."""
        with self._guard:
            for claim in self._claims:
                if claim.place.key == lookup.place.key:
                    if claim.is_open:
                        raise InUseError("it is already open")
                    claim.is_open = True
                    return claim
        lock = _lock(lookup.place)
        try:
            # Locking would make the folder anew, if that has gone.
            if lock and lookup.place.catalogue.folder.is_dir():
                lock.acquire()
        except Timeout as error:
            raise InUseError("it is open in another window") from error
        except OSError:
            pass  # A read-only or full disk can still be read, and saving will report it.
        match = lookup.place.look_again()
        if match != lookup.match or version != lookup.version or lookup.problem:
            lookup = lookup.reading(match, version % max(1, len(match.versions)))
        claim = Claim(lookup, lock)
        with self._guard:
            self._claims.append(claim)
        return claim

    @contextmanager
    def borrowed(self, lookup: Lookup) -> Iterator[Claim]:
        """Claim a photograph for the length of a block."""
        claim = self.open(lookup)
        try:
            yield claim
        finally:
            self.close(claim)

    def save(
        self, claim: Claim, annotation: Annotation, replaced: PackedLabels | None = None
    ) -> None:
        """Save soon. Labels that are being `replaced` are set aside first."""
        if replaced:
            claim.to_set_aside.append(replaced)
        claim.lookup = claim.lookup.changed_to(annotation)
        self.retry()

    def give_up_other_versions(self, claim: Claim) -> None:
        """Let the next save end a conflict, or replace a damaged entry."""
        match = claim.lookup.match
        if not match.is_borrowed:
            others = [entry for entry in match.versions if entry != claim.lookup.entry]
            stored = (read_annotation(claim.place.catalogue.folder, entry)[0] for entry in others)
            claim.to_set_aside += [one.labels for one in stored if one.labels]
            claim.to_give_up += others
        claim.lookup = claim.lookup.settled()

    def close(self, claim: Claim) -> None:
        """Give up the claim as soon as the work is written."""
        claim.is_open = False
        self.retry()

    def retry(self) -> None:
        self._writer.submit(self._write_all)

    def flush(self) -> None:
        """Wait until everything has been written, or has failed."""
        self._writer.submit(self._write_all).result()

    def look_for_news(self) -> None:
        """Have `has_news` set soon on the claims whose files someone else has changed."""
        for claim in self._claims.copy():
            self._writer.submit(self._look_for_news, claim)

    def move(self, old: Catalogue, new: Project) -> None:
        """Copy a project, or the drafts, and save there from now on. The old folder stays."""
        self._writer.submit(self._move, old, new).result()
        self.flush()

    def _move(self, old: Catalogue, new: Project) -> None:
        # Unlike copytree, this does not copy a folder's being read-only.
        for file in old.folder.rglob("[!.]*"):
            name = file.relative_to(old.folder)
            if file.is_file() and name.parts[0] not in ("locks", CACHE_FOLDER, PROJECT_FILE):
                write_atomically(new.folder / name, file.read_bytes())
        self._take_along(old, new)

    def _take_along(self, old: Catalogue, new: Project) -> None:
        catalogue = Catalogue(new)
        self.moves.append((old.project, new))
        for claim in self._claims.copy():
            if claim.place.catalogue.folder == old.folder:
                if claim.lock:
                    claim.lock.release()
                place = claim.place._replace(catalogue=catalogue)
                around = tuple(place if one == claim.place else one for one in claim.lookup.around)
                claim.lookup = replace(claim.lookup, place=place, around=around)
                claim.lock = _lock(claim.place)
                if claim.has_saved or claim.entry:
                    claim.stored = None  # The old folder may have been gone, and nothing copied.
                if claim.entry:
                    claim.to_give_up.append(claim.entry)

    def _write_all(self) -> None:
        problem = ""
        for claim in self._claims.copy():
            try:
                if claim.latest is not claim.stored:
                    self._write(claim)
            except Exception as error:  # Whatever the cause, the user must hear of it.
                problem, self.failing = cause_of(error), claim.place.catalogue
            if not claim.is_open:
                self._release(claim)
        self.problem = problem

    def _write(self, claim: Claim) -> None:
        old = claim.place.catalogue
        successor = old.successor()
        if successor:
            self._take_along(old, successor)
        annotation, (catalogue, name, identity) = claim.latest, claim.place
        if claim.entry and claim.entry.name != name and claim.entry.labels_file:
            self._keep_a_copy(claim, claim.entry)
        if catalogue.project:
            catalogue.project.prepare_for_writing()
        if claim.lock and not claim.lock.is_locked:
            claim.lock.acquire()
        while claim.to_set_aside:
            set_aside(catalogue.folder, name or identity.key, claim.to_set_aside[0])
            del claim.to_set_aside[0]
        given_up = claim.to_give_up.copy()
        entry = write_entry(
            catalogue.folder, name, identity, annotation, claim.entry, given_up, claim.has_saved
        )
        del claim.to_give_up[: len(given_up)]
        catalogue.entries.put(entry)
        claim.seen.add(_state_of(entry))
        claim.entry, claim.stored, claim.has_saved = entry, annotation, True

    def _keep_a_copy(self, claim: Claim, entry: Entry) -> None:
        """The entry was saved under another name, and that may have been another copy's."""
        labels = read_annotation(claim.place.catalogue.folder, entry)[0].labels
        is_kept = labels and claim.latest.labels and labels.sha256 == claim.latest.labels.sha256
        if labels and not is_kept and not claim.to_set_aside:
            claim.to_set_aside.append(labels)

    def _release(self, claim: Claim) -> None:
        if claim.has_saved:
            self._look_for_news(claim)
        with self._guard:
            if not claim.is_open and claim.latest is claim.stored:
                if claim.lock:
                    claim.lock.release()
                self._claims.remove(claim)
                if claim.has_saved and claim.has_news:
                    self.conflicts.append(claim.place.name)

    def _look_for_news(self, claim: Claim) -> None:
        with suppress(OSError):
            match = claim.place.look_again()
            if not match.is_borrowed and {*map(_state_of, match.versions)} - claim.seen:
                claim.has_news = True


def _state_of(entry: Entry) -> tuple[str, str]:
    """Labels that arrive late change an entry's problem, but not its record."""
    return entry.digest, entry.problem


def _lock(place: Place) -> BaseFileLock | None:
    """Drafts are not locked. Two windows that change one make two versions of it."""
    if not place.name:
        return None
    path = place.catalogue.folder / "locks" / f"{key_of(place.identity.key)}.lock"
    return FileLock(path, timeout=0, thread_local=False)

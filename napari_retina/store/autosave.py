"""Saving in the background, to entries that no other window can write to meanwhile."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from napari_retina.errors import RetinaError
from napari_retina.io.atomic import write_atomically
from napari_retina.io.finding import PROJECT_FILE
from napari_retina.store.entry import Entry, Work


class InUseError(RetinaError):
    """Another window has the entry open."""


@dataclass
class _Claim:
    lock: BaseFileLock
    stored: Work
    latest: Work
    is_open: bool = True


class Autosaver:
    """Work that cannot be written stays here, also after `close`, until it can be."""

    def __init__(self) -> None:
        self.problem = ""  # why the last attempt failed
        self.failing_folder: Path | None = None
        self._claims: dict[Entry, _Claim] = {}
        self._guard = threading.Lock()
        self._writer = ThreadPoolExecutor(1, "autosave")

    def open(self, entry: Entry) -> Work:
        """Claim an entry and return its newest work."""
        with self._guard:
            if claim := self._claims.get(entry):
                if claim.is_open:
                    raise InUseError("it is already open")
                claim.is_open = True
                return claim.latest
        lock = _lock(entry)
        try:
            lock.acquire()
        except Timeout as error:
            raise InUseError("it is open in another window") from error
        except OSError:
            pass  # a read-only or full disk can still be read; saving will report it
        try:
            work = entry.read()
        except BaseException:
            lock.release()
            raise
        with self._guard:
            self._claims[entry] = _Claim(lock, work, work)
        return work

    @contextmanager
    def borrowed(self, entry: Entry) -> Iterator[Work]:
        """Open an entry for the length of a block."""
        work = self.open(entry)
        try:
            yield work
        finally:
            self.close(entry)

    def move(self, old: Path, new: Path) -> None:
        """Copy a folder of entries and save there from now on. The old one is left as it is."""

        def copy_and_claim() -> None:
            # Not copytree, which would also copy a folder's being read-only.
            for file in old.rglob("[!.]*"):
                if file.is_file() and file.suffix != ".lock" and file != old / PROJECT_FILE:
                    write_atomically(new / file.relative_to(old), file.read_bytes())
            with self._guard:
                for entry in [entry for entry in self._claims if entry.folder == old]:
                    claim, moved = self._claims.pop(entry), replace(entry, folder=new)
                    claim.lock.release()
                    self._claims[moved] = _Claim(_lock(moved), Work(), claim.latest, claim.is_open)

        self._writer.submit(copy_and_claim).result()
        self.flush()

    def save(self, entry: Entry, work: Work) -> None:
        self._claims[entry].latest = work
        self.retry()

    def close(self, entry: Entry) -> None:
        """Give up the claim as soon as the work is written."""
        self._claims[entry].is_open = False
        self.retry()

    def retry(self) -> None:
        self._writer.submit(self._write_all)

    def flush(self) -> None:
        """Wait until everything has been written, or has failed."""
        self._writer.submit(self._write_all).result()

    def _write_all(self) -> None:
        problem = ""
        for entry, claim in self._claims.copy().items():
            work = claim.latest
            try:
                if work is not claim.stored:
                    entry.check_place()
                    if not claim.lock.is_locked:
                        claim.lock.acquire()
                    entry.write(work, claim.stored)
                    claim.stored = work
            except Exception as error:  # whatever the cause, the user must hear of it
                problem = getattr(error, "strerror", None) or str(error)
                self.failing_folder = entry.folder
            with self._guard:
                if not claim.is_open and claim.latest is claim.stored:
                    claim.lock.release()
                    del self._claims[entry]
        self.problem = problem


def _lock(entry: Entry) -> BaseFileLock:
    return FileLock(entry.file("locks", ".lock"), timeout=0, thread_local=False)

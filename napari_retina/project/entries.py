"""All the entries of a project, or of the drafts, held in memory and kept up with the disk."""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from napari_retina.project.entry import LABELS, RECORDS, Entry, read_entry
from napari_retina.project.format_2 import OldFolder
from napari_retina.project.identities import FileIndex, Identity


class Entries:
    """Any thread may use it. Entries that a later one has superseded are never handed out."""

    def __init__(self, folder: Path, index: FileIndex, is_drafts: bool) -> None:
        self.folder = folder
        self.guard = threading.RLock()
        self.old = OldFolder(str(folder), is_drafts)
        self._index = index
        self._by_record: dict[str, Entry] = {}
        self._by_name: dict[str, dict[str, Entry]] = defaultdict(dict)
        self._by_content: dict[str, dict[str, Entry]] = defaultdict(dict)
        self._superseded: Counter[str] = Counter()
        for entry in [*self._read_current(""), *self.old.read_all()]:
            self.put(entry)

    def all(self) -> list[Entry]:
        with self.guard:
            return self._in_force(self._by_record)

    def named(self, name: str) -> list[Entry]:
        with self.guard:
            return self._in_force(self._by_name.get(name, {}))

    def showing(self, identity: Identity) -> list[Entry]:
        """List those that were made for this photograph, under whatever name."""
        with self.guard:
            found: dict[str, Entry] = {}
            for content in filter(None, identity):
                found |= self._by_content.get(content, {})
            return self._in_force(found)

    def put(self, entry: Entry) -> None:
        if not entry.identity.pixels:
            # The older formats name only the file's bytes, whose pixels we may have seen since.
            if entry.identity.sha256 and not entry.is_current_format:
                self._index.keep_for_good(entry.identity.sha256)
            pixels = self._index.pixels_of(entry.identity.sha256)
            entry = entry._replace(identity=entry.identity._replace(pixels=pixels))
        with self.guard:
            self._drop(entry.record)
            self._by_record[entry.record] = entry
            self._by_name[entry.name][entry.record] = entry
            for content in filter(None, entry.identity):
                self._by_content[content][entry.record] = entry
            for digest in entry.supersedes:
                self._superseded[digest] += 1

    def look_again(self, name: str, identity: Identity, known: Sequence[Entry]) -> None:
        """Read again the files of one photograph, which another window may have written."""
        with self.guard:
            keys = {entry.identity.key for entry in known if entry.is_current_format}
            for key in keys | {identity.key}:
                fresh, prefix = self._read_current(key), f"{RECORDS}/{key}"
                for record in [record for record in self._by_record if record.startswith(prefix)]:
                    self._drop(record)
                for entry in fresh:
                    self.put(entry)
            for old_name in {name, *(entry.name for entry in known)} - {""}:
                self._drop(f"records/{old_name}.json")
                old_entry = self.old.read_one(old_name)
                if old_entry:
                    self.put(old_entry)

    def _read_current(self, prefix: str) -> list[Entry]:
        """Read the records whose names start so. Labels that have none stand for a lost one."""
        entries = self._read_once(prefix)
        if any(entry.problem for entry in entries):
            entries = self._read_once(prefix)  # Another window may have saved meanwhile.
        return entries

    def _read_once(self, prefix: str) -> list[Entry]:
        label_files = set(self._listing(LABELS, prefix, ".png"))
        stems = {name.removesuffix(".json") for name in self._listing(RECORDS, prefix, ".json")}
        stems |= {name.partition(".")[0] for name in label_files}
        entries = (read_entry(str(self.folder), stem, label_files) for stem in sorted(stems))
        return [entry for entry in entries if entry]

    def _listing(self, kind: str, prefix: str, suffix: str) -> list[str]:
        try:
            names = os.listdir(self.folder / kind)  # noqa: PTH208 (paths are slower)
        except (FileNotFoundError, NotADirectoryError):
            return []
        names = [name for name in names if name.startswith(prefix) and name.endswith(suffix)]
        return [name for name in names if not name.startswith(".")]

    def _drop(self, record: str) -> None:
        entry = self._by_record.pop(record, None)
        if entry:
            del self._by_name[entry.name][record]
            for content in filter(None, entry.identity):
                del self._by_content[content][record]
            self._superseded.subtract(entry.supersedes)

    def _in_force(self, entries: dict[str, Entry]) -> list[Entry]:
        return [entry for entry in entries.values() if not self._superseded.get(entry.digest)]

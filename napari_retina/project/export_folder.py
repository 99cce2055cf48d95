"""A folder that is exported to: which of its files an earlier export wrote, and may be touched."""

import csv
import unicodedata
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.io.atomic import write_atomically
from napari_retina.io.finding import EXPORT_MARKER
from napari_retina.io.table_writing import unguarded
from napari_retina.io.tags import Content, read_origin, write_with_origin
from napari_retina.vessels.classes import STRUCTURES

FORMATS = {
    "rite": "RITE colours",
    "index": "Index PNG",
    "masks": "Separate masks",
    "rrwnet": "RRWNet colours",
    "overlay": "Overlay pictures",
    "training": "Training set",
}
SUB_FOLDERS = {"masks": STRUCTURES, "training": ("images", "labels")}
MANIFEST = "manifest.csv"
OUR_COLUMNS = ["file", "state", "exported_as"]  # Every manifest of ours starts with these.
EXPORT_KEY = "export"


class ExportFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.formats = [kind for kind in FORMATS if (path / kind / EXPORT_MARKER).exists()]
        self.earlier_rows = [row for row in self._read_manifest() if row["exported_as"]]
        self._listed = {file for row in self.earlier_rows for file in self.files_of_row(row)}

    def files_of(self, name: str, formats: list[str]) -> list[Path]:
        """List an image's files in these formats."""
        return [
            self.path / kind / part / name
            for kind in formats
            for part in SUB_FOLDERS.get(kind, [""])
        ]

    def files_of_row(self, row: dict[str, str]) -> list[Path]:
        """A manifest of release 0.2 has no column of formats."""
        listed = row["formats"].split() if "formats" in row else self.formats
        return self.files_of(row["exported_as"], [kind for kind in listed if kind in self.formats])

    def is_ours(self, file: Path) -> bool:
        """The tag covers an export that was killed before it could write its manifest."""
        if file in self._listed:
            return True
        origin = read_origin(file)
        return origin is not None and origin.key == EXPORT_KEY

    def write(self, files: dict[Path, tuple[bytes, Content]]) -> None:
        """Write an image's files, or none of them if someone else's is in the way."""
        for file in files:
            if file.exists() and not self.is_ours(file):
                raise RetinaError(f"{file} is not from an earlier export; move it or delete it")
        for file, (png, content) in files.items():
            marker = self.path / file.relative_to(self.path).parts[0] / EXPORT_MARKER
            if not marker.exists():
                write_atomically(marker, b"")
            write_with_origin(file, png, content, EXPORT_KEY)

    def withdraw(self, candidates: set[Path], kept: set[Path]) -> None:
        """Delete those files of an earlier export that are not `kept`."""
        kept_by_spelling = {_spelling(file): file for file in kept if file.is_file()}
        for file in (candidates | self._listed) - kept:
            if not (file.is_file() and file.resolve().is_relative_to(self.path)):
                continue
            # Where letter case does not count, a renamed image's new file is also its old one.
            twin = kept_by_spelling.get(_spelling(file))
            if self.is_ours(file) and not (twin and file.samefile(twin)):
                file.unlink()

    def _read_manifest(self) -> list[dict[str, str]]:
        path = self.path / MANIFEST
        if not path.exists():
            return []
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            reader = csv.DictReader(file, restval="")
            if (reader.fieldnames or [])[: len(OUR_COLUMNS)] != OUR_COLUMNS:
                raise RetinaError(f"{path} is not from an earlier export; choose another folder")
            return [
                {column: unguarded(cell) for column, cell in row.items() if column}
                for row in reader
            ]


def _spelling(file: Path) -> str:
    return unicodedata.normalize("NFC", str(file)).casefold()

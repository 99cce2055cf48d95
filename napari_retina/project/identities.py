"""Which photograph a file shows. What is known is cached, so that few files are ever decoded."""

import json
import os
import re
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from napari_retina.analysis.analysis import code_version
from napari_retina.errors import RetinaError
from napari_retina.io.atomic import write_atomically
from napari_retina.io.fingerprints import file_sha256, pixel_id, stamp_of
from napari_retina.io.images import load_photograph
from napari_retina.project.cache import CACHE_FOLDER, sealed, unsealed

INDEX_KEY = "index 2"
SAVE_SECONDS = 30
LASTING_FOLDER = "pixels"
TABLES = ("files", "pixels", "doubts", "grades")


class Identity(NamedTuple):
    pixels: str = ""  # This is empty if the file could not be decoded.
    sha256: str = ""  # This is of the file, and empty for pixels that came from none.

    @property
    def key(self) -> str:
        return self.pixels or f"file-{self.sha256[:24]}"

    def matches(self, other: "Identity") -> bool:
        """Equal bytes count too, as another machine may decode a JPEG a little differently."""
        has_same_pixels = bool(self.pixels) and self.pixels == other.pixels
        return has_same_pixels or (bool(self.sha256) and self.sha256 == other.sha256)


def identity_in(stem: str) -> Identity:
    """Read the pixels' name from the start of a stored file's name, if it is there."""
    found = re.match(r"\d+x\d+-[0-9a-f]{24}", stem)
    return Identity(found[0] if found else "")


class Sighting(NamedTuple):
    """What a look at a file has shown."""

    identity: Identity
    pixels: np.ndarray | None = None  # They are here if they had to be decoded.
    problem: str = ""


class FileIndex:
    """It is part of the cache: without it everything is slower, and nothing is different."""

    def __init__(self, folder: Path) -> None:
        self._path, self._lasting_folder = folder / CACHE_FOLDER / "index", folder / LASTING_FOLDER
        self._tables = self._read()
        # These name the pixels of files by their SHA-256. None stands for pixels not yet seen.
        self._lasting: dict[str, str | None] = {}
        with suppress(OSError):
            for name in os.listdir(self._lasting_folder):  # noqa: PTH208 (paths are slower)
                sha256, _, pixels = name.partition(".")
                self._lasting[sha256] = identity_in(pixels).pixels
        self._news: dict[str, dict[str, Any]] = {table: {} for table in TABLES}
        self._guard = threading.Lock()
        self._saved = time.monotonic()

    def look_at(self, path: Path, name: str = "") -> Sighting:
        """Read the file's bytes, and decode them only if they are new. This may raise OSError."""
        stamp, sha256 = stamp_of(path), file_sha256(path)
        sighting = Sighting(Identity(self.pixels_of(sha256), sha256))
        if not sighting.identity.pixels:
            try:
                pixels = load_photograph(path)
                sighting = Sighting(Identity(pixel_id(pixels), sha256), pixels)
            except RetinaError as error:
                sighting = sighting._replace(problem=str(error))
        if stamp_of(path) != stamp:
            raise RetinaError("it changed while it was being read")
        if sighting.identity.pixels:
            self._note("pixels", sha256, sighting.identity.pixels)
        if sha256 in self._lasting:
            self.keep_for_good(sha256)
        if name:
            self._note("files", name, [*stamp, sha256])
        return sighting

    def recall(self, path: str, name: str) -> Identity | None:
        """Tell without reading the file, if it has not been touched since it was last read."""
        known = self._tables["files"].get(name)
        with suppress(OSError):
            if known and tuple(known[:-1]) == stamp_of(path):
                return Identity(self.pixels_of(known[-1]), known[-1])
        return None

    def pixels_of(self, sha256: str) -> str:
        return self._lasting.get(sha256) or self._tables["pixels"].get(sha256, "")

    def keep_for_good(self, sha256: str) -> None:
        """Note a file's pixels outside the cache, now or when they are seen.

        Formats 1 and 2 name only a file's bytes, and once those change nothing else can tell.
        """
        pixels = self.pixels_of(sha256)
        if self._lasting.setdefault(sha256, None) is None and pixels:
            self._lasting[sha256] = pixels
            with suppress(OSError):
                self._lasting_folder.mkdir(exist_ok=True)
                (self._lasting_folder / f"{sha256}.{pixels}").touch()

    def doubt_of(self, identity: Identity) -> tuple[str, float] | None:
        """Get the key of the settings that last segmented a photograph, and their doubt."""
        known = self._tables["doubts"].get(identity.pixels)
        return (known[0], known[1]) if known else None

    def note_doubt(self, identity: Identity, segmentation_key: str, doubt: float) -> None:
        self._note("doubts", identity.pixels, [segmentation_key, doubt])

    def quality_of(self, identity: Identity) -> str:
        """Get the grade that a photograph was last given, in words."""
        return self._tables["grades"].get(f"{code_version()[:8]} {identity.pixels}", "")

    def note_quality(self, identity: Identity, words: str) -> None:
        self._note("grades", f"{code_version()[:8]} {identity.pixels}", words)

    def save(self) -> None:
        """Add what is new to the file, to which other windows and commands add too."""
        with self._guard:
            news, self._news = self._news, {table: {} for table in TABLES}
            self._saved = time.monotonic()
        if any(news.values()):
            merged = {table: known | news[table] for table, known in self._read().items()}
            with suppress(OSError):
                self._path.parent.mkdir(exist_ok=True)
                content = sealed(json.dumps(merged).encode(), INDEX_KEY)
                write_atomically(self._path, content, durable=False)

    def _note(self, table: str, key: str, value: object) -> None:
        if self._tables[table].get(key) != value:
            with self._guard:
                self._tables[table][key] = self._news[table][key] = value
            if time.monotonic() - self._saved > SAVE_SECONDS:
                self.save()

    def _read(self) -> dict[str, dict[str, Any]]:
        content = None
        with suppress(OSError):
            content = unsealed(self._path.read_bytes(), INDEX_KEY)
        return json.loads(content) if content else {table: {} for table in TABLES}

"""A project's rows in one file of its cache, so that a large study opens without any photograph."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from napari_retina.analysis.analysis import code_version
from napari_retina.analysis.row import COLUMNS, Row
from napari_retina.errors import RetinaError
from napari_retina.io.atomic import write_atomically
from napari_retina.io.fingerprints import key_of, stamp_of
from napari_retina.project.cache import CACHE_FOLDER, sealed, unsealed
from napari_retina.project.identities import Identity
from napari_retina.project.library import Library
from napari_retina.project.project import Project
from napari_retina.project.results import Options
from napari_retina.project.scale import SCALE_FILE

ROWS_FILE = "rows"
UNREAD = "unread"  # A key starts so if the file has been touched since it was last read.


class PackedRow(NamedTuple):
    """A row without its file's name, in a tenth of the memory."""

    key: str
    texts: dict[str, str]
    numbers: np.ndarray  # There is one for each of COLUMNS, which is NaN for text or nothing.

    @classmethod
    def of(cls, row: Row, key: str = "") -> Self:
        texts = {name: row[name] for name in COLUMNS if isinstance(row[name], str) and row[name]}
        texts.pop("file", None)
        numbers = [None if isinstance(row[name], str) else row[name] for name in COLUMNS]
        return cls(key, texts, np.array(numbers, float))


class RowKeys:
    """Names all that `analysis_of` would make a photograph's row from, and reads no photograph.

    The projects' settings are taken as they were when it first met them.
    """

    def __init__(self, library: Library, project: Project, options: Options) -> None:
        self._library, self._project, self._options = library, project, options
        self.settings_key = cache(self._read_settings_key)

    def of(self, name: str) -> str:
        """The key starts with the name of the pixels, which copies of a photograph share."""
        folder, _, file_name = name.rpartition("/")
        around = self._library.projects_at(self._project, folder)
        homes = [(self._library.catalogue(one), start + file_name) for one, start in around.items()]
        identity = homes[0][0].recall(homes[0][1]) or Identity()
        work = [
            (entry.digest, entry.problem, entry.name in catalogue.names)
            for catalogue, own_name in homes
            for entry in (*catalogue.entries.named(own_name), *catalogue.entries.showing(identity))
        ]
        drafts = [entry.digest for entry in self._library.catalogue(None).entries.showing(identity)]
        key = key_of(identity.sha256, sorted(work), sorted(drafts), self.settings_key(*around))
        return f"{identity.pixels or UNREAD} {key}"

    def _read_settings_key(self, *projects: Project) -> str:
        options, scales = self._options, [one.folder / SCALE_FILE for one in projects]
        model = ""
        with suppress(RetinaError):  # Its file is gone, which corrected labels do not mind.
            model = options.segmentation(projects).key
        return key_of(
            model,
            options.widths,
            options.pixel_size_um,
            options.size_from_disc,
            options.listed_sizes,
            [stamp_of(scale) for scale in scales if scale.exists()],
        )


def read_rows(project: Project) -> dict[str, PackedRow]:
    """Read them all by name. Each counts only while its key is that of `RowKeys`."""
    content = None
    with suppress(OSError):
        content = unsealed(_path(project).read_bytes(), code_version())
    if not content:
        return {}
    listing, _, figures = content.partition(b"\n")
    table = np.frombuffer(figures, float).reshape(-1, len(COLUMNS))
    return {
        name: PackedRow(key, texts, numbers)
        for (name, key, texts), numbers in zip(json.loads(listing), table, strict=True)
    }


def keep_rows(project: Project, rows: Mapping[str, PackedRow]) -> None:
    """Add to the file, to which other windows and commands add too."""
    news = {name: row for name, row in rows.items() if row.key and not row.key.startswith(UNREAD)}
    if not news:
        return
    merged = read_rows(project) | news
    listing = json.dumps([(name, row.key, row.texts) for name, row in merged.items()])
    figures = np.array([row.numbers for row in merged.values()]).tobytes()
    with suppress(OSError):  # A full or read-only disk only makes the next opening slower.
        _path(project).parent.mkdir(exist_ok=True)
        content = sealed(listing.encode() + b"\n" + figures, code_version())
        write_atomically(_path(project), content, durable=False)


def _path(project: Project) -> Path:
    return project.folder / CACHE_FOLDER / ROWS_FILE

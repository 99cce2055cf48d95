"""How large a project's pixels are on the retina."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError, naming
from napari_retina.io.fingerprints import Stamp, stamp_of
from napari_retina.io.listed_files import match_listed
from napari_retina.io.photograph_table import read_pixel_sizes
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.catalogue import Catalogue
from napari_retina.project.identities import Identity
from napari_retina.project.project import Project
from napari_retina.project.versions import Versioned, read_settings, write_versioned

SCALE_FILE = "pixel-sizes.json"


class Scale(Versioned):
    pixel_size_um: float | None = None  # This is for photographs of which nothing else is known.
    from_disc: bool = False  # If no size is known, it is estimated from the disc.
    by_file: Mapping[str, float] = {}
    # These are the photographs that had those names when the table was read.
    pixels: Mapping[str, str] = {}

    def listed_size(self, name: str, identity: Identity) -> float | None:
        """A size follows its photograph to another name."""
        if self.pixels.get(name) != identity.pixels:
            name = self._names_by_pixels.get(identity.pixels, name)
        return self.by_file.get(name)

    @cached_property
    def _names_by_pixels(self) -> dict[str, str]:
        return {pixels: name for name, pixels in self.pixels.items()}


def read_scale(project: Project) -> Scale:
    path = project.folder / SCALE_FILE
    with suppress(FileNotFoundError):
        return _read_once(path, stamp_of(path))
    return Scale()


def set_pixel_size(project: Project, micrometres: float | None) -> None:
    _change(project, pixel_size_um=micrometres)


def estimate_from_disc(project: Project, wanted: bool) -> None:
    _change(project, from_disc=wanted)


def use_size_table(project: Project, table: Path, progress: Progress = ignore_progress) -> int:
    """Take sizes by file name from a table, and return for how many photographs it has one."""
    return use_sizes(project, read_pixel_sizes(table), progress)


def use_sizes(project: Project, listed: Mapping[str, float], progress: Progress) -> int:
    names = {project.images / name: Path(name) for name in project.photographs()}
    matched = match_listed(listed, names)
    if not matched:
        raise RetinaError("The table names none of these photographs.")
    sizes = {names[path].as_posix(): size for path, size in matched.items()}
    _change(project, by_file=sizes, pixels={})

    # The sizes hold from here on. This part may have to decode every photograph.
    catalogue, items = Catalogue(project), {name: name for name in sizes}
    identities = run_each(catalogue.identify, items, Report(), progress, Workers())
    _change(project, pixels={name: one.pixels for name, one in identities if one and one.pixels})
    catalogue.index.save()
    return len(sizes)


def forget_size_table(project: Project) -> None:
    _change(project, by_file={}, pixels={})


def _change(project: Project, **fields: object) -> None:
    with naming("The pixel size is not saved"):
        project.prepare_for_writing()
        write_versioned(project.folder / SCALE_FILE, read_scale(project).model_copy(update=fields))
    _read_once.cache_clear()


@lru_cache(maxsize=8)
def _read_once(path: Path, stamp: Stamp) -> Scale:
    """A table of 10,000 sizes would otherwise be read again for each photograph."""
    return read_settings(Scale, path)

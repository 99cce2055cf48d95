"""What a project holds, for a list on screen."""

from dataclasses import dataclass

import numpy as np

from napari_retina.errors import RetinaError, naming
from napari_retina.io.images import load_photograph
from napari_retina.store.project import Project
from napari_retina.store.record import ImageRecord

UNTOUCHED = ImageRecord()


@dataclass
class Row:
    record: ImageRecord = UNTOUCHED
    problem: str = ""


def list_project(project: Project) -> dict[str, Row]:
    """By key, in order. No photograph is opened."""
    present, recorded = set(project.photographs()), set(project.recorded())
    rows = {key: Row() for key in sorted(present | recorded)}
    for key in recorded:
        try:
            rows[key] = Row(project.entry(key).read_record(), "" if key in present else "missing")
        except RetinaError:
            rows[key].problem = "damaged record"
    return rows


@dataclass(frozen=True, eq=False)
class Photograph:
    pixels: np.ndarray
    sha256: str
    stamp: tuple[int, int] | None  # of the file when it was read


def stamp_of(project: Project, key: str) -> tuple[int, int] | None:
    path = project.images / key
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None


def read_photograph(project: Project, key: str) -> Photograph:
    with naming(key):
        stamp = stamp_of(project, key)
        if stamp is None:
            raise RetinaError("the photograph is missing; its labels are kept")
        return Photograph(load_photograph(project.images / key), project.sha256(key), stamp)

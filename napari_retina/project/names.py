"""Which patient, visit and eye each photograph belongs to. It never comes from a DICOM field."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from napari_retina.errors import RetinaError, naming
from napari_retina.io.images import PathLike
from napari_retina.io.listed_files import match_listed
from napari_retina.io.photograph_table import PhotographTable, read_photograph_table
from napari_retina.io.who import EXAMPLE, NamePattern, Who
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.library import Library
from napari_retina.project.project import Project
from napari_retina.project.scale import use_sizes
from napari_retina.project.versions import Versioned, read_settings, write_versioned

NAMES_FILE = "names.json"

NameSource = NamePattern | PhotographTable


class Names(Versioned):
    """What a project's table says comes first, and its pattern fills the gaps."""

    pattern: str = ""
    by_file: Mapping[str, tuple[str, str, str]] = {}

    def of(self, name: str) -> Who:
        read = self._pattern.read(name) if self._pattern else Who()
        return Who(*self.by_file[name]).completed_by(read) if name in self.by_file else read

    @cached_property
    def _pattern(self) -> NamePattern | None:
        return NamePattern(self.pattern) if self.pattern else None


def read_names(project: Project) -> Names:
    return read_settings(Names, project.folder / NAMES_FILE)


def read_source(names: PathLike) -> NameSource:
    """Read a table, or else a pattern."""
    if os.path.isfile(names):  # noqa: PTH113 (a pattern need not be a valid path)
        return read_photograph_table(Path(names), "names")
    if "{" not in str(names):
        raise RetinaError(f"'{names}' is neither a table nor a pattern such as {EXAMPLE}")
    return NamePattern(str(names))


def who_by_source(
    source: NameSource, names: Mapping[Path, Path], notes: list[str]
) -> dict[Path, Who]:
    """Name the files that a pattern or a table fits. `names` maps files to relative names."""
    if isinstance(source, PhotographTable):
        return _who_by_table(source.who, names, notes)
    read = {path: source.read(name.as_posix()) for path, name in names.items()}
    found = {path: who for path, who in read.items() if any(who)}
    if not found:
        example = next(iter(names.values()), Path()).as_posix()
        raise RetinaError(f"{source.text} fits none of these photographs, such as {example}")
    return found


def _who_by_table(
    listed: Mapping[str, Who], names: Mapping[Path, Path], notes: list[str]
) -> dict[Path, Who]:
    lines = match_listed({line: line for line in listed}, names)
    if not lines:
        raise RetinaError("the table names none of these photographs")
    # A camera gives the same file names to many patients. Only the extensions may differ.
    first_fitted: dict[str, Path] = {}
    for path, line in lines.items():
        first = first_fitted.setdefault(line, path)
        is_another = first.with_suffix("") != path.with_suffix("")
        if is_another and (listed[line].patient or listed[line].visit):
            raise RetinaError(
                f"the table's line for {line} fits both {names[first].as_posix()} and "
                f"{names[path].as_posix()}; give each its own line, with its folders"
            )
    if unused := [line for line in listed if line not in first_fitted]:
        notes.append(f"{len(unused)} of the table's lines fit no photograph, such as {unused[0]}")
    return {path: listed[line] for path, line in lines.items()}


class StoredNames:
    """Where projects lie inside one another, the nearest that names a photograph counts."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._read: dict[Project, Names] = {}

    def of(self, around: Mapping[Project, str], file_name: str) -> Who:
        for project, start in around.items():
            if project not in self._read:
                self._read[project] = read_names(project)
            who = self._read[project].of(start + file_name)
            if any(who):
                return who
        return Who()

    def in_project(self, project: Project, name: str) -> Who:
        folder, _, file_name = name.rpartition("/")
        return self.of(self._library.projects_at(project, folder), file_name)


def set_names(project: Project, names: PathLike, progress: Progress = ignore_progress) -> int:
    """Tell a project which patient, visit and eye each photograph belongs to.

    Parameters
    ----------
    project : Project
    names : str or path
        A pattern for the end of each path, such as ``"{patient}/{visit}/{eye}_*"``, or a table
        with the column `file` and any of `patient`, `visit`, `eye` and `pixel_size_um`.
    progress : callable, optional
        It is called with the share that is done.

    Returns
    -------
    int
        How many photographs it fits. If there is none, `RetinaError` is raised.

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/007_OS.jpg")
    >>> retina.set_names(retina.open_project("photos"), "{patient}_{eye}")
    1
    """
    return store_names(project, names, [], progress)


def store_names(
    project: Project, names: PathLike, notes: list[str], progress: Progress = ignore_progress
) -> int:
    """Do the same, and add to the notes what the user should know about a table."""
    source = read_source(names)
    files = {project.images / name: Path(name) for name in project.photographs()}
    found = who_by_source(source, files, notes)
    if isinstance(source, NamePattern):
        change_names(project, pattern=source.text)
        return len(found)
    if source.sizes:
        count = use_sizes(project, source.sizes, progress)
        notes.append(f"the table also gives {count} of them a pixel size")
    change_names(project, by_file={files[path].as_posix(): who for path, who in found.items()})
    return len(found)


def change_names(project: Project, **fields: object) -> None:
    with naming("The names are not saved"):
        project.prepare_for_writing()
        write_versioned(project.folder / NAMES_FILE, read_names(project).model_copy(update=fields))

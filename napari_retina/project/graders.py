"""Further graders of a project's photographs, each with a project that shows nobody else's work."""

import random
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from napari_retina.errors import RetinaError, naming
from napari_retina.io.atomic import write_atomically
from napari_retina.io.fingerprints import file_sha256
from napari_retina.project.library import Library
from napari_retina.project.listing import ListRow, list_project
from napari_retina.project.names import NAMES_FILE
from napari_retina.project.project import Project, is_project_folder
from napari_retina.project.scale import SCALE_FILE
from napari_retina.project.versions import Versioned, read_settings, write_versioned

GRADERS_FOLDER = "graders"
ASSIGNMENT_FILE = "grader.json"
LONGEST_NAME = 40


class Assignment(Versioned):
    grader: str = ""  # This is empty in any project but a further grader's.
    photographs: tuple[str, ...] = ()  # With none, they grade them all.
    # The size in bytes and the SHA-256 of each find it again under another name.
    files: Mapping[str, tuple[int, str]] = {}


def read_assignment(project: Project) -> Assignment:
    return read_settings(Assignment, project.folder / ASSIGNMENT_FILE)


def list_assigned(library: Library, project: Project) -> dict[str, ListRow]:
    """List a project's photographs, or only those that were drawn for its grader."""
    rows, assignment = list_project(library, project), read_assignment(project)
    if not assignment.photographs:
        return rows
    present = set(library.catalogue(project).names)
    lost = [file for name, file in assignment.files.items() if name not in present]
    assigned = set(assignment.photographs)
    assigned |= _renamed(project, present - assigned, set(lost)) if lost else set()
    return {name: row for name, row in rows.items() if name in assigned}


def _renamed(project: Project, names: set[str], lost: set[tuple[int, str]]) -> set[str]:
    """Find a name for each lost file. Only files of the right size are read."""
    found, sizes = {}, {size for size, _ in lost}
    for name in sorted(names):
        with suppress(OSError):
            path = project.images / name
            if path.stat().st_size in sizes and (file := _size_and_hash(path)) in lost:
                found[file] = name
    return set(found.values())


def _size_and_hash(path: Path) -> tuple[int, str]:
    return path.stat().st_size, file_sha256(path)


def graders_of(project: Project) -> dict[str, Project]:
    files = sorted((project.folder / GRADERS_FOLDER).glob(f"*/{ASSIGNMENT_FILE}"))
    theirs = [Project(project.images, file.parent) for file in files]
    return {read_assignment(one).grader: one for one in theirs}


def first_graders_project(theirs: Project) -> Project:
    folder = theirs.folder.parent.parent
    if not is_project_folder(folder):
        raise RetinaError("this project has been taken out of the first grader's")
    return Project(theirs.images, folder)


def add_grader(project: Project, name: str, count: int | None = None) -> Project:
    """Set up a second grader, who is blind to the first.

    Their project has the same pixel sizes and names, but no labels, verdicts or notes. It starts
    from the shipped model, since a fine-tuned one has learnt from the first grader.

    Parameters
    ----------
    project : Project
        The first grader's.
    name : str
        The second grader's name, which must be new to the project.
    count : int, optional
        How many photographs to draw at random, of which those that are done are taken first. By
        default they get all.

    Returns
    -------
    Project
        Theirs, which lies in the first one's `graders` folder.

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    >>> retina.add_grader(retina.open_project("photos"), "B").folder.name
    'B'
    """
    name = name.strip()
    folder_name = re.sub(r"\W+", "-", name).strip("-")
    if not folder_name or len(name) > LONGEST_NAME:
        raise RetinaError(f"a grader needs a name of 1 to {LONGEST_NAME} letters or digits")
    if count is not None and count < 1:
        raise RetinaError("a grader needs at least one photograph")
    if read_assignment(project).grader:
        raise RetinaError("this is a second grader's project; add graders to the first one's")
    for other, existing in graders_of(project).items():
        if existing.folder.name.casefold() == folder_name.casefold():
            raise RetinaError(f"{other} is a grader already, in {existing.folder}")

    theirs = Project(project.images, project.folder / GRADERS_FOLDER / folder_name)
    drawn = _drawn(project, count) if count else ()
    with naming(project.images):
        files = {one: _size_and_hash(project.images / one) for one in drawn}
    assignment = Assignment(grader=name, photographs=drawn, files=files)
    with naming(theirs.folder):
        project.prepare_for_writing()
        theirs.establish()
        for settings in (SCALE_FILE, NAMES_FILE):
            with suppress(FileNotFoundError):
                write_atomically(theirs.folder / settings, (project.folder / settings).read_bytes())
        write_versioned(theirs.folder / ASSIGNMENT_FILE, assignment)
    return theirs


def _drawn(project: Project, count: int) -> tuple[str, ...]:
    rows = list_project(Library(), project)
    names = [name for name, row in rows.items() if not row.problem]
    random.shuffle(names)
    names.sort(key=lambda name: (rows[name].state != "done", rows[name].state == "ungradable"))
    return tuple(sorted(names[:count]))

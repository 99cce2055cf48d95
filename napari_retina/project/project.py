"""A folder of photographs, and the project folder that holds the work on them."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from napari_retina.errors import RetinaError, naming
from napari_retina.io.atomic import write_atomically
from napari_retina.io.finding import (
    PROJECT_FILE,
    PROJECT_FOLDER,
    find_photograph_names,
    holds_a_project,
)
from napari_retina.io.images import PathLike
from napari_retina.project.home import data_folder, name_for_folder
from napari_retina.project.versions import (
    FORMAT_VERSION,
    NewerFormatError,
    Versioned,
    parse_versioned,
    write_versioned,
)


class ProjectFile(Versioned):
    images: str  # This is relative if the project is inside that folder, and else absolute.


@dataclass(frozen=True)
class Project:
    """Two folders that belong together. Get one from `open_project`.

    Attributes
    ----------
    images : Path
        The folder of photographs, which is never written to but for the project folder.
    folder : Path
        The folder that holds the decisions, the settings and the cache.
    """

    images: Path
    folder: Path

    def photographs(self) -> list[str]:
        """List the photographs by their paths below `images`, with forward slashes."""
        return find_photograph_names(self.images)

    def establish(self) -> None:
        """Write the project file."""
        images = self.images
        if self.folder.is_relative_to(images):
            # A relative path lets the two move together.
            images = Path(os.path.relpath(images, self.folder))
        write_versioned(self.folder / PROJECT_FILE, ProjectFile(images=images.as_posix()))

    def prepare_for_writing(self) -> None:
        """Refuse a folder that has gone, and mark the project as one that older releases misread.

        Writing would otherwise make the folder anew, where nobody would look for it.
        """
        if not is_project_folder(self.folder):
            raise RetinaError("the project folder was moved, renamed or unplugged")
        stored = _read_project_file(self.folder)
        if stored is None or stored.format_version < FORMAT_VERSION:
            self.establish()

    def remember_place(self) -> None:
        """Make this the project that opening the photographs' folder leads to."""
        with suppress(OSError):  # The project can still be opened by its own folder.
            if self.folder == self.images / PROJECT_FOLDER:
                _place_note(self.images).unlink(missing_ok=True)
            else:
                write_atomically(_place_note(self.images), os.fsencode(self.folder))


def open_project(path: PathLike, at: PathLike | None = None, create: bool = True) -> Project:
    """Open a project, or start one.

    Parameters
    ----------
    path : path
        A folder of photographs, or a project's own folder.
    at : path, optional
        Where to keep the work. A project that is there is pointed at these photographs. By default
        it goes inside their folder or, if that is read-only, into the user's data folder.
    create : bool
        Whether to start a project for a folder that has none.

    Returns
    -------
    Project

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    >>> retina.open_project("photos").photographs()
    ['eye.jpg']
    """
    path = Path(path).resolve()
    if is_project_folder(path):
        return _read_project(path)
    if not path.is_dir():
        raise RetinaError(f"{path} is not a folder")
    if at is not None:
        return _open_elsewhere(Project(path, Path(at).resolve()))
    existing = find_project(path)
    if existing:
        return existing
    if not create:
        raise RetinaError(f"{path} has no project yet; open it in the panel first")
    if not find_photograph_names(path):
        raise RetinaError(f"{path} holds no image files")
    project = Project(path, path / PROJECT_FOLDER)
    try:
        project.establish()
    except OSError:
        project = Project(path, _place_note(path).with_suffix(""))
        with naming("no project folder can be made"):
            project.establish()
        project.remember_place()
    return project


def find_project(images: Path) -> Project | None:
    """Find the project of a resolved folder of photographs."""
    note = _place_note(images)
    folder = Path(os.fsdecode(note.read_bytes())) if note.exists() else images / PROJECT_FOLDER
    if is_project_folder(folder):
        _read_project_file(folder)  # This refuses a newer format.
        return Project(images, folder.resolve())
    if note.exists():
        raise RetinaError(
            f"the project for {images} was in {folder}, which is gone; open it by its own folder, "
            f"or delete {note} to start again"
        )
    return None


def is_the_folders_own(project: Project) -> bool:
    """Any other is a second grader's, who must see nobody else's decisions."""
    with suppress(RetinaError):
        return find_project(project.images) == project
    return False


def is_project_folder(folder: Path) -> bool:
    marks = (PROJECT_FILE, "decisions", "records", "locks")
    return holds_a_project(folder.name, [name for name in marks if (folder / name).exists()])


def _open_elsewhere(project: Project) -> Project:
    if is_project_folder(project.folder):
        stored = _read_project_file(project.folder)
        theirs = (project.folder / stored.images).resolve() if stored else project.images
        if theirs != project.images and theirs.is_dir():
            raise RetinaError(f"the project in {project.folder} is for the photographs in {theirs}")
    elif project.folder.is_dir() and any(project.folder.iterdir()):
        raise RetinaError(
            f"{project.folder} holds other files; a new project needs a folder of its own"
        )
    with naming(project.folder):
        project.establish()
    # A second grader's project must not take the folder over from the first one's.
    beside = project.images / PROJECT_FOLDER
    is_the_first = not (_place_note(project.images).exists() or beside.exists())
    if project.folder == beside or is_the_first:
        project.remember_place()
    return project


def _read_project(folder: Path) -> Project:
    stored = _read_project_file(folder)
    if stored:
        return Project((folder / stored.images).resolve(), folder)
    if folder.name == PROJECT_FOLDER:
        return Project(folder.parent, folder)
    raise RetinaError(
        f"{folder / PROJECT_FILE} is missing or damaged; this mends it: "
        f"napari-retina open PHOTOGRAPHS --project {folder}"
    )


def _read_project_file(folder: Path) -> ProjectFile | None:
    """None stands for one that is missing or damaged. It holds no decision, so it can be remade."""
    path = folder / PROJECT_FILE
    try:
        return parse_versioned(ProjectFile, path.read_bytes(), path)
    except NewerFormatError:
        raise
    except (RetinaError, OSError):
        return None


def folders_with_place_notes() -> set[str]:
    """Name the folders whose project is kept elsewhere, as `name_for_folder` does."""
    return {note.stem for note in (data_folder() / "projects").glob("*.txt")}


def _place_note(images: Path) -> Path:
    return data_folder() / "projects" / f"{name_for_folder(images)}.txt"

"""Bringing a folder of label files into a project."""

from pathlib import Path

from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.errors import RetinaError
from napari_retina.io.images import PathLike
from napari_retina.io.labels import Coding, read_labels
from napari_retina.io.pairing import label_names, pair_names
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.autosave import Autosaver
from napari_retina.project.library import Library
from napari_retina.project.project import Project
from napari_retina.vessels.classes import check_labels


def pair_with_project(project: Project, folder: Path) -> tuple[dict[str, Path], list[Path]]:
    """Give the label file of each photograph that has one, and the files that fit none."""
    photographs = {project.images / name: Path(name) for name in project.photographs()}
    labels, real_folder = label_names(folder), folder.resolve()
    if real_folder != project.images:
        # The label folder may lie among the photographs.
        photographs = {
            path: name for path, name in photographs.items() if not path.is_relative_to(real_folder)
        }
    pairs = pair_names(photographs, labels)
    files = {photographs[image].as_posix(): label for image, label in pairs}
    return files, sorted(set(labels) - set(files.values()))


def import_labels(
    project: Project,
    folder: PathLike,
    coding: Coding | None = None,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> Report:
    """Make label files the labels of the photographs that they pair with by name.

    All else that was decided stays: a note, a placed disc, and the verdict "ungradable".

    Parameters
    ----------
    project : Project
    folder : path
        The folder of label files.
    coding : {"rite", "rrwnet", "index", "mask"}, optional
        By default it is worked out from each file's pixels.
    overwrite : bool
        Whether to replace labels that a person made or approved. They are set aside, not deleted.
    progress : callable, optional
        It is called with the share that is done.

    Returns
    -------
    Report
        Its `done` lists the photographs, and its `failed` the label files with the cause.

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    >>> retina.write_labels("given/eye.png", retina.segment(PHOTOGRAPH))
    >>> retina.import_labels(retina.open_project("photos"), "given").done
    ['eye.jpg']
    """
    folder = Path(folder)
    files, unpaired = pair_with_project(project, folder)
    report, library, saver = Report(), Library(), Autosaver()
    for path in unpaired:
        cause = "it pairs with no photograph, or with several"
        report.failed[path.relative_to(folder).as_posix()] = cause

    def import_one(name: str) -> str:
        lookup = library.look_up(project.images / name, project)
        if lookup.file_problem:
            raise RetinaError(f"{name}: {lookup.file_problem}")
        labels = read_labels(files[name], coding)
        check_labels(labels, lookup.photograph.pixels.shape[:2])
        with saver.borrowed(lookup) as claim:
            found, annotation = claim.lookup, claim.latest
            is_its_own = not found.match.is_borrowed
            if is_its_own and found.condition in ("damaged", "conflict") and not overwrite:
                raise RetinaError(f"{name}: {found.problem}")
            if is_its_own and annotation.labels and not overwrite:
                raise RetinaError(f"{name} already has corrected labels, which were kept")
            saver.give_up_other_versions(claim)
            imported = annotation.imported(labels, files[name].relative_to(folder).as_posix())
            saver.save(claim, imported, replaced=annotation.labels if is_its_own else None)
        saver.flush()
        if saver.problem:
            raise RetinaError(saver.problem)
        return name

    items = {path.relative_to(folder).as_posix(): name for name, path in files.items()}
    report.done = [name for _, name in run_each(import_one, items, report, progress)]
    library.save_indexes()
    return report

"""Another grader's labels for a project's photographs, and how well the two agree."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from napari_retina.analysis.decisions import Annotation
from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.errors import RetinaError, naming
from napari_retina.io.finding import PROJECT_FOLDER
from napari_retina.io.images import PathLike
from napari_retina.io.labels import Coding, read_labels
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.catalogue import Catalogue
from napari_retina.project.entry import Entry, read_annotation
from napari_retina.project.graders import graders_of, read_assignment
from napari_retina.project.importing import pair_with_project
from napari_retina.project.library import Library
from napari_retina.project.project import Project, is_project_folder, open_project
from napari_retina.project.results import Options, analysis_of
from napari_retina.vessels.scores import Scores, score

AGREEMENT = ("vessel_dice", "av_dice", "av_accuracy")

Readings = dict[str, Callable[[], np.ndarray]]


def second_readings(
    project: Project, other: Project | PathLike, coding: Coding | None = None
) -> Readings:
    """Find another grader's labels for a project's photographs.

    Parameters
    ----------
    project : Project
    other : Project, str or path
        The other grader's name or project, or a folder of label files. From a project, only labels
        that a person made or approved count, and they are paired by the photographs' pixels.
    coding : {"rite", "rrwnet", "index", "mask"}, optional
        The coding of label files, if their pixels do not tell.

    Returns
    -------
    dict
        For the name of each of our photographs that they labelled, a function that reads that.

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    >>> retina.write_labels("theirs/eye.png", retina.segment(PHOTOGRAPH))
    >>> readings = retina.second_readings(retina.open_project("photos"), "theirs")
    >>> readings["eye.jpg"]().shape
    (1411, 1411)
    """
    annotations = second_annotations(project, other, coding)
    return {name: partial(_labels_of, read) for name, read in annotations.items()}


def second_annotations(
    project: Project, other: Project | PathLike, coding: Coding | None
) -> dict[str, Callable[[], Annotation]]:
    """Find the same, with all else that they decided. A label file comes with nothing else."""
    if read_assignment(project).grader:
        raise RetinaError("a second grader is blind; compare from the first grader's project")
    theirs = other_grader(project, other)
    if isinstance(theirs, Path):
        files, _ = pair_with_project(project, theirs)
        return {name: partial(_from_file, path, coding) for name, path in files.items()}
    if theirs.folder == project.folder:
        raise RetinaError("that is this project; choose the other grader's")
    ours = Catalogue(project)
    entries = [
        entry
        for entry in Catalogue(theirs).entries.all()
        if (entry.labels_file or entry.problem) and entry.decisions.verdict != "ungradable"
    ]
    whereabouts = ours.whereabouts(entries)
    versions: dict[str, list[Entry]] = {entry.name: [] for entry in entries}
    for entry, name in whereabouts.items():
        versions.setdefault(name, []).append(entry)
    unfound = {entry.name for entry in entries if entry not in whereabouts}
    return {
        name: partial(_their_annotation, theirs, found)
        for name, found in sorted(versions.items())
        if name in ours.names and (found or name in unfound)
    }


def other_grader(project: Project, other: Project | PathLike) -> Project | Path:
    """Find their project, or else their folder of label files."""
    if isinstance(other, Project):
        return other
    if named := graders_of(project).get(str(other)):
        return named
    folder = Path(other)
    if not folder.is_dir():
        raise RetinaError(f"{other} is neither a grader of this project nor a folder")
    is_a_project = is_project_folder(folder) or is_project_folder(folder / PROJECT_FOLDER)
    return open_project(folder, create=False) if is_a_project else folder


def their_verdicts(project: Project, theirs: Project) -> dict[str, str | None]:
    """Give the other grader's verdict on each of our photographs that they have worked on."""
    entries = list(Catalogue(theirs).entries.all())
    whereabouts = Catalogue(project).whereabouts(entries)
    return {name: entry.decisions.verdict for entry, name in whereabouts.items()}


def compare_readers(
    project: Project,
    readings: Readings,
    progress: Progress = ignore_progress,
    options: Options | None = None,
) -> tuple[dict[str, Scores], Report]:
    """Score the agreement on each photograph that the second reader has labelled.

    Parameters
    ----------
    project : Project
        Where nobody has labelled a photograph here, the model's labels stand in.
    readings : dict
        What `second_readings` returns.
    progress : callable, optional
        It is called with the share that is done.
    options : Options, optional
        The panel passes its own choice of model in this.

    Returns
    -------
    agreement : dict
        For each photograph's name, its `vessel_dice`, `av_dice` and `av_accuracy`.
    report : Report

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    >>> retina.write_labels("theirs/eye.png", retina.segment(PHOTOGRAPH))
    >>> project = retina.open_project("photos")
    >>> agreement, _ = retina.compare_readers(project, retina.second_readings(project, "theirs"))
    >>> round(agreement["eye.jpg"]["av_dice"], 2)
    1.0
    """
    report, library = Report(), Library()

    def compare(name: str) -> Scores:
        lookup = library.look_up(project.images / name, project)
        return agreement_of(analysis_of(lookup, options or Options()).labels, readings[name]())

    agreement = dict(run_each(compare, {name: name for name in readings}, report, progress))
    report.done = list(agreement)
    library.save_indexes()
    return agreement, report


def agreement_of(ours: np.ndarray, theirs: np.ndarray) -> Scores:
    scores = score(theirs, ours, centrelines=False)
    return {name: scores[name] for name in AGREEMENT}


def _labels_of(read: Callable[[], Annotation]) -> np.ndarray:
    labels = read().labels
    assert labels is not None
    return labels.array


def _from_file(path: Path, coding: Coding | None) -> Annotation:
    return Annotation().given(read_labels(path, coding), path.name)


def _their_annotation(theirs: Project, versions: list[Entry]) -> Annotation:
    if not versions:
        raise RetinaError("the other grader labelled a different photograph of this name")
    with naming("in the other grader's project"):
        if len(versions) > 1:
            raise RetinaError(f"there are {len(versions)} versions of the work on it")
        annotation, damage = read_annotation(theirs.folder, versions[0])
        if damage or annotation.labels is None:
            raise RetinaError(damage)
    return annotation

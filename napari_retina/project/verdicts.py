"""Giving many photographs a state at once."""

from collections.abc import Iterable
from typing import Literal, get_args

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.decisions import Annotation
from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.errors import RetinaError
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.autosave import Autosaver
from napari_retina.project.library import Library
from napari_retina.project.project import Project
from napari_retina.project.results import Options, analysis_of

NewState = Literal["done", "ungradable", "reopened"]


def set_state(
    project: Project,
    names: Iterable[str],
    state: NewState,
    reason: str = "",
    grader: str = "",
    progress: Progress = ignore_progress,
    options: Options | None = None,
    library: Library | None = None,
) -> Report:
    """Mark photographs done or ungradable, or take that back. No labels are ever lost by it.

    Parameters
    ----------
    project : Project
    names : iterable of str
        The photographs, as the table's `file` column names them.
    state : {"done", "ungradable", "reopened"}
        "done" approves the present labels, which are the model's where nobody has made any.
    reason : str
        Why they are ungradable. It goes into the table's `reasons` column.
    grader : str
        Who says so.
    progress : callable, optional
        It is called with the share that is done.
    options, library : optional
        The panel passes its own choice of model, and what it has read of the project, in these.

    Returns
    -------
    Report
        A photograph fails if it is open in a window, for instance.

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    >>> retina.set_state(retina.open_project("photos"), ["eye.jpg"], "ungradable", "cataract").done
    ['eye.jpg']
    >>> retina.analyse("photos/eye.jpg").row["reasons"]
    'cataract'
    """
    if state not in get_args(NewState):
        raise RetinaError(f"a state is done, ungradable or reopened, not '{state}'")
    if reason and state != "ungradable":
        raise RetinaError("only ungradable takes a reason")
    report, known, saver = Report(), library or Library(), Autosaver()

    def mark(name: str) -> str:
        if name not in known.catalogue(project).names:
            raise RetinaError(f"{project.images} holds no photograph of this name")
        lookup = known.look_up(project.images / name, project)
        if not any(lookup.place.identity) or (state == "done" and lookup.file_problem):
            raise RetinaError(lookup.file_problem)
        with saver.borrowed(lookup) as claim:
            if claim.lookup.condition in ("damaged", "conflict"):
                raise RetinaError(claim.lookup.obstacle)
            analysis = analysis_of(claim.lookup, options or Options())
            changed = with_state(analysis, state, reason.strip(), grader)
            if changed.decisions != claim.latest.decisions:
                saver.save(claim, changed)
        saver.flush()
        if saver.problem:
            raise RetinaError(saver.problem)
        return name

    items = {name: name for name in ([names] if isinstance(names, str) else names)}
    report.done = [name for name, _ in run_each(mark, items, report, progress)]
    known.save_indexes()
    return report


def with_state(analysis: Analysis, state: NewState, reason: str, grader: str) -> Annotation:
    annotation = analysis.annotation
    if state == "ungradable":
        return annotation.ungradable(grader, reason or annotation.decisions.why_ungradable)
    if state == "reopened":
        return annotation.reopened()
    if annotation.decisions.verdict == "done":  # Whoever approved it keeps the credit.
        return annotation
    # Neither must come to have figures because it was among many that were selected.
    if annotation.decisions.verdict == "ungradable":
        raise RetinaError("it is ungradable; reopen it first")
    if analysis.rejection:
        raise RetinaError(f"it is rejected, as {analysis.rejection}; open it to approve it")
    if analysis.problem:
        raise RetinaError(analysis.problem)
    return annotation.approved(None if annotation.labels else analysis.result("prediction"), grader)

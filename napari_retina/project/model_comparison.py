"""Several models, scored against the labels of a project's done photographs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.decisions import Decisions
from napari_retina.analysis.inputs import checked_models, model_id
from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.errors import RetinaError
from napari_retina.io.images import PathLike
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.learnt import has_unknown_past, learnt_by
from napari_retina.project.library import Library
from napari_retina.project.listing import list_project, search_project
from napari_retina.project.lookup import Lookup
from napari_retina.project.models import title_of
from napari_retina.project.project import Project
from napari_retina.project.results import Options, analysis_of
from napari_retina.vessels.scores import Scores, mean_scores, score

# Scores are small and slow to make, so they are kept by the keys of the prediction and the labels.
_scored: dict[tuple[str, str], Scores] = {}


@dataclass(frozen=True)
class ModelComparison:
    """The scores of several models on the same photographs. Models go by their titles.

    Attributes
    ----------
    by_photograph : dict
        For each model, the scores of each photograph by its name.
    cautions : list of str
        Sentences that say which models these photographs flatter, and why.
    report : Report
        The photographs that were scored, and those that could not be.
    """

    by_photograph: dict[str, dict[str, Scores]]
    cautions: list[str]
    report: Report

    @property
    def means(self) -> dict[str, Scores]:
        """Each model's scores, averaged over the photographs."""
        return {
            title: mean_scores(list(scores.values()))
            for title, scores in self.by_photograph.items()
        }


class _Scored(NamedTuple):
    """One photograph's scores by model, with what tells whether they flatter a model."""

    scores: dict[str, Scores]
    pixel_id: str
    drawn_by: set[str]  # These are the checksums of the models whose prediction the labels were.


def compare_models(
    project: Project,
    models: Sequence[PathLike],
    only_unseen: bool = False,
    flips: bool = False,
    device: str = "auto",
    progress: Progress = ignore_progress,
) -> ModelComparison:
    """Score models against the labels of a project's done photographs.

    Parameters
    ----------
    project : Project
    models : list of str or path
        Shipped models' names, or model files.
    only_unseen : bool
        Whether to leave out the photographs that one of the models was fine-tuned on.
    flips : bool
        Whether to average four mirror images, which is a little better and slower.
    device : str
        "auto", "cpu", "cuda", "cuda:N" or "mps".
    progress : callable, optional
        It is called with the share that is done.

    Returns
    -------
    ModelComparison
        Its `means` are a table of model by score, and its `cautions` say how far that holds.

    Raises
    ------
    RetinaError
        If a model or the device cannot be used, or there is no done photograph to score.

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    >>> project = retina.open_project("photos")
    >>> try:
    ...     print(retina.compare_models(project, ["compact", "avtoponet"]).means["compact"])
    ... except retina.RetinaError as error:
    ...     print(error)
    No image is done yet. Correct a few, and mark each with W.
    """
    if isinstance(models, str) or not models:
        raise RetinaError("Choose at least one model, and give them as a list.")
    names = checked_models([str(model) for model in models], device)
    by_title = {title_of(model): model for model in names}
    library = Library()
    done = done_photographs(library, project)
    learnt = set().union(*map(learnt_by, names)) if only_unseen else set()

    def score_photograph(name: str) -> _Scored | None:
        lookup = library.look_up(project.images / name, project)
        if lookup.photograph.key in learnt:
            return None
        labelled = done_analysis(lookup)
        scores = {
            title: _scores(analysis_by(model, lookup, flips, device), labelled)
            for title, model in by_title.items()
        }
        source = labelled.decisions.label_source
        drawn_by = {model.sha256 for model in source.models} if source else set()
        return _Scored(scores, lookup.photograph.key, drawn_by)

    report = Report()
    outcomes = run_each(score_photograph, {name: name for name in done}, report, progress)
    scored = {name: outcome for name, outcome in outcomes if outcome}
    library.save_indexes()
    if not scored:
        causes = report.lines() or ["These models have learnt from every done image."]
        raise RetinaError("\n".join(["No image could be scored.", *causes]))
    report.done = list(scored)
    by_photograph = {
        title: {name: outcome.scores[title] for name, outcome in scored.items()}
        for title in by_title
    }
    cautions = [
        caution for model in by_title.values() for caution in _cautions(model, [*scored.values()])
    ]
    return ModelComparison(by_photograph, cautions, report)


def done_photographs(library: Library, project: Project) -> dict[str, Decisions]:
    """List a project's done photographs by name. There must be one."""
    search_project(library, project)
    rows = list_project(library, project)
    done = {name: row.decisions for name, row in rows.items() if row.state == "done"}
    if not done:
        raise RetinaError("No image is done yet. Correct a few, and mark each with W.")
    return done


def done_analysis(lookup: Lookup) -> Analysis:
    """Get the analysis of a photograph that was listed as done, unless it has been reopened."""
    analysis = analysis_of(lookup, Options())
    if analysis.decisions.verdict != "done" and not analysis.problem:
        raise RetinaError("it is no longer done")
    return analysis


def analysis_by(model: str, lookup: Lookup, flips: bool, device: str) -> Analysis:
    """Get the analysis whose prediction is a given model's, whatever the project uses.

    It skips the checks, as a model that finds no vessels should get its poor score. It stores no
    prediction, which would push the project's own out of the cache.
    """
    return analysis_of(lookup, Options((model,), flips, device, force=True))


def _scores(predicted: Analysis, labelled: Analysis) -> Scores:
    key = (predicted.key("prediction"), labelled.key("labels"))
    if key not in _scored:
        _scored[key] = score(predicted.result("prediction").labels, labelled.labels)
    return dict(_scored[key])


def _cautions(model: str, scored: list[_Scored]) -> list[str]:
    """Say in which ways these photographs flatter a model."""
    title, sha256, learnt = title_of(model), model_id(model).sha256, learnt_by(model)
    drawn_count = sum(sha256 in photograph.drawn_by for photograph in scored)
    learnt_count = sum(photograph.pixel_id in learnt for photograph in scored)
    cautions = []
    if drawn_count:
        cautions.append(
            f"On {drawn_count} of {len(scored)} images, your labels began as those of {title}. "
            "That flatters it wherever you changed nothing."
        )
    if learnt_count:
        cautions.append(
            f"{title} has learnt from {learnt_count} of {len(scored)} images, which flatters it."
        )
    if has_unknown_past(model):
        cautions.append(f"It is not known whether {title} has learnt from these images.")
    return cautions

"""A job's own copy of the labels, so that the user can go on correcting while it trains."""

import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from napari_retina.analysis.inputs import model_id
from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.errors import RetinaError, naming
from napari_retina.imaging.field import find_field_of_view
from napari_retina.io.finding import find_image_names
from napari_retina.io.fingerprints import pixel_id
from napari_retina.io.images import load_photograph
from napari_retina.io.labels import read_labels, write_labels
from napari_retina.io.pairing import pair_folders
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.recipe import DataSet, Draft
from napari_retina.models.catalog import SHIPPED_MODELS, model_path
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.home import data_folder, name_for_folder
from napari_retina.project.learnt import OWN_IMAGES, learnt_by
from napari_retina.project.library import Library
from napari_retina.project.model_comparison import done_analysis, done_photographs
from napari_retina.project.models import own_models, project_models
from napari_retina.project.project import Project
from napari_retina.project.splits import set_aside_for_validation
from napari_retina.vessels.classes import check_labels

Reader = Callable[[], np.ndarray]


@dataclass(frozen=True)
class LabelledImages:
    images: Path
    labels: dict[str, Reader]  # These go by the photograph's path below `images`.
    split_file: Path
    unpaired: list[Path] = field(default_factory=list)
    drafts: dict[str, Draft] = field(default_factory=dict)


def from_folders(images: Path, labels: Path) -> LabelledImages:
    images = images.resolve()
    pairing = pair_folders(images, labels)
    readers: dict[str, Reader] = {
        image.relative_to(images).as_posix(): partial(_read_file, label)
        for image, label in pairing.pairs
    }
    split_file = data_folder() / "splits" / f"{name_for_folder(images)}.json"
    return LabelledImages(images, readers, split_file, pairing.unpaired)


def from_project(project: Project) -> LabelledImages:
    """Take a project's done photographs."""
    library = Library()
    done = done_photographs(library, project)
    readers: dict[str, Reader] = {
        name: partial(_read_done, library, project, name) for name in done
    }
    files = _model_files(project)
    drafts = {}
    for name, decisions in done.items():
        source = decisions.label_source
        if source and source.models:
            models = [files[model.sha256] for model in source.models if model.sha256 in files]
            drafts[name] = Draft(models=tuple(models), flips=source.flips)
    return LabelledImages(project.images, readers, project.folder / "split.json", drafts=drafts)


def take_snapshot(
    job: JobFolder,
    source: LabelledImages,
    progress: Progress = ignore_progress,
    models: Iterable[str] = (),
) -> tuple[DataSet, list[str]]:
    """Copy the usable labels into the job folder.

    Return them as a recipe's data, and what is wrong with each of the others. No photograph that
    one of the `models` has learnt from is set aside.
    """
    learnt = set().union(*map(learnt_by, models))
    shutil.rmtree(job.labels, ignore_errors=True)

    def copy(name: str) -> str:
        labels = source.labels[name]()
        photograph = load_photograph(source.images / name)
        check_labels(labels, find_field_of_view(photograph).shape)
        if not labels.any():
            raise RetinaError("its labels are empty")
        write_labels(job.labels / f"{name}.png", labels, "index")
        return pixel_id(photograph)

    report = Report()
    pixel_ids = dict(run_each(copy, {name: name for name in source.labels}, report, progress))
    faults = [f"{name}: {cause}" for name, cause in report.failed.items()]
    if not pixel_ids:
        raise RetinaError("\n".join(["no image can be trained on:", *faults]))
    validation = set_aside_for_validation(source.split_file, pixel_ids, learnt)
    # The set's name goes into the model file, which must not give away a folder's name.
    data = DataSet(
        name=OWN_IMAGES,
        images=source.images,
        labels=job.labels,
        validation=validation,
        drafts=source.drafts,
    )
    return data, faults


def resumed_snapshot(job: JobFolder, source: LabelledImages) -> DataSet:
    """Return the data of a job that is under way, unless its labels have changed since."""
    copied = {name.removesuffix(".png") for name in find_image_names(job.labels)}
    changed = copied ^ set(source.labels)
    for name in copied & set(source.labels):
        if not np.array_equal(source.labels[name](), read_labels(job.labels / f"{name}.png")):
            changed.add(name)
    if changed:
        raise RetinaError(
            f"the labels of {', '.join(sorted(changed))} have changed since this run began; "
            f"delete {job.path} to start afresh"
        )
    return job.read_recipe().data[0].model_copy(update={"images": source.images})


def _read_file(path: Path) -> np.ndarray:
    with naming(path.name):
        return read_labels(path)


def _read_done(library: Library, project: Project, name: str) -> np.ndarray:
    return done_analysis(library.look_up(project.images / name, project)).labels


def _model_files(project: Project) -> dict[str, Path]:
    """Give the file of each model that may have segmented a project, by its checksum."""
    files = {}
    for model in (*project_models(project), *own_models(), *SHIPPED_MODELS):
        with suppress(RetinaError):  # It has been deleted or damaged since.
            files[model_id(model).sha256] = model_path(model).resolve()
    return files

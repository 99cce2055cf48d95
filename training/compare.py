"""Scores and pictures of a job's validation images, before and after."""

import math

import numpy as np
from skimage.morphology import skeletonize

from napari_retina.imaging.resample import resize, zoomed
from napari_retina.io.atomic import write_atomically
from napari_retina.io.images import write_png
from napari_retina.io.labels import overlay
from napari_retina.jobs.comparison import ComparedImage, Comparison
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.recipe import Recipe
from napari_retina.models.predict import predict
from napari_retina.project.learnt import has_unknown_past
from napari_retina.vessels.scores import score

from .corrections import SLACK, near
from .data import Labelled
from .shelf import Shelf

SCORES = ("av_dice", "av_accuracy", "vessel_dice")
PICTURE_WIDTH = 900


def write_comparison(job: JobFolder, recipe: Recipe, validation: Shelf[Labelled]) -> None:
    """Score the model to beat and the new one, and draw both beside the labels."""
    if not (job.rival_model.exists() and job.best_model.exists()):
        return
    new_model = job.judged_model if job.judged_model.exists() else job.best_model
    images = []
    for index, (name, photograph, labels) in enumerate(validation):
        old = predict(photograph, job.rival_model, recipe.device, check=False)
        before = old.labels
        after = predict(photograph, new_model, recipe.device, check=False).labels
        # With the slack, a vessel that is only drawn thinner does not count as lost.
        centrelines, slack = skeletonize(labels > 0), SLACK * old.frame.field.diameter
        was_found, is_found = (near(found > 0, slack)[centrelines] for found in (before, after))
        image = ComparedImage(
            name=name,
            before=_scores(before, labels),
            after=_scores(after, labels),
            lost=np.mean(was_found & ~is_found),
            gained=np.mean(is_found & ~was_found),
        )
        images.append(image)
        size = zoomed(labels.shape, PICTURE_WIDTH / labels.shape[1])
        panes = [resize(overlay(photograph, shown), size) for shown in (before, after, labels)]
        write_png(job.picture(index), np.hstack(panes))
    old_models = [model for model in (job.rival_model, job.start_model) if model.exists()]
    comparison = Comparison(
        images=tuple(images),
        went_on=job.judged_model.exists(),
        may_have_seen_them=any(has_unknown_past(str(model)) for model in old_models),
    )
    write_atomically(job.comparison_file, comparison.model_dump_json().encode())


def _scores(predicted: np.ndarray, reference: np.ndarray) -> dict[str, float]:
    """Compute those of SCORES that these labels allow."""
    scores = score(predicted, reference, centrelines=False)
    return {
        name: value for name, value in scores.items() if name in SCORES and not math.isnan(value)
    }

"""Scores and pictures of a job's validation images, before and after."""

import math

import numpy as np

from napari_retina.imaging.resample import resize, zoomed
from napari_retina.io.atomic import write_atomically
from napari_retina.io.images import write_png
from napari_retina.io.labels import overlay
from napari_retina.jobs.comparison import ComparedImage, Comparison
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.recipe import Recipe
from napari_retina.models.predict import predict
from napari_retina.vessels.scores import score

from .data import Validation

SCORES = ("av_dice", "av_accuracy", "vessel_dice")
PICTURE_WIDTH = 900


def write_comparison(job: JobFolder, recipe: Recipe, validation: Validation) -> None:
    """Score the model to beat and the job's best, and draw both beside the labels."""
    if not (job.rival_model.exists() and job.best_model.exists()):
        return
    images = []
    for index, (name, (photograph, labels)) in enumerate(validation.items()):
        before = predict(photograph, job.rival_model, recipe.device, check=False).labels
        after = predict(photograph, job.best_model, recipe.device, check=False).labels
        images.append(
            ComparedImage(name=name, before=_scores(before, labels), after=_scores(after, labels))
        )
        size = zoomed(labels.shape, PICTURE_WIDTH / labels.shape[1])
        panes = [resize(overlay(photograph, shown), size) for shown in (before, after, labels)]
        write_png(job.picture(index), np.hstack(panes))
    comparison = Comparison(images=tuple(images))
    write_atomically(job.comparison_file, comparison.model_dump_json().encode())


def _scores(predicted: np.ndarray, reference: np.ndarray) -> dict[str, float]:
    """Compute those of SCORES that these labels allow."""
    scores = score(predicted, reference, centrelines=False)
    return {
        name: value for name, value in scores.items() if name in SCORES and not math.isnan(value)
    }

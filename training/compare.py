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
    if not (job.rival_model.exists() and job.best_model.exists()):
        return
    images = []
    for index, (name, (photograph, labels)) in enumerate(validation.items()):
        found = [
            predict(photograph, model, recipe.device, check=False).labels
            for model in (job.rival_model, job.best_model)
        ]
        before, after = (
            {
                k: v
                for k, v in score(one, labels, centrelines=False).items()
                if k in SCORES and not math.isnan(v)
            }
            for one in found
        )
        images.append(ComparedImage(name=name, before=before, after=after))
        size = zoomed(labels.shape, PICTURE_WIDTH / labels.shape[1])
        panes = [resize(overlay(photograph, one), size) for one in (*found, labels)]
        write_png(job.picture(index), np.hstack(panes))
    write_atomically(
        job.comparison_file, Comparison(images=tuple(images)).model_dump_json().encode()
    )

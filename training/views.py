"""A view: an example turned, zoomed and degraded, then prepared as prediction prepares it."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.kind import is_monochrome
from napari_retina.imaging.polygons import fill_polygon
from napari_retina.jobs.recipe import Recipe
from napari_retina.models.preprocessing import preprocess
from napari_retina.vessels.centreline import centreline_cost

from .camera import degrade
from .data import Example
from .decoys import add_decoys
from .mishaps import spoil


class View(NamedTuple):
    """A whole photograph, ready to be cut into crops.

    `inputs` is float16 of shape (rows, cols, channels). `planes` are the example's, followed by a
    centreline cost map for each class if the loss uses them. `mask` is the field of view.
    """

    inputs: Tensor
    planes: Tensor
    mask: np.ndarray
    is_labelled: tuple[bool, ...]


def make_view(example: Example, recipe: Recipe, rng: np.random.Generator) -> View:
    """Draw one random view of an example."""
    settings = recipe.augmentation
    least_zoom, most_zoom = np.log(settings.zoom)
    diameter = example.working_diameter * math.exp(rng.uniform(least_zoom, most_zoom))
    scale = diameter / example.diameter

    # OpenCV's matrices take points as (x, y), where the rest of the code has (row, column).
    matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), scale)
    outline_xy = np.fliplr(example.outline) @ matrix[:, :2].T
    if settings.narrow and rng.random() < settings.narrow:
        outline_xy = _narrowed(outline_xy, diameter, rng)
    shift = -outline_xy.min(axis=0)
    matrix[:, 2] = shift
    cols, rows = np.ceil(np.ptp(outline_xy, axis=0)).astype(int).tolist()
    field = FieldOfView((rows, cols), np.fliplr(outline_xy + shift), diameter)
    frame = Frame(field, diameter)

    sampling = cv2.INTER_CUBIC if scale > 0.8 else cv2.INTER_LINEAR
    photograph = cv2.warpAffine(example.photograph, matrix, (cols, rows), flags=sampling)
    planes = cv2.warpAffine(example.planes, matrix, (cols, rows))
    if settings.decoys and recipe.design.task == "landmarks":
        photograph = add_decoys(photograph, planes, diameter, settings.decoys, rng)
    if settings.blur and rng.random() < 1 / 4:
        photograph = cv2.GaussianBlur(photograph, (0, 0), rng.uniform(0.25, 1) * settings.blur)
    if not is_monochrome(photograph):
        photograph = degrade(photograph, settings.camera, rng)
        if settings.mishaps:
            photograph = spoil(photograph, 1 / scale, settings.mishaps, rng)
    inputs = preprocess(photograph, frame, recipe.design.preprocessing)

    planes = cv2.copyTo(planes[frame.box], frame.mask.view(np.uint8))
    if recipe.loss.centreline_gain:
        classes = len(recipe.design.classes)
        costs = [centreline_cost(planes[..., index] > 127) for index in range(classes)]
        planes = np.dstack([planes, (255 * np.dstack(costs)).astype(np.uint8)])

    return View(
        inputs=torch.from_numpy(inputs).half(),
        planes=torch.from_numpy(planes),
        mask=frame.mask,
        is_labelled=example.is_labelled,
    )


def _narrowed(outline: np.ndarray, diameter: float, rng: np.random.Generator) -> np.ndarray:
    """Cut an outline to a random smaller circle, as a camera with a narrower angle would.

    The disc may then lie anywhere in the field, be cut by its rim, or be out of view.
    """
    corner = outline.min(axis=0)
    outline = outline - corner
    size = outline.max(axis=0)
    field = fill_polygon(outline, (int(size[0]), int(size[1])))
    centre = size / 2 + rng.uniform(-0.2, 0.2, 2) * size
    radius = rng.uniform(0.25, 0.42) * diameter
    along_first, along_second = np.ogrid[: field.shape[0], : field.shape[1]]
    field &= np.hypot(along_first - centre[0], along_second - centre[1]) < radius
    hull = cv2.convexHull(cv2.findNonZero(field.view(np.uint8))).reshape(-1, 2)
    # OpenCV gives the mask's second axis first.
    return corner + np.fliplr(hull)

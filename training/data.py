"""Labelled photographs, read once and kept no larger than training needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from napari_retina.errors import RetinaError, naming
from napari_retina.imaging.field import FieldOfView, find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.io.finding import find_images
from napari_retina.io.images import load_photograph
from napari_retina.io.labels import read_labels
from napari_retina.io.pairing import pair_folders
from napari_retina.jobs.recipe import DataSet, Recipe
from napari_retina.models.card import DataCredit, Design
from napari_retina.models.model import Model
from napari_retina.vessels.classes import (
    CROSSING,
    UNKNOWN,
    check_labels,
    is_untyped,
    structure_mask,
)

from .landmark_targets import landmark_masks, read_centres
from .self_training import taught_planes

# Bilinear sampling from a copy this much larger is as sharp as prediction's area averaging.
OVERSIZE = 1.75
LONGEST_CROSSING = 0.025  # share of the diameter

Pairs = Sequence[tuple[Path, Path | None]]  # files of a photograph and its labels
Validation = dict[str, tuple[np.ndarray, np.ndarray]]  # photograph and labels, by name


@dataclass(frozen=True)
class Example:
    photograph: np.ndarray
    # uint8 (rows, cols, planes): a target for each class, then where all but the last are unsure
    planes: np.ndarray
    taught: tuple[bool, ...]  # for each class, whether these labels say anything about it
    outline: np.ndarray  # of the field of view
    diameter: float
    working_diameter: float


@dataclass(frozen=True)
class TrainingData:
    examples: list[Example]
    chances: np.ndarray  # of drawing each example
    validation: Validation
    credits: tuple[DataCredit, ...]


def load_data(recipe: Recipe, teacher: Model) -> TrainingData:
    examples, chances, credits = [], [], []
    validation: Validation = {}
    for data in recipe.data:
        training, held_out = _split(data)
        examples += [_prepare(*pair, data, recipe.design, teacher) for pair in training]
        chances += [data.share / len(training)] * len(training)
        validation |= {
            image.relative_to(data.images).as_posix(): _read_pair(image, labels)
            for image, labels in held_out
            if labels and recipe.design.task == "vessels"  # benchmarks.landmarks scores those
        }
        credits.append(
            DataCredit(name=data.name, images=len(training), credit=data.credit, terms=data.terms)
        )
    return TrainingData(examples, np.divide(chances, sum(chances)), validation, tuple(credits))


def _split(data: DataSet) -> tuple[Pairs, Pairs]:
    """Training and validation pairs, which do not depend on the seed."""
    pairs: Pairs
    if data.labels is None:
        pairs = [(image, None) for image in find_images(data.images)]
    elif data.labels.suffix == ".csv":
        pairs = [(data.images / name, data.labels) for name in sorted(read_centres(data.labels))]
    else:
        pairs = pair_folders(data.images, data.labels).pairs
    held_out: Pairs
    if isinstance(data.validation, int):
        held_out = pairs[max(0, len(pairs) - data.validation) :]
    else:
        held_out = [p for p in pairs if p[0].relative_to(data.images).as_posix() in data.validation]
    if len(held_out) == len(pairs):
        raise RetinaError(f"all {len(pairs)} images are set aside for validation; add some more")
    return [pair for pair in pairs if pair not in held_out], held_out


def _read_pair(image_file: Path, label_file: Path) -> tuple[np.ndarray, np.ndarray]:
    with naming(image_file):
        photograph = load_photograph(image_file)
    return photograph, _read_labels(label_file, photograph.shape[:2])


def _read_labels(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    with naming(path):
        labels = check_labels(read_labels(path), shape)
        if not labels.any():
            raise RetinaError("it holds no vessels")
    return labels


def _prepare(
    image_file: Path, label_file: Path | None, data: DataSet, design: Design, teacher: Model
) -> Example:
    with naming(image_file):
        photograph = load_photograph(image_file)
        field = find_field_of_view(photograph)
    working = design.working_diameter(field.diameter)
    frame = Frame(field, min(field.diameter, OVERSIZE * working))
    taught: tuple[bool, ...]
    if data.self_trained or label_file is None:
        vessels = _read_labels(label_file, field.shape) > 0 if label_file else None
        planes, taught = taught_planes(teacher, photograph, frame, vessels), (True, True, True)
    else:
        if design.task == "landmarks":
            masks, taught = landmark_masks(image_file, label_file, field)
        else:
            masks, taught = _vessel_masks(label_file, field, data, design)
        # Soft edges keep the position of a thin vessel to a fraction of a pixel.
        planes = np.dstack([frame.coverage(mask) for mask in masks])
    outline = (field.outline - frame.origin) / frame.pixel_size
    return Example(frame.from_native(photograph), planes, taught, outline, frame.diameter, working)


def _vessel_masks(
    label_file: Path, field: FieldOfView, data: DataSet, design: Design
) -> tuple[list[np.ndarray], tuple[bool, ...]]:
    labels = _read_labels(label_file, field.shape)
    if data.long_crossings_are_unknown:
        labels = _without_long_crossings(labels, field.diameter)
    masks = [structure_mask(labels, name) for name in design.classes] + [labels == UNKNOWN]
    return masks, tuple(name == "vessel" or not is_untyped(labels) for name in design.classes)


def _without_long_crossings(labels: np.ndarray, diameter: float) -> np.ndarray:
    _, patches, boxes, _ = cv2.connectedComponentsWithStats((labels == CROSSING).view(np.uint8))
    spans = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT])
    is_long = np.append(False, spans[1:] > LONGEST_CROSSING * diameter)
    return np.where(is_long[patches], np.uint8(UNKNOWN), labels)

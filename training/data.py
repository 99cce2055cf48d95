"""Labelled photographs, read once and kept no larger than training needs."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from napari_retina.errors import RetinaError, naming
from napari_retina.imaging.field import FieldOfView, find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.io.images import load_photograph
from napari_retina.io.labels import read_labels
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
from napari_retina.vessels.long_crossings import long_crossings

from .data_files import FilePair, name_in_set, split_pairs
from .edges import with_photograph_edges
from .landmark_targets import landmark_masks
from .self_training import is_worth_learning, teacher_planes

# Bilinear sampling from a copy this much larger is as sharp as prediction's area averaging.
OVERSIZE = 1.75

# This holds the photograph and the labels of each validation image, by its name.
Validation = dict[str, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Example:
    """One training photograph with its targets, cut to its field of view.

    `planes` is uint8 of shape (rows, cols, classes + 1). It has a target for each class, and a
    last plane that marks where the targets of all classes but the last are unsure. `is_labelled`
    tells for each class whether the labels say anything about it. `outline` and `diameter` are
    those of the field of view in this copy, and `working_diameter` is where prediction would run.
    """

    photograph: np.ndarray
    planes: np.ndarray
    is_labelled: tuple[bool, ...]
    outline: np.ndarray
    diameter: float
    working_diameter: float


@dataclass(frozen=True)
class TrainingData:
    """The examples with the probability of drawing each, the validation images, and the credits."""

    examples: list[Example]
    probabilities: np.ndarray
    validation: Validation
    credits: tuple[DataCredit, ...]


def load_data(recipe: Recipe, teacher: Model) -> TrainingData:
    """Read all of a recipe's data sets. `teacher` labels those that are self-trained."""
    examples = []
    weights = []
    credits = []
    held_out = []
    for data in recipe.data:
        training_pairs, validation_pairs = split_pairs(data)
        loaded = [_load_example(pair, data, recipe.design, teacher) for pair in training_pairs]
        if data.labels is None:
            loaded = [example for example in loaded if is_worth_learning(example.planes)]
            if not loaded:
                raise RetinaError(f"the starting model finds too few vessels in {data.name}")
        examples += loaded
        weights += [data.share / len(loaded)] * len(loaded)
        held_out += [(data, pair) for pair in validation_pairs]
        credits.append(
            DataCredit(name=data.name, images=len(loaded), credit=data.credit, terms=data.terms)
        )
    # A landmark model is not scored during training, but afterwards by benchmarks/landmarks.py.
    validation = _load_validation(held_out) if recipe.design.task == "vessels" else {}
    return TrainingData(examples, np.divide(weights, sum(weights)), validation, tuple(credits))


def _load_validation(held_out: list[tuple[DataSet, FilePair]]) -> Validation:
    """Read the validation images. A name that several share gets its data set's name in front."""
    uses = Counter(name_in_set(pair, data) for data, pair in held_out)
    validation: Validation = {}
    for data, pair in held_out:
        if pair.labels is None:
            continue
        name = name_in_set(pair, data)
        if uses[name] > 1:
            name = f"{data.name}: {name}"
        with naming(pair.image):
            photograph = load_photograph(pair.image)
        labels = _read_labels(pair.labels, photograph.shape[:2])
        validation[_unused_name(name, validation)] = (photograph, labels)
    return validation


def _unused_name(name: str, validation: Validation) -> str:
    """Number a name if it is taken, as it can be when two data sets are called the same."""
    candidate = name
    number = 1
    while candidate in validation:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def _read_labels(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    with naming(path):
        labels = check_labels(read_labels(path), shape)
        if not labels.any():
            raise RetinaError("it holds no vessels")
    return labels


def _load_example(pair: FilePair, data: DataSet, design: Design, teacher: Model) -> Example:
    with naming(pair.image):
        photograph = load_photograph(pair.image)
        field = find_field_of_view(photograph)
    working_diameter = design.working_diameter(field.diameter)
    frame = Frame(field, min(field.diameter, OVERSIZE * working_diameter))

    is_labelled: tuple[bool, ...]
    if data.self_trained or pair.labels is None:
        vessels = None
        if pair.labels is not None:
            vessels = _read_labels(pair.labels, field.shape) > 0
        planes = teacher_planes(teacher, photograph, frame, vessels)
        if data.photograph_edges:
            planes = with_photograph_edges(planes, frame.from_native(photograph), frame.diameter)
        is_labelled = (True, True, True)
    else:
        if design.task == "landmarks":
            masks, is_labelled = landmark_masks(pair.image, pair.labels, field)
        else:
            masks, is_labelled = _vessel_masks(pair.labels, field, data, design)
        # Soft edges keep the position of a thin vessel to a fraction of a pixel.
        planes = np.dstack([frame.coverage(mask) for mask in masks])

    return Example(
        photograph=frame.from_native(photograph),
        planes=planes,
        is_labelled=is_labelled,
        outline=(field.outline - frame.origin) / frame.pixel_size,
        diameter=frame.diameter,
        working_diameter=working_diameter,
    )


def _vessel_masks(
    label_file: Path, field: FieldOfView, data: DataSet, design: Design
) -> tuple[list[np.ndarray], tuple[bool, ...]]:
    """Make a mask for each class and one of unknown type, and tell which classes are labelled."""
    labels = _read_labels(label_file, field.shape)
    if data.long_crossings_are_unknown:
        labels = np.where(long_crossings(labels == CROSSING, field.diameter), UNKNOWN, labels)
    masks = [structure_mask(labels, name) for name in design.classes]
    masks.append(labels == UNKNOWN)
    has_types = not is_untyped(labels)
    return masks, tuple(has_types or name == "vessel" for name in design.classes)

"""Labelled photographs, read once and kept on disk, no larger than training needs."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from napari_retina.errors import RetinaError, naming
from napari_retina.imaging.field import FieldOfView, find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.io.images import load_photograph
from napari_retina.io.labels import read_labels
from napari_retina.jobs.recipe import DataSet, Recipe
from napari_retina.models.card import DataCredit, Design
from napari_retina.models.model import Model
from napari_retina.progress import Progress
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
from .shelf import Shelf

# Bilinear sampling from a copy this much larger is as sharp as prediction's area averaging.
OVERSIZE = 1.75
MOST_EMPHASIS = 64  # A full value in the plane of emphasis adds this to a pixel's weight of 1.


class Labelled(NamedTuple):
    """A validation image."""

    name: str
    photograph: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class Example:
    """One training photograph with its targets, cut to its field of view.

    `planes` is uint8 of shape (rows, cols, classes + 1). It has a target for each class, and a
    last plane that marks where the targets of all classes but the last are unsure. In fine-tuning,
    a plane of emphasis follows. `is_labelled` tells for each class whether the labels say anything
    about it. `outline` and `diameter` are those of the field of view in this copy, and
    `working_diameter` is where prediction would run.
    """

    photograph: np.ndarray
    planes: np.ndarray
    is_labelled: tuple[bool, ...]
    outline: np.ndarray
    diameter: float
    working_diameter: float

    @classmethod
    def of(
        cls,
        photograph: np.ndarray,
        field: FieldOfView,
        design: Design,
        planes: np.ndarray,
        is_labelled: tuple[bool, ...],
    ) -> Self:
        """Cut a photograph to its `example_frame`, which `planes` are in already."""
        frame = example_frame(field, design)
        return cls(
            photograph=frame.from_native(photograph),
            planes=planes,
            is_labelled=is_labelled,
            outline=(field.outline - frame.origin) / frame.pixel_size,
            diameter=frame.diameter,
            working_diameter=design.working_diameter(field.diameter),
        )


@dataclass(frozen=True)
class TrainingData:
    """The examples with the probability of drawing each, the validation images, and the credits.

    `pixel_ids` are those of the user's own photographs that can be drawn.
    """

    examples: Shelf[Example]
    probabilities: np.ndarray
    validation: Shelf[Labelled]
    credits: tuple[DataCredit, ...]
    pixel_ids: tuple[str, ...] = ()


def example_frame(field: FieldOfView, design: Design) -> Frame:
    return Frame(field, min(field.diameter, OVERSIZE * design.working_diameter(field.diameter)))


def load_data(recipe: Recipe, teacher: Model, folder: Path, progress: Progress) -> TrainingData:
    """Read all of a recipe's data sets into `folder`. `teacher` labels the self-trained ones."""
    examples: Shelf[Example] = Shelf(folder)
    weights = []
    credits = []
    held_out = []
    for number, data in enumerate(recipe.data):
        training_pairs, validation_pairs = split_pairs(data)
        count = 0
        for index, pair in enumerate(training_pairs):
            progress((number + index / len(training_pairs)) / len(recipe.data))
            example = _load_example(pair, data, recipe.design, teacher)
            if data.labels is not None or is_worth_learning(example.planes):
                examples.append(example)
                count += 1
        if not count:
            raise RetinaError(f"the starting model finds too few vessels in {data.name}")
        weights += [data.share / count] * count
        held_out += [(data, pair) for pair in validation_pairs]
        credits.append(
            DataCredit(name=data.name, images=count, credit=data.credit, terms=data.terms)
        )
    # A landmark model is not scored during training, but afterwards by benchmarks/landmarks.py.
    validation = _load_validation(held_out if recipe.design.task == "vessels" else [], folder)
    return TrainingData(examples, np.divide(weights, sum(weights)), validation, tuple(credits))


def _load_validation(held_out: list[tuple[DataSet, FilePair]], folder: Path) -> Shelf[Labelled]:
    """Read the validation images. A name that several share gets its data set's name in front."""
    uses = Counter(name_in_set(pair, data) for data, pair in held_out)
    validation: Shelf[Labelled] = Shelf(folder)
    taken: set[str] = set()
    for data, pair in held_out:
        if pair.labels is None:
            continue
        name = name_in_set(pair, data)
        if uses[name] > 1:
            name = f"{data.name}: {name}"
        name = _unused_name(name, taken)
        taken.add(name)
        with naming(pair.image):
            photograph = load_photograph(pair.image)
        labels = read_vessel_labels(pair.labels, photograph.shape[:2])
        validation.append(Labelled(name, photograph, labels))
    return validation


def _unused_name(name: str, taken: set[str]) -> str:
    """Number a name if it is taken, as it can be when two data sets are called the same."""
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def read_vessel_labels(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    with naming(path):
        labels = check_labels(read_labels(path), shape)
        if not labels.any():
            raise RetinaError("it holds no vessels")
    return labels


def _load_example(pair: FilePair, data: DataSet, design: Design, teacher: Model) -> Example:
    with naming(pair.image):
        photograph = load_photograph(pair.image)
        field = find_field_of_view(photograph)
    frame = example_frame(field, design)

    is_labelled: tuple[bool, ...]
    if data.self_trained or pair.labels is None:
        vessels = None
        if pair.labels is not None:
            vessels = read_vessel_labels(pair.labels, field.shape) > 0
        planes = teacher_planes(teacher, photograph, frame, vessels)
        if data.photograph_edges:
            planes = with_photograph_edges(planes, frame.from_native(photograph), frame.diameter)
        is_labelled = (True, True, True)
    else:
        if design.task == "landmarks":
            masks, is_labelled = landmark_masks(pair.image, pair.labels, field)
        else:
            labels = read_vessel_labels(pair.labels, field.shape)
            if data.long_crossings_are_unknown:
                is_too_long = long_crossings(labels == CROSSING, field.diameter)
                labels = np.where(is_too_long, UNKNOWN, labels)
            masks, is_labelled = vessel_masks(labels, design)
        # Soft edges keep the position of a thin vessel to a fraction of a pixel.
        planes = np.dstack([frame.coverage(mask) for mask in masks])
    return Example.of(photograph, field, design, planes, is_labelled)


def vessel_masks(labels: np.ndarray, design: Design) -> tuple[list[np.ndarray], tuple[bool, ...]]:
    """Make a mask for each class and one of unknown type, and tell which classes are labelled."""
    masks = [structure_mask(labels, name) for name in design.classes]
    masks.append(labels == UNKNOWN)
    has_types = not is_untyped(labels)
    return masks, tuple(has_types or name == "vessel" for name in design.classes)

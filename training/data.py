"""Labelled photographs, prepared once in the working frame."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from napari_retina.errors import RetinaError, naming
from napari_retina.imaging.field import find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.io.images import load_photograph
from napari_retina.io.labels import read_labels
from napari_retina.io.pairing import pair_folders
from napari_retina.jobs.recipe import DataSet, Recipe
from napari_retina.models.card import DataCredit
from napari_retina.models.preprocessing import preprocess
from napari_retina.vessels.centreline import centreline_cost
from napari_retina.vessels.classes import UNKNOWN, check_labels, is_untyped, structure_mask

Validation = dict[str, tuple[np.ndarray, np.ndarray]]  # photograph and labels, by name


@dataclass(frozen=True)
class Example:
    inputs: Tensor  # (channels, rows, cols) float16
    # uint8 (planes, rows, cols): a target for each class, then "type unknown", then, if the loss
    # needs them, a centreline cost map for each class
    targets: Tensor
    mask: np.ndarray  # the field of view
    untyped: bool


@dataclass(frozen=True)
class TrainingData:
    examples: list[Example]
    chances: np.ndarray  # of drawing each example
    validation: Validation
    credits: tuple[DataCredit, ...]


def load_data(recipe: Recipe, device: torch.device) -> TrainingData:
    examples, chances, credits = [], [], []
    validation: Validation = {}
    for data in recipe.data:
        training, held_out = _split(data)
        examples += [_prepare(*pair, recipe, device) for pair in training]
        chances += [data.share / len(training)] * len(training)
        validation |= {
            image.relative_to(data.images).as_posix(): _read_pair(image, labels)
            for image, labels in held_out
        }
        credits.append(
            DataCredit(name=data.name, images=len(training), credit=data.credit, terms=data.terms)
        )
    return TrainingData(examples, np.divide(chances, sum(chances)), validation, tuple(credits))


def _split(data: DataSet) -> tuple[list[tuple[Path, Path]], list[tuple[Path, Path]]]:
    """Training and validation pairs, which do not depend on the seed."""
    pairs = pair_folders(data.images, data.labels).pairs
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
    with naming(label_file):
        labels = check_labels(read_labels(label_file), photograph.shape[:2])
        if not labels.any():
            raise RetinaError("it holds no vessels")
    return photograph, labels


def _prepare(image_file: Path, label_file: Path, recipe: Recipe, device: torch.device) -> Example:
    photograph, labels = _read_pair(image_file, label_file)
    with naming(image_file):
        frame = Frame(find_field_of_view(photograph), recipe.design.diameter)
    masks = [structure_mask(labels, name) for name in recipe.design.classes] + [labels == UNKNOWN]
    # Soft edges keep the position of a thin vessel to a fraction of a pixel.
    planes = [frame.coverage(mask) for mask in masks]
    if recipe.loss.centreline_gain:
        planes += [(255 * centreline_cost(plane > 127)).astype(np.uint8) for plane in planes[:-1]]
    inputs = preprocess(photograph, frame, recipe.design.preprocessing)
    return Example(
        torch.from_numpy(inputs).permute(2, 0, 1).contiguous().half().to(device),
        torch.from_numpy(np.stack(planes)).to(device),
        frame.mask,
        is_untyped(labels),
    )

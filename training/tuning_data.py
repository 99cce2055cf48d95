"""A user's own labelled photographs as training data, with what keeps the parent's knowledge."""

import logging
from pathlib import Path

import numpy as np
from skimage.morphology import skeletonize

from napari_retina.errors import naming
from napari_retina.imaging.field import FieldOfView, find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.kind import with_dark_vessels
from napari_retina.io.fingerprints import pixel_id
from napari_retina.io.images import load_photograph
from napari_retina.jobs.recipe import Draft, Recipe
from napari_retina.models.card import DataCredit
from napari_retina.models.model import Model
from napari_retina.models.predict import predict
from napari_retina.models.prediction import Prediction
from napari_retina.progress import Progress
from napari_retina.sample_data import PHOTOGRAPH

from .corrections import MOST_UNPAINTED, corrected_places, painted_places, unpainted_share
from .data import (
    MOST_EMPHASIS,
    Example,
    Labelled,
    TrainingData,
    example_frame,
    read_vessel_labels,
    vessel_masks,
)
from .data_files import FilePair, name_in_set, some_of, split_pairs
from .rehearsal import by_another_camera
from .shelf import Shelf

SAMPLE_ONE_IN = 3  # One rehearsed photograph in so many is made from the sample.
# Rehearsed pixels count so many times, to hold their own against the stressed ones of the user.
REHEARSAL_EMPHASIS = 2
SET_ASIDE_CATCH_UP = 2  # After the verdict, an image that was set aside is drawn so much oftener.

log = logging.getLogger(__name__)


class TuningData:
    """Prepares the data of a recipe with `tuning`. `parent` is None for a run from scratch."""

    def __init__(self, recipe: Recipe, parent: Model | None, folder: Path) -> None:
        assert recipe.tuning is not None
        self.recipe, self.tuning, self.parent = recipe, recipe.tuning, parent
        (self.data,) = recipe.data
        self.examples: Shelf[Example] = Shelf(folder)
        self.validation: Shelf[Labelled] = Shelf(folder)
        self.is_set_aside: list[bool] = []
        self.pixel_ids: list[str] = []
        self.partly_painted: list[str] = []

    def load(self, progress: Progress) -> tuple[TrainingData, TrainingData]:
        """Return the data for the steps before the verdict, and that for the steps after it."""
        training, held_out = split_pairs(self.data)
        pairs = [*training, *held_out]
        rehearsed = self.tuning.rehearsed if self.parent and self.tuning.rehearsal else 0
        for index, pair in enumerate(pairs):
            progress(index / (len(pairs) + rehearsed))
            self._add_own(pair, may_validate=index >= len(training))
        for number in range(rehearsed):
            progress((len(pairs) + number) / (len(pairs) + rehearsed))
            is_sample = number % SAMPLE_ONE_IN == 0
            self._add_rehearsed(PHOTOGRAPH if is_sample else pairs[number % len(pairs)].image)
        before = self._drawing(np.where(self.is_set_aside, 0, 1))
        after = self._drawing(np.where(self.is_set_aside, SET_ASIDE_CATCH_UP, 1))
        return before, after

    def warnings(self) -> tuple[str, ...]:
        if not self.partly_painted:
            return ()
        return (
            f"Only part of the vessels seem to be painted in {some_of(self.partly_painted)}. "
            "The model learns from the painted part alone, and is not judged on such labels.",
        )

    def _drawing(self, weights: np.ndarray) -> TrainingData:
        """Draw the user's photographs by these weights, and the rehearsed ones by their share."""
        rehearsed = len(self.examples) - len(weights)
        rehearsal = self.tuning.rehearsal if rehearsed else 0
        own = (1 - rehearsal) * weights / weights.sum()
        probabilities = np.append(own, np.full(rehearsed, rehearsal / max(1, rehearsed)))
        learnt = tuple(key for key, weight in zip(self.pixel_ids, weights, strict=True) if weight)
        credit = DataCredit(name=self.data.name, images=len(learnt))
        return TrainingData(self.examples, probabilities, self.validation, (credit,), learnt)

    def _add_own(self, pair: FilePair, may_validate: bool) -> None:
        assert pair.labels is not None
        name = name_in_set(pair, self.data)
        with naming(pair.image):
            photograph = load_photograph(pair.image)
            prediction = predict(photograph, self.parent, check=False) if self.parent else None
            # A prediction's field has the eye's scale, which differs in a wide field or a crop.
            field = prediction.frame.field if prediction else find_field_of_view(photograph)
        labels = read_vessel_labels(pair.labels, field.shape)
        frame = example_frame(field, self.recipe.design)
        masks, is_labelled = vessel_masks(labels, self.recipe.design)
        planes = np.dstack([frame.coverage(mask) for mask in masks])
        emphasis = 1 + self.tuning.centrelines * _share_of(skeletonize(labels > 0), frame)

        if prediction is not None:
            draft = self.data.drafts.get(name)
            first_labels = self._first_labels(photograph, draft, prediction)
            corrected = corrected_places(labels, first_labels, field.diameter)
            # What is missing from a corrected prediction was removed on purpose.
            unpainted = 0 if draft else unpainted_share(labels, prediction.labels, field.diameter)
            if unpainted > MOST_UNPAINTED:
                log.info("%s lacks %.0f%% of the predicted vessels", name, 100 * unpainted)
                self.partly_painted.append(name)
                may_validate = False
                painted = painted_places(labels, field.diameter)
                corrected &= painted
                is_blank = frame.coverage(painted) == 0
                planes[is_blank] = self._parent_planes(prediction, frame)[is_blank]
            emphasis *= 1 + self.tuning.corrections * _share_of(corrected, frame)

        self._shelve(photograph, field, planes, emphasis, is_labelled)
        self.pixel_ids.append(pixel_id(photograph))
        self.is_set_aside.append(may_validate)
        if may_validate:
            self.validation.append(Labelled(name, photograph, labels))

    def _first_labels(
        self, photograph: np.ndarray, draft: Draft | None, by_parent: Prediction
    ) -> np.ndarray:
        """Make the labels that the user started from. The parent's stand in for unknown ones."""
        if draft is None or not draft.models:
            return by_parent.labels
        if (draft.models, draft.flips) == ((self.recipe.start_from,), False):
            return by_parent.labels
        if not all(model.exists() for model in draft.models):
            return by_parent.labels
        device = self.recipe.device
        return predict(photograph, draft.models, device, check=False, flips=draft.flips).labels

    def _add_rehearsed(self, path: Path) -> None:
        assert self.parent is not None
        rng = np.random.default_rng([self.recipe.seed, len(self.examples), 2])
        with naming(path):
            photograph = by_another_camera(load_photograph(path), rng)
            prediction = predict(photograph, self.parent, check=False)
        field = prediction.frame.field
        frame = example_frame(field, self.recipe.design)
        is_labelled = tuple(name in prediction.maps for name in self.recipe.design.classes)
        planes = self._parent_planes(prediction, frame)
        emphasis = np.full(frame.shape, REHEARSAL_EMPHASIS)
        self._shelve(photograph, field, planes, emphasis, is_labelled)

    def _parent_planes(self, prediction: Prediction, frame: Frame) -> np.ndarray:
        """Give the parent's own probabilities as targets, which teach it nothing new."""
        classes = self.recipe.design.classes
        planes = np.zeros((*frame.shape, len(classes) + 1), np.uint8)
        for index, name in enumerate(classes):
            if name in prediction.maps:
                probability = frame.from_native(prediction.probability(name))
                planes[..., index] = np.rint(255 * probability.clip(0, 1))
        return planes

    def _shelve(
        self,
        photograph: np.ndarray,
        field: FieldOfView,
        planes: np.ndarray,
        emphasis: np.ndarray,
        is_labelled: tuple[bool, ...],
    ) -> None:
        extra = np.rint(255 * np.minimum(1, (emphasis - 1) / MOST_EMPHASIS)).astype(np.uint8)
        design = self.recipe.design
        photograph = with_dark_vessels(photograph, field)
        planes = np.dstack([planes, extra])
        self.examples.append(Example.of(photograph, field, design, planes, is_labelled))


def _share_of(mask: np.ndarray, frame: Frame) -> np.ndarray:
    return frame.coverage(mask) / np.float32(255)

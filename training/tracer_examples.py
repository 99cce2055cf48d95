"""What the tracer learns from: two clicks on a vessel, and the centreline between them."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import find_objects as find_runs
from scipy.ndimage import gaussian_filter1d, label
from scipy.spatial import KDTree

from napari_retina.imaging.field import find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.models.model import Model
from napari_retina.models.predict import predict
from napari_retina.models.preprocessing import preprocess
from napari_retina.models.tracer import DIAMETER, Strip
from napari_retina.vessels.classes import ARTERY, UNKNOWN, VEIN
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import cells_along
from napari_retina.vessels.skeleton import Skeleton

LEVELS_PER_UNIT = 15  # The contrast is kept in bytes, with this many levels for each unit.
SHORTEST = 10  # pixels of centreline
LINE_SPREAD = 1.0  # The target falls off from the centreline as a Gaussian of this many pixels.
CLICK_SCATTER = 2.5  # This is the largest standard deviation of a click's miss, in pixels.

# These are shares of the examples.
MISSED_SHARE = 0.6  # They lie on vessels that the model really missed.
ERASED_SHARE = 0.9  # Of the others, these have their labels erased.
UNLABELLED_SHARE = 0.05  # They have no labels at all.


class Piece(NamedTuple):
    """A stretch of a vessel's centreline, as indices into it."""

    line: np.ndarray
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class TracerView:
    """A photograph in the tracer's frame, with the model's labels and the true centrelines."""

    contrast: np.ndarray
    predicted: np.ndarray
    whole: list[Piece]
    missed: list[Piece]


def make_view(
    photograph: np.ndarray, copy: np.ndarray, truth: np.ndarray, model: Model
) -> TracerView:
    """Prepare a copy of a photograph, which may be degraded, with the errors of a model on it."""
    frame = Frame(find_field_of_view(photograph), DIAMETER)
    contrast = preprocess(copy, frame, "log_ratio")[..., :3]
    predicted = frame.coverage(predict(copy, model, check=False).labels > 0)
    is_near_labels = cv2.dilate(predicted, np.ones((3, 3), np.uint8)) > 127

    whole = []
    missed = []
    for line in _centrelines(truth, frame):
        whole.append(Piece(line, 0, len(line)))
        rows, cols = np.rint(line).astype(int).T
        # A missed vessel goes on across the labelled ones that it meets.
        is_missed = gaussian_filter1d(1.0 - is_near_labels[rows, cols], 5) > 0.4
        for (run,) in find_runs(label(is_missed)[0]):
            if run.stop - run.start >= SHORTEST:
                missed.append(Piece(line, run.start, run.stop))
    levels = np.rint(128 + LEVELS_PER_UNIT * contrast).astype(np.uint8)
    return TracerView(levels, predicted, whole, missed)


def _centrelines(truth: np.ndarray, frame: Frame) -> list[np.ndarray]:
    """Find the smooth centreline of every vessel, in the frame."""
    lines = []
    for vessel_type in (ARTERY, VEIN, UNKNOWN):
        # A low threshold keeps the thinnest vessels of a large photograph in one piece.
        mask = frame.coverage((truth & vessel_type) > 0) > 80
        skeleton = Skeleton.of(mask.view(np.uint8), DIAMETER)
        for vessel in VesselGraph(skeleton, DIAMETER).vessels():
            points = skeleton.centres(cells_along(vessel))
            if len(points) >= SHORTEST:
                lines.append(gaussian_filter1d(points, 2, axis=0, mode="nearest"))
    return lines


def draw_example(
    view: TracerView, length: int, shape: tuple[int, int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the input and the target for a stretch of vessel of at most `length` points."""
    is_missed = bool(view.missed) and rng.random() < MISSED_SHARE
    line = _stretch_of(view.missed if is_missed else view.whole, length, rng)
    misses = rng.normal(0, rng.uniform(0, CLICK_SCATTER), (2, 2))
    strip = Strip.between(line[[0, -1]] + misses, shape)
    line = strip.from_frame(line)
    contrast = (strip.cut_from(view.contrast) - np.float32(128)) / LEVELS_PER_UNIT
    contrast *= np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.1, 3))
    contrast += rng.normal(0, 0.25 * rng.random() ** 2, (*shape, 1))

    dense = cv2.resize(line, (2, 3 * len(line)))
    distances, nearest = KDTree(dense).query(strip.pixels(), distance_upper_bound=10)
    is_labelled = strip.cut_from(view.predicted) > 127
    if rng.random() < UNLABELLED_SHARE:
        is_labelled[:] = False
    elif not is_missed and rng.random() < ERASED_SHARE:
        is_labelled &= ~_own_labels(is_labelled, dense, distances, nearest, rng)

    inputs = strip.inputs(contrast, is_labelled)
    target = np.exp(-0.5 * (distances / LINE_SPREAD) ** 2).astype(np.float32)
    if rng.random() < 0.5:
        return inputs[::-1], target[::-1]
    return inputs, target


def _stretch_of(pieces: list[Piece], length: int, rng: np.random.Generator) -> np.ndarray:
    """Choose a stretch of one of the pieces. Those that are long enough are far likelier."""
    sizes = np.array([piece.stop - piece.start for piece in pieces])
    weights = sizes**0.5 * np.minimum(sizes / length, 1) ** 3
    line, start, stop = pieces[rng.choice(len(pieces), p=weights / weights.sum())]
    # People often click a little way into the labels that the missed vessel joins.
    start = max(0, start - int(rng.integers(6)))
    stop = min(len(line), stop + int(rng.integers(6)))
    start += int(rng.integers(max(1, stop - start - length)))
    stretch = line[start : min(stop, start + length)]
    return stretch if rng.random() < 0.5 else stretch[::-1]


def _own_labels(
    is_labelled: np.ndarray,
    line: np.ndarray,
    distances: np.ndarray,
    nearest: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the pixels of the vessel along a line, less a short way at either end."""
    radii = cv2.distanceTransform(is_labelled.view(np.uint8), cv2.DIST_L2, 3)
    on_line = radii[distances < 1]
    radius = np.percentile(on_line, 75) + 2 if on_line.size else 0
    kept_first, kept_last = rng.integers(-10, 15, 2)
    return (distances < radius) & (nearest >= kept_first) & (nearest < len(line) - kept_last)

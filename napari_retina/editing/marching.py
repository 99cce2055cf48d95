"""Following vessels by fast marching. Points and boxes here are in the evidence's frame."""

import cv2
import numpy as np
import skfmm
from scipy.ndimage import gaussian_filter1d

from napari_retina.editing.evidence import Evidence, sample
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import lengths
from napari_retina.vessels.skeleton import NEIGHBOURS, Box, box_around, box_corner

MOST_POINTS = 70_000  # a larger box is marched on a coarser grid, to answer in time
LINE_WEIGHT = 0.3  # the line filters' share of the vesselness; the rest is the model's
LINE_WEIGHT_WITHOUT_MODEL = 0.55
SNAP_REACH = 3  # pixels by which a click may miss the centreline
MOST_ROOM_TO_BEND = 130  # pixels to either side of two points
MOST_VESSELNESS_ON_LABELS = 0.25
BACKGROUND_VESSELNESS = 0.06  # is added everywhere, so that a path can bridge a gap


def vesselness(evidence: Evidence, box: Box) -> np.ndarray:
    """Return how much each pixel of a box looks like a vessel, from 0 to 1."""
    rows, cols = box
    strongest = evidence.lines[:, rows, cols].max(axis=0) / np.float32(255)
    if "vessel" not in evidence.probabilities:
        return LINE_WEIGHT_WITHOUT_MODEL * strongest
    # Missed vessels have a low probability, which the square root lifts clear of the background's.
    model = np.sqrt(np.minimum(evidence.probabilities["vessel"][box], 0.6))
    return LINE_WEIGHT * strongest + (1 - LINE_WEIGHT) * model


def marching_speed(vesselness: np.ndarray | float) -> np.ndarray | float:
    """Return the speed of the front. Squaring makes a detour along a vessel beat a short cut."""
    return (BACKGROUND_VESSELNESS + vesselness) ** 2


def snap_to_centreline(evidence: Evidence, point: np.ndarray) -> np.ndarray:
    """Return the pixel near a click that looks most like a centreline."""
    point = np.clip(point, 0, np.subtract(evidence.frame.shape, 1))
    box = box_around(point[None], SNAP_REACH, evidence.frame.shape)
    pixels = pixels_in(box).reshape(-1, 2)
    squared_distances = ((pixels - point) ** 2).sum(axis=1)
    closeness = np.exp(-squared_distances / (2 * (1.5 * SNAP_REACH) ** 2))
    # The small constant lets the nearest pixel win where there is no evidence at all.
    scores = (vesselness(evidence, box).ravel() + 0.01) * closeness
    return pixels[scores.argmax()]


class TravelTimes:
    """The time from one pixel to every other in a box, travelling quickest along vessels."""

    def __init__(self, vesselness: np.ndarray, box: Box, source: np.ndarray) -> None:
        step = int(np.ceil(np.sqrt(vesselness.size / MOST_POINTS)))
        self.step = step
        self.corner = box_corner(box)
        # Taking the largest value of each square keeps thin vessels on a coarser grid.
        largest = cv2.dilate(vesselness, np.ones((step, step), np.uint8), anchor=(0, 0))
        speed = marching_speed(largest[::step, ::step])
        # A slow border keeps paths inside, and gives the solver the two rows that it needs.
        speed = np.pad(speed, 1, constant_values=1e-6)
        level_set = np.ones(speed.shape)
        level_set[self._grid_index(source)] = 0
        self._padded_times = np.asarray(skfmm.travel_time(level_set, speed, dx=step, order=1))

    @property
    def times(self) -> np.ndarray:
        """The travel time to every `step`-th pixel of the box."""
        return self._padded_times[1:-1, 1:-1]

    def path_from(self, end: np.ndarray) -> np.ndarray:
        """Return the quickest way from a pixel back to the source, smoothed."""
        shape = self._padded_times.shape
        width = shape[1]
        moves = [(down * width + right, np.hypot(down, right).item()) for down, right in NEIGHBOURS]
        time_at = self._padded_times.item

        here = int(np.ravel_multi_index(self._grid_index(end), shape))
        visited = [here]
        while True:
            slope, steepest = max(
                ((time_at(here) - time_at(here + move)) / length, move) for move, length in moves
            )
            if slope <= 0:
                break
            here += steepest
            visited.append(here)

        grid_points = np.column_stack(np.divmod(visited, width)) - 1
        points = grid_points * self.step + (self.step - 1) / 2 + self.corner
        smooth = gaussian_filter1d(points, 2, axis=0, mode="nearest")
        # Smoothing pulls the ends inwards, so they are put back.
        return np.vstack([points[0], smooth, points[-1]])

    def _grid_index(self, point: np.ndarray) -> tuple[int, int]:
        row, col = (point - self.corner) // self.step + 1
        return int(row), int(col)


def pixels_in(box: Box) -> np.ndarray:
    """Return the coordinates of a box's pixels as a (rows, cols, 2) array."""
    return np.moveaxis(np.mgrid[box], 0, -1)


def labelled_in(scene: Scene, box: Box) -> np.ndarray:
    """Return the mask of a box's pixels that lie on a labelled vessel."""
    return sample(scene.labels, scene.evidence.to_native(pixels_in(box))) > 0


def rough_path(scene: Scene, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the way along the likeliest unlabelled vessel from one point to another."""
    room_to_bend = min(0.4 * lengths(end - start), MOST_ROOM_TO_BEND)
    ends = np.rint([start, end]).astype(int)
    box = box_around(ends, room_to_bend, scene.evidence.frame.shape)
    values = vesselness(scene.evidence, box)
    # The vessel wanted is one that is not labelled, so those that are must make no short cut.
    np.minimum(values, MOST_VESSELNESS_ON_LABELS, out=values, where=labelled_in(scene, box))
    return TravelTimes(values, box, ends[1]).path_from(ends[0])

"""Fast marching along the image evidence. Points here are in the evidence's frame."""

import cv2
import numpy as np
import skfmm
from scipy.ndimage import gaussian_filter1d

from napari_retina.editing.evidence import DIRECTIONS, Evidence, sample
from napari_retina.editing.scene import Scene
from napari_retina.vessels.skeleton import NEIGHBOURS, Box, box_around

MOST_POINTS = 70_000  # a larger box is marched on a coarser grid, to answer in time
LINE_SHARE = 0.3  # of the evidence; the rest is the model's
LINE_ALONE = 0.55  # worth of a line response when there is no model to agree
SNAP = 3  # pixels by which a click may miss the centreline
ON_LABELS = 0.25  # the most that evidence counts on a labelled vessel
BARE_SPEED = 0.06  # where there is no evidence at all; the best evidence gives about 1


def strength(evidence: Evidence, box: Box, direction: np.ndarray | None = None) -> np.ndarray:
    """Evidence in 0..1 for a vessel. Given a direction, those running across it count less."""
    lines = evidence.lines[:, box[0], box[1]]
    line = lines.max(axis=0) / np.float32(255)
    agreement = np.float32(1)
    if direction is not None:
        weights = (0.35 + 0.65 * np.abs(DIRECTIONS @ direction)).astype(np.float32) / 255
        agreement = (lines * weights[:, None, None]).max(axis=0) / np.maximum(line, 1e-3)
    if "vessel" not in evidence.maps:
        return LINE_ALONE * line * agreement
    # Missed vessels have a low probability, which the root lifts clear of the background's.
    model = np.sqrt(np.minimum(evidence.maps["vessel"][box], 0.6))
    return (LINE_SHARE * line + (1 - LINE_SHARE) * model) * np.where(line > 0, agreement, 1)


def snapped(evidence: Evidence, point: np.ndarray) -> np.ndarray:
    """The pixel near a click that looks most like a centreline."""
    point = np.clip(point, 0, np.subtract(evidence.frame.shape, 1))
    box = box_around(point[None], SNAP, evidence.frame.shape)
    pixels = np.mgrid[box].reshape(2, -1).T
    pull = np.exp(-((pixels - point) ** 2).sum(axis=1) / (2 * (1.5 * SNAP) ** 2))
    return pixels[np.argmax((strength(evidence, box).ravel() + 0.01) * pull)]


class Front:
    """The time from one pixel to each other in a box, travelling quickest on strong evidence."""

    def __init__(self, strengths: np.ndarray, box: Box, source: np.ndarray) -> None:
        self.step = step = int(np.ceil(np.sqrt(strengths.size / MOST_POINTS)))
        self.corner = np.array([box[0].start, box[1].start])
        pooled = cv2.dilate(strengths, np.ones((step, step), np.uint8), anchor=(0, 0))
        # The border is never left, and gives the solver the two rows that it needs.
        speed = np.pad((BARE_SPEED + pooled[::step, ::step]) ** 2, 1, constant_values=1e-6)
        outside = np.ones(speed.shape)
        outside[self._index(source)] = 0
        self._times = np.asarray(skfmm.travel_time(outside, speed, dx=step, order=1))

    @property
    def times(self) -> np.ndarray:
        return self._times[1:-1, 1:-1]

    def path_from(self, end: np.ndarray) -> np.ndarray:
        """The quickest way from a pixel back to the source, smoothed."""
        width = self._times.shape[1]
        moves = [(rows * width + cols, np.hypot(rows, cols).item()) for rows, cols in NEIGHBOURS]
        time = self._times.item
        cells = [int(np.ravel_multi_index(self._index(end), self._times.shape))]
        while True:
            here = cells[-1]
            drop, move = max(((time(here) - time(here + m)) / size, m) for m, size in moves)
            if drop <= 0:
                break
            cells.append(here + move)
        points = np.column_stack(np.divmod(cells, width)) - 1
        points = points * self.step + (self.step - 1) / 2 + self.corner
        smooth = gaussian_filter1d(points, 2, axis=0, mode="nearest")
        return np.vstack([points[:1], smooth, points[-1:]])

    def _index(self, point: np.ndarray) -> tuple[int, int]:
        row, col = (point - self.corner) // self.step + 1
        return int(row), int(col)


def labelled_in(scene: Scene, box: Box) -> np.ndarray:
    pixels = np.moveaxis(np.mgrid[box], 0, -1)
    return sample(scene.labels, scene.evidence.to_native(pixels)) > 0


def path_between(scene: Scene, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    evidence = scene.evidence
    length = np.hypot(*(end - start))
    box = box_around(np.array([start, end]), 12 + min(0.35 * length, 80), evidence.frame.shape)
    strengths = strength(evidence, box, (end - start) / max(length, 1))
    # The vessel wanted is one that is not labelled, so those that are make no short cut.
    np.minimum(strengths, ON_LABELS, out=strengths, where=labelled_in(scene, box))
    return Front(strengths, box, end).path_from(start)

"""Grading a photograph by whether the figures that are measured on it will hold."""

from typing import Literal, NamedTuple

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame

Grade = Literal["good", "usable", "reject"]

WORKING_DIAMETER = 512
LEAST_USABLE_SCORE = 1 / 3
LEAST_GOOD_SCORE = 2 / 3


class Quality(NamedTuple):
    """A photograph's grade, a score from 0 to 1, and the cause unless the grade is good."""

    grade: Grade
    score: float
    cause: str


def grade_quality(
    photograph: np.ndarray, field: FieldOfView, disc: tuple[float, float, float] | None = None
) -> Quality:
    """Grade a (rows, cols, 3) uint8 photograph. `disc` is (row, column, radius), if it is known."""
    frame = Frame(field, WORKING_DIAMETER)
    step = max(1, int(frame.pixel_size.min() / 2))
    sparse = photograph[frame.box][::step, ::step, 1]
    green = cv2.resize(sparse, frame.shape[::-1], interpolation=cv2.INTER_AREA)
    zone = cv2.erode(frame.mask.view(np.uint8), np.ones((21, 21), np.uint8), borderValue=0) > 0
    if not zone.any():
        return Quality("reject", 0.0, "too little of it is lit")
    if disc:
        row, col = (disc[:2] - frame.origin) / frame.pixel_size
        rows, cols = np.indices(frame.shape)
        near = np.hypot(rows - row, cols - col) < 4.5 * disc[2] / frame.pixel_size.mean()
        if (zone & near).any():
            zone &= near

    smooth = cv2.GaussianBlur(np.log(green + np.float32(4)), (0, 0), 1.6)
    curvature = np.abs(cv2.Laplacian(smooth, -1, ksize=3, scale=0.64))[zone]
    brightness = np.percentile(green[zone], 10)
    contrast = np.percentile(curvature, 95)
    # These limits were read from contact sheets of clinic/train.
    scores = {
        "it is too dark": np.interp(brightness, (0, 22, 30, 60), (0, 1 / 3, 2 / 3, 1)),
        "it is hazy": np.interp(contrast, (0, 0.018, 0.03, 0.06), (0, 1 / 3, 2 / 3, 1)),
    }
    cause = min(scores, key=lambda name: scores[name])
    score = round(float(scores[cause]), 3)
    if score >= LEAST_GOOD_SCORE:
        return Quality("good", score, "")
    return Quality("usable" if score >= LEAST_USABLE_SCORE else "reject", score, cause)

"""A photograph of the study with its labels, as the report and the panel show it."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from napari_retina.analysis.analysis import Analysis
from napari_retina.errors import RetinaError
from napari_retina.imaging.field import only_the_field
from napari_retina.imaging.resample import resize, zoomed
from napari_retina.io.labels import overlay
from napari_retina.measures import display

FRACTION_BITS = 4  # OpenCV draws at sub-pixel positions when they are given in fixed point.


class Pictures(NamedTuple):
    plain: np.ndarray
    labelled: np.ndarray | None  # A photograph without figures has none.


def pictures_of(analysis: Analysis, side: int) -> Pictures:
    """Both show nothing outside the field of view, and are at most `side` pixels wide and high."""
    photograph, field = analysis.photograph.pixels, analysis.result("frame_field")
    corner = np.floor(field.outline.min(axis=0)).clip(0).astype(int)
    end = np.ceil(field.outline.max(axis=0)).astype(int) + 1
    box = np.s_[corner[0] : end[0], corner[1] : end[1]]
    shape = photograph[box].shape[:2]
    zoom = min(1, side / max(shape))

    def framed(picture: np.ndarray) -> np.ndarray:
        return np.array(resize(only_the_field(picture, field)[box], zoomed(shape, zoom)))

    labelled = None
    with suppress(RetinaError):
        analysis.check_is_measurable()
        labelled = framed(overlay(photograph, analysis.labels))
        landmarks, diameter = analysis.result("landmarks"), analysis.result("field").diameter
        for kind, lines in display.landmark_lines(landmarks, diameter).items():
            ends = ((lines - corner) * zoom * 2**FRACTION_BITS)[..., ::-1].astype(np.int32)
            colour = tuple(bytes.fromhex(display.COLOURS[kind].removeprefix("#")))
            cv2.polylines(labelled, list(ends), False, colour, 1, cv2.LINE_AA, FRACTION_BITS)
    return Pictures(framed(photograph), labelled)

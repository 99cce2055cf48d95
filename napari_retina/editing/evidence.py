"""What the photograph and the model say about where vessels run, in one working frame."""

from functools import cached_property

import cv2
import numpy as np

from napari_retina.imaging.background import log_ratio
from napari_retina.imaging.cake import cake_filters
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.orientation import respond
from napari_retina.imaging.resample import resize
from napari_retina.models.prediction import Prediction
from napari_retina.vessels.classes import ARTERY

DIAMETER = 1024  # of the field of view, in frame pixels
FILTER_SIZE = 21  # frame pixels
GREEN = np.array([0, 1, 0], np.float32)  # channel weights; vessels show best in green
ANGLES = np.linspace(0, np.pi, 12, endpoint=False)
DIRECTIONS = np.column_stack([-np.sin(ANGLES), np.cos(ANGLES)])  # unit vectors as (row, column)


class Evidence:
    """Maps of a photograph in the working frame. The costly ones are computed on first use."""

    def __init__(
        self, photograph: np.ndarray, field: FieldOfView, prediction: Prediction | None
    ) -> None:
        self.photograph = photograph
        self.frame = Frame(field, DIAMETER)
        self.predicted_labels = prediction.labels if prediction else None
        maps = prediction.maps if prediction else {}
        self.probabilities = {
            structure: resize(values, self.frame.shape) for structure, values in maps.items()
        }

    @property
    def has_type_probabilities(self) -> bool:
        """Whether there is a prediction from a model that tells arteries from veins."""
        return "artery" in self.probabilities

    @cached_property
    def darkness(self) -> np.ndarray:
        """How much darker the green channel is than its surroundings, as (rows, cols) float32."""
        image = self.frame.from_native(self.photograph)
        green_contrast = log_ratio(image, self.frame.interior, DIAMETER)[..., 1]
        return np.ascontiguousarray(-green_contrast)

    @cached_property
    def lines(self) -> np.ndarray:
        """Line responses as (angles, rows, cols) uint8: 0 for noise and 255 for a clear line."""
        # Each cake filter looks along half of a line, so opposite filters are added.
        ahead, behind = np.split(cake_filters(FILTER_SIZE, 2 * len(ANGLES)), 2)
        filters = np.array([cv2.GaussianBlur(kernel, (0, 0), 1) for kernel in ahead + behind])
        responses = respond(self.photograph, self.frame, filters, GREEN).stack
        subsample = responses[:, ::5, ::5][:, self.frame.interior[::5, ::5]]
        noise = 1.5 * np.median(np.abs(subsample))

        lines = np.empty(responses.shape, np.uint8)
        for index, response in enumerate(responses):
            above_noise = np.maximum(response / (noise + 1e-6) - 0.5, 0)
            # A clear vessel saturates from wall to wall. Weighting each response against the
            # largest one nearby leaves a crest, which keeps a traced path in the middle.
            largest_nearby = cv2.dilate(above_noise, np.ones((7, 7), np.uint8))
            crest = above_noise / (largest_nearby + 1e-6)
            lines[index] = 255 * crest * above_noise / (above_noise + 3)
        return lines

    def prepare(self) -> None:
        """Compute the costly maps now, so that the first click does not wait for them."""
        _ = self.darkness
        _ = self.lines

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        """Convert (..., 2) points from the photograph's pixels to the frame's."""
        return (points - self.frame.origin) / self.frame.pixel_size

    def to_native(self, points: np.ndarray) -> np.ndarray:
        """Convert (..., 2) points from the frame's pixels to the photograph's."""
        return points * self.frame.pixel_size + self.frame.origin

    def along(self, values: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Read a (..., rows, cols) array in the frame at points in the photograph's pixels."""
        return sample(values, self.to_frame(points))

    def type_margin(self, label: int, points: np.ndarray) -> np.ndarray:
        """Return how much the model prefers this type to the other at each point, from -1 to 1."""
        if not self.has_type_probabilities:
            return np.zeros(len(points))
        artery = self.along(self.probabilities["artery"], points)
        vein = self.along(self.probabilities["vein"], points)
        artery_margin = (artery - vein) / (artery + vein + 1e-6)
        return artery_margin if label == ARTERY else -artery_margin


def sample(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Read a (..., rows, cols) array at the pixels nearest to (..., 2) points."""
    last_pixel = np.subtract(values.shape[-2:], 1)
    pixels = np.clip(np.rint(points).astype(int), 0, last_pixel)
    return values[..., pixels[..., 0], pixels[..., 1]]

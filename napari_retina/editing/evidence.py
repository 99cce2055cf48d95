"""What the photograph and the model say about where vessels run, in one working frame."""

from functools import cached_property

import cv2
import numpy as np

from napari_retina.imaging.cake import cake_filters
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.kind import with_dark_vessels
from napari_retina.imaging.orientation import respond
from napari_retina.imaging.resample import resize
from napari_retina.measures.centrelines import trace_centrelines
from napari_retina.measures.widths import Gauge, Optics, estimate_optics
from napari_retina.models.prediction import Prediction
from napari_retina.models.preprocessing import preprocess
from napari_retina.models.tracer import DIAMETER, load_tracer
from napari_retina.vessels.classes import ARTERY, CLASS_NAMES, UNKNOWN, VEIN

TYPICAL_BLUR = 1.1  # frame pixels
FILTER_SIZE = 21  # frame pixels
GREEN = np.array([0, 1, 0], np.float32)  # channel weights; vessels show best in green
ANGLES = np.linspace(0, np.pi, 12, endpoint=False)
DIRECTIONS = np.column_stack([-np.sin(ANGLES), np.cos(ANGLES)])  # unit vectors as (row, column)


class Evidence:
    """Maps of a photograph in the working frame. The costly ones are computed on first use."""

    def __init__(
        self,
        photograph: np.ndarray,
        field: FieldOfView,
        prediction: Prediction | None,
        first_labels: np.ndarray,
    ) -> None:
        self.photograph = with_dark_vessels(photograph, field)
        self.first_labels = first_labels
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
    def contrast(self) -> np.ndarray:
        """Each colour's contrast with its surroundings, as (rows, cols, 3) float32."""
        return np.ascontiguousarray(preprocess(self.photograph, self.frame, "log_ratio")[..., :3])

    @cached_property
    def darkness(self) -> np.ndarray:
        """How much darker the green channel is than its surroundings, as (rows, cols) float32."""
        return -self.contrast[..., 1]

    @cached_property
    def gauge(self) -> Gauge:
        """What widths are read from."""
        return Gauge(cv2.extractChannel(self.photograph, 1), self.frame.field.diameter)

    @cached_property
    def optics(self) -> Optics:
        """The photograph's blur and light reflexes, as its widest labelled vessels show them."""
        labels = self.first_labels if self.predicted_labels is None else self.predicted_labels
        present = [label for label in (ARTERY, VEIN, UNKNOWN) if (labels & label).any()]
        centrelines = {
            CLASS_NAMES[label]: trace_centrelines(labels, label, self.gauge.diameter)
            for label in present
        }
        typical = Optics(TYPICAL_BLUR * self.pixel_size, {})
        return estimate_optics(centrelines, self.gauge) or typical

    @property
    def pixel_size(self) -> float:
        """The side of a frame pixel, in the photograph's pixels."""
        return float(self.frame.pixel_size.mean())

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
        _ = self.optics
        load_tracer()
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

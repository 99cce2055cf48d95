"""The tracer: a small network that finds the centreline of the vessel between two clicks.

It looks at a strip of the photograph that is turned so that the clicks lie side by side. Its input
is the contrast of each colour, the present labels, the clicks, and the way between them. Points
are (row, column) in a frame whose field of view is `DIAMETER` pixels wide.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np

from napari_retina.models.catalog import TRACER_MODEL

if TYPE_CHECKING:
    from napari_retina.models.model import Model

DIAMETER = 1024
SIDE_MULTIPLE = 32
END_MARGIN = 14  # pixels beyond each click
CLICK_SPREAD = 3.0  # A click is shown as a Gaussian with this standard deviation.
GUIDE_GAIN = 3.0  # This makes the labels and the clicks about as strong as a vessel's contrast.


@dataclass(frozen=True, eq=False)
class Strip:
    """A rectangle along the way between two clicks, with that way along its middle row.

    The strip's pixel (row, column) lies at `origin + (row, column) @ axes` in the frame.
    """

    shape: tuple[int, int]
    origin: np.ndarray
    axes: np.ndarray
    clicks: np.ndarray  # the two clicks, in the strip

    @classmethod
    def between(cls, clicks: np.ndarray, shape: tuple[int, int] | None = None) -> Self:
        """Lay a strip along two clicks. By default it leaves a vessel room to bend."""
        start, end = clicks
        distance = math.dist(start, end)
        shape = shape or strip_shape(distance)
        along = (end - start) / distance if distance else np.array([0.0, 1.0])
        axes = np.array([[along[1], -along[0]], along])
        middle = np.subtract(shape, 1) / 2
        origin = (start + end) / 2 - middle @ axes
        return cls(shape, origin, axes, (clicks - origin) @ axes.T)

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        """Convert (..., 2) points from the strip to the frame."""
        return self.origin + points @ self.axes

    def from_frame(self, points: np.ndarray) -> np.ndarray:
        """Convert (..., 2) points from the frame to the strip."""
        return (points - self.origin) @ self.axes.T

    def pixels(self) -> np.ndarray:
        """Return the strip's own coordinates as (rows, cols, 2)."""
        return np.moveaxis(np.indices(self.shape, np.float32), 0, -1)

    def cut_from(self, image: np.ndarray) -> np.ndarray:
        """Resample an array in the frame, whose edge is repeated beyond it."""
        # OpenCV's matrices take points as (x, y).
        matrix = np.column_stack([self.axes.T[::-1, ::-1], self.origin[::-1]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, self.shape[::-1], None, flags, cv2.BORDER_REPLICATE)

    def inputs(self, contrast: np.ndarray, is_labelled: np.ndarray) -> np.ndarray:
        """Make the network's (rows, cols, 6) input from the strip's contrast and labels."""
        rows, cols = np.ogrid[: self.shape[0], : self.shape[1]]
        from_start, from_end = (np.hypot(rows - row, cols - col) for row, col in self.clicks)
        clicks = np.exp(-0.5 * (np.minimum(from_start, from_end) / CLICK_SPREAD) ** 2)
        distance = math.dist(*self.clicks)
        detour = from_start + from_end - distance
        way = np.exp(-detour / (0.1 * distance + 3))
        guides = GUIDE_GAIN * np.dstack([is_labelled, clicks, way])
        return np.dstack([contrast, guides]).astype(np.float32)


def strip_shape(distance: float) -> tuple[int, int]:
    """Return the rows and columns of the strip for two clicks this far apart."""
    room_to_bend = 12 + min(0.3 * distance, 80)
    rows = math.ceil(2 * room_to_bend / SIDE_MULTIPLE)
    cols = math.ceil((distance + 2 * END_MARGIN) / SIDE_MULTIPLE)
    return SIDE_MULTIPLE * rows, SIDE_MULTIPLE * cols


def load_tracer() -> "Model":
    """Load the tracer, once."""
    # Torch is slow to import, and most of the editing tools do without it.
    from napari_retina.models.model import resolve_models

    # A strip is so small that a GPU would be no quicker, and it may be busy segmenting.
    (model,) = resolve_models(TRACER_MODEL, "cpu")
    return model

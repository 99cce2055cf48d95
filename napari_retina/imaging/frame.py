"""The working frame: a photograph at the scale where its field of view has a chosen diameter."""

from functools import cached_property

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.polygons import fill_polygon
from napari_retina.imaging.resample import resize, zoomed

RIM_WIDTH = 0.004  # share of the diameter over which the rim fades to black


class Frame:
    """The box around a field of view, resampled so that the field is `diameter` px wide.

    A (row, column) in the frame lies at `origin + pixel_size * point` in the photograph.
    """

    def __init__(self, field: FieldOfView, diameter: float) -> None:
        self.field = field
        self.diameter = diameter
        start = np.maximum(np.floor(field.outline.min(axis=0) + 0.5), 0).astype(int)
        stop = np.minimum(np.ceil(field.outline.max(axis=0) + 0.5), field.shape).astype(int)
        self.box = (slice(start[0], stop[0]), slice(start[1], stop[1]))
        self.box_shape = (int(stop[0] - start[0]), int(stop[1] - start[1]))
        self.shape = zoomed(self.box_shape, diameter / field.diameter)
        self.pixel_size = np.divide(self.box_shape, self.shape)
        self.origin = start + (self.pixel_size - 1) / 2

    @cached_property
    def mask(self) -> np.ndarray:
        """The mask of the field of view, in the frame."""
        return fill_polygon((self.field.outline - self.origin) / self.pixel_size, self.shape)

    @cached_property
    def interior(self) -> np.ndarray:
        """The mask without its dim rim, which would pass for a vessel."""
        reach = max(1, round(RIM_WIDTH * self.diameter))
        brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
        return cv2.erode(self.mask.view(np.uint8), brush, borderValue=0).astype(bool)

    def native_points(self) -> np.ndarray:
        """Return where each pixel lies in the photograph, as (rows, cols, 2)."""
        return self.origin + self.pixel_size * np.indices(self.shape).transpose(1, 2, 0)

    def from_native(self, image: np.ndarray) -> np.ndarray:
        """Resample an array of the photograph's size into the frame."""
        return resize(image[self.box], self.shape, enlarge=cv2.INTER_CUBIC)

    def coverage(self, mask: np.ndarray) -> np.ndarray:
        """Return how much of each frame pixel a native mask covers, as uint8 out of 255."""
        return resize(mask[self.box] * np.uint8(255), self.shape)

    def to_native(self, image: np.ndarray) -> np.ndarray:
        """Resample an array of the frame's size back to the photograph, with zeros around it."""
        native = np.zeros(self.field.shape + image.shape[2:], image.dtype)
        native[self.box] = resize(image, self.box_shape)
        return native

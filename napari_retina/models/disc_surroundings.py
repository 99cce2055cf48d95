"""What the vessels around a disc say: whether it is a disc at all, and which side is temporal."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.lines import Lines, find_lines
from napari_retina.vessels.landmarks import Disc

RADIUS = 24  # The disc is resampled to this radius in pixels.
LINE_SIGMA = 1.5  # This is the half width of a main vessel at that size.
# Vessels are read between these distances from the centre, in radii, clear of the disc's own edge.
NEAREST = 1.25
FARTHEST = 3.2
BLACK_OFFSET = 8  # These grey levels keep the noise of black pixels out of the logarithm.


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A small copy of a disc and the retina around it. All arrays have the same shape."""

    brightness: np.ndarray  # This is the logarithm of green.
    mask: np.ndarray
    lines: Lines
    distance: np.ndarray  # It is counted from the disc's centre, in radii.
    bearing: np.ndarray  # It is 0 to the right of the centre, and turns as `lines.direction` does.

    @classmethod
    def of(cls, photograph: np.ndarray, field: FieldOfView, disc: Disc) -> Self:
        """Cut them from a photograph whose vessels are dark."""
        window = field.around(disc.centre, (FARTHEST + 0.3) * disc.radius)
        frame = Frame(replace(window, diameter=disc.radius), RADIUS)
        green = frame.from_native(photograph[..., 1])
        brightness = np.log(green + np.float32(BLACK_OFFSET))
        lines = find_lines(brightness, frame.interior, LINE_SIGMA)
        down, right = np.moveaxis(frame.native_points() - disc.centre, 2, 0)
        distance = np.hypot(down, right) / disc.radius
        return cls(brightness, frame.interior, lines, distance, np.arctan2(down, right))

    def convergence(self) -> float:
        """Measure how well the dark lines point at the disc.

        It is 1 if all do, about 0 for noise or a passing vessel, and -1 for rings around it.
        """
        alignment = np.cos(2 * (self.lines.direction - self.bearing))
        in_ring = (self.distance > NEAREST) & (self.distance < FARTHEST)
        # Squares let the vessels outweigh the texture between them.
        weights = self.lines.darkness.clip(0) ** 2 * in_ring
        return float((weights * alignment).sum() / (weights.sum() + 1e-9))

    def brightness_lead(self) -> float:
        """Measure how much brighter the disc's right half is than its left, as a log ratio.

        The vessels enter on the nasal side, and the temporal side is paler.
        """
        on_disc = self.mask & (self.distance < 0.9)
        is_right = np.cos(self.bearing) > 0
        right = self.brightness[on_disc & is_right]
        left = self.brightness[on_disc & ~is_right]
        if right.size == 0 or left.size == 0:
            return 0
        return float(right.mean() - left.mean())

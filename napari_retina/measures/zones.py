"""The regions that are measured: the whole field of view, and two rings around the disc."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView, fill_polygon
from napari_retina.measures.centrelines import Centreline
from napari_retina.vessels.landmarks import Disc
from napari_retina.vessels.skeleton import Box, box_around

# Each ring has an inner and an outer radius, in disc radii from the disc's centre.
RINGS = {"zone_b": (2, 3), "zone_c": (2, 5)}
ZONES = ("field", *RINGS)

FRACTION_BITS = 4  # OpenCV draws at sub-pixel positions when they are given in fixed point.


class Run(NamedTuple):
    """An unbroken part of a centreline that lies in a zone."""

    points: np.ndarray
    widths: np.ndarray


@dataclass(frozen=True, eq=False)
class Zone:
    """A region of the photograph.

    `box` slices the photograph, and within it `mask` marks the zone's visible retina.
    Centrelines count where they lie between `inner` and `outer` pixels from `centre`.
    """

    box: Box
    mask: np.ndarray
    centre: complex = 0
    inner: float = 0
    outer: float = np.inf

    def contains(self, points: np.ndarray) -> np.ndarray:
        """Tell for each point whether it is in the zone."""
        distances = abs(points - self.centre)
        return (self.inner <= distances) & (distances <= self.outer)

    def runs_of(self, centreline: Centreline) -> list[Run]:
        """Cut out the parts of a centreline that lie in the zone."""
        return [
            Run(centreline.points[indices], centreline.widths[indices])
            for indices in self.parts_inside(centreline.points)
        ]

    def parts_inside(self, points: np.ndarray) -> list[np.ndarray]:
        """List the indices of each unbroken part of a line that lies in the zone."""
        (inside,) = self.contains(points).nonzero()
        if len(inside) == 0:
            return []
        is_unbroken = inside[-1] - inside[0] == len(inside) - 1
        if is_unbroken:
            return [inside]
        return np.split(inside, np.flatnonzero(np.diff(inside) > 1) + 1)

    @property
    def visible_share(self) -> float:
        """The share of a ring's area that is in the field of view."""
        area = np.pi * (self.outer**2 - self.inner**2)
        return min(1, np.count_nonzero(self.mask) / area)


def zones_of(field: FieldOfView, disc: Disc | None) -> dict[str, Zone]:
    """Make the zones that are at least partly in view. Without a disc there are no rings."""
    box = box_around(field.outline, 0, field.shape)
    retina = _retina_mask(field, box)
    if disc is None:
        return {"field": Zone(box, retina)}
    # Centrelines on the disc are left out: vessels crowd there, and two run together into one.
    zones = {"field": Zone(box, retina, complex(*disc.centre), inner=disc.radius)}
    for name, (inner, outer) in RINGS.items():
        ring = _ring(field, disc, disc.radius * inner, disc.radius * outer)
        if ring is not None:
            zones[name] = ring
    return {name: zone for name, zone in zones.items() if zone.mask.any()}


def _ring(field: FieldOfView, disc: Disc, inner: float, outer: float) -> Zone | None:
    """Make the zone between two radii in pixels, unless it lies beyond the photograph."""
    box = box_around(np.array([disc.centre]), outer, field.shape)
    rows, cols = box
    if rows.start >= rows.stop or cols.start >= cols.stop:
        return None
    retina = _retina_mask(field, box)
    row, col = disc.centre
    scale = 2**FRACTION_BITS
    centre_xy = (round(scale * (col - cols.start)), round(scale * (row - rows.start)))
    ring = np.zeros(retina.shape, np.uint8)
    cv2.circle(ring, centre_xy, round(scale * outer), 1, cv2.FILLED, shift=FRACTION_BITS)
    cv2.circle(ring, centre_xy, round(scale * inner), 0, cv2.FILLED, shift=FRACTION_BITS)
    return Zone(box, retina & ring.view(bool), complex(row, col), inner, outer)


def _retina_mask(field: FieldOfView, box: Box) -> np.ndarray:
    """Mask the field of view within a box."""
    rows, cols = box
    corners = field.outline - (rows.start, cols.start)
    return fill_polygon(corners, (rows.stop - rows.start, cols.stop - cols.start))

"""Reading the widths along centrelines from the photograph."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import cv2
import numpy as np

from napari_retina.imaging.profiles import read_widths, sample_profiles
from napari_retina.measures.centrelines import Centreline

WidthSource = Literal["photograph", "mask"]

# These are shares of the field's diameter.
MARGIN = 0.008  # A profile reaches this much further than the labelled width to each side.

SECTIONS_IN_GROUP = 20  # This many neighbouring cross-sections are averaged against noise.


@dataclass(frozen=True, eq=False)
class Gauge:
    """What widths are read from: the green channel, in which vessels are dark."""

    image: np.ndarray
    diameter: float

    @classmethod
    def of(cls, photograph: np.ndarray, diameter: float) -> Self:
        """Take the green channel of a photograph."""
        return cls(cv2.extractChannel(photograph, 1), diameter)

    def reach(self, rough_widths: np.ndarray) -> np.ndarray:
        """Give how far to each side the profiles of vessels of about these widths reach."""
        return 1.2 * rough_widths + MARGIN * self.diameter

    def sample(self, points: np.ndarray, normals: np.ndarray, reaches: np.ndarray) -> np.ndarray:
        """Sample a profile at each point."""
        return sample_profiles(self.image, _pairs(points), _pairs(normals), reaches)


def with_photograph_widths(centrelines: list[Centreline], gauge: Gauge) -> list[Centreline]:
    """Put the photograph's widths in place of the mask's, with NaN where none can be read."""
    if not centrelines:
        return []
    mask_widths = np.concatenate([line.widths for line in centrelines])
    clear = np.flatnonzero(~np.isnan(mask_widths))
    if not len(clear):
        return centrelines
    points = np.concatenate([line.points for line in centrelines])[clear]
    normals = np.concatenate([line.normals for line in centrelines])[clear]
    sizes = np.array([size for line in centrelines for size in _group_sizes(line)])
    starts = np.cumsum(sizes) - sizes
    rough_widths = np.add.reduceat(mask_widths[clear], starts) / sizes
    reaches = gauge.reach(rough_widths)
    sections = gauge.sample(points, normals, np.repeat(reaches, sizes))
    profiles = np.add.reduceat(sections, starts) / sizes[:, None].astype(np.float32)

    widest = np.argsort(-rough_widths * (sizes > SECTIONS_IN_GROUP / 2))[:60]
    free = read_widths(profiles[widest], reaches[widest], rough_widths[widest])
    blurs = free.blurs[~np.isnan(free.widths)]
    blur = float(np.median(blurs)) if len(blurs) else None
    readings = read_widths(profiles, reaches, rough_widths, blur)

    widths = np.full(len(mask_widths), np.nan)
    widths[clear] = np.repeat(readings.widths, sizes)
    splits = np.cumsum([len(line.points) for line in centrelines[:-1]], dtype=int)
    parts = np.split(widths, splits)
    return [replace(line, widths=part) for line, part in zip(centrelines, parts, strict=True)]


def _group_sizes(centreline: Centreline) -> list[int]:
    """Divide a centreline's clear cross-sections into groups of nearly one size."""
    count = np.count_nonzero(~np.isnan(centreline.widths))
    if not count:
        return []
    groups = max(1, round(count / SECTIONS_IN_GROUP))
    return [(count + index) // groups for index in range(groups)]


def _pairs(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points.real, points.imag])

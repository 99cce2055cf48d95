"""Reading the widths along centrelines from the photograph.

The labels say where to look, and which cross-sections are clear of forks and crossings.
Neighbouring cross-sections are averaged in groups against noise, and each group is read once.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from napari_retina.imaging.profiles import Readings, read_widths, sample_profiles
from napari_retina.measures.centrelines import Centreline

WidthSource = Literal["photograph", "mask"]

MARGIN = 0.008  # A profile reaches this share of the field's diameter beyond the vessel's width.
SECTIONS_IN_GROUP = 20
MOST_ERROR = 0.3  # A width whose standard error is a greater share of it counts as unreadable.

GROUPS_FOR_BLUR = 80
# A bend, a neighbour or an uneven background can only soften an edge, so the camera's blur is that
# of the sharpest vessels and not that of the typical one.
BLUR_PERCENTILE = 15

FEWEST_FOR_A_RELATION = 10  # With fewer groups, nothing is learnt about width and shadow.
# These are shares of a width.
TYPICAL_ERROR = 0.05
LEAST_SCATTER = 0.02
# On real retinas, widths scatter by up to this many times the error that their fit admits.
ERROR_FACTOR = 3


@dataclass(frozen=True, eq=False)
class Gauge:
    """What widths are read from: one channel of the photograph, in which vessels are dark."""

    image: np.ndarray
    diameter: float

    def reach(self, rough_widths: np.ndarray) -> np.ndarray:
        """Give how far to each side the profiles of vessels of about these widths reach."""
        return 1.2 * rough_widths + MARGIN * self.diameter

    def sample(self, points: np.ndarray, normals: np.ndarray, reaches: np.ndarray) -> np.ndarray:
        """Sample a profile at each point."""
        return sample_profiles(self.image, _pairs(points), _pairs(normals), reaches)


class _Groups(NamedTuple):
    """The groups of clear cross-sections along some centrelines, in their order."""

    sizes: np.ndarray
    rough_widths: np.ndarray
    reaches: np.ndarray
    profiles: np.ndarray


def with_photograph_widths(
    centrelines: dict[str, list[Centreline]], gauge: Gauge
) -> tuple[dict[str, list[Centreline]], float]:
    """Put the photograph's widths in place of the mask's, with NaN where none can be read.

    Also returns the photograph's blur in pixels, which all types share.
    """
    groups = {
        name: _group_sections(lines, gauge)
        for name, lines in centrelines.items()
        if any(not np.isnan(line.widths).all() for line in lines)
    }
    if not groups:
        return centrelines, 0
    blur = _estimate_blur(_Groups(*map(np.concatenate, zip(*groups.values(), strict=True))))
    read = dict(centrelines)
    for name, (sizes, rough_widths, reaches, profiles) in groups.items():
        readings = read_widths(profiles, reaches, rough_widths, blur)
        widths = _steadied_by_shadows(readings, sizes)
        errors = widths * readings.errors / readings.widths
        widths[errors > MOST_ERROR * widths] = np.nan
        read[name] = _with_widths(centrelines[name], widths.repeat(sizes), errors.repeat(sizes))
    return read, blur


def _group_sections(centrelines: list[Centreline], gauge: Gauge) -> _Groups:
    """Average the profiles of neighbouring cross-sections."""
    mask_widths = np.concatenate([line.widths for line in centrelines])
    is_clear = ~np.isnan(mask_widths)
    points = np.concatenate([line.points for line in centrelines])[is_clear]
    normals = np.concatenate([line.normals for line in centrelines])[is_clear]
    sizes = np.array([size for line in centrelines for size in _group_sizes(line)])
    starts = np.cumsum(sizes) - sizes
    rough_widths = np.add.reduceat(mask_widths[is_clear], starts) / sizes
    reaches = gauge.reach(rough_widths)
    sections = gauge.sample(points, normals, reaches.repeat(sizes))
    profiles = np.add.reduceat(sections, starts) / sizes[:, None]
    return _Groups(sizes, rough_widths, reaches, profiles)


def _group_sizes(centreline: Centreline) -> list[int]:
    """Divide a centreline's clear cross-sections into groups of nearly one size."""
    sections = int(np.count_nonzero(~np.isnan(centreline.widths)))
    if not sections:
        return []
    groups = max(1, round(sections / SECTIONS_IN_GROUP))
    return [(sections + index) // groups for index in range(groups)]


def _estimate_blur(groups: _Groups) -> float:
    """Read the blur from the edges of the widest vessels, as only they show it apart from width."""
    is_long = groups.sizes > SECTIONS_IN_GROUP / 2
    widest = np.argsort(-groups.rough_widths * is_long)[:GROUPS_FOR_BLUR]
    readings = read_widths(
        groups.profiles[widest], groups.reaches[widest], groups.rough_widths[widest]
    )
    is_read = ~np.isnan(readings.widths)
    blurs = readings.blurs[is_read] if is_read.any() else readings.blurs
    return float(np.percentile(blurs, BLUR_PERCENTILE))


def _steadied_by_shadows(readings: Readings, sizes: np.ndarray) -> np.ndarray:
    """Draw each doubtful width towards that of other vessels which take as much light.

    A wider column of blood is also a darker one, and its shadow is read far more steadily than its
    edges. The relation is learnt from this photograph's vessels of one type. It counts only as far
    as they follow it, and a width with a small error stays as it was read.
    """
    widths = readings.widths.copy()
    is_read = ~np.isnan(widths)
    if np.count_nonzero(is_read) < FEWEST_FOR_A_RELATION:
        return widths
    log_widths = np.log(widths[is_read])
    shadows = readings.shadows[is_read]
    variances = (readings.errors / widths)[is_read] ** 2
    weights = sizes[is_read] * np.sqrt(shadows) / (variances + TYPICAL_ERROR**2)

    log_shadows = np.log(shadows)
    log_shadows -= np.average(log_shadows, weights=weights)
    covariance = np.average(log_shadows * log_widths, weights=weights)
    slope = covariance / (np.average(log_shadows**2, weights=weights) + 1e-4)
    expected = np.average(log_widths, weights=weights) + slope * log_shadows

    # A normal distribution's standard deviation is 1.25 times its mean deviation.
    scatter = 1.25 * np.average(abs(log_widths - expected), weights=weights)
    true_variance = max(LEAST_SCATTER**2, scatter**2 - ERROR_FACTOR**2 * np.median(variances))
    pull = variances / (variances + true_variance)
    widths[is_read] = np.exp(log_widths + pull * (expected - log_widths))
    return widths


def _with_widths(
    centrelines: list[Centreline], widths: np.ndarray, errors: np.ndarray
) -> list[Centreline]:
    """Share out the widths and errors of all clear cross-sections among their centrelines."""
    changed = []
    start = 0
    for line in centrelines:
        clear = np.flatnonzero(~np.isnan(line.widths))
        own = slice(start, start + len(clear))
        start += len(clear)
        own_widths = line.widths.copy()
        own_widths[clear] = widths[own]
        own_errors = line.errors.copy()
        own_errors[clear] = errors[own]
        changed.append(replace(line, widths=own_widths, errors=own_errors))
    return changed


def _pairs(points: np.ndarray) -> np.ndarray:
    """Turn complex points into an (n, 2) array of row and column."""
    return np.column_stack([points.real, points.imag])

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

SECTIONS_IN_LONG_GROUP = 60
WIDEST_GROUPS = 10
TYPICAL_REFLEX = 0.15  # This is a share of a vessel's depth.
DISAGREEMENTS = (0.09, 0.15)  # Between these, the reflex that was read loses all belief.
# A bend, a neighbour or an uneven background can only soften an edge, so the camera's blur is that
# of the sharpest vessels and not that of the typical one.
BLUR_PERCENTILE = 30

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


class Sections(NamedTuple):
    """The clear cross-sections of some centrelines, in order, and how many each centreline has."""

    points: np.ndarray
    normals: np.ndarray
    mask_widths: np.ndarray
    counts: list[int]


class Optics(NamedTuple):
    """A photograph's blur in pixels, and each type's light reflex as a share of its depth."""

    blur: float
    reflexes: dict[str, float]


class SectionReadings(NamedTuple):
    """For each cross-section: its width or NaN, that width's error, and its middle's offset."""

    widths: np.ndarray
    errors: np.ndarray
    middles: np.ndarray


class _Groups(NamedTuple):
    """The mean profiles of groups of cross-sections, as `read_widths` takes them."""

    profiles: np.ndarray
    reaches: np.ndarray
    rough_widths: np.ndarray


def with_photograph_widths(
    centrelines: dict[str, list[Centreline]], gauge: Gauge
) -> tuple[dict[str, list[Centreline]], float]:
    """Put the photograph's widths in place of the mask's, with NaN where none can be read.

    Also returns the photograph's blur in pixels, which all types share.
    """
    optics = estimate_optics(centrelines, gauge)
    if optics is None:
        return centrelines, 0
    read = dict(centrelines)
    for name, reflex in optics.reflexes.items():
        readings = read_sections(clear_sections(centrelines[name]), gauge, optics.blur, reflex)
        read[name] = _with_widths(centrelines[name], readings.widths, readings.errors)
    return read, optics.blur


def estimate_optics(centrelines: dict[str, list[Centreline]], gauge: Gauge) -> Optics | None:
    """Read the optics from the widest vessels of each type that has a clear cross-section."""
    sections = {name: clear_sections(lines) for name, lines in centrelines.items() if lines}
    widest = {
        name: _widest_groups(clear, gauge) for name, clear in sections.items() if len(clear.points)
    }
    return _fit_optics(widest) if widest else None


def read_sections(sections: Sections, gauge: Gauge, blur: float, reflex: float) -> SectionReadings:
    """Read one or more cross-sections of vessels of one type. Neighbours share one reading."""
    sizes = _group_sizes(sections.counts, SECTIONS_IN_GROUP)
    readings = read_widths(*_average(sections, sizes, gauge), blur, reflex)
    widths = _steadied_by_shadows(readings, sizes)
    errors = widths * readings.errors / readings.widths
    widths[errors > MOST_ERROR * widths] = np.nan
    return SectionReadings(*(values.repeat(sizes) for values in (widths, errors, readings.middles)))


def clear_sections(centrelines: list[Centreline]) -> Sections:
    """Gather the cross-sections at which the centrelines have a width."""
    mask_widths = np.concatenate([line.widths for line in centrelines])
    is_clear = ~np.isnan(mask_widths)
    points = np.concatenate([line.points for line in centrelines])
    normals = np.concatenate([line.normals for line in centrelines])
    counts = [int(np.count_nonzero(~np.isnan(line.widths))) for line in centrelines]
    return Sections(points[is_clear], normals[is_clear], mask_widths[is_clear], counts)


def _group_sizes(counts: list[int], wanted: int) -> np.ndarray:
    """Divide each centreline's cross-sections into groups of about the wanted size."""
    sizes = []
    for count in filter(None, counts):
        groups = max(1, round(count / wanted))
        sizes.extend([(count + index) // groups for index in range(groups)])
    return np.array(sizes)


def _average(
    sections: Sections, sizes: np.ndarray, gauge: Gauge, is_wanted: np.ndarray | None = None
) -> _Groups:
    """Average the profiles in each group of cross-sections, or in the wanted groups only."""
    if is_wanted is None:
        is_wanted = np.ones(len(sizes), bool)
    taken = is_wanted.repeat(sizes)
    sizes = sizes[is_wanted]
    rough_widths = _group_means(sections.mask_widths[taken], sizes)
    reaches = gauge.reach(rough_widths)
    profiles = gauge.sample(sections.points[taken], sections.normals[taken], reaches.repeat(sizes))
    return _Groups(_group_means(profiles, sizes), reaches, rough_widths)


def _group_means(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    sums = np.add.reduceat(values, np.cumsum(sizes) - sizes)
    return (sums.T / sizes).T


def _widest_groups(sections: Sections, gauge: Gauge) -> _Groups:
    """Average long parts of the widest vessels, as only they show blur, reflex and width apart."""
    sizes = _group_sizes(sections.counts, SECTIONS_IN_LONG_GROUP)
    is_long = sizes >= min(sizes.max(), SECTIONS_IN_LONG_GROUP / 2)
    order = np.argsort(-_group_means(sections.mask_widths, sizes) * is_long)
    is_wanted = np.zeros(len(sizes), bool)
    is_wanted[order[:WIDEST_GROUPS]] = True
    return _average(sections, sizes, gauge, is_wanted & is_long)


def _fit_optics(groups: dict[str, _Groups]) -> Optics:
    profiles, reaches, rough_widths = map(np.concatenate, zip(*groups.values(), strict=True))
    types = np.repeat(list(groups), [len(of_type.reaches) for of_type in groups.values()])
    free = read_widths(profiles, reaches, rough_widths)

    # Where the retina is uneven, a fit can trade reflex against width at will. So the reflex that
    # was read is believed only if the vessels agree on it and on the blur. Otherwise a typical
    # one is assumed.
    medians = {name: np.median(free.reflexes[types == name]) for name in groups}
    reflex_spread = np.median(abs(free.reflexes - [medians[name] for name in types]))
    blur_spread = np.median(abs(np.log(free.blurs / np.median(free.blurs))))
    belief = np.interp(reflex_spread + blur_spread, DISAGREEMENTS, (1, 0))
    reflexes = {
        name: float(belief * median + (1 - belief) * TYPICAL_REFLEX)
        for name, median in medians.items()
    }

    usual = np.array([reflexes[name] for name in types])
    readings = read_widths(profiles, reaches, rough_widths, reflex=usual)
    is_read = ~np.isnan(readings.widths)
    blurs = readings.blurs[is_read] if is_read.any() else readings.blurs
    return Optics(float(np.percentile(blurs, BLUR_PERCENTILE)), reflexes)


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

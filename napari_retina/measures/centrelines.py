"""The arteries, or the veins, as smooth centrelines with a width at every point.

Each type has a graph of its own, in which a crossing with the other type is no junction.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from scipy.ndimage import median_filter

from napari_retina.measures.sections import cross_sections
from napari_retina.vessels.classes import CROSSING
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Arm, Junction, Segment
from napari_retina.vessels.skeleton import Skeleton

# These are shares of the field's diameter.
SMOOTHING = 0.004
WIDEST_SLIT = 0.003

# These are in cells of the skeleton.
LEAST_SMOOTHING = 3  # Less would leave the pixels' staircase in the arc length.
WIDTH_WINDOW = 25  # A width is compared with the median of this many neighbours.

FORK_CLEARANCE = 1.5  # Within this many vessel radii of a fork, thinning bends a centreline.


@dataclass(frozen=True, eq=False)
class Centreline:
    """The middle line of a segment, less the parts at its ends where no width can be read.

    `junctions` are those at its first and its last point, with None for a free tip. `length` is
    that of the whole segment. `normals` have length 1. `widths` are NaN at crossings and bulges.
    `errors` are their standard errors, which are 0 for the widths of a mask.
    """

    segment: Segment
    junctions: tuple[Junction | None, ...]
    length: float
    points: np.ndarray
    normals: np.ndarray
    widths: np.ndarray
    errors: np.ndarray

    @cached_property
    def points_to_its_forks(self) -> np.ndarray:
        """The points and the forks, of which a wide vessel stops shorter than a thin one."""
        first, last = (
            [complex(*fork.skeleton.centres(fork.inner_cells[:1])[0])] if fork else []
            for fork in self.junctions
        )
        return np.concatenate([first, self.points, last])


def trace_centrelines(labels: np.ndarray, label: int, diameter: float) -> list[Centreline]:
    """Find the centreline of every segment of one type, which is `ARTERY` or `VEIN`."""
    mask = cv2.compare(labels & label, 0, cv2.CMP_NE)  # type: ignore[call-overload]
    _fill_slits(mask, diameter)
    graph = VesselGraph(Skeleton.of(mask, diameter), diameter)
    return centrelines_of(graph, graph.segments(), mask, labels)


def centrelines_of(
    graph: VesselGraph, segments: Iterable[Segment], mask: np.ndarray, labels: np.ndarray
) -> list[Centreline]:
    """Find the centrelines of some segments of the graph of a mask, which is 0 or 255."""
    segments = [segment for segment in segments if len(segment) > 2]
    if not segments:
        return []

    # For speed, the segments are laid end to end and measured at once.
    cells = [_cells_clear_of_ends(graph, segment) for segment in segments]
    splits = np.cumsum([len(part) for part in cells[:-1]], dtype=int)
    all_points, all_normals, all_widths = _measure(mask, graph, np.concatenate(cells), splits)
    all_crossings = labels_at(labels, all_points) == CROSSING

    centrelines = []
    for segment, points, normals, widths, is_crossing in zip(
        segments,
        np.split(all_points, splits),
        np.split(all_normals, splits),
        np.split(all_widths, splits),
        np.split(all_crossings, splits),
        strict=True,
    ):
        typical = median_filter(np.nan_to_num(widths), WIDTH_WINDOW, mode="reflect")
        is_bulge = abs(widths - typical) > 1 + 0.25 * typical
        widths[is_crossing | is_bulge] = np.nan
        first, last = _cell_centres(graph.skeleton, [arm.node for arm in segment.ends])
        length = abs(points[0] - first) + arc_length(points) + abs(last - points[-1])
        junctions = tuple(graph.junction(arm) for arm in segment.ends)
        errors = np.zeros(len(widths))
        centrelines.append(Centreline(segment, junctions, length, points, normals, widths, errors))
    return centrelines


def arc_length(points: np.ndarray) -> float:
    """Measure the length along a line."""
    return float(abs(points[1:] - points[:-1]).sum())


def _measure(
    mask: np.ndarray, graph: VesselGraph, cells: np.ndarray, splits: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find the point, normal and width for each cell. A new segment starts at each split."""
    skeleton = graph.skeleton
    reaches = 1.4 * (skeleton.radius.flat[cells] + 1.2) * skeleton.step
    sigma = round(max(LEAST_SMOOTHING, SMOOTHING * graph.cells_across), 1)

    # The skeleton is a cell or so off. The middles of its cross-sections are the true centreline.
    points, normals = _smooth(_cell_centres(skeleton, cells), splits, sigma)
    _, offsets = cross_sections(mask, points, normals, reaches)
    points += normals * np.where(abs(offsets) < 1.5 * skeleton.step, offsets, 0)
    points, normals = _smooth(points, splits, sigma)

    # On an exact diagonal every profile would meet the pixels' corners in the same way, so they
    # are moved a little back and forth along the vessel.
    stagger = np.resize([-0.35j, 0.35j], len(points)) * normals
    widths, _ = cross_sections(mask, points + stagger, normals, reaches)
    return points, normals, widths


def labels_at(labels: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Read the label of the pixel that is nearest to each point."""
    rows = np.rint(points.real).astype(int).clip(0, labels.shape[0] - 1)
    cols = np.rint(points.imag).astype(int).clip(0, labels.shape[1] - 1)
    return labels[rows, cols]


def _fill_slits(mask: np.ndarray, diameter: float) -> None:
    """Fill thin holes in place, as the light reflex along a wide vessel is often unlabelled."""
    outlines, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return
    for outline, (_next, _previous, _child, parent) in zip(outlines, hierarchy[0], strict=True):
        is_hole = parent >= 0
        perimeter = max(1, cv2.arcLength(outline, closed=True))
        width = 2 * cv2.contourArea(outline) / perimeter - 1
        if is_hole and width < WIDEST_SLIT * diameter:
            cv2.drawContours(mask, [outline], 0, 255, cv2.FILLED)


def _cell_centres(skeleton: Skeleton, cells: np.ndarray | list[int]) -> np.ndarray:
    """Give the centres of skeleton cells as complex points."""
    rows, cols = skeleton.centres(cells).T
    return rows + 1j * cols


def _cells_clear_of_ends(graph: VesselGraph, segment: Segment) -> list[int]:
    """List a segment's cells, less those near a fork or a tip. At least two are kept."""

    def clearance(arm: Arm) -> int:
        if graph.junction(arm):
            wanted = FORK_CLEARANCE * graph.skeleton.radius.item(arm.node) + 1
        else:
            wanted = arm.calibre + 1
        return min(round(wanted), (len(segment) - 2) // 2)

    first, last = segment.ends
    return segment.cells[clearance(first) : len(segment) - clearance(last)]


def _smooth(points: np.ndarray, splits: np.ndarray, sigma: float) -> tuple[np.ndarray, np.ndarray]:
    """Smooth lines that are laid end to end, and return their points and unit normals."""
    kernel = _smoothing_kernel(sigma)
    # One more point is made beyond each end, so that the ends have a tangent too.
    padding = len(kernel) // 2 + 1
    lines = []
    tangents = []
    for line in np.split(points, splits):
        padded = np.pad(line, padding, "reflect", reflect_type="odd")
        smooth = np.convolve(padded, kernel, "valid")
        lines.append(smooth[1:-1])
        tangents.append(smooth[2:] - smooth[:-2])
    unit_tangents = np.exp(1j * np.angle(np.concatenate(tangents)))
    return np.concatenate(lines), 1j * unit_tangents


@cache
def _smoothing_kernel(sigma: float) -> np.ndarray:
    """Make twice a Gaussian less its square, which does not flatten bends as a Gaussian does."""
    reach = round(2.5 * sigma)
    gaussian = cv2.getGaussianKernel(2 * reach + 1, sigma).ravel()
    return 2 * np.pad(gaussian, reach) - np.convolve(gaussian, gaussian)

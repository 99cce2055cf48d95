"""The one width of each trunk, and the mean cross-section that shows it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from napari_retina.imaging.profiles import SAMPLES, read_widths
from napari_retina.measures.centrelines import Centreline
from napari_retina.measures.trunks import TrunkPath, TrunkPiece
from napari_retina.measures.widths import SECTIONS_IN_GROUP, Gauge

# These are the row and column of a point on one edge of a trunk, and those of one on the other.
PlacedEdges = tuple[float, float, float, float]

LEAST_ERROR = 0.02  # No section is trusted to less than this share of its width.
# A trunk takes placed edges that are up to this many of their widths along from its nearest
# point, as an edit may have opened a gap in its labels just there.
PLACED_REACH = 3


@dataclass(frozen=True, eq=False)
class Profile:
    """A trunk's mean cross-section.

    `offsets` and `edges` are in pixels along `normal` from `centre`, which are (row, column).
    `intensities` are those of the green channel, from 0 to 255.
    """

    offsets: np.ndarray
    intensities: np.ndarray
    edges: tuple[float, float]
    centre: tuple[float, float]
    normal: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Trunk:
    """A vessel of zone B with its one width, and that width's standard error, in pixels."""

    pieces: tuple[TrunkPiece, ...]
    width: float
    error: float
    is_placed: bool
    profile: Profile

    @property
    def centrelines(self) -> set[Centreline]:
        """The centrelines that its pieces are parts of."""
        return {piece.centreline for piece in self.pieces}


def measure_trunks(
    paths: dict[str, list[TrunkPath]],
    gauge: Gauge,
    blur: float | None,
    placed_edges: Sequence[PlacedEdges],
) -> dict[str, list[Trunk]]:
    """Give each path its width and its profile. `blur` is None if the widths are the mask's."""
    # The types are taken together, so that a pair of edges goes to one trunk only.
    together = [path for of_type in paths.values() for path in of_type]
    trunks = dict(zip(together, _measure(together, gauge, blur, placed_edges), strict=True))
    return {name: [trunks[path] for path in of_type] for name, of_type in paths.items()}


def _measure(
    paths: list[TrunkPath], gauge: Gauge, blur: float | None, placed_edges: Sequence[PlacedEdges]
) -> list[Trunk]:
    if not paths:
        return []
    widths, errors = np.transpose([_mean_width(path) for path in paths])
    reaches = gauge.reach(widths)
    intensities = np.array(
        [
            gauge.sample(path.points, path.normals, np.full(len(path.points), reach)).mean(axis=0)
            for path, reach in zip(paths, reaches, strict=True)
        ]
    )
    # Labels may lie a little to one side, so the edges are drawn around the photograph's middle.
    middles = np.zeros(len(paths))
    if blur is not None:
        readings = read_widths(intensities, reaches, widths, blur, reflex=0)
        middles = np.where(np.isnan(readings.widths), 0, readings.middles)

    placed = _assign_edges(paths, placed_edges)
    trunks = []
    for number, path in enumerate(paths):
        width = float(widths[number])
        middle = float(middles[number])
        shown = len(path.points) // 2
        if path in placed:
            first, second = placed[path]
            from_points = (first + second) / 2 - path.points
            shown = int(abs(from_points).argmin())
            width = abs(second - first)
            middle = float((from_points[shown] / path.normals[shown]).real)
        profile = Profile(
            offsets=SAMPLES * reaches[number],
            intensities=intensities[number],
            edges=(middle - width / 2, middle + width / 2),
            centre=_row_and_column(path.points[shown]),
            normal=_row_and_column(path.normals[shown]),
        )
        trunks.append(Trunk(path.pieces, width, float(errors[number]), path in placed, profile))
    return trunks


def _mean_width(path: TrunkPath) -> tuple[float, float]:
    """Average a path's cross-sections, the clearer counting more, and give the standard error."""
    widths = np.concatenate([piece.widths for piece in path.pieces])
    errors = np.concatenate([piece.centreline.errors[piece.measured] for piece in path.pieces])
    shares = np.hypot(errors / widths, LEAST_ERROR)
    width = float(np.average(widths, weights=1 / shares))
    groups = max(1, len(widths) / SECTIONS_IN_GROUP)
    typical_share = 1 / np.mean(1 / shares)
    return width, width * typical_share / math.sqrt(groups)


def _assign_edges(
    paths: list[TrunkPath], placed_edges: Sequence[PlacedEdges]
) -> dict[TrunkPath, tuple[complex, complex]]:
    """Give each pair of edges to the nearest path that runs between them. A later pair wins."""
    placed = {}
    for row, col, other_row, other_col in placed_edges:
        first, second = complex(row, col), complex(other_row, other_col)
        if first == second:
            continue
        distances = [_distance_if_between(path, first, second) for path in paths]
        if min(distances) < math.inf:
            placed[paths[np.argmin(distances)]] = (first, second)
    return placed


def _distance_if_between(path: TrunkPath, first: complex, second: complex) -> float:
    """Measure in widths how near a path comes to the middle of two edges, if it runs between."""
    points = np.concatenate([path.points, *(piece.points for piece in path.pieces)])
    # The real part is across the vessel, with the edges at ±0.5, and the imaginary part along it.
    local = (points - (first + second) / 2) / (second - first)
    is_between = (abs(local.real) < 0.5) & (abs(local.imag) < PLACED_REACH)
    normal = path.normals[abs(path.points - first).argmin()]
    runs_across = abs(((second - first) / normal).real) < 0.5 * abs(second - first)
    if runs_across or not is_between.any():
        return math.inf
    return float(abs(local[is_between]).min())


def _row_and_column(point: complex) -> tuple[float, float]:
    return float(point.real), float(point.imag)

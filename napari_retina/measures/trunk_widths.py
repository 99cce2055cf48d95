"""The width of each trunk, with the mean cross-section that shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from napari_retina.imaging.profiles import SAMPLES
from napari_retina.measures.centrelines import Centreline
from napari_retina.measures.trunks import TrunkPath, TrunkPiece
from napari_retina.measures.widths import Gauge

# These are the row and column of a point on one edge of a trunk, and those of one on the other.
PlacedEdges = tuple[float, float, float, float]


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


def measure_trunk(path: TrunkPath, gauge: Gauge, placed_edges: Sequence[PlacedEdges]) -> Trunk:
    """Give a trunk its width and its profile."""
    points = np.concatenate([piece.centreline.points[piece.measured] for piece in path.pieces])
    normals = np.concatenate([piece.centreline.normals[piece.measured] for piece in path.pieces])
    width = path.width
    index = len(points) // 2
    middle = 0.0
    is_placed = False
    for row, col, other_row, other_col in placed_edges:
        first, second = complex(row, col), complex(other_row, other_col)
        distances = abs(points - (first + second) / 2)
        if distances.min() < abs(second - first) / 2:
            index = int(distances.argmin())
            width = abs(second - first)
            middle = float((((first + second) / 2 - points[index]) / normals[index]).real)
            is_placed = True
    reaches = gauge.reach(np.full(len(points), path.width))
    profile = Profile(
        offsets=SAMPLES * reaches[0],
        intensities=gauge.sample(points, normals, reaches).mean(axis=0),
        edges=(middle - width / 2, middle + width / 2),
        centre=(float(points[index].real), float(points[index].imag)),
        normal=(float(normals[index].real), float(normals[index].imag)),
    )
    return Trunk(path.pieces, width, 0.05 * width, is_placed, profile)

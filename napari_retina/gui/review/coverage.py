"""Which parts of a field of view have been seen, on a coarse grid. It needs no Qt."""

import numpy as np
from scipy.ndimage import uniform_filter

from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.polygons import fill_polygon

CELLS_ACROSS = 48  # The field's diameter has about this many cells.


class Coverage:
    """`unseen` marks the cells of the field that have not been seen.

    A cell is `cell_size` pixels high and wide, and `centres` has the (row, column) of each.
    """

    def __init__(self, field: FieldOfView) -> None:
        rows, cols = np.ceil(np.multiply(field.shape, CELLS_ACROSS / field.diameter)).astype(int)
        self.cell_size = np.divide(field.shape, (rows, cols))
        first_centre = (self.cell_size - 1) / 2
        self.centres = first_centre + self.cell_size * np.indices((rows, cols)).transpose(1, 2, 0)
        self.unseen = fill_polygon((field.outline - first_centre) / self.cell_size, (rows, cols))
        self._cell_count = np.count_nonzero(self.unseen)

    @property
    def share_seen(self) -> float:
        return 1 - np.count_nonzero(self.unseen) / self._cell_count

    def next_view(self, view_size: np.ndarray) -> np.ndarray:
        """Give the centre for a view of this height and width in pixels.

        The view holds the first unseen cell in reading order, so that no scraps are left behind,
        and as many others as it can.
        """
        reach = np.maximum(view_size / self.cell_size / 2 - 0.5, 0).astype(int)
        unseen_share = uniform_filter(self.unseen.astype(float), 2 * reach + 1, mode="constant")
        first = np.argwhere(self.unseen)[0]
        cells = np.indices(self.unseen.shape).transpose(1, 2, 0)
        holds_first = (abs(cells - first) <= reach).all(axis=2)
        gains = np.where(holds_first, unseen_share.round(6), -1)
        # Of equally good views, the one that has the unseen cells nearest to its middle is taken.
        best = np.argwhere(gains == gains.max())
        row, col = best[np.linalg.norm(best - best.mean(axis=0), axis=1).argmin()]
        return self.centres[row, col]

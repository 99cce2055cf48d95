"""The vessel mask thinned to centrelines, on a grid of cells, and patched locally after an edit.

A cell is a square of whole pixels and is named by its index in the flattened grid. Working in cells
makes a large photograph as quick as a small one.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from skimage.morphology import skeletonize
from skimage.segmentation import watershed

CELLS_ACROSS = 1000  # the field of view, as nearly as whole pixels allow
PINHOLE = 12  # area in cells; smaller holes are filled, as each would make a loop
SPUR = 2.5  # cells by which a side branch must stand out from its vessel's wall
NEIGHBOURS = [(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]

Box = tuple[slice, slice]  # rows and columns


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The centrelines of a label array. Each array here has one value for each cell."""

    step: int  # pixels along a cell's side
    mask: np.ndarray  # cells that hold a vessel pixel
    radius: np.ndarray  # each cell's distance from the background
    links: np.ndarray  # a bit for each of the NEIGHBOURS that continues a centreline cell
    owner: np.ndarray  # for each vessel cell, the centreline cell that it belongs to; else -1

    @classmethod
    def of(cls, labels: np.ndarray, diameter: float) -> Self:
        """Thin the vessels of a photograph whose field of view is `diameter` pixels wide."""
        step = max(1, round(diameter / CELLS_ACROSS))
        return cls._thinned(step, _cell_mask(labels, step))

    @classmethod
    def _thinned(cls, step: int, mask: np.ndarray) -> Self:
        solid = _fill_pinholes(mask)
        # The padding makes the image's edge count as background.
        padded = np.pad(solid, 1).view(np.uint8)
        radius = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1].copy()
        lines = skeletonize(solid)
        unpruned = cls(step, mask, radius, _links(lines), owner=np.empty(0))
        lines.flat[unpruned.spurs()] = False

        # Flooding downhill leaves a wide vessel its own walls, even beside a thin one. The seeds
        # are numbered from 1, because 0 means no seed.
        seeds = np.zeros(mask.shape, np.int32)
        seeds[lines] = np.flatnonzero(lines) + 1
        owner = watershed(-radius, seeds, mask=solid, connectivity=2) - 1
        return cls(step, mask, radius, _links(lines), owner)

    def patched(self, labels: np.ndarray, changed: Box) -> Self:
        """Return the skeleton of labels that differ from this one's only in a box of pixels."""
        mask = self._mask_after(labels, changed)
        differing = bounding_box(mask != self.mask)
        if differing is None:
            return self

        # Thinning carries a change about as far as the vessels there are wide. The inner box holds
        # all that can change, and the outer box gives it its surroundings. Both grow until they
        # are large enough for the widest vessel in them.
        reach, widest = 0, 8.0
        while reach < 2 * widest + 6:
            reach = int(3 * widest + 6)
            inner = grown(differing, reach, mask.shape)
            outer = grown(differing, 2 * reach, mask.shape)
            patch = self._thinned(self.step, mask[outer])
            widest = max(patch.radius.max(), self.radius[inner].max())

        # The patch numbers its cells in its own grid.
        top, left = outer[0].start, outer[1].start
        rows, cols = np.divmod(patch.owner, patch.width)
        patch_owner = np.where(patch.owner < 0, -1, (rows + top) * self.width + cols + left)
        inner_in_patch = (
            slice(inner[0].start - top, inner[0].stop - top),
            slice(inner[1].start - left, inner[1].stop - left),
        )

        def pasted(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
            whole = whole.copy()
            whole[inner] = part[inner_in_patch]
            return whole

        return replace(
            self,
            mask=mask,
            radius=pasted(self.radius, patch.radius),
            links=pasted(self.links, patch.links),
            owner=pasted(self.owner, patch_owner),
        )

    def _mask_after(self, labels: np.ndarray, changed: Box) -> np.ndarray:
        """Return a copy of the mask in which the cells under a box of pixels are up to date."""
        step = self.step
        cells = tuple(slice(side.start // step, math.ceil(side.stop / step)) for side in changed)
        pixels = tuple(slice(side.start * step, side.stop * step) for side in cells)
        mask = self.mask.copy()
        mask[cells] = _cell_mask(labels[pixels], step)
        return mask

    @property
    def width(self) -> int:
        """The number of cells in a row of the grid."""
        return self.mask.shape[1]

    @cached_property
    def vessel_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Every vessel cell, and its owner."""
        cells = np.flatnonzero(self.owner >= 0)
        return cells, self.owner.ravel()[cells]

    def centreline_cells(self) -> np.ndarray:
        """Return every centreline cell, in ascending order."""
        _, owners = self.vessel_cells
        return np.unique(owners)

    @cached_property
    def _link_table(self) -> tuple[bytes, list[list[int]]]:
        """Each cell's links, and the offsets to the neighbours for each value of those.

        They are plain Python objects, which are several times quicker to walk than arrays.
        """
        offsets = [down * self.width + right for down, right in NEIGHBOURS]
        table = []
        for code in range(256):
            table.append([offset for bit, offset in enumerate(offsets) if code & (1 << bit)])
        return self.links.tobytes(), table

    def neighbours(self, cell: int) -> list[int]:
        """Return the centreline cells that are linked to this one."""
        links, table = self._link_table
        return [cell + offset for offset in table[links[cell]]]

    def is_fork(self, cell: int) -> bool:
        """Tell whether three or more centrelines meet in a cell."""
        links, table = self._link_table
        return len(table[links[cell]]) > 2

    def walk(self, start: int, towards: int, most: int = 10**9) -> list[int]:
        """Return the cells from `start` through its neighbour to a tip, a fork, or `start` again.

        The walk stops early once it has `most` cells.
        """
        links, table = self._link_table
        cells = [start, towards]
        previous, here = start, towards
        while here != start and len(cells) < most:
            offsets = table[links[here]]
            if len(offsets) != 2:
                break
            following = here + offsets[0]
            if following == previous:
                following = here + offsets[1]
            previous, here = here, following
            cells.append(here)
        return cells

    def spurs(self) -> list[int]:
        """Return the cells of the side branches that are only bumps in a wall."""
        longest = int(self.radius.max() + SPUR) + 2
        tips = np.flatnonzero(np.bitwise_count(self.links) == 1)
        found = []
        for tip in tips.tolist():
            *cells, end = self.walk(tip, self.neighbours(tip)[0], longest)
            if self.is_fork(end) and len(cells) < self.radius.item(end) + SPUR:
                found += cells
        return found

    def centres(self, cells: np.ndarray | list[int]) -> np.ndarray:
        """Return the (n, 2) positions of cells, as (row, column) in pixels."""
        return np.column_stack(np.divmod(cells, self.width)) * self.step + (self.step - 1) / 2

    def cells_of(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """Return the cell that holds each pixel."""
        return rows // self.step * self.width + cols // self.step

    def middle_pixels(self, cells: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Return the index of each cell's middle pixel in the flattened image of this shape."""
        rows, cols = np.divmod(cells, self.width)
        middles = rows * self.step + self.step // 2, cols * self.step + self.step // 2
        return np.ravel_multi_index(middles, shape, mode="clip")

    def pixels(self, cells: np.ndarray | list[int], shape: tuple[int, ...]) -> np.ndarray:
        """Return (cells, step²) indices into the flattened image of this shape.

        A cell that is cut by the image's edge repeats some of its pixels.
        """
        height, width = shape
        cell_rows, cell_cols = np.divmod(np.asarray(cells, int), self.width)
        within_cell = np.arange(self.step)
        rows = np.minimum(cell_rows[:, None] * self.step + within_cell, height - 1)
        cols = np.minimum(cell_cols[:, None] * self.step + within_cell, width - 1)
        return (rows[:, :, None] * width + cols[:, None, :]).reshape(-1, self.step**2)


def bounding_box(mask: np.ndarray) -> Box | None:
    """Return the smallest box that holds a boolean mask, or None if the mask is empty."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if width == 0:
        return None
    return slice(top, top + height), slice(left, left + width)


def grown(box: Box, margin: int, shape: tuple[int, ...]) -> Box:
    """Return a box with a margin on every side, cut to an image of this shape."""

    def grow(side: slice, size: int) -> slice:
        start = max(0, side.start - margin)
        stop = max(0, min(size, side.stop + margin))
        return slice(start, stop)

    return grow(box[0], shape[0]), grow(box[1], shape[1])


def box_around(points: np.ndarray, margin: float, shape: tuple[int, ...]) -> Box:
    """Return the box that holds (n, 2) points with a margin, cut to an image of this shape."""
    top, left = np.rint(points.min(axis=0)).astype(int)
    bottom, right = np.rint(points.max(axis=0)).astype(int)
    return grown((slice(top, bottom + 1), slice(left, right + 1)), int(margin) + 1, shape)


def box_corner(box: Box) -> np.ndarray:
    """Return the (row, column) of a box's top left pixel."""
    return np.array([box[0].start, box[1].start])


def _cell_mask(labels: np.ndarray, step: int) -> np.ndarray:
    """Return the mask of the cells that hold any vessel pixel."""
    largest = cv2.dilate(labels, np.ones((step, step), np.uint8), anchor=(0, 0))
    return largest[::step, ::step] > 0


def _fill_pinholes(mask: np.ndarray) -> np.ndarray:
    background = (~mask).view(np.uint8)
    _, holes, statistics, _ = cv2.connectedComponentsWithStats(background, connectivity=4)
    is_pinhole = statistics[:, cv2.CC_STAT_AREA] < PINHOLE
    return mask | np.take(is_pinhole, np.asarray(holes, int))


def _links(lines: np.ndarray) -> np.ndarray:
    """Return `Skeleton.links` for a mask of centrelines."""
    padded = np.pad(lines, 1)
    rows, cols = np.nonzero(lines)

    def is_line_at(down: int, right: int) -> np.ndarray:
        return padded[rows + 1 + down, cols + 1 + right]

    codes = np.zeros(len(rows), np.uint8)
    for bit, (down, right) in enumerate(NEIGHBOURS):
        is_linked = is_line_at(down, right)
        if down and right:
            # A diagonal link across a corner that the line turns would make a false fork.
            is_linked &= ~is_line_at(down, 0) & ~is_line_at(0, right)
        codes |= is_linked.view(np.uint8) << bit
    links = np.zeros(lines.shape, np.uint8)
    links[rows, cols] = codes
    return links

"""The vessel mask thinned to centrelines, on a grid of cells, and patched locally after an edit.

A cell is a square of whole pixels and is named by its index in the flattened grid.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from skimage.morphology import skeletonize
from skimage.segmentation import watershed

CELLS_ACROSS = 1000  # the field of view, as nearly as whole pixels allow
PINHOLE = 12  # cells; smaller holes are filled, as each would make a loop
SPUR = 2.5  # cells by which a side branch must stand out from its vessel's wall
NEIGHBOURS = [(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]

Box = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Skeleton:
    step: int  # pixels along a cell's side
    mask: np.ndarray  # cells that hold a vessel pixel
    radius: np.ndarray  # each cell's distance from the background
    links: np.ndarray  # a bit for each of the NEIGHBOURS that continues a centreline cell
    owner: np.ndarray  # for each vessel cell, the centreline cell that it belongs to; else -1

    @classmethod
    def of(cls, labels: np.ndarray, diameter: float) -> Self:
        step = max(1, round(diameter / CELLS_ACROSS))
        return cls._thinned(step, _pool(labels, step))

    @classmethod
    def _thinned(cls, step: int, mask: np.ndarray) -> Self:
        _, hole, sizes, _ = cv2.connectedComponentsWithStats((~mask).view(np.uint8), connectivity=4)
        solid = mask | np.take(sizes[:, cv2.CC_STAT_AREA] < PINHOLE, np.asarray(hole, int))
        padded = np.pad(solid, 1).view(np.uint8)
        radius = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1].copy()
        lines = skeletonize(solid)
        lines.flat[cls(step, mask, radius, _links(lines), lines).spurs()] = False
        # Flooding downhill leaves a wide vessel its own walls, even beside a thin one.
        seeds = np.zeros(mask.shape, np.int32)
        seeds[lines] = np.flatnonzero(lines) + 1
        owner = watershed(-radius, seeds, mask=solid, connectivity=2) - 1
        return cls(step, mask, radius, _links(lines), owner)

    def patched(self, labels: np.ndarray, changed: Box) -> Self:
        """The skeleton of labels that differ from this one's only in a box of pixels."""
        cells = (slice(s.start // self.step, -(-s.stop // self.step)) for s in changed)
        box = (next(cells), next(cells))
        pixels = tuple(slice(s.start * self.step, s.stop * self.step) for s in box)
        mask = self.mask.copy()
        mask[box] = _pool(labels[pixels], self.step)
        differing = bounding_box(mask != self.mask)
        if differing is None:
            return self

        # Thinning carries a change about as far as the vessels there are wide.
        reach, widest = 0, 8.0
        while reach < 2 * widest + 6:
            reach = int(3 * widest + 6)
            inner, outer = (grown(differing, n * reach, mask.shape) for n in (1, 2))
            part = self._thinned(self.step, mask[outer])
            widest = max(part.radius.max(), self.radius[inner].max())

        rows, cols = np.divmod(part.owner, part.width)
        owner = (rows + outer[0].start) * self.width + cols + outer[1].start
        part = replace(part, owner=np.where(part.owner < 0, -1, owner))
        within = tuple(
            slice(i.start - o.start, i.stop - o.start) for i, o in zip(inner, outer, strict=True)
        )
        rasters = {name: getattr(self, name).copy() for name in ("radius", "links", "owner")}
        for name, raster in rasters.items():
            raster[inner] = getattr(part, name)[within]
        return replace(self, mask=mask, **rasters)

    @property
    def width(self) -> int:
        return self.mask.shape[1]

    @cached_property
    def vessel_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Every vessel cell, and its owner."""
        cells = np.flatnonzero(self.owner >= 0)
        return cells, self.owner.ravel()[cells]

    @cached_property
    def _steps(self) -> tuple[bytes, list[list[int]]]:
        """Plain Python objects, which are several times quicker to walk than arrays."""
        offsets = [rows * self.width + cols for rows, cols in NEIGHBOURS]
        table = [[o for bit, o in enumerate(offsets) if code >> bit & 1] for code in range(256)]
        return self.links.tobytes(), table

    def neighbours(self, cell: int) -> list[int]:
        links, table = self._steps
        return [cell + offset for offset in table[links[cell]]]

    def walk(self, start: int, towards: int, most: int = 10**9) -> list[int]:
        """The cells from `start` through its neighbour to a tip, a fork, or `start` again."""
        links, table = self._steps
        cells, previous, here = [start, towards], start, towards
        while len(offsets := table[links[here]]) == 2 and here != start and len(cells) < most:
            onward = here + offsets[0]
            previous, here = here, onward if onward != previous else here + offsets[1]
            cells.append(here)
        return cells

    def spurs(self) -> list[int]:
        """Cells of the side branches that are only bumps in a wall."""
        found, longest = [], int(self.radius.max() + SPUR) + 2
        for tip in np.flatnonzero(np.bitwise_count(self.links) == 1).tolist():
            *cells, fork = self.walk(tip, self.neighbours(tip)[0], longest)
            if len(self.neighbours(fork)) > 2 and len(cells) < self.radius.item(fork) + SPUR:
                found += cells
        return found

    def centres(self, cells: np.ndarray | list[int]) -> np.ndarray:
        """(n, 2) positions of cells, as pixel (row, col)."""
        return np.column_stack(np.divmod(cells, self.width)) * self.step + (self.step - 1) / 2

    def cells_of(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        return rows // self.step * self.width + cols // self.step

    def pixels(self, cells: np.ndarray | list[int], shape: tuple[int, ...]) -> np.ndarray:
        """(cells, step²) flat pixel indices. A cell cut by the image's edge repeats some."""
        rows, cols = (
            np.minimum(index[:, None] * self.step + np.arange(self.step), size - 1)
            for index, size in zip(
                np.divmod(np.asarray(cells, int), self.width), shape, strict=True
            )
        )
        return (rows[:, :, None] * shape[1] + cols[:, None, :]).reshape(-1, self.step**2)


def bounding_box(mask: np.ndarray) -> Box | None:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return (slice(top, top + height), slice(left, left + width)) if width else None


def grown(box: Box, margin: int, shape: tuple[int, ...]) -> Box:
    rows, cols = (
        slice(max(0, side.start - margin), max(0, min(size, side.stop + margin)))
        for side, size in zip(box, shape, strict=False)
    )
    return rows, cols


def box_around(points: np.ndarray, margin: float, shape: tuple[int, ...]) -> Box:
    """Of (n, 2) points and this much more, cut to the image."""
    (top, left), (bottom, right) = np.rint([points.min(axis=0), points.max(axis=0)]).astype(int)
    return grown((slice(top, bottom + 1), slice(left, right + 1)), int(margin) + 1, shape)


def _pool(labels: np.ndarray, step: int) -> np.ndarray:
    return cv2.dilate(labels, np.ones((step, step), np.uint8), anchor=(0, 0))[::step, ::step] > 0


def _links(lines: np.ndarray) -> np.ndarray:
    padded = np.pad(lines, 1)
    rows, cols = np.nonzero(lines)
    codes = np.zeros(len(rows), np.uint8)
    for bit, (down, across) in enumerate(NEIGHBOURS):
        linked = padded[rows + 1 + down, cols + 1 + across]
        if down and across:  # cutting a corner that the line turns would make a false fork
            linked &= ~padded[rows + 1 + down, cols + 1] & ~padded[rows + 1, cols + 1 + across]
        codes |= linked.view(np.uint8) << bit
    links = np.zeros(lines.shape, np.uint8)
    links[rows, cols] = codes
    return links

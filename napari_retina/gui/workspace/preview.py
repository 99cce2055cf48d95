"""A layer that shows what a click would change, ringed in white."""

from collections.abc import Iterable

import cv2
import numpy as np
from napari.layers import Labels

from napari_retina.editing.edit import Edit
from napari_retina.gui.workspace.hand import Hand
from napari_retina.gui.workspace.layers import PREVIEW
from napari_retina.gui.workspace.palettes import Palette, label_colormap
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.vessels.classes import BACKGROUND, UNKNOWN
from napari_retina.vessels.skeleton import Skeleton, box_around

# The preview's layer has these two values besides the classes.
REMOVED = 5
RING = 6
COLOURS = {REMOVED: "#303030", RING: "#ffffff", UNKNOWN: "#b0b0b0"}


class Preview:
    """The preview is drawn on the skeleton's coarser grid, so it is quick on a large photograph."""

    def __init__(self, workspace: Workspace, hand: Hand) -> None:
        self.workspace = workspace
        self.hand = hand
        self.is_held = False  # While a review item holds it, hovering does not replace it.
        self._grid: object = None
        self._palette: Palette | None = None
        workspace.switched.connect(self.release)
        workspace.labels_changed.connect(self.release)

    def release(self) -> None:
        self.is_held = False
        self.clear()

    def show(self, skeleton: Skeleton, edit: Edit, marks: Iterable[np.ndarray] = ()) -> None:
        """Draw an edit with a ring around it. Each of `marks` is (n, 2) more pixels to ring."""
        layer = self._layer(skeleton)
        step = skeleton.step
        picture = np.zeros(skeleton.mask.shape, np.uint8)
        edited_cells = np.column_stack([edit.rows // step, edit.cols // step])
        marked_cells = [np.rint(mark).astype(int) // step for mark in marks]
        ringed = np.vstack([edited_cells, *marked_cells])
        is_inside = ((ringed >= 0) & (ringed < picture.shape)).all(axis=1)
        ringed = ringed[is_inside]
        if len(ringed):
            # The ring is the difference between two dilations of the cells.
            picture[ringed[:, 0], ringed[:, 1]] = RING
            box = box_around(ringed, 3, picture.shape)
            outer = cv2.dilate(picture[box], np.ones((7, 7), np.uint8))
            inner = cv2.dilate(picture[box], np.ones((5, 5), np.uint8))
            picture[box] = outer - inner
            values = np.where(edit.values == BACKGROUND, REMOVED, edit.values)
            picture[edited_cells[:, 0], edited_cells[:, 1]] = values
        self._draw(layer, picture)

    def clear(self) -> None:
        document = self.workspace.current
        layer = document.layers.derived.get(PREVIEW) if document else None
        if layer is not None:
            self._draw(layer, np.zeros_like(layer.data))

    def _draw(self, layer: Labels, picture: np.ndarray) -> None:
        if not np.array_equal(layer.data, picture):
            layer.data[:] = picture
            layer.refresh(thumbnail=False, extent=False, highlight=False)

    def _layer(self, skeleton: Skeleton) -> Labels:
        """Return the preview's layer, which is made again whenever the grid has changed."""
        document = self.workspace.current
        assert document is not None
        layer = document.layers.derived.get(PREVIEW)
        grid = (document.labels.shape, skeleton.step)
        if layer is None or self._grid != grid:
            self._grid = grid
            self._palette = None
            cell_centre = (skeleton.step - 1) / 2
            placement = document.layers.placement(cell_centre, skeleton.step)
            blank = np.zeros(skeleton.mask.shape, np.uint8)
            new_layer = Labels(blank, name=PREVIEW, opacity=1, **placement)
            self.workspace.canvas.show_derived(document, new_layer, "above labels")
            layer = document.layers.derived[PREVIEW]
            layer.editable = False
        if self._palette is not self.hand.palette:
            self._palette = self.hand.palette
            layer.colormap = label_colormap(self._palette | COLOURS)
        return layer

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
from napari_retina.vessels.classes import UNKNOWN
from napari_retina.vessels.skeleton import Skeleton, box_around

REMOVED, RING = 5, 6
COLOURS = {REMOVED: "#303030", RING: "#ffffff", UNKNOWN: "#b0b0b0"}


class Preview:
    """It is drawn in the graph's cells, which keeps it quick on a large photograph."""

    def __init__(self, workspace: Workspace, hand: Hand) -> None:
        self.workspace, self.hand = workspace, hand
        self.is_held = False  # While a review item holds it, hovering does not replace it.
        self._grid: object = None
        self._palette: Palette | None = None
        workspace.switched.connect(self.release)
        workspace.labels_changed.connect(self.release)

    def release(self) -> None:
        self.is_held = False
        self.clear()

    def show(self, skeleton: Skeleton, edit: Edit, marks: Iterable[np.ndarray] = ()) -> None:
        """`marks` are (n, 2) pixels to ring as well."""
        layer, step = self._layer(skeleton), skeleton.step
        picture = np.zeros(skeleton.mask.shape, np.uint8)
        cells = np.column_stack([edit.rows // step, edit.cols // step])
        ringed = np.vstack([cells, *(np.rint(mark).astype(int) // step for mark in marks)])
        ringed = ringed[((ringed >= 0) & (ringed < picture.shape)).all(axis=1)]
        if len(ringed):
            picture[tuple(ringed.T)] = RING
            box = box_around(ringed, 3, picture.shape)
            outer = cv2.dilate(picture[box], np.ones((7, 7), np.uint8))
            inner = cv2.dilate(picture[box], np.ones((5, 5), np.uint8))
            picture[box] = outer - inner
            picture[tuple(cells.T)] = np.where(edit.values, edit.values, REMOVED)
        self._put(layer, picture)

    def clear(self) -> None:
        document = self.workspace.current
        layer = document.layers.derived.get(PREVIEW) if document else None
        if layer is not None:
            self._put(layer, np.zeros_like(layer.data))

    def _put(self, layer: Labels, picture: np.ndarray) -> None:
        if not np.array_equal(layer.data, picture):
            layer.data[:] = picture
            layer.refresh(thumbnail=False, extent=False, highlight=False)

    def _layer(self, skeleton: Skeleton) -> Labels:
        document = self.workspace.current
        assert document is not None
        layer = document.layers.derived.get(PREVIEW)
        if layer is None or self._grid != (document.labels.shape, skeleton.step):
            self._grid, self._palette = (document.labels.shape, skeleton.step), None
            place = document.layers.placement((skeleton.step - 1) / 2, skeleton.step)
            made = Labels(np.zeros(skeleton.mask.shape, np.uint8), name=PREVIEW, opacity=1, **place)
            self.workspace.canvas.show_derived(document, made, "above labels")
            layer = document.layers.derived[PREVIEW]
            layer.editable = False
        if self._palette is not self.hand.palette:
            self._palette = self.hand.palette
            layer.colormap = label_colormap(self._palette | COLOURS)
        return layer

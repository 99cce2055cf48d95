"""A layer that shows what a click would change, ringed in white."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from napari.layers import Labels
from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.editing.edit import Edit
from napari_retina.editing.regions import spread
from napari_retina.gui.workspace.beyond_view import BeyondView
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.hand import Hand
from napari_retina.gui.workspace.layers import PREVIEW, outlines
from napari_retina.gui.workspace.palettes import Palette, label_colormap
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.vessels.classes import BACKGROUND, UNKNOWN
from napari_retina.vessels.skeleton import Box, Skeleton, bounding_box, box_corner, grown

# The preview's layer has these two values besides the classes.
REMOVED = 5
RING = 6
COLOURS = {REMOVED: "#303030", RING: "#ffffff", UNKNOWN: "#b0b0b0"}
RING_DISTANCE = 3  # cells
LINGER_MILLISECONDS = 2500  # The signs of a change that went beyond the view stay this long.
NO_POINTS = np.empty((0, 2))


class _Content(NamedTuple):
    skeleton: Skeleton
    edit: Edit
    marks: np.ndarray
    line: np.ndarray


class Preview(QObject):
    """The edit is drawn pixel for pixel, and its ring on the skeleton's coarser grid."""

    changed = Signal()

    def __init__(self, workspace: Workspace, hand: Hand) -> None:
        super().__init__()
        self.workspace = workspace
        self.hand = hand
        self.is_held = False  # While a review item holds it, hovering does not replace it.
        self.beyond_view = BeyondView(workspace)
        self._content: _Content | None = None
        self._made: Edit | None = None  # This was just applied, and went beyond the view.
        self._drawn: tuple[Labels, Box] | None = None
        self._palette: Palette | None = None
        self._lingering = QTimer(self.beyond_view.signs[0])  # It must not outlive the window.
        self._lingering.setSingleShot(True)
        self._lingering.timeout.connect(self._forget_made)
        workspace.switched.connect(self._on_switched)
        workspace.labels_changed.connect(self._start_afresh)
        hand.view_changed.connect(self._draw)
        viewer = workspace.canvas.viewer
        camera = viewer.scene.camera
        for event in (camera.events.center, camera.events.zoom, viewer.canvas.events.size):
            event.connect(self._point_beyond_view)

    @property
    def edit(self) -> Edit | None:
        """The edit that is on show."""
        return self._content.edit if self._content else None

    def release(self) -> None:
        self.is_held = False
        self.clear()

    def show(
        self,
        skeleton: Skeleton,
        edit: Edit,
        marks: Iterable[np.ndarray] = (),
        line: np.ndarray = NO_POINTS,
    ) -> None:
        """Draw an edit with a ring around it.

        Each of `marks` is (n, 2) more pixels to ring, and `line` is (n, 2) pixels to draw in white.
        """
        self._content = _Content(skeleton, edit, np.vstack([NO_POINTS, *marks]), line)
        self._draw()

    def clear(self) -> None:
        self._content = None
        self._draw()

    def report(self, edit: Edit) -> None:
        """Tell the user what an edit has just changed, above all where they cannot see it."""
        message = f"Changed {len(edit):,} pixels."
        share = self.beyond_view.share(edit)
        if share:
            message += f" The change went beyond the view ({max(share, 0.01):.0%} of it)."
            message += " Zoom out to check it; Ctrl+Z takes it back."
            self._made = edit
            self._lingering.start(LINGER_MILLISECONDS)
            self._point_beyond_view()
        self.workspace.say(message)

    def _on_switched(self) -> None:
        self._start_afresh()
        document = self.workspace.current
        if document and PREVIEW in document.layers.derived:
            # At the last photograph's size, the layer would mislead napari's own Reset view.
            self._layer(document)

    def _start_afresh(self) -> None:
        self._made = None
        self.release()

    def _forget_made(self) -> None:
        self._made = None
        self._point_beyond_view()

    def _point_beyond_view(self) -> None:
        if self._made:
            self.beyond_view.point_out(self._made, "Changed beyond the view")
        else:
            self.beyond_view.point_out(self.edit or Edit(), "Reaches beyond the view")

    def _draw(self) -> None:
        touched = set()
        if self._drawn:
            layer, box = self._drawn
            layer.data[box] = 0
            touched.add(layer)
            self._drawn = None
        document = self.workspace.current
        if self._content and document:
            layer = self._layer(document)
            contour = document.layers.labels.contour
            magnification = self.workspace.canvas.magnification(document)
            drawing = _picture(self._content, document.labels, contour, magnification)
            if drawing:
                box, picture = drawing
                layer.data[box] = picture
                touched.add(layer)
                self._drawn = layer, box
        for layer in touched:
            layer.refresh(thumbnail=False, extent=False, highlight=False)
        self._point_beyond_view()
        self.changed.emit()

    def _layer(self, document: Document) -> Labels:
        """Return the preview's layer, which is made again for a photograph of another size."""
        layer = document.layers.derived.get(PREVIEW)
        if layer is None or layer.data.shape != document.labels.shape:
            self._palette = None
            blank = np.zeros(document.labels.shape, np.uint8)
            new_layer = Labels(blank, name=PREVIEW, opacity=1, **document.layers.placement())
            self.workspace.canvas.show_derived(document, new_layer, "above labels")
            layer = document.layers.derived[PREVIEW]
            layer.editable = False
        if self._palette is not self.hand.palette:
            self._palette = self.hand.palette
            layer.colormap = label_colormap(self._palette | COLOURS)
        return layer


def _picture(
    content: _Content, labels: np.ndarray, contour: int, magnification: float
) -> tuple[Box, np.ndarray] | None:
    """Return the box of pixels that the preview takes, and its values there."""
    skeleton, edit, step = content.skeleton, content.edit, content.skeleton.step
    is_edited = np.zeros(skeleton.mask.shape, bool)
    is_edited[edit.rows // step, edit.cols // step] = True
    is_marked, is_line = _cells_at(skeleton, content.marks), _cells_at(skeleton, content.line)
    found = bounding_box(is_edited | is_marked | is_line)
    if found is None:
        return None
    cells = grown(found, RING_DISTANCE, skeleton.mask.shape)

    # The ring is the difference between two dilations. It stays off the vessels, or a change of
    # width would be ringed on the inside too.
    is_ringed = is_edited[cells] | is_marked[cells]
    is_ring = spread(is_ringed, RING_DISTANCE) & ~spread(is_ringed, RING_DISTANCE - 1)
    is_ring &= ~skeleton.mask[cells] | spread(is_marked[cells], RING_DISTANCE)
    # Whole sides of a region would vanish if its line were thinner than a pixel of the screen.
    cells_to_a_screen_pixel = 1 / (magnification * step)
    widening = min(math.ceil((cells_to_a_screen_pixel - 1) / 2), RING_DISTANCE)
    ring = (is_ring | spread(is_line[cells], widening)) * np.uint8(RING)

    rows, cols = (slice(side.start * step, side.stop * step) for side in cells)
    box = rows, cols
    before = labels[box]
    picture = cv2.resize(ring, None, fx=step, fy=step, interpolation=cv2.INTER_NEAREST)
    picture = picture[: before.shape[0], : before.shape[1]]
    top, left = box_corner(box)
    pixels, values = (edit.rows - top, edit.cols - left), edit.values
    if contour:
        # Among outlines, the preview shows how the outlines would change.
        after = before.copy()
        after[pixels] = values
        after = outlines(after, contour)
        changed = np.flatnonzero(after != outlines(before, contour))
        pixels, values = np.divmod(changed, after.shape[1]), after.ravel()[changed]
    picture[pixels] = np.where(values == BACKGROUND, REMOVED, values)
    return box, picture


def _cells_at(skeleton: Skeleton, points: np.ndarray) -> np.ndarray:
    """Return the mask of the cells that hold (n, 2) points, which may lie outside the grid."""
    cells = np.rint(points).astype(int) // skeleton.step
    rows, cols = cells[((cells >= 0) & (cells < skeleton.mask.shape)).all(axis=1)].T
    mask = np.zeros(skeleton.mask.shape, bool)
    mask[rows, cols] = True
    return mask

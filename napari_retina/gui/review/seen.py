"""Following where the user has looked, and shading the rest. None of it is a decision."""

import numpy as np
from napari.layers import Labels
from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.editing.scene import Scene
from napari_retina.gui.review.coverage import Coverage
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.layers import SHADE
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.gui.workspace.palettes import label_colormap

SHADE_OPACITY = 0.6
# With the field this many screen pixels wide, the thinnest vessels are about three.
CLOSE_ENOUGH = 1500
GLANCE_MILLISECONDS = 500  # A view that is left sooner was only passed on the way.


class Seen(QObject):
    changed = Signal()

    def __init__(self, live: LiveScene) -> None:
        super().__init__()
        self.workspace, self.canvas = live.workspace, live.workspace.canvas
        self.coverage: Coverage | None = None  # This is None until the field of view is known.
        self.is_shaded = False
        self._diameter = 0.0
        self._by_photograph: dict[str, Coverage] = {}
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.note_view)
        camera = self.canvas.viewer.scene.camera
        camera.events.center.connect(self._wait_for_a_glance)
        camera.events.zoom.connect(self._wait_for_a_glance)
        self.workspace.switched.connect(self._on_switched)
        self.workspace.settings.events.review_job.connect(self._show, max_args=0)
        live.rebuilt.connect(self._use_field)

    @property
    def has_unseen(self) -> bool:
        return self.coverage is not None and bool(self.coverage.unseen.any())

    def shade(self, is_wanted: bool) -> None:
        self.is_shaded = is_wanted
        self._show()

    def go_to_unseen(self) -> None:
        document = self.workspace.require_document()
        assert self.coverage is not None
        view_size = np.multiply(self.canvas.viewer.canvas.size, self._diameter / CLOSE_ENOUGH)
        centre = self.coverage.next_view(view_size)
        self.canvas.look_at(document, centre[None], view_size.min())
        self.note_view()

    def note_view(self) -> None:
        """Count what is on screen as seen, if it is close enough and its labels show."""
        document, viewer = self.workspace.current, self.canvas.viewer
        if document is None or self.coverage is None:
            return
        if viewer.dims.ndisplay != 2 or not document.layers.labels.visible:
            return
        if round(self.canvas.magnification(document) * self._diameter) < CLOSE_ENOUGH:
            return
        in_view = self.canvas.on_screen(document, self.coverage.centres.reshape(-1, 2))
        is_on_screen = (abs(in_view) <= 1).all(axis=1).reshape(self.coverage.unseen.shape)
        if self.coverage.unseen[is_on_screen].any():
            self.coverage.unseen[is_on_screen] = False
            self._show()

    def _wait_for_a_glance(self) -> None:
        self._timer.start(GLANCE_MILLISECONDS)

    def _on_switched(self) -> None:
        self.coverage = None
        self._show()

    def _use_field(self, scene: Scene | None) -> None:
        document = self.workspace.current
        if scene is None or document is None or not document.has_labels:
            return
        field = scene.evidence.frame.field
        self._diameter = field.diameter
        self._wait_for_a_glance()
        if self.coverage is None:
            key = document.analysis.photograph.key
            self.coverage = self._by_photograph.setdefault(key, Coverage(field))
            self._show()

    def _show(self) -> None:
        document, coverage = self.workspace.current, self.coverage
        is_wanted = self.is_shaded and self.workspace.settings.review_job == "labelling"
        if document and coverage and is_wanted:
            self._draw(document, coverage.unseen, coverage.cell_size)
        elif document and SHADE in document.layers.derived:
            # One clear pixel has no say in how napari fits the next photograph into the view.
            self._draw(document, np.zeros((1, 1), bool), np.ones(2))
        self.changed.emit()

    def _draw(self, document: Document, unseen: np.ndarray, cell_size: np.ndarray) -> None:
        layer = Labels(
            unseen.astype(np.uint8),
            name=SHADE,
            colormap=label_colormap({1: "black"}),
            opacity=SHADE_OPACITY,
            **document.layers.placement((cell_size - 1) / 2, cell_size),
        )
        self.canvas.show_derived(document, layer, "above labels")
        document.layers.derived[SHADE].editable = False

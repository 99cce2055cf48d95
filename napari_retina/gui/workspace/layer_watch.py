"""Keeping the workspace in step with what the user does to layers in napari's own controls."""

from typing import Any

from qtpy.QtCore import QObject, QTimer

from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.layers import is_photograph
from napari_retina.gui.workspace.opener import Opener
from napari_retina.gui.workspace.workspace import Workspace


class LayerWatch(QObject):
    def __init__(self, workspace: Workspace, opener: Opener) -> None:
        super().__init__()
        self.workspace, self.opener, self.layers = workspace, opener, workspace.canvas.layers
        self.takes_new_layers = False  # With the panel closed, new layers are not our business.
        self.layers.events.inserted.connect(self._on_inserted)
        self.layers.events.removing.connect(self._on_removing)
        self.layers.events.removed.connect(self._on_removed)
        self.layers.selection.events.active.connect(self._follow_selection_soon)
        workspace.added.connect(self._watch)
        workspace.canvas.viewer.dims.events.ndisplay.connect(self._on_view_changed)

    def start(self) -> None:
        """Take new photographs from now on, and one that is there already."""
        self.takes_new_layers = True
        candidates = filter(is_photograph, [*self.layers.selection, *reversed(self.layers)])
        layer = next(candidates, None)
        if self.workspace.current is None and layer is not None:
            with self.workspace.reporting():
                self.opener.use_layer(layer)

    def _on_inserted(self, event: Any) -> None:
        if self.takes_new_layers and is_photograph(event.value):
            with self.workspace.reporting():
                self.opener.use_layer(event.value)

    def _on_view_changed(self, event: Any) -> None:
        self.workspace.say("The tools work in 2D. Ctrl+Y goes back." if event.value == 3 else "")

    def _watch(self, document: Document) -> None:
        events = document.layers.image.events
        events.data.connect(self._on_photograph_replaced)
        for transform in ("scale", "translate", "rotate", "shear", "affine"):
            events[transform].connect(self._on_photograph_moved)

    def _on_removing(self, event: Any) -> None:
        if self.workspace.document_of(self.layers[event.index]):
            self.workspace.flush()

    def _on_removed(self, event: Any) -> None:
        document = self.workspace.document_of(event.value)
        if document is None:
            return
        ours = document.layers
        ours.derived = {name: one for name, one in ours.derived.items() if one is not event.value}
        if event.value is ours.image:
            self.workspace.release(document)
            # The others go later, as napari may be part way through removing them too.
            QTimer.singleShot(0, lambda: self.workspace.canvas.remove(ours.all()))
        self._follow_selection_soon()

    def _follow_selection_soon(self) -> None:
        QTimer.singleShot(0, self._follow_selection)  # By then napari has finished changing it.

    def _follow_selection(self) -> None:
        """The current photograph is the one whose layer is active, as that gets keys and clicks."""
        workspace, selection = self.workspace, self.layers.selection
        if selection:
            workspace.follow(selection.active)
        elif workspace.documents:
            selection.active = (workspace.current or workspace.documents[-1]).layers.image

    def _on_photograph_moved(self, event: Any) -> None:
        document = self.workspace.document_of(event.source)
        if document:
            document.layers.labels.affine = document.layers.placement()["affine"]
            self.workspace.canvas.remove(list(document.layers.derived.values()))

    def _on_photograph_replaced(self, event: Any) -> None:
        document = self.workspace.document_of(event.source)
        if document:
            self.workspace.release(document)
            self.workspace.canvas.remove(document.layers.all()[1:])
            if is_photograph(event.source):
                with self.workspace.reporting():
                    self.opener.use_layer(event.source)

"""Each model's labels of the current photograph as a layer, of which one shows at a time."""

from functools import partial

import numpy as np
from napari.layers import Labels
from qtpy.QtCore import QObject, Signal

from napari_retina.errors import naming
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.hand import Hand
from napari_retina.gui.workspace.layers import LABEL_OPACITY
from napari_retina.gui.workspace.palettes import label_colormap
from napari_retina.inspection.mistakes import MISTAKE_NAMES, mistake_map
from napari_retina.progress import Progress
from napari_retina.project.model_comparison import analysis_by
from napari_retina.vessels.classes import CLASS_NAMES

DIFFERENCES = "model: differences"


def layer_name(title: str) -> str:
    return f"model: {title}"


class ModelLayers(QObject):
    """The layers cannot be edited, and the user's own labels come back with any tool or edit."""

    changed = Signal()

    def __init__(self, hand: Hand) -> None:
        super().__init__()
        self.hand, self.workspace = hand, hand.workspace
        self.task = self.workspace.new_task()
        self.shown: str | None = None  # This is a model's title, or None for the user's labels.
        self.shows_differences = False
        self.labels: dict[str, np.ndarray] = {}  # These go by the model's title.
        self._document: Document | None = None
        self.workspace.switched.connect(self.clear)
        self.workspace.labels_changed.connect(self._show_own_labels)
        self.workspace.canvas.layer_added.connect(self._give_way_to_own_labels)

    def make(self, titles: dict[str, str]) -> None:
        """Segment the photograph with each model, and then show the first."""
        document = self.workspace.require_document()
        lookup, settings = document.lookup, self.workspace.settings
        flips, device = settings.flips, settings.device

        def segment(progress: Progress) -> dict[str, np.ndarray]:
            labels = {}
            for index, (model, title) in enumerate(titles.items()):

                def report(share: float, finished: int = index) -> None:
                    progress((finished + share) / len(titles))

                with naming(title):
                    analysis = analysis_by(model, lookup, flips, device)
                    labels[title] = analysis.result("prediction", report).labels
            return labels

        self.task.start(segment, partial(self._arrive, document))

    def show(self, title: str | None) -> None:
        """Show one model's layer in place of the user's labels, or with None show those again."""
        document, canvas = self._document, self.workspace.canvas
        if document is None:
            return
        if title is not None:
            self.hand.put_down(self.hand.tool)  # A click must not change labels that are hidden.
        self.shown = title
        visible = None if title is None else layer_name(title)
        if title is not None and self.shows_differences and document.has_labels:
            differences = mistake_map(self.labels[title], document.labels)
            layer = document.layers.difference_layer(DIFFERENCES, differences, MISTAKE_NAMES)
            canvas.show_derived(document, layer, "below labels")
            visible = DIFFERENCES
        elif title is not None and visible not in document.layers.derived:
            self._add_layer(document, title)  # The user has deleted it.
        for name in self._layer_names():
            if name in document.layers.derived:
                document.layers.derived[name].visible = name == visible
        document.layers.labels.visible = title is None
        self.changed.emit()

    def show_differences(self, wanted: bool) -> None:
        self.shows_differences = wanted
        self.show(self.shown)

    def clear(self) -> None:
        """Remove the layers."""
        document = self._document
        if document is None:
            return
        if document is self.workspace.current:
            self.show(None)
        derived = document.layers.derived
        layers = [derived.pop(name) for name in self._layer_names() if name in derived]
        self.workspace.canvas.remove_soon(layers)
        self._document, self.labels, self.shown = None, {}, None
        self.changed.emit()

    def _arrive(self, document: Document, labels: dict[str, np.ndarray]) -> None:
        self._document = document
        self.labels |= labels
        for title in labels:
            self._add_layer(document, title)
        self.show(next(iter(labels)))

    def _add_layer(self, document: Document, title: str) -> None:
        layer = Labels(
            self.labels[title].copy(),
            name=layer_name(title),
            colormap=label_colormap(self.hand.palette),
            features={"class": CLASS_NAMES},
            opacity=LABEL_OPACITY,
            **document.layers.placement(),
        )
        layer.editable = False
        self.workspace.canvas.show_derived(document, layer, "below labels")

    def _layer_names(self) -> list[str]:
        return [DIFFERENCES, *map(layer_name, self.labels)]

    def _show_own_labels(self) -> None:
        if self.shown is not None and self._document is self.workspace.current:
            self.show(None)

    def _give_way_to_own_labels(self, layer: object) -> None:
        """Taking up a tool shows the user's labels, and a model's would then show through."""
        if self._document and layer is self._document.layers.labels:
            self._show_own_labels()

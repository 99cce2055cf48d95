"""Layers that help to judge the current photograph, computed off the GUI thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Image
from qtpy.QtCore import QObject, Signal

from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.layers import ENHANCED
from napari_retina.gui.workspace.model_choice import ModelChoice
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.imaging.orientation import OrientationResponses
from napari_retina.inspection.enhance import ENHANCEMENTS
from napari_retina.inspection.mistakes import MISTAKE_NAMES, mistake_map
from napari_retina.inspection.orientation import orientation_responses
from napari_retina.inspection.skeletons import FrameMaps, centreline_cost_map, soft_skeletons
from napari_retina.io.labels import read_labels
from napari_retina.models.card import read_card
from napari_retina.models.catalog import model_path
from napari_retina.vessels.classes import check_labels
from napari_retina.vessels.scores import Scores, score


class Inspector(QObject):
    scored = Signal(dict)

    def __init__(self, workspace: Workspace, models: ModelChoice) -> None:
        super().__init__()
        self.workspace, self.models = workspace, models
        self.task = workspace.new_task()
        self._enhancement: tuple[str, dict[str, float]] = ("vessels", {})
        self._stays_enhanced = False  # This holds from one photograph to the next.
        workspace.switched.connect(self._on_switched)

    def enhance(self, method: str, **settings: float) -> None:
        document = self.workspace.require_document()
        self._enhancement, self._stays_enhanced = (method, settings), True

        def show(view: np.ndarray) -> None:
            self._hide_enhanced(document)
            name, place = f"{ENHANCED}: {method}", document.layers.placement()
            layer = partial(Image, view, rgb=True, name=name, **place)
            self.workspace.canvas.show_soon(
                document, [layer], "photograph", lambda: self._stays_enhanced
            )

        self._start(partial(ENHANCEMENTS[method], document.photograph, **settings), show)

    def flip(self) -> None:
        """Flip between the original and the last enhancement, which is made if need be."""
        document, (method, settings) = self.workspace.require_document(), self._enhancement
        self._stays_enhanced = not self._hide_enhanced(document)
        if not self._stays_enhanced:
            return
        layer = document.layers.derived.get(f"{ENHANCED}: {method}")
        if layer is not None:
            layer.visible = True
        else:
            self.enhance(method, **settings)

    def orientations(self, learned: bool, size: int) -> None:
        document, model = self.workspace.require_document(), None
        if learned:
            chosen = self.models.in_use
            is_avtoponet = read_card(model_path(chosen)).design.architecture == "avtoponet"
            model = chosen if is_avtoponet else "avtoponet"

        def compute() -> tuple[OrientationResponses, np.ndarray]:
            responses = orientation_responses(document.photograph, size, model)
            return responses, responses.picture()

        def show(result: tuple[OrientationResponses, np.ndarray]) -> None:
            responses, picture = result
            place = document.layers.placement_of(responses.frame)
            hues = partial(Image, picture, rgb=True, name="orientation as hue", **place)
            stack = partial(
                Image,
                responses.stack,
                name="orientation responses",
                contrast_limits=(0, np.percentile(responses.stack[:, ::8, ::8], 99.9) + 1e-6),
                axis_labels=(
                    f"angle ×{responses.angles[1]:.0f}°",
                    *document.layers.image.axis_labels,
                ),
                **(place | {"units": ("pixel", *place["units"])}),
            )
            self.workspace.canvas.show_soon(document, [hues, stack], "above labels")

        self._start(compute, show)

    def skeletons(self, from_probabilities: bool, k: int) -> None:
        document = self.workspace.require_labels()
        source = document.prediction if from_probabilities else document.labels
        if source is None:
            raise RetinaError("There are no probabilities yet. Click Segment.")
        work = partial(soft_skeletons, document.photograph, source, k)
        self._start(work, partial(self._show_maps, document, "skeleton"))

    def cost_map(self) -> None:
        document = self.workspace.require_labels()
        work = partial(centreline_cost_map, document.photograph, document.labels)
        self._start(work, partial(self._show_maps, document, "centreline cost"))

    def compare(self, reference_file: Path) -> None:
        document = self.workspace.require_labels()
        labels = document.labels

        def compute() -> tuple[np.ndarray, Scores]:
            with naming(reference_file.name):
                reference = check_labels(read_labels(reference_file), labels.shape)
            return mistake_map(labels, reference), score(labels, reference)

        def show(result: tuple[np.ndarray, Scores]) -> None:
            layer = document.layers.difference_layer("mistakes", result[0], MISTAKE_NAMES)
            self.workspace.canvas.show_derived(document, layer, "above labels")
            self.scored.emit(result[1])

        self._start(compute, show)

    def _on_switched(self) -> None:
        if self._stays_enhanced and self.workspace.current:
            method, settings = self._enhancement
            self.enhance(method, **settings)

    def _start(self, work: Callable[[], Any], show: Callable[[Any], None]) -> None:
        def finish(result: Any) -> None:
            show(result)
            self.workspace.say("")

        self.workspace.say("Working…")
        self.task.start(lambda _: work(), finish)

    def _show_maps(self, document: Document, title: str, result: FrameMaps) -> None:
        layers = document.layers.map_layers(title, result.maps, result.frame)
        self.workspace.canvas.show_soon(document, layers, "above labels")

    def _hide_enhanced(self, document: Document) -> bool:
        """Return whether any was showing."""
        derived = document.layers.derived
        shown = [derived[n] for n in derived if n.startswith(ENHANCED) and derived[n].visible]
        for layer in shown:
            layer.visible = False
        return bool(shown)

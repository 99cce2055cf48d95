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
    """Makes the layers that the Inspect tab offers."""

    scored = Signal(dict)

    def __init__(self, workspace: Workspace, models: ModelChoice) -> None:
        super().__init__()
        self.workspace = workspace
        self.models = models
        self.task = workspace.new_task()
        self._last_method = "vessels"
        self._last_settings: dict[str, float] = {}
        self._stays_enhanced = False  # This holds from one photograph to the next.
        workspace.switched.connect(self._on_switched)

    def enhance(self, method: str, **settings: float) -> None:
        document = self.workspace.require_document()
        self._last_method = method
        self._last_settings = settings
        self._stays_enhanced = True

        def show(view: np.ndarray) -> None:
            self._hide_enhanced(document)
            placement = document.layers.placement()
            make_layer = partial(Image, view, rgb=True, name=f"{ENHANCED}: {method}", **placement)
            self.workspace.canvas.show_soon(
                document, [make_layer], "photograph", is_wanted=lambda: self._stays_enhanced
            )

        self._start(partial(ENHANCEMENTS[method], document.photograph, **settings), show)

    def flip(self) -> None:
        """Flip between the original and the last enhancement, which is made if need be."""
        document = self.workspace.require_document()
        was_enhanced = self._hide_enhanced(document)
        self._stays_enhanced = not was_enhanced
        if was_enhanced:
            return
        layer = document.layers.derived.get(f"{ENHANCED}: {self._last_method}")
        if layer is not None:
            layer.visible = True
        else:
            self.enhance(self._last_method, **self._last_settings)

    def orientations(self, learned: bool, size: int) -> None:
        document = self.workspace.require_document()
        model = None
        if learned:
            chosen = self.models.in_use
            is_avtoponet = read_card(model_path(chosen)).design.architecture == "avtoponet"
            model = chosen if is_avtoponet else "avtoponet"

        def compute() -> tuple[OrientationResponses, np.ndarray]:
            responses = orientation_responses(document.photograph, size, model)
            return responses, responses.picture()

        def show(result: tuple[OrientationResponses, np.ndarray]) -> None:
            responses, picture = result
            placement = document.layers.placement_of(responses.frame)
            make_hues = partial(Image, picture, rgb=True, name="orientation as hue", **placement)

            # The stack has one more axis than the photograph, for the angle.
            angle_axis = f"angle ×{responses.angles[1]:.0f}°"
            stack_placement = placement | {"units": ("pixel", *placement["units"])}
            sample = responses.stack[:, ::8, ::8]
            upper_limit = np.percentile(sample, 99.9) + 1e-6  # The two limits must differ.
            make_stack = partial(
                Image,
                responses.stack,
                name="orientation responses",
                contrast_limits=(0, upper_limit),
                axis_labels=(angle_axis, *document.layers.image.axis_labels),
                **stack_placement,
            )
            self.workspace.canvas.show_soon(document, [make_hues, make_stack], "above labels")

        self._start(compute, show)

    def skeletons(self, from_probabilities: bool, k: int) -> None:
        document = self.workspace.require_labels()
        source = document.prediction if from_probabilities else document.labels
        if source is None:
            raise RetinaError("There are no probabilities yet. Click Segment.")
        compute = partial(soft_skeletons, document.photograph, source, k)
        self._start(compute, partial(self._show_maps, document, "skeleton"))

    def cost_map(self) -> None:
        document = self.workspace.require_labels()
        compute = partial(centreline_cost_map, document.photograph, document.labels)
        self._start(compute, partial(self._show_maps, document, "centreline cost"))

    def compare(self, reference_file: Path) -> None:
        document = self.workspace.require_labels()
        labels = document.labels

        def compute() -> tuple[np.ndarray, Scores]:
            with naming(reference_file.name):
                reference = check_labels(read_labels(reference_file), labels.shape)
            return mistake_map(labels, reference), score(labels, reference)

        def show(result: tuple[np.ndarray, Scores]) -> None:
            mistakes, scores = result
            layer = document.layers.difference_layer("mistakes", mistakes, MISTAKE_NAMES)
            self.workspace.canvas.show_derived(document, layer, "above labels")
            self.scored.emit(scores)

        self._start(compute, show)

    def _on_switched(self) -> None:
        if self._stays_enhanced and self.workspace.current:
            self.enhance(self._last_method, **self._last_settings)

    def _start(self, compute: Callable[[], Any], show: Callable[[Any], None]) -> None:
        def finish(result: Any) -> None:
            show(result)
            self.workspace.say("")

        self.workspace.say("Working…")
        self.task.start(lambda _: compute(), finish)

    def _show_maps(self, document: Document, title: str, result: FrameMaps) -> None:
        layers = document.layers.map_layers(title, result.maps, result.frame)
        self.workspace.canvas.show_soon(document, layers, "above labels")

    def _hide_enhanced(self, document: Document) -> bool:
        """Hide the enhanced views, and return whether any was showing."""
        was_showing = False
        for name, layer in list(document.layers.derived.items()):
            if name.startswith(ENHANCED) and layer.visible:
                layer.visible = False
                was_showing = True
        return was_showing

"""The layers that show the disc, the zones and the cross-sections."""

import numpy as np
from napari.layers import Vectors
from napari.utils.colormaps.standardize_color import transform_color
from qtpy.QtCore import QObject

from napari_retina.gui.measure.measurer import Measurer
from napari_retina.gui.workspace.layers import SECTIONS, ZONES
from napari_retina.measures import display
from napari_retina.vessels.landmarks import Landmarks

# These are shares of the field's diameter.
LINE_WIDTHS = {ZONES: 1 / 350, SECTIONS: 1 / 1300}
CONTEXT = 0.12  # This much retina is shown around a segment.


class MeasureOverlay(QObject):
    def __init__(self, measurer: Measurer) -> None:
        super().__init__()
        self.measurer, self.workspace = measurer, measurer.workspace
        self.canvas = self.workspace.canvas
        measurer.measured.connect(self.refresh)
        self.canvas.viewer.dims.events.ndisplay.connect(self.refresh)

    def refresh(self) -> None:
        result = self.measurer.result
        self.show_landmarks(result.landmarks if result else Landmarks())
        self._draw(SECTIONS, display.section_lines(result) if result else {})

    def show_landmarks(self, landmarks: Landmarks) -> None:
        result = self.measurer.result
        self._draw(ZONES, display.landmark_lines(landmarks, result.diameter) if result else {})

    def go_to_segment(self, index: int) -> None:
        result = self.measurer.require_result()
        self.look_at(display.segment_points(result, index))
        self.highlight(display.segment_outline(result, index))

    def look_at(self, points: np.ndarray) -> None:
        document, result = self.workspace.require_document(), self.measurer.require_result()
        self.canvas.look_at(document, points, CONTEXT * result.diameter)

    def highlight(self, lines: np.ndarray) -> None:
        if self.measurer.result:
            self._draw(SECTIONS, display.section_lines(self.measurer.result) | {"chosen": lines})

    def _draw(self, name: str, lines: display.Lines) -> None:
        document, result = self.workspace.current, self.measurer.result
        if document is None:
            return
        if self.canvas.viewer.dims.ndisplay == 3:  # There, napari cannot draw an empty one.
            for other in self.workspace.documents:
                self.canvas.remove_derived(other, name)
            return
        layer = document.layers.derived.get(name)
        if not lines or result is None:
            if layer is not None and len(layer.data):
                layer.data = np.empty((0, 2, 2))
            return
        ends = np.vstack(list(lines.values()))
        colours = transform_color([display.COLOURS[kind] for kind in lines])
        colours = np.repeat(colours, [len(part) for part in lines.values()], axis=0)
        # A line beyond the photograph would make napari zoom out.
        shown = ((ends >= 0) & (ends < document.labels.shape)).all(axis=(1, 2))
        ends[:, 1] -= ends[:, 0]  # A vector is its start and its span.
        if layer is None:
            placement = document.layers.placement()
            layer = Vectors(ndim=2, name=name, vector_style="line", opacity=1, **placement)
            self.canvas.show_derived(document, layer, "above labels")
        layer.data = ends[shown]
        layer.edge_width = LINE_WIDTHS[name] * result.diameter
        if shown.any():
            layer.edge_color = colours[shown]

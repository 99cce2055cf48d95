"""The layers that show the disc, the zones and the cross-sections."""

import numpy as np
from qtpy.QtCore import QObject

from napari_retina.gui.measure.measurer import Measurer
from napari_retina.gui.workspace.layers import SECTIONS, ZONES
from napari_retina.gui.workspace.lines import draw_lines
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
        result = self.measurer.result
        coloured = [(display.COLOURS[kind], part) for kind, part in lines.items()]
        width = LINE_WIDTHS[name] * result.diameter if result else 1
        draw_lines(self.workspace, name, coloured, width)

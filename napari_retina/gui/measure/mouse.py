"""The Measure tool: drag the disc, its rim or the fovea; click a vessel to leave it out."""

import math
from typing import Literal

import numpy as np

from napari_retina.editing.edit import Point
from napari_retina.gui.measure.landmarks import decide
from napari_retina.gui.measure.measurer import Measurer
from napari_retina.gui.measure.overlay import MeasureOverlay
from napari_retina.gui.workspace.mouse import Mouse, MouseHandler
from napari_retina.measures.display import FOVEA_MARK
from napari_retina.measures.leaving_out import toggled
from napari_retina.vessels.landmarks import Disc, Landmarks

RIM = 0.25  # A press within this share of the disc's radius from its edge resizes it.
SMALLEST_DISC, LARGEST_DISC = 0.01, 0.25  # These radii are shares of the field's diameter.

Handle = Literal["fovea", "disc", "rim"]


class MeasureMouse(MouseHandler):
    def __init__(self, mouse: Mouse, measurer: Measurer, overlay: MeasureOverlay) -> None:
        self.workspace, self.measurer, self.overlay = mouse.workspace, measurer, overlay
        self._handle: Handle | None = None
        self._landmarks, self._diameter = Landmarks(), 0.0
        self._shape = (0, 0)
        mouse.serve("measure", self)

    def press(self, point: Point) -> bool:
        document, result = self.workspace.current, self.measurer.result
        if document is None or result is None:
            return False
        self._landmarks = document.landmarks or Landmarks()  # The result may lag behind these.
        self._diameter, self._shape = result.diameter, document.labels.shape
        self._handle = self._handle_at(point)
        return self._handle is not None

    def drag(self, points: list[Point]) -> None:
        self.overlay.show_landmarks(self._landmarks.model_copy(update=self._moved(points)))

    def release(self, points: list[Point]) -> None:
        if len(set(points)) > 1:
            decide(self.workspace, **self._moved(points))

    def click(self, point: Point, with_shift: bool) -> None:
        if self.measurer.result is None:
            return
        before = self.workspace.require_document().decisions.left_out
        after = toggled(before, self.measurer.result, point, section_only=with_shift)
        decide(self.workspace, left_out=after)
        if after == before:
            self.workspace.say("No artery or vein here.")
        elif len(after) > len(before):
            self.workspace.say("Left out. Click it again to take it back in.")
        else:
            self.workspace.say("Taken back in.")

    def _handle_at(self, point: Point) -> Handle | None:
        disc, fovea = self._landmarks.disc, self._landmarks.fovea
        if fovea and math.dist(point, fovea) < 1.5 * FOVEA_MARK * self._diameter:
            return "fovea"
        radii = math.dist(point, disc.centre) / disc.radius if disc else math.inf
        if radii < 1 - RIM:
            return "disc"
        return "rim" if radii < 1 + RIM else None

    def _moved(self, points: list[Point]) -> dict[str, object]:
        """Give the landmark that a drag over these points changes."""
        end, disc = np.clip(points[-1], 0, self._shape), self._landmarks.disc
        if self._handle == "fovea" or disc is None:
            return {"fovea": _rounded(end)}
        if self._handle == "disc":
            centre = _rounded(np.add(disc.centre, end - points[0]))
            return {"disc": Disc(centre=centre, radius=disc.radius)}
        share = np.clip(math.dist(end, disc.centre) / self._diameter, SMALLEST_DISC, LARGEST_DISC)
        return {"disc": Disc(centre=disc.centre, radius=round(share * self._diameter, 1))}


def _rounded(point: np.ndarray) -> Point:
    row, col = point.round(1).tolist()
    return row, col

"""The mean cross-section of one trunk, with two edges that the user can drag."""

import numpy as np
from qtpy.QtCore import QPointF, Qt, Signal
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_retina.measures.trunk_widths import Profile

HEIGHT = 84
MARGIN = 6
GRAB_PIXELS = 12
# An edge stays this many of the photograph's pixels to its side of the centreline, because a
# trunk takes only edges that it runs between.
CLEARANCE = 0.5
CURVE_COLOUR, EDGE_COLOUR, BACKGROUND = "#7fe07f", "#ffffff", "#14161a"


class ProfilePlot(QWidget):
    edges_moved = Signal(float, float)  # It carries their offsets, once a drag has ended.

    def __init__(self) -> None:
        super().__init__()
        self.profile: Profile | None = None
        self.edges = [0.0, 0.0]
        self._dragged: int | None = None
        self.setFixedHeight(HEIGHT)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setToolTip("The brightness across the vessel. Drag a white line to move that edge.")

    def show_profile(self, profile: Profile | None) -> None:
        self.profile, self._dragged = profile, None
        if profile:
            self.edges = list(profile.edges)
        self.update()

    def x_of(self, offset: float) -> float:
        assert self.profile is not None
        first, last = self.profile.offsets[[0, -1]]
        return float(np.interp(offset, (first, last), (MARGIN, self.width() - MARGIN)))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), QColor(BACKGROUND))
        if self.profile is None:
            return
        values = self.profile.intensities
        heights = np.interp(values, (values.min(), values.max()), (HEIGHT - MARGIN, MARGIN))
        places = zip(map(self.x_of, self.profile.offsets), heights, strict=True)
        painter.setPen(QPen(QColor(CURVE_COLOUR), 1.5))
        painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in places]))
        painter.setPen(QPen(QColor(EDGE_COLOUR), 1.5))
        for x in map(self.x_of, self.edges):
            painter.drawLine(QPointF(x, 0), QPointF(x, HEIGHT))
        width = f"{self.edges[1] - self.edges[0]:.1f} px"
        painter.drawText(QPointF(MARGIN, HEIGHT - MARGIN), width)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and self.profile:
            distances = [abs(self.x_of(edge) - event.position().x()) for edge in self.edges]
            self._dragged = int(np.argmin(distances)) if min(distances) < GRAB_PIXELS else None

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is None or self.profile is None or self._dragged is None:
            return
        span = (MARGIN, self.width() - MARGIN)
        offset = float(np.interp(event.position().x(), span, self.profile.offsets[[0, -1]]))
        if self._dragged == 0:
            self.edges[0] = min(offset, -CLEARANCE)
        else:
            self.edges[1] = max(offset, CLEARANCE)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        was_dragged, self._dragged = self._dragged is not None, None
        if was_dragged and self.profile and tuple(self.edges) != self.profile.edges:
            self.edges_moved.emit(*self.edges)

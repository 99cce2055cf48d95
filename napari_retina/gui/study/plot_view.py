"""A histogram or a scatter plot of photographs, in which a click chooses one."""

import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt, Signal
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_retina.gui.study.table_view import FLAGGED_COLOUR
from napari_retina.study.plots import Plot

LEFT, TOP, RIGHT, BOTTOM = 46, 16, 8, 32
GRAB_PIXELS = 10
BACKGROUND, INK, GRID, PLAIN, CURRENT = "#14161a", "#c8ccd2", "#2c3038", "#5b9bd5", "#ffffff"
Align = Qt.AlignmentFlag


class PlotView(QWidget):
    chosen = Signal(int)  # It carries the number of a point.

    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.flagged = np.zeros(0, bool)
        self.current: int | None = None
        self.setMinimumSize(200, 100)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setToolTip("Click a point to open that photograph. Orange ones are flagged.")

    def show_plot(self, plot: Plot | None, flagged: np.ndarray | None = None) -> None:
        count = len(plot.points) if plot else 0
        self.plot, self.current = plot, None
        self.flagged = np.zeros(count, bool) if flagged is None else flagged
        self.update()

    def mark(self, point: int | None) -> None:
        self.current = point
        self.update()

    def places(self) -> np.ndarray:
        """Give each point's x and y on the widget."""
        assert self.plot is not None
        across, up = self.plot.shares().T
        return np.column_stack([self._x(across), self._y(up)])

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event is None or self.plot is None or not len(self.plot.points):
            return
        offsets = self.places() - (event.position().x(), event.position().y())
        if self.plot.bars:  # A click anywhere on a bar takes the nearest photograph under it.
            offsets[:, 1] = 0
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        bar_width = self._area().width() / len(self.plot.bars) if self.plot.bars else 0
        if distances.min() <= max(GRAB_PIXELS, bar_width):
            self.chosen.emit(int(distances.argmin()))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor(BACKGROUND))
        font = painter.font()
        font.setPixelSize(10)
        painter.setFont(font)
        if self.plot is not None:
            self._draw_axes(painter, self.plot)
            self._draw_bars_and_levels(painter, self.plot)
            self._draw_points(painter)

    def _area(self) -> QRectF:
        return QRectF(LEFT, TOP, self.width() - LEFT - RIGHT, self.height() - TOP - BOTTOM)

    def _x(self, share: np.ndarray | float) -> np.ndarray:
        return LEFT + np.multiply(share, self._area().width())

    def _y(self, share: np.ndarray | float) -> np.ndarray:
        return self._area().bottom() - np.multiply(share, self._area().height())

    def _draw_level(self, painter: QPainter, y: float, pen: QPen) -> None:
        painter.setPen(pen)
        painter.drawLine(QPointF(LEFT, y), QPointF(self._area().right(), y))

    def _draw_axes(self, painter: QPainter, plot: Plot) -> None:
        area = self._area()
        for share, text in plot.y.ticks():
            y = float(self._y(share))
            self._draw_level(painter, y, QPen(QColor(GRID)))
            painter.setPen(QColor(INK))
            box = QRectF(0, y - 8, LEFT - 4, 16)
            painter.drawText(box, Align.AlignRight | Align.AlignVCenter, text)
        painter.setPen(QColor(INK))
        for share, text in plot.x.ticks():
            box = QRectF(float(self._x(share)) - 30, area.bottom() + 5, 60, 12)
            painter.drawText(box, Align.AlignCenter, text)
        painter.drawText(
            QRectF(0, area.bottom() + 17, self.width(), 14), Align.AlignCenter, plot.x.title
        )
        painter.drawText(QPointF(4, 11), plot.y.title)

    def _draw_bars_and_levels(self, painter: QPainter, plot: Plot) -> None:
        for bar in plot.bars:
            left, right = self._x(plot.x.share([bar.left, bar.right]))
            top, ground = self._y(plot.y.share([bar.height, 0]))
            painter.fillRect(
                QRectF(left, top, right - left - 1, ground - top), QColor(PLAIN).darker(140)
            )
        for title, level in plot.levels.items():
            style = Qt.PenStyle.SolidLine if title == "bias" else Qt.PenStyle.DashLine
            y = float(self._y(plot.y.share(level)))
            self._draw_level(painter, y, QPen(QColor(INK), 1, style))
            painter.drawText(QRectF(0, y - 13, self._area().right(), 13), Align.AlignRight, title)

    def _draw_points(self, painter: QPainter) -> None:
        places = self.places()
        is_known = np.isfinite(places).all(axis=1)
        size = 5 if len(places) < 1000 else 3
        for colour, rows in ((PLAIN, ~self.flagged), (FLAGGED_COLOUR, self.flagged)):
            painter.setPen(QPen(QColor(colour), size))
            painter.drawPoints(
                QPolygonF([QPointF(*one) for one in places[rows & is_known].tolist()])
            )
        if self.current is not None and is_known[self.current]:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(CURRENT), 2))
            painter.drawEllipse(QPointF(*places[self.current]), 6, 6)

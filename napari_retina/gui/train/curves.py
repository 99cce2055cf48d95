"""A small live chart of a job's loss and validation score."""

from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_retina.jobs.folder import Status

COLOURS = {"loss": "#d55e00", "validation": "#3aa0e0"}


class Curves(QWidget):
    """Each curve has its own scale, whose ends its caption gives."""

    def __init__(self) -> None:
        super().__init__()
        self.points: dict[str, list[tuple[float, float]]] = {}
        self.setMinimumHeight(110)

    def show_history(self, history: list[Status]) -> None:
        self.points = {
            "loss": [(s.progress, s.loss) for s in history if s.loss is not None],
            "validation": [(s.progress, s.score) for s in history if s.score is not None],
        }
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = self.fontMetrics().height()
        chart = QRectF(self.rect()).adjusted(3, 2 * line + 4, -3, -3)
        painter.setPen(QColor("gray"))
        painter.drawRect(chart)
        for row, (name, points) in enumerate(self.points.items()):
            if not points:
                continue
            values = [value for _, value in points]
            low, high = min(values), max(values)
            painter.setPen(QPen(QColor(COLOURS[name]), 2))
            caption = f"{name} {values[-1]:.3f} (range {low:.3f} to {high:.3f})"
            painter.drawText(
                QRectF(3, row * line, self.width(), line), Qt.AlignmentFlag.AlignLeft, caption
            )
            curve = [
                chart.bottomLeft()
                + QPointF(
                    share * chart.width(), -chart.height() * (value - low) / (high - low or 1)
                )
                for share, value in points
            ]
            painter.drawPolyline(QPolygonF(curve))
            painter.drawEllipse(curve[-1], 2, 2)
        painter.end()

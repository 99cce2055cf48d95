"""A small live chart of a job's loss and validation score."""

from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_retina.jobs.folder import Status

COLOURS = {"loss": "#d55e00", "validation": "#3aa0e0"}


class Curves(QWidget):
    """A chart in which each curve has its own scale. Its caption gives the range."""

    def __init__(self) -> None:
        super().__init__()
        self.points: dict[str, list[tuple[float, float]]] = {}
        self.setMinimumHeight(110)

    def show_history(self, history: list[Status]) -> None:
        losses = [(status.progress, status.loss) for status in history if status.loss is not None]
        scores = [(status.progress, status.score) for status in history if status.score is not None]
        self.points = {"loss": losses, "validation": scores}
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line_height = self.fontMetrics().height()
        # The two captions stand above the chart.
        chart = QRectF(self.rect()).adjusted(3, 2 * line_height + 4, -3, -3)
        painter.setPen(QColor("gray"))
        painter.drawRect(chart)
        for row, (name, points) in enumerate(self.points.items()):
            if not points:
                continue
            values = [value for _, value in points]
            low, high = min(values), max(values)
            painter.setPen(QPen(QColor(COLOURS[name]), 2))
            caption = f"{name} {values[-1]:.3f} (range {low:.3f} to {high:.3f})"
            caption_box = QRectF(3, row * line_height, self.width(), line_height)
            painter.drawText(caption_box, Qt.AlignmentFlag.AlignLeft, caption)

            span = (high - low) or 1  # A flat curve lies along the bottom.
            curve = []
            for progress, value in points:
                x = chart.left() + chart.width() * progress
                y = chart.bottom() - chart.height() * (value - low) / span
                curve.append(QPointF(x, y))
            painter.drawPolyline(QPolygonF(curve))
            painter.drawEllipse(curve[-1], 2, 2)
        painter.end()

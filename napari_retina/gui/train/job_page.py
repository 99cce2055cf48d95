"""The tab that follows a job and shows what came of it."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QPixmap, QTextCursor
from qtpy.QtWidgets import QDialog, QLabel, QPlainTextEdit, QProgressBar, QSizePolicy, QVBoxLayout

from napari_retina.gui.train.curves import Curves
from napari_retina.gui.train.trainer import Trainer
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.canvas import MAIN_PANEL
from napari_retina.jobs.comparison import Comparison
from napari_retina.jobs.folder import Status

PICTURE_HEADINGS = ("Before", "After", "Your labels")
WARNING_STYLE = "border-left: 4px solid #e69f00; padding-left: 3px"


def _describe(status: Status | None) -> str:
    if status is None:
        return "No job yet."
    if status.state == "training":
        return f"Step {status.step}, about {status.seconds_left:.0f} s left. {status.message}"
    if status.state == "stopped" and not status.step:
        return "Stopped while preparing the images."
    return {
        "preparing": "Preparing the images…",
        "finished": f"Finished after {status.step} steps.",
        "stopped": f"Stopped after {status.step} steps; the model so far is kept.",
        "failed": f"Failed: {status.message}.",
    }[status.state]


def _table_rows(comparison: Comparison) -> list[list[str]]:
    """List each image's name, its scores before and after, and the vessels lost and found."""
    scores_by_name = comparison.rows()
    rows = []
    for image in comparison.images:
        shares = (*scores_by_name.get(image.name, (None, None)), image.lost, image.gained)
        cells = ["" if share is None else f"{share:.1%}" for share in shares]
        rows.append([image.name, *cells])
    return rows


class JobPage(widgets.Page):
    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self.trainer = trainer
        self.workspace = trainer.workspace
        self.models = trainer.models

        self.state = widgets.text()
        self.warnings = widgets.text()
        self.warnings.setStyleSheet(WARNING_STYLE)
        self.verdict = widgets.text()
        self.bar = QProgressBar()
        self.curves = Curves()
        self.stop = widgets.button("Stop")
        self.resume = widgets.button("Resume")
        self.stop.clicked.connect(self.trainer.stop)
        self.resume.clicked.connect(self.trainer.resume)
        self.table = widgets.table("Image", "Before", "After", "Lost", "Found")
        widgets.share_width(self.table)
        self.table.setMaximumHeight(100)
        self.table.setToolTip("Click a row to see its pictures.")
        self.table.itemClicked.connect(self._show_pictures)
        self.pictures = widgets.button("Pictures…")
        self.pictures.clicked.connect(self._show_pictures)
        self.adopt = widgets.button(
            "Use the new model", "Only unedited images are segmented again."
        )
        self.adopt.clicked.connect(self._adopt)
        self.log = QPlainTextEdit()
        self.log.setReadOnly(True)
        take_spare_room = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        take_spare_room.setVerticalStretch(1)
        self.log.setSizePolicy(take_spare_room)
        self.log.setFocusPolicy(widgets.NO_FOCUS)

        self.fill(
            self.state,
            widgets.row(self.bar, self.stop, self.resume),
            self.warnings,
            self.curves,
            self.verdict,
            self.table,
            widgets.row(self.pictures, self.adopt),
            self.log,
            stretch=False,
        )
        self.trainer.changed.connect(self._refresh)
        self.models.listed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        job = self.trainer.job
        status = self.trainer.status
        self.state.setText(_describe(status))
        self.warnings.setText("\n".join(status.warnings if status else ()))
        self.warnings.setVisible(bool(self.warnings.text()))
        self.bar.setValue(round(100 * status.progress) if status else 0)
        self.stop.setVisible(self.trainer.is_running)
        self.resume.setVisible(status is not None and status.state in ("stopped", "failed"))
        self.curves.show_history(job.read_history())
        log = job.log.read_text("utf-8", "replace") if job.log.exists() else ""
        if log != self.log.toPlainText():
            self.log.setPlainText(log)
            self.log.moveCursor(QTextCursor.MoveOperation.End)
        comparison = job.read_comparison() if self.trainer.result else None
        self._show_result(comparison)

    def _show_result(self, comparison: Comparison | None) -> None:
        is_better = comparison is not None and comparison.verdict == "better"
        verdict = ""
        rows = []
        if comparison is not None:
            verdict = comparison.summary()
            if not is_better:
                verdict += " It is listed under Models, if you want to try it."
            rows = _table_rows(comparison)
        self.verdict.setText(verdict)
        self.adopt.setVisible(is_better and self.trainer.verdict_still_holds())
        widgets.fill_table(self.table, rows)
        self.table.setVisible(bool(rows))
        self.pictures.setVisible(bool(rows))

    def _adopt(self) -> None:
        if self.trainer.result:
            with self.workspace.reporting():
                self.models.adopt(self.trainer.result)
                self.workspace.canvas.open_panel(MAIN_PANEL)

    def _show_pictures(self) -> None:
        row = max(0, self.table.currentIndex().row())
        picture = QLabel()
        window = self.window() or self
        width = max(900, window.width() - 60)
        pixmap = QPixmap(str(self.trainer.job.picture(row)))
        picture.setPixmap(pixmap.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation))
        dialog = QDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Before and after")
        layout = QVBoxLayout(dialog)
        headings = [widgets.heading(title) for title in PICTURE_HEADINGS]
        layout.addWidget(widgets.row(*headings))
        layout.addWidget(picture)
        dialog.show()

"""Two visits of one eye side by side, with the change between them."""

from functools import partial

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtGui import QImage, QPainter
from qtpy.QtWidgets import QDialog, QSizePolicy, QVBoxLayout, QWidget

from napari_retina.errors import RetinaError
from napari_retina.gui.study.live_table import LiveTable
from napari_retina.gui.workspace import widgets
from napari_retina.progress import Progress
from napari_retina.project.results import analysis_of
from napari_retina.study.eyes import best_first
from napari_retina.study.pictures import Pictures, pictures_of
from napari_retina.study.study import Study
from napari_retina.study.visits import in_order
from napari_retina.study.wording import change_lines, who_of

PICTURE_SIDE = 1200


class SideBySide(QDialog):
    def __init__(self, live: LiveTable, parent: QWidget) -> None:
        super().__init__(parent)
        self.live, self.task = live, live.workspace.new_task(for_the_photograph=False)
        self.choices = [widgets.combo_box("earlier"), widgets.combo_box("later")]
        self.pictures, self.remarks = [_Picture(), _Picture()], [widgets.text(), widgets.text()]
        self.labelled = widgets.check_box("Show the labels", True)
        self.changes = widgets.table("", "From", "To", "Change", "That is")
        self.changes.setFixedHeight(84)
        self._drawn: list[Pictures | None] = [None, None]
        layout = QVBoxLayout(self)
        layout.addWidget(widgets.row(*self.choices))
        layout.addWidget(widgets.row(*self.pictures), stretch=1)
        for widget in (widgets.row(*self.remarks), self.changes, self.labelled):
            layout.addWidget(widget)
        self.resize(980, 680)
        for choice in self.choices:
            choice.activated.connect(self._compare)
        self.labelled.toggled.connect(self._show_pictures)
        live.updated.connect(self._on_updated)

    def show_eye_of(self, file: str) -> None:
        """Show a photograph beside the eye's first visit, or beside its last if it is the first."""
        table = self.live.table
        own = table[table["file"] == file].iloc[0]
        rows = table[(table["patient"] == own["patient"]) & (table["eye"] == own["eye"])]
        if not own["eye"]:
            raise RetinaError("It is not known which eye this is. Name it under Patients.")
        if len(rows) < 2:
            raise RetinaError("There is only one photograph of this eye.")
        rows, visits = rows.loc[best_first(rows)], in_order(rows["visit"])
        rows = rows.sort_values("visit", key=lambda one: one.map(visits.index), kind="stable")
        others = rows[rows["visit"] != own["visit"]].drop_duplicates("visit")
        others = others if len(others) else rows[rows["file"] != file].iloc[:1]
        others = others[others["avr"].notna()] if others["avr"].count() else others
        is_first = visits.index(own["visit"]) <= visits.index(others["visit"].iloc[0])
        pair = (file, others["file"].iloc[-1]) if is_first else (others["file"].iloc[0], file)

        titles = {
            one.file: f"Visit {one.visit}: {one.file}" if one.visit else one.file
            for one in rows.itertuples()
        }
        for choice, chosen in zip(self.choices, pair, strict=True):
            widgets.list_choices(choice, titles, chosen)
        self.setWindowTitle(who_of({**own, "visit": ""}))
        self._compare()
        self.show()
        self.raise_()

    def _on_updated(self, is_for_an_edit: bool) -> None:
        if self.live.study is None:
            self.hide()
        elif self.isVisible() and (is_for_an_edit or not self.live.filling.busy):
            self._compare()

    def _compare(self) -> None:
        files = [choice.currentData() for choice in self.choices]
        pair = self.live.table.set_index("file").loc[files]
        widgets.fill_table(self.changes, change_lines(pair))
        for column in range(1, 4):
            self.changes.setColumnWidth(column, 150)
        for label, row in zip(self.remarks, pair.itertuples(), strict=True):
            remarks = [
                row.quality and f"Quality {row.quality}",
                row.state,
                row.check or row.cautions,
            ]
            label.setText("; ".join(filter(None, remarks)))
        self._take_pictures([None, None])
        if self.live.study:
            self.task.start(partial(_draw, self.live.study, files), self._take_pictures)

    def _take_pictures(self, drawn: list[Pictures | None]) -> None:
        self._drawn = drawn
        self._show_pictures()

    def _show_pictures(self) -> None:
        for picture, drawn in zip(self.pictures, self._drawn, strict=True):
            pixels = drawn.plain if drawn else None
            if drawn and drawn.labelled is not None and self.labelled.isChecked():
                pixels = drawn.labelled
            picture.show_pixels(pixels)


def _draw(study: Study, files: list[str], _: Progress) -> list[Pictures | None]:
    drawn: list[Pictures | None] = []
    for file in files:
        lookup = study.library.look_up(study.project.images / file, study.project)
        try:
            drawn.append(pictures_of(analysis_of(lookup, study.options), PICTURE_SIDE))
        except RetinaError:  # Its row says what is wrong.
            drawn.append(None)
    return drawn


class _Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_pixels(self, pixels: np.ndarray | None) -> None:
        self.image = QImage()
        if pixels is not None:
            rows, cols = pixels.shape[:2]
            content = pixels.tobytes()
            self.image = QImage(content, cols, rows, 3 * cols, QImage.Format.Format_RGB888).copy()
        self.update()

    def paintEvent(self, event: object) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), Qt.GlobalColor.black)
        if not self.image.isNull():
            fit, smooth = (
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            scaled = self.image.scaled(self.size(), fit, smooth)
            painter.drawImage(self.rect().center() - scaled.rect().center(), scaled)

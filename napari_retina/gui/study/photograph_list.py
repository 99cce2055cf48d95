"""The rows of the folder's list. Thumbnails are made only for rows that come into view."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from qtpy.QtCore import QAbstractListModel, QModelIndex, QObject, Qt
from qtpy.QtGui import QImage, QPixmap

from napari_retina.errors import RetinaError
from napari_retina.gui.study.folder import Folder
from napari_retina.gui.workspace.tasks import LatestTask
from napari_retina.io.thumbnails import thumbnail

SIDE = 44
MOST_THUMBNAILS = 1000
MOST_WAITING = 20  # Rows that were scrolled past long ago are dropped.
MARKS = {"done": "✔ ", "ungradable": "✘ "}


class PhotographList(QAbstractListModel):
    def __init__(self, folder: Folder, parent: QObject) -> None:
        super().__init__(parent)
        self.folder, self.workspace = folder, folder.workspace
        self.names: list[str] = []
        self._row_of: dict[str, int] = {}
        self._thumbnails: dict[Path, QPixmap] = {}
        self._waiting: dict[str, None] = {}
        self._task = LatestTask()
        self.destroyed.connect(self._task.cancel)
        self._blank = QPixmap(SIDE, SIDE)
        self._blank.fill(Qt.GlobalColor.black)
        self.folder.listed.connect(self._reset)
        self.folder.graded.connect(self._repaint_all)
        self.folder.row_changed.connect(self._repaint)
        self._reset()

    def index_of(self, name: str | None) -> QModelIndex:
        return self.index(self._row_of.get(name or "", -1))

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.names)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = self.names[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{name}\n{self._describe(name)}"
        if role == Qt.ItemDataRole.DecorationRole:
            path = self.workspace.require_project().images / name
            if path not in self._thumbnails:
                self._waiting = dict.fromkeys([*self._waiting, name][-MOST_WAITING:])
                self._make_next()
            return self._thumbnails.get(path, self._blank)
        return None

    def _describe(self, name: str) -> str:
        row, agreement = self.folder.rows[name], self.folder.agreement.get(name)
        parts = [MARKS.get(row.state, "") + row.state, row.problem, row.quality]
        if agreement:
            dice = agreement["vessel_dice" if np.isnan(agreement["av_dice"]) else "av_dice"]
            parts.append(f"agreement {dice:.2f}")
        elif row.doubt is not None:
            parts.append(f"doubt {row.doubt:.0%}")
        return " · ".join(filter(None, [*parts, " ".join(row.decisions.note.split())]))

    def _reset(self) -> None:
        self.beginResetModel()
        self.names, self._waiting = self.folder.order, {}
        self._thumbnails.clear()  # A name may stand for another photograph by now.
        self._row_of = {name: row for row, name in enumerate(self.names)}
        self.endResetModel()

    def _repaint(self, name: str) -> None:
        if name in self._row_of:
            self.dataChanged.emit(self.index_of(name), self.index_of(name))

    def _repaint_all(self) -> None:
        if self.names:
            self.dataChanged.emit(self.index(0), self.index(len(self.names) - 1))

    def _make_next(self) -> None:
        if self._waiting and not self._task.busy:
            name = next(iter(self._waiting))
            path = self.workspace.require_project().images / name
            self._task.start(partial(_thumbnail_or_black, path), partial(self._arrived, name, path))

    def _arrived(self, name: str, path: Path, pixels: np.ndarray) -> None:
        image = QImage(pixels.tobytes(), SIDE, SIDE, 3 * SIDE, QImage.Format.Format_RGB888)
        if len(self._thumbnails) >= MOST_THUMBNAILS:
            del self._thumbnails[next(iter(self._thumbnails))]
        self._thumbnails[path] = QPixmap.fromImage(image.copy())
        self._waiting.pop(name, None)
        self._repaint(name)
        self._make_next()


def _thumbnail_or_black(path: Path, _: object) -> np.ndarray:
    try:
        return thumbnail(path, SIDE)
    except RetinaError:  # Opening the photograph will say why.
        return np.zeros((SIDE, SIDE, 3), np.uint8)

"""The rows of the folder's list. Thumbnails are made only for rows that come into view."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from qtpy.QtCore import QAbstractListModel, QModelIndex, QObject, Qt
from qtpy.QtGui import QImage, QPixmap

from napari_retina.errors import RetinaError
from napari_retina.gui.app import App
from napari_retina.gui.lane import Lane
from napari_retina.io.thumbnails import thumbnail

SIDE = 44
MOST_THUMBNAILS = 1000
MOST_WAITING = 20  # rows scrolled past long ago are dropped
MARKS = {"done": "✔ ", "ungradable": "✘ "}


class PhotographList(QAbstractListModel):
    def __init__(self, app: App, parent: QObject) -> None:
        super().__init__(parent)
        self.app, self.folder = app, app.folder
        self.keys: list[str] = []
        self._row_of: dict[str, int] = {}
        self._thumbnails: dict[Path, QPixmap] = {}
        self._waiting: dict[str, None] = {}
        self._lane = Lane()
        self._blank = QPixmap(SIDE, SIDE)
        self._blank.fill(Qt.GlobalColor.black)
        self.folder.listed.connect(self._reset)
        self.folder.row_changed.connect(self._repaint)
        self._reset()

    def index_of(self, key: str | None) -> QModelIndex:
        return self.index(self._row_of.get(key or "", -1))

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.keys)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        key = self.keys[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{key}\n{self._describe(key)}"
        if role == Qt.ItemDataRole.DecorationRole:
            path = self.folder.require_project().images / key
            if path not in self._thumbnails:
                self._waiting = dict.fromkeys([*self._waiting, key][-MOST_WAITING:])
                self._make_next()
            return self._thumbnails.get(path, self._blank)
        return None

    def _describe(self, key: str) -> str:
        row, agreement = self.folder.rows[key], self.app.second_reader.agreement.get(key)
        parts = [MARKS.get(row.record.state, "") + row.record.state, row.problem]
        if agreement:
            dice = agreement["vessel_dice" if np.isnan(agreement["av_dice"]) else "av_dice"]
            parts.append(f"agreement {dice:.2f}")
        elif row.record.doubt is not None:
            parts.append(f"doubt {row.record.doubt:.0%}")
        return " · ".join(filter(None, [*parts, " ".join(row.record.note.split())]))

    def _reset(self) -> None:
        self.beginResetModel()
        self.keys, self._waiting = self.folder.order, {}
        self._row_of = {key: row for row, key in enumerate(self.keys)}
        self.endResetModel()

    def _repaint(self, key: str) -> None:
        if key in self._row_of:
            self.dataChanged.emit(self.index_of(key), self.index_of(key))

    def _make_next(self) -> None:
        if self._waiting and not self._lane.busy:
            key = next(iter(self._waiting))
            path = self.folder.require_project().images / key
            self._lane.start(partial(_thumbnail_or_black, path), partial(self._arrived, key, path))

    def _arrived(self, key: str, path: Path, pixels: np.ndarray) -> None:
        image = QImage(pixels.tobytes(), SIDE, SIDE, 3 * SIDE, QImage.Format.Format_RGB888)
        if len(self._thumbnails) >= MOST_THUMBNAILS:
            del self._thumbnails[next(iter(self._thumbnails))]
        self._thumbnails[path] = QPixmap.fromImage(image.copy())
        self._waiting.pop(key, None)
        self._repaint(key)
        self._make_next()


def _thumbnail_or_black(path: Path, _: object) -> np.ndarray:
    try:
        return thumbnail(path, SIDE)
    except RetinaError:  # opening the photograph will say why
        return np.zeros((SIDE, SIDE, 3), np.uint8)

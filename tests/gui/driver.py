"""Mouse and keyboard for a real napari window."""

import time

import numpy as np
from qtpy.QtCore import QEvent, QPointF, Qt, QTimer
from qtpy.QtGui import QMouseEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QAbstractButton, QApplication, QLineEdit, QTabBar, QWidget

from napari_retina.gui.app import app_for
from napari_retina.gui.panel import RetinaPanel, TrainPanel
from napari_retina.gui.workspace.napari_internals import canvas_widget, main_window

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NO_BUTTON = Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier
CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class Driver:
    def __init__(self, viewer):
        self.viewer = viewer
        self.main, self.canvas = main_window(viewer), canvas_widget(viewer)

    @property
    def app(self):
        return app_for(self.viewer)

    @property
    def document(self):
        return self.app.workspace.current

    @property
    def labels(self):
        return self.document.layers.labels.data

    @property
    def message(self):
        return self.panel.message.line.text()

    def wait(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.003)  # unlike QTest.qWait, this lets other threads have the GIL
            QApplication.processEvents()

    def menu(self, *titles):
        """Choose an entry without popping its menus up, which does not always work under Xvfb."""
        menu = self.viewer.window.main_menu
        for title in titles:
            action = next(a for a in menu.actions() if title in a.text().replace("&", ""))
            if menu := action.menu():
                menu.aboutToShow.emit()
            else:
                assert action.isEnabled()
                action.trigger()
        QApplication.processEvents()

    def open_panel(self):
        self.menu("Plugins", "Retina", "Label vessels")
        self.panel = next(p for p in self.main.findChildren(RetinaPanel))
        self.wait(self.panel.isVisible)
        QTest.qWait(50)
        self.viewer.reset_view()

    def tab(self, title):
        bars = filter(QWidget.isVisible, self.main.findChildren(QTabBar))
        bar, index = next(
            (b, i) for b in bars for i in range(b.count()) if b.tabText(i).startswith(title)
        )
        QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(index).center())
        QTest.qWait(20)

    def press(self, title):
        """Click the visible button or check box whose text starts so."""
        panels = self.main.findChildren(RetinaPanel) + self.main.findChildren(TrainPanel)
        buttons = (b for panel in panels for b in panel.findChildren(QAbstractButton))
        button = next(b for b in buttons if b.isVisible() and b.text().startswith(title))
        corner = button.rect().center()
        corner.setX(8)
        QTest.mouseClick(button, LEFT, PLAIN, corner)
        QApplication.processEvents()
        self.wait(lambda: not self.app.workspace.canvas.busy)

    def key(self, key, modifier=PLAIN):
        QTest.keyClick(self.canvas, getattr(Qt.Key, f"Key_{key}"), modifier)
        QApplication.processEvents()
        self.wait(lambda: not self.app.review.is_waiting)

    def mouse(self, kind, point, button=LEFT, held=NO_BUTTON, modifier=PLAIN):
        """`point` is (row, col) in the photograph."""
        camera = self.viewer.scene.camera
        world = np.array(self.document.layers.image.data_to_world(point))
        down, across = (world - camera.center[-2:]) * camera.zoom
        local = QPointF(self.canvas.width() / 2 + across, self.canvas.height() / 2 + down)
        event = QMouseEvent(kind, local, self.canvas.mapToGlobal(local), button, held, modifier)
        QApplication.sendEvent(self.canvas, event)

    def hover(self, point):
        self.mouse(QEvent.Type.MouseMove, point, NO_BUTTON)
        QTest.qWait(30)

    def drag(self, *points, button=LEFT, modifier=PLAIN):
        """With one point, a click."""
        self.mouse(QEvent.Type.MouseButtonPress, points[0], button, button, modifier)
        for point in points[1:]:
            QTest.qWait(30)  # vispy drops moves that come too close together
            self.mouse(QEvent.Type.MouseMove, point, NO_BUTTON, button, modifier)
            QTest.qWait(30)
        self.mouse(QEvent.Type.MouseButtonRelease, points[-1], button, modifier=modifier)
        QApplication.processEvents()

    def answer_file_dialog(self, path):
        """Type a path into the dialog that the next action opens."""

        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                QTimer.singleShot(50, answer)
                return
            name = dialog.findChild(QLineEdit, "fileNameEdit")
            name.setText(str(path))
            QTest.keyClick(name, Qt.Key.Key_Return)

        QTimer.singleShot(50, answer)

    def segment(self):
        self.press("Segment")
        self.wait(lambda: not self.app.segmenter.task.busy)

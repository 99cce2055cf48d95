"""Everything in any order: no traceback, and the labels on disk are those last on show."""

import os
import random
import time

import numpy as np
import pytest
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QApplication, QDockWidget, QPushButton

import napari_retina as retina
from napari_retina.gui.panel import RetinaPanel
from napari_retina.gui.workspace.document import Document
from napari_retina.io.images import write_png
from tests.gui.driver import CONTROL, SHIFT
from tests.projects import own_labels

KEYS = [*"AVSRDJTBPEZNNYYXOGGWQ", "PageUp", "PageDown", "Escape"]
STEPS = 120


class Fumbler:
    def __init__(self, gui, seed):
        self.gui, self.viewer, self.rng = gui, gui.viewer, random.Random(seed)

    def layer(self):
        return self.rng.choice(self.viewer.layers)

    def key(self):
        keys = [[key] for key in KEYS] + [["Z", CONTROL], ["S", SHIFT], ["W", SHIFT]]
        self.gui.key(*self.rng.choice(keys))

    def mouse(self):
        if self.gui.document:
            places = np.argwhere(self.gui.document.labels)
            start = self.rng.choice(places) if len(places) else np.array([300, 300])
            self.gui.drag(*[start, start + 25][: self.rng.randint(1, 2)])

    def tab(self):
        self.gui.panel.tabs.setCurrentIndex(self.rng.randrange(self.gui.panel.tabs.count()))

    def button(self):
        buttons = [b for b in self.gui.panel.findChildren(QPushButton) if b.isVisible()]
        buttons = [b for b in buttons if not b.menu()]
        buttons = [b for b in buttons if b.objectName() not in ("train", "compare models")]
        if buttons:
            self.rng.choice(buttons).click()

    def view(self):
        inspector = self.gui.app.inspector
        views = [lambda: inspector.orientations(False, 21), inspector.cost_map]
        views.append(lambda: self.gui.app.probabilities.show(self.rng.random() < 0.5))
        with self.gui.app.workspace.reporting():
            self.rng.choice(views)()

    def layers(self):
        if self.viewer.layers:
            layer, action = self.layer(), self.rng.randrange(4)
            if action == 0:
                self.viewer.layers.remove(layer)
            elif action == 1:
                layer.name = self.rng.choice(
                    ["preview", "<b>x", "disc and zones", layer.name + "2"]
                )
            elif action == 2:
                layer.visible = not layer.visible
            else:
                self.viewer.layers.selection.active = layer

    def third_dimension(self):
        self.viewer.dims.ndisplay = 3
        self.key()
        self.mouse()
        self.viewer.dims.ndisplay = 2

    def dock(self):
        dock = self.gui.panel.parent()
        assert isinstance(dock, QDockWidget)
        self.viewer.window.remove_dock_widget(dock)
        self.key()
        self.gui.panel = self.viewer.window.add_plugin_dock_widget(
            "napari-retina", "Label vessels"
        )[1]
        assert isinstance(self.gui.panel, RetinaPanel)

    def pause(self):
        until = time.monotonic() + self.rng.choice([0.05, 0.4])
        self.gui.wait(lambda: time.monotonic() > until)

    def step(self):
        odds = {"key": 9, "mouse": 4, "tab": 2, "button": 4, "layers": 3, "pause": 3, "view": 1}
        odds |= {"third_dimension": 0.5, "dock": 0.3}
        getattr(self, self.rng.choices(list(odds), list(odds.values()))[0])()


@pytest.mark.parametrize("seed", os.environ.get("RETINA_SEEDS", "1 11").split())
def test_any_order_of_actions(window, tmp_path, photograph, monkeypatch, seed):
    gui, shown, said, close = window, {}, [], Document.close

    def look_and_close(document):
        shown[document.lookup.path] = document.layers.labels.data.copy()
        close(document)

    monkeypatch.setattr(Document, "close", look_and_close)
    for name, picture in zip("abc", (photograph, photograph[::-1], photograph[20:]), strict=True):
        write_png(tmp_path / f"{name}.png", picture)
    gui.open_panel()
    gui.app.workspace.said.connect(lambda message, _: said.append(message))
    gui.app.study.walker.open(tmp_path)
    gui.wait(lambda: gui.document and gui.document.has_labels)
    canceller = QTimer()
    canceller.timeout.connect(lambda: (box := QApplication.activeModalWidget()) and box.close())
    canceller.start(100)

    gui.key("V")
    gui.drag((320, 350))
    gui.key("PageDown")
    fumbler = Fumbler(gui, seed)
    for _ in range(STEPS):
        fumbler.step()
        QApplication.processEvents()
    canceller.stop()
    gui.app.study.lookahead.stop()
    gui.app.workspace.close_project_photographs()
    gui.app.workspace.flush()

    assert [message for message in said if "Unexpected" in message] == []
    flips, edited = gui.app.workspace.settings.flips, 0
    for path, on_screen in shown.items():
        # What differs from the model's labels can only have come from the disk.
        if on_screen.any() and not np.array_equal(on_screen, retina.segment(path, flips=flips)):
            edited += 1
            assert np.array_equal(own_labels(path), on_screen)
        elif own_labels(path) is not None:
            assert np.array_equal(own_labels(path), on_screen)
    assert edited

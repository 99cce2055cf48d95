"""Each feature of the panel: how long until it is on screen, and the longest freeze on the way."""

import shutil
import time
from functools import partial
from pathlib import Path

import napari
import numpy as np
from qtpy.QtCore import QEvent, Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

from benchmarks.timing import PeakMemory
from napari_retina.analysis.inputs import Segmentation
from napari_retina.gui.train.trainer import Request
from napari_retina.gui.workspace.responsiveness import load_models
from tests.gui.driver import CONTROL, Driver

QUIET = 0.25  # seconds without background work, after which a feature has ended


def timed(app, action, is_running=lambda: False):
    """The background work that an action sets off counts for its freezes, but not for its time."""
    awaited = [app.prediction.task, app.live.locating, app.study.walker, app.inspector.task]
    awaited += [app.measuring.measurer.task, app.measuring.export.task, app.trainer.task]
    awaited += [app.exchange.task, app.second_reader.task]
    started = before = ended = busy = time.perf_counter()
    freeze, was_waiting = 0, True
    with PeakMemory() as memory:
        action()
        while before - busy < QUIET:
            QApplication.processEvents()
            now = time.perf_counter()
            turn, before = now - before, now
            freeze = max(freeze, turn)
            is_waiting = (
                any(lane.busy for lane in awaited)
                or is_running()
                or app.reviewer.is_waiting
                or app.workspace.canvas.busy
            )
            ended = now if is_waiting or was_waiting else ended
            if (
                is_waiting
                or turn > 0.03
                or app.live.task.busy
                or app.reviewer.list.task.busy
                or app.study.lookahead.busy
            ):
                busy = now
            was_waiting = is_waiting
            time.sleep(0.002)
    return ended - started, memory, freeze


def features():
    viewer = napari.Viewer()
    viewer.window.resize(1366, 740)
    gui = Driver(viewer)
    gui.open_panel()
    app, here = gui.app, Path.cwd()
    load_models(Segmentation())
    app.workspace.said.connect(lambda message, is_error: is_error and print("  !", message))

    def vein(end=0):
        point = app.measuring.measurer.result.trunks["vein"][0].pieces[0].points[end]
        return np.array([point.real, point.imag])

    def then(*actions):
        return lambda: [action() for action in actions]

    def key(name, *modifiers):
        return lambda: QTest.keyClick(gui.canvas, getattr(Qt.Key, f"Key_{name}"), *modifiers)

    def press(kind, point):
        """Without the driver's pauses, which would count as freezes."""
        gui.mouse(getattr(QEvent.Type, f"MouseButton{kind}"), point)

    def click(point):
        return lambda: [press(kind, point) for kind in ("Press", "Release")]

    def forget_results():
        """Without this, segmenting again would only read the cache."""
        shutil.rmtree(here / "photos/retina-project/cache")
        gui.document.analysis.memory.values.pop("prediction", None)

    def forget_figures():
        for file in here.glob("photos/retina-project/cache/*/figures-*"):
            file.unlink()

    def shown():
        return gui.document is None or not gui.document.has_labels

    yield "open a folder", *timed(app, lambda: app.study.walker.open(here / "photos"), shown)
    forget_results()
    yield "segment", *timed(app, app.segmenter.segment)
    yield "review", *timed(app, key("N"))
    yield "accept a fix", *timed(app, key("Y"))
    yield "show measures", *timed(app, key("G"))
    first, last = vein(0), vein(-1)
    yield "leave a vessel out", *timed(app, click(first))
    timed(app, key("S"))
    yield "swap, to new measures", *timed(app, click(first))
    yield "undo, to new measures", *timed(app, key("Z", CONTROL))
    timed(app, then(lambda: gui.tab("Label"), key("T"), click(first + 20)))
    yield "trace", *timed(app, click(last + 20))
    timed(app, key("P"))
    yield "brush", *timed(app, click(first - 30))
    yield "done and next", *timed(app, key("W"), shown)

    inspector, reference = app.inspector, here / "labels/b.png"
    for method in ("vessels", "illumination", "msrcr", "clahe"):
        yield f"enhance, {method}", *timed(app, lambda method=method: inspector.enhance(method))
    for name, action in {
        "orientations": lambda: inspector.orientations(False, 21),
        "skeletons": lambda: inspector.skeletons(False, 10),
        "cost map": inspector.cost_map,
        "score": lambda: inspector.compare(reference),
        "probabilities": lambda: app.probabilities.show(True),
        "switch with all those": key("PageUp"),
        "probabilities off": lambda: app.probabilities.show(False),
        "original": key("O"),
        "import one file": lambda: app.exchange.import_file(here / "labels/a.png"),
        "reset": app.study.walker.reset,
        "second reader": lambda: app.second_reader.compare_with(here / "labels"),
        "stop comparing": app.second_reader.forget,
        "export": lambda: app.exchange.export(here / "out", "rite", True, False),
        "measure the folder": then(
            forget_figures,
            lambda: app.measuring.export.write_project_table(here / "table.csv"),
        ),
        "import a folder": lambda: app.exchange.import_folder(here / "labels"),
        "open the Train panel": lambda: app.workspace.canvas.open_panel("Train"),
    }.items():
        yield name, *timed(app, action)
    request = Request((here / "photos", here / "labels"), "compact", minutes=0.1)
    training = partial(app.trainer.start, request, lambda *_: True)
    yield "fine-tune for 6 s", *timed(app, training, lambda: app.trainer.result is None)
    viewer.close()

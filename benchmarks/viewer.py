"""Latencies in a real napari window on HRF. Needs a screen: run it under xvfb-run on a server."""

import os
import shutil
import tempfile
import time
from pathlib import Path

import cv2
import napari
import numpy as np
import psutil
import typer
from qtpy.QtCore import QEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

import napari_retina as retina
from benchmarks.timing import seconds, show
from napari_retina.analysis.decisions import Annotation
from napari_retina.gui.train.trainer import Request
from napari_retina.io.finding import find_images
from napari_retina.io.images import write_png
from napari_retina.project.catalogue import Catalogue
from napari_retina.project.entry import write_entry
from tests.gui.driver import CONTROL, LEFT, NO_BUTTON, Driver
from tests.projects import variant

TRIALS = 40


def open_folder(gui, folder):
    gui.app.study.walker.open(folder)
    gui.wait(lambda: not gui.app.study.walker.busy)


def settle(gui):
    app = gui.app
    gui.wait(
        lambda: (
            not (app.study.walker.busy or app.prediction.task.busy or app.study.lookahead.busy)
            and app.reviewer.list.items is not None
        )
    )


def hover_seconds(gui, point):
    QTest.qWait(15)  # vispy holds back a move that follows another within 10 ms
    return seconds(lambda: gui.mouse(QEvent.Type.MouseMove, point, NO_BUTTON))


def click_seconds(gui, point):
    gui.mouse(QEvent.Type.MouseButtonPress, point, LEFT, LEFT)
    return seconds(lambda: gui.mouse(QEvent.Type.MouseButtonRelease, point))


def stroke(gui, point):
    """Paint, and return to the tool at once: nothing in the background gets a turn."""
    tool = gui.app.hand.tool
    gui.app.hand.choose_tool("brush")
    gui.mouse(QEvent.Type.MouseButtonPress, point, LEFT, LEFT)
    QTest.qWait(15)
    gui.mouse(QEvent.Type.MouseMove, point + 100, NO_BUTTON, LEFT)
    gui.mouse(QEvent.Type.MouseButtonRelease, point + 100)
    gui.app.hand.choose_tool(tool)


def time_tools(gui, rng):
    vessels = np.argwhere(gui.labels)
    for key, scope in [
        ("S", "vessel"),
        ("S", "downstream"),
        ("D", "segment"),
        ("J", "segment"),
        ("T", "segment"),
    ]:
        gui.key(key)
        settle(gui)
        gui.app.hand.choose_scope(scope)
        name = gui.app.hand.tool + (f" {scope}" if key == "S" else "")
        faint = [
            item.doubt.place
            for item in gui.app.reviewer.list.items
            if item.doubt.kind == "faint vessel"
        ]
        times = {"hover": [], "click": [], "click right after a stroke": []}
        for trial, point in enumerate(rng.choice(faint if key == "J" else vessels, TRIALS)):
            before, when = gui.labels.copy(), list(times)[1 + trial % 2]
            if key != "T":
                times["hover"].append(hover_seconds(gui, point))
            if trial % 2:
                stroke(gui, point + 40 if key == "J" else point - 50)  # Connect needs bare ground
            if key == "T":  # over 5 to 20% of the field of view
                angle = rng.uniform(0, 2 * np.pi)
                click_seconds(
                    gui, point + rng.uniform(160, 650) * np.array([np.sin(angle), np.cos(angle)])
                )
            times[when].append(click_seconds(gui, point))
            while not np.array_equal(gui.labels, before):
                gui.key("Z", CONTROL)
        for when, values in times.items():
            if values:
                show(f"{name}: {when}, 95th percentile", 1000 * np.percentile(values, 95), "ms")


def time_tools_while_training(gui, data):
    trainer, hrf = gui.app.trainer, data / "HRF/test"
    trainer.start(Request((hrf / "images", hrf / "av"), "compact", minutes=10), lambda *_: True)
    gui.wait(lambda: trainer.status and trainer.status.step)
    print("While a fine-tuning job runs:")
    time_tools(gui, np.random.default_rng(0))
    trainer.stop()
    gui.wait(lambda: not trainer.is_running)


def time_switches(gui, count):
    times, memory, walker = [], [], gui.app.study.walker
    for _ in range(count):
        key = walker.folder.following(walker.name)[0]
        started = time.perf_counter()
        walker.go_to(key)
        gui.wait(lambda key=key: walker.name == key and gui.document.has_labels)
        QApplication.processEvents()  # draws it
        times.append(time.perf_counter() - started)
        gui.wait(lambda: not gui.app.study.lookahead.busy)
        memory.append(psutil.Process().memory_info().rss / 1e6)
    show("switch, drawn, 95th percentile", np.percentile(times, 95), "s")
    for name, part in [
        ("second", memory[count // 10 : count // 5]),
        ("last", memory[-count // 10 :]),
    ]:
        show(f"memory in the {name} tenth of {count} switches", np.median(part), "MB")


def time_large_folder(gui, folder, photograph):
    """Each has labels and was seen before. All but the first few are tiny, to spare the disk."""
    pixels, labels = retina.load_photograph(photograph), gui.labels
    folder.mkdir()
    for index in range(10_000):
        if index < 5:
            cv2.imwrite(folder / f"{index:05}.jpg", np.roll(pixels[..., ::-1], index, axis=0))
        else:
            write_png(folder / f"{index:05}.png", variant(pixels[:4, :4], index))
    catalogue = Catalogue(retina.open_project(folder))
    for index, name in enumerate(catalogue.names):
        annotation = Annotation().edited(labels if index < 5 else labels[:4, :4], None, "grader")
        write_entry(catalogue.folder, name, catalogue.identify(name), annotation, None)
    catalogue.index.save()
    show("open 10,000 photographs, first one shown", seconds(lambda: open_folder(gui, folder)), "s")


def main(data: Path, switches: int = 200):
    images = data.resolve() / "HRF/test/images"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NAPARI_RETINA_HOME"] = scratch
        photos = shutil.copytree(images, Path(scratch, "photos"), copy_function=shutil.copyfile)
        photos.chmod(0o755)
        viewer = napari.Viewer()
        viewer.window.resize(1366, 740)
        gui = Driver(viewer)
        gui.open_panel()
        open_folder(gui, photos)
        settle(gui)
        time_tools(gui, np.random.default_rng(0))
        time_tools_while_training(gui, data)
        time_switches(gui, switches)
        time_large_folder(gui, Path(scratch, "large"), find_images(images)[0])
        viewer.close()


if __name__ == "__main__":
    typer.run(main)

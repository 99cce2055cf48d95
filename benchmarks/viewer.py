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
from napari_retina.editing.regions import circle
from napari_retina.editing.tools import TOOLS
from napari_retina.gui.train.trainer import Request
from napari_retina.io.finding import find_images
from napari_retina.io.images import write_png
from napari_retina.project.catalogue import Catalogue
from napari_retina.project.entry import write_entry
from tests.gui.driver import CONTROL, LEFT, NO_BUTTON, Driver
from tests.projects import variant

TRIALS = 40
CASES = [  # Each is a tool with its scope and its amount.
    ("swap", "vessel", 0),
    ("swap", "downstream", 0),
    ("remove", "segment", 0),
    ("connect", "segment", 0),
    ("trace", "segment", 0),
    ("width", "vessel", -2),
    ("width", "vessel", 2),
    ("width", "downstream", -2),
    ("faint vessels", "segment", 3),
    ("fit", "vessel", 0),
    ("cut", "segment", 0),
    ("mark unknown", "segment", 0),
]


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


def seconds_on(clock, work):
    started = clock()
    work()
    return clock() - started


def hover_seconds(gui, point, clock):
    QTest.qWait(15)  # vispy holds back a move that follows another within 10 ms
    return seconds_on(clock, lambda: gui.mouse(QEvent.Type.MouseMove, point, NO_BUTTON))


def click_seconds(gui, point, clock):
    gui.mouse(QEvent.Type.MouseButtonPress, point, LEFT, LEFT)
    return seconds_on(clock, lambda: gui.mouse(QEvent.Type.MouseButtonRelease, point))


def stroke(gui, point):
    """Paint, and return to the tool at once: nothing in the background gets a turn."""
    tool = gui.app.hand.tool
    gui.app.hand.choose_tool("brush")
    gui.mouse(QEvent.Type.MouseButtonPress, point, LEFT, LEFT)
    QTest.qWait(15)
    gui.mouse(QEvent.Type.MouseMove, point + 100, NO_BUTTON, LEFT)
    gui.mouse(QEvent.Type.MouseButtonRelease, point + 100)
    gui.app.hand.choose_tool(tool)


def places_for(gui, tool):
    """Give the pixels at which a tool has something to do."""
    scene = gui.app.live.now()
    if tool == "mark unknown":
        return circle(scene.graph.disc.centre, scene.graph.disc.radius / 2)
    if tool in ("connect", "faint vessels"):
        everywhere = scene.evidence.frame.field.outline
        faint = retina.threshold_region(scene, everywhere, 0.2)
        return np.column_stack([faint.rows, faint.cols])
    return np.argwhere(scene.labels)


def time_tool(gui, rng, clock, tool, scope, amount):
    hand = gui.app.hand
    settle(gui)
    times = {"hover": [], "click": [], "click right after a stroke": []}
    for trial, point in enumerate(rng.choice(places_for(gui, tool), TRIALS)):
        before, when = gui.labels.copy(), list(times)[1 + trial % 2]
        hand.choose_tool(tool)
        hand.choose_scope(scope)
        if amount:
            hand.choose_amount(amount)
        if tool != "trace":
            times["hover"].append(hover_seconds(gui, point, clock))
        if trial % 2:
            stroke(gui, point + 40 if tool == "connect" else point - 50)  # It needs bare ground.
            if amount:
                hand.choose_amount(amount)
        if tool == "trace":  # over 5 to 20% of the field of view
            angle = rng.uniform(0, 2 * np.pi)
            offset = rng.uniform(160, 650) * np.array([np.sin(angle), np.cos(angle)])
            click_seconds(gui, point + offset, clock)
        times[when].append(click_seconds(gui, point, clock))
        gui.key("Escape")
        while not np.array_equal(gui.labels, before):
            gui.key("Z", CONTROL)
    return times


def time_tools(gui, rng, clock):
    for tool, scope, amount in CASES:
        name = f"{tool}, {scope}" + (f", {amount:+}" if amount else "")
        for when, values in time_tool(gui, rng, clock, tool, scope, amount).items():
            if values:
                show(f"{name}: {when}, 95th percentile", 1000 * np.percentile(values, 95), "ms")


def time_outlines(gui, rng, clock):
    switch = gui.app.hand.switch_outlines
    show("switch to outlines", 1000 * seconds_on(clock, switch), "ms")
    for when, values in time_tool(gui, rng, clock, "swap", "downstream", 0).items():
        show(f"swap among outlines: {when}", 1000 * np.percentile(values, 95), "ms")
    show("switch to filled labels", 1000 * seconds_on(clock, switch), "ms")


def time_commands(gui, clock):
    click_tools = gui.app.click_tools
    for name in [name for name, tool in TOOLS.items() if tool.mouse == "none"]:
        settle(gui)
        started = time.perf_counter()
        gui.app.hand.choose_tool(name)
        gui.wait(lambda: click_tools.is_waiting)
        show(f"{name}: until its preview", time.perf_counter() - started, "s")
        show(f"{name}: apply", 1000 * seconds_on(clock, click_tools.confirm), "ms")
        gui.key("Z", CONTROL)


def time_tools_while_training(gui, data, clock):
    trainer, hrf = gui.app.trainer, data / "HRF/test"
    trainer.start(Request((hrf / "images", hrf / "av"), "compact", minutes=10), lambda *_: True)
    gui.wait(lambda: trainer.status and trainer.status.step)
    print("While a fine-tuning job runs:")
    time_tools(gui, np.random.default_rng(0), clock)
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


def main(data: Path, switches: int = 200, tools_only: bool = False, cpu_time: bool = False):
    """--cpu-time counts only the window's own thread for the tools, which suits a busy machine."""
    clock = time.thread_time if cpu_time else time.perf_counter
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
        time_tools(gui, np.random.default_rng(0), clock)
        time_outlines(gui, np.random.default_rng(0), clock)
        time_commands(gui, clock)
        if tools_only:
            viewer.close()
            return
        time_tools_while_training(gui, data, clock)
        time_switches(gui, switches)
        time_large_folder(gui, Path(scratch, "large"), find_images(images)[0])
        viewer.close()


if __name__ == "__main__":
    typer.run(main)

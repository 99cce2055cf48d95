"""A grader in a process of its own, for the tests that kill it or take its disk away.

It is the real workspace on napari's viewer model, without a window.
"""

import os
import random
import resource
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
from napari.components import ViewerModel
from qtpy.QtCore import QCoreApplication

from napari_retina.gui.study.folder import Folder
from napari_retina.gui.study.walker import Walker
from napari_retina.gui.workspace.workspace import Workspace


class Grader:
    def __init__(self, images):
        self.application = QCoreApplication([])
        self.viewer = ViewerModel()
        self.workspace = Workspace(self.viewer)
        self.folder = Folder(self.workspace)
        self.walker = Walker(self.folder)
        self.messages = []
        self.workspace.said.connect(lambda message, _: self.messages.append(message))
        self.walker.open(Path(images))
        self.settle()

    def settle(self, seconds=0.0):
        end = time.monotonic() + seconds
        while self.walker.busy or time.monotonic() < end:
            self.application.processEvents()
            time.sleep(0.01)

    @property
    def layer(self):
        return self.workspace.current.layers.labels

    def mark(self, pixel):
        self.layer.data_setitem(np.unravel_index([pixel], self.layer.data.shape), 1)


def edit_until_killed(images, log_file, seed):
    """Edits, undoes, redoes and switches. Logs the time, image and marked pixels after each."""
    grader, rng = Grader(images), random.Random(seed)
    log = os.open(log_file, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for pixel in count():
        choice = rng.random()
        if choice < 0.07:
            grader.walker.go_to(rng.choice(grader.folder.order))
            grader.settle()
        elif choice < 0.3:
            grader.layer.visible = rng.random() < 0.5
            rng.choice([grader.workspace.current.undo, grader.workspace.current.redo])()
        else:
            grader.mark(pixel)
        marked = np.flatnonzero(grader.layer.data).tolist()
        os.write(log, f"{time.time()}|{grader.walker.name}|{marked}\n".encode())
        grader.settle(rng.uniform(0.02, 0.25))


def lose_the_disk(images, elsewhere, how):
    from napari_retina.gui.saving import rescue

    grader = Grader(images)
    grader.mark(0)
    grader.workspace.flush()
    problems = []
    grader.workspace.saving_problem.connect(problems.append)
    if how == "full":
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, -1))
    else:
        for folder in [Path(images), *(p for p in Path(images).rglob("*") if p.is_dir())]:
            folder.chmod(0o555)
    for pixel in (1, 2):  # the second is on the next image
        grader.mark(pixel)
        grader.walker.step(True)
        grader.settle(0.6)
    print(problems[-1])

    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))  # the other disk has room
    rescue.ask_for_folder = lambda *_: Path(elsewhere)
    rescue.save_elsewhere(grader.workspace)
    grader.mark(3)
    grader.workspace.require_saved()


def open_read_only(images):
    grader = Grader(images)
    grader.mark(5)
    grader.workspace.require_saved()


def second_window(images):
    grader = Grader(images)
    print(grader.messages[-1], grader.workspace.current)
    grader.walker.step(True)
    grader.settle()
    grader.mark(7)
    grader.workspace.require_saved()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

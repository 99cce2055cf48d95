"""Real processes that are killed, lose their disk, or share a project."""

import json
import multiprocessing
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import napari_retina as retina
from napari_retina.project.autosave import Autosaver
from napari_retina.project.library import Library
from napari_retina.project.listing import list_project
from tests.projects import own_labels, write_photographs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process controls")


def make_images(folder, photograph):
    return write_photographs(folder, photograph[::4, ::4], ["a.png", "b.png"])


def marked(project, key):
    labels = own_labels(project.images / key)
    return [] if labels is None else np.flatnonzero(labels).tolist()


def run(*arguments):
    # Root would write to a read-only folder all the same.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    command = [*unprivileged, sys.executable, "-m", "tests.editing_process", *arguments]
    return subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True, timeout=120)


def test_sigkill_at_50_random_moments_loses_at_most_2_seconds(tmp_path, photograph):
    from tests.editing_process import edit_until_killed

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.editing_process"])

    def kill_and_check(seed):
        images, log = make_images(tmp_path / str(seed), photograph), tmp_path / f"{seed}.log"
        process = context.Process(target=edit_until_killed, args=(images, log, seed))
        process.start()
        while process.is_alive() and not (log.exists() and log.stat().st_size):
            time.sleep(0.05)
        time.sleep(random.Random(seed).uniform(1.5, 4))
        assert process.is_alive()
        killed = time.time()
        process.kill()
        process.join()

        project = retina.open_project(images)
        assert [row.problem for row in list_project(Library(), project).values()] == ["", ""]
        history = [line.split("|") for line in log.read_text().splitlines()]
        for key in project.photographs():
            states = [(0, [])] + [(float(t), json.loads(m)) for t, k, m in history if k == key]
            due = max(index for index, (when, _) in enumerate(states) if when <= killed - 2)
            assert marked(project, key) in [pixels for _, pixels in states[due:]]
            assert not Autosaver().open(Library().look_up(images / key)).lookup.problem
        return sum(len(marked(project, key)) for key in ("a.png", "b.png"))

    with ThreadPoolExecutor(5) as pool:
        assert sum(pool.map(kill_and_check, range(50))) > 200


@pytest.mark.parametrize(
    ("how", "cause"), [("full", "File too large"), ("read-only", "Permission denied")]
)
def test_a_lost_disk_is_reported_and_the_work_goes_elsewhere(tmp_path, photograph, how, cause):
    images = make_images(tmp_path / "images", photograph)
    (tmp_path / "other").mkdir()
    assert cause in run("lose_the_disk", images, tmp_path / "other", how)
    project = retina.open_project(images)
    assert project.folder == tmp_path / "other/retina-project"
    assert (marked(project, "a.png"), marked(project, "b.png")) == ([0, 1], [2, 3])


def test_a_read_only_folder_gets_its_project_elsewhere(tmp_path, photograph):
    images = make_images(tmp_path / "images", photograph)
    images.chmod(0o555)
    run("open_read_only", images)
    assert sorted(path.name for path in images.iterdir()) == ["a.png", "b.png"]
    assert marked(retina.open_project(images), "a.png") == [5]


def test_a_second_window_cannot_touch_the_image_that_the_first_has_open(tmp_path, photograph):
    project = retina.open_project(make_images(tmp_path / "images", photograph))
    first = Autosaver()
    first.open(Library().look_up(project.images / "a.png"))
    assert (
        run("second_window", project.images).strip() == "a.png: it is open in another window None"
    )
    assert (marked(project, "a.png"), marked(project, "b.png")) == ([], [7])

"""Long runs: killed and resumed, and on a real local Dask cluster."""

import subprocess
import sys
import threading
import time

import cv2
import numpy as np
import psutil
import pytest

import napari_retina as retina
from napari_retina.io.images import write_png
from tests.projects import correct, rows_of, swapped

COUNT = 10


@pytest.fixture(scope="module")
def cohort(tmp_path_factory, photograph):
    folder = tmp_path_factory.mktemp("cohort")
    for number in range(COUNT):
        write_png(folder / f"{number:02}.png", cv2.subtract(photograph, (number,) * 3))
    return folder


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def kill_when(condition, *arguments):
    program = "from napari_retina.cli.app import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, *map(str, arguments)]) as process:
        try:
            wait_for(lambda: condition() or process.poll() is not None)
        finally:
            process.kill()


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("*.png")}


@pytest.mark.parametrize("is_replacing", [False, True])
def test_segment_resumes_after_a_kill(cli, cohort, tmp_path, is_replacing):
    for number in range(COUNT if is_replacing else 0):
        retina.write_labels(tmp_path / f"{number:02}.png", np.ones((4, 4), np.uint8))
    old = stamps(tmp_path).items()
    command = ["segment", cohort, "--out", tmp_path] + ["--overwrite"] * is_replacing
    kill_when(lambda: len(stamps(tmp_path).items() - old) >= 2, *command)
    before = stamps(tmp_path).items() - old
    assert 2 <= len(before) < COUNT
    assert cli(*command).status == 0
    assert before < stamps(tmp_path).items()
    assert len(stamps(tmp_path).items() - old) == COUNT


def test_a_kill_between_a_photographs_two_files_loses_neither(cli, cohort, tmp_path):
    command = [
        "segment",
        cohort / "00.png",
        "--out",
        tmp_path / "a",
        "--probabilities",
        tmp_path / "b",
    ]
    cli(*command)
    (tmp_path / "a/00.png").unlink()
    before = stamps(tmp_path / "b")
    cli(*command)
    assert (tmp_path / "a/00.png").exists()
    assert stamps(tmp_path / "b") == before


def test_measure_resumes_after_a_kill(cli, cohort, tmp_path):
    table = tmp_path / "table.csv"

    def some_are_measured():
        return len(list(tmp_path.glob(".table.csv.cache/*/figures-*"))) >= 2

    kill_when(some_are_measured, "measure", cohort, "--out", table)
    assert not table.exists()
    resumed = cli("measure", cohort, "--out", table)
    assert "were measured before" in resumed.err
    cli("measure", cohort, "--out", tmp_path / "whole.csv", "--workers", 1)
    assert rows_of(table) == rows_of(tmp_path / "whole.csv")
    assert not list(tmp_path.glob(".*"))


def test_a_cluster_loses_nothing_when_a_worker_is_killed(
    cli, cohort, tmp_path, labels, monkeypatch
):
    from distributed import LocalCluster

    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, local_directory=tmp_path / "dask", **options) as cluster:
        victim, out, seen = psutil.Process(cluster.workers[0].pid), tmp_path / "out", []

        def kill_midway():
            wait_for(lambda: len(stamps(out)) >= 2)
            victim.kill()
            seen.append(len(stamps(out)))

        threading.Thread(target=kill_midway, daemon=True).start()
        there = ["--scheduler", cluster.scheduler_address]
        assert cli("segment", cohort, "--out", out, *there).status == 0
        assert seen[0] < COUNT == len(stamps(out))
        # The workers were started with another data folder, and cannot see this draft.
        monkeypatch.setenv("NAPARI_RETINA_HOME", str(tmp_path / "home"))
        correct(cohort / "01.png", swapped(labels))
        inputs = [cohort / "00.png", cohort / "01.png", cohort / "absent.png"]
        cli("measure", *inputs, "--out", tmp_path / "there.csv", *there)
    cli("measure", *inputs, "--out", tmp_path / "here.csv")
    assert rows_of(tmp_path / "there.csv") == rows_of(tmp_path / "here.csv")
    assert rows_of(tmp_path / "there.csv")[1]["decisions_from"] == "draft"
    cli("segment", cohort / "09.png", "--out", tmp_path / "here")
    assert (tmp_path / "here/09.png").read_bytes() == (out / "09.png").read_bytes()


def test_workers_wait_for_a_torch_that_another_thread_is_importing(tmp_path):
    (tmp_path / "torch.py").write_text(
        "import time, __main__\n"
        "__main__.importing.set()\n"
        "time.sleep(0.5)\n"
        "get_num_threads, set_num_threads = lambda: 2, print\n"
    )
    script = (
        "import threading\n"
        "from napari_retina.batch.workers import Workers\n"
        "importing = threading.Event()\n"
        "threading.Thread(target=__import__, args=['torch']).start()\n"
        "importing.wait(60)\n"
        "print(dict(Workers(2).run(abs, [('a', -3)])))\n"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert ran.stdout.splitlines() == ["1", "2", "{'a': 3}"]

"""The training process of a job folder."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from filelock import Timeout

from napari_retina.errors import RetinaError
from napari_retina.jobs.folder import JobFolder, Status
from napari_retina.jobs.recipe import Recipe

# Without these, glibc returns each step's memory to the system and is slow to get it back.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**32), "MALLOC_MMAP_THRESHOLD_": str(2**30)}
WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "BELOW_NORMAL_PRIORITY_CLASS")
LOW_PRIORITY = 10  # At 19, the lowest, a job would all but stand still on a busy machine.


def start(job: JobFolder, recipe: Recipe) -> None:
    """Start the job, or resume it, or leave it running. The process outlives this one."""
    if job.recipe_file.exists() and job.read_recipe() != recipe:
        if job.checkpoint.exists() or is_running(job):
            raise RetinaError(
                f"{job.path} holds a run with other settings; delete that folder to start afresh"
            )
    elif is_running(job):
        return
    job.write_recipe(recipe)
    job.write_status(Status())
    for outdated in (job.stop_request, job.comparison_file):
        outdated.unlink(missing_ok=True)
    process = _launch(job)
    # Until the process holds its lock, a watcher would take it for dead.
    while process.poll() is None and not is_running(job):
        time.sleep(0.05)


def _launch(job: JobFolder) -> subprocess.Popen[bytes]:
    """Start the process at a low priority, so that clicks in the GUI stay quick."""
    environment = KEEP_FREED_MEMORY | dict(os.environ, PYTHONIOENCODING="utf-8")
    creation_flags = sum(getattr(subprocess, flag, 0) for flag in WINDOWS_FLAGS)
    with job.log.open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "napari_retina.training", str(job.path)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
            # The terminal's signals must not reach the process, so it gets its own group on POSIX
            # and its own hidden console on Windows. setsid is not used, because Linux would then
            # give it a fair share of the CPU whatever its priority.
            process_group=0,
            creationflags=creation_flags,
        )
    if psutil.POSIX:
        with suppress(psutil.Error):
            psutil.Process(process.pid).nice(LOW_PRIORITY)
    return process


def request_stop(job: JobFolder) -> None:
    job.stop_request.touch()


def is_running(job: JobFolder) -> bool:
    if not job.path.is_dir():
        return False
    try:
        with job.lock(timeout=0):
            return False
    except Timeout:
        return True


def current_status(job: JobFolder) -> Status:
    """Return the last report, marked as failed if the process died before it had ended."""
    running = is_running(job)
    status = job.read_status()
    if not running and status.state in ("preparing", "training"):
        message = "the training process was killed, perhaps for lack of memory"
        return status.model_copy(update={"state": "failed", "message": message})
    return status

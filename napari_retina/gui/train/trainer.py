"""Starting and following the fine-tuning job. It runs on when napari closes, and is found again."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.analysis.inputs import model_id
from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace.model_choice import ModelChoice
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.atomic import retry_if_locked
from napari_retina.jobs import process
from napari_retina.jobs.fine_tuning import DEFAULT_MINUTES, fine_tuning_recipe
from napari_retina.jobs.folder import JobFolder, Status
from napari_retina.jobs.recipe import Recipe
from napari_retina.jobs.snapshot import from_folders, from_project, take_snapshot
from napari_retina.models.catalog import model_path
from napari_retina.progress import Progress
from napari_retina.project.home import data_folder
from napari_retina.project.models import keep_model

POLL_MILLISECONDS = 500


@dataclass(frozen=True)
class Request:
    """What the user has set up for a job.

    `folders` hold the images and the labels. If it is None, the project's done images are used.
    """

    folders: tuple[Path, Path] | None
    model: str
    scratch: bool = False
    minutes: float = DEFAULT_MINUTES
    device: str = "auto"
    advanced: dict[str, float] = field(default_factory=dict)


class Trainer(QObject):
    changed = Signal()
    supply_changed = Signal()  # This is emitted when `done_count` is set.

    def __init__(self, workspace: Workspace, models: ModelChoice) -> None:
        super().__init__()
        self.workspace = workspace
        self.models = models
        self.done_count = 0  # This many photographs of the open project are done.
        self.job = JobFolder(data_folder() / "job")
        self.status: Status | None = None
        self.result: str | None = None  # This is the job's model, among the user's own.
        self.task = workspace.new_task(for_the_photograph=False)
        # Launching has its own task, because unlike preparing it cannot be cancelled.
        self._launching = workspace.new_task(for_the_photograph=False)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.poll)
        self.workspace.quitting.connect(self._timer.stop)

    @property
    def is_running(self) -> bool:
        return self.status is not None and self.status.state in ("preparing", "training")

    def set_done_count(self, count: int) -> None:
        self.done_count = count
        self.supply_changed.emit()

    def verdict_still_holds(self) -> bool:
        """Tell whether the job's comparison applies to the model in use and the open project."""
        project = self.workspace.project
        job_images = self.job.read_recipe().data[0].images
        if project and job_images != project.images and self.job.from_project_marker.exists():
            return False
        with suppress(RetinaError):
            return model_id(str(self.job.rival_model)) == model_id(self.models.in_use)
        return False

    def start(self, request: Request, confirm: Callable[[str, list[str]], bool]) -> None:
        """Prepare a job in the background, and then launch it.

        `confirm` is asked a question, with details, before anything is left out or given up.
        """
        self.poll()
        if self.is_running or self.task.busy or self._launching.busy:
            raise RetinaError("A job is running. Wait for it, or stop it.")
        if self.job.best_model.exists():
            keep_model(self.job.best_model)  # The last job's folder is about to be deleted.
        can_resume = (
            self.status and self.status.state != "finished" and self.job.checkpoint.exists()
        )
        if can_resume and not confirm("The last job can still be resumed. Give it up?", []):
            return
        project = None if request.folders else self.workspace.require_project()
        self.workspace.require_saved()
        # The new job is prepared beside the last one, which is kept if preparing fails.
        next_job = JobFolder(self.job.path.with_name("next job"))
        in_use = self.models.in_use
        models = [in_use] if request.scratch else [in_use, request.model]

        def prepare(progress: Progress) -> tuple[Recipe, list[str]]:
            if request.folders:
                source = from_folders(*request.folders)
            else:
                assert project is not None
                source = from_project(project)
            shutil.rmtree(next_job.path, ignore_errors=True)
            snapshot, faults = take_snapshot(next_job, source, progress, models)
            if project:
                next_job.from_project_marker.touch()
            # The recipe must name the labels' place after the folder has been renamed.
            snapshot = snapshot.model_copy(update={"labels": self.job.labels})
            recipe = fine_tuning_recipe(
                snapshot,
                request.model,
                request.minutes,
                request.scratch,
                request.device,
                request.advanced,
            )
            recipe = recipe.model_copy(update={"compare_with": model_path(in_use).resolve()})
            unpaired = [f"{path.name}: it has no partner" for path in source.unpaired]
            return recipe, unpaired + faults

        def launch(prepared: tuple[Recipe, list[str]]) -> None:
            recipe, faults = prepared
            if faults and not confirm("Train without these?", faults):
                return
            if process.is_running(self.job):
                raise RetinaError("Another window has just started a job.")
            with naming(self.job.path):
                if self.job.path.exists():
                    retry_if_locked(shutil.rmtree)(self.job.path)
                next_job.path.rename(self.job.path)
            self._run(recipe)

        self.task.start(prepare, launch)

    def resume(self) -> None:
        if not self._launching.busy:
            self._run(self.job.read_recipe())

    def stop(self) -> None:
        process.request_stop(self.job)

    def poll(self) -> None:
        """Read the job's status, and keep its model once it has ended."""
        if self._launching.busy:  # The process does not hold its lock yet, and would seem dead.
            return
        was_running = self.is_running
        self.status = process.current_status(self.job) if self.job.status_file.exists() else None
        if self.is_running:
            self.result = None
            self._timer.start(POLL_MILLISECONDS)
        else:
            self._timer.stop()
            if self.job.best_model.exists():
                with self.workspace.reporting():
                    self.result = self.models.keep(self.job.best_model)
            if was_running and self.status:
                self.workspace.say(f"Fine-tuning {self.status.state}. See the Train panel.")
        self.changed.emit()

    def _run(self, recipe: Recipe) -> None:
        self.result = None
        self.workspace.say("Fine-tuning. You can go on labelling, or quit and come back.")
        self._launching.start(lambda _: process.start(self.job, recipe), lambda _: self.poll())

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
    folders: tuple[Path, Path] | None  # These hold images and labels; None takes the done images.
    model: str
    scratch: bool = False
    minutes: float = DEFAULT_MINUTES
    device: str = "auto"
    advanced: dict[str, float] = field(default_factory=dict)


class Trainer(QObject):
    changed = Signal()
    supply_changed = Signal()

    def __init__(self, workspace: Workspace, models: ModelChoice) -> None:
        super().__init__()
        self.workspace, self.models = workspace, models
        self.done_count = 0  # This many photographs of the open project are done.
        self.job = JobFolder(data_folder() / "job")
        self.status: Status | None = None
        self.result: str | None = None  # This is the job's model, among the user's own.
        self.task = workspace.new_task(for_the_photograph=False)
        # Launching is a task apart, as the process cannot be called back once it starts.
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
        """Whether the job's rival is the model in use, and its images are not another project's."""
        project, images = self.workspace.project, self.job.read_recipe().data[0].images
        if project and images != project.images and self.job.from_project_marker.exists():
            return False
        with suppress(RetinaError):
            return model_id(str(self.job.rival_model)) == model_id(self.models.in_use)
        return False

    def start(self, request: Request, confirm: Callable[[str, list[str]], bool]) -> None:
        """`confirm` is asked a question, with details, before anything is left out or given up."""
        self.poll()
        if self.is_running or self.task.busy or self._launching.busy:
            raise RetinaError("A job is running. Wait for it, or stop it.")
        if self.job.best_model.exists():
            keep_model(self.job.best_model)  # Its folder is about to go.
        is_unfinished = (
            self.status and self.status.state != "finished" and self.job.checkpoint.exists()
        )
        if is_unfinished and not confirm("The last job can still be resumed. Give it up?", []):
            return
        project = None if request.folders else self.workspace.require_project()
        self.workspace.require_saved()
        draft = JobFolder(self.job.path.with_name("next job"))
        in_use = self.models.in_use

        def prepare(progress: Progress) -> tuple[Recipe, list[str]]:
            if request.folders:
                source = from_folders(*request.folders)
            else:
                assert project is not None
                source = from_project(project)
            shutil.rmtree(draft.path, ignore_errors=True)
            data, faults = take_snapshot(draft, source, progress)
            if project:
                draft.from_project_marker.touch()
            recipe = fine_tuning_recipe(
                data.model_copy(update={"labels": self.job.labels}),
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
                draft.path.rename(self.job.path)
            self._run(recipe)

        self.task.start(prepare, launch)

    def resume(self) -> None:
        if not self._launching.busy:
            self._run(self.job.read_recipe())

    def stop(self) -> None:
        process.request_stop(self.job)

    def poll(self) -> None:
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

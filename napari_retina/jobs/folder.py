"""The job folder, through which a training process and its watchers talk.

Files outlive both sides, so either can be restarted without the other.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import ValidationError

from napari_retina.io.atomic import retry_if_locked, write_atomically
from napari_retina.jobs.comparison import Comparison
from napari_retina.jobs.recipe import Recipe
from napari_retina.models.card import Record


class StoppedWhilePreparingError(Exception):
    """A stop was requested before the images were ready."""


class Status(Record):
    """One report from the training process."""

    state: Literal["preparing", "training", "finished", "stopped", "failed"] = "preparing"
    progress: float = 0
    step: int = 0
    loss: float | None = None
    score: float | None = None  # This is set only in the report that follows a validation.
    seconds_left: float = 0
    message: str = ""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class JobFolder:
    path: Path

    @property
    def recipe_file(self) -> Path:
        return self.path / "recipe.json"

    @property
    def status_file(self) -> Path:
        return self.path / "status.json"

    @property
    def log(self) -> Path:
        return self.path / "log.txt"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def best_model(self) -> Path:
        return self.path / "best.safetensors"

    @property
    def judged_model(self) -> Path:
        """The new model as it was before it learnt from the validation images."""
        return self.path / "judged.safetensors"

    @property
    def start_model(self) -> Path:
        return self.path / "start.safetensors"

    @property
    def rival_model(self) -> Path:
        """The model that the new one is compared with."""
        return self.path / "rival.safetensors"

    @property
    def from_project_marker(self) -> Path:
        return self.path / "from-project"

    @property
    def stop_request(self) -> Path:
        return self.path / "stop"

    @property
    def labels(self) -> Path:
        return self.path / "labels"

    @property
    def history_file(self) -> Path:
        return self.path / "history.jsonl"

    @property
    def comparison_file(self) -> Path:
        return self.path / "comparison.json"

    def picture(self, index: int) -> Path:
        """Name the picture that shows a validation image before, after and as labelled."""
        return self.path / "pictures" / f"{index}.png"

    def lock(self, timeout: float) -> FileLock:
        """Return the lock that the training process holds for as long as it lives."""
        return FileLock(self.path / "lock", timeout=timeout)

    def read_recipe(self) -> Recipe:
        return Recipe.model_validate_json(self.recipe_file.read_bytes())

    def write_recipe(self, recipe: Recipe) -> None:
        """Write the recipe, and copy its models, as the originals may change before a resume."""
        if not self.checkpoint.exists():
            _copy_model(recipe.start_from, self.start_model)
            _copy_model(recipe.compare_with or recipe.start_from, self.rival_model)
        write_atomically(self.recipe_file, recipe.model_dump_json(indent=2).encode())

    def read_status(self) -> Status:
        read_bytes = retry_if_locked(self.status_file.read_bytes)
        return Status.model_validate_json(read_bytes())

    def write_status(self, status: Status) -> None:
        write_atomically(self.status_file, status.model_dump_json().encode())
        if status.state == "training":
            with self.history_file.open("a", encoding="utf-8") as history:
                history.write("\n" + status.model_dump_json())

    def read_history(self) -> list[Status]:
        """Read the reports so far, without those of steps that a resumed run has taken again."""
        if not self.history_file.exists():
            return []
        history: list[Status] = []
        for line in self.history_file.read_bytes().splitlines():
            with suppress(ValidationError):  # A line may be only half written.
                status = Status.model_validate_json(line)
                while history and history[-1].step > status.step:
                    history.pop()
                history.append(status)
        return history

    def read_comparison(self) -> Comparison | None:
        if not self.comparison_file.exists():
            return None
        return Comparison.model_validate_json(self.comparison_file.read_bytes())


def _copy_model(source: Path | None, copy: Path) -> None:
    """Replace an earlier copy, or just remove it if there is no source."""
    copy.unlink(missing_ok=True)
    if source is not None:
        write_atomically(copy, source.read_bytes())

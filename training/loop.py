"""The training loop: steps, validation, the learning rate, checkpoints."""

import datetime
import logging
import math
import time
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from napari_retina.errors import RetinaError
from napari_retina.jobs.comparison import ENOUGH_IMAGES
from napari_retina.jobs.folder import JobFolder, Status, StoppedWhilePreparingError
from napari_retina.jobs.recipe import Recipe, Stage
from napari_retina.models.card import ModelCard
from napari_retina.models.devices import choose_device
from napari_retina.models.model import Model, build_network, load_model, save_model
from napari_retina.models.predict import predict
from napari_retina.project.learnt import record_learnt
from napari_retina.vessels.scores import CENTRELINE_SCORES, Scores, mean_scores, score

from .augment import Batch, Batches
from .checkpoint import RunState, load_checkpoint, save_checkpoint
from .compare import write_comparison
from .data import TrainingData, load_data
from .data_files import check_data_files, record_data_files
from .losses import dice_loss, total_loss
from .optimiser import Optimiser
from .pacing import is_behind_the_clock, learning_rate, progress_of
from .tuning_data import TuningData

CHECKPOINT_SECONDS = 30
STATUS_SECONDS = 1
SMOOTHING = 0.02  # The latest batch has this weight in the running means.
ALWAYS_REPORTED = ("av_dice", "av_accuracy", "vessel_dice")
SLOW = "This computer is slow or busy, so the job takes longer than was asked, to learn enough."

log = logging.getLogger(__name__)


class Run:
    """One job, started afresh or from the checkpoint in its folder."""

    def __init__(self, job: JobFolder) -> None:
        self.job = job
        self.recipe = job.read_recipe()
        self.schedule = self.recipe.schedule
        is_resuming = job.checkpoint.exists()
        if is_resuming:
            check_data_files(job, self.recipe)
        else:
            record_data_files(job, self.recipe)

        # The starting model is also the teacher, so the data are loaded before the checkpoint is.
        self.model = _starting_model(self.recipe, job)
        self.model.network.eval()
        self.warnings: tuple[str, ...] = ()
        self.data, self._data_after_verdict = self._load_data()
        self._start_learning()
        self.optimiser = Optimiser(self.model.network, self.schedule)
        self.state = RunState()
        if is_resuming:
            self.state = load_checkpoint(job.checkpoint, self.model.network, self.optimiser)
        if self.state.is_judged:
            self.data = self._data_after_verdict
        self.batches = Batches(self.data, self.recipe, self.model.device)
        log.info(
            "%d training and %d validation images on %s, from step %d",
            sum(credit.images for credit in self.data.credits),
            len(self.data.validation),
            self.model.device,
            self.state.step,
        )

    @property
    def progress(self) -> float:
        """The share of the run that is done."""
        return progress_of(self.schedule, self.state)

    @property
    def finished(self) -> bool:
        """Whether the schedule has ended, or the score has stopped improving."""
        stalled = self.state.epochs_since_best > (self.schedule.stop_epochs or math.inf)
        return stalled or self.state.epoch >= self.schedule.epochs

    @property
    def _verdict_at(self) -> float:
        """The share of the run after which it learns from the validation images too."""
        tuning = self.recipe.tuning
        return tuning.verdict_at if tuning and self.data.validation else 1

    def train(self) -> None:
        """Go on until the schedule ends or a stop is requested. The best model is kept."""
        last_status = last_checkpoint = time.monotonic()
        while not self.finished and not self.job.stop_request.exists():
            started = time.monotonic()
            self._step()
            self.state.seconds += time.monotonic() - started
            if self.progress * self.schedule.epochs >= self.state.epoch + 1:
                self._end_epoch()
            if self._verdict_at <= self.progress < 1 and not self.state.is_judged:
                self._keep_for_verdict()
            if started - last_status > STATUS_SECONDS:
                self.job.write_status(self._status())
                last_status = started
            if started - last_checkpoint > CHECKPOINT_SECONDS:
                self._save_checkpoint()
                last_checkpoint = started
        if self.state.step and not self.finished:
            # The last steps before a stop may have been the best.
            self._keep_if_best()
        self._save_checkpoint()
        write_comparison(self.job, self.recipe, self.data.validation)
        ending = "finished" if self.finished else "stopped"
        self.job.write_status(self._status().model_copy(update={"state": ending}))

    def _load_data(self) -> tuple[TrainingData, TrainingData]:
        """Read the data for the steps before the verdict, and that for the steps after it."""

        def report(share: float) -> None:
            if share and self.job.stop_request.exists():
                raise StoppedWhilePreparingError
            self.job.write_status(Status(progress=share))

        if self.recipe.tuning is None:
            data = load_data(self.recipe, self.model, self.job.path, report)
            return data, data
        own = TuningData(self.recipe, self.model if self.recipe.start_from else None, self.job.path)
        before, after = own.load(report)
        self.warnings = own.warnings()
        return before, after

    def _start_learning(self) -> None:
        # In these networks, the mode matters to the batch norms alone.
        tuning = self.recipe.tuning
        self.model.network.train(not (tuning and tuning.keeps_statistics))

    def _keep_for_verdict(self) -> None:
        """Keep the model that has not seen the validation images, and go on to learn those too."""
        self._save_model(self.job.judged_model, self.state.scores)
        self.state.is_judged = True
        self.data = self._data_after_verdict
        self.batches = Batches(self.data, self.recipe, self.model.device)
        log.info("step %d: learning from the images that were set aside too", self.state.step)
        self._save_checkpoint()

    def _step(self) -> None:
        """Learn from one batch."""
        state = self.state
        batch = self.batches.draw(self._stage(), state.step)
        logits = self.model.logits(batch.inputs)
        loss = total_loss(logits, batch, self.recipe.loss, state.use_costs)
        if not loss.isfinite():
            raise RetinaError("the loss is no longer a number; lower the learning rate")
        self.optimiser.step(loss, learning_rate(self.schedule, state, self._verdict_at))

        state.step += 1
        # Early on this is the plain mean, so that the start at zero leaves no trace.
        weight = max(SMOOTHING, 1 / state.step)
        state.loss = (1 - weight) * (state.loss or 0) + weight * loss.item()
        if self.recipe.loss.centreline_gain and not state.use_costs:
            state.vessel_dice += weight * (_vessel_dice(logits, batch) - state.vessel_dice)
            if state.vessel_dice >= self.recipe.loss.centreline_from_dice:
                state.use_costs = True
                log.info("step %d: the centreline cost map is now on", state.step)

    def _stage(self) -> Stage:
        """Find the stage that the run is in."""
        for stage in self.recipe.stages:
            if self.progress < stage.until:
                return stage
        return self.recipe.stages[-1]

    def _end_epoch(self) -> None:
        """Validate, cut the learning rate on a plateau, and save a checkpoint."""
        state = self.state
        state.epoch = int(self.progress * self.schedule.epochs)
        if self._keep_if_best():
            state.epochs_since_best = 0
        else:
            state.epochs_since_best += 1
        if state.epochs_since_best == self.schedule.plateau_epochs:
            state.plateau_factor /= 10
        self._save_checkpoint()

    def _keep_if_best(self) -> bool:
        """Validate, save the model if it is the best so far, and tell whether it was.

        Without validation images, the latest model counts as the best. So it does in fine-tuning,
        where to choose by the validation images would flatter the verdict.
        """
        state = self.state
        scores = {} if state.is_judged else self._validate()
        shown = "".join(f", {name} {value:.4f}" for name, value in scores.items())
        log.info("epoch %d, step %d: loss %.4f%s", state.epoch, state.step, state.loss, shown)
        if scores:
            tracked = [scores[name] for name in self.schedule.tracked if name in scores]
            value = fmean(tracked) if tracked else scores["vessel_dice"]
            self.job.write_status(self._status().model_copy(update={"score": value}))
            is_no_better = state.best_score is not None and value <= state.best_score
            # One or two images are too few to prefer an earlier model to the fully trained one.
            is_kept_anyway = self.progress == 1 and len(self.data.validation) < ENOUGH_IMAGES
            if is_no_better and not is_kept_anyway and not self.recipe.tuning:
                return False
            state.best_score = value
            state.scores = scores
        self._save_model(self.job.best_model, state.scores)
        return True

    def _validate(self) -> Scores:
        """Average the scores of the validation images, less those that the labels do not allow."""
        if not self.data.validation:
            return {}
        needs_centrelines = not CENTRELINE_SCORES.isdisjoint(self.schedule.tracked)
        self.model.network.eval()
        by_image = []
        for _, photograph, reference in self.data.validation:
            predicted = predict(photograph, self.model, check=False).labels
            by_image.append(score(predicted, reference, centrelines=needs_centrelines))
        self._start_learning()
        means = mean_scores(by_image)
        names = self.schedule.tracked + ALWAYS_REPORTED
        return {name: means[name] for name in names if not math.isnan(means[name])}

    def _save_model(self, path: Path, scores: Scores) -> None:
        """Write the model, with a card that says how it was trained."""
        credits = self.model.card.training_data + self.data.credits
        facts = {
            "training_data": tuple(dict.fromkeys(credits)),
            "date": datetime.date.today().isoformat(),
            "steps": self.state.step,
            "validation": {name: round(value, 4) for name, value in scores.items()},
        }
        card = self.model.card.model_copy(update=facts)
        save_model(Model(card, self.model.network), path)
        if self.recipe.tuning:
            parent = self.job.start_model if self.recipe.start_from else None
            record_learnt(path, self.data.pixel_ids, parent)

    def _save_checkpoint(self) -> None:
        save_checkpoint(self.job.checkpoint, self.model.network, self.optimiser, self.state)

    def _status(self) -> Status:
        return Status(
            state="training",
            progress=self.progress,
            step=self.state.step,
            loss=self.state.loss,
            seconds_left=self.state.seconds * (1 / max(self.progress, 1e-9) - 1),
            message=SLOW if is_behind_the_clock(self.schedule, self.state) else "",
            warnings=self.warnings,
        )


def _vessel_dice(logits: Tensor, batch: Batch) -> float:
    """Score the vessel output, which is the last, on a batch."""
    predicted = (logits[:, -1:] > 0).float()
    return 1 - dice_loss(predicted, batch.targets[:, -1:]).item()


def _starting_model(recipe: Recipe, job: JobFolder) -> Model:
    """Build the recipe's network, with the weights of the model that it starts from, if any."""
    torch.manual_seed(recipe.seed)
    network = build_network(recipe.design, choose_device(recipe.device))
    card = ModelCard(name=recipe.name, design=recipe.design)
    if recipe.start_from:
        parent = load_model(job.start_model, "cpu")
        # A part that the recipe's options add keeps its fresh weights.
        network.load_state_dict(network.state_dict() | parent.network.state_dict())
        # The terms of the parent's data still bind the result.
        card = card.model_copy(
            update={"parent": parent.id, "training_data": parent.card.training_data}
        )
    return Model(card, network)

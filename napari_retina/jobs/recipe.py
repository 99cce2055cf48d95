"""A recipe: everything that decides a training run. docs/training.md describes each setting."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, ValidationError, model_validator

from napari_retina.errors import RetinaError
from napari_retina.models.card import Design, Record


class Draft(Record):
    """The prediction that a photograph's labels started from. It has no models if they are gone."""

    models: tuple[Path, ...] = ()
    flips: bool = False


class DataSet(Record):
    """A folder of photographs to learn from.

    Attributes
    ----------
    labels
        A folder of label files, or a table of disc and fovea centres.
    self_trained
        Whether the starting model supplies the types, or all the labels if there are none.
    photograph_edges
        Whether the starting model's vessels are drawn in to the edges that the photograph shows.
    every
        Only every so many photographs are used, which spares the starting model's time.
    share
        How many of the crops come from this set, relative to the other sets.
    validation
        The photographs to set aside: the last so many by name, or these files.
    long_crossings_are_unknown
        This is for sets that paint unclear vessels as crossings.
    drafts
        Where labels are a corrected prediction, that prediction, by the photograph's name.
    """

    name: str
    images: Path
    labels: Path | None = None
    self_trained: bool = False
    photograph_edges: bool = False
    every: int = Field(default=1, gt=0)
    share: float = Field(default=1, gt=0)
    validation: int | tuple[str, ...] = 0
    long_crossings_are_unknown: bool = False
    drafts: dict[str, Draft] = Field(default_factory=dict)
    credit: str = ""
    terms: str = ""


class Stage(Record):
    """A crop size and a batch size, which hold `until` that share of the run is done."""

    until: float = 1
    crop: int = Field(ge=48, le=4096)
    batch: int = Field(gt=0)


class Augmentation(Record):
    """How the photographs are varied. Every crop is also rotated and mirrored at random.

    Attributes
    ----------
    zoom
        The least and the greatest zoom.
    elastic
        The standard deviation of the elastic displacement, in pixels.
    narrow
        The probability that the field of view is cut to a smaller circle.
    blur
        The largest sigma of the blur that a quarter of the photographs get.
    camera
        The probability of each fault in training/camera.py.
    mishaps
        The probability of each of the worse faults in training/mishaps.py.
    decoys
        The probability of each decoy in training/decoys.py. It is for the landmark model.
    gain
        The standard deviation of the log gain of the network's inputs. It is drawn once for all
        channels and again for each.
    shift
        The standard deviation of each input channel's offset.
    noise
        The largest standard deviation of the noise that half of the crops get.
    """

    zoom: tuple[float, float] = (1, 1)
    elastic: float = 0
    narrow: float = 0
    blur: float = 0
    camera: float = Field(default=0, ge=0, le=1)
    mishaps: float = Field(default=0, ge=0, le=1)
    decoys: float = Field(default=0, ge=0, le=1)
    gain: float = 0
    shift: float = 0
    noise: float = 0


class Loss(Record):
    """The weight of each term of the loss.

    Attributes
    ----------
    type
        The weight of artery against vein, on vessel pixels only.
    centreline_gain
        Pixels count in `mse` and `bce` by 1 + this × the centreline cost map.
    centreline_from_dice
        The cost map is used once the running vessel Dice has reached this.
    """

    dice: NonNegativeFloat = 0
    squared_dice: NonNegativeFloat = 0
    cldice: NonNegativeFloat = 0
    mse: NonNegativeFloat = 0
    bce: NonNegativeFloat = 0
    type: NonNegativeFloat = 0
    skeleton_iterations: int = 5
    centreline_gain: NonNegativeFloat = 0
    centreline_from_dice: float = 0.6

    @model_validator(mode="after")
    def _must_teach(self) -> Self:
        if not max(self.dice, self.squared_dice, self.cldice, self.mse, self.bce) > 0:
            raise ValueError("one of dice, squared_dice, cldice, mse and bce must be above 0")
        return self


class Schedule(Record):
    """How long a run lasts, and at which learning rate.

    Attributes
    ----------
    steps, minutes
        The run ends at whichever comes first.
    least_steps
        A run goes on past its `minutes` until it has made so many steps.
    epochs
        The run is divided into this many equal parts, each ending in a validation.
    fine_tuning_rate
        This takes the place of `learning_rate` when users fine-tune the result.
    muon
        Whether the inner convolutions are trained by Muon rather than AdamW.
    warm_up, decay
        The first and the last share of the run, in which the rate rises and falls linearly.
    plateau_epochs
        After this many epochs without a better score, the rate is cut to a tenth.
    stop_epochs
        After more than this many epochs without a better score, the run stops.
    tracked
        The mean of these scores picks the best epoch.
    """

    steps: int | None = Field(default=None, gt=0)
    minutes: float | None = Field(default=None, gt=0)
    least_steps: NonNegativeInt = 0
    epochs: int = Field(default=10, gt=0)
    learning_rate: float = Field(gt=0)
    fine_tuning_rate: float = Field(gt=0)
    weight_decay: NonNegativeFloat = 0
    muon: bool = False
    warm_up: float = 0.02
    decay: float = 1
    plateau_epochs: int | None = None
    stop_epochs: int | None = None
    tracked: tuple[str, ...]

    @model_validator(mode="after")
    def _must_end(self) -> Self:
        if self.steps is None and self.minutes is None:
            raise ValueError("give steps or minutes")
        return self


class Tuning(Record):
    """What only a run on a user's own few photographs does.

    Attributes
    ----------
    corrections, centrelines
        Corrected places count by 1 + the first, and the labels' centrelines by 1 + the second.
    rehearsal, rehearsed
        This share of the crops comes from so many photographs that are made to look like another
        camera's, and that the starting model labels.
    keeps_statistics
        Whether the batch norms keep the starting model's means and variances.
    verdict_at
        After this share of the run the model is judged, and goes on to the validation images too.
    """

    corrections: NonNegativeFloat = 0
    centrelines: NonNegativeFloat = 0
    rehearsal: float = Field(default=0, ge=0, lt=1)
    rehearsed: NonNegativeInt = 0
    keeps_statistics: bool = False
    verdict_at: float = Field(default=2 / 3, gt=0, lt=1)


class Recipe(Record):
    """All the settings of a run.

    Attributes
    ----------
    start_from
        The model file to start from. Without one, the weights are fresh.
    compare_with
        The model to beat, if that is not the one to start from.
    """

    name: str
    seed: NonNegativeInt = 0
    device: str = "auto"
    start_from: Path | None = None
    compare_with: Path | None = None
    design: Design
    data: tuple[DataSet, ...] = Field(min_length=1)
    stages: tuple[Stage, ...] = Field(min_length=1)
    augmentation: Augmentation
    loss: Loss
    schedule: Schedule
    tuning: Tuning | None = None

    @model_validator(mode="after")
    def _labels_must_come_from_somewhere(self) -> Self:
        for data in self.data:
            source = self.start_from if data.self_trained else data.labels
            if source is None:
                raise ValueError(f"{data.name} needs labels, or self_trained and start_from")
            if data.validation and not data.labels:
                raise ValueError(f"{data.name} has no labels to validate with")
        if self.tuning and (len(self.data) > 1 or self.data[0].self_trained):
            raise ValueError("tuning takes one set of labelled photographs")
        return self

    @model_validator(mode="after")
    def _crops_must_fit(self) -> Self:
        if any(stage.crop % self.design.size_multiple for stage in self.stages):
            raise ValueError(f"the crop must be a multiple of {self.design.size_multiple}")
        return self


def read_recipe(path: Path, data_folder: Path = Path()) -> Recipe:
    """Read a TOML recipe, whose data paths are relative to `data_folder`."""
    try:
        recipe = Recipe.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError, ValidationError) as error:
        raise RetinaError(f"cannot use the recipe {path}: {error}") from error
    root = data_folder.resolve()
    data_sets = []
    for data in recipe.data:
        labels = None if data.labels is None else root / data.labels
        data_sets.append(data.model_copy(update={"images": root / data.images, "labels": labels}))
    return recipe.model_copy(update={"data": tuple(data_sets)})


def shipped_recipe(name: str) -> Recipe:
    """Read one of the package's own recipes, such as the one that `ModelCard.recipe` names."""
    resource = files("napari_retina.training") / f"recipes/{name}.toml"
    return read_recipe(Path(str(resource)))

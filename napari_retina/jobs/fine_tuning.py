"""The recipe for training on a user's own labelled photographs."""

import math
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from napari_retina.errors import RetinaError
from napari_retina.io.images import PathLike
from napari_retina.jobs.recipe import DataSet, Recipe, Stage, Tuning, shipped_recipe
from napari_retina.models.card import read_card
from napari_retina.models.catalog import model_path

DEFAULT_MINUTES = 1.0
EPOCHS = 3  # The verdict falls at the end of the second.
WARM_UP = 0.08
# However slow the machine, a job of a minute or more makes so many steps.
LEAST_STEPS = 150
STEPS_FOR_EACH_REHEARSED = 12
MOST_REHEARSED = 12
CORRECTIONS = 2

# A trained `compact` is fine-tuned with these in place of its recipe's. docs/training.md says why.
COMPACT_SETTINGS = {
    "learning_rate": 5e-4,
    "weight_decay": 0,
    "crop": 320,
    "batch": 3,
    "bce": 3,
    "squared_dice": 1,
    "type": 0.5,
    "centrelines": 5,
    "rehearsal": 0.3,
}
# The user's photographs keep their look, so that the network can tell them from the rehearsed ones.
COMPACT_AUGMENTATION = {"zoom": (0.87, 1.15), "gain": 0.03, "shift": 0.02}

# Each advanced setting has the part of a recipe that holds it, and a description for users.
ADVANCED = {
    "learning_rate": ("schedule", "The peak learning rate."),
    "weight_decay": ("schedule", "How strongly the weights are pulled towards zero."),
    "crop": ("stage", "Side of the training crops, in working pixels."),
    "batch": ("stage", "Crops in a step."),
    "dice": ("loss", "Weight of the Dice loss."),
    "squared_dice": ("loss", "Weight of the Dice loss that keeps probabilities calibrated."),
    "cldice": ("loss", "Weight of the centreline Dice loss."),
    "bce": ("loss", "Weight of the cross-entropy."),
    "mse": ("loss", "Weight of the squared error."),
    "type": ("loss", "Weight of artery against vein, on vessel pixels."),
    "centreline_gain": ("loss", "Extra weight of centrelines in bce and mse."),
    "corrections": ("tuning", "Extra weight of the places that you corrected."),
    "centrelines": ("tuning", "Extra weight of your vessels' centrelines, which keeps thin ones."),
    "rehearsal": ("tuning", "Share of the crops that keep what the model knew of other cameras."),
    "steps": ("schedule", "A number of steps in place of the minutes. 0 goes by the clock."),
    "seed": ("recipe", "Seed of the random crops and of fresh weights."),
}


def default_settings(model: PathLike, scratch: bool = False) -> dict[str, float]:
    """Give the advanced settings with which a model is fine-tuned, or trained from `scratch`."""
    card = read_card(model_path(model))
    recipe = shipped_recipe(card.recipe)
    parts = {
        "recipe": recipe,
        "schedule": recipe.schedule,
        "loss": recipe.loss,
        "stage": _longest_stage(recipe),
        "tuning": Tuning(),
    }
    settings = {name: getattr(parts[part], name) for name, (part, _) in ADVANCED.items()}
    settings["steps"] = 0
    if not scratch:
        settings["learning_rate"] = recipe.schedule.fine_tuning_rate
        settings["corrections"] = CORRECTIONS
        if card.recipe == "compact":
            settings |= COMPACT_SETTINGS
    return settings


def _longest_stage(recipe: Recipe) -> Stage:
    """Find the stage that a full run spends most on, which is the only one that a short run has."""
    durations = []
    start = 0.0
    for stage in recipe.stages:
        durations.append(stage.until - start)
        start = stage.until
    return recipe.stages[durations.index(max(durations))]


def fine_tuning_recipe(
    data: DataSet,
    model: PathLike,
    minutes: float = DEFAULT_MINUTES,
    scratch: bool = False,
    device: str = "auto",
    advanced: Mapping[str, float] | None = None,
) -> Recipe:
    """Make a recipe that trains on `data`, from the weights of `model` or from `scratch`."""
    start = model_path(model).resolve()
    card = read_card(start)
    stage: dict[str, Any] = {}
    fields: dict[str, Any] = shipped_recipe(card.recipe).model_dump()
    fields.update(
        name=f"own {card.recipe}",
        device=device,
        start_from=None if scratch else start,
        design=card.design,
        data=[data],
        stages=[stage],
    )
    # Muon is off because it works in bfloat16, which many laptops emulate slowly.
    fields["schedule"].update(epochs=EPOCHS, warm_up=WARM_UP, decay=1, muon=False)
    tuning: dict[str, Any] = {}
    if card.recipe == "compact" and not scratch:
        fields["augmentation"] = COMPACT_AUGMENTATION
        tuning["keeps_statistics"] = True

    parts = {
        "recipe": fields,
        "schedule": fields["schedule"],
        "loss": fields["loss"],
        "stage": stage,
        "tuning": tuning,
    }
    settings = default_settings(model, scratch)
    settings.update(advanced or {})
    for name, value in settings.items():
        if name not in ADVANCED:
            raise RetinaError(f"there is no setting '{name}'; there are {', '.join(ADVANCED)}")
        part, _ = ADVANCED[name]
        parts[part][name] = value
    fields["schedule"].update(_length(minutes, settings["steps"]))
    # Each rehearsed photograph takes time to prepare, which a very short job should not spend.
    steps = settings["steps"] or fields["schedule"]["least_steps"]
    tuning["rehearsed"] = math.ceil(min(MOST_REHEARSED, steps / STEPS_FOR_EACH_REHEARSED))
    fields["tuning"] = tuning if card.task == "vessels" else None
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        raise RetinaError(_first_problem(error)) from error


def _length(minutes: float, steps: float) -> dict[str, float | None]:
    """Give the part of a schedule that says how long it lasts."""
    if steps:
        return {"steps": steps, "minutes": None, "least_steps": 0}
    least_steps = math.ceil(LEAST_STEPS * min(1, minutes))
    return {"steps": None, "minutes": minutes, "least_steps": least_steps}


def _first_problem(error: ValidationError) -> str:
    """Word the first thing that is wrong, after the name of its setting if it has one."""
    problem = error.errors()[0]
    if not problem["loc"]:
        return problem["msg"]
    return f"{problem['loc'][-1]}: {problem['msg']}"

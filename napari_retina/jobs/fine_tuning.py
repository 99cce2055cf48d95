"""The recipe for training on a user's own labelled photographs."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from napari_retina.errors import RetinaError
from napari_retina.io.images import PathLike
from napari_retina.jobs.recipe import DataSet, Recipe, Stage, shipped_recipe
from napari_retina.models.card import read_card
from napari_retina.models.catalog import model_path

DEFAULT_MINUTES = 1.0
EPOCHS = 6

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
    "seed": ("recipe", "Seed of the random crops and of fresh weights."),
}


def default_settings(model: PathLike, scratch: bool = False) -> dict[str, float]:
    """Give the advanced settings with which a model is fine-tuned, or trained from `scratch`."""
    recipe = shipped_recipe(read_card(model_path(model)).recipe)
    parts = {
        "recipe": recipe,
        "schedule": recipe.schedule,
        "loss": recipe.loss,
        "stage": _longest_stage(recipe),
    }
    settings = {name: getattr(parts[part], name) for name, (part, _) in ADVANCED.items()}
    if not scratch:
        settings["learning_rate"] = recipe.schedule.fine_tuning_rate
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
    """Make a recipe that trains on `data` as `model` was trained, from its weights or `scratch`."""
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
    fields["schedule"].update(steps=None, minutes=minutes, epochs=EPOCHS, decay=1, muon=False)

    parts = {
        "recipe": fields,
        "schedule": fields["schedule"],
        "loss": fields["loss"],
        "stage": stage,
    }
    settings = default_settings(model, scratch)
    settings.update(advanced or {})
    for name, value in settings.items():
        if name not in ADVANCED:
            raise RetinaError(f"there is no setting '{name}'; there are {', '.join(ADVANCED)}")
        part, _ = ADVANCED[name]
        parts[part][name] = value
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        raise RetinaError(_first_problem(error)) from error


def _first_problem(error: ValidationError) -> str:
    """Word the first thing that is wrong, after the name of its setting if it has one."""
    problem = error.errors()[0]
    if not problem["loc"]:
        return problem["msg"]
    return f"{problem['loc'][-1]}: {problem['msg']}"

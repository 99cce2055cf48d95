"""The recipe for training on a user's own folder of labelled photographs."""

from pathlib import Path

from napari_retina.io.images import PathLike
from napari_retina.jobs.recipe import DataSet, Recipe, shipped_recipe
from napari_retina.models.card import read_card
from napari_retina.models.catalog import model_path


def fine_tuning_recipe(
    name: str, images: Path, labels: Path, model: PathLike, minutes: float, scratch: bool = False
) -> Recipe:
    """Train as `model`'s architecture was trained, from its weights or from `scratch`."""
    start = model_path(model).resolve()
    design = read_card(start).design
    recipe = shipped_recipe(design.architecture)
    # The set's name goes into the model file, which must not give away a folder's name.
    data = DataSet(name="own images", images=images.resolve(), labels=labels.resolve())
    return recipe.model_copy(
        update={
            "name": name,
            "start_from": None if scratch else start,
            "design": design,
            "data": (data,),
            "schedule": recipe.schedule.model_copy(update={"steps": None, "minutes": minutes}),
        }
    )

"""Cake-wavelet orientation responses, from analytic filters or from learned ones."""

from typing import TYPE_CHECKING, Annotated

import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.cake import cake_filters
from napari_retina.imaging.field import find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.orientation import OrientationResponses, respond
from napari_retina.inspection.settings import between, checked
from napari_retina.io.images import PathLike, load_photograph

if TYPE_CHECKING:
    from napari_retina.models.model import Model

DIAMETER = 768


@checked
def orientation_responses(
    photograph: np.ndarray | PathLike,
    size: Annotated[int, between(7, 41, 2, "Of the analytic filters, in working pixels.")] = 21,
    model: "Model | PathLike | None" = None,
) -> OrientationResponses:
    """Responses in 24 directions. With an AVTopoNet `model`, to its filters and at its scale."""
    image = load_photograph(photograph)
    field = find_field_of_view(image)
    if model is None:
        return respond(image, Frame(field, DIAMETER), cake_filters(size | 1))

    from napari_retina.models.predict import resolve_models  # imports torch

    (loaded,) = resolve_models(model, "cpu")
    cake = getattr(loaded.network, "cake", None)
    if cake is None:
        raise RetinaError(f"{loaded.card.name} has no cake wavelets; avtoponet has")
    filters, grey = (
        weights.detach().cpu().numpy().squeeze() for weights in (cake.filters, cake.grey)
    )
    return respond(image, Frame(field, loaded.card.design.diameter), filters, grey)

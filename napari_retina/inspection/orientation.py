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

DIAMETER = 768  # of the field of view in the working frame, in pixels


@checked
def orientation_responses(
    photograph: np.ndarray | PathLike,
    size: Annotated[int, between(7, 41, 2, "Of the analytic filters, in working pixels.")] = 21,
    model: "Model | PathLike | None" = None,
) -> OrientationResponses:
    """Measure how much each place looks like a dark line, in each of 24 directions.

    Parameters
    ----------
    photograph : path or (rows, cols[, 3]) ndarray
        The fundus photograph.
    size : int
        The side of the analytic cake wavelets, from 7 to 41 pixels of a working frame in which the
        field of view is 768 pixels wide. An even size is rounded up.
    model : Model, name or path, optional
        An AVTopoNet model, whose learned filters and working frame are then used instead.

    Returns
    -------
    OrientationResponses
        Its `stack` is (24, rows, cols) float32 in the working `frame`, its `angles` are in degrees
        anticlockwise from the x axis, and `picture()` draws the strongest angle as hue.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or has no field of view, `size` is out of range, or the
        model has no cake wavelets.

    References
    ----------
    Cake wavelets are those of Duits et al. (2007).

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> responses = retina.orientation_responses(PHOTOGRAPH)
    >>> responses.angles[:3].tolist()
    [0.0, 15.0, 30.0]
    >>> responses.frame.to_native(responses.picture()).shape
    (1411, 1411, 3)
    """
    image = load_photograph(photograph)
    field = find_field_of_view(image)
    if model is None:
        odd_size = size if size % 2 else size + 1
        return respond(image, Frame(field, DIAMETER), cake_filters(odd_size))

    # This imports torch, which takes seconds and which the analytic filters do not need.
    from napari_retina.models.model import resolve_models

    (loaded,) = resolve_models(model, "cpu")
    cake = getattr(loaded.network, "cake", None)
    if cake is None:
        raise RetinaError(f"{loaded.card.name} has no cake wavelets; avtoponet has")
    filters = cake.filters.detach().cpu().numpy().squeeze()
    grey = cake.grey.detach().cpu().numpy().squeeze()
    return respond(image, Frame(field, loaded.card.design.diameter), filters, grey)

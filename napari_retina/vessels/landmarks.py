"""The places that measures depend on, as (row, column) in the photograph's pixels."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

# A person can leave a whole vessel or one section of it out of the measures. This records which of
# the two they chose, and the row and column of their click.
Omission = tuple[Literal["vessel", "section"], float, float]


class Disc(BaseModel):
    """The optic disc, as a circle.

    Parameters
    ----------
    centre : (float, float)
        Its (row, column) in the photograph's pixels.
    radius : float
        Its radius in the photograph's pixels.

    Raises
    ------
    pydantic.ValidationError
        If a number is not finite, or the radius is not positive.

    Examples
    --------
    >>> import napari_retina as retina
    >>> retina.Disc(centre=(646, 217), radius=95)
    Disc(centre=(646.0, 217.0), radius=95.0)
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    centre: tuple[float, float]
    radius: float = Field(gt=0)


class Landmarks(BaseModel):
    """The optic disc and the fovea of a photograph.

    `find_landmarks` returns them. Give your own to `measure` or `Scene.of` to overrule it.

    Parameters
    ----------
    disc : Disc, optional
        The optic disc, or None if it is not in view.
    fovea : (float, float), optional
        The fovea's (row, column) in the photograph's pixels, or None if it is not in view.

    Examples
    --------
    >>> import napari_retina as retina
    >>> landmarks = retina.Landmarks(disc=retina.Disc(centre=(646, 217), radius=95))
    >>> landmarks.disc.radius, landmarks.fovea
    (95.0, None)
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    disc: Disc | None = None
    fovea: tuple[float, float] | None = None

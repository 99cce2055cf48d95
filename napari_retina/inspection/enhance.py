"""Enhanced views: (rows, cols, 3) uint8 at the photograph's size, black outside the field."""

from collections.abc import Callable
from typing import Annotated

import cv2
import numpy as np

from napari_retina.imaging import equalise, illumination, retinex
from napari_retina.imaging.field import find_field_of_view
from napari_retina.imaging.frame import RIM_WIDTH
from napari_retina.inspection.settings import between, checked
from napari_retina.io.images import PathLike, load_photograph

SIZE = between(0.005, 0.2, 0.005, "Of the neighbourhood, as a share of the field's diameter.")


@checked
def correct_illumination(
    photograph: np.ndarray | PathLike,
    strength: Annotated[float, between(0, 1, 0.05, "1 makes the light fully even.")] = 0.9,
    size: Annotated[float, SIZE] = 0.03,
) -> np.ndarray:
    """Even out the light of a photograph with the dark channel prior.

    Parameters
    ----------
    photograph : path or (rows, cols[, 3]) ndarray
        The fundus photograph.
    strength : float
        From 0, which changes nothing, to 1, which makes the light fully even.
    size : float
        The side of the neighbourhood in which the light is estimated, as a share of the field of
        view's diameter, from 0.005 to 0.2.

    Returns
    -------
    (rows, cols, 3) ndarray of uint8
        The RGB view at the photograph's size, black outside the field of view.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or has no field of view, or a setting is out of range.

    References
    ----------
    The prior is that of He et al. (2009), applied to the negative as by Galdran et al. (2018).

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> retina.correct_illumination(PHOTOGRAPH, strength=1).shape
    (1411, 1411, 3)
    """
    image, mask, diameter = _load_with_field(photograph)
    return _to_bytes(illumination.correct_illumination(image, mask, diameter, strength, size))


@checked
def enhance_vessels(
    photograph: np.ndarray | PathLike,
    contrast: Annotated[float, between(0.2, 4, 0.1, "Gain around mid-grey.")] = 1.0,
    size: Annotated[float, SIZE] = 0.02,
) -> np.ndarray:
    """Show vessels against an even grey, as AVTopoNet sees them.

    The light is evened out, and the Gaussian background is then subtracted.

    Parameters
    ----------
    photograph : path or (rows, cols[, 3]) ndarray
        The fundus photograph.
    contrast : float
        The gain around mid-grey, from 0.2 to 4.
    size : float
        The Gaussian's sigma, as a share of the field of view's diameter, from 0.005 to 0.2.

    Returns
    -------
    (rows, cols, 3) ndarray of uint8
        The RGB view at the photograph's size, black outside the field of view.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or has no field of view, or a setting is out of range.

    References
    ----------
    Juanco-Müller, Mota, Goatman and Hoogendoorn, "The Topology-Overlap Trade-Off in Retinal
    Arteriole-Venule Segmentation".

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> retina.enhance_vessels(PHOTOGRAPH, contrast=2).shape
    (1411, 1411, 3)
    """
    image, mask, diameter = _load_with_field(photograph)
    even = illumination.correct_illumination(image, mask, diameter)
    detail = illumination.high_pass(even, mask, diameter, size)
    # At a contrast of 1, five standard deviations to either side of grey span black to white.
    detail *= 0.1 * contrast
    detail += 0.5
    np.clip(detail, 0, 1, out=detail)
    return cv2.copyTo(_to_bytes(detail), mask.view(np.uint8))


@checked
def msrcr(
    photograph: np.ndarray | PathLike,
    scale: Annotated[float, between(0.25, 4, 0.25, "Multiplies the three surround widths.")] = 1.0,
    clip: Annotated[float, between(0, 5, 0.1, "Per cent made black, and white.")] = 0.5,
) -> np.ndarray:
    """Enhance a photograph by multiscale retinex with colour restoration (MSRCR).

    RFARN sees this view, in grey.

    Parameters
    ----------
    photograph : path or (rows, cols[, 3]) ndarray
        The fundus photograph.
    scale : float
        Multiplies the three surround widths, which are 2.8%, 15% and 46% of the field of view's
        diameter. It runs from 0.25 to 4.
    clip : float
        The per cent of each channel that is made black, and as much white, from 0 to 5.

    Returns
    -------
    (rows, cols, 3) ndarray of uint8
        The RGB view at the photograph's size, black outside the field of view.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or has no field of view, or a setting is out of range.

    References
    ----------
    Jobson, Rahman and Woodell (1997).

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> retina.msrcr(PHOTOGRAPH, clip=1).shape
    (1411, 1411, 3)
    """
    image, mask, diameter = _load_with_field(photograph)
    return _to_bytes(retinex.msrcr(image, mask, diameter, scale, clip))


@checked
def clahe(
    photograph: np.ndarray | PathLike,
    limit: Annotated[float, between(1, 20, 0.5, "Largest gain in contrast.")] = 3.0,
    tiles: Annotated[int, between(2, 32, 1, "Across the field of view.")] = 8,
) -> np.ndarray:
    """Enhance the lightness by contrast-limited adaptive histogram equalisation (CLAHE).

    Parameters
    ----------
    photograph : path or (rows, cols[, 3]) ndarray
        The fundus photograph.
    limit : float
        The largest gain in contrast, from 1 to 20.
    tiles : int
        The number of tiles across the field of view, from 2 to 32.

    Returns
    -------
    (rows, cols, 3) ndarray of uint8
        The RGB view at the photograph's size, black outside the field of view.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or has no field of view, or a setting is out of range.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> retina.clahe(PHOTOGRAPH, tiles=4).shape
    (1411, 1411, 3)
    """
    image, mask, diameter = _load_with_field(photograph)
    return _to_bytes(equalise.clahe(image, mask, diameter, limit, tiles))


ENHANCEMENTS: dict[str, Callable[..., np.ndarray]] = {
    "vessels": enhance_vessels,
    "illumination": correct_illumination,
    "msrcr": msrcr,
    "clahe": clahe,
}


def _load_with_field(photograph: np.ndarray | PathLike) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the pixels, the mask of the field of view without its rim, and its diameter."""
    image = load_photograph(photograph)
    field = find_field_of_view(image)
    return image, field.mask(RIM_WIDTH), field.diameter


def _to_bytes(image: np.ndarray) -> np.ndarray:
    """Convert floats in 0..1 to uint8."""
    return cv2.convertScaleAbs(image, alpha=255)

"""A photograph's kind: colour, grey or angiogram."""

from typing import Literal

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.lines import find_lines

Kind = Literal["colour", "grey", "angiogram"]

CHECK_DIAMETER = 384  # The kind is judged on a copy whose field is this many pixels wide.
LINE_SIGMA = 1.5  # This is the half width of a main vessel in that copy.
# An angiogram's bright lines outweigh its dark ones by at least this factor.
LEAST_BRIGHT_EXCESS = 1.5

RETINA_COLOUR = (150, 70, 40)
RETINA_CONTRAST = (0.3, 1, 0.6)  # of red, green and blue, as exponents of the brightness


def kind_of(photograph: np.ndarray, field: FieldOfView) -> Kind:
    """Tell a photograph's kind. An angiogram is a grey picture whose vessels are bright."""
    if not is_monochrome(photograph):
        return "colour"
    # The photograph's own size sets the scale, so the kind does not depend on `field.diameter`.
    extent = np.ptp(field.outline, axis=0).max()
    frame = Frame(field, CHECK_DIAMETER * field.diameter / extent)
    green = frame.from_native(photograph[..., 1]).astype(np.float32)
    darkness = find_lines(green, frame.interior, LINE_SIGMA).darkness
    # Cubes let the few strong lines, which are the vessels, outweigh the texture between them.
    weights = darkness**3
    dark = weights[weights > 0].sum()
    bright = -weights[weights < 0].sum()
    return "angiogram" if bright > LEAST_BRIGHT_EXCESS * dark else "grey"


def with_dark_vessels(photograph: np.ndarray, field: FieldOfView) -> np.ndarray:
    """Invert an angiogram inside its field of view. Any other photograph is returned as it is."""
    if kind_of(photograph, field) != "angiogram":
        return photograph
    # At full contrast the brightest trunks would turn black, which no model takes for a vessel.
    inverted = (255 - photograph[..., 1] // 2) * field.mask()
    return cv2.cvtColor(inverted, cv2.COLOR_GRAY2RGB)


def is_monochrome(photograph: np.ndarray) -> bool:
    """Tell whether a photograph is grey, or is red-free and kept in the green channel."""
    step = max(1, len(photograph) // 100)
    red, green, blue = cv2.split(np.ascontiguousarray(photograph[::step, ::step]))
    channel_spread = np.max([red, green, blue], axis=0) - np.min([red, green, blue], axis=0)
    is_grey = np.mean(channel_spread <= 2) >= 0.95
    is_red_free = red.mean() < 0.2 * green.mean()
    return bool(is_grey or is_red_free)


def tinted(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Give a monochrome image a retina's usual colours, where red and blue have less contrast."""
    green = image[..., 1]
    relative_levels = np.arange(256)[:, None] / max(1, green[mask].mean())
    colours = relative_levels**RETINA_CONTRAST * RETINA_COLOUR
    palette = np.clip(colours, 0, 255).astype(np.uint8)
    return palette[green]

"""Pixel sizes in micrometres on the retina: how they are written, and which are plausible."""

import re

from napari_retina.errors import RetinaError
from napari_retina.io.tables import normalised

SMALLEST_UM = 0.5
LARGEST_UM = 100
NARROWEST_FIELD_MM = 3  # A camera of 10° sees this much.
WIDEST_FIELD_MM = 35  # This is the whole retina.

MILLIMETRES = re.compile(r"(?<![a-z])mm(?![a-z])|millim")
# The groups are the number and its unit, as in "6,5 um/px".
SIZE = re.compile(r"([+-]?[\d.,]*\d(?:e[+-]?\d+)?) *([μum]m)?(?: */ *(?:px|pixel))?")


def check_pixel_size(size: float, field_diameter: float | None = None) -> float:
    """Return the size if it is plausible, both by itself and for a field of that many pixels."""
    implausible = f"a pixel size of {size:g} µm is implausible"
    if not SMALLEST_UM <= size <= LARGEST_UM:
        hint = " If that is millimetres, multiply it by 1000." if 0 < size < SMALLEST_UM else ""
        raise RetinaError(f"{implausible}: not {SMALLEST_UM} to {LARGEST_UM}.{hint}")
    if field_diameter:
        field_mm = size * field_diameter / 1000
        if not NARROWEST_FIELD_MM <= field_mm <= WIDEST_FIELD_MM:
            raise RetinaError(f"{implausible}: it makes the field of view {field_mm:.1f} mm wide")
    return size


def parse_pixel_size(text: str, heading: str = "") -> float:
    """Read a size as micrometres. None reaches a thousand, so a comma is always a decimal mark."""
    match = SIZE.fullmatch(normalised(text))
    if not match or len(re.findall("[.,]", match[1])) > 1:
        raise RetinaError(f"'{text}' is not a number")
    number = float(match[1].replace(",", "."))
    unit = match[2] or heading
    scale = 1000 if MILLIMETRES.search(unit) else 1
    return round(scale * number, 6)

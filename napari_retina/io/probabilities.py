"""Probability files: 16-bit PNG with artery in red, vessel in green and vein in blue."""

from pathlib import Path

import numpy as np

from napari_retina.io.images import encode_png, read_pixels


def encode_probabilities(maps: dict[str, np.ndarray]) -> bytes:
    pixels = np.zeros((*maps["vessel"].shape, 3), np.uint16)
    for channel, structure in enumerate(("artery", "vessel", "vein")):
        if structure in maps:
            pixels[..., channel] = np.rint(65535 * maps[structure])
    return encode_png(pixels)


def read_vessel_probability(path: Path) -> np.ndarray:
    """Read the green channel, or the only one, in the file's own units."""
    pixels = read_pixels(path)
    return pixels if pixels.ndim == 2 else pixels[..., 1]

"""Contrast-limited adaptive histogram equalisation inside the field of view."""

import cv2
import numpy as np

from napari_retina.imaging.background import masked_blur


def clahe(
    image: np.ndarray, mask: np.ndarray, diameter: float, limit: float = 3.0, tiles: int = 8
) -> np.ndarray:
    """Equalise the lightness of (rows, cols, 3) uint8, and return float32 in 0..1.

    `tiles` span the field of view's `diameter`, and `limit` caps the gain in contrast.
    """
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2LAB)
    lightness = lab[..., 0]
    # Left black, the surround would skew the histograms of the tiles on the rim. It is filled with
    # the lightness of the retina nearby.
    blurred = masked_blur(lightness[..., None].astype(np.float32), mask, diameter / tiles / 3)
    filled = np.where(mask, lightness, blurred[..., 0].astype(np.uint8))

    height, width = mask.shape
    tiles_down = max(1, round(tiles * height / diameter))
    tiles_across = max(1, round(tiles * width / diameter))
    lab[..., 0] = cv2.createCLAHE(limit, (tiles_across, tiles_down)).apply(filled)
    return cv2.cvtColor(lab, cv2.COLOR_LAB2RGB) * (mask[..., None] / np.float32(255))

"""Contrast-limited adaptive histogram equalisation inside the field of view."""

import cv2
import numpy as np

from napari_retina.imaging.background import masked_blur


def clahe(
    image: np.ndarray, mask: np.ndarray, diameter: float, limit: float = 3.0, tiles: int = 8
) -> np.ndarray:
    """Equalise the lightness of (rows, cols, 3) uint8; returns float32 in 0..1.

    `tiles` span the field of view's `diameter`, and `limit` caps the gain in contrast.
    """
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2LAB)
    # Left black, the surround would skew the histograms of the tiles on the rim.
    continued = masked_blur(lab[..., :1].astype(np.float32), mask, diameter / tiles / 3)[..., 0]
    lightness = np.where(mask, lab[..., 0], continued.astype(np.uint8))
    rows, cols = (max(1, round(tiles * side / diameter)) for side in mask.shape)
    lab[..., 0] = cv2.createCLAHE(limit, (cols, rows)).apply(lightness)
    return cv2.cvtColor(lab, cv2.COLOR_LAB2RGB) * (mask[..., None] / np.float32(255))

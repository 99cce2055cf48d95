"""Multiscale retinex with colour restoration (Jobson, Rahman and Woodell 1997)."""

import numpy as np

from napari_retina.imaging.background import masked_blur
from napari_retina.imaging.resample import resize, zoomed

# The usual 15, 80 and 250 px on DRIVE, as shares of the field of view's diameter.
SCALES = (0.028, 0.15, 0.46)
COLOUR_GAIN = 125
SURROUND_DIAMETER = 400  # the surrounds are smooth, so they are computed at this size


def msrcr(
    image: np.ndarray, mask: np.ndarray, diameter: float, scale: float = 1.0, clip: float = 0.5
) -> np.ndarray:
    """Enhance (rows, cols, 3) uint8 inside `mask`; returns float32 in 0..1.

    `scale` multiplies the three surround widths. Each channel is stretched until `clip` per cent
    of the field of view is black and as much is white.
    """
    lit = image.astype(np.float32)
    lit += 1
    weight = mask.astype(np.float32)

    zoom = min(1.0, SURROUND_DIAMETER / diameter)
    small_weight = resize(weight, zoomed(mask.shape, zoom))
    small = resize(lit * weight[..., None], small_weight.shape)
    small /= np.maximum(small_weight, 1e-6)[..., None]
    surrounds = [
        masked_blur(small, small_weight, share * scale * diameter * zoom) for share in SCALES
    ]
    log_surround = np.log(np.maximum(surrounds, 1)).mean(axis=0)

    log_total = np.log((lit[..., 0] + lit[..., 1] + lit[..., 2]) / COLOUR_GAIN)
    log_image = np.log(lit, out=lit)
    restored = log_image - resize(log_surround, mask.shape)
    log_image -= log_total[..., None]
    restored *= log_image

    step = max(1, round(diameter / 800))
    sample = restored[::step, ::step][mask[::step, ::step]]
    black, white = np.percentile(sample, [clip, 100 - clip], axis=0).astype(np.float32)
    restored -= black
    restored /= np.maximum(white - black, 1e-6)
    restored *= weight[..., None]
    return np.clip(restored, 0, 1, out=restored)

"""Multiscale retinex with colour restoration (Jobson, Rahman and Woodell 1997)."""

import numpy as np

from napari_retina.imaging.background import masked_blur
from napari_retina.imaging.resample import resize, zoomed

# These are the usual 15, 80 and 250 px on DRIVE, as shares of the field of view's diameter.
SCALES = (0.028, 0.15, 0.46)
COLOUR_GAIN = 125
SURROUND_DIAMETER = 400  # the surrounds are smooth, so they are computed at this size


def msrcr(
    image: np.ndarray, mask: np.ndarray, diameter: float, scale: float = 1.0, clip: float = 0.5
) -> np.ndarray:
    """Enhance (rows, cols, 3) uint8 inside `mask`, and return float32 in 0..1.

    `scale` multiplies the three surround widths. Each channel is stretched until `clip` per cent
    of the field of view is black and as much is white.
    """
    lifted = image.astype(np.float32)
    lifted += 1  # Black has no logarithm.
    weight = mask.astype(np.float32)
    log_surround = _log_surround(lifted, weight, diameter, scale)

    # The rest works in place, as fresh memory costs more than arithmetic on a large photograph.
    log_total = np.log((lifted[..., 0] + lifted[..., 1] + lifted[..., 2]) / COLOUR_GAIN)
    log_image = np.log(lifted, out=lifted)
    retinex = log_image - log_surround
    colour_restoration = np.subtract(log_image, log_total[..., None], out=log_image)
    restored = np.multiply(retinex, colour_restoration, out=retinex)

    step = max(1, round(diameter / 800))
    subsample = restored[::step, ::step][mask[::step, ::step]]
    black, white = np.percentile(subsample, [clip, 100 - clip], axis=0).astype(np.float32)
    restored -= black
    restored /= np.maximum(white - black, 1e-6)
    restored *= weight[..., None]
    return np.clip(restored, 0, 1, out=restored)


def _log_surround(
    image: np.ndarray, weight: np.ndarray, diameter: float, scale: float
) -> np.ndarray:
    """Return the mean logarithm of the three Gaussian surrounds, at the image's size."""
    zoom = min(1.0, SURROUND_DIAMETER / diameter)
    small_weight = resize(weight, zoomed(weight.shape, zoom))
    small = resize(image * weight[..., None], small_weight.shape)
    small /= np.maximum(small_weight, 1e-6)[..., None]
    surrounds = [
        masked_blur(small, small_weight, share * scale * diameter * zoom) for share in SCALES
    ]
    mean_logarithm = np.log(np.maximum(surrounds, 1)).mean(axis=0)
    return resize(mean_logarithm, weight.shape)

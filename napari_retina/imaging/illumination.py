"""AVTopoNet's two preprocessing stages: even illumination, then a high-pass filter."""

import cv2
import numpy as np

from napari_retina.imaging.background import masked_blur

LARGEST_GAIN = 10  # brightening a shadow further would show only noise


def correct_illumination(
    image: np.ndarray, mask: np.ndarray, diameter: float, strength: float = 0.9, size: float = 0.03
) -> np.ndarray:
    """Brighten shadows by dehazing the negative with the dark channel prior.

    A shadow is haze in the negative (Galdran et al. 2018), and the negative's dark channel
    (He et al. 2009) is one minus the brightest value near a pixel, so it comes to a division.
    `size` is the side of that neighbourhood, as a share of the field of view's `diameter`.
    It takes (rows, cols, 3) uint8, and returns float32 in 0..1.
    """
    side = max(1, round(size * diameter))
    red, green, blue = image[..., 0], image[..., 1], image[..., 2]
    brightest = np.maximum(np.maximum(red, green), blue) * mask
    brightest = cv2.dilate(brightest, np.ones((side, side), np.uint8))
    # The rest works in place, as fresh memory costs more than arithmetic on a large photograph.
    transmission = masked_blur(brightest[..., None], mask, side)  # out of 255
    transmission *= strength
    transmission += 255 * (1 - strength)
    np.maximum(transmission, 255 / LARGEST_GAIN, out=transmission)
    gain = np.divide(mask[..., None], transmission, out=transmission)
    corrected = image * gain
    return np.minimum(corrected, 1, out=corrected)


def high_pass(
    image: np.ndarray, mask: np.ndarray, diameter: float, size: float = 0.02
) -> np.ndarray:
    """Subtract the Gaussian background, whose sigma is `size` × `diameter`.

    It takes (rows, cols, channels) float32. The result has unit deviation inside `mask`, and is 0
    outside.
    """
    detail = masked_blur(image, mask, size * diameter)
    np.subtract(image, detail, out=detail)
    subsample = detail[::3, ::3][mask[::3, ::3]]
    deviation = np.float32(subsample.std() + 1e-6)
    detail *= mask[..., None] / deviation
    return detail

"""The slowly varying background of a photograph, and contrast against it."""

import cv2
import numpy as np

from napari_retina.imaging.resample import resize, zoomed

COARSE_SIGMA = 4.0  # wider blurs are done on a smaller copy, where they are this wide
BACKGROUND_SIGMA = 0.0215  # as a share of the field of view's diameter
BLACK_OFFSET = 4  # grey levels


def masked_blur(image: np.ndarray, mask: np.ndarray, sigma: float) -> np.ndarray:
    """Blur a (rows, cols, channels) image with a Gaussian over the pixels in `mask`, as float32.

    The black surround takes no part, so there is no halo at the rim.
    """
    zoom = min(1.0, COARSE_SIGMA / sigma)
    small_shape = zoomed(mask.shape, zoom)

    def blur(array: np.ndarray) -> np.ndarray:
        small = resize(array, small_shape)
        blurred = cv2.GaussianBlur(small, (0, 0), sigma * zoom, borderType=cv2.BORDER_CONSTANT)
        return blurred.reshape(small.shape)

    weight = mask.astype(np.float32)[..., None]
    mean = blur(image * weight) / np.maximum(blur(weight), 1e-6)
    return resize(mean, mask.shape)


def log_ratio(image: np.ndarray, mask: np.ndarray, diameter: float) -> np.ndarray:
    """Return six channels that hardly depend on exposure, and are 0 outside `mask`.

    The first three are each colour's local contrast, and the last three are its background.
    `image` is (rows, cols, 3) in 0..255, and `diameter` is that of its field of view.
    """
    # The offset keeps the noise of black pixels out of the logarithm.
    lifted = image + np.float32(BLACK_OFFSET)
    background = masked_blur(lifted, mask, BACKGROUND_SIGMA * diameter)
    np.maximum(background, BLACK_OFFSET, out=background)
    ratio = np.divide(lifted, background, out=lifted)
    contrast = np.log(ratio, out=ratio)

    # Every fourth row and column is enough for the means.
    sparse_mask = mask[::4, ::4]
    green_contrast = contrast[::4, ::4, 1][sparse_mask]
    contrast /= 2 * np.abs(green_contrast).mean() + 1e-3
    np.clip(contrast, -8, 8, out=contrast)
    background /= background[::4, ::4][sparse_mask].mean()
    background -= 1
    channels = cv2.merge([contrast, background])
    return cv2.copyTo(channels, mask.view(np.uint8))

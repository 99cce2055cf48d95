"""From a photograph to a network's input, the same for training and prediction."""

from collections.abc import Callable

import cv2
import numpy as np

from napari_retina.imaging.background import log_ratio
from napari_retina.imaging.equalise import clahe
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.illumination import correct_illumination, high_pass
from napari_retina.imaging.kind import is_monochrome, tinted
from napari_retina.imaging.retinex import msrcr

# A step takes an image, the mask of its field of view, and the field's diameter in pixels.
Step = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def _even_high_pass(image: np.ndarray, mask: np.ndarray, diameter: float) -> np.ndarray:
    """Even out the illumination, and then keep only the fine detail."""
    evenly_lit = correct_illumination(image, mask, diameter)
    return high_pass(evenly_lit, mask, diameter)


def _normalised_grey(enhance: Step) -> Step:
    """Follow an enhancement with RFARN's Eqs 4 to 6, ending in 0..1 rather than 0..255."""

    def step(image: np.ndarray, mask: np.ndarray, diameter: float) -> np.ndarray:
        grey = cv2.cvtColor(enhance(image, mask, diameter), cv2.COLOR_RGB2GRAY)
        z_score = (grey - grey[mask].mean()) / (grey[mask].std() + 1e-6)
        min_max = (z_score - z_score[mask].min()) / (np.ptp(z_score[mask]) + 1e-6)
        return (min_max * mask)[..., None]

    return step


STEPS: dict[str, Step] = {
    "log_ratio": log_ratio,
    "high_pass": _even_high_pass,
    "msrcr": _normalised_grey(msrcr),
    "clahe": _normalised_grey(clahe),
}


def preprocess(photograph: np.ndarray, frame: Frame, method: str) -> np.ndarray:
    """Make a network's input: (rows, cols, channels) float32 in the frame, 0 outside the field."""
    image = frame.from_native(photograph)
    if is_monochrome(photograph):
        image = tinted(image, frame.interior)
    return STEPS[method](image, frame.interior, frame.diameter)

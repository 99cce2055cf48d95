"""Resizing, for every array that moves between scales."""

import cv2
import numpy as np


def resize(
    image: np.ndarray, shape: tuple[int, ...], enlarge: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """Resample to `shape`, which is (rows, cols), averaging over areas when shrinking."""
    method = cv2.INTER_AREA if shape[0] < image.shape[0] else enlarge
    resized = cv2.resize(image, (shape[1], shape[0]), interpolation=method)
    # OpenCV drops a channel axis of length one.
    return resized.reshape(shape + image.shape[2:])


def zoomed(shape: tuple[int, ...], zoom: float) -> tuple[int, int]:
    """Return the (rows, cols) of an image after zooming."""
    return max(1, round(shape[0] * zoom)), max(1, round(shape[1] * zoom))

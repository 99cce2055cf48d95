"""The strength and the direction of thin lines, from the Hessian at one scale."""

import math
from typing import NamedTuple

import cv2
import numpy as np


class Lines(NamedTuple):
    """What lies at each pixel, as arrays of the image's shape."""

    darkness: np.ndarray  # This is positive on a dark line, and negative on a bright one.
    direction: np.ndarray  # A dark line runs at this angle from the x axis towards the y axis.


def find_lines(image: np.ndarray, mask: np.ndarray, sigma: float) -> Lines:
    """Find the lines of about half width `sigma` in a (rows, cols) float32 image, within `mask`."""
    smooth = cv2.GaussianBlur(image, (0, 0), sigma)
    xx = cv2.Sobel(smooth, cv2.CV_32F, 2, 0)
    yy = cv2.Sobel(smooth, cv2.CV_32F, 0, 2)
    xy = cv2.Sobel(smooth, cv2.CV_32F, 1, 1)

    # A line curves the image in one direction only. A spot has no difference between the two
    # principal curvatures and a saddle has no sum, so the lesser of these ignores both.
    total = xx + yy
    difference = np.hypot(xx - yy, 2 * xy)
    darkness = np.sign(total) * np.minimum(np.abs(total), difference)

    # The mask's own edge would pass for a line.
    side = 2 * math.ceil(3 * sigma) + 1
    inside = cv2.erode(mask.view(np.uint8), np.ones((side, side), np.uint8), borderValue=0)
    return Lines(darkness * inside, np.arctan2(-2 * xy, yy - xx) / 2)

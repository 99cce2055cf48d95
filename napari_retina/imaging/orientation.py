"""How strongly each place looks like a dark line, for each direction."""

from dataclasses import dataclass

import cv2
import numpy as np

from napari_retina.imaging.frame import Frame
from napari_retina.imaging.illumination import correct_illumination, high_pass

GREY = np.array([0.299, 0.587, 0.114], np.float32)  # weights of red, green and blue


@dataclass(frozen=True, eq=False)
class OrientationResponses:
    """The response of a photograph to a line filter in each direction."""

    frame: Frame
    stack: np.ndarray  # (orientations, rows, cols) float32 in the frame

    @property
    def angles(self) -> np.ndarray:
        """The angle of each channel, in degrees anticlockwise from the x axis, over a full turn."""
        return np.linspace(0, 360, len(self.stack), endpoint=False)

    def lines(self) -> np.ndarray:
        """Add opposite channels, which gives whole lines over the first half of `angles`."""
        ahead, behind = np.split(self.stack, 2)
        return ahead + behind

    def picture(self) -> np.ndarray:
        """Draw the strongest line's angle as hue and its strength as brightness, in RGB uint8."""
        lines = self.lines()
        strength = np.maximum(lines.max(axis=0), 0)
        strength /= np.percentile(strength[::3, ::3], 99) + 1e-6
        # A line's angle repeats after 180°, and hue after 360°.
        hue = 2 * self.angles[lines.argmax(axis=0)]
        saturation = np.ones_like(hue)
        brightness = np.minimum(strength, 1)
        hsv = np.dstack([hue, saturation, brightness]).astype(np.float32)
        return cv2.convertScaleAbs(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB), alpha=255)


def respond(
    photograph: np.ndarray, frame: Frame, filters: np.ndarray, grey: np.ndarray = GREY
) -> OrientationResponses:
    """Correlate the vessel-enhanced photograph, made grey by these weights, with each filter."""
    even = correct_illumination(frame.from_native(photograph), frame.interior, frame.diameter)
    detail = high_pass(even, frame.interior, frame.diameter) @ grey
    stack = np.empty((len(filters), *frame.shape), np.float32)
    for channel, kernel in zip(stack, filters, strict=True):
        np.multiply(cv2.filter2D(detail, -1, kernel), frame.interior, out=channel)
    return OrientationResponses(frame, stack)

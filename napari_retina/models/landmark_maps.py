"""Running the landmark network on a part of a photograph, at a chosen scale."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.models.preprocessing import preprocess

if TYPE_CHECKING:
    from napari_retina.models.model import Model


class LandmarkMaps(NamedTuple):
    """The probabilities of the disc and of the fovea, each of the frame's shape."""

    frame: Frame
    disc: np.ndarray
    fovea: np.ndarray


@dataclass(frozen=True, eq=False)
class LandmarkMapper:
    """The landmark network with one photograph, whose vessels are dark."""

    model: "Model"
    photograph: np.ndarray

    def maps(self, field: FieldOfView, flips: bool = False) -> LandmarkMaps:
        """Map what lies within the field's outline, at the scale of the field's diameter."""
        design = self.model.card.design
        frame = Frame(field, design.diameter)
        # Preprocessing takes its means from every fourth pixel, which a thin strip may lack.
        if not frame.interior[::4, ::4].any():
            nothing = np.zeros(frame.shape, np.float32)
            return LandmarkMaps(frame, nothing, nothing)
        inputs = preprocess(self.photograph, frame, design.preprocessing)
        outputs = self.model.probabilities(inputs, flips=flips)
        return LandmarkMaps(frame, outputs[..., 0] * frame.mask, outputs[..., 1] * frame.mask)


def strongest_patches(probability: np.ndarray, threshold: float, most: int) -> list[np.ndarray]:
    """Mask the connected patches with the most probability above the threshold, strongest first."""
    is_above = probability > threshold
    count, patches = cv2.connectedComponents(is_above.view(np.uint8))
    excess = np.bincount(patches[is_above], probability[is_above] - threshold, minlength=count)
    # Patch 0 is everything below the threshold.
    order = 1 + np.argsort(-excess[1:])
    return [patches == number for number in order[:most]]

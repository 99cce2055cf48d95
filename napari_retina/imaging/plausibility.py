"""Telling a fundus photograph from other pictures, and a colour one from a grey one."""

import cv2
import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.background import masked_blur
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame

# On public fundus sets the contrast runs from 0.03 to 0.13, the vessel trees cover 3% of the field
# or more, and they hold at least 80% of the vessel pixels.
MOST_CONTRAST = 0.17
MOST_CONTRAST_WITHOUT_RIM = 0.12  # as nothing else then speaks for a fundus camera
MOST_FLAT_AREA = 0.6
LEAST_TREE_AREA = 0.01
LEAST_SHARE_IN_TREES = 0.5
TREE_SPAN = 0.15  # share of the field's diameter that a piece must span to count as a tree
MOST_BLUE_AREA = 0.2


def is_monochrome(photograph: np.ndarray) -> bool:
    """Grey, or red-free and kept in the green channel."""
    step = max(1, len(photograph) // 100)
    sample = photograph[::step, ::step]
    red, green, _ = sample.mean(axis=(0, 1))
    return bool(np.percentile(np.ptp(sample, axis=2), 95) <= 2 or red < 0.2 * green)


def tinted(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A monochrome image in a retina's usual colours, where red and blue have less contrast."""
    green = image[..., 1]
    light = np.arange(256)[:, None] / max(1, green[mask].mean())
    return np.clip(light ** (0.3, 1, 0.6) * (150, 70, 40), 0, 255).astype(np.uint8)[green]


def check_picture(photograph: np.ndarray, field: FieldOfView) -> None:
    frame = Frame(field, 384)
    step = max(1, int(frame.pixel_size.min() / 2))
    image = cv2.resize(
        photograph[frame.box][::step, ::step], frame.shape[::-1], None, 0, 0, cv2.INTER_AREA
    )
    inside = frame.interior
    if not inside.any():
        raise RetinaError("this is no fundus photograph: its lit part is a thin strip")
    variation = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    if (variation[inside].max(axis=1) == 0).mean() > MOST_FLAT_AREA:
        raise RetinaError("this is no fundus photograph: most of it is one flat colour")
    image = image.astype(np.float32) + 8
    green = image[..., 1:2]
    contrast = np.abs(np.log(green / np.maximum(masked_blur(green, inside, 8), 8)))[inside].mean()
    if contrast > (MOST_CONTRAST_WITHOUT_RIM if frame.mask.mean() > 0.98 else MOST_CONTRAST):
        raise RetinaError("this is no fundus photograph: it has far more contrast than a retina")
    is_blue = image[..., 2] > 1.5 * image[..., 0]
    if not is_monochrome(photograph) and is_blue[inside].mean() > MOST_BLUE_AREA:
        raise RetinaError("this is no fundus photograph, or red and blue are swapped: it is blue")


def check_vessels(vessels: np.ndarray, frame: Frame) -> None:
    """Refuse a vessel mask in the frame that is scattered specks rather than trees."""
    pieces = cv2.connectedComponentsWithStats(vessels.view(np.uint8))[2][1:]
    spans = np.hypot(pieces[:, cv2.CC_STAT_WIDTH], pieces[:, cv2.CC_STAT_HEIGHT])
    in_trees = pieces[spans > TREE_SPAN * frame.diameter, cv2.CC_STAT_AREA].sum()
    if in_trees < max(LEAST_TREE_AREA * frame.mask.sum(), LEAST_SHARE_IN_TREES * vessels.sum()):
        raise RetinaError(
            "the model found no vessel tree: this is no fundus photograph, or too poor a one"
        )

"""Telling a fundus photograph from other pictures."""

import cv2
import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.background import masked_blur
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.kind import kind_of

# On public fundus sets the contrast runs from 0.03 to 0.13, the vessel trees cover 3% of the field
# or more, and they hold at least 80% of the vessel pixels.
MOST_CONTRAST = 0.17
MOST_CONTRAST_WITHOUT_RIM = 0.12  # as nothing else then speaks for a fundus camera
MOST_FLAT_AREA = 0.6
LEAST_TREE_AREA = 0.01
LEAST_SHARE_IN_TREES = 0.5
TREE_SPAN = 0.15  # share of the field's diameter that a piece must span to count as a tree
MOST_BLUE_AREA = 0.2

CHECK_DIAMETER = 384  # pixels across the field of view in the copy that is checked
BLACK_OFFSET = 8  # grey levels


def check_picture(photograph: np.ndarray, field: FieldOfView) -> None:
    """Refuse a picture that is plainly no fundus photograph."""
    frame = Frame(field, CHECK_DIAMETER)
    inside = frame.interior
    if not inside.any():
        raise RetinaError("this is no fundus photograph: its lit part is a thin strip")

    # Skipping pixels first is much quicker than averaging all of a large photograph.
    step = max(1, int(frame.pixel_size.min() / 2))
    sparse = photograph[frame.box][::step, ::step]
    height, width = frame.shape
    image = cv2.resize(sparse, (width, height), interpolation=cv2.INTER_AREA)
    kind = kind_of(photograph, field)
    if kind == "angiogram":
        # The limits below hold for dark vessels on a bright ground.
        image = 255 - image

    variation = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    is_flat = variation[inside].max(axis=1) == 0
    if is_flat.mean() > MOST_FLAT_AREA:
        raise RetinaError("this is no fundus photograph: most of it is one flat colour")

    # The offset keeps the noise of black pixels out of the ratios.
    lifted = image.astype(np.float32) + BLACK_OFFSET
    green = lifted[..., 1, None]
    background = np.maximum(masked_blur(green, inside, sigma=8), BLACK_OFFSET)
    contrast = np.abs(np.log(green / background))[inside].mean()
    fills_picture = frame.mask.mean() > 0.98
    most_contrast = MOST_CONTRAST_WITHOUT_RIM if fills_picture else MOST_CONTRAST
    if contrast > most_contrast:
        raise RetinaError("this is no fundus photograph: it has far more contrast than a retina")

    red, blue = lifted[..., 0], lifted[..., 2]
    is_blue = blue > 1.5 * red
    if kind == "colour" and is_blue[inside].mean() > MOST_BLUE_AREA:
        raise RetinaError("this is no fundus photograph, or red and blue are swapped: it is blue")


def has_vessel_trees(vessels: np.ndarray, frame: Frame) -> bool:
    """Tell whether a vessel mask in the frame holds trees rather than scattered specks."""
    _, _, statistics, _ = cv2.connectedComponentsWithStats(vessels.view(np.uint8))
    pieces = statistics[1:]  # The first row is the background.
    spans = np.hypot(pieces[:, cv2.CC_STAT_WIDTH], pieces[:, cv2.CC_STAT_HEIGHT])
    in_trees = pieces[spans > TREE_SPAN * frame.diameter, cv2.CC_STAT_AREA].sum()
    least = max(LEAST_TREE_AREA * frame.mask.sum(), LEAST_SHARE_IN_TREES * vessels.sum())
    return bool(in_trees >= least)

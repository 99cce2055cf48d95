"""What a picture shows besides one retina: shadow, glare, filters, compression, a second eye."""

from typing import NamedTuple

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView, fill_polygon
from napari_retina.imaging.kind import is_monochrome
from napari_retina.imaging.resample import resize, zoomed

COPY_SIDE = 256  # The artefacts are looked for in a copy whose longer side has this many pixels.
SPECK_BRUSH = np.ones((9, 9), np.uint8)  # A speck is too small to hold this square of the copy.
WHITE_LEVEL = 170
PAPER_LEVEL = 235  # The white page around a figure is at least this bright.
JPEG_BLOCK = 8


class Artefacts(NamedTuple):
    """What the whole picture shows. The last four need colour, so a grey one has the defaults."""

    fields: int  # This many lit fields of about one size lie in the picture.
    blockiness: float  # Steps between JPEG's blocks are this many times those within them.
    dimmest: float = 255.0  # The darkest seventh of the field lies below this level.
    white: float = 0.0  # This share of the field is white or pale blue.
    glare: float = 0.0  # This share of the field lies under bright specks.
    greyness: float = 0.0  # This is 1 if coloured details lie on a neutral grey, and 0 on a retina.


def measure_artefacts(photograph: np.ndarray, field: FieldOfView) -> Artefacts:
    """Measure the artefacts of a (rows, cols, 3) uint8 photograph."""
    fields = _count_fields(_small_copy(photograph))
    start = (field.outline.min(axis=0) + 0.5).clip(0).astype(int)
    stop = (field.outline.max(axis=0) + 1).astype(int)
    box = photograph[start[0] : stop[0], start[1] : stop[1]]
    blockiness = _blockiness(box)

    small = _small_copy(box)
    pixel_size = np.divide(box.shape[:2], small.shape[:2])
    mask = fill_polygon((field.outline - start) / pixel_size, small.shape[:2])
    inside = cv2.erode(mask.view(np.uint8), SPECK_BRUSH, borderValue=0) > 0
    if is_monochrome(photograph) or not inside.any():
        return Artefacts(fields, blockiness)

    # A retina and its lesions return little blue, so bright blue is light from something else.
    red, green, blue = (channel[inside].astype(np.float32) for channel in cv2.split(small))
    brightest = np.maximum(np.maximum(red, green), blue)
    is_white = (blue > WHITE_LEVEL) & (blue > 0.9 * red)
    specks = cv2.morphologyEx(small[..., 2], cv2.MORPH_TOPHAT, SPECK_BRUSH)[inside]
    is_glare = specks > 0.5 * brightest.mean() + 5

    # Subtracting the local mean colour, as Graham's filter does, leaves colour only in the details.
    cast = np.ptp([np.median(red), np.median(green), np.median(blue)])
    darkest = np.minimum(np.minimum(red, green), blue)
    strongest_colour = np.percentile(brightest - darkest, 95)
    greyness = 1 - (cast + 1) / (strongest_colour + 1)
    return Artefacts(
        fields=fields,
        blockiness=blockiness,
        dimmest=float(np.percentile(brightest, 15)),
        white=float(is_white.mean()),
        glare=float(is_glare.mean()),
        greyness=max(0.0, float(greyness)),
    )


def _small_copy(image: np.ndarray) -> np.ndarray:
    """Resize an image so that its longer side is COPY_SIDE."""
    shape = zoomed(image.shape, COPY_SIDE / max(image.shape[:2]))
    # Picking pixels first is much quicker than averaging all of a large photograph.
    picked = cv2.resize(image, (2 * shape[1], 2 * shape[0]), interpolation=cv2.INTER_NEAREST)
    return resize(picked, shape)


def _count_fields(small: np.ndarray) -> int:
    """Count the lit fields that are nearly as large as the largest, even if they touch."""
    red, green, blue = cv2.split(small)
    brightest = np.maximum(np.maximum(red, green), blue)
    is_paper = np.minimum(np.minimum(red, green), blue) > PAPER_LEVEL
    is_lit = (brightest > 0.15 * np.percentile(brightest[::4, ::4], 95)) & ~is_paper

    # Filling the outlines closes the holes that a dark macula or a white disc leaves.
    contours, _ = cv2.findContours(is_lit.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    filled = np.zeros(is_lit.shape, np.uint8)
    cv2.drawContours(filled, contours, -1, 1, cv2.FILLED)

    # Each field has a core that lies deep inside it, and the neck between two fields has none.
    depth = cv2.distanceTransform(np.pad(filled, 1), cv2.DIST_L2, 5)
    is_core = depth > 0.7 * depth.max()
    count, _ = cv2.connectedComponents(is_core.view(np.uint8))
    return count - 1  # The background is counted too.


def _blockiness(image: np.ndarray) -> float:
    """Compare the steps between columns at the edges of JPEG's blocks with the other steps."""
    rows, cols = image.shape[:2]
    row_step = max(1, rows // 200)
    middle = image[rows // 4 : 3 * rows // 4 : row_step, cols // 4 : 3 * cols // 4, 1]
    if len(middle) == 0 or middle.shape[1] <= JPEG_BLOCK:
        return 1.0
    steps = np.abs(np.diff(middle.astype(np.float32), axis=1)).mean(axis=0)
    # A photograph may have been cropped, so the blocks can start at any column.
    by_offset = [steps[offset::JPEG_BLOCK].mean() for offset in range(JPEG_BLOCK)]
    return float(max(by_offset) / max(np.median(by_offset), 0.01))

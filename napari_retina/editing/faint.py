"""The vessels that the model saw too faintly to label. Maps cover one box of the working frame."""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from napari_retina.editing.regions import spread
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import ARTERY, BACKGROUND, TYPES, UNKNOWN, VEIN
from napari_retina.vessels.skeleton import Box, box_corner

# These lengths are in frame pixels.
CREST_REACH = 3  # from a vessel's edge, within which its highest probability is looked for
HALF_WIDTH = 2  # of the widest faint vessel
SHORTEST_ISLAND = 16  # A shorter new piece must touch a vessel, or it would be a speck.

EDGE_LEVEL = 0.65  # share of the probability on a faint vessel's crest at which its edge lies
LEAST_RELIEF = 0.2  # share of its probability by which a crest stands above the ground beside it


def faint_vessels(
    probability: np.ndarray, threshold: float, present: np.ndarray, unedited: np.ndarray
) -> np.ndarray:
    """Return a map that exceeds 1 on the faint vessels, given the labels now and as predicted.

    A plain threshold would also take the halo of every clear vessel, and so widen it. Here only the
    crests of the probability count, where they are not labelled and nobody has removed a vessel.
    """
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * CREST_REACH + 1,) * 2)
    relief = cv2.morphologyEx(probability, cv2.MORPH_TOPHAT, brush)
    is_removed = (unedited != BACKGROUND) & (present == BACKGROUND)
    is_crest = skeletonize(probability > threshold) & (relief > LEAST_RELIEF * probability)
    is_crest &= (present == BACKGROUND) & ~spread(is_removed, CREST_REACH)

    heights = probability * is_crest
    edge_level = EDGE_LEVEL * spread(heights, HALF_WIDTH)
    strength = probability / np.maximum(edge_level, EDGE_LEVEL * threshold)
    # Beside a clear vessel the probability only rises, so there the distance sets the edge.
    distances = cv2.distanceTransform((~is_crest).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3)
    return np.minimum(strength, np.maximum(0, 1.7 - distances / HALF_WIDTH))


def types_of_pieces(
    scene: Scene, frame_box: Box, is_new: np.ndarray, present: np.ndarray, unedited: np.ndarray
) -> np.ndarray:
    """Return one type for each new piece and the pixels beside it, and background for specks.

    A piece takes the type of a vessel that it joins if a person chose that, and else the model's.
    """
    is_near = spread(is_new, 1)
    count, numbered, statistics, _ = cv2.connectedComponentsWithStats(is_near.view(np.uint8))
    pieces = np.asarray(numbered)[is_near]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(pieces, values[is_near], count)

    types = np.full(count, UNKNOWN, np.uint8)
    if scene.evidence.has_type_probabilities:
        artery, vein = (
            scene.evidence.probabilities[name][frame_box] for name in ("artery", "vein")
        )
        types[:] = np.where(total(artery) > total(vein), ARTERY, VEIN)
    is_chosen = present != unedited
    choices = np.array([*TYPES, UNKNOWN])
    votes = np.array([total(is_chosen & (present == label)) for label in choices])
    has_votes = votes.any(axis=0)
    types[has_votes] = choices[votes.argmax(axis=0)][has_votes]

    diagonals = np.hypot(statistics[:, cv2.CC_STAT_WIDTH], statistics[:, cv2.CC_STAT_HEIGHT])
    is_speck = (diagonals < SHORTEST_ISLAND) & (total(present != BACKGROUND) == 0)
    types[is_speck] = BACKGROUND
    result = np.zeros(is_new.shape, np.uint8)
    result[is_near] = types[pieces]
    return result


def _frame_to_pixels(scene: Scene, frame_box: Box, corner: np.ndarray) -> np.ndarray:
    """Return OpenCV's matrix from a box of the frame to the photograph's pixels past a corner."""
    top, left = scene.evidence.to_native(box_corner(frame_box)) - corner
    height, width = scene.evidence.frame.pixel_size
    return np.array([[width, 0, left], [0, height, top]])


def in_pixels(scene: Scene, values: np.ndarray, frame_box: Box, box: Box) -> np.ndarray:
    """Resample a map of a box of the frame to a box of the photograph."""
    matrix = _frame_to_pixels(scene, frame_box, box_corner(box))
    return cv2.warpAffine(values, matrix, scene.labels[box].shape[::-1])


def in_frame(scene: Scene, labels: np.ndarray, frame_box: Box) -> np.ndarray:
    """Read labels at the pixels of a box of the frame."""
    matrix = _frame_to_pixels(scene, frame_box, np.zeros(2))
    height, width = (side.stop - side.start for side in frame_box)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(labels, matrix, (width, height), flags=flags)

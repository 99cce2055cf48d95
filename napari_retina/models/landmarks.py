"""Finding the optic disc and the fovea.

They have a small network of their own, so they are there whichever model, or person, drew the
vessels, and fine-tuning cannot make it forget them.
"""

import math

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView, circles_through, find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.resample import resize
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.models.catalog import LANDMARK_MODEL
from napari_retina.models.preprocessing import preprocess
from napari_retina.vessels.landmarks import Disc, Landmarks

SMALLEST_DISC = 0.03  # A disc's radius is at least this share of the field's diameter.
DISC_ZOOM = 3  # The disc's map is enlarged, because its edge falls between the frame's pixels.
# If the share of the disc's edge that is clear of the rim lies between these, the rim cuts the
# disc, and yet enough of the edge is left to fit a circle to.
LEAST_FREE_EDGE = 0.4
MOST_FREE_EDGE = 0.85

FOVEA_PEAK = 0.2  # A fovea that is in view reaches at least this probability.
FOVEA_MARGIN = 0.04  # Within this share of the diameter from the rim, it may well lie beyond.
NEAREST_FOVEA = 3.2  # The fovea is at least this many disc radii from the disc's centre.


def find_landmarks(
    photograph: np.ndarray | PathLike,
    field: FieldOfView | None = None,
    model: PathLike = LANDMARK_MODEL,
) -> Landmarks:
    """Find the optic disc and the fovea in a fundus photograph.

    Parameters
    ----------
    photograph : ndarray of shape (rows, cols, 3) or (rows, cols), or path
        An RGB or grey photograph, or its file.
    field : FieldOfView, optional
        The photograph's field of view, if it is already known. Otherwise it is found.
    model : path
        The file of a landmark model. The default is the shipped one.

    Returns
    -------
    Landmarks
        `disc` is a circle with a `centre` and a `radius`, and `fovea` is a point. Points are
        (row, column), and all is in the photograph's pixels. Either is None if it is not found.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or is blank, or the model cannot be loaded.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> landmarks = retina.find_landmarks(PHOTOGRAPH)
    >>> 70 < landmarks.disc.radius < 120
    True
    >>> landmarks.disc.centre[1] < landmarks.fovea[1]  # The disc is left of the fovea.
    True
    """
    # This imports torch, which takes seconds, so it waits until it is needed.
    from napari_retina.models.model import resolve_models

    (landmark_model,) = resolve_models(model, "cpu")
    design = landmark_model.card.design
    image = load_photograph(photograph)
    frame = Frame(field or find_field_of_view(image), design.diameter)
    maps = landmark_model.probabilities(preprocess(image, frame, design.preprocessing))
    maps *= frame.mask[..., None]
    disc = _find_disc(maps[..., 0], frame)
    fovea = _find_fovea(maps[..., 1], frame, disc)
    return Landmarks(disc=disc, fovea=fovea)


def _strongest_patch(probability: np.ndarray, threshold: float) -> np.ndarray:
    """Mask the connected patch with the most probability above the threshold."""
    count, patches = cv2.connectedComponents((probability > threshold).view(np.uint8))
    if count <= 1:
        return np.zeros(probability.shape, bool)
    excess = (probability.ravel() - threshold).clip(0)
    return patches == np.bincount(patches.ravel(), excess).argmax()


def _find_disc(probability: np.ndarray, frame: Frame) -> Disc | None:
    """Fit a circle to the strongest patch of the disc's map."""
    fine_shape = (DISC_ZOOM * frame.shape[0], DISC_ZOOM * frame.shape[1])
    patch = _strongest_patch(resize(probability, fine_shape), 0.5)
    radius = math.sqrt(patch.sum() / math.pi)
    if radius < SMALLEST_DISC * frame.diameter * DISC_ZOOM:
        return None
    centre = np.argwhere(patch).mean(axis=0)

    # If the rim cuts the disc, only the rest of its edge tells where the whole circle lies.
    edge = _edge_points(patch)
    inside = cv2.erode(frame.interior.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=0)
    edge_rows, edge_cols = (edge // DISC_ZOOM).T
    free_edge = edge[inside[edge_rows, edge_cols] > 0].astype(float)
    if LEAST_FREE_EDGE < len(free_edge) / len(edge) < MOST_FREE_EDGE:
        centres, radii = circles_through(free_edge[None])
        centre = centres[0]
        radius = radii[0]

    centre_in_frame = (centre + 0.5) / DISC_ZOOM - 0.5
    row, col = frame.origin + frame.pixel_size * centre_in_frame
    native_radius = radius / DISC_ZOOM * frame.pixel_size.mean()
    return Disc(centre=(round(row, 1), round(col, 1)), radius=round(native_radius, 1))


def _edge_points(patch: np.ndarray) -> np.ndarray:
    """List the (row, column) of every pixel on a patch's outer edge."""
    contours, _ = cv2.findContours(patch.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points_xy = np.vstack(contours).reshape(-1, 2)
    return np.fliplr(points_xy)


def _find_fovea(
    probability: np.ndarray, frame: Frame, disc: Disc | None
) -> tuple[float, float] | None:
    """Take the centre of the strongest patch of the fovea's map that is clear of the disc."""
    native_points = frame.origin + frame.pixel_size * np.indices(frame.shape).transpose(1, 2, 0)
    if disc:
        from_disc = np.linalg.norm(native_points - disc.centre, axis=2)
        probability = probability * (from_disc > NEAREST_FOVEA * disc.radius)
    probability = cv2.GaussianBlur(probability, (0, 0), 0.01 * frame.diameter)
    if probability.max() < FOVEA_PEAK:
        return None
    patch = _strongest_patch(probability, probability.max() / 2)
    row, col = np.average(native_points[patch], axis=0, weights=probability[patch])
    outline = frame.field.outline.astype(np.float32)
    from_rim = cv2.pointPolygonTest(outline, (row, col), measureDist=True)
    if from_rim <= FOVEA_MARGIN * frame.field.diameter:
        return None
    return round(row, 1), round(col, 1)

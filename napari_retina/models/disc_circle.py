"""From the disc's probability map to a circle."""

import math

import cv2
import numpy as np

from napari_retina.imaging.field import circles_through
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.resample import resize
from napari_retina.models.landmark_maps import LandmarkMaps, strongest_patches
from napari_retina.vessels.landmarks import Disc

SMALLEST_DISC = 0.025  # A smaller radius, as a share of the frame's diameter, is a speck.
DISC_ZOOM = 3  # The disc's map is enlarged, because its edge falls between the frame's pixels.
# If the share of the disc's edge that is clear of the rim lies between these, the rim cuts the
# disc, and yet enough of the edge is left to fit a circle to.
LEAST_FREE_EDGE = 0.4
MOST_FREE_EDGE = 0.85
MOST_GROWTH = 1.5  # A fitted circle that outgrows its patch by more follows a straight edge.


def rough_circles(maps: LandmarkMaps, threshold: float, most: int) -> list[Disc]:
    """Give the circles with the areas and the centres of the strongest patches."""
    circles = []
    for patch in strongest_patches(maps.disc, threshold, most):
        # The edge lies at half the peak, however low the threshold is.
        core = patch & (maps.disc > maps.disc[patch].max() / 2)
        radius = math.sqrt(core.sum() / math.pi)
        if radius >= SMALLEST_DISC * maps.frame.diameter:
            circles.append(_in_photograph(np.argwhere(core).mean(axis=0), radius, maps.frame))
    return circles


def fitted_circle(maps: LandmarkMaps) -> Disc | None:
    """Fit a circle to the strongest patch, to a fraction of a pixel."""
    frame = maps.frame
    fine_shape = (DISC_ZOOM * frame.shape[0], DISC_ZOOM * frame.shape[1])
    patches = strongest_patches(resize(maps.disc, fine_shape), 0.5, most=1)
    if not patches:
        return None
    patch = patches[0]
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
        if radii[0] < MOST_GROWTH * radius:
            centre = centres[0]
            radius = radii[0]
    return _in_photograph((centre + 0.5) / DISC_ZOOM - 0.5, radius / DISC_ZOOM, frame)


def _in_photograph(centre: np.ndarray, radius: float, frame: Frame) -> Disc:
    """Move a circle from the frame to the photograph."""
    row, col = frame.origin + frame.pixel_size * centre
    native_radius = radius * frame.pixel_size.mean()
    return Disc(centre=(round(row, 1), round(col, 1)), radius=round(native_radius, 1))


def _edge_points(patch: np.ndarray) -> np.ndarray:
    """List the (row, column) of every pixel on a patch's outer edge."""
    contours, _ = cv2.findContours(patch.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points_xy = np.vstack(contours).reshape(-1, 2)
    return np.fliplr(points_xy)

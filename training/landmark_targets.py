"""Targets of the disc and fovea model, from disc masks or from a table of centres."""

import csv
from pathlib import Path

import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.io.images import load_photograph

# These radii are shares of the field's diameter. A centre does not say where the disc's edge is,
# so the ring between the first two is marked as unsure.
SURELY_DISC = 0.05
PERHAPS_DISC = 0.1
FOVEA = 0.05


def read_centres(table: Path) -> dict[str, np.ndarray]:
    """Read the (row, col) of the disc and of the fovea, as a (2, 2) array for each file name."""
    centres = {}
    with table.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            disc = (row["disc_y"], row["disc_x"])
            fovea = (row["fovea_y"], row["fovea_x"])
            centres[row["file"]] = np.array([disc, fovea], float)
    return centres


def read_disc_mask(path: Path) -> np.ndarray:
    """Read a picture in which the disc is white as a boolean mask."""
    return load_photograph(path)[..., 0] > 127


def landmark_masks(
    image: Path, labels: Path, field: FieldOfView
) -> tuple[list[np.ndarray], tuple[bool, ...]]:
    """Make masks of disc, fovea and "unsure", and tell whether disc and fovea are labelled."""
    if labels.suffix != ".csv":
        disc = read_disc_mask(labels)
        return [disc, np.zeros_like(disc), np.zeros_like(disc)], (True, False)
    disc_centre, fovea_centre = read_centres(labels)[image.name]
    from_disc = _distances(disc_centre, field)
    disc = from_disc < SURELY_DISC
    unsure = ~disc & (from_disc < PERHAPS_DISC)
    fovea = _distances(fovea_centre, field) < FOVEA
    return [disc, fovea, unsure], (True, True)


def _distances(point: np.ndarray, field: FieldOfView) -> np.ndarray:
    """Measure how far each pixel is from a point, as a share of the field's diameter."""
    rows, cols = np.indices(field.shape, sparse=True)
    return np.hypot(rows - point[0], cols - point[1]) / field.diameter

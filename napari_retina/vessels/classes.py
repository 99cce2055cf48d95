"""The five values of a label array, which is uint8 at the photograph's own size."""

import numpy as np

from napari_retina.errors import RetinaError

BACKGROUND = 0
ARTERY = 1
VEIN = 2
CROSSING = 3  # ARTERY | VEIN
UNKNOWN = 4

CLASS_NAMES = ("background", "artery", "vein", "crossing", "unknown")
STRUCTURES = ("artery", "vein", "vessel")


def structure_mask(labels: np.ndarray, structure: str) -> np.ndarray:
    """Pixels of "artery", "vein" or "vessel". A crossing belongs to all three."""
    bits = {"artery": ARTERY, "vein": VEIN, "vessel": CROSSING | UNKNOWN}[structure]
    return (labels & bits) != 0


def is_untyped(labels: np.ndarray) -> bool:
    """Whether there are vessels, and none of them is an artery or a vein."""
    return bool(labels.any()) and not (labels & CROSSING).any()


def check_labels(labels: np.ndarray, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Return `labels` as uint8, or refuse an array that has other values or another shape."""
    if labels.ndim != 2 or labels.dtype.kind not in "iu":
        raise RetinaError(f"labels are a 2D array of integers, not {labels.dtype} {labels.shape}")
    if shape is not None and labels.shape != shape:
        sizes = [f"{cols}×{rows} px" for rows, cols in (labels.shape, shape)]
        raise RetinaError(f"the labels are {sizes[0]}, where {sizes[1]} is expected")
    for value in (labels.min(), labels.max()):
        if not BACKGROUND <= value <= UNKNOWN:
            raise RetinaError(
                f"label {value} is no class: 1 is artery, 2 vein, 3 crossing, 4 unknown"
            )
    return labels.astype(np.uint8, copy=False)

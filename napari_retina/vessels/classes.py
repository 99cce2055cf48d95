"""The five values of a label array, which is uint8 at the photograph's own size.

Artery and vein are one bit each, and a crossing has both. So `labels & ARTERY` finds the arteries
together with their crossings.
"""

import numpy as np

from napari_retina.errors import RetinaError

BACKGROUND = 0
"""The label of a pixel that is on no vessel."""
ARTERY = 1
"""The label of an artery."""
VEIN = 2
"""The label of a vein."""
CROSSING = 3
"""The label of a pixel where an artery and a vein overlap. It equals `ARTERY | VEIN`."""
UNKNOWN = 4
"""The label of a vessel whose type is not known."""

TYPES = (ARTERY, VEIN)
CLASS_NAMES = ("background", "artery", "vein", "crossing", "unknown")
STRUCTURES = ("artery", "vein", "vessel")
STRUCTURE_BITS = {"artery": ARTERY, "vein": VEIN, "vessel": ARTERY | VEIN | UNKNOWN}


def opposite_type(label: int) -> int:
    """Return vein for artery, and artery for vein."""
    return {ARTERY: VEIN, VEIN: ARTERY}[label]


def have_opposite_types(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the mask of pixels that are artery in one label array and vein in the other."""
    differ_in_both_bits = (first ^ second) == (ARTERY | VEIN)
    # Background and crossing also differ in both bits.
    return differ_in_both_bits & (first != BACKGROUND) & (second != BACKGROUND)


def structure_mask(labels: np.ndarray, structure: str) -> np.ndarray:
    """Return the mask of "artery", "vein" or "vessel". A crossing belongs to all three."""
    return (labels & STRUCTURE_BITS[structure]) != 0


def is_untyped(labels: np.ndarray) -> bool:
    """Tell whether there are vessels, and none of them is an artery or a vein."""
    return bool(labels.any()) and not (labels & (ARTERY | VEIN)).any()


def check_labels(labels: np.ndarray, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Return `labels` as uint8, or refuse an array that has other values or another shape."""
    if labels.ndim != 2 or labels.dtype.kind not in "iu":
        raise RetinaError(f"labels are a 2D array of integers, not {labels.dtype} {labels.shape}")
    if shape is not None and labels.shape != shape:
        raise RetinaError(
            f"the labels are {_describe_size(labels.shape)}, "
            f"where {_describe_size(shape)} is expected"
        )
    for value in (labels.min(), labels.max()):
        if not BACKGROUND <= value <= UNKNOWN:
            raise RetinaError(
                f"label {value} is no class: 1 is artery, 2 vein, 3 crossing, 4 unknown"
            )
    return labels.astype(np.uint8, copy=False)


def _describe_size(shape: tuple[int, ...]) -> str:
    rows, cols = shape
    return f"{cols}×{rows} px"

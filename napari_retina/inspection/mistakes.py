"""Where labels differ from a reference."""

import numpy as np

from napari_retina.vessels.classes import CROSSING, check_labels

MISSED, FALSE, WRONG_TYPE = 1, 2, 3
MISTAKE_NAMES = ("right", "missed", "false", "wrong type")


def mistake_map(labels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """uint8: 1 missed, 2 false, 3 wrong type. Unknown and crossing agree with either type."""
    reference = check_labels(reference)
    labels = check_labels(labels, reference.shape)
    mistakes = np.zeros_like(labels)
    mistakes[(labels == 0) & (reference != 0)] = MISSED
    mistakes[(labels != 0) & (reference == 0)] = FALSE
    mistakes[((labels ^ reference) == CROSSING) & (mistakes == 0)] = WRONG_TYPE
    return mistakes

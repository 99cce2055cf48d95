"""Where labels differ from a reference."""

import numpy as np

from napari_retina.vessels.classes import BACKGROUND, check_labels, have_opposite_types

MISSED = 1
FALSE = 2
WRONG_TYPE = 3
MISTAKE_NAMES = ("right", "missed", "false", "wrong type")


def mistake_map(labels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Mark the pixels at which labels miss a vessel, invent one or give it the wrong type.

    Unknown and crossing agree with either type.

    Parameters
    ----------
    labels : (rows, cols) ndarray of int
        The labels to check, with classes from 0 to 4.
    reference : (rows, cols) ndarray of int
        The labels that count as right.

    Returns
    -------
    (rows, cols) ndarray of uint8
        0 where the labels are right, 1 for a missed vessel, 2 for a false one and 3 for the wrong
        type.

    Raises
    ------
    RetinaError
        If the two arrays differ in size, or hold values that are no class.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> labels = np.uint8([[1, 0, 1, 1]])
    >>> reference = np.uint8([[1, 1, 0, 2]])
    >>> retina.mistake_map(labels, reference).tolist()
    [[0, 1, 2, 3]]
    """
    reference = check_labels(reference)
    labels = check_labels(labels, reference.shape)
    mistakes = np.zeros_like(labels)
    mistakes[(labels == BACKGROUND) & (reference != BACKGROUND)] = MISSED
    mistakes[(labels != BACKGROUND) & (reference == BACKGROUND)] = FALSE
    mistakes[have_opposite_types(labels, reference)] = WRONG_TYPE
    return mistakes

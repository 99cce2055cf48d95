"""Finding the cross-sections at which a width has taken in a vessel of the other type."""

from dataclasses import replace

import numpy as np

from napari_retina.measures.centrelines import Centreline, labels_at

# This share of a width from the middle is well inside the edge, where no neighbour has a place.
INSIDE = 0.35


def without_shared_sections(line: Centreline, labels: np.ndarray, other: int) -> Centreline:
    """Take the width from each cross-section that reaches into the labels of the `other` type.

    Two vessels that touch show as one dark band, which a fit takes for one wide vessel.
    """
    to_side = INSIDE * np.nan_to_num(line.widths) * line.normals
    sides = labels_at(labels, line.points + np.array([to_side, -to_side]))
    is_shared = (sides & other).any(axis=0)
    if not is_shared.any():
        return line
    return replace(line, widths=np.where(is_shared, np.nan, line.widths))

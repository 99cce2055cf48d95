"""Finding the cross-sections at which a width has taken in a vessel of the other type."""

from dataclasses import replace

import numpy as np

from napari_retina.measures.centrelines import Centreline, labels_at


def without_shared_sections(line: Centreline, labels: np.ndarray, other: int) -> Centreline:
    """Take the width from each cross-section with an edge on the labels of the `other` type.

    Two vessels that touch show as one dark band, which a fit takes for one wide vessel.
    """
    to_edge = line.normals * np.nan_to_num(line.widths) / 2
    at_edges = labels_at(labels, line.points + np.array([to_edge, -to_edge]))
    is_shared = (at_edges & other).any(axis=0)
    if not is_shared.any():
        return line
    return replace(line, widths=np.where(is_shared, np.nan, line.widths))

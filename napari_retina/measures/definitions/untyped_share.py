"""How much of the vessels is neither artery nor vein."""

import numpy as np

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.vasculature import Vasculature
from napari_retina.vessels.classes import UNKNOWN


def untyped_share(vasculature: Vasculature) -> Figure:
    """Give the share of the vessel pixels that are of unknown type."""
    labels = vasculature.labels
    return float(np.count_nonzero(labels == UNKNOWN) / np.count_nonzero(labels))


MEASURES = [
    PhotographMeasure(
        "untyped_share",
        "Vessels of unknown type",
        untyped_share,
        meaning="The vessel pixels that are neither artery nor vein.",
    )
]

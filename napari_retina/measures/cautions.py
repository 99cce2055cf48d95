"""The reasons to trust an AVR less, although it could be made."""

import numpy as np

from napari_retina.measures.choosing import MOST_TRUNKS
from napari_retina.measures.vasculature import Vasculature
from napari_retina.vessels.classes import CROSSING, UNKNOWN

LEAST_IN_VIEW = 0.7  # This is a share of zone B's area.
MOST_UNCLEAR = 0.12  # This is a share of the vessel pixels in zone B.


def avr_cautions(vasculature: Vasculature) -> list[str]:
    """List what weakens the AVR of a photograph that has one."""
    zone = vasculature.zones["zone_b"]
    labels = vasculature.labels[zone.box][zone.mask]
    unclear_area = np.count_nonzero((labels == CROSSING) | (labels == UNKNOWN))

    cautions = []
    if any(len(trunks) < MOST_TRUNKS for trunks in vasculature.trunks.values()):
        cautions.append("fewer than six vessels of a type")
    if zone.visible_share < LEAST_IN_VIEW:
        cautions.append("much of zone B is out of view")
    if unclear_area > MOST_UNCLEAR * np.count_nonzero(labels):
        cautions.append("many vessels in zone B have no single type")
    return cautions

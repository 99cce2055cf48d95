"""What a person has confirmed, which is kept among the dismissed review items.

A confirmation is a kind and a point, so it holds while the labels around it change. It lapses if
the vessel there takes another type, or if the disc is found somewhere else.
"""

import math

from napari_retina.analysis.decisions import Decisions
from napari_retina.editing.measuring_review.zone_b import Vessel
from napari_retina.vessels.landmarks import Disc

Confirmation = tuple[str, float, float]

CONFIRMED = "confirmed "  # Each kind starts with this.
SAME_DISC = 0.03  # A disc that is found again within this share of its radius is the same.


def is_confirmation(dismissal: Confirmation) -> bool:
    return dismissal[0].startswith(CONFIRMED)


def of_vessel(vessel: Vessel, vessel_type: str) -> Confirmation:
    return CONFIRMED + vessel_type, round(vessel.middle.real, 1), round(vessel.middle.imag, 1)


def of_disc(disc: Disc) -> Confirmation:
    """Take a point on the disc's edge, which moves with its centre and with its radius."""
    row, col = disc.centre
    return CONFIRMED + "disc", round(row, 1), round(col + disc.radius, 1)


def is_vessel_confirmed(vessel: Vessel, decisions: Decisions) -> bool:
    return any(
        kind == CONFIRMED + vessel.vessel_type and vessel.passes_through(complex(row, col))
        for kind, row, col in decisions.dismissed
    )


def is_disc_confirmed(disc: Disc, decisions: Decisions) -> bool:
    """A disc that a person has placed needs no confirming."""
    wanted, edge_row, edge_col = of_disc(disc)
    return isinstance(decisions.disc, Disc) or any(
        kind == wanted and math.hypot(row - edge_row, col - edge_col) <= SAME_DISC * disc.radius
        for kind, row, col in decisions.dismissed
    )

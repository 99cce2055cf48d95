"""Choosing the trunks that go into CRAE and CRVE."""

from napari_retina.measures.trunk_widths import Trunk

MOST_TRUNKS = 6  # Knudtson's formula takes the six widest vessels of a type.
FEWEST_TRUNKS = 3
LEAST_WIDTH = 0.04  # This share of the disc's radius is about 37 µm.


def choose_trunks(candidates: dict[str, list[Trunk]], disc_radius: float) -> dict[str, list[Trunk]]:
    """Take the widest trunks of each type, widest first, and as many of one type as of the other.

    Knudtson's sum grows with the number of vessels, so unequal numbers would bias AVR. A type with
    too few for any figure does not hold the other back.
    """
    widest = {}
    for vessel_type, trunks in candidates.items():
        wide_enough = [
            trunk for trunk in trunks if trunk.is_placed or trunk.width >= LEAST_WIDTH * disc_radius
        ]
        wide_enough.sort(key=lambda trunk: trunk.width, reverse=True)
        widest[vessel_type] = wide_enough[:MOST_TRUNKS]
    count = min(len(trunks) for trunks in widest.values())
    if count < FEWEST_TRUNKS:
        return widest
    return {vessel_type: trunks[:count] for vessel_type, trunks in widest.items()}

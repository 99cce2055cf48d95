"""Which way blood vessels lead away from the optic disc, and what lies downstream of a segment.

Downstream means away from the disc, for veins as for arteries.
"""

import numpy as np

from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Arm, Segment


def downstream(graph: VesselGraph, segment: Segment) -> list[Segment]:
    """Return a segment, its vessel from there away from the disc, and all that branches off."""
    found: dict[Segment, None] = {}  # A dict serves as a set that keeps its order.
    waiting = [_downstream_arm(graph, segment)]
    while waiting:
        for arm in graph.onward(waiting.pop()):
            if arm.segment in found:
                break
            found[arm.segment] = None
            waiting += _branches_fed_by(graph, arm.other_end)
    return list(found)


def _downstream_arm(graph: VesselGraph, segment: Segment) -> Arm:
    """Return the arm of a segment that points downstream."""
    vessel = graph.vessel(segment)
    index = [arm.segment for arm in vessel].index(segment)
    arm = vessel[index]
    return arm if _source_of(graph, vessel) <= index else arm.other_end


def _source_of(graph: VesselGraph, vessel: list[Arm]) -> int:
    """Return how many of a vessel's segments lie before the place where it starts."""
    nodes = [vessel[0]] + [arm.other_end for arm in vessel]
    distances = [graph.distance_from_root(node) for node in nodes]
    nearest = int(np.argmin(distances))
    if graph.is_on_disc(nodes[nearest]):
        return nearest

    # Away from the disc a vessel starts at the end where it branches off. If both ends are
    # attached, or neither is, it starts at the end that is nearer to the disc.
    is_first_attached = graph.junction(nodes[0]) is not None
    is_last_attached = graph.junction(nodes[-1]) is not None
    if is_first_attached == is_last_attached:
        starts_at_first = distances[0] < distances[-1]
    else:
        starts_at_first = is_first_attached
    return 0 if starts_at_first else len(vessel)


def _branches_fed_by(graph: VesselGraph, arriving: Arm) -> list[Arm]:
    """Return the arms, other than its continuation, that a vessel feeds at a junction."""
    junction = graph.junction(arriving)
    if junction is None:
        return []
    continuation = junction.continuation(arriving)
    if continuation is not None:
        branches = junction.branches(arriving)
        widest = 1.3 * max(arriving.calibre, continuation.calibre)
    else:
        # The vessel ends here, either by splitting in a T or by touching another vessel. It only
        # touches if the other is wider than itself or comes from the disc.
        branches = list(junction.parents.get(arriving, junction.arms))
        widest = arriving.calibre
        if any(_leads_upstream(graph, arm) or arm.calibre > widest + 0.3 for arm in branches):
            return []
    return [
        arm for arm in branches if arm.calibre < widest + 0.5 and not _leads_upstream(graph, arm)
    ]


def _leads_upstream(graph: VesselGraph, arm: Arm) -> bool:
    """Tell whether an arm leads well towards the disc, and so is the tip of another tree."""
    nearest = min(graph.distance_from_root(later.other_end) for later in graph.onward(arm))
    return nearest < 0.8 * graph.distance_from_root(arm) - 0.02 * graph.cells_across

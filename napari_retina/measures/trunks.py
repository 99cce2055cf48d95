"""The trunks of zone B: the vessels whose widths go into CRAE and CRVE."""

import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from napari_retina.measures.centrelines import Centreline, arc_length
from napari_retina.measures.zones import Zone
from napari_retina.vessels.junctions import Junction, angle

# These are shares of the zone's width, which is one disc radius.
ENOUGH_TRUNK = 0.3  # If a vessel divides sooner, its branches are measured instead.
SHORTEST_VESSEL = 0.15  # A trunk is measured over at least this.
LEAST_ADVANCE = 0.2  # A speck, or the tip of a twig, leads less far away from the disc than this.
LONGEST_GAP = 0.5  # A vessel is followed across a gap in its labels of up to this.

MOST_GAP_BEND = math.radians(35)
TWIG = 0.7  # A side branch under this share of its vessel's width does not end the trunk.
MOST_WIDENING = 2.5  # A vessel does not carry on one that is this many times narrower.


@dataclass(eq=False)
class TrunkPiece:
    """The part of a centreline that lies in the zone, leading away from the disc.

    `indices` are into the centreline's points, and `measured` are those of them that have a width.
    `start` and `end` are None at a tip, and where the centreline enters or leaves the zone.
    """

    centreline: Centreline
    indices: np.ndarray
    start: Junction | None
    end: Junction | None
    enters_from_disc: bool
    distance_from_disc: float

    def __post_init__(self) -> None:
        self.points = self.centreline.points[self.indices]
        self.spacing = arc_length(self.centreline.points) / len(self.centreline.points)
        self.measured = self.indices[~np.isnan(self.centreline.widths[self.indices])]

    @property
    def widths(self) -> np.ndarray:
        """The width at each measured point."""
        return self.centreline.widths[self.measured]

    @property
    def normals(self) -> np.ndarray:
        """The normal at each measured point, as if the centreline led away from the disc."""
        normals = self.centreline.normals[self.measured]
        return normals if self.indices[0] <= self.indices[-1] else -normals

    @cached_property
    def width(self) -> float:
        """A rough width, from the whole centreline, as the piece itself may have no clear one."""
        widths = self.centreline.widths
        if np.count_nonzero(~np.isnan(widths)) >= 3:
            return float(np.nanmean(widths))
        return 2 * self.spacing * min(arm.calibre for arm in self.centreline.segment.ends)

    @property
    def length(self) -> float:
        """The length of the part that is measured."""
        return self.spacing * len(self.measured)

    def borrow_sections(self, length: float) -> None:
        """Bring the measured part up to `length` with the nearest sections beyond the zone."""
        clear = np.flatnonzero(~np.isnan(self.centreline.widths))
        distances = abs(clear[:, None] - self.indices).min(axis=1)
        nearest_first = clear[np.argsort(distances, kind="stable")]
        count = max(len(self.measured), math.ceil(length / self.spacing))
        self.measured = np.sort(nearest_first[:count])


@dataclass(frozen=True, eq=False)
class TrunkPath:
    """One vessel, from where it enters the zone until it has been measured far enough."""

    pieces: tuple[TrunkPiece, ...]

    @property
    def centrelines(self) -> set[Centreline]:
        """The centrelines that its pieces are parts of."""
        return {piece.centreline for piece in self.pieces}

    @property
    def points(self) -> np.ndarray:
        """The points at which it is measured."""
        return np.concatenate([piece.centreline.points[piece.measured] for piece in self.pieces])

    @property
    def normals(self) -> np.ndarray:
        """The normals there, all to the same side of the vessel."""
        return np.concatenate([piece.normals for piece in self.pieces])

    @property
    def length(self) -> float:
        """The length of the part that is measured."""
        return sum(piece.length for piece in self.pieces)


def find_trunks(centrelines: list[Centreline], zone: Zone) -> list[TrunkPath]:
    """List the trunks of one type.

    No vessel is there twice, as itself and as its branches or its broken pieces.
    """
    return [path for path in find_paths(centrelines, zone) if is_long_enough(path, zone)]


def is_long_enough(path: TrunkPath, zone: Zone) -> bool:
    """Tell whether a vessel has a clear width over enough of its length to be a trunk."""
    return path.length >= SHORTEST_VESSEL * (zone.outer - zone.inner)


def find_paths(centrelines: list[Centreline], zone: Zone) -> list[TrunkPath]:
    """List the vessels that lead through the zone, whether or not they can be measured."""
    zone_width = zone.outer - zone.inner
    pieces = [
        _piece_in_zone(centreline, indices, zone)
        for centreline in centrelines
        for indices in _passages(centreline, zone)
    ]
    paths = [path for path in _join_pieces(pieces, zone_width) if _leads_from_disc(path, zone)]
    for path in paths:
        if not is_long_enough(path, zone):
            # The vessel is crossed, broken or cut off by the rim for most of the zone.
            longest = max(path.pieces, key=lambda piece: piece.centreline.length)
            longest.borrow_sections(SHORTEST_VESSEL * zone_width)
    return paths


def _leads_from_disc(trunk: TrunkPath, zone: Zone) -> bool:
    """Tell a vessel on its way out from a speck, a twig's tip or one that circles the disc."""
    zone_width = zone.outer - zone.inner
    first, last = trunk.pieces[0], trunk.pieces[-1]
    if first.enters_from_disc and last.end:
        return True
    span = abs(last.points[-1] - first.points[0])
    if not first.enters_from_disc and span < SHORTEST_VESSEL * zone_width:
        return False
    points = np.concatenate([centreline.points for centreline in trunk.centrelines])
    distances = np.maximum(abs(points - zone.centre), zone.inner)
    return bool(np.ptp(distances) >= LEAST_ADVANCE * zone_width)


def _join_pieces(pieces: list[TrunkPiece], zone_width: float) -> Iterator[TrunkPath]:
    """Follow each vessel outwards, from piece to piece, until enough of it is measured."""
    pieces = sorted(pieces, key=lambda piece: piece.width, reverse=True)
    children = _children(pieces, zone_width)
    has_parent = {child for family in children.values() for child in family}
    taken: set[TrunkPiece] = set()

    def take_children(piece: TrunkPiece) -> list[TrunkPiece]:
        free = [child for child in children[piece] if child not in taken]
        taken.update(free)
        return free

    def take_all_beyond(branches: list[TrunkPiece]) -> None:
        while branches:
            branches.extend(take_children(branches.pop()))

    waiting = deque(TrunkPath((piece,)) for piece in pieces if piece not in has_parent)
    while waiting:
        trunk = waiting.popleft()
        onward = take_children(trunk.pieces[-1])
        if not onward:
            yield trunk
            continue
        widest, *others = onward
        if trunk.length < ENOUGH_TRUNK * zone_width:
            # The widest branch carries the trunk on, and each other branch starts a new one.
            waiting.extendleft(TrunkPath((piece,)) for piece in reversed(others))
            waiting.appendleft(TrunkPath((*trunk.pieces, widest)))
        elif all(other.width < TWIG * widest.width for other in others):
            # Labels show a twig in one photograph and miss it in the next, so it must not matter.
            waiting.appendleft(TrunkPath((*trunk.pieces, widest)))
            take_all_beyond(others)
        else:
            yield trunk
            # All that lies beyond the trunk is the same vessel, and must not count again.
            take_all_beyond(onward)


def _children(pieces: list[TrunkPiece], zone_width: float) -> dict[TrunkPiece, list[TrunkPiece]]:
    """List for each piece the pieces that carry it on, through a junction or across a gap."""
    arrivals = Counter(piece.end for piece in pieces)

    def follows(later: TrunkPiece, earlier: TrunkPiece) -> bool:
        if later.width > MOST_WIDENING * earlier.width:
            return False
        if earlier.end or later.start:
            return _follows_at_junction(later, earlier, arrivals[earlier.end])
        return _follows_across_gap(later, earlier, zone_width)

    return {
        earlier: [later for later in pieces if later is not earlier and follows(later, earlier)]
        for earlier in pieces
    }


def _follows_at_junction(later: TrunkPiece, earlier: TrunkPiece, arrivals: int) -> bool:
    """Tell whether `later` leaves the junction where `earlier` ends, as part of the same vessel.

    `arrivals` is the number of pieces that end there.
    """
    junction = earlier.end
    if junction is None or later.start is not junction:
        return False
    is_crossing = arrivals > 1 and len(junction.pairs) > 1
    if not is_crossing:
        return True
    segments = {later.centreline.segment, earlier.centreline.segment}
    return any({arm.segment for arm in pair} == segments for pair in junction.pairs)


def _follows_across_gap(later: TrunkPiece, earlier: TrunkPiece, zone_width: float) -> bool:
    """Tell whether `later` starts a little beyond the tip of `earlier`, and in line with it."""
    if later.enters_from_disc or later.distance_from_disc <= earlier.distance_from_disc:
        return False
    gap = later.points[0] - earlier.points[-1]
    # A centreline ends about a width short of its tip, which makes the gap look longer.
    if abs(gap) > LONGEST_GAP * zone_width + 1.5 * (later.width + earlier.width):
        return False
    normal_before = earlier.centreline.normals[earlier.indices[-1]]
    normal_after = later.centreline.normals[later.indices[0]]
    return _is_in_line(gap, normal_before) and _is_in_line(gap, normal_after)


def _is_in_line(gap: complex, normal: complex) -> bool:
    tangent = normal * 1j
    return min(angle(gap, tangent), angle(gap, -tangent)) < MOST_GAP_BEND


def _passages(centreline: Centreline, zone: Zone) -> list[np.ndarray]:
    """List the indices of a centreline's points in the zone, apart for each vessel that it holds.

    Two vessels that meet on the disc can be one centreline, which comes in and goes out again.
    """
    inside = np.flatnonzero(zone.contains(centreline.points))
    if not len(inside):
        return []
    distances = abs(centreline.points - zone.centre)
    nearest = distances.argmin()
    if distances[nearest] < zone.inner and inside[0] < nearest < inside[-1]:
        return [inside[inside < nearest], inside[inside > nearest]]
    return [inside]


def _piece_in_zone(centreline: Centreline, indices: np.ndarray, zone: Zone) -> TrunkPiece:
    """Make a piece of some of a centreline's points, and turn it to lead outwards."""
    distances = abs(centreline.points - zone.centre)
    enters_from_disc = bool(distances.min() < zone.inner)
    first_junction, last_junction = centreline.junctions
    start = first_junction if indices[0] == 0 else None
    end = last_junction if indices[-1] == len(distances) - 1 else None

    # The piece may be a single point, so the points just beyond its ends are compared.
    before = max(indices[0] - 1, 0)
    after = min(indices[-1] + 1, len(distances) - 1)
    is_outward = bool(distances[before] <= distances[after])
    if not enters_from_disc:
        # A side branch leads away from its parent, even if that is back towards the disc.
        first_arm, last_arm = centreline.segment.ends
        if start and not end and first_arm in start.parents:
            is_outward = True
        elif end and not start and last_arm in end.parents:
            is_outward = False

    mean_distance = distances[indices].mean()
    if not is_outward:
        indices = indices[::-1]
        start, end = end, start
    return TrunkPiece(centreline, indices, start, end, enters_from_disc, mean_distance)

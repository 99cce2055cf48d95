"""The vessel graph: segments, junctions, and whole vessels through them.

It depends on the vessels' shape alone, so it stays valid when types change. Its parts are worked
out when first asked for, which keeps a click after an edit quick.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import cv2
import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.resample import resize, zoomed
from napari_retina.vessels.junctions import Arm, Junction, Segment, angle, mismatch
from napari_retina.vessels.landmarks import Disc
from napari_retina.vessels.skeleton import Skeleton, box_around, box_corner

# These are shares of the field of view's diameter.
CLICK_REACH = 0.008  # by which a click may miss a vessel
HEADING_SPAN = 0.016  # over which an arm's direction and calibre are read
LONGEST_OVERLAP = 0.05  # of two vessels that cross at a shallow angle
DISC_RADIUS = 0.08  # where none is known

WELL_ALIGNED = 1.1  # largest mismatch of either vessel, for two forks to be one crossing
MOST_FORKS = 150  # in one junction; the work of sorting out its arms grows with their square


class VesselGraph:
    """The segments and junctions of a skeleton. A vessel is a list of arms, from end to end."""

    def __init__(self, skeleton: Skeleton, diameter: float, disc: Disc | None = None) -> None:
        self.disc = disc
        self.skeleton = skeleton
        self.diameter = diameter  # of the field of view, in pixels
        self.cells_across = diameter / skeleton.step  # the same in cells
        self._segments: dict[tuple[int, ...], Segment] = {}  # by the two cells at either end
        self._junctions: dict[int, Junction] = {}  # by each of their forks
        self._bridges: dict[Segment, bool] = {}

    def segments(self) -> Iterator[Segment]:
        """Yield every segment that is not inside a junction."""
        return self.segments_of(self.skeleton.centreline_cells().tolist())

    def segments_of(self, cells: Iterable[int]) -> Iterator[Segment]:
        """Yield each segment, outside junctions, that holds one of these centreline cells."""
        seen: set[int] = set()
        for cell in cells:
            if cell not in seen and not self.skeleton.is_fork(cell):
                segment = self._segment_through(cell)
                seen.update(segment.cells)
                if not self._is_bridge(segment):
                    yield segment

    def vessels(self) -> Iterator[list[Arm]]:
        """Yield every vessel once."""
        seen: set[Segment] = set()
        for segment in self.segments():
            if segment not in seen:
                vessel = self.vessel(segment)
                seen.update(arm.segment for arm in vessel)
                yield vessel

    def cell_near(self, point: tuple[float, float]) -> int | None:
        """Return the vessel cell nearest to a pixel, if one is within a click's reach."""
        skeleton = self.skeleton
        position = (np.array([point]) - (skeleton.step - 1) / 2) / skeleton.step
        reach = CLICK_REACH * self.cells_across + 0.5
        box = box_around(position, reach, skeleton.mask.shape)
        near = np.argwhere(skeleton.owner[box] >= 0) + box_corner(box)
        offsets = near - position
        distances = np.hypot(offsets[:, 0], offsets[:, 1])
        if not len(near) or distances.min() > reach:
            return None
        return int(np.ravel_multi_index(near[distances.argmin()], skeleton.mask.shape))

    def segment_at(self, cell: int) -> Segment:
        """Return the segment of a vessel cell. In a junction, that is the nearest arm's."""
        segment = self._segment_through(self.skeleton.owner.item(cell))
        for junction in self.junctions_of([segment]):
            if junction.arms and cell in junction.zone.cells:
                return junction.nearest_arm(cell).segment
        return segment

    def junction(self, arm: Arm) -> Junction | None:
        """Return the junction at which an arm starts, or None at a free tip."""
        if arm.node not in self._junctions:
            if not self.skeleton.is_fork(arm.node):
                return None
            self._register_junction(arm.node)
        return self._junctions[arm.node]

    def junctions_of(self, segments: Iterable[Segment]) -> list[Junction]:
        """Return the junctions at the ends of these segments, each once."""
        junctions = (self.junction(end) for segment in segments for end in segment.ends)
        return [junction for junction in dict.fromkeys(junctions) if junction is not None]

    def onward(self, arm: Arm, most: float = math.inf) -> list[Arm]:
        """Return an arm and those that continue it, each pointing the same way along the vessel."""
        arms = [arm]
        while len(arms) < most and (junction := self.junction(arm.other_end)):
            following = junction.continuation(arm.other_end)
            if following is None or following in arms or self._is_at_nerve_head(junction):
                break
            arm = following
            arms.append(arm)
        return arms

    def vessel(self, segment: Segment) -> list[Arm]:
        """Return the vessel through a segment, from one end to the other, without branches."""
        last_going_backwards = self.onward(segment.ends[1])[-1]
        return self.onward(last_going_backwards.other_end)

    def connected(self, segment: Segment, most_cells: float) -> list[Segment] | None:
        """Return all that touches a segment, directly or not, or None if that is too long."""
        found = [segment]
        length = 0
        for member in found:  # The list grows while it is read.
            length += len(member)
            if length > most_cells:
                return None
            for junction in self.junctions_of([member]):
                for arm in junction.arms:
                    if arm.segment not in found:
                        found.append(arm.segment)
        return found

    @cached_property
    def root(self) -> tuple[float, float]:
        """The (row, column) in cells of the disc or, with none in view, of the widest vessels."""
        if self.disc:
            row, col = self.disc.centre
            return row / self.skeleton.step, col / self.skeleton.step
        radius = self.skeleton.radius
        zoom = min(1.0, 80 / self.cells_across)
        small = resize(radius, zoomed(radius.shape, zoom))
        density = cv2.GaussianBlur(small, (0, 0), 0.04 * self.cells_across * zoom)
        row, col = divmod(int(density.argmax()), density.shape[1])
        return (row + 0.5) / zoom, (col + 0.5) / zoom

    def distance_from_root(self, arm: Arm) -> float:
        """Return how far the start of an arm is from the root, in cells."""
        return abs(arm.anchor - complex(*self.root))

    def is_on_disc(self, arm: Arm) -> bool:
        """Tell whether an arm starts on the optic disc."""
        radius = self.disc.radius if self.disc else DISC_RADIUS * self.diameter
        return self.distance_from_root(arm) * self.skeleton.step < radius

    def _is_at_nerve_head(self, junction: Junction) -> bool:
        """Tell whether a junction is in the middle of the disc.

        Vessels end there. What seems to go on is another vessel, of either type.
        """
        if self.disc is None:
            return False
        distance = min(self.distance_from_root(arm) for arm in junction.arms)
        return distance * self.skeleton.step < self.disc.radius / 2

    def _register_junction(self, first_fork: int) -> None:
        """Make one junction of a fork and all the forks that bridges lead to from there."""
        forks = [first_fork]
        arms = []
        inner_cells = set()
        for fork in forks:  # The list grows while it is read.
            if len(forks) > MOST_FORKS:
                raise RetinaError(
                    f"the labels are a mesh and not vessels: over {MOST_FORKS} forks run into "
                    "each other in one place"
                )
            inner_cells.add(fork)
            for arm in self._arms(fork):
                if self._is_bridge(arm.segment):
                    inner_cells.update(arm.cells)
                    if arm.other_end.node not in forks:
                        forks.append(arm.other_end.node)
                else:
                    arms.append(arm)
        # The arms are sorted so that ties fall the same way whichever arm led here.
        arms.sort(key=lambda arm: arm.cells[:2])
        junction = Junction(self.skeleton, arms, sorted(inner_cells))
        # If two threads find it at once, both go on with the first one's object.
        junction = self._junctions.setdefault(min(forks), junction)
        self._junctions.update(dict.fromkeys(forks, junction))

    def _arms(self, node: int) -> list[Arm]:
        return [self._arm(node, neighbour) for neighbour in self.skeleton.neighbours(node)]

    def _arm(self, node: int, towards: int) -> Arm:
        """Return the arm that leaves a tip or fork through one of its neighbours."""
        segment = self._segments.get((node, towards))
        if segment is None:
            segment = self._register_segment(self.skeleton.walk(node, towards))
        first, last = segment.ends
        return first if first.cells[:2] == [node, towards] else last

    def _segment_through(self, cell: int) -> Segment:
        neighbours = self.skeleton.neighbours(cell)
        if not neighbours:
            return self._register_segment([cell])
        if len(neighbours) != 2:
            return self._arm(cell, neighbours[0]).segment
        cells = self.skeleton.walk(cell, neighbours[0])
        if cells[-1] == cell:
            # A ring has no ends, so it is always cut at its lowest cell.
            return self._arms(min(cells))[0].segment
        return self._arm(cells[-1], cells[-2]).segment

    def _register_segment(self, cells: list[int]) -> Segment:
        """Return the one object for a segment, even when two threads find it at once."""
        cells = min(cells, cells[::-1])  # Either end may have been reached first.
        segment = Segment(cells, self.skeleton, HEADING_SPAN * self.cells_across)
        first, last = segment.ends
        segment = self._segments.setdefault(tuple(first.cells[:2]), segment)
        self._segments[tuple(last.cells[:2])] = segment
        return segment

    def _is_bridge(self, segment: Segment) -> bool:
        """Tell whether a segment lies inside a junction.

        Thinning turns most crossings into two forks with a short bridge between them.
        """
        if segment not in self._bridges:
            self._bridges[segment] = self._links_forks_of_one_junction(segment)
        return self._bridges[segment]

    def _links_forks_of_one_junction(self, segment: Segment) -> bool:
        skeleton = self.skeleton
        first, last = segment.cells[0], segment.cells[-1]
        if not (skeleton.is_fork(first) and skeleton.is_fork(last)):
            return False
        radii = skeleton.radius.item(first) + skeleton.radius.item(last)
        if len(segment) <= radii + 1:
            return True
        if len(segment) > LONGEST_OVERLAP * self.cells_across:
            return False

        # A longer bridge is the overlap of two vessels that cross at a shallow angle. Two arms
        # must then go in at one fork and come out well aligned at the other.
        near = [arm for arm in self._arms(first) if arm.segment is not segment]
        far = [arm for arm in self._arms(last) if arm.segment is not segment]
        if len(near) != 2 or len(far) != 2:
            return False
        one_pairing = max(mismatch(near[0], far[0]), mismatch(near[1], far[1]))
        other_pairing = max(mismatch(near[0], far[1]), mismatch(near[1], far[0]))
        is_aligned = min(one_pairing, other_pairing) < WELL_ALIGNED
        near_angle = angle(near[0].heading, near[1].heading)
        far_angle = angle(far[0].heading, far[1].heading)
        # The wider the angle between two vessels, the sooner they part.
        separation = len(segment) * math.sin(min(near_angle, far_angle) / 2)
        return is_aligned and separation < 1.2 * radii + 2

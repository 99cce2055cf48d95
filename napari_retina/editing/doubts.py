"""Finding the places where labels are likely to be wrong, each with a fix to propose."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations, groupby

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from napari_retina.editing.draw import draw_vessel, joined_up
from napari_retina.editing.edit import Edit
from napari_retina.editing.recolour import recolour
from napari_retina.editing.remove import ISLAND
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import evenly_spaced
from napari_retina.editing.trace import trace
from napari_retina.vessels.classes import ARTERY, BACKGROUND, CLASS_NAMES, CROSSING, UNKNOWN, VEIN
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Arm, Junction, Segment, angle
from napari_retina.vessels.skeleton import Skeleton

# Each kind of doubt, and what it says is wrong.
KINDS = {
    "type change": "type",
    "mixed branch": "type",
    "same-type crossing": "type",
    "low confidence": "type",
    "island": "false",
    "gap": "missing",
    "faint vessel": "missing",
}

# Shares of the field of view's diameter.
SHORTEST = 0.012
WIDEST_GAP = 0.05

FAINT = 0.1  # vessel probability from which a line is worth a look
UNSURE = 0.5  # lead of one type's probability over the other's, below which it is worth a look


@dataclass(frozen=True, eq=False)
class Doubt:
    kind: str
    proposal: str  # what `fix` does, in words
    line: np.ndarray  # (n, 2) pixels along the centreline in question
    fix: Callable[[], Edit]
    present_type: int = BACKGROUND  # if it is the type that is doubted
    against: float = 0  # pixels of centreline that speak against that type

    @property
    def place(self) -> np.ndarray:
        return self.line[len(self.line) // 2]


def find_doubts(scene: Scene) -> Iterator[Doubt]:
    graph = scene.graph
    segments = list(graph.segments())
    ends = [end for segment in segments for end in segment.ends]
    for course in graph.vessels():
        yield from _type_changes(scene, course)
    for segment in segments:
        yield from _weak(scene, segment)
    for junction in dict.fromkeys(filter(None, map(graph.junction, ends))):
        yield from _at_junction(scene, junction)
    yield from _gaps(scene, [end for end in ends if graph.junction(end) is None])
    yield from _faint_lines(scene)


def _retyping(
    scene: Scene, kind: str, cells: list[int], segments: list[Segment], present: int, against: int
) -> Doubt:
    skeleton, wanted = scene.graph.skeleton, CROSSING - present
    fix = partial(recolour, scene, segments, wanted)
    proposal = f"make it {'an' if wanted == ARTERY else 'a'} {CLASS_NAMES[wanted]}"
    return Doubt(kind, proposal, skeleton.centres(cells), fix, present, against * skeleton.step)


def _type_changes(scene: Scene, course: list[Arm]) -> Iterator[Doubt]:
    """Each run of one type along a vessel that also has the other."""
    cells = [cell for arm in course for cell in arm.cells]
    homes = [arm.segment for arm in course for _ in arm.cells]
    classes = scene.classes(cells)
    lengths = np.bincount(classes, minlength=CROSSING)
    shortest = SHORTEST * scene.graph.cells_across
    typed = np.flatnonzero((classes == ARTERY) | (classes == VEIN)).tolist()
    for present, group in groupby(typed, key=classes.item):
        run, against = list(group), lengths[CROSSING - present]
        # Only a model can speak against the type that most of a vessel has.
        is_open = len(run) < 2 * against or "artery" in scene.evidence.maps
        if is_open and min(len(run), against) >= shortest:
            segments = [
                s for s, own in groupby(homes[i] for i in run) if len(list(own)) > len(s) / 5
            ]
            yield _retyping(
                scene,
                "type change",
                [cells[i] for i in run],
                segments or [homes[run[0]]],
                present,
                against,
            )


def _at_junction(scene: Scene, junction: Junction) -> Iterator[Doubt]:
    graph = scene.graph
    if graph.is_on_disc(junction.arms[0]):  # where arteries and veins lie over each other
        return

    def course(arm: Arm) -> tuple[int, list[int], list[Segment]]:
        """An arm's type, and the cells and segments as far as it keeps it."""
        present, arms = scene.type_of(arm.cells), []
        for onward in graph.onward(arm):
            if scene.type_of(onward.cells) != present:
                break
            arms.append(onward)
        return present, [cell for a in arms for cell in a.cells], [a.segment for a in arms]

    for branch, parent in junction.parents.items():
        present, cells, segments = course(branch)
        trunk = [course(arm) for arm in parent]
        if present in (ARTERY, VEIN) and all(kind == CROSSING - present for kind, _, _ in trunk):
            against = sum(len(cells) for _, cells, _ in trunk)
            yield _retyping(scene, "mixed branch", cells, segments, present, against)
    for pairs in combinations(junction.pairs, 2):
        sides = [[course(arm) for arm in pair] for pair in pairs]
        if {kind for side in sides for kind, _, _ in side} in ({ARTERY}, {VEIN}):
            (back, ahead), other = sorted(sides, key=lambda side: len(side[0][1] + side[1][1]))
            cells, against = back[1][::-1] + ahead[1], len(other[0][1] + other[1][1])
            yield _retyping(
                scene, "same-type crossing", cells, back[2] + ahead[2], back[0], against
            )


def _weak(scene: Scene, segment: Segment) -> Iterator[Doubt]:
    """An island, or a segment of which the model is unsure."""
    graph, evidence = scene.graph, scene.evidence
    if len(segment) < SHORTEST * graph.cells_across:
        return
    line = graph.skeleton.centres(segment.cells)
    island = graph.connected(segment, ISLAND * graph.cells_across)
    if island and segment is max(island, key=lambda part: (len(part), part.cells)):
        yield Doubt("island", "remove it", line, partial(recolour, scene, island, BACKGROUND))
    present = scene.type_of(segment.cells)
    typed = present in (ARTERY, VEIN) and "artery" in evidence.maps
    if typed and evidence.leads(present, line).mean() < UNSURE:
        yield _retyping(scene, "low confidence", segment.cells, [segment], present, 0)


def _gaps(scene: Scene, tips: list[Arm]) -> Iterator[Doubt]:
    """A tip that points at another tip, or at the side of a vessel, a little way ahead."""
    graph, skeleton = scene.graph, scene.graph.skeleton
    cells = np.unique(skeleton.vessel_cells[1])
    points = skeleton.centres(cells)
    finder, by_node = KDTree(points), {tip.node: tip for tip in tips}
    taken: set[int] = set()
    for tip in tips:
        if len(tip.segment) < SHORTEST * graph.cells_across or tip.node in taken:
            continue
        start = skeleton.centres([tip.node])[0]
        near = np.array(finder.query_ball_point(start, WIDEST_GAP * graph.diameter))
        near = near[~np.isin(cells[near], tip.cells)]
        offsets = (points[near] - start) @ (1, 1j)
        turns = np.abs(np.angle(offsets / -tip.heading))
        facing = [
            cell in by_node and angle(by_node[cell].heading, -tip.heading) < 0.7
            for cell in cells[near].tolist()
        ]
        costs = np.where(turns < 0.6, abs(offsets) * (1 + turns) / np.where(facing, 2.5, 1), np.inf)
        if np.isfinite(costs).any():
            target = near[costs.argmin()]
            taken.add(int(cells[target]))
            stops = [tuple(start), tuple(points[target])]
            line = evenly_spaced(np.array(stops), skeleton.step)
            yield Doubt("gap", "close it", line, partial(trace, scene, stops))


def _faint_lines(scene: Scene) -> Iterator[Doubt]:
    """Unlabelled lines in the vessel probability."""
    evidence = scene.evidence
    if "vessel" not in evidence.maps:
        return
    frame = evidence.frame
    labelled = cv2.dilate(frame.coverage(scene.labels > 0), np.ones((5, 5), np.uint8)) > 0
    faint = (evidence.maps["vessel"] > FAINT) & ~labelled
    graph = VesselGraph(Skeleton.of(faint.view(np.uint8), frame.diameter), frame.diameter)
    for course in graph.vessels():
        cells = [cell for arm in course for cell in arm.cells]
        if len(cells) >= SHORTEST * graph.cells_across:
            centreline = graph.skeleton.centres(cells)
            line = evidence.to_native(centreline)
            likelier = ARTERY if evidence.leads(ARTERY, line).mean() > 0 else VEIN
            label = likelier if "artery" in evidence.maps else UNKNOWN
            yield Doubt("faint vessel", "draw it", line, partial(_draw_faint, scene, line, label))


def _draw_faint(scene: Scene, line: np.ndarray, label: int) -> Edit:
    centreline = gaussian_filter1d(scene.evidence.to_frame(line), 1.5, axis=0, mode="nearest")
    return draw_vessel(scene, joined_up(scene, centreline), label)

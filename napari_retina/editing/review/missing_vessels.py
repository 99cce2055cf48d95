"""Doubts about vessels that the labels lack: gaps, and lines that the model nearly found."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from scipy.spatial import KDTree

from napari_retina.editing.edit import Edit
from napari_retina.editing.gestures.trace import trace
from napari_retina.editing.review.doubts import SHORTEST, Doubt
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import evenly_spaced
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Arm, Segment, angle, cells_along
from napari_retina.vessels.skeleton import Skeleton

WIDEST_GAP = 0.05  # as a share of the field of view's diameter
SHARPEST_TURN = 0.6  # radians between a tip's direction and the way across a gap
FACING_ANGLE = 0.7  # radians within which two tips point at each other
FACING_BONUS = 2.5  # a tip that points back counts as this many times nearer
FAINTEST = 0.1  # vessel probability from which a line is worth a look
LONGEST_LEG = 0.06  # between two points of a trace, as a share of the diameter


def gaps(scene: Scene, segments: list[Segment]) -> Iterator[Doubt]:
    """Doubt each tip that points at another tip, or at the side of a vessel, a little way ahead."""
    graph, skeleton = scene.graph, scene.graph.skeleton
    tips = [end for segment in segments for end in segment.ends if graph.junction(end) is None]
    tip_at = {tip.node: tip for tip in tips}
    cells = skeleton.centreline_cells()
    points = skeleton.centres(cells)
    point_tree = KDTree(points)

    reached: set[int] = set()  # A gap between two tips is listed from one side only.
    for tip in tips:
        if len(tip.segment) < SHORTEST * graph.cells_across or tip.node in reached:
            continue
        start = skeleton.centres([tip.node])[0]
        near = np.array(point_tree.query_ball_point(start, WIDEST_GAP * graph.diameter))
        near = near[~np.isin(cells[near], tip.cells)]
        is_facing = [
            cell in tip_at and angle(tip_at[cell].heading, -tip.heading) < FACING_ANGLE
            for cell in cells[near].tolist()
        ]
        costs = _costs_of_closing(tip, points[near] - start, is_facing)
        if np.isfinite(costs).any():
            target = near[costs.argmin()]
            reached.add(int(cells[target]))
            ends = [tuple(start), tuple(points[target])]
            line = evenly_spaced(np.array(ends), skeleton.step)
            yield Doubt("gap", "close it", line, partial(trace, scene, ends))


def _costs_of_closing(tip: Arm, offsets: np.ndarray, is_facing: list[bool]) -> np.ndarray:
    """Rate the (n, 2) ways from a tip across a gap. Those that turn too sharply cost infinity."""
    ways = offsets[:, 0] + 1j * offsets[:, 1]
    outwards = -tip.heading  # An arm's heading points from its end into its segment.
    turns = np.abs(np.angle(ways / outwards))
    costs = np.abs(ways) * (1 + turns) / np.where(is_facing, FACING_BONUS, 1)
    return np.where(turns < SHARPEST_TURN, costs, np.inf)


def faint_vessels(scene: Scene) -> Iterator[Doubt]:
    """Doubt each unlabelled line in the vessel probability."""
    evidence, frame = scene.evidence, scene.evidence.frame
    if "vessel" not in evidence.probabilities:
        return
    # The labels are widened, as the probability falls off slowly beside every vessel.
    labelled = cv2.dilate(frame.coverage(scene.labels > 0), np.ones((5, 5), np.uint8)) > 0
    faint = (evidence.probabilities["vessel"] > FAINTEST) & ~labelled
    graph = VesselGraph(Skeleton.of(faint.view(np.uint8), frame.diameter), frame.diameter)
    for vessel in graph.vessels():
        cells = cells_along(vessel)
        if len(cells) >= SHORTEST * graph.cells_across:
            line = evidence.to_native(graph.skeleton.centres(cells))
            yield Doubt("faint vessel", "draw it", line, partial(_draw_along, scene, line))


def _draw_along(scene: Scene, line: np.ndarray) -> Edit:
    """Trace a line, with a point on the way wherever it is long."""
    stops = evenly_spaced(line, LONGEST_LEG * scene.graph.diameter)
    return trace(scene, [tuple(stop) for stop in stops])

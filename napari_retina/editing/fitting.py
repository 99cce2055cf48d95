"""Drawing labelled vessels again, with their edges where the photograph shows them.

Points and lengths are in the photograph's pixels.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from napari_retina.editing.edges import SMALLEST_RADIUS, weighted_smoothing
from napari_retina.editing.edit import Edit, flat_indices
from napari_retina.editing.recolour import recolour
from napari_retina.editing.scene import Scene
from napari_retina.editing.segment_edges import Reading, read_segments
from napari_retina.editing.strokes import distinct, evenly_spaced, lengths, tube
from napari_retina.vessels.classes import BACKGROUND, CROSSING
from napari_retina.vessels.junctions import Arm, Junction, Segment

SMOOTHING = 0.008  # Widths and middles are smoothed over this share of the field's diameter.
LONGEST_BRIDGE = 4  # A junction whose forks are more radii apart than this is a tangle.


class _Tube(NamedTuple):
    """A vessel to draw: a dense line, and the radius and the class at each of its points."""

    line: np.ndarray
    radii: np.ndarray
    label: int


def fit_segments(scene: Scene, segments: Iterable[Segment]) -> Edit:
    """Fit segments to the photograph. Those of which it shows no edges stay as they are."""
    readings = read_segments(scene, segments)
    if not readings:
        return Edit()
    runs = list(_runs(scene, readings))
    tubes = [_smooth_tube(scene, run, readings) for run in runs]
    passing = _lines_through_junctions(scene, runs, tubes)

    # Each end is led to the vessel that it branches from, which may have moved or shrunk.
    for index, (run, fitted) in enumerate(zip(runs, tubes, strict=True)):
        first = _way_to_end(scene, run[0], fitted.line[0], passing)[::-1]
        last = _way_to_end(scene, run[-1].other_end, fitted.line[-1], passing)
        radii = np.pad(fitted.radii, (len(first), len(last)), "edge")
        tubes[index] = _Tube(np.vstack([first, fitted.line, last]), radii, fitted.label)
    stubs = list(_stubs(scene, readings, passing))
    return _redrawn(scene, _old_pixels(scene, readings), tubes, stubs)


def _is_tangle(scene: Scene, junction: Junction | None) -> bool:
    """Tell whether a junction is more than a plain fork or crossing. It then keeps its pixels."""
    if junction is None:
        return False
    radius = scene.graph.skeleton.radius.flat[junction.inner_cells].max()
    is_long = len(junction.inner_cells) > LONGEST_BRIDGE * radius
    is_plain = (len(junction.arms), len(junction.pairs)) in ((3, 1), (4, 2))
    return is_long or not is_plain or scene.graph.is_on_disc(junction.arms[0])


def _old_pixels(scene: Scene, segments: Iterable[Segment]) -> np.ndarray:
    """Return the flat indices of the segments' pixels, less crossings and tangles."""
    graph, labels = scene.graph, scene.labels
    removal = recolour(scene, segments, BACKGROUND)
    is_kept = np.zeros(graph.skeleton.mask.size, bool)
    for junction in graph.junctions_of(segments):
        if junction.arms and _is_tangle(scene, junction):
            is_kept[junction.zone.cells] = True
    is_old = ~is_kept[graph.skeleton.cells_of(removal.rows, removal.cols)]
    is_old &= labels[removal.rows, removal.cols] != CROSSING
    return flat_indices(removal.rows[is_old], removal.cols[is_old], labels)


def _runs(scene: Scene, readings: dict[Segment, Reading]) -> Iterator[list[Arm]]:
    """Yield each part of a vessel that is to be fitted, has one class, and meets no tangle."""
    seen: set[Segment] = set()
    for segment in readings:
        if segment in seen:
            continue
        run: list[Arm] = []
        for arm in scene.graph.vessel(segment):
            if arm.segment not in readings or arm.segment in seen:
                continue
            seen.add(arm.segment)
            if run and not _continues(scene, run[-1], arm, readings):
                yield run
                run = []
            run.append(arm)
        yield run


def _continues(scene: Scene, last: Arm, arm: Arm, readings: dict[Segment, Reading]) -> bool:
    junction = scene.graph.junction(arm)
    is_next = junction is scene.graph.junction(last.other_end)
    is_alike = readings[last.segment].label == readings[arm.segment].label
    return is_next and is_alike and not _is_tangle(scene, junction)


def _smooth_tube(scene: Scene, run: list[Arm], readings: dict[Segment, Reading]) -> _Tube:
    """Join the readings along a run, straight through its junctions, and smooth them."""
    parts = []
    for arm in run:
        reading = readings[arm.segment]
        shifts = reading.shifts[:, None] * reading.sideways
        part = np.column_stack([reading.points, shifts, reading.widths, reading.weights])
        parts.append(part if arm is arm.segment.ends[0] else part[::-1])
    points, changes, weights = np.split(np.vstack(parts), [2, 5], axis=1)
    changes = weighted_smoothing(changes, weights, SMOOTHING * scene.graph.cells_across)
    points = points + changes[:, :2]

    line = evenly_spaced(points, scene.graph.skeleton.step)
    travelled = np.cumsum(lengths(np.diff(points, axis=0, prepend=points[:1])))
    widths = np.interp(np.linspace(0, travelled[-1], len(line)), travelled, changes[:, 2])
    return _Tube(line, np.maximum(widths / 2, SMALLEST_RADIUS), readings[run[0].segment].label)


def _lines_through_junctions(
    scene: Scene, runs: list[list[Arm]], tubes: list[_Tube]
) -> dict[Junction | None, list[np.ndarray]]:
    passing = defaultdict(list)
    for run, fitted in zip(runs, tubes, strict=True):
        for arm in run[1:]:
            passing[scene.graph.junction(arm)].append(fitted.line)
    return passing


def _way_to_end(
    scene: Scene, arm: Arm, start: np.ndarray, passing: dict[Junction | None, list[np.ndarray]]
) -> np.ndarray:
    """Return the points from `start` to the tip, or into the junction, at which an arm begins."""
    skeleton = scene.graph.skeleton
    junction = scene.graph.junction(arm)
    end = skeleton.centres(junction.inner_cells if junction else [arm.node]).mean(axis=0)
    if _is_tangle(scene, junction):
        end = skeleton.centres([arm.cells[max(0, arm.reach - 1)]])[0]
    if junction in passing:
        through = np.vstack(passing[junction])
        end = through[lengths(through - skeleton.centres([arm.node])).argmin()]
    return evenly_spaced(np.array([start, end]), skeleton.step)


def _stubs(
    scene: Scene,
    readings: dict[Segment, Reading],
    passing: dict[Junction | None, list[np.ndarray]],
) -> Iterator[_Tube]:
    """Yield what keeps each vessel that is not fitted attached to those that are."""
    skeleton = scene.graph.skeleton
    for junction in scene.graph.junctions_of(readings):
        for arm in junction.arms:
            if arm.segment not in readings and not _is_tangle(scene, junction):
                line = _way_to_end(scene, arm, skeleton.centres(arm.sample[:1])[0], passing)
                radius = max(arm.calibre * skeleton.step, SMALLEST_RADIUS)
                yield _Tube(line, np.full(len(line), radius), scene.type_of(arm.sample))


def _redrawn(scene: Scene, old: np.ndarray, tubes: list[_Tube], stubs: list[_Tube]) -> Edit:
    """Make one edit of taking the old pixels away and drawing the new vessels.

    A pixel that stays a vessel keeps its class, and a stub only keeps pixels that there were.
    """
    before = scene.labels.ravel()
    after = before.copy()
    after[old] = BACKGROUND
    touched = [old]
    for stub in stubs:
        pixels = _pixels_in(stub, scene.labels)
        after[pixels] = before[pixels]
    for fitted in tubes:
        pixels = _pixels_in(fitted, scene.labels)
        after[pixels] = np.where(before[pixels] == BACKGROUND, fitted.label, before[pixels])
        touched.append(pixels)
    pixels = distinct(np.concatenate(touched))
    return Edit.of(scene.labels, pixels, after[pixels])


def _pixels_in(drawn: _Tube, labels: np.ndarray) -> np.ndarray:
    rows, cols = tube(drawn.line, drawn.radii, labels.shape).T
    return flat_indices(rows, cols, labels)

"""Turning a centreline into a labelled vessel: its width, its type and its crossings.

The centrelines that these functions take are in the working frame of the scene's evidence.
"""

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter1d, map_coordinates

from napari_retina.editing.crossings import on_crossed_vessel
from napari_retina.editing.edit import Edit, flat_indices
from napari_retina.editing.evidence import sample
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import evenly_spaced, tangents, true_runs, tube
from napari_retina.vessels.classes import ARTERY, BACKGROUND, CROSSING, UNKNOWN, VEIN

# These lengths are in frame pixels.
PROFILE_STEP = 0.5
PROFILE_OFFSETS = np.arange(-24, 24.1, PROFILE_STEP)  # where a cross-section is sampled
OPTICAL_BLUR = 2.4  # how wide a vessel of no width would look
NARROWEST = 1.5
WIDEST_CROSSING = 45

SMALLEST_RADIUS = 0.62  # in the photograph's pixels; a thinner line would break up
TYPE_REACH = 15  # cells to either side of a join from which the joined vessel's type is read


def draw_vessel(scene: Scene, centreline: np.ndarray, label: int) -> Edit:
    """Draw a vessel along a centreline, as wide as the photograph shows it.

    It takes the type of a vessel that it joins, and `label` if it joins no artery or vein.
    """
    evidence, labels = scene.evidence, scene.labels
    centreline, widths = _centre_and_measure(scene, evenly_spaced(centreline, 1))
    centreline = _straighten_crossings(scene, centreline)
    path = evenly_spaced(evidence.to_native(centreline), 0.5)
    widths *= evidence.frame.pixel_size.mean()
    positions = np.linspace(0, len(widths) - 1, len(path))
    radii = np.interp(positions, range(len(widths)), widths / 2)
    radii = np.maximum(radii, SMALLEST_RADIUS)

    joined_type = _joined_type(scene, path)
    if joined_type is not None:
        label = joined_type
    elif label == CROSSING:
        label = UNKNOWN

    pixels = tube(path, radii, labels.shape)
    rows, cols = pixels.T
    present = labels[rows, cols]
    values = np.where(present == BACKGROUND, label, present)
    values[on_crossed_vessel(scene, path, radii.mean(), pixels, label)] = CROSSING
    return Edit.of(labels, flat_indices(rows, cols, labels), values)


def join_ends(scene: Scene, centreline: np.ndarray) -> np.ndarray:
    """Extend each end of a centreline to the axis of a labelled vessel that is just beside it."""
    before = _axis_point_near(scene, centreline[0])
    after = _axis_point_near(scene, centreline[-1])
    return np.vstack([before, centreline, after])


def _axis_point_near(scene: Scene, point: np.ndarray) -> np.ndarray:
    """Return the point on a nearby vessel's axis as a (1, 2) array, or a (0, 2) array."""
    evidence, skeleton = scene.evidence, scene.graph.skeleton
    cell = scene.graph.cell_near(tuple(evidence.to_native(point)))
    if cell is None:
        return np.empty((0, 2))
    return evidence.to_frame(skeleton.centres([skeleton.owner.item(cell)]))


def _centre_and_measure(scene: Scene, centreline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the middle of the vessel at each point, and its full width at half depth there."""
    directions = tangents(centreline, 4)
    normals = np.column_stack([directions[:, 1], -directions[:, 0]])
    profiles = _cross_sections(scene, centreline, normals)

    middle = len(PROFILE_OFFSETS) // 2
    peaks = profiles[:, middle - 2 : middle + 3].max(axis=1, keepdims=True)
    forward = _distance_to_wall(profiles[:, middle:], peaks)
    backward = _distance_to_wall(profiles[:, middle::-1], peaks)

    # A small photograph is blurred more by its own pixels than by the optics.
    blur = max(OPTICAL_BLUR, 1.5 / scene.evidence.frame.pixel_size.mean())
    widths = np.sqrt(np.maximum((forward + backward) ** 2 - blur**2, NARROWEST**2))
    widths = gaussian_filter1d(widths, 6)

    # The line filters answer most strongly just inside the walls of a wide vessel, so the path
    # along a wide vessel is moved to its middle. On a thin one it is there already.
    off_centre = gaussian_filter1d(forward - backward, 6) / 2
    shifts = off_centre * np.clip(widths / 4 - 1, 0, 1)
    return centreline + shifts[:, None] * normals, widths


def _cross_sections(scene: Scene, centreline: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Return the (points, offsets) darkness across a centreline, averaged along it."""
    evidence = scene.evidence
    points = centreline[:, None] + PROFILE_OFFSETS[:, None] * normals[:, None]
    profiles = map_coordinates(evidence.darkness, np.moveaxis(points, 2, 0), order=1)
    # Sections through a vessel that is crossed or joined would read far too wide.
    weights = np.where(_is_on_labels(scene, centreline), 0.02, 1)
    return gaussian_filter1d(profiles * weights[:, None], 12, axis=0)


def _distance_to_wall(flanks: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Return where each half of a cross-section falls to half of its depth, in frame pixels."""
    background = np.percentile(flanks, 25, axis=1, keepdims=True)
    half_depth = (peaks + background) / 2
    samples_inside = (flanks[:, 1:] < half_depth).argmax(axis=1)
    return PROFILE_STEP * np.maximum(samples_inside + 0.5, 1)


def _straighten_crossings(scene: Scene, centreline: np.ndarray) -> np.ndarray:
    """Go straight across labelled vessels, inside which a line has no evidence of its own."""
    is_inside = binary_dilation(_is_on_labels(scene, centreline), iterations=4)
    centreline = centreline.copy()
    for run in true_runs(is_inside):
        length = run.stop - run.start
        if run.start > 0 and run.stop < len(centreline) and length < WIDEST_CROSSING:
            centreline[run] = np.linspace(centreline[run.start], centreline[run.stop - 1], length)
    return centreline


def _is_on_labels(scene: Scene, centreline: np.ndarray) -> np.ndarray:
    return sample(scene.labels, scene.evidence.to_native(centreline)) != BACKGROUND


def _joined_type(scene: Scene, path: np.ndarray) -> int | None:
    """Return the type of the vessels at the ends of a path in the photograph's pixels.

    If they differ, continuing a tip counts more than meeting a side, and then the longer one wins.
    """
    graph = scene.graph
    votes = {ARTERY: 0.0, VEIN: 0.0}
    for end in (path[0], path[-1]):
        cell = graph.cell_near(tuple(end))
        if cell is None:
            continue
        segment = graph.segment_at(cell)
        axis_cell = graph.skeleton.owner.item(cell)
        nearby = segment.cells
        if axis_cell in segment.cells:
            index = segment.cells.index(axis_cell)
            nearby = segment.cells[max(0, index - TYPE_REACH) : index + TYPE_REACH]
        joined_type = scene.type_of(nearby)
        if joined_type not in votes:
            continue
        is_at_tip = any(
            graph.junction(arm) is None and axis_cell in arm.cells[: arm.reach + 5]
            for arm in segment.ends
        )
        tie_break = min(0.9, len(segment) / graph.cells_across)
        votes[joined_type] += (2 if is_at_tip else 1) + tie_break
    if not any(votes.values()):
        return None
    return ARTERY if votes[ARTERY] >= votes[VEIN] else VEIN

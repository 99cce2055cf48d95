"""Turning a centreline into a labelled vessel: its width, its type and its crossings."""

import numpy as np
from scipy.ndimage import binary_dilation, find_objects, gaussian_filter1d, map_coordinates
from scipy.ndimage import label as label_runs

from napari_retina.editing.edit import Edit
from napari_retina.editing.evidence import sample
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import crossed, evenly_spaced, tangents, tube
from napari_retina.vessels.classes import ARTERY, CROSSING, UNKNOWN, VEIN

ACROSS = np.arange(-24, 24.1, 0.5)  # frame pixels of a cross-section
OPTICAL_BLUR = 2.4  # frame pixels: how wide a vessel of no width would look
WIDEST_CROSSING = 45  # frame pixels
THINNEST = 0.62  # radius in native pixels that still gives an unbroken line


def draw_vessel(scene: Scene, centreline: np.ndarray, label: int) -> Edit:
    """`centreline` is in the evidence's frame. `label` is for a vessel that joins no typed one."""
    evidence, labels = scene.evidence, scene.labels
    pixel_size = evidence.frame.pixel_size.mean()
    sections, widths = _centred(scene, evenly_spaced(centreline, 1))
    path = evenly_spaced(evidence.to_native(_straight_across(scene, sections)), 0.5)
    widths *= pixel_size
    radii = np.interp(np.linspace(0, len(widths) - 1, len(path)), range(len(widths)), widths / 2)
    radii = np.maximum(radii, THINNEST)

    label = _joined_type(scene, path) or (UNKNOWN if label == CROSSING else label)
    pixels = tube(path, radii, labels.shape)[0]
    present = labels[tuple(pixels.T)]
    values = np.where(present, present, label)
    values[crossed(scene, path, radii.mean(), pixels, label)] = CROSSING
    return Edit.of(labels, np.ravel_multi_index(tuple(pixels.T), labels.shape), values)


def joined_up(scene: Scene, centreline: np.ndarray) -> np.ndarray:
    """Close the last few pixels between each end and a vessel beside it."""
    evidence, skeleton = scene.evidence, scene.graph.skeleton
    for _ in range(2):
        centreline = centreline[::-1]
        cell = scene.graph.cell_near(tuple(evidence.to_native(centreline[0])))
        if cell is not None:
            axis = evidence.to_frame(skeleton.centres([skeleton.owner.item(cell)]))
            centreline = np.vstack([axis, centreline])
    return centreline


def _centred(scene: Scene, sections: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle and the full width at half depth of each cross-section, averaged with others."""
    evidence = scene.evidence
    normals = tangents(sections, 4)[:, ::-1] * (1, -1)
    points = sections[:, None] + ACROSS[:, None] * normals[:, None]
    profiles = map_coordinates(evidence.darkness, np.moveaxis(points, 2, 0), order=1)
    # Sections through a vessel that is crossed or joined would read far too wide.
    weights = np.where(sample(scene.labels, evidence.to_native(sections)), 0.02, 1)
    profiles = gaussian_filter1d(profiles * weights[:, None], 12, axis=0)

    middle, walls = len(ACROSS) // 2, []
    peak = profiles[:, middle - 2 : middle + 3].max(axis=1, keepdims=True)
    for flank in (profiles[:, middle:], profiles[:, middle::-1]):
        half = (peak + np.percentile(flank, 25, axis=1, keepdims=True)) / 2
        walls.append(0.5 * np.maximum((flank[:, 1:] < half).argmax(axis=1) + 0.5, 1))
    blur = max(OPTICAL_BLUR, 1.5 / evidence.frame.pixel_size.mean())
    widths = gaussian_filter1d(np.sqrt(np.maximum(sum(walls) ** 2 - blur**2, 1.5**2)), 6)
    # The line filters answer most strongly just inside the walls of a wide vessel.
    shifts = gaussian_filter1d(walls[0] - walls[1], 6) / 2 * np.clip(widths / 4 - 1, 0, 1)
    return sections + shifts[:, None] * normals, widths


def _straight_across(scene: Scene, sections: np.ndarray) -> np.ndarray:
    """Inside a vessel that it crosses, a line has no evidence of its own to follow."""
    inside = sample(scene.labels, scene.evidence.to_native(sections)) > 0
    sections = sections.copy()
    for (run,) in find_objects(label_runs(binary_dilation(inside, iterations=4))[0]):
        length = run.stop - run.start
        if run.start > 0 and run.stop < len(sections) and length < WIDEST_CROSSING:
            sections[run] = np.linspace(sections[run.start], sections[run.stop - 1], length)
    return sections


def _joined_type(scene: Scene, path: np.ndarray) -> int | None:
    """Of the vessels at the path's ends. Continuing a tip counts more than meeting a side."""
    graph, votes = scene.graph, {ARTERY: 0.0, VEIN: 0.0}
    for end in (path[0], path[-1]):
        cell = graph.cell_near(tuple(end))
        if cell is None:
            continue
        segment, owner = graph.segment_at(cell), graph.skeleton.owner.item(cell)
        index = segment.cells.index(owner) if owner in segment.cells else None
        nearby = segment.cells if index is None else segment.cells[max(0, index - 15) : index + 15]
        at_tip = any(
            graph.junction(arm) is None and owner in arm.cells[: arm.reach + 5]
            for arm in segment.ends
        )
        if (joined := scene.type_of(nearby)) in votes:
            votes[joined] += (2 if at_tip else 1) + min(0.9, len(segment) / graph.cells_across)
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None

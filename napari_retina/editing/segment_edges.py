"""How the edges of labelled segments differ from those in the photograph, in its pixels."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import cv2
import numpy as np

from napari_retina.editing.edges import DOUBT, read_edges
from napari_retina.editing.scene import Scene
from napari_retina.measures.centrelines import Centreline, centrelines_of
from napari_retina.measures.neighbours import without_shared_sections
from napari_retina.measures.widths import clear_sections
from napari_retina.vessels.classes import CROSSING, TYPES, opposite_type
from napari_retina.vessels.junctions import Segment

LEAST_ERROR = 0.03  # This share of a width keeps one lucky reading from outweighing the rest.
THINNEST = 4.0  # A vessel under this many frame pixels cannot be told from the camera's blur.
SEGMENTS_AT_ONCE = 30  # Work in the background can give way to a click between these.
NO_WEIGHT = 1e-6
LEAST_PURITY = 0.7  # A segment with less of its own class may be two vessels side by side.


class Reading(NamedTuple):
    """What the photograph says at each point of a segment's centreline."""

    points: np.ndarray
    sideways: np.ndarray  # unit vectors across the vessel
    widths: np.ndarray  # as they should be
    excesses: np.ndarray  # by which the labels are wider than that
    shifts: np.ndarray  # from the labels' middle to the vessel's
    weights: np.ndarray  # how far each point's reading can be trusted
    label: int


def read_segments(
    scene: Scene, segments: Iterable[Segment], pause: Callable[[], object] = lambda: None
) -> dict[Segment, Reading]:
    """Read the edges of the segments, and leave out those that have no reading anywhere."""
    mask = cv2.compare(scene.labels, 0, cv2.CMP_NE)  # type: ignore[call-overload]
    segments = list(segments)
    centrelines = []
    for first in range(0, len(segments), SEGMENTS_AT_ONCE):
        pause()
        part = segments[first : first + SEGMENTS_AT_ONCE]
        centrelines += centrelines_of(scene.graph, part, mask, scene.labels)

    by_class = defaultdict(list)
    for line in centrelines:
        pause()
        label = scene.type_of(line.segment.cells)
        if label in TYPES:
            line = without_shared_sections(line, scene.labels, opposite_type(label))
        purity = np.mean(scene.classes(line.segment.cells) == label)
        if purity >= LEAST_PURITY and label != CROSSING and not np.isnan(line.widths).all():
            by_class[label].append(line)

    readings = {}
    thinnest = THINNEST * scene.evidence.pixel_size
    for label, lines in by_class.items():
        pause()
        sections = clear_sections(lines)
        widths, errors, middles = read_edges(scene.evidence, sections, label)
        weights = np.nan_to_num(1 / ((errors / widths) ** 2 + LEAST_ERROR**2))
        # What agrees with the reading, as far as that can be trusted, is left as it is.
        widths = sections.mask_widths.clip(widths - DOUBT * errors, widths)
        widths = np.maximum(widths, np.minimum(sections.mask_widths, thinnest))
        middles -= middles.clip(-errors, errors)
        values = np.nan_to_num([widths, sections.mask_widths - widths, middles, weights])
        splits = np.cumsum(sections.counts[:-1], dtype=int)
        for line, own_values in zip(lines, np.split(values, splits, axis=1), strict=True):
            pause()
            if own_values[-1].any():
                readings[line.segment] = _reading_along(line, own_values, label)
    return readings


def _reading_along(line: Centreline, values: np.ndarray, label: int) -> Reading:
    """Spread what was read at the clear cross-sections over a whole line."""
    clear = np.flatnonzero(~np.isnan(line.widths))
    is_read = values[-1] > 0
    everywhere = np.arange(len(line.points))
    widths, excesses, shifts = (
        np.interp(everywhere, clear[is_read], row[is_read]) for row in values[:-1]
    )
    weights = np.full(len(everywhere), NO_WEIGHT)
    weights[clear] += values[-1]
    points, sideways = (np.column_stack([z.real, z.imag]) for z in (line.points, line.normals))
    return Reading(points, sideways, widths, excesses, shifts, weights, label)

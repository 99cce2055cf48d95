"""The measures, with the centrelines and cross-sections that they come from."""

from functools import partial

import numpy as np

from napari_retina.analysis.result import Result
from napari_retina.analysis.results.stated_pixel_size import PixelSize
from napari_retina.imaging.field import FieldOfView
from napari_retina.measures.measurement import Measurement, measure_labels
from napari_retina.measures.trunk_widths import PlacedEdges
from napari_retina.measures.widths import WidthSource
from napari_retina.progress import Progress
from napari_retina.vessels.classes import check_labels
from napari_retina.vessels.landmarks import Landmarks, Omission


def measurement(
    photograph: np.ndarray,
    labels: np.ndarray,
    field: FieldOfView,
    landmarks: Landmarks,
    pixel_size: PixelSize,
    left_out: tuple[Omission, ...],
    widths: WidthSource,
    placed_edges: tuple[PlacedEdges, ...],
    progress: Progress,
) -> Measurement:
    labels = check_labels(labels, field.shape)
    pause = partial(progress, 0)
    size = pixel_size.micrometres
    return measure_labels(
        photograph, labels, field, landmarks, size, left_out, pause, widths, placed_edges
    )


RESULT = Result("measurement", measurement, is_cached=False)

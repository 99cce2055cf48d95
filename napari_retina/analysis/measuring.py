"""Measuring labels that the caller has in hand."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from napari_retina.analysis.inputs import PixelSizes
from napari_retina.analysis.results.quality import quality
from napari_retina.analysis.results.stated_pixel_size import stated_pixel_size
from napari_retina.errors import RetinaError
from napari_retina.imaging.field import find_field_of_view
from napari_retina.io.dicom import read_pixel_size
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.io.labels import read_labels
from napari_retina.io.pixel_sizes import check_pixel_size
from napari_retina.measures.measurement import Measurement, measure_labels
from napari_retina.measures.widths import WidthSource
from napari_retina.models.survey import scaled_field, survey
from napari_retina.vessels.classes import check_labels
from napari_retina.vessels.landmarks import Landmarks, Omission


def measure(
    photograph: np.ndarray | PathLike,
    labels: np.ndarray | PathLike,
    landmarks: Landmarks | None = None,
    pixel_size_um: float | None = None,
    left_out: Sequence[Omission] = (),
    widths: WidthSource = "photograph",
) -> Measurement:
    """Measure the given labels of a photograph. `analyse` uses those that a project holds.

    It gives figures whatever the photograph's quality. If that is rejected, a caution says so.

    Parameters
    ----------
    photograph : path or ndarray
    labels : path or (rows, cols) ndarray of int
    landmarks : Landmarks, optional
        The disc and the fovea. By default they are found in the photograph.
    pixel_size_um : float, optional
        The size of a pixel on the retina, in micrometres. By default it is a DICOM file's own.
    left_out : sequence of ("vessel" or "section", row, column)
        Places at which a vessel, or only its cross-sections there, must not count.
    widths : {"photograph", "mask"}
        Where widths are read. "mask" takes the labels' own, as AutoMorph and PVBM do.

    Returns
    -------
    Measurement

    Raises
    ------
    RetinaError
        If the labels are empty or of another size, or the given pixel size is implausible.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> result = retina.measure(PHOTOGRAPH, retina.segment(PHOTOGRAPH), pixel_size_um=9.5)
    >>> result.values["crae_um"] < result.values["crve_um"]
    True
    """
    pixels = load_photograph(photograph)
    if not isinstance(labels, np.ndarray):
        labels = read_labels(labels)
    labels = check_labels(labels, pixels.shape[:2])
    if widths not in get_args(WidthSource):
        raise RetinaError(f"widths come from the 'photograph' or the 'mask', not from '{widths}'")
    frame_field = find_field_of_view(pixels)
    if pixel_size_um is not None:
        check_pixel_size(pixel_size_um, frame_field.diameter)
    surveyed = survey(pixels, frame_field)
    landmarks = surveyed.landmarks if landmarks is None else landmarks
    _check_landmarks(landmarks, labels.shape)
    own_size = None if isinstance(photograph, np.ndarray) else read_pixel_size(Path(photograph))
    size = stated_pixel_size(PixelSizes(table=pixel_size_um, dicom=own_size), frame_field)
    field = scaled_field(frame_field, surveyed)
    result = measure_labels(
        pixels, labels, field, landmarks, size.micrometres, left_out, widths=widths
    )
    graded = quality(pixels, field, surveyed)
    if graded.grade == "reject":
        result.cautions.insert(0, f"the photograph is rejected, as {graded.cause}")
    return result


def _check_landmarks(landmarks: Landmarks, shape: tuple[int, ...]) -> None:
    if not isinstance(landmarks, Landmarks):
        raise RetinaError("give the disc as Landmarks(disc=Disc(centre=(row, col), radius=...))")
    if landmarks.disc and landmarks.disc.radius > max(shape):
        raise RetinaError("the disc is larger than the photograph")

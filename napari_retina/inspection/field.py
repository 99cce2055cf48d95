"""The field of view of a photograph that is given as a file or as any kind of array."""

import numpy as np

from napari_retina.imaging import field
from napari_retina.imaging.field import FieldOfView
from napari_retina.io.images import PathLike, load_photograph


def find_field_of_view(photograph: np.ndarray | PathLike) -> FieldOfView:
    """Find the lit circle of a fundus photograph.

    The circle may be cut by the sensor's edges. Burnt-in text and the notch that marks the top are
    left out.

    Parameters
    ----------
    photograph : path or (rows, cols[, 3]) ndarray
        The fundus photograph.

    Returns
    -------
    FieldOfView
        Its `diameter` is that of the uncut circle in pixels, its `outline` holds (n, 2) corners as
        (row, column), and `mask()` returns a boolean array of the photograph's size.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or is blank, or its field is less than 96 pixels wide.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> field = retina.find_field_of_view(PHOTOGRAPH)
    >>> round(field.diameter, -2)
    1400.0
    >>> field.mask().shape
    (1411, 1411)
    """
    return field.find_field_of_view(load_photograph(photograph))

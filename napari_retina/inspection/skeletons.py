"""What AVTopoNet's topology losses see: soft skeletons and the centreline cost map."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from napari_retina.imaging.field import find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.resample import resize
from napari_retina.inspection.settings import between, checked
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.models.prediction import Prediction
from napari_retina.vessels.centreline import centreline_cost
from napari_retina.vessels.classes import STRUCTURES, check_labels, structure_mask

# The field of view is about twice as wide as in the paper, so the paper's k = 5 is 10 here.
DIAMETER = 1024


@dataclass(frozen=True, eq=False)
class FrameMaps:
    """Maps in a working frame, by the name of the structure that each one shows."""

    frame: Frame  # `frame.to_native(map)` gives a map the photograph's size
    maps: dict[str, np.ndarray]  # float32 in 0..1


@checked
def soft_skeletons(
    photograph: np.ndarray | PathLike,
    source: np.ndarray | Prediction,
    k: Annotated[int, between(1, 25, 1, "Erosions. Wider vessels need more.")] = 10,
) -> FrameMaps:
    """Compute the soft skeletons of artery, vein and vessel that the clDice loss compares.

    Parameters
    ----------
    photograph : path or (rows, cols[, 3]) ndarray
        The fundus photograph.
    source : (rows, cols) ndarray of int, or Prediction
        Labels at the photograph's size, or a prediction whose probabilities are thinned.
    k : int
        The number of erosions, from 1 to 25. Wider vessels need more. They are made in a working
        frame in which the field of view is 1024 pixels wide.

    Returns
    -------
    FrameMaps
        Its `maps` holds float32 from 0 to 1 under "artery", "vein" and "vessel", as far as the
        source has them. `frame.to_native` gives a map the photograph's size.

    Raises
    ------
    RetinaError
        If the photograph has no field of view, the labels do not fit it, or `k` is out of range.

    References
    ----------
    Juanco-Müller, Mota, Goatman and Hoogendoorn, "The Topology-Overlap Trade-Off in Retinal
    Arteriole-Venule Segmentation".

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:712, 600:900] = retina.VEIN
    >>> skeletons = retina.soft_skeletons(PHOTOGRAPH, labels)
    >>> bool(skeletons.maps["vein"].any()), bool(skeletons.maps["artery"].any())
    (True, False)
    """
    # Importing torch takes seconds, and the other views do not need it.
    import torch

    from napari_retina.models.soft_skeleton import soft_skeleton

    shapes = _in_frame(photograph, source)
    skeletons = {
        name: soft_skeleton(torch.from_numpy(values), k).numpy()
        for name, values in shapes.maps.items()
    }
    return FrameMaps(shapes.frame, skeletons)


def centreline_cost_map(photograph: np.ndarray | PathLike, labels: np.ndarray) -> FrameMaps:
    """Compute the map with which AVTopoNet weights its pixel losses towards centrelines.

    It is 1 / (1 + d) inside vessels and 0 outside, where d is the distance to the centreline in
    pixels of a working frame in which the field of view is 1024 pixels wide.

    Parameters
    ----------
    photograph : path or (rows, cols[, 3]) ndarray
        The fundus photograph.
    labels : (rows, cols) ndarray of int
        Classes from 0 to 4, at the photograph's size.

    Returns
    -------
    FrameMaps
        Its `maps` holds the float32 map under "vessel". `frame.to_native` gives it the photograph's
        size.

    Raises
    ------
    RetinaError
        If the photograph has no field of view, or the labels do not fit it.

    References
    ----------
    Juanco-Müller, Mota, Goatman and Hoogendoorn, "The Topology-Overlap Trade-Off in Retinal
    Arteriole-Venule Segmentation".

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:712, 600:900] = retina.VEIN
    >>> cost = retina.centreline_cost_map(PHOTOGRAPH, labels).maps["vessel"]
    >>> float(cost.min()), float(cost.max())
    (0.0, 1.0)
    """
    shapes = _in_frame(photograph, labels)
    return FrameMaps(shapes.frame, {"vessel": centreline_cost(shapes.maps["vessel"] > 0.5)})


def _in_frame(photograph: np.ndarray | PathLike, source: np.ndarray | Prediction) -> FrameMaps:
    """Resample probabilities into the working frame, or labels as the share that they cover."""
    image = load_photograph(photograph)
    frame = Frame(find_field_of_view(image), DIAMETER)
    if isinstance(source, Prediction):
        maps = {name: resize(values, frame.shape) for name, values in source.maps.items()}
    else:
        labels = check_labels(source, image.shape[:2])
        maps = {
            name: frame.coverage(structure_mask(labels, name)) / np.float32(255)
            for name in STRUCTURES
        }
    return FrameMaps(frame, maps)

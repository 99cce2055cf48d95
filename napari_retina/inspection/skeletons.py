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

DIAMETER = 1024  # about twice the paper's, so its k = 5 is 10 here


@dataclass(frozen=True, eq=False)
class FrameMaps:
    frame: Frame  # `frame.to_native(map)` gives a map the photograph's size
    maps: dict[str, np.ndarray]  # float32 in 0..1


@checked
def soft_skeletons(
    photograph: np.ndarray | PathLike,
    source: np.ndarray | Prediction,
    k: Annotated[int, between(1, 25, 1, "Erosions. Wider vessels need more.")] = 10,
) -> FrameMaps:
    """clDice's soft skeletons of artery, vein and vessel, from labels or from probabilities."""
    import torch

    from napari_retina.models.soft_skeleton import soft_skeleton

    shapes = _in_frame(photograph, source)
    thinned = {
        name: soft_skeleton(torch.from_numpy(m), k).numpy() for name, m in shapes.maps.items()
    }
    return FrameMaps(shapes.frame, thinned)


def centreline_cost_map(photograph: np.ndarray | PathLike, labels: np.ndarray) -> FrameMaps:
    """The "vessel" map: 1 on centrelines, falling towards the walls, 0 outside."""
    shapes = _in_frame(photograph, labels)
    return FrameMaps(shapes.frame, {"vessel": centreline_cost(shapes.maps["vessel"] > 0.5)})


def _in_frame(photograph: np.ndarray | PathLike, source: np.ndarray | Prediction) -> FrameMaps:
    image = load_photograph(photograph)
    frame = Frame(find_field_of_view(image), DIAMETER)
    if isinstance(source, Prediction):
        return FrameMaps(frame, {name: resize(m, frame.shape) for name, m in source.maps.items()})
    labels = check_labels(source, image.shape[:2])
    coverage = {name: frame.coverage(structure_mask(labels, name)) for name in STRUCTURES}
    return FrameMaps(frame, {name: m / np.float32(255) for name, m in coverage.items()})

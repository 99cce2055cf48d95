"""What the photograph and the anatomy say about each vessel's type, apart from its own label.

Run `python -m benchmarks.measuring_review DATA --fit` after changing a clue.
"""

import cv2
import numpy as np

from napari_retina.editing.measuring_review.trees import segments_under, towards_disc, tree_of
from napari_retina.editing.measuring_review.zone_b import Vessel
from napari_retina.editing.scene import Scene
from napari_retina.imaging.profiles import SAMPLES, sample_profiles
from napari_retina.measures.centrelines import labels_at
from napari_retina.measures.display import rows_and_columns
from napari_retina.models.prediction import Prediction
from napari_retina.vessels.classes import ARTERY, VEIN
from napari_retina.vessels.junctions import Arm

# Each look is scaled by its spread in the photograph, as cameras differ, but by no less than this.
LOOKS = {
    "green contrast": 0.25,
    "red contrast": 0.25,
    "reflex": 0.06,
    "red reflex": 0.03,
    "green": 0.07,
}
NEIGHBOURS = ("quadrant", "half", "either side")
TREE = ("crossings", "parent")
CLUES = ("width", *LOOKS, *NEIGHBOURS, *TREE)

SIGNS = {"artery": 1, "vein": -1, "unknown": 0}
LABEL_SIGNS = {ARTERY: 1, VEIN: -1}

# These are in radians round the disc.
COMPARED_WITHIN = 0.8
NEIGHBOURHOODS = (0.8, 1.6)

# These are in radii of the vessel, from its middle.
REFLEX = 0.3
INSIDE = 0.8
OUTSIDE = 1.6

MARGIN = 0.004  # A profile reaches this share of the field's diameter beyond the vessel's width.
DARK_LEVEL = 4  # This is added before a logarithm, as the lowest grey levels are noise.
LEAST_CONTRAST = 0.02
LEAST_NEIGHBOUR = 0.6  # A vessel under this share of another's width is not its neighbour.
SUREST = 0.03  # The model is never believed more than if it gave the other type half of this.


def type_clues(scene: Scene, photograph: np.ndarray, vessels: list[Vessel]) -> np.ndarray:
    """Give a row for each vessel, with a column for each of `CLUES`."""
    widths = np.array([vessel.trunk.width for vessel in vessels])
    signs = np.array([SIGNS[vessel.vessel_type] for vessel in vessels])
    directions = np.array([vessel.middle - complex(*vessel.disc.centre) for vessel in vessels])
    angles = np.angle(directions / directions[:, None])
    # A wide vessel counts for more than a narrow one, and none is compared with itself.
    areas = widths**2 / (widths**2).sum()
    shares = areas * (1 - np.eye(len(vessels)))

    channels = tuple(cv2.split(photograph)[:2])
    looks = np.array([_looks(vessel, channels, scene.graph.diameter) for vessel in vessels])
    # Light and pigment vary over the retina, so only a comparison with vessels nearby tells much.
    weights = shares * (np.exp(-((angles / COMPARED_WITHIN) ** 2)) + 0.02) + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    wider = (np.log(widths) - weights @ np.log(widths)).clip(-1, 1)
    looks = (looks - weights @ looks).clip(-1, 1)
    looks /= np.sqrt(areas @ looks**2 + np.square(list(LOOKS.values())))

    # Arteries and veins alternate round the disc, and each part of the retina needs both.
    nearby = [shares * np.exp(-((angles / reach) ** 2)) @ signs for reach in NEIGHBOURHOODS]
    either_side = _either_side(angles, widths, signs)
    trees = [_tree_clues(scene, vessel) for vessel in vessels]
    return np.column_stack([wider, looks, *nearby, either_side, trees])


def model_log_odds(prediction: Prediction, vessel: Vessel) -> float:
    """Give the model's log odds of artery against vein along a vessel's part in the zone."""
    frame = prediction.frame
    rows, cols = ((rows_and_columns(vessel.line) - frame.origin) / frame.pixel_size).T
    artery = labels_at(prediction.maps["artery"], rows + 1j * cols)
    vein = labels_at(prediction.maps["vein"], rows + 1j * cols)
    margin = np.mean((artery - vein) / (artery + vein + 1e-6))
    return float(np.log((1 + margin + SUREST) / (1 - margin + SUREST)))


def _looks(vessel: Vessel, channels: tuple[np.ndarray, ...], diameter: float) -> list[float]:
    """Describe a vessel's usual cross-section. An artery is paler, and has a brighter reflex."""
    points, normals = map(rows_and_columns, vessel.sections)
    width = vessel.trunk.width
    reach = width + MARGIN * diameter
    reaches = np.full(len(points), reach)
    profiles = [sample_profiles(channel, points, normals, reaches) for channel in channels]
    levels = np.log(np.mean(profiles, axis=1) + DARK_LEVEL)
    radii = abs(SAMPLES) * reach / (width / 2)

    def mean_between(inner: float, outer: float) -> np.ndarray:
        is_between = (inner <= radii) & (radii <= max(outer, radii[radii >= inner].min()))
        return levels[:, is_between].mean(axis=1)

    inside, outside = mean_between(0, INSIDE), mean_between(OUTSIDE, np.inf)
    red_contrast, green_contrast = np.maximum(outside - inside, 0) + LEAST_CONTRAST
    red_reflex, reflex = (mean_between(0, REFLEX) - mean_between(REFLEX, INSIDE)) / green_contrast
    return [np.log(green_contrast), np.log(red_contrast), reflex, red_reflex, inside[1]]


def _either_side(angles: np.ndarray, widths: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Average the types of each vessel's next neighbours, clockwise and anticlockwise."""
    is_neighbour = widths > LEAST_NEIGHBOUR * widths[:, None]
    np.fill_diagonal(is_neighbour, False)
    turns = angles % (2 * np.pi)
    before = np.where(is_neighbour, turns, np.inf).argmin(axis=1)
    after = np.where(is_neighbour, turns, -np.inf).argmax(axis=1)
    return (signs[before] + signs[after]) / 2 * is_neighbour.any(axis=1)


def _tree_clues(scene: Scene, vessel: Vessel) -> list[float]:
    """Sum the types of the vessels that its tree crosses, and give that of what it comes from."""
    graph = scene.graph
    own = segments_under(graph, vessel)
    if not own:
        return [0, 0]
    stem = towards_disc(graph, own[0])
    tree = {*tree_of(graph, own), *(arm.segment for arm in stem)}

    def sign_of(arm: Arm) -> int:
        return LABEL_SIGNS.get(scene.type_of(arm.sample), 0)

    # Two vessels of one type hardly ever cross.
    crossed = 0.0
    for junction in graph.junctions_of(tree):
        others = [pair for pair in junction.pairs if not {arm.segment for arm in pair} & tree]
        if len(junction.pairs) > len(others):
            crossed += sum(sign_of(arm) for pair in others for arm in pair) / 2

    relatives = []
    for arm in stem:
        fork = graph.junction(arm.other_end)
        if fork and len(fork.pairs) < 2 and not graph.is_on_disc(arm.other_end):
            # The vessel's own stem would only repeat its label, unless the type changes on it.
            joined = [other for other in fork.arms if other.segment not in tree]
            relatives += [sign_of(other) for other in joined if other.calibre > 0.7 * arm.calibre]
    return [np.tanh(crossed / 3), float(np.mean(relatives)) if relatives else 0]

"""Giving segments another class, and keeping their junctions right.

Each vessel cell is first given a rule, and the rule then maps the present class of each of the
cell's pixels to a new one. There are two kinds of rule:

- A class, from 0 to 4, gives that class to all of the cell's vessel pixels.
- `ONLY_CROSSINGS` plus a class gives it to the cell's crossing pixels alone.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from napari_retina.editing.edit import Edit
from napari_retina.editing.scene import Scene
from napari_retina.editing.sides import neighbours_cells
from napari_retina.errors import RetinaError
from napari_retina.vessels.classes import ARTERY, BACKGROUND, CLASS_NAMES, CROSSING, UNKNOWN, VEIN
from napari_retina.vessels.junctions import Junction, Segment
from napari_retina.vessels.skeleton import Skeleton

WALL_TOLERANCE = 0.6  # cells by which a vessel may stand outside its straight tube in a junction

ONLY_CROSSINGS = len(CLASS_NAMES)
KEEP = ONLY_CROSSINGS + CROSSING  # turning crossings into crossings changes nothing
NEW_CLASS = np.array(  # indexed by the rule and the present class
    [[BACKGROUND, new, new, new, new] for new in range(len(CLASS_NAMES))]
    + [[BACKGROUND, ARTERY, VEIN, new, UNKNOWN] for new in range(len(CLASS_NAMES))],
    np.uint8,
)


def check_type(label: int) -> None:
    """Refuse a class that a whole vessel cannot have."""
    if label not in (ARTERY, VEIN, UNKNOWN):
        raise RetinaError("Choose artery, vein or unknown. This tool marks crossings by itself.")


def recolour(
    scene: Scene,
    segments: Iterable[Segment],
    label: int,
    only: np.ndarray | None = None,
    leaning: float = 0,
) -> Edit:
    """Give `label`, which may be background, to segments or to `only` these centreline cells.

    If the vessel's present `leaning` is given, one of the other type that lies alongside is spared.
    """
    graph, skeleton = scene.graph, scene.graph.skeleton
    segments = list(segments)
    is_chosen = np.zeros(skeleton.mask.size, bool)
    if only is None:
        is_chosen[[cell for segment in segments for cell in segment.cells]] = True
    else:
        is_chosen[only] = True

    rules = np.full(skeleton.mask.size, KEEP, np.uint8)
    cells, owners = skeleton.vessel_cells
    rules[cells[is_chosen[owners]]] = label
    for junction in graph.junctions_of(segments):
        is_arm_chosen = np.array([is_chosen[arm.sample[0]] for arm in junction.arms])
        rules[junction.zone.cells] = _rules_in_junction(scene, junction, is_arm_chosen, label)

    if only is not None:
        rules[_specks(skeleton, cells[rules[cells] < ONLY_CROSSINGS], is_chosen)] = KEEP
    spared = neighbours_cells(scene, cells[rules[cells] == label], leaning)
    rules[spared] = rule_for_neighbour(label, leaning)

    cells = cells[rules[cells] != KEEP]
    pixels = skeleton.pixels(cells, scene.labels.shape)
    values = NEW_CLASS[rules[cells, None], scene.labels.ravel()[pixels]]
    return Edit.of(scene.labels, pixels.ravel(), values.ravel())


def _specks(skeleton: Skeleton, cells: np.ndarray, is_chosen: np.ndarray) -> np.ndarray:
    """Return those of the cells that are cut off from every chosen centreline.

    In a crowded junction, an arm's straight tube can come up again beyond another vessel.
    """
    if not len(cells):
        return cells
    rows, cols = np.divmod(cells, skeleton.width)
    rows, cols = rows - rows.min(), cols - cols.min()
    mask = np.zeros((rows.max() + 1, cols.max() + 1), np.uint8)
    mask[rows, cols] = 1
    parts = cv2.connectedComponents(mask)[1][rows, cols]
    return cells[np.bincount(parts, is_chosen[cells])[parts] == 0]


def rule_for_neighbour(label: int, leaning: float) -> int:
    """Return the rule for a neighbour's cells, when a vessel with this leaning takes `label`."""
    return ONLY_CROSSINGS + _class_of_overlap(label, VEIN if leaning > 0 else ARTERY)


def _rules_in_junction(
    scene: Scene, junction: Junction, is_chosen: np.ndarray, label: int
) -> np.ndarray | int:
    """Return the rule for each cell of a junction's zone when the chosen arms take `label`."""
    if is_chosen.all():
        return label
    if not is_chosen.any():
        return KEEP
    pairs = [junction.pair_of(arm) for arm in junction.arms]
    passes_through = np.array([pair is not None for pair in pairs])
    arm_types = np.full(len(junction.arms), label)
    for index in np.flatnonzero(~is_chosen):
        arm_types[index] = scene.type_of(junction.arms[index].sample)

    # Each cell goes to the nearest arm. The large bonuses override that, so that a branch gets
    # nothing from inside its parent, and removing an arm never bites into one that stays.
    is_inside = junction.zone.distances < WALL_TOLERANCE  # (arms, cells)
    distances = junction.zone.distances - 1e3 * (is_inside & passes_through[:, None])
    if label == BACKGROUND:
        distances -= 1e4 * (is_inside & ~is_chosen[:, None])
    nearest_arm = distances.argmin(axis=0)
    goes_to_chosen = is_chosen[nearest_arm]
    rules = np.where(goes_to_chosen, label, ONLY_CROSSINGS + arm_types[nearest_arm])
    if label == BACKGROUND:
        is_affected = goes_to_chosen | is_inside[is_chosen].any(axis=0)
        return np.where(is_affected, rules, KEEP)

    chosen_passing = np.flatnonzero(is_chosen & passes_through)
    others_passing = np.flatnonzero(~is_chosen & passes_through)
    for chosen in chosen_passing:
        for other in others_passing:
            if pairs[other] is not pairs[chosen]:
                overlap = is_inside[chosen] & is_inside[other]
                rules[overlap] = _class_of_overlap(label, arm_types[other])

    # Where two other vessels cross each other, nothing has changed.
    other_vessels = {pairs[other] for other in others_passing}
    if len(other_vessels) > 1:
        rules[~goes_to_chosen & ~is_inside[chosen_passing].any(axis=0)] = KEEP
    return rules


def _class_of_overlap(first: int, second: int) -> int:
    """Return the class where two vessels overlap. A known type hides an unknown one."""
    types = (first | second) & (ARTERY | VEIN)
    return types if types else UNKNOWN

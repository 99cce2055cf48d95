"""One click on a missed vessel draws it, from its tree to where it fades."""

import cv2
import numpy as np

from napari_retina.editing.draw import draw_vessel, joined_up
from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.evidence import DIRECTIONS, sample
from napari_retina.editing.marching import BARE_SPEED, Front, labelled_in, snapped, strength
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import UNKNOWN
from napari_retina.vessels.skeleton import box_around

REACH = 90  # frame pixels to either side of the click
FAINTEST = 0.25  # evidence that is just worth following
# Frame pixels of bare background that are worth bridging to reach a vessel: the first, and one
# at the other end too.
FIRST_JOIN, SECOND_JOIN = 6, 0.5


def connect(scene: Scene, point: Point, label: int = UNKNOWN) -> Edit:
    """The vessel takes the type of one that it joins, and `label` if it joins none."""
    evidence, clicked = scene.evidence, np.array(point, float)
    if not scene.contains(point):
        return Edit()
    start = snapped(evidence, evidence.to_frame(clicked))
    box = box_around(start[None], REACH, evidence.frame.shape)
    pixels = np.moveaxis(np.mgrid[box], 0, -1)
    labelled = labelled_in(scene, box)
    # A labelled vessel's wall is a goal, and no road to travel along.
    walls = cv2.dilate(labelled.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    strengths = strength(evidence, box)
    if sample(labelled, start - pixels[0, 0]) or sample(strengths, start - pixels[0, 0]) < 0.05:
        return Edit()

    front = Front(np.where(walls, np.minimum(strengths, 0.05), strengths), box, start)
    offsets = pixels - start
    distances = np.hypot(offsets[..., 0], offsets[..., 1])
    worth = distances / (BARE_SPEED + FAINTEST) ** 2 - front.times
    forward = offsets @ DIRECTIONS[sample(evidence.lines, start).argmax()]

    sides = []
    for side in (forward > 0.2 * distances, forward < -0.2 * distances):
        free = np.where((side & ~walls) | (distances == 0), worth, -np.inf)
        joined = np.where(side & walls, worth, -np.inf)
        sides.append((BARE_SPEED**2 * (free.max() - joined.max()), free, joined))
    sides.sort(key=lambda side: side[0])
    ends = [
        pixels.reshape(-1, 2)[(joined if loss < allowed else free).argmax()]
        for (loss, free, joined), allowed in zip(sides, (FIRST_JOIN, SECOND_JOIN), strict=True)
    ]
    if np.array_equal(*ends):
        return Edit()
    centreline = np.vstack([front.path_from(ends[0]), front.path_from(ends[1])[::-1]])
    return draw_vessel(scene, joined_up(scene, centreline), label)

"""Pixel error: how many pixels a grader would still have to put right.

For arteries and for veins, it counts the labelled pixels that are farther than a slack from the
reference's pixels of that type, and the reference's pixels that are that far from the labelled
ones. The slack is 0.1% of the field's diameter, and at least one pixel. The reference's unknown
pixels are left out.
"""

import cv2
import numpy as np

from napari_retina.vessels.classes import TYPES, UNKNOWN
from napari_retina.vessels.skeleton import box_around, grown

SLACK = 0.001
EVERYWHERE = (slice(None), slice(None))


def near(mask, distance):
    """Return the pixels within a distance of a mask."""
    reach = int(distance)
    down, right = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    footprint = (np.hypot(down, right) <= distance).astype(np.uint8)
    return cv2.dilate(mask.astype(np.uint8, copy=False), footprint) > 0


class Reference:
    """Reference labels, prepared for measuring the error of other labels.

    A method that takes a `box` expects only the part of the labels that is in that box.
    """

    def __init__(self, labels, diameter):
        self.labels = labels
        self.diameter = diameter
        self.slack = max(1, SLACK * diameter)
        self.near_vessels = near(labels, self.slack)
        is_known = labels != UNKNOWN
        self._forbidden = {label: is_known & ~near(labels & label, self.slack) for label in TYPES}

    def missed(self, labels, label, box=EVERYWHERE):
        """Return the reference's pixels of one type that have no labels of that type nearby."""
        return ((self.labels[box] & label) > 0) & ~near(labels & label, self.slack)

    def false(self, labels, label, box=EVERYWHERE):
        """Return the labelled pixels of one type that have no reference of that type nearby."""
        return ((labels & label) > 0) & self._forbidden[label][box]

    def error(self, labels, box=EVERYWHERE):
        """Return the pixel error."""
        missed = sum(np.count_nonzero(self.missed(labels, label, box)) for label in TYPES)
        false = sum(np.count_nonzero(self.false(labels, label, box)) for label in TYPES)
        return missed + false

    def error_removed(self, labels, edit):
        """Return the pixel error that an edit removes. Only its surroundings are counted."""
        if not len(edit):
            return 0
        changed = box_around(np.column_stack([edit.rows, edit.cols]), 0, labels.shape)
        box = grown(changed, 2 * int(self.slack) + 1, labels.shape)
        before = labels[box]
        after = before.copy()
        after[edit.rows - box[0].start, edit.cols - box[1].start] = edit.values
        return self.error(before, box) - self.error(after, box)

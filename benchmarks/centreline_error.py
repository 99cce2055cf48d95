"""Centreline error: the length of vessel that a grader would still have to put right.

It is the reference centreline farther than 0.4% of the field's diameter from labels of the same
type, plus the labelled centreline that far from any reference vessel. Lengths count pixels.
"""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from napari_retina.vessels.classes import TYPES, have_opposite_types
from napari_retina.vessels.skeleton import box_around, grown

TOLERANCE = 0.004
EVERYWHERE = (slice(None), slice(None))


class Reference:
    """Reference labels, prepared for measuring the error of other labels.

    A method that takes a `box` expects only the part of the labels that is in that box.
    """

    def __init__(self, labels, diameter):
        self.labels = labels
        self.tolerance = TOLERANCE * diameter
        reach = int(self.tolerance)
        down, right = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        self._footprint = (np.hypot(down, right) <= self.tolerance).astype(np.uint8)
        self.lines = {label: skeletonize((labels & label) > 0) for label in TYPES}
        self._far_from_vessels = ~self.near(labels)

    def near(self, mask):
        """Return the pixels within the tolerance of a mask."""
        return cv2.dilate(mask.astype(np.uint8, copy=False), self._footprint) > 0

    def uncovered(self, labels, label, box=EVERYWHERE):
        """Return the reference's centreline of one type that has no labels of that type nearby."""
        return self.lines[label][box] & ~self.near(labels & label)

    def false(self, labels, box=EVERYWHERE):
        """Return the labels' centreline that has no reference vessel nearby."""
        return skeletonize(labels > 0) & self._far_from_vessels[box]

    def error_map(self, labels):
        """Count the errors at each pixel. A missed crossing can count twice."""
        parts = [self.uncovered(labels, label) for label in TYPES]
        parts.append(self.false(labels))
        return np.sum(parts, axis=0, dtype=np.uint8)

    def wrong_type(self, labels, where=EVERYWHERE):
        """Return the pixels that are artery in one and vein in the other."""
        return have_opposite_types(labels, self.labels[where])

    def error_removed(self, labels, edit):
        """Return the centreline error that an edit removes. Only its surroundings are counted."""
        if not len(edit):
            return 0
        inner = box_around(np.column_stack([edit.rows, edit.cols]), self.tolerance, labels.shape)
        box = grown(inner, int(2 * self.tolerance) + 2, labels.shape)
        before = labels[box]
        after = before.copy()
        after[edit.rows - box[0].start, edit.cols - box[1].start] = edit.values
        # Thinning is slow, and a change of type alone cannot change the false centreline.
        is_reshaped = not np.array_equal(before > 0, after > 0)

        def error(part):
            length = sum(np.count_nonzero(self.uncovered(part, label, box)) for label in TYPES)
            if is_reshaped:
                length += np.count_nonzero(self.false(part, box))
            return length

        return error(before) - error(after)

    def wrong_type_removed(self, labels, edit):
        """Return how many fewer pixels have the wrong type after an edit."""
        where = (edit.rows, edit.cols)
        before = self.wrong_type(labels[where], where)
        after = self.wrong_type(edit.values, where)
        return np.count_nonzero(before) - np.count_nonzero(after)

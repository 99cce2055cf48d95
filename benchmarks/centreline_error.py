"""Centreline error: the length of vessel that a grader would still have to put right.

It is the reference centreline farther than 0.4% of the field's diameter from labels of the same
type, plus the labelled centreline that far from any reference vessel. Lengths count pixels.
"""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from napari_retina.vessels.classes import ARTERY, CROSSING, VEIN
from napari_retina.vessels.skeleton import box_around, grown

TOLERANCE = 0.004
EVERYWHERE = (slice(None), slice(None))


class Reference:
    def __init__(self, labels, diameter):
        self.labels = labels
        self.tolerance = TOLERANCE * diameter
        reach = int(self.tolerance)
        offsets = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])
        self._disc = (offsets <= self.tolerance).astype(np.uint8)
        self.lines = {kind: skeletonize(labels & kind > 0) for kind in (ARTERY, VEIN)}
        self._far = ~self.near(labels)

    def near(self, mask):
        return cv2.dilate(mask.astype(np.uint8, copy=False), self._disc) > 0

    def uncovered(self, labels, kind, box=EVERYWHERE):
        """`labels` is the part in `box`."""
        return self.lines[kind][box] & ~self.near(labels & kind)

    def false(self, labels, box=EVERYWHERE):
        return skeletonize(labels > 0) & self._far[box]

    def error_map(self, labels):
        parts = [self.false(labels), *(self.uncovered(labels, kind) for kind in self.lines)]
        return np.sum(parts, axis=0, dtype=np.uint8)

    def wrong_type(self, labels, where=EVERYWHERE):
        """Pixels that are artery in one and vein in the other."""
        return (labels ^ self.labels[where] == CROSSING) & (labels % CROSSING > 0)

    def error_removed(self, labels, edit):
        """By an edit, counted around it alone."""
        if not len(edit):
            return 0
        inner = box_around(np.column_stack([edit.rows, edit.cols]), self.tolerance, labels.shape)
        box = grown(inner, int(2 * self.tolerance) + 2, labels.shape)
        before, after = labels[box], labels[box].copy()
        after[edit.rows - box[0].start, edit.cols - box[1].start] = edit.values
        reshaped = not np.array_equal(before > 0, after > 0)

        def error(part):
            missing = sum(np.count_nonzero(self.uncovered(part, kind, box)) for kind in self.lines)
            return missing + (np.count_nonzero(self.false(part, box)) if reshaped else 0)

        return error(before) - error(after)

    def wrong_type_removed(self, labels, edit):
        where = (edit.rows, edit.cols)
        before, after = (self.wrong_type(values, where) for values in (labels[where], edit.values))
        return np.count_nonzero(before) - np.count_nonzero(after)

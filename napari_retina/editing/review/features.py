"""What is measured about a doubt, to foretell whether its fix helps.

Run `python -m benchmarks.fit_review` after changing a feature. Lengths are shares of the field of
view's diameter, so that one fit serves photographs of every size.
"""

import cv2
import numpy as np

from napari_retina.editing.evidence import DIRECTIONS, sample
from napari_retina.editing.joins import join_at, joined_type
from napari_retina.editing.review.doubts import KINDS, Doubt
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import lengths, tangents
from napari_retina.vessels.classes import ARTERY, CROSSING, opposite_type
from napari_retina.vessels.junctions import Arm, Junction

TYPICAL_LENGTH = 0.04
THIN_WIDTH = 0.002  # of a vessel that the model misses
FARTHEST_FROM_LABELS = 0.05  # Larger distances count as this one.
BEYOND_END = (0.003, 0.02)  # the stretch in which an island may be continued
ROLES = ("upstream", "downstream", "parent", "branch", "crossing")  # of a neighbouring segment

Features = dict[str, float]


class DoubtFeatures:
    """Measures doubts about one scene."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.graph = scene.graph
        self.evidence = scene.evidence
        background = (~self.graph.skeleton.mask).view(np.uint8)
        cells_from_labels = cv2.distanceTransform(background, cv2.DIST_L2, 3)
        self._distance_from_labels = cells_from_labels / self.graph.cells_across

    def group(self, doubt: Doubt) -> str:
        """Name the doubts that have the same features as this one, and share one fit."""
        name = "type" if KINDS[doubt.kind] == "type" else doubt.kind
        # Only a model finds faint vessels, even one that gives no types.
        has_model = self.evidence.has_type_probabilities or doubt.kind == "faint vessel"
        return name if has_model else f"{name}, without a model"

    def of(self, doubt: Doubt) -> Features:
        """Return the features of a doubt by their names."""
        describe = {
            "type": self._wrong_type,
            "width": self._wrong_width,
            "false": self._false_vessel,
            "missing": self._missing_vessel,
        }
        features = {"length": np.log(self._length(doubt) / self.graph.diameter)}
        return features | describe[KINDS[doubt.kind]](doubt)

    def area(self, doubt: Doubt) -> float:
        """Estimate how many pixels a doubt's fix changes, without working it out."""
        if not doubt.segments or doubt.excess_width:
            width = doubt.excess_width or max(1, THIN_WIDTH * self.graph.diameter)
            return self._length(doubt) * width
        skeleton = self.graph.skeleton
        cells = _cells(doubt)
        widths = 2 * skeleton.radius.flat[cells] - 1
        if doubt.present_type:
            widths = widths[(self.scene.classes(cells) & doubt.present_type) > 0]
        return float(widths.sum() * skeleton.step**2)

    def _length(self, doubt: Doubt) -> float:
        return float(len(doubt.line) * self.graph.skeleton.step)

    def _calibre(self, doubt: Doubt) -> float:
        """Return the logarithm of the labels' mean radius along a doubt."""
        skeleton = self.graph.skeleton
        radius = sample(skeleton.radius, doubt.line / skeleton.step).mean()
        return np.log(radius / self.graph.cells_across + 1e-3)

    def _coarseness(self) -> float:
        """Return from 0 to 1 how few pixels the photograph has, which makes thin things unsure."""
        return np.clip(-np.log2(self.evidence.pixel_size), 0, 1)

    def _wrong_type(self, doubt: Doubt) -> Features:
        """Measure what the model and the neighbouring vessels say about a type."""
        cells = _cells(doubt)
        classes = self.scene.classes(cells)
        margins = self.evidence.type_margin(doubt.present_type, self.graph.skeleton.centres(cells))
        is_changed = (classes & doubt.present_type) > 0
        opposing = doubt.opposing_length / self.graph.diameter / TYPICAL_LENGTH
        return self._votes(doubt) | {
            "calibre": self._calibre(doubt),
            "opposing length": np.log(opposing + 1),
            "share of the type": np.mean(classes == doubt.present_type),
            "share of crossing": np.mean(classes == CROSSING),
            "margin": margins.mean(),
            "margin where changed": margins[is_changed].sum() / max(1, is_changed.sum()),
        }

    def _votes(self, doubt: Doubt) -> Features:
        """Sum the votes for the new type of the segments in each role. A short one counts less."""
        votes = dict.fromkeys(ROLES, 0.0)
        for end in (end for segment in doubt.segments for end in segment.ends):
            junction = self.graph.junction(end)
            if junction is None:
                continue
            for arm in junction.arms:
                if arm.segment not in doubt.segments:
                    classes = self.scene.classes(arm.cells)
                    lead = np.count_nonzero(classes == opposite_type(doubt.present_type))
                    lead -= np.count_nonzero(classes == doubt.present_type)
                    full_vote = max(len(classes), TYPICAL_LENGTH * self.graph.cells_across)
                    votes[self._role(arm, end, junction)] += lead / full_vote
        return {f"{role} vote": np.tanh(vote) for role, vote in votes.items()}

    def _role(self, neighbour: Arm, end: Arm, junction: Junction) -> str:
        if neighbour is junction.continuation(end):
            from_root = self.graph.distance_from_root
            return "upstream" if from_root(end) < from_root(end.other_end) else "downstream"
        if neighbour in junction.parents.get(end, ()):
            return "parent"
        return "branch" if neighbour in junction.parents else "crossing"

    def _wrong_width(self, doubt: Doubt) -> Features:
        diameter = self.graph.diameter
        return {
            "calibre": self._calibre(doubt),
            "excess": np.log(doubt.excess_width / diameter),
            "blur": np.log(self.evidence.optics.blur / diameter),
            "coarseness": self._coarseness(),
            "relative excess": doubt.excess_width / diameter / np.exp(self._calibre(doubt)),
        }

    def _appearance(self, doubt: Doubt) -> Features:
        """Measure how much a line looks like a vessel, to the model and to the line filters."""
        evidence, line = self.evidence, doubt.line
        probabilities = np.ones(1)
        if "vessel" in evidence.probabilities:
            probabilities = evidence.along(evidence.probabilities["vessel"], line)
        responses = evidence.along(evidence.lines, line) / 255  # (angles, points)
        own_angles = np.abs(DIRECTIONS @ tangents(line, 4).T).argmax(axis=0)
        return {
            "calibre": self._calibre(doubt),
            "probability": probabilities.mean(),
            "log probability": np.log(probabilities + 0.02).mean(),
            "certainty of type": np.abs(evidence.type_margin(ARTERY, line)).mean(),
            "line response": responses[own_angles, np.arange(len(line))].mean(),
            "darkness": evidence.along(evidence.darkness, line).mean(),
        }

    def _false_vessel(self, doubt: Doubt) -> Features:
        """Measure how an island looks, and whether a vessel goes on beyond its ends."""
        evidence, line = self.evidence, doubt.line
        outwards = tangents(line, 6)[[0, -1]] * [[-1], [1]]
        steps = np.linspace(*BEYOND_END, 8)[:, None, None] * self.graph.diameter
        beyond = line[[0, -1]] + steps * outwards  # (steps, ends, 2)
        values = evidence.probabilities.get("vessel")
        if values is None:
            onward = sample(self.graph.skeleton.mask, beyond / self.graph.skeleton.step)
        else:
            onward = evidence.along(values, beyond)
        less, more = np.sort(onward.mean(axis=0))
        return self._appearance(doubt) | {"vessel beyond one end": more, "beyond both": less}

    def _missing_vessel(self, doubt: Doubt) -> Features:
        """Measure how a missing vessel looks, and what it would join."""
        line = doubt.line
        ends = [join_at(self.scene, point) for point in line[[0, -1]]]
        joins = [join for join in ends if join]
        label = joined_type(ends)
        distances = sample(self._distance_from_labels, line / self.graph.skeleton.step)
        nearer_end, farther_end = np.sort(np.minimum(distances[[0, -1]] / FARTHEST_FROM_LABELS, 1))
        cells_clear_of_labels = np.count_nonzero(distances * self.graph.cells_across > 1)
        arc = lengths(np.diff(line, axis=0)).sum()
        return self._appearance(doubt) | {
            "coarseness": self._coarseness(),
            "straightness": (lengths(line[0] - line[-1]) + 1) / (arc + 1),
            "length clear of labels": np.log(cells_clear_of_labels + 0.5),
            "nearer end": nearer_end,
            "farther end": farther_end,
            "tips joined": sum(join.is_at_tip for join in joins),
            "joins two classes": len({join.label for join in joins}) > 1,
            "margin": self.evidence.type_margin(label, line).mean() if label else 0,
        }


def _cells(doubt: Doubt) -> np.ndarray:
    return np.concatenate([segment.cells for segment in doubt.segments])

"""Everything that a gesture looks at: the labels, their graph and the image evidence."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from napari_retina.editing.edit import Point
from napari_retina.editing.evidence import Evidence
from napari_retina.imaging.field import find_field_of_view
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.models.prediction import Prediction
from napari_retina.models.survey import scaled_field, survey
from napari_retina.vessels.classes import ARTERY, CROSSING, UNKNOWN, VEIN, check_labels
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.landmarks import Disc, Landmarks
from napari_retina.vessels.skeleton import Skeleton, bounding_box


@dataclass(frozen=True, eq=False)
class Scene:
    """A photograph and its labels, prepared for the click tools and for review.

    Make one with `Scene.of`, and get the scene after an edit from `with_labels`. A scene keeps the
    label array that it is given, so do not write to that array afterwards.

    Attributes
    ----------
    labels : (rows, cols) ndarray of uint8
        The class of each pixel of the photograph.
    graph : VesselGraph
        The segments and junctions of the labelled vessels.
    evidence : Evidence
        What the photograph and the model say about where vessels run.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:708, 600:900] = retina.UNKNOWN
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels)
    >>> edit = retina.relabel(scene, (703, 750), retina.ARTERY)
    >>> scene = scene.with_labels(edit.applied_to(scene.labels))
    >>> print(scene.labels[703, 610] == retina.ARTERY)
    True
    """

    labels: np.ndarray
    graph: VesselGraph
    evidence: Evidence

    @classmethod
    def of(
        cls,
        photograph: np.ndarray | PathLike,
        labels: np.ndarray,
        prediction: Prediction | None = None,
        landmarks: Landmarks | None = None,
    ) -> Self:
        """Build the scene of a photograph and its labels.

        Parameters
        ----------
        photograph : path or (rows, cols[, 3]) ndarray
            The fundus photograph.
        labels : (rows, cols) ndarray of int
            Classes from 0 to 4, at the photograph's size.
        prediction : Prediction, optional
            What `predict` returned for the photograph. Tracing and review are better with it.
        landmarks : Landmarks, optional
            Gives the optic disc, from which vessels flow. By default the disc is searched for.

        Returns
        -------
        Scene

        Raises
        ------
        RetinaError
            If the photograph has no field of view, or the labels have another size or other values.
        """
        image = load_photograph(photograph)
        labels = np.ascontiguousarray(check_labels(labels, image.shape[:2]))
        field = prediction.frame.field if prediction else find_field_of_view(image)
        if landmarks is None:
            surveyed = survey(image)
            landmarks, field = surveyed.landmarks, scaled_field(field, surveyed)
        skeleton = Skeleton.of(labels, field.diameter)
        graph = VesselGraph(skeleton, field.diameter, landmarks.disc)
        return cls(labels, graph, Evidence(image, field, prediction, labels))

    def with_disc(self, disc: Disc | None) -> Self:
        """Return the scene with another optic disc, or with none in view."""
        if disc == self.graph.disc:
            return self
        return replace(self, graph=VesselGraph(self.graph.skeleton, self.graph.diameter, disc))

    def with_labels(self, labels: np.ndarray) -> Self:
        """Return the scene after an edit. The skeleton is made again only around the change.

        Parameters
        ----------
        labels : (rows, cols) ndarray of uint8
            The new labels, such as `edit.applied_to(scene.labels)`.

        Returns
        -------
        Scene
        """
        if labels is self.labels:
            return self
        labels = np.ascontiguousarray(labels)
        graph = self.graph
        changed = bounding_box(labels != self.labels)
        if changed is not None:
            skeleton = graph.skeleton.patched(labels, changed)
            if skeleton is not graph.skeleton:
                graph = VesselGraph(skeleton, graph.diameter, graph.disc)
        return replace(self, labels=labels, graph=graph)

    def contains(self, point: Point) -> bool:
        """Tell whether a point is in the field of view."""
        outline = self.evidence.frame.field.outline.astype(np.float32)
        return cv2.pointPolygonTest(outline, (float(point[0]), float(point[1])), False) >= 0

    def classes(self, cells: np.ndarray | list[int]) -> np.ndarray:
        """Return the class of each cell: that of its middle pixel, or of another if it is empty."""
        skeleton = self.graph.skeleton
        cells = np.asarray(cells, int)
        classes = self.labels.take(skeleton.middle_pixels(cells, self.labels.shape))
        is_empty = classes == 0
        if is_empty.any():
            pixels = skeleton.pixels(cells[is_empty], self.labels.shape)
            classes[is_empty] = self.labels.take(pixels).max(axis=1)
        return classes

    def type_of(self, cells: np.ndarray | list[int]) -> int:
        """Return the commonest of artery, vein and unknown in the cells, or else crossing."""
        counts = np.bincount(self.classes(cells), minlength=UNKNOWN + 1)
        commonest = max((ARTERY, VEIN, UNKNOWN), key=lambda label: counts[label])
        return commonest if counts[commonest] else CROSSING

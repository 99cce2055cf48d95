"""The scene of the current labels and the disc that roots it, kept fresh off the GUI thread."""

import threading
from contextlib import suppress

import numpy as np
from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.editing.scene import Scene
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.responsiveness import exempt_from_collection
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.models.prediction import Prediction
from napari_retina.progress import Progress
from napari_retina.vessels.landmarks import Landmarks

QUIET_MILLISECONDS = 100  # The background work starts this long after the last change.


class LiveScene(QObject):
    """What the background has not finished when a click needs it is worked out on the spot."""

    outdated = Signal()
    rebuilt = Signal(object)  # It carries the scene, or None if the photograph can have none.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.scene: Scene | None = None  # This may be of earlier labels.
        # Slow background work waits for whoever holds these, or they would fight over the GIL.
        self.in_gesture = threading.RLock()
        self.in_awaited_work = threading.Lock()
        self.task = workspace.new_task()
        self.locating = workspace.new_task()
        self._prediction: Prediction | None = None
        self._labels: np.ndarray | None = None
        self._landmarks: Landmarks | None = None
        self._has_looked = False
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._build)
        workspace.switched.connect(self._on_switched)
        workspace.changed.connect(self._on_changed)

    def now(self, labels: np.ndarray | None = None) -> Scene:
        """Get the scene of the current labels, or of an earlier snapshot of them."""
        document = self.workspace.require_document()
        labels = document.labels if labels is None else labels
        self.scene = _brought_up(
            self.scene, document.photograph, labels, document.prediction, document.landmarks
        )
        return self.scene

    def hurry(self) -> None:
        """Someone is waiting for the scene."""
        if self._timer.isActive():
            self._timer.start(0)

    def start_again(self) -> None:
        self.task.cancel()
        self.outdated.emit()
        self._timer.start(QUIET_MILLISECONDS)

    def _on_switched(self) -> None:
        self.scene, self._labels, self._has_looked = None, None, False
        self.start_again()
        self._on_changed()

    def _on_changed(self) -> None:
        document = self.workspace.current
        if document is None:
            return
        landmarks = document.landmarks
        if document.has_labels and landmarks is None and not self._has_looked:
            self._locate(document)
        if document.prediction is not self._prediction:
            self.scene = None
        elif document.labels is self._labels and landmarks == self._landmarks:
            return
        self._prediction, self._labels = document.prediction, document.labels
        self._landmarks = landmarks
        self.start_again()

    def _locate(self, document: Document) -> None:
        self._has_looked, analysis = True, document.analysis

        def find(_: Progress) -> None:
            with suppress(RetinaError):  # There is no field of view, which measuring will say.
                if analysis.recall("survey") is None:
                    analysis.result("survey")
                    exempt_from_collection("torch")

        self.locating.start(find, lambda _: self._on_changed())

    def _build(self) -> None:
        document, scene = self.workspace.current, self.scene
        if document is None:
            return
        inputs = document.photograph, document.labels, document.prediction, document.landmarks

        def build(_: Progress) -> Scene | None:
            # Without a field of view there is no scene, which a click tool will say.
            with self.in_awaited_work, suppress(RetinaError):
                return _brought_up(scene, *inputs)
            return None

        self.task.start(build, self._use)

    def _use(self, scene: Scene | None) -> None:
        self.scene = scene
        self.rebuilt.emit(scene)


def _brought_up(
    scene: Scene | None,
    photograph: np.ndarray,
    labels: np.ndarray,
    prediction: Prediction | None,
    landmarks: Landmarks | None,
) -> Scene:
    landmarks = landmarks or Landmarks()  # They may still be being looked for.
    if scene is None:
        return Scene.of(photograph, labels, prediction, landmarks)
    return scene.with_labels(labels).with_disc(landmarks.disc)

"""The doubtful places of the current labels, kept fresh off the GUI thread."""

import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_retina.editing.measuring_review.confirmations import is_confirmation
from napari_retina.editing.review.ranking import Dismissal, ReviewItem, review
from napari_retina.editing.scene import Scene
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.progress import Progress


class ReviewList(QObject):
    listed = Signal()

    def __init__(self, live: LiveScene) -> None:
        super().__init__()
        self.live, self.workspace = live, live.workspace
        self.items: list[ReviewItem] | None = None  # This is None while it is out of date.
        self.task = self.workspace.new_task()
        self._second_reader: np.ndarray | None = None
        self._dismissed: tuple[Dismissal, ...] = ()
        live.outdated.connect(self._forget)
        live.rebuilt.connect(self._review)
        self.workspace.switched.connect(self._on_switched)
        self.workspace.changed.connect(self._follow_dismissals)

    def use_second_reader(self, labels: np.ndarray | None) -> None:
        self._second_reader = labels
        self.live.start_again()

    def _forget(self) -> None:
        self.items = None
        self.task.cancel()

    def _on_switched(self) -> None:
        self._second_reader = None
        self._use(None)

    def _follow_dismissals(self) -> None:
        document = self.workspace.current
        if document and _dismissed_fixes(document) != self._dismissed:
            self._dismissed = _dismissed_fixes(document)
            self.live.start_again()

    def _review(self, scene: Scene | None) -> None:
        document = self.workspace.current
        if scene is None or document is None:
            self._use([])
            return
        dismissed = self._dismissed = _dismissed_fixes(document)
        theirs = self._second_reader

        def run(progress: Progress) -> list[ReviewItem]:
            def pause() -> None:
                with self.live.in_awaited_work, self.live.in_gesture:
                    progress(0)

            pause()
            scene.evidence.prepare()
            return review(scene, dismissed, theirs, pause)

        self.task.start(run, self._use)

    def _use(self, items: list[ReviewItem] | None) -> None:
        self.items = items
        self.listed.emit()


def _dismissed_fixes(document: Document) -> tuple[Dismissal, ...]:
    return tuple(one for one in document.decisions.dismissed if not is_confirmation(one))

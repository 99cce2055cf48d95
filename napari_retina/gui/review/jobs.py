"""Sending the review's keys to the job that the user has chosen."""

from qtpy.QtCore import QObject

from napari_retina.gui.review.measuring_walk import MeasuringWalk
from napari_retina.gui.review.reviewer import Reviewer
from napari_retina.gui.workspace.hand import Hand


class ReviewJobs(QObject):
    def __init__(self, labelling: Reviewer, hand: Hand) -> None:
        super().__init__()
        self.workspace, self.hand = hand.workspace, hand
        self.labelling = labelling
        self.measuring = MeasuringWalk(labelling.live, hand)
        self.workspace.settings.events.review_job.connect(self._stop_both, max_args=0)

    @property
    def is_measuring(self) -> bool:
        return self.workspace.settings.review_job == "measuring"

    @property
    def is_waiting(self) -> bool:
        return self.measuring.is_waiting or self.labelling.is_waiting

    def next(self) -> None:
        if self.is_measuring:
            self.measuring.next()
        else:
            self.labelling.next()

    def accept(self) -> None:
        if self.is_measuring:
            self.measuring.answer("confirm")
        else:
            self.labelling.accept()

    def dismiss(self) -> None:
        if self.is_measuring:
            self.measuring.answer("leave out")
        else:
            self.labelling.dismiss()

    def swap(self) -> None:
        """Swap the vessel that is being asked about. At any other time, take up the Swap tool."""
        if self.measuring.is_under_way:
            self.measuring.answer("swap")
        else:
            self.hand.choose_tool("swap")

    def _stop_both(self) -> None:
        self.measuring.stop()
        self.labelling.stop()

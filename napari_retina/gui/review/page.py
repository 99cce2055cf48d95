"""The Review tab, with a page for each of its two jobs."""

from functools import partial

from napari_retina.gui.review.jobs import ReviewJobs
from napari_retina.gui.review.labelling_page import LabellingPage
from napari_retina.gui.review.measuring_page import MeasuringPage
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.settings import ReviewJob

JOBS: dict[ReviewJob, tuple[str, str]] = {
    "measuring": ("For measuring", "Check the disc and the vessels that AVR rests on."),
    "labelling": ("For labelling", "Go through likely mistakes, and the parts not yet seen."),
}


class ReviewPage(widgets.Page):
    def __init__(self, jobs: ReviewJobs, actions: Actions) -> None:
        super().__init__()
        self.settings = jobs.workspace.settings
        self.measuring = MeasuringPage(jobs.measuring, actions)
        self.labelling = LabellingPage(jobs.labelling, actions)
        self.buttons = {job: widgets.button(*words) for job, words in JOBS.items()}
        for job, button in self.buttons.items():
            button.setCheckable(True)
            button.clicked.connect(partial(self._choose, job))
        choice = widgets.row(*self.buttons.values())
        self.fill(choice, self.measuring, self.labelling, stretch=False)
        jobs.workspace.settings_changed.connect(self._show_job)
        self._show_job()

    def _choose(self, job: ReviewJob) -> None:
        self.settings.review_job = job
        self._show_job()

    def _show_job(self) -> None:
        is_measuring = self.settings.review_job == "measuring"
        self.buttons["measuring"].setChecked(is_measuring)
        self.buttons["labelling"].setChecked(not is_measuring)
        self.measuring.setVisible(is_measuring)
        self.labelling.setVisible(not is_measuring)

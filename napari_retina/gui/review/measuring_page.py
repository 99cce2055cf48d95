"""The question on show, what each answer would make of AVR, and the questions that are left."""

from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import QTreeWidgetItem, QVBoxLayout, QWidget

from napari_retina.editing.measuring_review.questions import (
    OTHER_TYPE,
    WITH_ARTICLE,
    Answer,
    Question,
)
from napari_retina.gui.review.measuring_walk import MeasuringWalk
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions

ACTIONS: dict[Answer, str] = {"confirm": "accept", "swap": "swap", "leave out": "dismiss"}
COUNTS = {
    "disc": "",
    "counted": "yes",
    "too narrow": "no, too narrow",
    "untyped": "no, untyped",
    "unreadable": "no, unclear",
}
HEADINGS = ("Still to check", "Counts in AVR", "Wrong?")


class MeasuringPage(QWidget):
    def __init__(self, walk: MeasuringWalk, actions: Actions) -> None:
        super().__init__()
        self.walk, self.workspace = walk, walk.workspace
        self._keys = {answer: actions.table[name].key for answer, name in ACTIONS.items()}
        self._questions: list[Question] = []
        self.headline = widgets.text()
        self.headline.setStyleSheet("font-weight: bold")
        self.question = widgets.text()
        self.question.setAlignment(Qt.AlignmentFlag.AlignTop)
        # With room for the longest question, the buttons stay under the mouse.
        self.question.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.answers = {
            answer: widgets.reporting_button(self.workspace, "", partial(walk.answer, answer))
            for answer in ACTIONS
        }
        for button in self.answers.values():
            button.setStyleSheet("text-align: left; padding-left: 6px")
        self.table = widgets.table(*HEADINGS)
        self.table.setMaximumHeight(widgets.UNLIMITED)
        self.table.setToolTip("They are ranked by their chance of being wrong, and their effect.")
        self.table.itemClicked.connect(self._go_to)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.headline)
        layout.addWidget(self.question)
        layout.addWidget(widgets.column(*self.answers.values()))
        layout.addWidget(widgets.action_button(actions, "next doubt"))
        layout.addWidget(self.table, stretch=1)
        walk.list.listed.connect(self._list)
        walk.moved.connect(self._show_question)
        self._list()

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self.walk.keep_listed(True)

    def hideEvent(self, event: QHideEvent | None) -> None:
        super().hideEvent(event)
        if event is not None and not event.spontaneous():  # A minimised window is spontaneous.
            self.walk.keep_listed(False)
            self.walk.stop()

    def _list(self) -> None:
        self._questions = self.walk.list.questions or []
        widgets.fill_table(self.table, map(_row, self._questions))
        self.table.resizeColumnToContents(1)
        self._show_question()

    def _show_question(self) -> None:
        listed, question = self.walk.list, self.walk.current
        is_fresh = listed.questions is not None
        cautions = [line for line in listed.headline if line.startswith("Caution")]
        self.headline.setText("\n".join(listed.headline[:1] + cautions))
        # Figures that are being worked out again are greyed.
        self.headline.setEnabled(is_fresh)
        self.table.setEnabled(is_fresh)
        self.question.setText(question.text if question else self._summary())
        for answer, button in self.answers.items():
            is_offered = question is not None and answer in question.answers
            button.setEnabled(is_offered)
            words = self._words(question, answer) if question and is_offered else answer
            button.setText(f"{self._keys[answer]}   {words[0].upper()}{words[1:]}")
        row = self._questions.index(question) if question in self._questions else -1
        self.table.setCurrentItem(self.table.topLevelItem(row))

    def _summary(self) -> str:
        listed = self.walk.list
        if listed.questions is None:
            return "Measuring…"
        if listed.obstacle:
            return listed.obstacle
        if not listed.questions:
            return "The disc and every vessel that matters to AVR have been checked."
        return f"There are {len(listed.questions)} to check. N shows the one that matters most."

    def _words(self, question: Question, answer: Answer) -> str:
        if question.vessel is None:
            return "Yes, it does"
        words = {
            "confirm": f"Yes, {WITH_ARTICLE[question.vessel_type]}",
            "swap": f"No, {WITH_ARTICLE[OTHER_TYPE[question.vessel_type]]}",
            "leave out": "Leave it out",
        }[answer]
        if answer not in self.walk.outcomes:
            return words
        avr = self.walk.outcomes[answer]
        if avr is None:
            return f"{words}: there is no AVR then"
        is_same = question.avr is not None and f"{avr:.3f}" == f"{question.avr:.3f}"
        return f"{words}: AVR {'stays' if is_same else 'becomes'} {avr:.3f}"

    def _go_to(self, item: QTreeWidgetItem) -> None:
        with self.workspace.reporting():
            self.walk.go_to(self._questions[self.table.indexOfTopLevelItem(item)])


def _row(question: Question) -> tuple[str, str, str]:
    chance = question.error_probability
    likelihood = "under 1%" if chance < 0.01 else f"{min(chance, 0.99):.0%}"
    return question.title, COUNTS[question.kind], likelihood

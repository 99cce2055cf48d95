"""Walking through the questions that settle a photograph's AVR."""

from qtpy.QtCore import QObject, Signal

from napari_retina.editing.measuring_review.questions import Answer, Question
from napari_retina.errors import RetinaError
from napari_retina.gui.review import marks
from napari_retina.gui.review.question_list import QuestionList
from napari_retina.gui.workspace.hand import Hand
from napari_retina.gui.workspace.layers import QUESTION
from napari_retina.gui.workspace.lines import draw_lines
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.progress import Progress

KEYS = {
    "disc": "Y confirms. If the circle is off, press G, drag it or its edge, and press N.",
    "vessel": "Y confirms, S swaps, X leaves it out, N skips. Esc brings the labels back.",
}


class MeasuringWalk(QObject):
    """While it is under way, the labels are hidden and each change brings the next question."""

    started = Signal()
    moved = Signal()  # `current` or `outcomes` is new.

    def __init__(self, live: LiveScene, hand: Hand) -> None:
        super().__init__()
        self.workspace, self.hand = live.workspace, hand
        # The walk must have stopped before the list turns to another photograph.
        self.workspace.switched.connect(self._on_switched)
        self.list = QuestionList(live)
        self.current: Question | None = None
        self.outcomes: dict[Answer, float | None] = {}  # This is the AVR after each answer.
        self.task = self.workspace.new_task()
        self.is_under_way = False
        self._is_listed = False
        self._skipped: list[Question] = []
        self._last_answer = ""
        self.list.outdated.connect(self._leave_question)
        self.list.listed.connect(self._ask_next)
        hand.changed.connect(self._give_way_to_a_tool)

    @property
    def is_waiting(self) -> bool:
        return self.is_under_way and self.current is None

    def keep_listed(self, is_wanted: bool) -> None:
        """The questions are worked out only while they are on show, or being asked."""
        self._is_listed = is_wanted
        self.list.want(is_wanted or self.is_under_way)

    def next(self) -> None:
        """Go to the weightiest question that was not skipped; after the last, start again."""
        self.workspace.require_labels()
        if self.current:
            self._skipped.append(self.current)
            self._leave_question()
        self._start()
        self._ask_next()

    def go_to(self, question: Question) -> None:
        self.workspace.require_labels()
        if question in (self.list.questions or ()):
            self._start()
            self._ask(question)

    def answer(self, answer: Answer) -> None:
        document, question = self.workspace.require_labels(), self.current
        if question is None:
            hint = "The next is on its way." if self.is_waiting else "N goes to the next one."
            raise RetinaError(f"No question is on show. {hint}")
        if answer not in question.answers:
            raise RetinaError(KEYS["disc"])
        done = {"confirm": "confirmed", "swap": "swapped", "leave out": "left out"}[answer]
        self._last_answer = f"{question.title}: {done}.\n"
        grader = self.workspace.settings.grader
        document.note_activity()
        document.decide(lambda annotation: question.decided(annotation, answer, grader))

    def stop(self) -> None:
        if not self.is_under_way:
            return
        self.is_under_way = False
        self.list.want(self._is_listed)
        self._leave_question()
        self.workspace.say("")
        if self.workspace.current and self.workspace.current.has_labels:
            self.workspace.show_labels()

    def _start(self) -> None:
        if self.is_under_way:
            return
        self.started.emit()
        self.workspace.show_labels()  # This selects their layer, which hears the keys.
        self.hand.put_down(self.hand.tool)  # A click must not change labels that are hidden.
        self.is_under_way = True
        self.list.want(True)

    def _ask_next(self) -> None:
        questions = self.list.questions
        if not self.is_waiting or questions is None:
            return
        if not questions:
            self._finish()
            return
        fresh = [one for one in questions if not any(map(one.is_about_same, self._skipped))]
        if not fresh:
            self._skipped.clear()
        self._ask((fresh or questions)[0])

    def _finish(self) -> None:
        self.stop()
        self.workspace.canvas.look_at_all()
        if self.list.obstacle:
            self.workspace.show_error(self.list.obstacle)
        else:
            done = "Nothing is left to check. W marks the photograph done."
            self.workspace.say(self._last_answer + done)
        self._last_answer = ""

    def _ask(self, question: Question) -> None:
        document = self.workspace.require_document()
        self.current = question
        width = marks.LINE_WIDTH * question.zone_b.disc.radius
        draw_lines(self.workspace, QUESTION, marks.marks_of(question, self.hand.palette), width)
        document.layers.labels.visible = False
        self.workspace.canvas.look_at(document, *marks.view_of(question))
        self.workspace.say(self._last_answer + KEYS["vessel" if question.vessel else "disc"])
        self._last_answer = ""

        def try_answers(progress: Progress) -> dict[Answer, float | None]:
            return {answer: question.avr_after(answer, progress) for answer in question.answers}

        self._show_outcomes({})
        self.task.start(try_answers, self._show_outcomes)

    def _show_outcomes(self, outcomes: dict[Answer, float | None]) -> None:
        self.outcomes = outcomes
        self.moved.emit()

    def _leave_question(self) -> None:
        """The question on show was about the labels as they were."""
        self.current = None
        self.task.cancel()
        draw_lines(self.workspace, QUESTION)
        self._show_outcomes({})

    def _give_way_to_a_tool(self) -> None:
        if self.hand.tool != "pan":
            self.stop()

    def _on_switched(self) -> None:
        self._skipped.clear()
        self.stop()

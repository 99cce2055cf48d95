"""One question about the disc or a vessel of zone B, and what each answer does."""

import cmath
import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from napari_retina.analysis.analysis import Analysis, Memory
from napari_retina.analysis.decisions import Annotation
from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.measuring_review import confirmations
from napari_retina.editing.measuring_review.trees import retype
from napari_retina.editing.measuring_review.zone_b import Vessel, ZoneB
from napari_retina.editing.scene import Scene
from napari_retina.errors import RetinaError
from napari_retina.measures.vasculature import LABELS
from napari_retina.models.prediction import Prediction
from napari_retina.progress import Progress, ignore_progress

Answer = Literal["confirm", "swap", "leave out"]

OTHER_TYPE = {"artery": "vein", "vein": "artery"}
WITH_ARTICLE = {"artery": "an artery", "vein": "a vein"}


@dataclass(frozen=True, eq=False)
class Question:
    """Something for a person to confirm before a photograph's AVR is signed off.

    Attributes
    ----------
    kind : {"disc", "counted", "too narrow", "untyped", "unreadable"}
        The disc, or a vessel: one that is in CRAE or CRVE, or else the reason why it is not.
    vessel_type : {"artery", "vein", ""}
        The type that is asked about: the vessel's own or, if it has none, the likelier one.
    error_probability : float
        The chance that the type is wrong, or that the disc is off.
    expected_change : float
        How far each possible mistake here would move AVR, times its chance, summed.
    avr : float or None
        The AVR as it stands.
    place : (float, float)
        The (row, column) of the disc's centre, or of a point on the vessel.
    title, text : str
        What it is about, such as "Vein at 2 o'clock", and the question in words.
    answers : tuple of str
        "confirm" and, for a vessel, "swap" and "leave out".
    """

    vessel_type: str
    error_probability: float
    expected_change: float
    vessel: Vessel | None = field(repr=False)
    zone_b: ZoneB = field(repr=False)
    analysis: Analysis = field(repr=False)
    scene: Scene = field(repr=False)
    prediction: Prediction | None = field(repr=False)

    @property
    def kind(self) -> str:
        return self.vessel.status if self.vessel else "disc"

    @property
    def avr(self) -> float | None:
        return self.zone_b.avr

    @property
    def place(self) -> Point:
        if self.vessel is None:
            return self.zone_b.disc.centre
        return self.vessel.middle.real, self.vessel.middle.imag

    @property
    def answers(self) -> tuple[Answer, ...]:
        return ("confirm", "swap", "leave out") if self.vessel else ("confirm",)

    @property
    def title(self) -> str:
        if self.vessel is None:
            return "Optic disc"
        outwards = self.vessel.middle - complex(*self.zone_b.disc.centre)
        # Rows run downwards, so twelve o'clock is at an angle of π.
        hour = round(6 - 6 * cmath.phase(outwards) / math.pi) or 12
        name = self.vessel_type if self.vessel.vessel_type != "unknown" else "vessel"
        return f"{name.capitalize()} at {hour} o'clock"

    @property
    def text(self) -> str:
        if self.vessel is None:
            return (
                "Does the circle follow the edge of the optic disc? It decides where zone B lies."
            )
        equivalent = "CRAE" if self.vessel_type == "artery" else "CRVE"
        remarks = {
            "counted": f"It counts in {equivalent}.",
            "too narrow": f"It is just too narrow to count in {equivalent}.",
            "untyped": "It has no type yet, so it does not count.",
            "unreadable": "It is wide but does not count, as its edges are unclear or hidden.",
        }
        return f"Is this {WITH_ARTICLE[self.vessel_type]}? {remarks[self.kind]}"

    def is_about_same(self, other: "Question") -> bool:
        """Tell whether a question from another list is about the same disc or vessel."""
        if self.vessel is None or other.vessel is None:
            return self.vessel is other.vessel
        return self.vessel.passes_through(other.vessel.middle)

    def answered(self, answer: Answer) -> Analysis:
        """Give the analysis after an answer. Nothing is saved, and this question stays as it is."""
        # With a memory of its own, it does not push the present results out of ours.
        memory = Memory()
        memory.values.update(self.analysis.memory.values)
        annotation = self.decided(self.analysis.annotation, answer)
        return replace(self.analysis, annotation=annotation, memory=memory)

    def avr_after(self, answer: Answer, progress: Progress = ignore_progress) -> float | None:
        """Give the AVR after an answer. Where that changes labels, they are measured again."""
        new_type = self._type_after(answer)
        if self.vessel is None or new_type == self.vessel.vessel_type:
            return self.avr
        if new_type is None:
            return self.zone_b.avr_with(self.vessel, None)
        return self.answered(answer).result("measurement", progress).values["avr"]

    def decided(self, annotation: Annotation, answer: Answer, grader: str = "") -> Annotation:
        """Add an answer to the annotation that the question was made for."""
        new_type, decisions = self._type_after(answer), annotation.decisions
        if self.vessel is None:
            confirmation = confirmations.of_disc(self.zone_b.disc)
        elif new_type is None:
            omission = ("vessel", round(self.place[0], 1), round(self.place[1], 1))
            return annotation.deciding(left_out=(*decisions.left_out, omission))
        else:
            confirmation = confirmations.of_vessel(self.vessel, new_type)
            if new_type != self.vessel.vessel_type:
                labels = self.edit_to(new_type).applied_to(self.scene.labels)
                edited = annotation.edited(labels, self.prediction, grader)
                annotation = edited.deciding(edits=decisions.edits + 1)
        return annotation.deciding(dismissed=(*decisions.dismissed, confirmation))

    def edit_to(self, vessel_type: str) -> Edit:
        """Work out the change to the labels that gives the vessel and its tree this type."""
        assert self.vessel is not None
        centrelines = self.zone_b.measurement.centrelines[self.vessel.vessel_type]
        return retype(self.scene, self.vessel, LABELS[vessel_type], self._judged_apart, centrelines)

    @cached_property
    def _judged_apart(self) -> list[Vessel]:
        decisions = self.analysis.decisions
        others = [other for other in self.zone_b.vessels if other is not self.vessel]
        return [
            other
            for other in others
            if other.status in ("counted", "untyped")
            or confirmations.is_vessel_confirmed(other, decisions)
        ]

    def _type_after(self, answer: Answer) -> str | None:
        if answer not in self.answers:
            raise RetinaError(f"'{answer}' is no answer here; choose {', '.join(self.answers)}")
        if answer == "leave out":
            return None
        return OTHER_TYPE[self.vessel_type] if answer == "swap" else self.vessel_type

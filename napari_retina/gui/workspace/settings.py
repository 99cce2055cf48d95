"""What the user has chosen in this window. It needs no Qt, and tells of each change."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from psygnal import SignalGroupDescriptor

from napari_retina.project.results import Options

DEVICES = ("auto", "cpu", "cuda", "mps")

ReviewJob = Literal["labelling", "measuring"]


@dataclass
class Settings:
    events: ClassVar[SignalGroupDescriptor] = SignalGroupDescriptor()

    model: str | None = None  # This takes the place of the project's model, in this window only.
    device: str = "auto"
    flips: bool = False
    widths: Literal["photograph", "mask"] = "photograph"
    size_from_disc: bool = False  # This is for photographs outside any project.
    grader: str = ""
    colour_blind: bool = False
    review_job: ReviewJob = "labelling"
    last_project: str = ""

    def options(self) -> Options:
        models = (self.model,) if self.model else None
        return Options(
            models,
            self.flips,
            self.device,
            size_from_disc=self.size_from_disc,
            widths=self.widths,
            keeps_predictions=True,
        )

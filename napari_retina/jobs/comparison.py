"""A job's model against the one it was meant to improve on, over the validation images."""

from statistics import fmean
from typing import Literal

from napari_retina.models.card import Record

ENOUGH_IMAGES = 3
LEAST_GAIN = 0.003


class ComparedImage(Record):
    name: str
    before: dict[str, float]
    after: dict[str, float]


class Comparison(Record):
    images: tuple[ComparedImage, ...] = ()

    @property
    def measure(self) -> str:
        typed = all("av_dice" in one.before and "av_dice" in one.after for one in self.images)
        return "av_dice" if typed else "vessel_dice"

    def means(self) -> tuple[float, float]:
        """Before and after."""
        return (
            fmean(one.before[self.measure] for one in self.images),
            fmean(one.after[self.measure] for one in self.images),
        )

    @property
    def verdict(self) -> Literal["better", "not better", "unknown"]:
        if not self.images:
            return "unknown"
        before, after = self.means()
        return "better" if after >= before + LEAST_GAIN else "not better"

    def summary(self) -> str:
        if not self.images:
            return "Too few images to tell whether it is better: one in five is set aside for that."
        before, after = self.means()
        count = len(self.images)
        text = (
            f"The new model is {self.verdict}: {self.measure} went from {before:.3f} to "
            f"{after:.3f} on the {count} image{'s' * (count > 1)} set aside."
        )
        return text + " That is too few to be sure." * (count < ENOUGH_IMAGES)

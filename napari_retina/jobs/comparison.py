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
        return "av_dice" if any("av_dice" in one.before for one in self.images) else "vessel_dice"

    def rows(self) -> dict[str, tuple[float, float]]:
        """Before and after, for each image that can be judged. Losing the types scores zero."""
        measure = self.measure
        return {
            one.name: (one.before[measure], one.after.get(measure, 0))
            for one in self.images
            if measure in one.before
        }

    def means(self) -> tuple[float, float]:
        before, after = zip(*self.rows().values(), strict=True)
        return fmean(before), fmean(after)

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
        count = len(self.rows())
        text = (
            f"The new model is {self.verdict}: {self.measure} went from {before:.3f} to "
            f"{after:.3f} on the {count} image{'s' * (count > 1)} set aside."
        )
        return text + " That is too few to be sure." * (count < ENOUGH_IMAGES)

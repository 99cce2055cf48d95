"""A job's model against the one it was meant to improve on, over the validation images."""

from statistics import fmean
from typing import Literal

from napari_retina.models.card import Record

ENOUGH_IMAGES = 3  # With fewer validation images, a score is too uncertain to rely on.
LEAST_GAIN = 0.003  # A new model is better if its score rises by at least this.
# Two people agree to a vessel Dice of about 0.8. Labels this near to a model were drawn by it.
MODEL_DRAWN_DICE = 0.93
LEAST_KEPT_DICE = 0.8  # Against such labels, a new model must keep this vessel Dice.


class ComparedImage(Record):
    """One validation image's scores, with the old model and with the new."""

    name: str
    before: dict[str, float]
    after: dict[str, float]


class Comparison(Record):
    """The scores of all validation images, and the verdict that follows from them."""

    images: tuple[ComparedImage, ...] = ()

    @property
    def old_model_drew_labels(self) -> bool:
        """Whether the labels are the old model's own, with a few corrections.

        No other model can match those edges, so Dice would always favour the old one.
        """
        return _mean_vessel_dice([image.before for image in self.images]) > MODEL_DRAWN_DICE

    @property
    def measure(self) -> str:
        """The name of the score that decides. It is vessel Dice if no image has types."""
        wanted = "av_accuracy" if self.old_model_drew_labels else "av_dice"
        return wanted if any(wanted in image.before for image in self.images) else "vessel_dice"

    def rows(self) -> dict[str, tuple[float, float]]:
        """Give the deciding score before and after, for each image that has it.

        A new model that has lost the types scores zero.
        """
        measure = self.measure
        return {
            image.name: (image.before[measure], image.after.get(measure, 0))
            for image in self.images
            if measure in image.before
        }

    def means(self) -> tuple[float, float]:
        """Give the mean of the deciding score before and after."""
        before, after = zip(*self.rows().values(), strict=True)
        return fmean(before), fmean(after)

    @property
    def verdict(self) -> Literal["better", "not better", "unknown"]:
        """Whether the new model is better. Without validation images that is unknown."""
        if not self.images:
            return "unknown"
        return "better" if self._has_gained() and not self._has_lost_vessels() else "not better"

    def summary(self) -> str:
        """Explain the verdict in a few sentences."""
        if not self.images:
            return "Too few images to tell whether it is better: one in five is set aside for that."
        before, after = self.means()
        count = len(self.rows())
        noun = "image" if count == 1 else "images"
        sentences = [
            f"The new model is {self.verdict}: {self.measure} went from {before:.3f} to "
            f"{after:.3f} on the {count} {noun} set aside."
        ]
        if self._has_gained() and self._has_lost_vessels():
            sentences.append("But it has lost too many of the vessels.")
        if count < ENOUGH_IMAGES:
            sentences.append("That is too few to be sure.")
        if self.old_model_drew_labels:
            sentences.append("Mistakes left in the labels favour the old one.")
        return " ".join(sentences)

    def _has_gained(self) -> bool:
        before, after = self.means()
        return after >= before + LEAST_GAIN

    def _has_lost_vessels(self) -> bool:
        """Tell whether vessels have gone, which a score of the types alone would not show."""
        vessel_dice = _mean_vessel_dice([image.after for image in self.images])
        return self.old_model_drew_labels and vessel_dice < LEAST_KEPT_DICE


def _mean_vessel_dice(scores: list[dict[str, float]]) -> float:
    if not scores:
        return 0
    return fmean(of_image.get("vessel_dice", 0) for of_image in scores)

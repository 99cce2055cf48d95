"""A job's model against the one it was meant to improve on, over the validation images."""

from statistics import fmean
from typing import Literal

from napari_retina.models.card import Record

ENOUGH_IMAGES = 3  # With fewer validation images, a score is too uncertain to rely on.
LEAST_GAIN = 0.003  # A new model is better if its score rises by at least this.
# Two people agree to a vessel Dice of about 0.8. Labels this near to a model were drawn by it.
MODEL_DRAWN_DICE = 0.93
LEAST_KEPT_DICE = 0.8  # Against such labels, a new model must keep this vessel Dice.
# These are shares of the labelled vessels' length, and what is found anew offsets what is lost.
MOST_LOST = 0.02
LEAST_FOUND = 0.01
# Any two models differ in their faintest twigs, and the old one's own labels show only the losses.
MOST_LOST_OF_DRAWN = 0.05

MEASURE_NAMES = {
    "av_dice": "Overlap with your arteries and veins (Dice)",
    "av_accuracy": "Agreement with you on artery or vein",
    "vessel_dice": "Overlap with your vessels (Dice)",
}


class ComparedImage(Record):
    """One validation image's scores, with the old model and with the new.

    `lost` is the share of the labelled vessels' length that only the old model finds, and `gained`
    the share that only the new one finds. Earlier releases did not measure them.
    """

    name: str
    before: dict[str, float]
    after: dict[str, float]
    lost: float | None = None
    gained: float | None = None


class Comparison(Record):
    """The scores of all validation images, and the verdict that follows from them."""

    images: tuple[ComparedImage, ...] = ()
    went_on: bool = False  # The new model has learnt from these images since it was scored.
    may_have_seen_them: bool = False  # An old model was fine-tuned without a record here.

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

    def lost_and_gained(self) -> tuple[float, float]:
        """Give the mean shares of the labelled vessels' length that were lost and gained."""
        lost = fmean(image.lost or 0 for image in self.images)
        gained = fmean(image.gained or 0 for image in self.images)
        return lost, gained

    def summary(self) -> str:
        """Explain the verdict in a few sentences."""
        if not self.images:
            return (
                "Too few images to tell whether it is better. One in five is set aside for that, "
                "of those that the old model has not learnt from."
            )
        before, after = self.means()
        count = len(self.rows())
        noun = "image" if count == 1 else "images"
        sentences = [
            f"The new model is {self.verdict} on the {count} {noun} set aside.",
            f"{MEASURE_NAMES[self.measure]} went from {before:.1%} to {after:.1%}.",
        ]
        if self.images[0].lost is not None:
            lost, gained = self.lost_and_gained()
            sentences.append(
                f"Of your vessels' length, it loses {lost:.1%} that the old model found, "
                f"and finds {gained:.1%} that the old one missed."
            )
        if self._has_gained() and self._has_lost_vessels():
            sentences.append("It has lost too many of the vessels.")
        if count < ENOUGH_IMAGES:
            sentences.append("So few images leave this unsure.")
        if self.old_model_drew_labels:
            sentences.append("Mistakes left in the labels favour the old one.")
        if self.may_have_seen_them:
            sentences.append("It is not known whether the old model has learnt from these images.")
        if self.went_on:
            sentences.append("After this check, it learnt from what was set aside too.")
        return " ".join(sentences)

    def _has_gained(self) -> bool:
        before, after = self.means()
        lost, gained = self.lost_and_gained()
        finds_more = gained - lost >= LEAST_FOUND and after >= before
        return after >= before + LEAST_GAIN or finds_more

    def _has_lost_vessels(self) -> bool:
        """Tell whether vessels have gone, which neither the overlap nor the types need show."""
        lost, gained = self.lost_and_gained()
        if not self.old_model_drew_labels:
            return lost - gained > MOST_LOST
        vessel_dice = _mean_vessel_dice([image.after for image in self.images])
        return lost - gained > MOST_LOST_OF_DRAWN or vessel_dice < LEAST_KEPT_DICE


def _mean_vessel_dice(scores: list[dict[str, float]]) -> float:
    if not scores:
        return 0
    return fmean(of_image.get("vessel_dice", 0) for of_image in scores)

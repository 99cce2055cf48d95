"""Grading a photograph by whether the figures that are measured on it will hold."""

from typing import Literal, NamedTuple

import numpy as np

from napari_retina.imaging.artefacts import measure_artefacts
from napari_retina.imaging.clarity import Circle, measure_clarity
from napari_retina.imaging.field import FieldOfView

Grade = Literal["good", "usable", "reject"]

LEAST_USABLE_SCORE = 0.4
LEAST_GOOD_SCORE = 0.7


class Quality(NamedTuple):
    """A photograph's grade, a score from 0 to 1, and the cause in words unless it is good."""

    grade: Grade
    score: float
    cause: str


class Check(NamedTuple):
    """The values of one sign at which it scores 0, becomes usable, becomes good and scores 1."""

    sign: str  # This names a field of `Clarity` or of `Artefacts`.
    limits: tuple[float, float, float, float]
    cause: str

    def score(self, value: float) -> float:
        """Place a value of the sign between the limits."""
        scores = (0, LEAST_USABLE_SCORE, LEAST_GOOD_SCORE, 1)
        direction = np.sign(self.limits[-1] - self.limits[0])
        score = np.interp(direction * value, direction * np.array(self.limits), scores)
        return round(float(score), 3)


# The limits were fitted on clinic/train and clinic/repeats, and on degraded copies of 36 of their
# and the other training sets' photographs; docs/quality.md says how. One fault fails several
# checks, as darkness also brings noise, so a cause stands above its effects.
CHECKS = (
    Check("washed_out", (0.5, 0.15, 0.05, 0), "it is overexposed"),
    Check("white", (0.4, 0.12, 0.08, 0.0), "much of it is white, which a retina is not"),
    Check("brightness", (0, 18, 35, 70), "it is too dark"),
    Check("fields", (2, 1.6, 1.3, 1), "it shows more than one eye"),
    Check("evenness", (0, 0.18, 0.3, 0.6), "part of it lies in shadow"),
    Check("dimmest", (0, 28, 42, 70), "much of it is too dark"),
    Check("greyness", (1, 0.9, 0.8, 0.5), "its colours have been filtered away"),
    Check("glare", (0.05, 0.013, 0.008, 0), "reflections cover it"),
    Check("resolution", (0, 20, 28, 36), "it has too few pixels"),
    Check("blockiness", (10, 2.6, 2.1, 1.5), "it is compressed too much"),
    Check("contrast", (0, 0.009, 0.02, 0.06), "it is hazy"),
    Check("signal_to_noise", (1, 3.1, 4, 8), "it is noisy"),
    Check("sharpness", (0.42, 0.5, 0.53, 0.6), "it is blurred"),
    Check("continuity", (0, 0.25, 0.55, 0.9), "few vessels can be followed in it"),
)


def grade_quality(
    photograph: np.ndarray, field: FieldOfView, disc: Circle | None = None
) -> Quality:
    """Grade a (rows, cols, 3) uint8 photograph by the worst of its checks.

    `disc` is (row, column, radius), or None if none was found. No vessel model takes part, so a
    bad model can be told from a bad photograph.
    """
    clarity = measure_clarity(photograph, field, disc)
    if clarity is None:
        return Quality("reject", 0.0, "too little of it is lit")
    signs = clarity._asdict() | measure_artefacts(photograph, field)._asdict()
    scores = {check.cause: check.score(signs[check.sign]) for check in CHECKS}

    worst = min(scores.values())
    if worst >= LEAST_GOOD_SCORE:
        return Quality("good", worst, "")
    if worst >= LEAST_USABLE_SCORE:
        return Quality("usable", worst, min(scores, key=lambda cause: scores[cause]))
    failed = [cause for cause, score in scores.items() if score < LEAST_USABLE_SCORE]
    return Quality("reject", worst, failed[0])

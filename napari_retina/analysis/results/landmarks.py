"""The disc and the fovea that count: where a person put them, or else where they were found."""

from typing import TypeVar

from napari_retina.analysis.decisions import Unplaced
from napari_retina.analysis.result import Result
from napari_retina.models.survey import Survey
from napari_retina.vessels.landmarks import Disc, Landmarks

Place = TypeVar("Place", Disc, tuple[float, float])


def landmarks(
    survey: Survey, disc: Disc | Unplaced, fovea: tuple[float, float] | Unplaced
) -> Landmarks:
    return Landmarks(
        disc=_chosen(disc, survey.landmarks.disc), fovea=_chosen(fovea, survey.landmarks.fovea)
    )


def _chosen(placed: Place | Unplaced, found: Place | None) -> Place | None:
    if isinstance(placed, str):
        return found if placed == "automatic" else None
    return placed


RESULT = Result("landmarks", landmarks, is_cached=False)

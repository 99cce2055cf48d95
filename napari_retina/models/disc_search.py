"""Searching for the optic disc at several scales.

The network knows discs from about half to twice the usual size. What it proposes at any scale is
looked at again from close by, at the size that it knows best, and vessels must meet there.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.models.disc_circle import fitted_circle, rough_circles
from napari_retina.models.disc_surroundings import Surroundings
from napari_retina.models.landmark_maps import LandmarkMapper, LandmarkMaps
from napari_retina.models.scale import is_ordinary
from napari_retina.vessels.landmarks import Disc

# After the whole field come the scales of a wide field, of a crop and of an ultra-wide field.
FURTHER_ZOOMS = (2.4, 0.45, 4.5)
PROPOSAL_THRESHOLD = 0.3
PROPOSALS_AT_A_SCALE = 2

CLOSE_DISC = 0.082  # A close look gives the disc's radius this share of the frame's diameter.
CLOSE_REACH = 3.6  # It takes in this many radii around the centre.
MOST_CLOSE_LOOKS = 3
SETTLED = 0.08  # A circle has settled once a look changes it by less than this share of its radius.

LEAST_EVIDENCE = 0.9
CONCLUSIVE_EVIDENCE = 1.3  # With this much, the search ends.
# A disc of an unusual size changes the scale of everything else, so it must be conclusive, and the
# network must be this sure of it.
LEAST_PROBABILITY_IF_UNUSUAL = 0.9


class Candidate(NamedTuple):
    """A possible disc, with the network's mean probability in it and its vessels' convergence."""

    disc: Disc
    probability: float
    convergence: float
    surroundings: Surroundings

    @property
    def evidence(self) -> float:
        return self.probability + self.convergence


def find_disc(mapper: LandmarkMapper, whole: LandmarkMaps) -> Candidate | None:
    """Find the disc, starting from the maps of the whole field at its own scale."""
    field = whole.frame.field
    accepted = []
    for candidate in _candidates(mapper, whole):
        if not _is_credible(candidate, field):
            continue
        accepted.append(candidate)
        if candidate.evidence >= CONCLUSIVE_EVIDENCE:
            break
    return max(accepted, key=lambda candidate: candidate.evidence, default=None)


def _is_credible(candidate: Candidate, field: FieldOfView) -> bool:
    if is_ordinary(field, candidate.disc):
        return candidate.evidence >= LEAST_EVIDENCE
    is_sure = candidate.probability >= LEAST_PROBABILITY_IF_UNUSUAL
    return is_sure and candidate.evidence >= CONCLUSIVE_EVIDENCE


def _candidates(mapper: LandmarkMapper, whole: LandmarkMaps) -> Iterator[Candidate]:
    """Yield the candidates of one scale after another, computing each only when it is asked for."""
    field = whole.frame.field
    for zoom in (1, *FURTHER_ZOOMS):
        maps = whole if zoom == 1 else mapper.maps(replace(field, diameter=field.diameter / zoom))
        for proposal in rough_circles(maps, PROPOSAL_THRESHOLD, PROPOSALS_AT_A_SCALE):
            if candidate := _examine(mapper, field, proposal):
                yield candidate


def _examine(mapper: LandmarkMapper, field: FieldOfView, proposal: Disc) -> Candidate | None:
    """Look closely at a proposal until its circle settles.

    Each look is centred on the disc and averages four mirror images, so the circle hardly depends
    on how the photograph lies.
    """
    disc = proposal
    for _ in range(MOST_CLOSE_LOOKS):
        window = field.around(disc.centre, CLOSE_REACH * disc.radius)
        maps = mapper.maps(replace(window, diameter=_close_diameter(field, disc)), flips=True)
        fitted = fitted_circle(maps)
        if fitted is None:
            return None
        shift = math.dist(fitted.centre, disc.centre)
        change = max(shift / 2, abs(fitted.radius - disc.radius)) / disc.radius
        disc = fitted
        if change < SETTLED:
            break

    from_centre = np.linalg.norm(maps.frame.native_points() - disc.centre, axis=2)
    core = maps.frame.interior & (from_centre < 0.8 * disc.radius)
    if not core.any():
        return None
    surroundings = Surroundings.of(mapper.photograph, field, disc)
    return Candidate(disc, float(maps.disc[core].mean()), surroundings.convergence(), surroundings)


def _close_diameter(field: FieldOfView, disc: Disc) -> float:
    """Choose the scale of a close look.

    For a large disc, an ordinary frame has an equal say. Without that, a circle could grow with
    every look until it took in the atrophy around the disc.
    """
    by_disc = disc.radius / CLOSE_DISC
    if by_disc > field.diameter and is_ordinary(field, disc):
        return math.sqrt(by_disc * field.diameter)
    return by_disc

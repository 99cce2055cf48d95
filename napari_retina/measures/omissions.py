"""Applying what the grader has left out: whole vessels, and single cross-sections.

An omission is stored as the point that was clicked, so it holds while the labels around it change.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from napari_retina.measures.centrelines import Centreline
from napari_retina.vessels.graph import CLICK_REACH
from napari_retina.vessels.landmarks import Omission

SECTION_REACH = 0.004  # A click takes the sections within this share of the field's diameter.


def centreline_at(
    centrelines: Iterable[Centreline], point: complex, diameter: float
) -> Centreline | None:
    """Find the centreline nearest to a point, if any is within reach of a click."""
    distances = {centreline: abs(centreline.points - point).min() for centreline in centrelines}
    if not distances:
        return None
    nearest = min(distances, key=lambda centreline: distances[centreline])
    return nearest if distances[nearest] <= 1.5 * CLICK_REACH * diameter else None


def omitted_centrelines(
    centrelines: list[Centreline], omissions: Iterable[Omission], diameter: float
) -> set[Centreline]:
    """Find the centrelines that were clicked to leave out their vessels."""
    omitted = set()
    for kind, row, col in omissions:
        if kind == "vessel":
            centreline = centreline_at(centrelines, complex(row, col), diameter)
            if centreline is not None:
                omitted.add(centreline)
    return omitted


def without_omitted_sections(
    centreline: Centreline, omissions: Iterable[Omission], diameter: float
) -> Centreline:
    """Give the centreline with NaN for the widths that were left out."""
    for kind, row, col in omissions:
        if kind == "section":
            is_near = abs(centreline.points - complex(row, col)) <= SECTION_REACH * diameter
            centreline = replace(centreline, widths=np.where(is_near, np.nan, centreline.widths))
    return centreline

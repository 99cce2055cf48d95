"""The click that leaves a vessel or some cross-sections out, or takes them back in."""

from collections.abc import Sequence

from napari_retina.measures.measurement import Measurement
from napari_retina.measures.omissions import SECTION_REACH, centreline_at
from napari_retina.vessels.landmarks import Omission


def toggled(
    left_out: Sequence[Omission],
    result: Measurement,
    point: tuple[float, float],
    section_only: bool,
) -> tuple[Omission, ...]:
    """Give what is left out after a click at (row, column).

    The click takes back in whatever is left out there. If nothing is, it leaves out the vessel,
    or with `section_only` just the cross-sections there. Away from any vessel it changes nothing.
    """
    click = complex(*point)
    centrelines = result.all_centrelines
    clicked = centreline_at(centrelines, click, result.diameter)
    if clicked is None:
        return tuple(left_out)
    nearest = complex(clicked.points[abs(clicked.points - click).argmin()])

    def is_taken_back(omission: Omission) -> bool:
        kind, row, col = omission
        earlier = complex(row, col)
        if kind == "section":
            return abs(earlier - nearest) <= SECTION_REACH * result.diameter
        return centreline_at(centrelines, earlier, result.diameter) in result.same_vessel[clicked]

    kept = tuple(omission for omission in left_out if not is_taken_back(omission))
    if len(kept) < len(left_out):
        return kept
    row = round(nearest.real, 1)
    col = round(nearest.imag, 1)
    added: Omission = ("section" if section_only else "vessel", row, col)
    return (*kept, added)

"""What is drawn for a question. Nothing covers a vessel, whose colour and reflex must be judged."""

import numpy as np

from napari_retina.editing.edit import Edit
from napari_retina.editing.measuring_review.questions import OTHER_TYPE, Question
from napari_retina.editing.measuring_review.zone_b import Vessel
from napari_retina.gui.workspace.lines import ColouredLines
from napari_retina.gui.workspace.palettes import Palette
from napari_retina.measures import display
from napari_retina.measures.vasculature import LABELS
from napari_retina.vessels.landmarks import Landmarks

ZONE_COLOUR = "#ffffff60"
# These are in radii of the disc.
LINE_WIDTH = 0.016
CLEARANCE = 0.09  # A line keeps this far from the vessel's wall.
DOT = 0.025
DOT_SPACING = 0.22
TRUNK_VIEW = 3.6
DISC_VIEW = 4.5


def view_of(question: Question) -> tuple[np.ndarray, float]:
    """Give the point to look at, and how much to show: a vessel comes with its neighbours."""
    disc = question.zone_b.disc
    if question.vessel is None:
        return np.array([disc.centre]), DISC_VIEW * disc.radius
    # The view leans towards the disc, to show where the vessel comes from.
    centre = 0.85 * np.array([question.place]) + 0.15 * np.array(disc.centre)
    return centre, TRUNK_VIEW * disc.radius


def marks_of(question: Question, palette: Palette) -> list[ColouredLines]:
    """Draw the zone, rails beside the vessel, dots on its tree, and the other trunks' types."""
    zone_b, vessel = question.zone_b, question.vessel
    radius = zone_b.disc.radius
    circles = display.landmark_lines(Landmarks(disc=zone_b.disc), zone_b.measurement.diameter)
    marks = [(ZONE_COLOUR, circles["zones"])]
    if vessel is None:
        return [*marks, (display.COLOURS["disc"], circles["disc"])]
    for other in zone_b.vessels:
        if other.status == "counted" and other is not vessel:
            marks.append((palette[LABELS[other.vessel_type]], _tag(other, radius)))
    colour = palette[LABELS[question.vessel_type]]
    is_typed = vessel.vessel_type == question.vessel_type
    tree = question.edit_to(OTHER_TYPE[question.vessel_type] if is_typed else question.vessel_type)
    return [*marks, (colour, _dots(question, tree)), (colour, _rails(vessel, radius))]


def _rails(vessel: Vessel, radius: float) -> np.ndarray:
    clearance = vessel.trunk.width / 2 + CLEARANCE * radius
    rails = []
    for piece in vessel.trunk.pieces:
        outwards = clearance * piece.centreline.normals[piece.indices]
        for rail in (piece.points + outwards, piece.points - outwards):
            rails.append(np.column_stack([rail[:-1], rail[1:]]))
    return display.rows_and_columns(np.vstack(rails))


def _tag(vessel: Vessel, radius: float) -> np.ndarray:
    """Draw a short bar to either side of a trunk."""
    normal = complex(*vessel.trunk.profile.normal)
    middle = complex(*vessel.trunk.profile.centre)
    distances = vessel.trunk.width / 2 + CLEARANCE * radius * np.array([0.3, 1.3])
    return display.rows_and_columns(middle + normal * np.array([distances, -distances]))


def _dots(question: Question, tree: Edit) -> np.ndarray:
    """Dot the centrelines outside the zone that would change type with the vessel."""
    skeleton, zone_b = question.scene.graph.skeleton, question.zone_b
    cells = np.intersect1d(skeleton.cells_of(tree.rows, tree.cols), skeleton.centreline_cells())
    points = skeleton.centres(cells) @ (1, 1j)
    points = points[~zone_b.zone.contains(points)]
    # Each ring around the disc gives a vessel a dot.
    radii = abs(points - zone_b.zone.centre) / zone_b.disc.radius
    points = points[radii % DOT_SPACING < max(DOT, skeleton.step / zone_b.disc.radius)]
    half = DOT * zone_b.disc.radius / 2
    return display.rows_and_columns(np.column_stack([points - half, points + half]))

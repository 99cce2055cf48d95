"""What the panel and the report show of a measurement: lines to draw, and figures to read.

Points are (row, column) in the photograph's pixels.
"""

from itertools import zip_longest

import numpy as np

from napari_retina.measures.centrelines import Centreline
from napari_retina.measures.columns import micrometre_twin
from napari_retina.measures.definitions.central_equivalents import EQUIVALENTS
from napari_retina.measures.measurement import Measurement
from napari_retina.measures.table import PHOTOGRAPH_MEASURES, ZONE_MEASURES
from napari_retina.measures.trunk_widths import Trunk
from napari_retina.measures.trunks import TrunkPiece
from napari_retina.measures.vasculature import GROUPS, TYPES
from napari_retina.measures.zones import RINGS
from napari_retina.vessels.landmarks import Landmarks

ZONE_TITLES = {"field": "Whole field", "zone_b": "Zone B", "zone_c": "Zone C"}
COLOURS = {
    "disc": "#00ff80",
    "fovea": "#00ff80",
    "zones": "#ffffff",
    "artery": "#ffe000",
    "vein": "#00e0ff",
    "left out": "#000000",
    "chosen": "#ffffff",
}
CIRCLE_SIDES = 96

# These are shares of the field's diameter.
FOVEA_MARK = 0.015  # Each arm of the fovea's cross is this long.
OUTLINE_MARGIN = 0.002  # An outline keeps this far from the vessel's wall.

# The first ending that a column's name has decides how its figure is written.
FORMATS = {
    "_share": "{:.1%}",
    "_count": "{:.0f}",
    "_per_px": "{:.1e}/px",
    "_per_um": "{:.1e}/µm",
    "_px": "{:.1f} px",
    "_um": "{:.1f} µm",
    "_deg": "{:.1f}°",
}

# For a name in COLOURS, an array of shape (n, 2, 2): n straight lines, their two ends, and the
# row and column of each end.
Lines = dict[str, np.ndarray]


def landmark_lines(landmarks: Landmarks, diameter: float) -> Lines:
    """Draw the disc as a circle, the zones' borders as dashed circles, and the fovea as a cross."""
    lines = {}
    if disc := landmarks.disc:
        centre = complex(*disc.centre)
        corners = disc.radius * np.exp(2j * np.pi * np.linspace(0, 1, CIRCLE_SIDES + 1))
        sides = np.column_stack([corners[:-1], corners[1:]])
        dashes = sides[::2]
        radii = sorted({radius for ring in RINGS.values() for radius in ring})
        lines["disc"] = rows_and_columns(centre + sides)
        lines["zones"] = rows_and_columns(centre + np.vstack([size * dashes for size in radii]))
    if landmarks.fovea:
        cross = FOVEA_MARK * diameter * np.array([(-1, 1), (-1j, 1j)])
        lines["fovea"] = rows_and_columns(complex(*landmarks.fovea) + cross)
    return lines


def section_lines(result: Measurement) -> Lines:
    """Draw every cross-section in CRAE and CRVE, and outline the vessels that were left out."""
    lines = {}
    for vessel_type, trunks in result.trunks.items():
        sections = [_cross_sections(piece) for trunk in trunks for piece in trunk.pieces]
        if sections:
            lines[vessel_type] = np.vstack(sections)
    outlines = [
        _outline(centreline, result.diameter)
        for centreline in result.all_centrelines
        if centreline in result.left_out
    ]
    if outlines:
        lines["left out"] = np.vstack(outlines)
    return lines


def segment_points(result: Measurement, index: int) -> np.ndarray:
    """Give the (n, 2) points along the centreline of `result.segments[index]`."""
    return rows_and_columns(result.all_centrelines[index].points)


def segment_outline(result: Measurement, index: int) -> np.ndarray:
    """Give the (n, 2, 2) lines that outline `result.segments[index]`."""
    return _outline(result.all_centrelines[index], result.diameter)


def trunk_points(trunk: Trunk) -> np.ndarray:
    """Give the (n, 2) points at which a trunk was measured."""
    parts = [piece.centreline.points[piece.measured] for piece in trunk.pieces]
    return rows_and_columns(np.concatenate(parts))


def trunk_edges(trunk: Trunk) -> np.ndarray:
    """Give the (n, 2, 2) lines along both edges of a trunk, at its one width."""
    lines = []
    for piece in trunk.pieces:
        points = piece.centreline.points[piece.measured]
        normals = piece.centreline.normals[piece.measured]
        for offset in trunk.profile.edges:
            edge = points + offset * normals
            lines.append(np.column_stack([edge[:-1], edge[1:]]))
    return rows_and_columns(np.vstack(lines))


def _cross_sections(piece: TrunkPiece) -> np.ndarray:
    """Draw a line from wall to wall at each measured point."""
    middles = piece.centreline.points[piece.measured]
    to_wall = piece.centreline.normals[piece.measured] * piece.widths * 0.5
    return rows_and_columns(np.column_stack([middles - to_wall, middles + to_wall]))


def _outline(centreline: Centreline, diameter: float) -> np.ndarray:
    """Draw a closed line a little outside a vessel's walls."""
    widest = np.nanmax([0, *centreline.widths])
    outwards = (widest / 2 + OUTLINE_MARGIN * diameter) * centreline.normals
    one_side = centreline.points + outwards
    other_side = centreline.points - outwards
    corners = np.concatenate([one_side, other_side[::-1]])
    return rows_and_columns(np.column_stack([corners, np.roll(corners, 1)]))


def rows_and_columns(points: np.ndarray) -> np.ndarray:
    """Turn complex points into floats, with a new last axis for row and column."""
    return np.stack([points.real, points.imag], axis=-1)


def figure_text(result: Measurement, name: str) -> str:
    """Write a measure with its unit, in micrometres if possible, or a dash if it is missing."""
    twin = micrometre_twin(name)
    if twin and result.pixel_size_um:
        name = twin
    value = result.values[name]
    if value is None:
        return "–"
    for ending, template in FORMATS.items():
        if name.endswith(ending):
            return template.format(value)
    return f"{value:.3f}"


def headline(result: Measurement) -> list[str]:
    """Write a line each for AVR, CRAE and CRVE, and one for the cautions if there are any."""
    lines = [f"AVR {_with_uncertainty(result, 'avr', 'avr_uncertainty')}"]
    for name in EQUIVALENTS.values():
        column = f"{name}_px"
        count = result.values[f"{name}_vessel_count"]
        remark = result.reasons.get(column, f"{count} vessels")
        figure = _with_uncertainty(result, column, f"{name}_uncertainty_px")
        lines.append(f"{name.upper()} {figure} ({remark})")
    if result.cautions:
        lines.append(f"Caution: {'; '.join(result.cautions)}")
    return lines


def _with_uncertainty(result: Measurement, column: str, uncertainty: str) -> str:
    figure = figure_text(result, column)
    if result.values[column] is None or result.values[uncertainty] is None:
        return figure
    return f"{figure} ± {figure_text(result, uncertainty)}"


def trunk_rows(result: Measurement) -> list[tuple[str, str, str]]:
    """List the widths behind CRAE and CRVE, widest first: a number, an artery and a vein."""

    def width_text(trunk: Trunk | None) -> str:
        if trunk is None:
            return ""
        size = result.pixel_size_um
        text = f"{trunk.width * size:.1f} µm" if size else f"{trunk.width:.2f} px"
        return f"{text}, set by hand" if trunk.is_placed else text

    pairs = zip_longest(*(result.trunks[vessel_type] for vessel_type in TYPES))
    return [
        (str(number), width_text(artery), width_text(vein))
        for number, (artery, vein) in enumerate(pairs, 1)
    ]


def zone_rows(result: Measurement, zone: str) -> list[tuple[str, list[str], list[str]]]:
    """List each zone measure's title, its figure for each type, and why a figure is missing."""
    rows = []
    for measure in ZONE_MEASURES:
        names = [measure.column(vessel_type, zone) for vessel_type in GROUPS]
        figures = [figure_text(result, name) for name in names]
        reasons = [result.reasons.get(name, "") for name in names]
        rows.append((measure.title, figures, reasons))
    return rows


def photograph_rows(result: Measurement) -> list[tuple[str, str, str]]:
    """List the title, the figure and why it is missing, for the whole photograph's measures.

    Those that the headline or the drawing already shows are not listed.
    """
    return [
        (measure.title, figure_text(result, measure.name), result.reasons.get(measure.name, ""))
        for measure in PHOTOGRAPH_MEASURES
        if measure.listed
    ]

"""Measuring one photograph, and the result of that."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.measures.cautions import avr_cautions
from napari_retina.measures.centrelines import Centreline
from napari_retina.measures.columns import with_micrometres
from napari_retina.measures.definitions import Figure
from napari_retina.measures.definitions.central_equivalents import EQUIVALENTS
from napari_retina.measures.segments import measure_segment
from napari_retina.measures.table import PHOTOGRAPH_MEASURES, ZONE_MEASURES
from napari_retina.measures.trunk_widths import PlacedEdges, Trunk
from napari_retina.measures.vasculature import GROUPS, Vasculature, ZoneVessels, trace_vasculature
from napari_retina.measures.widths import WidthSource
from napari_retina.measures.zones import ZONES, Zone
from napari_retina.vessels.landmarks import Landmarks, Omission


@dataclass(eq=False)
class Measurement:
    """The measures of one photograph, as `measure` gives them.

    Attributes
    ----------
    values : dict of str to float or None
        Every measure by its column name, such as "avr" or "vein_zone_b_calibre_px". Each in `_px`
        has a twin in `_um`, which is None without a pixel size. A measure that could not be made
        is None.
    reasons : dict of str to str
        Why each of those could not be made, by its column name in pixels.
    cautions : list of str
        What makes the AVR less trustworthy, if there is one.
    segments : list of dict
        A row for each segment of an artery or a vein, with its position, length, calibre and
        tortuosity.
    landmarks : Landmarks
        The disc and the fovea that were used, as (row, column) in pixels.
    diameter : float
        The diameter of the field of view, in pixels.
    pixel_size_um : float or None
        The size of a pixel on the retina, in micrometres.
    trunks : dict of str to list of Trunk
        The vessels in CRAE ("artery") and in CRVE ("vein"), widest first. Each has a `width` in
        pixels, `is_placed` if a person set its edges, and its mean cross-section as `profile`.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = retina.segment(PHOTOGRAPH)
    >>> result = retina.measure(PHOTOGRAPH, labels, pixel_size_um=9.5)
    >>> 0.4 < result.values["avr"] < 1.2
    True
    >>> result.segments[0]["type"]
    'artery'

    Without a disc there are no zones, and the result says so.

    >>> result = retina.measure(PHOTOGRAPH, labels, retina.Landmarks())
    >>> result.values["avr"] is None
    True
    >>> result.reasons["avr"]
    'no optic disc is in view'
    """

    landmarks: Landmarks
    diameter: float
    pixel_size_um: float | None
    figures: dict[str, Figure]  # These are in the order of the columns.
    cautions: list[str]
    # The rest comes from the `Vasculature`, which is not kept because its images are large.
    zones: dict[str, Zone]
    centrelines: dict[str, list[Centreline]]
    trunks: dict[str, list[Trunk]]
    candidates: dict[str, list[Trunk]]
    left_out: set[Centreline]
    same_vessel: dict[Centreline, set[Centreline]]
    blur: float | None

    @property
    def all_centrelines(self) -> list[Centreline]:
        """The centrelines of both types, in the order of `segments`."""
        return [line for lines in self.centrelines.values() for line in lines]

    @cached_property
    def values(self) -> dict[str, float | None]:
        """Every measure by its column name, with None for one that could not be made."""
        numbers = {
            name: None if isinstance(figure, str) else figure
            for name, figure in self.figures.items()
        }
        return with_micrometres(numbers, self.pixel_size_um)

    @cached_property
    def reasons(self) -> dict[str, str]:
        """Why each missing measure could not be made, by its column name in pixels."""
        return {name: figure for name, figure in self.figures.items() if isinstance(figure, str)}

    @cached_property
    def segments(self) -> list[dict[str, object]]:
        """The table of segments, with a row for each centreline."""
        rows: list[dict[str, object]] = []
        for vessel_type, centrelines in self.centrelines.items():
            trunks = self.trunks.get(vessel_type, [])
            in_trunks = {line for trunk in trunks for line in trunk.centrelines}
            for centreline in centrelines:
                columns, reasons = measure_segment(centreline, self.zones, self.diameter)
                row = {
                    "segment": len(rows) + 1,
                    "type": vessel_type,
                    **columns,
                    "used_in": EQUIVALENTS[vessel_type] if centreline in in_trunks else "",
                    "left_out": "yes" if centreline in self.left_out else "",
                    "reasons": reasons,
                }
                rows.append(with_micrometres(row, self.pixel_size_um))
        return rows

    def reasons_in_words(self) -> str:
        """Put `reasons` into one line, in which each reason is followed by its columns."""
        columns = defaultdict(list)
        for name, reason in self.reasons.items():
            columns[reason].append(name)
        return "; ".join(f"{reason}: {' '.join(names)}" for reason, names in columns.items())


def measure_labels(
    photograph: np.ndarray,
    labels: np.ndarray,
    field: FieldOfView,
    landmarks: Landmarks,
    pixel_size_um: float | None,
    left_out: Sequence[Omission],
    pause: Callable[[], None] = lambda: None,
    widths: WidthSource = "photograph",
    placed_edges: Sequence[PlacedEdges] = (),
) -> Measurement:
    """Compute every measure in the table, from inputs that are already loaded and checked.

    `pause` is called now and then, and an exception from it stops the work. `widths` says whether
    they are read from the photograph or from the labels' mask. Each of `placed_edges` is two points
    on the edges of a trunk, which takes their distance as its width.
    """
    vasculature = trace_vasculature(
        photograph, labels, field, landmarks, left_out, pause, widths, placed_edges
    )
    figures: dict[str, Figure] = {}
    for declared in PHOTOGRAPH_MEASURES:
        figures[declared.name] = _plain_figure(declared.compute(vasculature))
    for vessel_type in GROUPS:
        pause()
        for zone in ZONES:
            figures |= _zone_figures(vasculature, vessel_type, zone)

    has_avr = not isinstance(figures["avr"], str)
    return Measurement(
        landmarks=landmarks,
        diameter=field.diameter,
        pixel_size_um=pixel_size_um,
        figures=figures,
        cautions=avr_cautions(vasculature) if has_avr else [],
        zones=vasculature.zones,
        centrelines=vasculature.centrelines,
        trunks=vasculature.trunks,
        candidates=vasculature.candidates,
        left_out=vasculature.left_out,
        same_vessel=vasculature.same_vessel,
        blur=vasculature.blur,
    )


def _zone_figures(vasculature: Vasculature, vessel_type: str, zone: str) -> dict[str, Figure]:
    """Compute the figures of one type in one zone, by column."""
    if reason := vasculature.why_unmeasurable(vessel_type, zone):
        return {declared.column(vessel_type, zone): reason for declared in ZONE_MEASURES}
    vessels = ZoneVessels(vasculature, vessel_type, vasculature.zones[zone])
    return {
        declared.column(vessel_type, zone): _plain_figure(declared.compute(vessels))
        for declared in ZONE_MEASURES
    }


def _plain_figure(figure: Figure | np.integer | np.floating) -> Figure:
    """Turn a NumPy number into Python's, and NaN or infinity into a reason, for the tables."""
    plain = figure.item() if isinstance(figure, np.integer | np.floating) else figure
    if isinstance(plain, float) and not math.isfinite(plain):
        return "it is undefined here"
    return plain

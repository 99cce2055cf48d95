"""What the measures read: a photograph, its labels, and the geometry traced from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.kind import with_dark_vessels
from napari_retina.measures.bifurcations import Bifurcation, find_bifurcations
from napari_retina.measures.centrelines import Centreline, trace_centrelines
from napari_retina.measures.choosing import choose_trunks
from napari_retina.measures.neighbours import without_shared_sections
from napari_retina.measures.omissions import omitted_centrelines, without_omitted_sections
from napari_retina.measures.trunk_widths import PlacedEdges, Trunk, measure_trunks
from napari_retina.measures.trunks import TrunkPath, find_trunks
from napari_retina.measures.whole_vessels import whole_vessels
from napari_retina.measures.widths import Gauge, WidthSource, with_photograph_widths
from napari_retina.measures.zones import Run, Zone, zones_of
from napari_retina.vessels.classes import ARTERY, UNKNOWN, VEIN, structure_mask
from napari_retina.vessels.landmarks import Landmarks, Omission

LABELS = {"artery": ARTERY, "vein": VEIN, "unknown": UNKNOWN}
TYPES = ("artery", "vein")
# Each zone is measured for these, and each is made of the vessels with those labels.
GROUPS = {"artery": ["artery"], "vein": ["vein"], "vessel": list(LABELS)}
NO_DISC = "no optic disc is in view"


@dataclass(frozen=True, eq=False)
class Vasculature:
    """The vessels of one photograph. A measure of the whole photograph is given this.

    Attributes
    ----------
    photograph : ndarray of uint8, shape (rows, cols, 3)
    labels : ndarray of uint8, shape (rows, cols)
        They are background outside the field of view, and there is at least one vessel pixel.
    zones : dict
        Those of "field", "zone_b" and "zone_c" that are in view.
    centrelines, bifurcations : dict
        All of them, for "artery", "vein" and "unknown".
    trunks : dict
        For each type, the vessels that go into CRAE or CRVE, widest first.
    candidates : dict
        For each type, all the trunks of zone B from which those were chosen.
    left_out : set
        The centrelines of the vessels that the grader has left out.
    same_vessel : dict
        For each centreline, those that are left out with it: itself and the rest of its trunk.
    blur : float or None
        The photograph's blur in pixels, or None if the widths are the mask's.
    """

    photograph: np.ndarray
    labels: np.ndarray
    field: FieldOfView
    landmarks: Landmarks
    zones: dict[str, Zone]
    centrelines: dict[str, list[Centreline]]
    bifurcations: dict[str, list[Bifurcation]]
    trunks: dict[str, list[Trunk]]
    candidates: dict[str, list[Trunk]]
    left_out: set[Centreline]
    same_vessel: dict[Centreline, set[Centreline]]
    blur: float | None

    def why_unmeasurable(self, vessel_type: str, zone: str) -> str:
        """Say why a type cannot be measured in a zone, or give "" if it can."""
        if not any(self.centrelines[name] for name in GROUPS[vessel_type]):
            return f"no {vessel_type} is labelled"
        if zone not in self.zones:
            return "the zone is out of view" if self.landmarks.disc else NO_DISC
        return ""

    @cached_property
    def whole_vessels(self) -> dict[str, list[np.ndarray]]:
        """The points of each vessel from end to end, by type, less what was left out."""
        return {
            name: whole_vessels([line for line in lines if line not in self.left_out])
            for name, lines in self.centrelines.items()
        }


@dataclass(frozen=True, eq=False)
class ZoneVessels:
    """The vessels of one type in one zone. A measure of each type in each zone is given this."""

    vasculature: Vasculature
    vessel_type: str  # This is "artery", "vein", or "vessel" for all of them together.
    zone: Zone

    @property
    def diameter(self) -> float:
        """The diameter of the field of view, in pixels."""
        return self.vasculature.field.diameter

    @property
    def photograph(self) -> np.ndarray:
        """The part of the photograph that `mask` covers, as (rows, cols, 3) uint8."""
        return self.vasculature.photograph[self.zone.box]

    @cached_property
    def mask(self) -> np.ndarray:
        """True on this type's pixels in the zone, crossings included. It covers the zone's box."""
        labels = self.vasculature.labels[self.zone.box]
        return structure_mask(labels, self.vessel_type) & self.zone.mask

    @cached_property
    def centrelines(self) -> list[Centreline]:
        """All of this type, in the zone or not."""
        traced = self.vasculature.centrelines
        return [line for name in GROUPS[self.vessel_type] for line in traced[name]]

    @cached_property
    def whole_vessels(self) -> list[np.ndarray]:
        """The points of what lies in the zone of each vessel, followed through its forks."""
        return [
            points[part]
            for name in GROUPS[self.vessel_type]
            for points in self.vasculature.whole_vessels[name]
            for part in self.zone.parts_inside(points)
        ]

    @cached_property
    def runs(self) -> list[Run]:
        """The parts of the centrelines that lie in the zone, less the vessels left out."""
        runs = []
        for centreline in self.centrelines:
            if centreline not in self.vasculature.left_out:
                runs.extend(self.zone.runs_of(centreline))
        return runs

    @cached_property
    def bifurcations(self) -> list[Bifurcation]:
        """The bifurcations in the zone."""
        found = self.vasculature.bifurcations
        everywhere = [fork for name in GROUPS[self.vessel_type] for fork in found[name]]
        return [fork for fork in everywhere if self.zone.contains(np.array(fork.point))]


def gauge_of(photograph: np.ndarray, field: FieldOfView) -> Gauge:
    """Take the green channel, in which vessels show best, to read widths from."""
    return Gauge(cv2.extractChannel(with_dark_vessels(photograph, field), 1), field.diameter)


def trace_vasculature(
    photograph: np.ndarray,
    labels: np.ndarray,
    field: FieldOfView,
    landmarks: Landmarks,
    omissions: Sequence[Omission],
    pause: Callable[[], None],
    widths: WidthSource = "photograph",
    placed_edges: Sequence[PlacedEdges] = (),
) -> Vasculature:
    """Work out the zones, centrelines, bifurcations and trunks that the measures share."""
    diameter = field.diameter
    zones = zones_of(field, landmarks.disc)
    whole_field = zones["field"]
    visible = np.zeros(field.shape, np.uint8)
    visible[whole_field.box] = labels[whole_field.box] * whole_field.mask
    if not visible.any():
        raise RetinaError("no vessels are labelled")

    traced = {}
    bifurcations = {}
    for vessel_type, label in LABELS.items():
        pause()
        is_absent = label == UNKNOWN and visible.max() < UNKNOWN
        traced[vessel_type] = [] if is_absent else trace_centrelines(visible, label, diameter)
        bifurcations[vessel_type] = find_bifurcations(traced[vessel_type], diameter, landmarks.disc)

    pause()
    gauge = gauge_of(photograph, field)
    blur = None
    if widths == "photograph":
        traced, blur = with_photograph_widths(traced, gauge)
        for name, other in (("artery", VEIN), ("vein", ARTERY)):
            traced[name] = [without_shared_sections(line, visible, other) for line in traced[name]]
    centrelines = {
        vessel_type: [without_omitted_sections(line, omissions, diameter) for line in lines]
        for vessel_type, lines in traced.items()
    }

    all_centrelines = [line for lines in centrelines.values() for line in lines]
    left_out = omitted_centrelines(all_centrelines, omissions, diameter)
    same_vessel = {centreline: {centreline} for centreline in all_centrelines}
    trunks: dict[str, list[Trunk]] = {vessel_type: [] for vessel_type in TYPES}
    candidates = trunks
    if landmarks.disc and "zone_b" in zones:
        paths: dict[str, list[TrunkPath]] = {vessel_type: [] for vessel_type in TYPES}
        for vessel_type in TYPES:
            for path in find_trunks(centrelines[vessel_type], zones["zone_b"]):
                # A click on any piece of a trunk leaves out all of it.
                members = path.centrelines
                same_vessel.update(dict.fromkeys(members, members))
                if left_out.isdisjoint(members):
                    paths[vessel_type].append(path)
                else:
                    left_out.update(members)
        candidates = measure_trunks(paths, gauge, blur, placed_edges)
        trunks = choose_trunks(candidates, landmarks.disc.radius)

    return Vasculature(
        photograph=photograph,
        labels=visible,
        field=field,
        landmarks=landmarks,
        zones=zones,
        centrelines=centrelines,
        bifurcations=bifurcations,
        trunks=trunks,
        candidates=candidates,
        left_out=left_out,
        same_vessel=same_vessel,
        blur=blur,
    )

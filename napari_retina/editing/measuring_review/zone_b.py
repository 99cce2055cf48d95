"""Every vessel that leads through zone B, and the AVR that other choices among them would give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from napari_retina.analysis.analysis import Analysis
from napari_retina.errors import RetinaError
from napari_retina.measures.choosing import choose_trunks
from napari_retina.measures.definitions.avr import avr_of
from napari_retina.measures.trunk_widths import Profile, Trunk, measure_trunks
from napari_retina.measures.trunks import TrunkPath, TrunkPiece, find_paths, is_long_enough
from napari_retina.measures.vasculature import LABELS, NO_DISC, TYPES, gauge_of
from napari_retina.measures.zones import RINGS, Zone
from napari_retina.vessels.landmarks import Disc

Status = Literal["counted", "too narrow", "untyped", "unreadable"]
NEARLY = 0.8  # This is a share of a width.
NO_PROFILE = Profile(np.zeros(0), np.zeros(0), (0, 0), (0, 0), (0, 0))


@dataclass(frozen=True, eq=False)
class Vessel:
    """A vessel of zone B. The width of an unreadable one is only a rough guess."""

    vessel_type: str
    status: Status
    trunk: Trunk
    disc: Disc

    @cached_property
    def line(self) -> np.ndarray:
        """Its points in the zone, leading away from the disc."""
        return np.concatenate([piece.points for piece in self.trunk.pieces])

    @cached_property
    def middle(self) -> complex:
        """A point that is on this vessel and on no other, where there is such a point."""
        measured = TrunkPath(self.trunk.pieces).points
        points = measured if len(measured) else self.line
        return complex(points[len(points) // 2])

    @cached_property
    def sections(self) -> tuple[np.ndarray, np.ndarray]:
        """The points and normals of its segments, in the zone and beyond, clear of crossings."""
        points, normals = [], []
        for piece in self.trunk.pieces:
            indices = self._off_the_disc(piece)
            clear = indices[~np.isnan(piece.centreline.widths[indices])]
            indices = clear if len(clear) else indices
            points.append(piece.centreline.points[indices])
            normals.append(piece.centreline.normals[indices])
        return np.concatenate(points), np.concatenate(normals)

    def passes_through(self, point: complex) -> bool:
        points = np.concatenate([self.line, self.sections[0], [self.middle]])
        return bool(abs(points - point).min() <= self.trunk.width / 2 + 1)

    def _off_the_disc(self, piece: TrunkPiece) -> np.ndarray:
        """Take a piece's centreline as far as the disc, beyond which it may be another vessel."""
        distances = abs(piece.centreline.points - complex(*self.disc.centre))
        is_on_disc = distances < self.disc.radius
        passages = np.cumsum(is_on_disc)
        return np.flatnonzero((passages == passages[piece.indices[0]]) & ~is_on_disc)


class ZoneB:
    """The vessels of zone B in one analysis, less those that were left out."""

    def __init__(self, analysis: Analysis) -> None:
        self.measurement = measurement = analysis.measurement
        if measurement.landmarks.disc is None:
            raise RetinaError(NO_DISC)
        if "zone_b" not in measurement.zones:
            raise RetinaError("zone B is out of view")
        self.disc = measurement.landmarks.disc
        self.zone = measurement.zones["zone_b"]
        self.avr = measurement.values["avr"]
        self._placed_edges = analysis.decisions.placed_edges
        self._gauge = gauge_of(analysis.photograph.pixels, analysis.result("field"))
        self.vessels = [*self._typed(), *self._untyped(), *self._unreadable()]

    def avr_with(self, vessel: Vessel, vessel_type: str | None) -> float | None:
        """Give the AVR if a vessel had this type, or none, and all widths stayed as they are."""
        candidates = {
            name: [trunk for trunk in trunks if trunk is not vessel.trunk]
            for name, trunks in self.measurement.candidates.items()
        }
        if vessel_type:
            candidates[vessel_type].append(vessel.trunk)
        return _avr_among(candidates, self.disc)

    def is_among_widest(self, vessel: Vessel, vessel_type: str) -> bool:
        """Tell whether a vessel would count with this type, given enough of the other type."""
        trunks = [*self.measurement.candidates[vessel_type], vessel.trunk]
        return vessel.trunk in choose_trunks({vessel_type: trunks}, self.disc.radius)[vessel_type]

    def is_nearly_counted(self, vessel: Vessel, vessel_type: str) -> bool:
        """Tell whether a vessel counts, or is almost as wide as the counted ones of a type."""
        narrowest = min((trunk.width for trunk in self.measurement.trunks[vessel_type]), default=0)
        return vessel.status == "counted" or vessel.trunk.width > NEARLY * narrowest

    def avr_around(self, disc: Disc) -> float | None:
        """Give the AVR that the same vessels have in the zone B of another disc."""
        inner, outer = (radii * disc.radius for radii in RINGS["zone_b"])
        # Trunks are found by the radii alone, so the zone's mask need not be drawn again.
        zone = Zone(self.zone.box, self.zone.mask, complex(*disc.centre), inner, outer)
        paths = {name: self._paths(name, zone, readable=True) for name in TYPES}
        candidates = measure_trunks(paths, self._gauge, self.measurement.blur, self._placed_edges)
        return _avr_among(candidates, disc)

    def _typed(self) -> list[Vessel]:
        counted = self.measurement.trunks
        return [
            Vessel(name, "counted" if trunk in counted[name] else "too narrow", trunk, self.disc)
            for name, trunks in self.measurement.candidates.items()
            for trunk in trunks
        ]

    def _untyped(self) -> list[Vessel]:
        paths = {"unknown": self._paths("unknown", self.zone, readable=True)}
        trunks = measure_trunks(paths, self._gauge, self.measurement.blur, ())["unknown"]
        return [Vessel("unknown", "untyped", trunk, self.disc) for trunk in trunks]

    def _unreadable(self) -> list[Vessel]:
        vessels = []
        for name in LABELS:
            for path in self._paths(name, self.zone, readable=False):
                width = max(path.pieces, key=lambda piece: len(piece.points)).width
                trunk = Trunk(path.pieces, width, error=width, is_placed=False, profile=NO_PROFILE)
                vessels.append(Vessel(name, "unreadable", trunk, self.disc))
        return vessels

    def _paths(self, vessel_type: str, zone: Zone, readable: bool) -> list[TrunkPath]:
        left_out = self.measurement.left_out
        return [
            path
            for path in find_paths(self.measurement.centrelines[vessel_type], zone)
            if is_long_enough(path, zone) == readable and left_out.isdisjoint(path.centrelines)
        ]


def _avr_among(candidates: dict[str, list[Trunk]], disc: Disc) -> float | None:
    ratio = avr_of(choose_trunks(candidates, disc.radius))
    return None if isinstance(ratio, str) else float(ratio)

"""The tree that a vessel of zone B feeds, and giving that tree another type."""

from collections.abc import Iterable

import numpy as np
from scipy.spatial import KDTree

from napari_retina.editing.edit import Edit, flat_indices
from napari_retina.editing.measuring_review.zone_b import Vessel
from napari_retina.editing.recolour import recolour
from napari_retina.editing.scene import Scene
from napari_retina.measures.centrelines import Centreline
from napari_retina.measures.display import rows_and_columns
from napari_retina.measures.vasculature import LABELS
from napari_retina.vessels.classes import CROSSING
from napari_retina.vessels.flow import downstream
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Arm, Segment
from napari_retina.vessels.skeleton import box_around, box_corner

LEAST_SECTIONS = 3  # A segment that has fewer of a vessel's cross-sections only touches it.


def segments_under(graph: VesselGraph, vessel: Vessel) -> list[Segment]:
    """Find a vessel's segments in the graph of all types, the nearest to the disc first."""
    skeleton = graph.skeleton
    points, _ = vessel.sections
    rows = (points.real // skeleton.step).astype(int).clip(0, len(skeleton.owner) - 1)
    cols = (points.imag // skeleton.step).astype(int).clip(0, skeleton.width - 1)
    owners = skeleton.owner[rows, cols]
    owners = owners[owners >= 0]
    counts = {
        segment: np.count_nonzero(np.isin(owners, segment.cells))
        for segment in graph.segments_of(owners.tolist())
    }
    least = min(LEAST_SECTIONS, max(counts.values(), default=0))
    segments = [segment for segment, count in counts.items() if count >= least]
    return sorted(segments, key=lambda segment: min(map(graph.distance_from_root, segment.ends)))


def tree_of(graph: VesselGraph, segments: Iterable[Segment]) -> list[Segment]:
    """List these segments and all that they feed."""
    tree: dict[Segment, None] = {}
    for segment in segments:
        if segment not in tree:
            tree |= dict.fromkeys([segment, *downstream(graph, segment)])
    return list(tree)


def towards_disc(graph: VesselGraph, segment: Segment) -> list[Arm]:
    """Follow a segment's vessel to where it starts. The first arm is the segment's own."""
    return graph.onward(max(segment.ends, key=graph.distance_from_root))


def retype(
    scene: Scene,
    vessel: Vessel,
    label: int,
    spared: Iterable[Vessel],
    centrelines: list[Centreline],
) -> Edit:
    """Give a type to a vessel, to what it feeds, and to its stem as far as that is its own.

    Only what has the vessel's present type is changed, and `centrelines` are all of that type. The
    `spared` vessels keep theirs even if they seem to branch off it, as each is judged by itself.
    """
    graph, present = scene.graph, LABELS[vessel.vessel_type]
    own = segments_under(graph, vessel)
    kept: set[Segment] = set()
    for other in spared:
        theirs = segments_under(graph, other)
        their_tree = tree_of(graph, theirs)
        kept.update(their_tree if set(own[:1]).isdisjoint(their_tree) else theirs)
        if theirs:
            kept.update(arm.segment for arm in towards_disc(graph, theirs[0]))

    stem = _stem(scene, own[0], present, kept) if own else []
    chosen = [
        segment
        for segment in tree_of(graph, [*stem, *own])
        if segment in own or (segment not in kept and scene.type_of(segment.cells) == present)
    ]
    edit = recolour(scene, chosen, label)
    # Two vessels that touch are one segment, and the neighbour must keep its type.
    before = scene.labels[edit.rows, edit.cols]
    is_ours = (before == present) | (before == CROSSING) | (edit.values == CROSSING)
    pixels = flat_indices(edit.rows, edit.cols, scene.labels)[is_ours]
    # A long junction has no segments to recolour, and the vessel must change there too.
    missed = np.setdiff1d(_pixels_in_zone(scene.labels, vessel, centrelines), pixels)
    values = np.concatenate([edit.values[is_ours], np.full(len(missed), label)])
    return Edit.of(scene.labels, np.concatenate([pixels, missed]), values)


def _pixels_in_zone(
    labels: np.ndarray, vessel: Vessel, centrelines: list[Centreline]
) -> np.ndarray:
    """Give the flat indices of the pixels of its type that are nearer to it than to any other."""
    line, reach = rows_and_columns(vessel.line), vessel.trunk.width
    box = box_around(line, reach, labels.shape)
    near = np.argwhere(labels[box] == LABELS[vessel.vessel_type]) + box_corner(box)
    everywhere = np.concatenate([one.points_to_its_forks for one in centrelines])
    distances, nearest = KDTree(rows_and_columns(everywhere)).query(near)
    rows, cols = near[np.isin(everywhere[nearest], vessel.line) & (distances <= reach)].T
    return flat_indices(rows, cols, labels)


def _stem(scene: Scene, first: Segment, label: int, kept: set[Segment]) -> list[Segment]:
    """List the segments from a vessel to the disc, until the type changes or a kept one joins."""
    stem = []
    for arm in towards_disc(scene.graph, first)[1:]:
        junction = scene.graph.junction(arm)
        branches = junction.branches(arm) if junction else []
        is_shared = any(one.segment in kept for one in [arm, *branches])
        if is_shared or scene.type_of(arm.cells) != label:
            break
        stem.append(arm.segment)
    return stem

"""How cleanly one click of Relabel types a vessel's downstream tree, and how much of it it reaches.

A click is clean if over 90% of the changed pixels that the reference types have the clicked type.
A tool that changed very little would always be clean, so its reach is reported too.
"""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import typer
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

import napari_retina as retina
from napari_retina.editing.evidence import sample
from napari_retina.editing.strokes import lengths
from napari_retina.io.pairing import pair_folders
from napari_retina.vessels.classes import ARTERY, CROSSING, TYPES, UNKNOWN, VEIN

CLICKS = 20
CLEAN_SHARE = 0.9
CHANGES_OF_MIND = 12  # places in a photograph from which on the type is made wrong
SWAPPED = np.uint8([0, VEIN, ARTERY, CROSSING, UNKNOWN])


class Outcome(NamedTuple):
    """What one click did."""

    point: tuple[int, int]
    label: int
    right_share: float  # of the changed pixels that the reference types
    tree_length: int  # labelled pixels of the reference's skeleton downstream of the click
    reached_length: int  # those of them that have the clicked type afterwards

    @property
    def is_clean(self):
        return self.right_share > CLEAN_SHARE


class ReferenceTrees:
    """The reference's artery and vein skeletons, as shortest paths from the optic disc.

    Points are numbered depth first, so those downstream of point i are i to `ends[i]`.
    """

    def __init__(self, reference, graph):
        self.reference = reference
        skeletons = [np.argwhere(skeletonize(reference & label > 0)) for label in TYPES]
        points = np.vstack(skeletons)
        types = np.repeat(TYPES, [len(skeleton) for skeleton in skeletons])
        from_disc = lengths(points - np.multiply(graph.root, graph.skeleton.step))
        disc_radius = graph.disc.radius if graph.disc else 0.08 * graph.diameter
        order, parents = _depth_first(points, types, from_disc, disc_radius / 2)

        sizes = np.ones(len(points) + 1, int)
        for index in order[::-1]:
            sizes[parents[index]] += sizes[index]
        self.points, self.types = points[order], types[order]
        self.ends = np.arange(len(order)) + sizes[order]
        self.is_on_disc = from_disc[order] < disc_radius
        self.clickable = np.flatnonzero(sample(reference, self.points) == self.types)

    def downstream(self, index):
        return slice(index, self.ends[index])


def _depth_first(points, types, from_disc, source_radius):
    """Return the points' depth-first order and their parents, under one added root."""
    count = len(points)
    first, second = KDTree(np.column_stack([points, 9 * types])).query_pairs(1.5, 2, 0, "ndarray").T
    steps = lengths(points[first] - points[second])
    links = sparse.csr_array((steps, (first, second)), shape=(count + 1, count + 1))
    # Vessels start in the middle of the disc, and a loose piece where it is nearest to that.
    _, pieces = csgraph.connected_components(links, directed=False)
    by_distance = np.argsort(from_disc)
    _, nearest = np.unique(pieces[by_distance], return_index=True)
    sources = np.union1d(by_distance[nearest], np.flatnonzero(from_disc < source_radius))
    to_root = (np.full(len(sources), count), sources)
    links += sparse.csr_array((1 + 0.9 * from_disc[sources], to_root), shape=links.shape)

    _, parents = csgraph.dijkstra(links, directed=False, indices=count, return_predecessors=True)
    tree = csgraph.reconstruct_path(links, parents, directed=False)
    order, _ = csgraph.depth_first_order(tree, count, directed=False)
    return order[1:], parents


def untyped(scene):
    """Return the scene with all its vessels unknown."""
    return scene.with_labels(np.uint8(UNKNOWN) * (scene.labels > 0))


def relabel_outcomes(scene, reference, rng, clicks=CLICKS):
    """Make all vessels unknown, and click random points of the reference's skeleton.

    Each click starts from the same labels. One that changes nothing that the reference types, as
    on a vessel that the labels lack, has no outcome.
    """
    trees = ReferenceTrees(reference, scene.graph)
    return outcomes_at(untyped(scene), trees, rng.choice(trees.clickable, clicks))


def outcomes_at(scene, trees, indices):
    """Click these points of the reference's trees with their true type, scope downstream."""
    outcomes = []
    for index in indices:
        point, label = tuple(trees.points[index].tolist()), int(trees.types[index])
        edit = retina.relabel(scene, point, label, "downstream")
        true_types = trees.reference[edit.rows, edit.cols]
        true_types = true_types[np.isin(true_types, TYPES)]
        if len(true_types):
            tree = sample(edit.applied_to(scene.labels), trees.points[trees.downstream(index)])
            counts = np.count_nonzero(tree), np.count_nonzero(tree & label)
            outcomes.append(Outcome(point, label, np.mean(true_types == label), *counts))
    return outcomes


def relabel_figures(outcomes):
    """Return the share of clean clicks, and the reach as a mean of clicks and by length."""
    on_trees = [outcome for outcome in outcomes if outcome.tree_length]
    reached = np.array([outcome.reached_length for outcome in on_trees])
    whole = np.array([outcome.tree_length for outcome in on_trees])
    return {
        "clean_relabels": fmean(outcome.is_clean for outcome in outcomes),
        "relabel_reach": float(np.mean(reached / whole)),
        "relabel_reach_by_length": float(reached.sum() / whole.sum()),
    }


def without_prediction(scene):
    """Return the scene as it would be with imported labels."""
    evidence = copy(scene.evidence)
    evidence.probabilities, evidence.predicted_labels = {}, None
    return replace(scene, evidence=evidence)


def mistaken(scene, trees, is_wrong):
    """Return the scene with the types exchanged, in labels and model, around these tree points."""
    vessels = np.argwhere(scene.labels)
    _, nearest = KDTree(trees.points).query(vessels)
    rows, cols = vessels[is_wrong[nearest]].T
    labels = scene.labels.copy()
    labels[rows, cols] = SWAPPED[labels[rows, cols]]

    evidence = copy(scene.evidence)
    maps = evidence.probabilities
    is_swapped = evidence.frame.coverage(labels != scene.labels) > 0
    evidence.predicted_labels = labels
    evidence.probabilities = maps | {
        "artery": np.where(is_swapped, maps["vein"], maps["artery"]),
        "vein": np.where(is_swapped, maps["artery"], maps["vein"]),
    }
    return replace(scene.with_labels(labels), evidence=evidence)


def situations(scene, trees, rng):
    """Yield the name, the scene and the points to click of each case in which people relabel."""
    clickable = trees.clickable
    yield "untyped", untyped(scene), clickable
    yield "untyped, no prediction", without_prediction(untyped(scene)), clickable

    # A third of the trees that leave the disc are wrong as a whole.
    is_wrong = np.zeros(len(trees.points), bool)
    index = 0
    while index < len(is_wrong):
        if trees.is_on_disc[index]:
            index += 1
        else:
            is_wrong[trees.downstream(index)] = rng.random() < 1 / 3 or not is_wrong.any()
            index = trees.ends[index]
    yield "whole tree wrong", mistaken(scene, trees, is_wrong), clickable[is_wrong[clickable]]

    # The click is upstream of a place where the type turns wrong, or right again.
    is_wrong = np.zeros(len(trees.points), bool)
    is_upstream = np.zeros(len(trees.points), bool)
    for index in rng.choice(clickable, CHANGES_OF_MIND):
        is_wrong[trees.downstream(index)] ^= True
        is_upstream[:index] |= trees.ends[:index] > index
    yield "wrong from halfway", mistaken(scene, trees, is_wrong), clickable[is_upstream[clickable]]


def main(images: Path, labels: Path, model: str = "compact", clicks: int = CLICKS, seed: int = 0):
    rng = np.random.default_rng(seed)
    outcomes = defaultdict(list)
    for image, reference in pair_folders(images, labels).pairs:
        photograph = retina.load_photograph(image)
        prediction = retina.predict(photograph, model)
        scene = retina.Scene.of(photograph, prediction.labels, prediction)
        trees = ReferenceTrees(retina.read_labels(reference), scene.graph)
        for name, situation, points in situations(scene, trees, rng):
            outcomes[name] += outcomes_at(situation, trees, rng.choice(points, clicks))
    for name, found in outcomes.items():
        figures = "  ".join(f"{key} {value:.3f}" for key, value in relabel_figures(found).items())
        print(f"{name:24}{len(found):5} clicks  {figures}")


if __name__ == "__main__":
    typer.run(main)

"""Searching a scene for doubts of every kind."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from napari_retina.editing.gestures.remove import island_of
from napari_retina.editing.recolour import recolour
from napari_retina.editing.review import missing_vessels, wrong_types, wrong_widths
from napari_retina.editing.review.doubts import SHORTEST, Doubt
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import BACKGROUND
from napari_retina.vessels.junctions import Segment

SHORT_GAP = 0.025  # share of the field of view's diameter

Item = TypeVar("Item")


def find_doubts(scene: Scene, pause: Callable[[], object] = lambda: None) -> Iterator[Doubt]:
    """Yield every doubt about a scene, unranked. Several may point at one place."""
    graph = scene.graph
    segments = list(_pausing(graph.segments(), pause))
    vessels = list(_pausing(graph.vessels(), pause))
    yield from wrong_widths.too_wide(scene, vessels, pause)
    for vessel in _pausing(vessels, pause):
        yield from wrong_types.type_changes(scene, vessel)
    gaps = list(_pausing(missing_vessels.gaps(scene, segments), pause))
    yield from gaps
    fragments = _beside_short_gaps(scene, gaps)
    for segment in _pausing(segments, pause):
        if len(segment) >= SHORTEST * graph.cells_across:
            yield from _island(scene, segment, fragments)
            yield from wrong_types.low_confidence(scene, segment)
            yield from wrong_types.mottled(scene, segment)
    for junction in _pausing(graph.junctions_of(segments), pause):
        # On the disc, arteries and veins lie over each other too closely to judge a junction.
        if not graph.is_on_disc(junction.arms[0]):
            yield from wrong_types.mixed_branches(scene, junction)
            yield from wrong_types.same_type_crossings(scene, junction)
    yield from missing_vessels.faint_vessels(scene)


def _pausing(items: Iterable[Item], pause: Callable[[], object]) -> Iterator[Item]:
    """Pause before each item, so that a hover never has to share the interpreter for long."""
    for item in items:
        pause()
        yield item


def _beside_short_gaps(scene: Scene, gaps: list[Doubt]) -> set[Segment]:
    """Return the segments that a short gap parts from another, as pieces of a vessel are."""
    graph = scene.graph
    short = [gap for gap in gaps if len(gap.line) < SHORT_GAP * graph.cells_across]
    cells = [graph.cell_near(tuple(end)) for gap in short for end in gap.line[[0, -1]]]
    return {graph.segment_at(cell) for cell in cells if cell is not None}


def _island(scene: Scene, segment: Segment, fragments: set[Segment]) -> Iterator[Doubt]:
    """Doubt an island. Only its longest segment does so, which lists each island once."""
    island = island_of(scene.graph, segment)
    if island is None or not fragments.isdisjoint(island):
        return
    longest = max(island, key=lambda part: (len(part), part.cells))
    if segment is longest:
        line = scene.graph.skeleton.centres(segment.cells)
        yield Doubt(
            "island",
            "remove it",
            line,
            partial(recolour, scene, island, BACKGROUND),
            segments=island,
        )

"""The vessels behind CRAE and CRVE, and the profile of the one that is selected."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from qtpy.QtWidgets import QTreeWidgetItem, QVBoxLayout, QWidget

from napari_retina.gui.measure.landmarks import decide
from napari_retina.gui.measure.overlay import MeasureOverlay
from napari_retina.gui.measure.profile_plot import ProfilePlot
from napari_retina.gui.workspace import widgets
from napari_retina.measures import display
from napari_retina.measures.trunk_widths import PlacedEdges, Trunk


class TrunkView(QWidget):
    def __init__(self, overlay: MeasureOverlay) -> None:
        super().__init__()
        self.overlay, self.measurer, self.workspace = overlay, overlay.measurer, overlay.workspace
        self.selected: Trunk | None = None
        self.table = widgets.table("", "Arteries", "Veins")
        self.table.setMaximumHeight(widgets.UNLIMITED)
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectItems)
        self.table.setToolTip("Click a width to see the vessel and its profile.")
        self.table.itemClicked.connect(self._select)
        self.plot = ProfilePlot()
        self.plot.edges_moved.connect(self._place_edges)
        self.read_again = widgets.reporting_button(
            self.workspace,
            "Reset",
            self._forget_edges,
            "Read this width from the photograph again or, if none is selected, those not listed.",
        )
        self.details = widgets.row(self.plot, self.read_again)
        self.read_again.setFixedWidth(self.read_again.sizeHint().width())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.table)
        layout.addWidget(self.details)
        self.details.hide()
        self.measurer.measured.connect(self._refresh)

    def _refresh(self) -> None:
        result = self.measurer.result
        widgets.fill_table(self.table, display.trunk_rows(result) if result else [])
        # Each measurement has new trunks, so the selected one is found again by where it lies.
        earlier = self.selected
        trunks = [trunk for found in result.trunks.values() for trunk in found] if result else []
        same = (trunk for trunk in trunks if earlier and _runs_through(trunk, earlier))
        self._show(next(same, None))

    def _select(self, item: QTreeWidgetItem, column: int) -> None:
        with self.workspace.reporting():
            result, row = self.measurer.require_result(), self.table.indexOfTopLevelItem(item)
            trunks = result.trunks["vein" if column == 2 else "artery"]
            if row < len(trunks):
                self._show(trunks[row])
                self.overlay.look_at(np.array([trunks[row].profile.centre]))

    def _show(self, trunk: Trunk | None) -> None:
        self.selected = trunk
        # A vessel that was narrowed may have dropped out of the list, and must still be reset.
        has_unlisted = bool(self._unlisted_edges())
        self.details.setVisible(trunk is not None or has_unlisted)
        self.read_again.setEnabled(trunk.is_placed if trunk else has_unlisted)
        self.plot.show_profile(trunk.profile if trunk else None)
        if trunk and self.measurer.result:
            self.overlay.highlight(display.trunk_edges(trunk))
            for column, trunks in enumerate(self.measurer.result.trunks.values(), 1):
                if trunk in trunks:
                    self.table.setCurrentItem(self.table.topLevelItem(trunks.index(trunk)), column)

    def _place_edges(self, first: float, second: float) -> None:
        assert self.selected is not None
        profile = self.selected.profile
        points = np.add(profile.centre, np.outer([first, second], profile.normal))
        with self.workspace.reporting():
            placed = tuple(points.round(2).ravel().tolist())
            decide(self.workspace, placed_edges=(*self._edges_of_other_trunks(), placed))
            self.workspace.say("The width is now yours. Reset reads it from the photograph again.")

    def _forget_edges(self) -> None:
        decide(self.workspace, placed_edges=self._edges_of_other_trunks())

    def _edges_of_other_trunks(self) -> tuple[PlacedEdges, ...]:
        placed = self.workspace.require_document().decisions.placed_edges
        own = _edges_of([self.selected], placed) if self.selected else self._unlisted_edges()
        return tuple(edges for edges in placed if edges not in own)

    def _unlisted_edges(self) -> set[PlacedEdges]:
        document, result = self.workspace.current, self.measurer.result
        if document is None or result is None:
            return set()
        placed = document.decisions.placed_edges
        return set(placed) - _edges_of(chain(*result.trunks.values()), placed)


def _edges_of(trunks: Iterable[Trunk], placed: Sequence[PlacedEdges]) -> set[PlacedEdges]:
    """Find the placed edges that give these trunks their widths."""
    return {
        min(placed, key=lambda edges: math.dist(_middle(edges), trunk.profile.centre))
        for trunk in trunks
        if trunk.is_placed and placed
    }


def _middle(edges: PlacedEdges) -> np.ndarray:
    return np.reshape(edges, (2, 2)).mean(axis=0)


def _runs_through(trunk: Trunk, other: Trunk) -> bool:
    distances = np.linalg.norm(display.trunk_points(trunk) - other.profile.centre, axis=1)
    return bool(distances.min() < 1)

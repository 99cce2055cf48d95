"""A layer of coloured straight lines over the photograph."""

from collections.abc import Sequence

import numpy as np
from napari.layers import Vectors
from napari.utils.colormaps.standardize_color import transform_color

from napari_retina.gui.workspace.workspace import Workspace

# This is a colour, and (n, 2, 2) lines in it: their two ends, and the row and column of each.
ColouredLines = tuple[str, np.ndarray]


def draw_lines(
    workspace: Workspace, name: str, lines: Sequence[ColouredLines] = (), width: float = 1
) -> None:
    """Replace what the current photograph's layer of this name shows. `width` is in its pixels."""
    document, canvas = workspace.current, workspace.canvas
    if document is None:
        return
    if canvas.viewer.dims.ndisplay == 3:  # There, napari cannot draw an empty one.
        for other in workspace.documents:
            canvas.remove_derived(other, name)
        return
    layer = document.layers.derived.get(name)
    if not lines:
        if layer is not None and len(layer.data):
            layer.data = np.empty((0, 2, 2))
        return
    ends = np.vstack([part for _, part in lines])
    colours = transform_color([colour for colour, _ in lines])
    colours = np.repeat(colours, [len(part) for _, part in lines], axis=0)
    # A line beyond the photograph would make napari zoom out.
    shown = ((ends >= 0) & (ends < document.labels.shape)).all(axis=(1, 2))
    ends[:, 1] -= ends[:, 0]  # A vector is its start and its span.
    if layer is None:
        placement = document.layers.placement()
        layer = Vectors(ndim=2, name=name, vector_style="line", opacity=1, **placement)
        canvas.show_derived(document, layer, "above labels")
    layer.data = ends[shown]
    layer.edge_width = width
    if shown.any():
        layer.edge_color = colours[shown]

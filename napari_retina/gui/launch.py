"""Starting napari with our panel."""

from pathlib import Path

import napari

from napari_retina.gui.app import app_for
from napari_retina.gui.workspace.canvas import MAIN_PANEL, PLUGIN


def launch(path: Path | None, project: Path | None) -> None:
    viewer = napari.Viewer(title=PLUGIN)
    viewer.window.add_plugin_dock_widget(PLUGIN, MAIN_PANEL)
    if path is None:
        viewer.open_sample(PLUGIN, "fundus")
    elif path.is_dir():
        app_for(viewer).study.walker.open(path, project)
    else:
        app_for(viewer).opener.open_file(path)
    napari.run()

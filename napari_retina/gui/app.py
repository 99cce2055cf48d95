"""The parts that serve one viewer, made once and shared by every panel opened in it."""

import inspect
from weakref import WeakKeyDictionary

from napari.components import ViewerModel

from napari_retina.gui.inspector import Inspector
from napari_retina.gui.segmenter import Segmenter
from napari_retina.gui.tools import Tools
from napari_retina.gui.workspace import Workspace


class App:
    def __init__(self, viewer: ViewerModel) -> None:
        self.workspace = Workspace(viewer)
        self.segmenter = Segmenter(self.workspace)
        self.inspector = Inspector(self.workspace, self.segmenter)
        self.tools = Tools(self.workspace)


_apps: WeakKeyDictionary[ViewerModel, App] = WeakKeyDictionary()


def app_for(viewer: ViewerModel) -> App:
    # Widgets are handed a proxy, whose layers are not the viewer's own objects.
    viewer = inspect.unwrap(viewer)
    if viewer not in _apps:
        _apps[viewer] = App(viewer)
    return _apps[viewer]

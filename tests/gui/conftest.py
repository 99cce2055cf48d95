import napari
import pytest

from tests.gui.driver import Driver


@pytest.fixture
def window(qtbot):
    """A real napari window of a small laptop's size, without our panel."""
    viewer = napari.Viewer()
    viewer.window.resize(1366, 740)
    yield Driver(viewer)
    viewer.close()


@pytest.fixture
def gui(window, photograph):
    """With the panel and a photograph."""
    window.viewer.add_image(photograph, name="eye")
    window.open_panel()
    return window

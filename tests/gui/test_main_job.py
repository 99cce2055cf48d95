import subprocess
import sys

import numpy as np
import pytest
from npe2 import PluginManifest
from npe2.manifest.utils import import_python_name
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest

import napari_retina as retina
from napari_retina.sample_data import PHOTOGRAPH
from tests.gui.driver import CONTROL

STROKE = [(320, 330), (320, 350), (320, 370)]  # across the fovea, where there are no vessels


def test_from_the_plugin_menu_to_the_exported_file(window, tmp_path):
    window.open_panel()
    window.menu("File", "Open Sample", "Fundus photograph")
    window.segment()
    predicted = retina.segment(PHOTOGRAPH)
    assert [layer.name for layer in window.viewer.layers][1].endswith("labels")
    assert np.array_equal(window.labels, predicted)

    window.key("V")
    window.drag((700, 680), (700, 730))
    window.answer_file_dialog(tmp_path / "out.png")
    window.press("Export")

    exported = np.asarray(Image.open(tmp_path / "out.png"))
    assert exported.shape == (1411, 1411, 3)
    assert (exported[700, 690:720] == (0, 0, 255)).all()
    assert not predicted[700, 690:720].any()
    assert (exported[predicted == retina.ARTERY] == (255, 0, 0)).all()


def test_buttons_and_keys_choose_what_the_brush_paints(gui):
    for choose, label in [
        (lambda: gui.key("A"), retina.ARTERY),
        (lambda: gui.press("Vein"), retina.VEIN),
        (lambda: gui.key("C"), retina.CROSSING),
        (lambda: gui.key("E"), retina.BACKGROUND),
        (lambda: gui.press("Unknown"), retina.UNKNOWN),
    ]:
        choose()
        gui.drag(*STROKE)
        assert gui.labels[STROKE[1]] == label
    gui.key("M")  # napari's "new label" would pick 5
    assert gui.document.layers.labels.selected_label == retina.UNKNOWN


def test_view_choices(gui):
    gui.segment()
    layer = gui.document.layers.labels
    QTest.keyPress(gui.canvas, Qt.Key.Key_H)
    assert layer.opacity == 0
    QTest.keyRelease(gui.canvas, Qt.Key.Key_H)
    gui.wait(lambda: layer.opacity > 0.5)

    assert tuple(layer.get_color(retina.ARTERY)) == pytest.approx((1, 0, 0.5, 1), abs=0.01)
    gui.press("Colour-blind")
    assert layer.get_color(retina.ARTERY)[1] > 0.8
    assert "artery" in layer.get_status(np.argwhere(layer.data == retina.ARTERY)[0])["value"]

    gui.press("Probabilities")
    vessel = gui.viewer.layers["vessel probability"]
    values = [vessel.get_value(point, world=True) for point in np.argwhere(layer.data)[::200]]
    assert np.mean(np.array(values) > 0.4) > 0.95
    assert gui.viewer.layers.selection.active is layer
    gui.press("Probabilities")
    assert len(gui.viewer.layers) == 2


def test_segmenting_again_asks_before_it_replaces_corrections(gui, labels):
    gui.segment()
    gui.segment()
    assert len(gui.viewer.layers) == 2
    gui.key("A")
    gui.drag(*STROKE)
    corrected = gui.labels.copy()

    gui.segment()
    gui.press("Keep mine")
    assert np.array_equal(gui.labels, corrected)
    gui.segment()
    gui.press("Replace")
    assert np.array_equal(gui.labels, labels)
    gui.app.workspace.flush()
    (kept,) = (gui.document.lookup.place.catalogue.folder / "replaced").iterdir()
    assert np.array_equal(retina.read_labels(kept), corrected)
    gui.key("Z", CONTROL)
    assert np.array_equal(gui.labels, corrected)


def test_cancel_and_a_late_result(gui, photograph):
    gui.press("Segment")
    gui.press("Cancel")
    gui.press("Segment")
    gui.viewer.add_image(photograph[::-1], name="other")
    gui.segment()  # queued behind both
    assert [layer.name for layer in gui.viewer.layers] == ["eye", "other", "other labels"]
    assert np.array_equal(gui.labels, retina.segment(photograph[::-1]))


def test_corrections_survive_deleted_layers_and_a_closed_dock(gui, photograph):
    gui.segment()
    gui.key("A")
    gui.drag(*STROKE)
    corrected = gui.labels.copy()

    gui.viewer.layers.remove("eye labels")
    gui.viewer.window.remove_dock_widget(gui.panel)
    gui.open_panel()
    gui.press("Vein")
    assert np.array_equal(gui.viewer.layers["eye labels"].data, corrected)

    gui.viewer.layers.clear()
    gui.viewer.add_image(photograph.copy(), name="renamed")
    assert np.array_equal(gui.viewer.layers["renamed labels"].data, corrected)


def test_labels_follow_a_scaled_and_moved_layer(window, photograph):
    window.viewer.add_image(photograph, scale=(2, 2), translate=(100, -50), rotate=20)
    window.open_panel()
    window.key("A")
    window.drag(*STROKE)
    assert window.labels[STROKE[1]] == retina.ARTERY


def test_mistakes_get_a_message(window, tmp_path, photograph):
    window.open_panel()
    window.press("Segment")
    assert window.message == "Open a photograph first."

    (tmp_path / "<b>.jpg").write_text("no image")
    window.answer_file_dialog(tmp_path / "<b>.jpg")
    window.press("Open file")
    window.wait(lambda: "<b>.jpg: it is not an image" in window.message)

    Image.fromarray(photograph).save(tmp_path / "eye.png")
    window.answer_file_dialog(tmp_path / "eye.png")
    window.press("Open file")
    window.wait(lambda: window.document)
    window.press("Export")
    assert "no labels yet" in window.message
    window.segment()
    window.answer_file_dialog(tmp_path / "eye")
    window.press("Export")
    assert "the photograph itself" in window.message


def test_the_panel_fits_a_small_screen(gui):
    gui.segment()
    assert gui.main.width() <= 1366
    assert gui.main.height() <= 768
    for title in ("Review", "Inspect", "Folder", "In/out", "Label"):
        gui.tab(title)
        page = gui.panel.tabs.currentWidget()
        assert not page.verticalScrollBar().isVisible()
        assert page.widget().width() <= page.viewport().width()


def test_the_panel_opens_without_torch():
    code = """
import sys, napari
viewer = napari.Viewer()
viewer.window.add_plugin_dock_widget("napari-retina", "Label vessels")
viewer.open_sample("napari-retina", "fundus")
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "command", PluginManifest.from_distribution("napari-retina").contributions.commands
)
def test_every_manifest_command_resolves(command):
    assert callable(import_python_name(command.python_name))


def test_keys_act_on_the_photograph_whose_layer_is_selected(gui, photograph):
    first = gui.document
    gui.key("A")
    gui.drag(*STROKE)
    gui.viewer.add_image(photograph[::-1], name="other")
    second = gui.document
    gui.key("V")
    gui.drag(*STROKE)
    gui.viewer.layers.selection.active = first.layers.labels
    gui.key("Z", CONTROL)
    assert (first.layers.labels.data.any(), second.layers.labels.data.any()) == (False, True)

    gui.viewer.layers.remove("eye")
    gui.wait(lambda: gui.document is second and second.layers.image.visible)
    gui.viewer.add_image(photograph[::-1], name="again")
    assert gui.app.workspace.documents == [second]
    second.layers.image.scale = (3, 3)
    assert second.layers.labels.data_to_world((10, 20)) == pytest.approx((30, 60))

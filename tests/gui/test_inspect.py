import numpy as np
import pytest
from qtpy.QtWidgets import QComboBox

import napari_retina as retina
from napari_retina.gui.inspect.page import InspectPage


def show(gui, title, **values):
    gui.tab("Inspect")
    gui.panel.findChild(QComboBox, "view").setCurrentText(title)
    for name, value in values.items():
        gui.panel.findChild(InspectPage).views[title][1][name].value = value
    gui.press("Show")
    gui.wait(lambda: not (gui.app.inspector.task.busy or gui.app.workspace.canvas.busy))


def test_each_enhancement_is_a_layer_that_is_updated(gui, photograph):
    for title, name, function, setting in [
        ("Vessel enhancement", "vessels", retina.enhance_vessels, {"contrast": 2.0}),
        ("Illumination correction", "illumination", retina.correct_illumination, {"size": 0.1}),
        ("MSRCR", "msrcr", retina.msrcr, {"scale": 2.0}),
        ("CLAHE", "clahe", retina.clahe, {"tiles": 4}),
    ]:
        show(gui, title)
        layer = gui.viewer.layers[f"enhanced: {name}"]
        assert np.array_equal(layer.data, function(photograph))
        show(gui, title, **setting)
        assert np.array_equal(layer.data, function(photograph, **setting))
        assert not np.array_equal(layer.data, function(photograph))
    assert [layer.name for layer in gui.viewer.layers if layer.visible] == ["eye", layer.name]


def test_one_key_flips_the_view_and_the_brush_keeps_working(gui):
    gui.key("A")
    gui.key("O")
    gui.wait(lambda: len(gui.viewer.layers) == 3)
    enhanced = gui.viewer.layers[1]
    for visible in (False, True):
        gui.key("O")
        assert enhanced.visible is visible
    gui.drag((300, 300))
    assert gui.labels[300, 300] == retina.ARTERY


def test_orientations_line_up_and_have_a_slider(gui, labels):
    gui.key("V")
    for learned in (False, True):
        show(gui, "Orientations", learned=learned)
        assert (gui.viewer.dims.nsteps[0], gui.viewer.dims.axis_labels[0]) == (24, "angle ×15°")
        hues = gui.viewer.layers["orientation as hue"]

        def brightness(points, hues=hues):
            return np.mean([max(hues.get_value(p, world=True)) for p in points])

        on_vessels = np.argwhere(labels[100:-100, 100:-100])[::100] + 100
        assert brightness(on_vessels) > 1.5 * brightness(on_vessels + 6)
    gui.drag((300, 300))
    assert gui.labels[300, 300] == retina.VEIN


def test_skeletons_cost_map_and_comparison(gui, labels, tmp_path):
    show(gui, "Soft skeletons")
    assert "no labels yet" in gui.message
    gui.tab("Label")
    gui.segment()
    show(gui, "Soft skeletons", from_probabilities=True, k=12)
    show(gui, "Centreline cost map")
    for name in ("artery skeleton", "vein skeleton", "vessel skeleton", "vessel centreline cost"):
        layer = gui.viewer.layers[name]
        points = [
            layer.data_to_world(p) for p in np.argwhere(layer.data > layer.data.max() / 2)[::50]
        ]
        assert np.mean(labels[tuple(np.rint(points).astype(int).T)] > 0) == pytest.approx(
            1, abs=0.1
        )

    retina.write_labels(tmp_path / "swapped.png", np.uint8([0, 2, 1, 3, 4])[labels])
    show(gui, "Compare with a reference", reference=tmp_path / "swapped.png")
    assert np.array_equal(gui.viewer.layers["mistakes"].data == 3, np.isin(labels, (1, 2)))
    assert "0.0000  av_accuracy" in gui.panel.findChild(InspectPage).scores.text()

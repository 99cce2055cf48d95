import numpy as np
from qtpy.QtCore import QPoint
from qtpy.QtTest import QTest

import napari_retina as retina
from napari_retina.gui.panel import TrainPanel
from tests.gui.driver import LEFT, PLAIN
from tests.gui.test_folder import key, open_folder
from tests.projects import own_labels, rows_of, write_photographs


def click_row(page, title, on_the_tick=False):
    rows = [page.table.topLevelItem(index) for index in range(page.table.topLevelItemCount())]
    row = next(row for row in rows if row.text(0) == title)
    box = page.table.visualItemRect(row)
    place = QPoint(box.left() + (10 if on_the_tick else 60), box.center().y())
    QTest.mouseClick(page.table.viewport(), LEFT, PLAIN, place)
    return row


def visible_labels(gui):
    layers = [layer for layer in gui.viewer.layers if layer.visible]
    return [layer.name for layer in layers if layer.name.startswith(("model", "a labels"))]


def test_models_are_compared_as_layers_and_in_a_table(window, tmp_path, photograph):
    gui = window
    photos = write_photographs(tmp_path / "photos", photograph, ["a.png", "b.png"])
    gui.open_panel()
    open_folder(gui, photos)
    key(gui, "W")
    key(gui, "PageUp")
    approved, comparer = gui.labels.copy(), gui.app.comparer
    gui.key("R")
    gui.press("Compare models")
    page = gui.main.findChild(TrainPanel).compare
    gui.wait(page.isVisible)
    for title in set(gui.app.models.titles().values()) - {"compact", "avtoponet"}:
        click_row(page, title, on_the_tick=True)

    gui.press("Show on this photograph")
    gui.wait(lambda: comparer.layers.shown)
    assert visible_labels(gui) == ["model: compact"]
    assert gui.app.hand.tool == "pan"
    click_row(page, "avtoponet")
    assert visible_labels(gui) == ["model: avtoponet"]
    theirs = gui.viewer.layers["model: avtoponet"].data
    assert np.array_equal(theirs, retina.segment(photos / "a.png", "avtoponet"))
    gui.press("Only where it differs")
    assert visible_labels(gui) == ["model: differences"]
    differences = gui.viewer.layers["model: differences"].data
    assert np.array_equal(differences, retina.mistake_map(theirs, approved))

    gui.press("Score on the done")
    gui.wait(lambda: comparer.comparison)
    overlap = retina.score(theirs, approved)["av_dice"]
    assert click_row(page, "compact").text(1) == "100.0%"
    assert click_row(page, "avtoponet").text(1) == f"{overlap:.1%}"
    assert "1 of 1 images, your labels began as those of compact" in page.notes.text()
    gui.answer_file_dialog(tmp_path / "models.csv")
    gui.press("Save table")
    rows = rows_of(tmp_path / "models.csv")
    assert [(row["model"], row["file"]) for row in rows] == [
        ("compact", "a.png"),
        ("avtoponet", "a.png"),
    ]

    gui.key("E")
    assert visible_labels(gui) == ["a labels"]
    assert "Out of date" not in page.notes.text()
    assert np.array_equal(own_labels(photos / "a.png"), approved)
    gui.drag(tuple(np.argwhere(gui.labels)[999]))
    gui.wait(lambda: "Out of date" in page.notes.text())

    click_row(page, "avtoponet")
    key(gui, "PageDown")
    gui.wait(lambda: not gui.app.workspace.canvas.busy)
    assert not [layer for layer in gui.viewer.layers if layer.name.startswith("model")]
    assert gui.document.layers.labels.visible

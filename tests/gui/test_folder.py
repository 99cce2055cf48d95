import hashlib
import threading

import numpy as np
import pytest
from PIL import ExifTags, Image
from qtpy.QtCore import Qt, QTimer
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QComboBox

import napari_retina as retina
from napari_retina.gui.study.page import FolderPage
from napari_retina.gui.workspace import live_prediction
from napari_retina.models.catalog import model_path
from tests.gui.driver import CONTROL, LEFT, PLAIN, SHIFT
from tests.projects import own_labels

SPOT = (320, 350)


@pytest.fixture
def photos(tmp_path, photograph):
    (tmp_path / "photos").mkdir()
    for name, image in zip("abc", [photograph, photograph[::-1], photograph[:, ::-1]], strict=True):
        Image.fromarray(image).save(tmp_path / f"photos/{name}.png")
    return tmp_path / "photos"


def settle(gui):
    app, study = gui.app, gui.app.study
    parts = [study.walker, study.folder.searching, study.lookahead]
    parts += [app.prediction.task, app.exchange.task]
    gui.wait(lambda: not any(part.busy for part in parts))


def open_folder(gui, path):
    gui.answer_file_dialog(path)
    gui.press("Open folder")
    settle(gui)


def key(gui, *arguments):
    gui.key(*arguments)
    settle(gui)


def click_row(gui, row):
    gui.tab("Folder")
    view = gui.panel.findChild(FolderPage).list
    QTest.mouseClick(
        view.viewport(), LEFT, PLAIN, view.visualRect(view.model().index(row)).center()
    )
    settle(gui)


def rows(gui):
    model = gui.panel.findChild(FolderPage).model
    return [model.data(model.index(row)) for row in range(model.rowCount())]


def states(gui):
    return [row.state for row in gui.app.study.folder.rows.values()]


@pytest.fixture
def walking(window, photos):
    window.open_panel()
    open_folder(window, photos)
    return window


def test_correct_mark_done_and_export(walking, photos, labels, tmp_path):
    gui, page = walking, walking.panel.findChild(FolderPage)
    assert states(gui) == ["segmented"] * 3
    assert gui.message.startswith("a.png, 1 of 3. N goes")
    assert np.array_equal(gui.labels, labels)
    gui.tab("Folder")
    QTest.keyClicks(page.grader, "R. Grader")
    QTest.keyClicks(page.note, "<i>hazy")
    gui.key("V")
    gui.drag(SPOT)
    corrected = gui.labels.copy()
    key(gui, "W")
    key(gui, "W", SHIFT)
    assert states(gui) == ["done", "ungradable", "segmented"]
    assert (gui.app.study.walker.name, len(gui.viewer.layers)) == ("c.png", 2)
    assert "<i>hazy" in rows(gui)[0]

    gui.tab("In/out")
    (tmp_path / "out").mkdir()
    gui.answer_file_dialog(tmp_path / "out")
    gui.press("Export to")
    settle(gui)
    assert np.array_equal(retina.read_labels(tmp_path / "out/rite/a.png"), corrected)
    assert not (tmp_path / "out/rite/b.png").exists()

    decisions = retina.analyse(photos / "a.png").decisions
    assert (decisions.grader, decisions.edits) == ("R. Grader", 1)
    assert decisions.active_seconds > 0
    compact = hashlib.sha256(model_path("compact").read_bytes()).hexdigest()
    assert decisions.label_source.models[0].sha256 == compact


def test_undo_never_reaches_into_another_image(walking):
    gui = walking
    gui.key("A")
    gui.drag(SPOT)
    first = gui.labels.copy()
    key(gui, "PageDown")
    second = gui.labels.copy()
    gui.key("Z", CONTROL)
    assert np.array_equal(gui.labels, second)
    gui.drag(SPOT)
    assert gui.labels[SPOT] == retina.ARTERY  # the brush is still in hand
    gui.key("Z", CONTROL)
    key(gui, "PageUp")
    gui.key("Z", CONTROL | SHIFT)
    assert np.array_equal(gui.labels, first)
    assert states(gui) == ["in progress", "segmented", "segmented"]


def test_reopen_reset_filter_and_sort(walking, labels):
    gui = walking
    gui.key("V")
    gui.drag(SPOT)
    key(gui, "W")
    click_row(gui, 0)
    gui.press("Reopen")
    assert states(gui)[0] == "in progress"
    gui.press("Reset")
    assert (states(gui)[0], np.array_equal(gui.labels, labels)) == ("segmented", True)
    gui.key("Z", CONTROL)
    gui.wait(lambda: states(gui)[0] == "in progress")

    QTest.keyClick(gui.panel.findChild(QComboBox, "sort"), Qt.Key.Key_Down)
    doubts = [gui.app.study.folder.rows[name].doubt for name in gui.app.study.folder.order]
    assert doubts == sorted(doubts, reverse=True)
    for _ in range(3):
        QTest.keyClick(gui.panel.findChild(QComboBox, "filter"), Qt.Key.Key_Down)
    assert sorted(row[:5] for row in rows(gui)) == ["b.png", "c.png"]


def test_a_late_result_lands_on_its_own_image_and_never_on_corrections(window, photos, monkeypatch):
    window.open_panel()
    go = threading.Event()
    monkeypatch.setattr(live_prediction, "load_models", lambda _: go.wait(60))
    window.app.study.walker.open(photos)
    window.wait(lambda: window.app.prediction.task.busy)
    window.key("PageDown")
    window.wait(lambda: window.app.study.walker.name == "b.png")
    window.key("A")
    window.drag(SPOT)
    painted = window.labels.copy()
    go.set()
    settle(window)
    assert np.array_equal(window.labels, painted)
    key(window, "PageUp")
    assert np.array_equal(window.labels, retina.segment(photos / "a.png"))


def test_missing_and_bad_photographs(walking, photos):
    gui = walking
    click_row(gui, 1)
    key(gui, "W")
    (photos / "b.png").unlink()
    (photos / "c.png").write_text("no image")
    open_folder(gui, photos)
    assert "missing" in rows(gui)[1]
    for name, cause in [("b.png", "missing; its labels are kept"), ("c.png", "not an image")]:
        key(gui, "PageDown")
        assert gui.app.study.walker.name == name
        assert cause in gui.message
        assert len(gui.viewer.layers) == 0
    gui.press("Ungradable")
    assert states(gui) == ["segmented", "done", "ungradable"]
    gui.app.workspace.flush()
    assert retina.analyse(photos / "c.png").row["status"] == "ungradable"


def test_import_and_a_second_reader(walking, tmp_path, labels):
    gui, theirs = walking, labels.copy()
    theirs[:320] = np.uint8([0, 2, 1, 3, 4])[labels[:320]]
    retina.write_labels(tmp_path / "theirs/a.png", theirs, "rrwnet")
    gui.tab("In/out")
    gui.answer_file_dialog(tmp_path / "theirs")
    gui.press("Compare with")
    gui.wait(lambda: "disagreements" in gui.viewer.layers)
    assert "agreement 0." in rows(gui)[0]
    before = np.count_nonzero(gui.viewer.layers["disagreements"].data)
    assert before == np.count_nonzero(theirs != labels)
    gui.key("N")
    assert "Second reader: take their type" in gui.message
    gui.key("Y")
    gui.wait(lambda: np.count_nonzero(gui.viewer.layers["disagreements"].data) < before)

    gui.answer_file_dialog(tmp_path / "theirs/a.png")
    gui.press("Import one")
    assert np.array_equal(gui.labels, theirs)
    (tmp_path / "theirs/a.png").rename(tmp_path / "theirs/b_gt.png")
    gui.answer_file_dialog(tmp_path / "theirs")
    gui.press("Import a folder")
    settle(gui)
    click_row(gui, 1)
    assert np.array_equal(gui.labels, theirs)


def test_a_failed_save_shows_and_holds_up_closing(walking, photos, tmp_path):
    gui = walking
    (photos / "retina-project/labels").write_text("a file, where a folder should be")
    gui.key("A")
    gui.drag(SPOT)
    gui.wait(gui.panel.not_saved.isVisible)

    QTimer.singleShot(
        500, lambda: QTest.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape)
    )
    assert not gui.main.close()

    (photos / "retina-project/labels").unlink()
    gui.wait(lambda: not gui.panel.not_saved.isVisible())
    assert own_labels(photos / "a.png")[SPOT] == retina.ARTERY


def test_a_rotated_photograph_opened_by_napari_is_turned_upright(window, tmp_path, photograph):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(photograph)).save(tmp_path / "a.png", exif=tags)
    window.open_panel()
    (layer,) = window.viewer.open(tmp_path / "a.png", plugin="napari")
    assert np.array_equal(layer.data, photograph)
    assert window.labels.shape == photograph.shape[:2]


def test_a_smaller_photograph_fills_the_view_after_a_larger_one(window, photos, photograph):
    def assert_fills_the_view():
        shape = window.labels.shape
        canvas = window.app.workspace.canvas
        corners = canvas.on_screen(window.document, np.array([(0, 0), shape]) - 0.5)
        assert corners[0] == pytest.approx(-corners[1], abs=0.01)
        assert corners.max() == pytest.approx(0.95, abs=0.01)

    Image.fromarray(photograph[::2, ::2]).save(photos / "b.png")
    Image.fromarray(photograph[::3, ::3]).save(photos.parent / "single.png")
    window.open_panel()
    open_folder(window, photos)
    key(window, "O")
    key(window, "S")
    window.wait(lambda: window.app.live.scene and len(window.viewer.layers) >= 3)
    window.hover(SPOT)
    window.wait(lambda: len(window.viewer.layers) == 4)
    key(window, "PageDown")
    assert_fills_the_view()
    window.wait(lambda: not window.app.workspace.canvas.busy)
    window.viewer.reset_view()
    assert_fills_the_view()

    window.answer_file_dialog(photos.parent / "single.png")
    window.press("Open file")
    window.wait(lambda: window.document.layers.image.name == "single")
    assert_fills_the_view()

"""The Study dock, by mouse and keys."""

import numpy as np
import openpyxl
import pytest
from qtpy.QtCore import QPoint, Qt, QTimer
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QAbstractButton, QApplication, QDockWidget, QLineEdit

import napari_retina as retina
from napari_retina.io.images import write_png
from napari_retina.progress import ignore_progress
from napari_retina.project.scale import use_sizes
from tests.gui.driver import CONTROL, LEFT, PLAIN, SHIFT
from tests.gui.test_folder import SPOT, key, open_folder, settle
from tests.projects import correct, own_labels, rows_of, swapped, variant
from tests.studies import PATTERN

FIRST, SECOND, DARK = "007/v1/OS_1.png", "007/v2/OS_1.png", "008/v1/OD_1.png"


@pytest.fixture
def photos(tmp_path, photograph, labels):
    folder = tmp_path / "photos"
    write_png(folder / FIRST, photograph)
    write_png(folder / SECOND, variant(photograph, 1))
    write_png(folder / DARK, photograph // 12)
    use_sizes(retina.open_project(folder), {FIRST.lower(): 14, SECOND.lower(): 28}, ignore_progress)
    correct(folder / SECOND, swapped(labels))
    return folder


@pytest.fixture
def dock(window, photos):
    window.open_panel()
    open_folder(window, photos)
    window.tab("Folder")
    window.press("Study table")
    rest(window)
    return window.app.study.panel


def rest(gui):
    dock = gui.app.study.panel
    parts = [dock.live, dock.marker.task, dock.names.task, dock.graders.task, dock.exports.task]
    settle(gui)
    gui.wait(lambda: not any(part.busy for part in parts))


def press(gui, title):
    buttons = gui.app.study.panel.findChildren(QAbstractButton)
    QTest.mouseClick(next(b for b in buttons if b.isVisible() and b.text().startswith(title)), LEFT)
    rest(gui)


def click_row(gui, view, row, modifier=PLAIN):
    place = view.visualRect(view.cells.index(row, 0)).center()
    QTest.mouseClick(view.viewport(), LEFT, modifier, place)
    rest(gui)


def column(view, name):
    return [view.cells.value(row, name) for row in range(view.cells.rowCount())]


def test_the_table_leads_to_photographs_and_follows_what_is_decided(window, dock, photos, tmp_path):
    gui, page, walker = window, dock.photographs, window.app.study.walker
    view = page.view
    assert column(view, "status") == ["ok", "ok", "rejected"]
    predicted, corrected, _ = column(view, "avr")
    assert predicted != corrected == retina.analyse(photos / SECOND).row["avr"]

    gui.tab("Patients")
    QTest.keyClicks(dock.names.pattern, PATTERN)
    assert column(dock.names.view, "patient") == ["007", "007", "008"]
    assert not (photos / "retina-project/names.json").exists()
    press(gui, "Use this pattern")
    gui.tab("Eyes and visits")
    assert column(dock.eyes.view, "crae_exceeds_retest") == ["", "yes", ""]
    click_row(gui, dock.eyes.view, 1)
    press(gui, "Side by side")
    two = dock.eyes.window_of_two
    gui.wait(lambda: not two.task.busy)
    assert [choice.currentData() for choice in two.choices] == [FIRST, SECOND]
    assert two.changes.topLevelItem(1).text(4).startswith("more than the retest error")
    assert not any(picture.image.isNull() for picture in two.pictures)
    two.close()

    gui.tab("Photographs")
    press(gui, "Check these first")
    assert view.cells.columns[3:5] == ["avr", "check"]
    assert gui.app.study.folder.order == column(view, "file")
    assert walker.name == column(view, "file")[0] != FIRST
    limit = page.filters.low if corrected > predicted else page.filters.high
    QTest.keyClicks(limit, f"{(corrected + predicted) / 2:.4f}")
    assert column(view, "file") == [SECOND]
    limit.selectAll()
    QTest.keyClick(limit, Qt.Key.Key_Backspace)
    for name in (FIRST, SECOND):
        x, y = page.plot.places()[column(view, "file").index(name)]
        QTest.mouseClick(page.plot, LEFT, PLAIN, QPoint(int(x), int(y)))
        rest(gui)
        assert walker.name == name
    gui.press("Reset")
    rest(gui)
    assert np.nanmax(column(view, "avr")) == pytest.approx(predicted, abs=0.005)
    assert "corrected" not in column(view, "labels")

    key(gui, "W", SHIFT)
    QTest.keyClicks(gui.panel.reason.line, "lashes\r")
    rest(gui)
    assert "lashes" in column(view, "reasons")

    def give_a_reason():
        line = QApplication.activeModalWidget().findChild(QLineEdit)
        QTest.keyClicks(line, "=cataract\r")

    click_row(gui, view, column(view, "file").index(FIRST))
    click_row(gui, view, column(view, "file").index(DARK), CONTROL)
    QTimer.singleShot(300, give_a_reason)
    next(action for action in page.menu.actions() if "Ungradable" in action.text()).trigger()
    rest(gui)
    assert column(view, "state") == ["ungradable"] * 3
    gui.answer_file_dialog(tmp_path / "study")
    press(gui, "Export table")
    headings, *rows = openpyxl.load_workbook(tmp_path / "study.xlsx")["Photographs"].values
    assert [row[headings.index("reasons")] for row in rows] == ["=cataract", "lashes", "=cataract"]

    dock.parent().destroyOnClose()
    docks = {one.windowTitle(): one for one in gui.main.findChildren(QDockWidget)}
    assert docks["layer list"].isVisible()
    gui.press("Study table")
    assert view.isVisible()


def test_a_second_grader_is_blind_and_is_then_compared(window, dock, photos, labels, tmp_path):
    gui, page, settings = window, dock.graders, window.app.workspace.settings
    settings.grader = "Ada"
    assert gui.app.study.walker.name == SECOND
    gui.tab("Second grader")
    QTest.keyClicks(page.name, "Bo")
    press(gui, "Add a second")
    press(gui, "Let them grade")
    assert settings.grader == "Bo"
    assert gui.main.windowTitle().endswith("second grader: Bo")
    assert set(dock.live.table["labels"]) == {"predicted", ""}
    key(gui, "PageDown")
    assert gui.app.study.walker.name == SECOND
    assert np.mean(gui.labels == labels) > 0.999
    gui.key("V")
    gui.drag(SPOT)
    key(gui, "W")

    press(gui, "Back to the first")
    assert settings.grader == "Ada"
    assert "Bo" not in gui.main.windowTitle()
    assert np.array_equal(own_labels(photos / SECOND), swapped(labels))
    press(gui, "Compare")
    (pair,) = page.agreement.pairs.itertuples()
    assert pair.avr_second != pair.avr_first == retina.analyse(photos / SECOND).row["avr"]
    assert pair.av_accuracy < 0.01
    gui.answer_file_dialog(tmp_path / "agreement.csv")
    press(gui, "Export agreement")
    bias = float(rows_of(tmp_path / "agreement.csv")[0]["bias"])
    assert bias == pytest.approx(pair.avr_second - pair.avr_first, 1e-4)
    gui.answer_file_dialog(tmp_path / "study.html")
    press(gui, "Study report")
    assert "A second reading of 1 photograph" in (tmp_path / "study.html").read_text("utf-8")

"""Decisions in the real window: one history, one row, and nothing lost to another's files."""

import shutil

import numpy as np
import pytest
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QComboBox

import napari_retina as retina
from napari_retina.gui.study.page import FolderPage
from napari_retina.io.images import write_png
from napari_retina.io.table_writing import write_table
from napari_retina.project.scale import set_pixel_size
from tests.gui.driver import CONTROL, SHIFT
from tests.gui.test_folder import SPOT, click_row, key, open_folder, rows, settle, states
from tests.gui.test_measure import on_widest_artery, result
from tests.projects import (
    DISC,
    by_file,
    correct,
    decide,
    own_labels,
    set_fields,
    swapped,
    variant,
    write_photographs,
)
from tests.test_photograph_files import write_dicom
from tests.test_released_files import unpack


@pytest.fixture
def photos(tmp_path, photograph):
    photos = write_photographs(tmp_path / "photos", photograph, ["a.png", "b.png"])
    retina.open_project(photos)
    return photos


@pytest.fixture
def gui(window):
    window.open_panel()
    return window


def paint(gui, spot=SPOT):
    gui.key("P")
    gui.key("V")
    gui.drag(spot)
    return gui.labels.copy()


def go_to(gui, name):
    gui.app.study.walker.go_to(name)
    settle(gui)


def saved(gui, path):
    gui.app.workspace.require_saved()
    return retina.analyse(path)


def test_panel_command_and_python_give_the_same_row(gui, tmp_path, photograph, labels, measure):
    names = [
        *("approved", "changed", "conflict", "corrected", "damaged", "draft", "imported"),
        *("inner/nested", "missing", "new", "placed", "renamed", "ungradable"),
    ]
    photos = write_photographs(tmp_path / "photos", photograph, [f"{n}.png" for n in names])
    path = {name: photos / f"{name}.png" for name in names}
    write_dicom(photos / "dicom.dcm", variant(photograph, 99))
    (photos / "broken.png").write_text("no picture")
    correct(shutil.copy(path["draft"], tmp_path / "alone.png"), swapped(labels))
    retina.open_project(photos / "inner")
    correct(path["inner/nested"], swapped(labels))
    project = retina.open_project(photos)
    set_pixel_size(project, 20)
    for name, harm in [("conflict", "decisions"), ("damaged", "labels")]:
        correct(path[name], swapped(labels))
        (file,) = project.folder.glob(f"{harm}/{retina.analyse(path[name]).photograph.key}*")
        shutil.copy(file, file.with_stem(f"{file.stem} 2")) if name == "conflict" else file.unlink()
    for name in ("changed", "corrected", "missing", "renamed"):
        correct(path[name], swapped(labels), done=name == "renamed")
    decide(path["approved"], lambda one: one.approved(retina.predict(photograph), "Bo"))
    decide(path["imported"], lambda one: one.imported(swapped(labels), "theirs.png"))
    decide(path["ungradable"], lambda one: one.ungradable("Bo"))
    set_fields(path["placed"], disc=DISC, left_out=(("vessel", 200.0, 150.0),))
    write_png(path["changed"], photograph[::-1].copy())
    path["missing"].unlink()
    path["renamed"].rename(photos / "was renamed.png")
    shutil.copy(path["corrected"], photos / "copy.png")

    def as_table(rows):
        write_table(tmp_path / "rows.csv", list(rows[0]), rows)
        return by_file(tmp_path / "rows.csv")

    def forget_results():
        for cache in photos.rglob("cache"):
            shutil.rmtree(cache)

    command = measure(photos).rows
    assert {name: row["labels"] or row["status"] for name, row in command.items()} == {
        **dict.fromkeys(["broken.png", "changed.png", "conflict.png"], "failed"),
        **dict.fromkeys(["damaged.png", "missing.png"], "failed"),
        **dict.fromkeys(["copy.png", "corrected.png", "draft.png"], "corrected"),
        **dict.fromkeys(["inner/nested.png", "was renamed.png"], "corrected"),
        **dict.fromkeys(["dicom.dcm", "new.png", "placed.png"], "predicted"),
        **{f"{kind}.png": kind for kind in ("approved", "imported", "ungradable")},
    }
    forget_results()
    python = [retina.analyse(photos / name).row | {"file": name} for name in command]
    own = {name: {column: row[column] for column in python[0]} for name, row in command.items()}
    assert as_table(python) == own

    forget_results()
    open_folder(gui, photos)
    assert list(gui.app.study.folder.rows) == sorted(command)
    gui.tab("Measure")
    for name, row in command.items():
        go_to(gui, name)
        if gui.document is None:
            assert gui.message == f"{name}: {row['reasons']}"
            continue
        gui.wait(lambda: not gui.app.measuring.measurer.task.busy)
        headline = gui.panel.measure_page.headline.text()
        expected = f"AVR {float(row['avr']):.3f}" if row["avr"] else row["reasons"]
        assert expected in headline or row["status"] == "ungradable"
        assert as_table([gui.document.analysis.row | {"file": name}]) == {name: own[name]}
    gui.answer_file_dialog(tmp_path / "panel.csv")
    gui.press("Table")
    gui.wait(lambda: "panel.csv" in gui.message)
    assert by_file(tmp_path / "panel.csv") == command


def test_one_history_holds_every_decision_and_survives_leaving(gui, photos):
    open_folder(gui, photos)
    history = []

    def snapshot():
        effort = {"edits", "active_seconds"}
        return gui.document.decisions.model_dump(exclude=effort), gui.labels.tobytes()

    def step(action):
        history.append(snapshot())
        action()
        assert snapshot() != history[-1]

    def mark_done():
        key(gui, "W")
        key(gui, "PageUp")

    step(lambda: paint(gui))
    step(mark_done)
    gui.key("G")
    row, col = result(gui).landmarks.disc.centre
    step(lambda: gui.drag((row, col), (row + 5, col + 5), (row + 8, col + 9)))
    assert states(gui)[0] == "in progress"
    step(mark_done)
    step(lambda: gui.drag(on_widest_artery(gui)))
    assert states(gui)[0] == "in progress"
    gui.tab("Folder")
    step(lambda: QTest.keyClicks(gui.panel.findChild(FolderPage).note, "hazy\r"))
    gui.key("N")
    step(lambda: gui.key("X"))
    step(lambda: gui.press("Reset"))
    history.append(snapshot())

    key(gui, "PageDown")
    gui.key("Z", CONTROL)
    assert gui.message == "Nothing to undo."
    key(gui, "PageUp")
    for expected in reversed(history[:-1]):
        gui.key("Z", CONTROL)
        assert snapshot() == expected
    assert saved(gui, photos / "a.png").row["labels"] == "predicted"
    assert gui.panel.findChild(FolderPage).note.text() == ""
    for expected in history[1:]:
        gui.key("Z", CONTROL | SHIFT)
        assert snapshot() == expected


def test_a_slow_stroke_is_one_step(gui, photos, labels):
    open_folder(gui, photos)
    first = paint(gui, (340, 350))
    gui.drag(*[(320, col) for col in range(330, 380, 3)])  # The workspace syncs twice meanwhile.
    gui.key("Z", CONTROL)
    assert np.array_equal(gui.labels, first)


@pytest.mark.parametrize("is_edited", [False, True])
def test_corrections_that_arrive_late_are_never_lost(gui, tmp_path, is_edited):
    expected = unpack(2, tmp_path)["photographs"]["corrected.jpg"]["labels"]
    path = tmp_path / "photos/corrected.jpg"
    file = tmp_path / "photos/retina-project/corrections/corrected.jpg.png"
    late = file.read_bytes()
    file.unlink()
    open_folder(gui, tmp_path / "photos")
    go_to(gui, "corrected.jpg")
    assert "may still be on its way" in gui.panel.versions.text.text()
    mine = paint(gui, (180, 180)) if is_edited else None
    file.write_bytes(late)
    key(gui, "PageDown")
    assert file.read_bytes() == late
    if is_edited:
        gui.wait(lambda: "Both are kept" in gui.message)
        assert "2 versions" in saved(gui, path).row["reasons"]
        key(gui, "PageUp")
        assert np.array_equal(gui.labels, mine)
        gui.press("Show the other")
        gui.press("Keep these")
        gui.app.workspace.require_saved()
        (set_aside,) = sorted(file.parents[1].glob("replaced/corrected.jpg.*"))[1:]
        assert np.array_equal(retina.read_labels(set_aside), mine)
    assert np.bincount(saved(gui, path).labels.ravel(), minlength=5).tolist() == expected


def test_work_from_another_machine_is_shown_or_kept_beside_ours(gui, photos, tmp_path, labels):
    def sync_from_another_machine(their_labels):
        gui.app.workspace.require_saved()
        other = shutil.copytree(photos, tmp_path / "other", dirs_exist_ok=True)
        correct(other / "a.png", their_labels)
        return lambda: [
            shutil.copytree(other / part, photos / part, dirs_exist_ok=True)
            for part in ("retina-project/labels", "retina-project/decisions")
        ]

    open_folder(gui, photos)
    sync_from_another_machine(swapped(labels))()
    gui.wait(lambda: "has arrived" in gui.message)
    assert np.array_equal(gui.labels, swapped(labels))

    sync_from_another_machine(labels[::-1].copy())()
    gui.document.apply(retina.Edit(np.array([5]), np.array([5]), np.uint8([1])))
    mine = gui.labels.copy()
    gui.wait(lambda: "Both are kept" in gui.message)
    assert "2 versions" in gui.panel.versions.text.text()
    gui.key("W")
    assert "First say which" in gui.message
    versions = [gui.labels.tobytes()]
    gui.press("Show the other")
    assert {*versions, gui.labels.tobytes()} == {mine.tobytes(), labels[::-1].tobytes()}
    gui.press("Keep these")
    assert np.array_equal(saved(gui, photos / "a.png").labels, gui.labels)
    assert not gui.panel.versions.isVisible()


def test_an_empty_labels_file_offers_a_way_out(gui, photos, labels):
    correct(photos / "a.png", swapped(labels), done=True)
    set_fields(photos / "a.png", note="kept")
    (file,) = photos.glob("retina-project/labels/*")
    file.write_bytes(b"")
    open_folder(gui, photos)
    click_row(gui, 0)
    assert "damaged" in rows(gui)[0]
    gui.press("Keep these")
    analysis = saved(gui, photos / "a.png")
    assert (analysis.row["labels"], analysis.decisions.note) == ("predicted", "kept")
    assert states(gui)[0] == "segmented"


def test_a_replaced_photograph_starts_afresh_unless_told(gui, photos, photograph):
    open_folder(gui, photos)
    corrected, mirrored = paint(gui), photograph[:, ::-1].copy()
    gui.document.decide(lambda annotation: annotation.deciding(disc=DISC))
    write_png(photos / "a.png", mirrored)
    click_row(gui, 0)
    assert "has changed" in gui.panel.versions.text.text()
    assert np.array_equal(gui.labels, retina.segment(mirrored))
    gui.press("Use the earlier")
    assert np.array_equal(gui.labels, corrected)
    gui.key("Z", CONTROL)
    assert "has changed" in saved(gui, photos / "a.png").row["reasons"]
    gui.press("Keep these")
    fresh = retina.measure(mirrored, gui.labels).values["avr"]
    assert saved(gui, photos / "a.png").row["avr"] == fresh


def test_the_list_follows_a_swap_of_names(gui, photos, labels):
    correct(photos / "a.png", swapped(labels))
    (photos / "a.png").rename(photos / "c.png")
    (photos / "b.png").rename(photos / "a.png")
    open_folder(gui, photos)
    settle(gui)
    assert dict(zip(gui.app.study.folder.rows, states(gui), strict=True)) == {
        "a.png": "segmented",
        "c.png": "in progress",
    }
    assert not gui.panel.versions.isVisible()
    key(gui, "PageDown")
    assert np.array_equal(gui.labels, swapped(labels))


@pytest.mark.parametrize("how", ["file", "drop"])
def test_a_projects_photograph_opens_in_its_project(gui, photos, labels, how):
    correct(photos / "b.png", swapped(labels))
    if how == "file":
        gui.answer_file_dialog(photos / "b.png")
        gui.press("Open file")
    else:
        gui.viewer.open(photos / "b.png", plugin="napari")
    gui.wait(lambda: gui.app.study.walker.name == "b.png")
    settle(gui)
    assert np.array_equal(gui.labels, swapped(labels))
    corrected = paint(gui)
    key(gui, "W")
    row = saved(gui, photos / "b.png").row
    assert (gui.app.study.walker.name, row["decisions_from"]) == ("a.png", "project")
    assert np.array_equal(own_labels(photos / "b.png"), corrected)
    assert len(gui.app.workspace.documents) == 1


def test_a_windows_own_model_is_named_and_leaves_the_project_alone(gui, photos, measure):
    before = measure(photos).rows
    open_folder(gui, photos)
    QTest.keyClick(gui.panel.findChild(QComboBox, "model"), Qt.Key.Key_Down)
    settle(gui)
    assert np.array_equal(gui.labels, retina.segment(photos / "a.png", "avtoponet"))
    key(gui, "W")
    gui.app.workspace.require_saved()
    after = measure(photos).rows
    assert after["a.png"]["labels_from"].startswith("avtoponet")
    assert after["b.png"] == before["b.png"]


def test_a_typed_size_lands_on_the_photograph_it_was_typed_for(gui, photograph):
    first, second = variant(photograph, 1), variant(photograph, 2)
    for pixels in (second, first):
        gui.viewer.add_image(pixels)
        gui.segment()
    gui.key("G")
    result(gui)
    QTest.keyClicks(gui.panel.measure_page.pixel_size, "18")
    QTest.keyClick(gui.panel.photographs, Qt.Key.Key_Up)
    gui.key("G")
    assert result(gui).pixel_size_um is None
    sizes = [saved(gui, pixels).row["pixel_size_um"] for pixels in (first, second)]
    assert sizes == [18, None]


def test_a_very_long_name_is_saved_and_reset(gui, tmp_path, photograph):
    name = "é" * 124 + ".png"
    photos = write_photographs(tmp_path / "long", photograph, [name])
    open_folder(gui, photos)
    corrected = paint(gui)
    gui.tab("Folder")
    gui.press("Reset")
    assert saved(gui, photos / name).row["labels"] == "predicted"
    (kept,) = photos.glob("retina-project/replaced/*")
    assert np.array_equal(retina.read_labels(kept), corrected)


def test_exported_labels_beside_the_photograph_are_not_listed(gui, photos):
    open_folder(gui, photos)
    gui.answer_file_dialog(photos / "a_labels.png")
    gui.press("Export labels")
    assert (photos / "a_labels.png").exists()
    open_folder(gui, photos)
    assert list(gui.app.study.folder.rows) == ["a.png", "b.png"]


def test_a_draft_gives_way_when_its_folder_is_opened(gui, tmp_path, photograph):
    photos = write_photographs(tmp_path / "new", photograph, ["a.png", "b.png"])
    gui.app.opener.open_file(photos / "a.png")
    gui.wait(lambda: gui.document)
    painted = paint(gui)
    open_folder(gui, photos)
    assert [document.lookup.place.name for document in gui.app.workspace.documents] == ["a.png"]
    assert np.array_equal(gui.labels, painted)

    (photos / "b.png").rename(photos / "c.png")
    key(gui, "PageDown")
    gui.key("W", SHIFT)
    assert "open the folder again" in gui.message


def test_a_second_graders_rescue_leaves_the_folder_to_the_first(gui, photos, tmp_path):
    first = retina.open_project(photos)
    gui.app.study.walker.open(photos, tmp_path / "second")
    settle(gui)
    (tmp_path / "second/labels").write_text("a file, where a folder should be")
    painted = paint(gui)
    gui.wait(gui.panel.not_saved.isVisible)
    (tmp_path / "rescue").mkdir()
    gui.app.workspace.autosaver.retry = lambda: None
    (tmp_path / "second/labels").unlink()
    gui.answer_file_dialog(tmp_path / "rescue")
    gui.press("Save elsewhere")
    assert retina.open_project(photos) == first
    rescued = retina.open_project(tmp_path / "rescue/retina-project")
    assert gui.app.workspace.project == rescued
    assert np.array_equal(own_labels(photos / "a.png", rescued), painted)

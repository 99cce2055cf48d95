import napari
import numpy as np
import pytest
from PIL import Image

import napari_retina as retina
from napari_retina.gui.panel import TrainPanel
from napari_retina.jobs.fine_tuning import ADVANCED
from napari_retina.models.catalog import model_path
from tests.gui.driver import Driver
from tests.gui.test_folder import key, open_folder, settle, states
from tests.projects import own_labels


@pytest.fixture
def photos(tmp_path, photograph):
    (tmp_path / "photos").mkdir()
    for index in range(6):
        turned = np.rot90(photograph[:, :: (-1) ** index], index // 2)
        Image.fromarray(turned).save(tmp_path / f"photos/{index}.png")
    return tmp_path / "photos"


def open_train_panel(gui):
    gui.menu("Plugins", "Retina", "Train")
    return gui.main.findChild(TrainPanel)


def test_correct_train_adopt_and_segment_with_the_new_model(window, photos):
    gui = window
    gui.open_panel()
    open_folder(gui, photos)
    gui.key("E")
    for _ in range(5):  # this grader calls every vessel a vein, and erases a little
        gui.document.layers.labels.data_setitem(np.nonzero(gui.labels), retina.VEIN)
        gui.drag(tuple(np.argwhere(gui.labels)[999]))
        key(gui, "W")
    gui.app.workspace.flush()
    done = [own_labels(photos / f"{index}.png") for index in range(5)]
    by_compact = gui.labels.copy()

    gui.press("Fine-tune")
    train = gui.main.findChild(TrainPanel)
    gui.wait(train.isVisible)
    for name, value in {"steps": 36, "crop": 192, "rehearsal": 0, "centrelines": 20}.items():
        train.setup.advanced[name].setValue(value)
    gui.press("Start")
    gui.wait(lambda: gui.app.trainer.result, 200)
    assert len(train.job.curves.points["validation"]) > 1
    assert "is better" in train.job.verdict.text()
    assert "that the old model found" in train.job.verdict.text()
    drafts = gui.app.trainer.job.read_recipe().data[0].drafts
    assert [draft.models for draft in drafts.values()] == [(model_path("compact"),)] * 5
    assert train.job.table.topLevelItem(0).text(0) == "4.png"
    assert "4 training and 1 validation images" in train.job.log.toPlainText()

    gui.press("Use the new model")
    settle(gui)
    assert np.array_equal(gui.labels, retina.segment(photos / "5.png", gui.app.trainer.result))
    assert not np.array_equal(gui.labels, by_compact)
    assert states(gui) == ["done"] * 5 + ["segmented"]
    for index, labels in enumerate(done):
        assert np.array_equal(own_labels(photos / f"{index}.png"), labels)

    gui.tab("Models")
    assert "Parent: compact" in train.models.card.text()
    gui.press("Go back")
    settle(gui)
    assert np.array_equal(gui.labels, by_compact)


def test_settings_reach_the_job_which_outlives_its_window(qtbot, photos, tmp_path, labels):
    retina.write_labels(tmp_path / "labels/0.png", labels)
    for name in "12345":
        (photos / f"{name}.png").unlink()
    first = Driver(napari.Viewer())
    train = open_train_panel(first)
    train.setup.source.setCurrentIndex(1)
    train.setup.folders["images"].value = photos
    train.setup.folders["labels"].value = tmp_path / "labels"
    first.press("From scratch")
    values = [0.002, 0.003, 96, 3, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1.5, 2.5, 0.2, 99999, 11]
    wanted = dict(zip(ADVANCED, values, strict=True))
    for name, value in wanted.items():
        train.setup.advanced[name].setValue(value)
    first.press("Start")
    first.wait(lambda: train.trainer.is_running)
    recipe = train.trainer.job.read_recipe()
    first.viewer.close()

    flat = recipe.model_dump()
    flat |= flat["schedule"] | flat["loss"] | flat["stages"][0] | flat["tuning"]
    assert {name: flat[name] for name in wanted} == wanted
    assert (recipe.start_from, recipe.schedule.minutes) == (None, None)

    second = Driver(napari.Viewer())
    train = open_train_panel(second)
    second.wait(lambda: "s left" in train.job.state.text())
    second.press("Stop")
    second.wait(lambda: train.trainer.result)
    assert "Too few images" in train.job.verdict.text()
    assert not train.job.adopt.isVisible()
    assert train.job.resume.isVisible()
    second.viewer.close()


def test_models_go_in_and_out_as_one_file(window, tmp_path):
    train = open_train_panel(window)
    window.tab("Models")
    window.answer_file_dialog(tmp_path / "out.safetensors")
    window.press("Export")
    assert (tmp_path / "out.safetensors").read_bytes() == model_path("compact").read_bytes()
    listed = train.models.table.topLevelItemCount()

    (tmp_path / "cut.safetensors").write_bytes(model_path("compact").read_bytes()[:-9])
    for name, said, more in [("cut", "damaged", 0), ("out", "Imported", 1)]:
        window.answer_file_dialog(tmp_path / f"{name}.safetensors")
        window.press("Import")
        assert said in train.message.line.text()
        assert train.models.table.topLevelItemCount() == listed + more

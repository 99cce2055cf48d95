"""Which files a run trains and validates on, and what happens when they change."""

import hashlib
import json

import pytest

import napari_retina as retina
from napari_retina.io.images import write_png
from napari_retina.jobs.fine_tuning import fine_tuning_recipe
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.recipe import DataSet
from napari_retina.training.loop import Run


@pytest.fixture
def make_set(tmp_path, photograph, labels):
    """Write small labelled photographs into a folder, and hold out the last by name."""

    def make(folder, files, name=None):
        root = tmp_path / folder
        for file in files:
            write_png(root / "images" / file, photograph[::4, ::4])
            retina.write_labels(root / "labels" / file, labels[::4, ::4])
        return DataSet(
            name=name or folder, images=root / "images", labels=root / "labels", validation=1
        )

    return make


def make_job(folder, *data_sets):
    recipe = fine_tuning_recipe(data_sets[0], "compact", device="cpu", scratch=True)
    job = JobFolder(folder / "job")
    job.write_recipe(recipe.model_copy(update={"data": data_sets, "tuning": None}))
    return job


def start_and_stop(job):
    """Leave a checkpoint behind, as a run that is stopped at once does."""
    run = Run(job)
    job.stop_request.touch()
    run.train()
    job.stop_request.unlink()
    assert job.checkpoint.exists()


@pytest.fixture
def stopped_job(tmp_path, make_set):
    job = make_job(tmp_path, make_set("set", ["a.png", "b.png", "c.png"]))
    start_and_stop(job)
    return job


def test_equal_file_names_in_two_sets_are_both_validated(tmp_path, make_set):
    job = make_job(
        tmp_path,
        make_set("north", ["a.png", "b.png"]),
        make_set("south", ["a.png", "b.png"]),
        make_set("west", ["a.png", "c.png"]),
    )
    assert [image.name for image in Run(job).data.validation] == [
        "north: b.png",
        "south: b.png",
        "c.png",
    ]


def test_the_sets_may_have_equal_names_too(tmp_path, make_set):
    sets = [make_set(folder, ["a.png", "b.png"], name="clinic") for folder in ("north", "south")]
    validation = Run(make_job(tmp_path, *sets)).data.validation
    assert [image.name for image in validation] == ["clinic: b.png", "clinic: b.png (2)"]


def test_a_run_records_the_checksum_of_every_data_file(tmp_path, stopped_job):
    expected = {
        str(path): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in (tmp_path / "set").glob("*/*.png")
    }
    assert len(expected) == 6
    assert json.loads((stopped_job.path / "data.json").read_bytes()) == expected


def assert_refused(job, *words):
    with pytest.raises(retina.RetinaError, match="start afresh") as refusal:
        Run(job)
    for word in (*words, job.path):
        assert str(word) in str(refusal.value)
    return str(refusal.value)


@pytest.mark.parametrize("file", ["a.png", "c.png"], ids=["training", "validation"])
def test_a_resume_is_refused_while_labels_differ(tmp_path, stopped_job, labels, file):
    path = tmp_path / "set/labels" / file
    original = path.read_bytes()
    retina.write_labels(path, labels[1::4, 1::4])
    assert "b.png" not in assert_refused(stopped_job, f"{path} has changed")
    assert_refused(stopped_job, path)  # The refusal has not replaced the record.

    path.write_bytes(original)
    Run(stopped_job)


def test_a_resume_is_refused_after_a_photograph_changed(tmp_path, stopped_job, photograph):
    path = tmp_path / "set/images/b.png"
    write_png(path, photograph[1::4, 1::4])
    assert_refused(stopped_job, f"{path} has changed")


def test_a_resume_is_refused_after_one_mask_of_a_set_changed(tmp_path, photograph, labels):
    small = labels[::4, ::4]
    write_png(tmp_path / "images/a.png", photograph[::4, ::4])
    retina.write_labels(tmp_path / "labels/a_artery.png", small & retina.ARTERY, "mask")
    retina.write_labels(tmp_path / "labels/a_vein.png", small & retina.VEIN, "mask")
    data = DataSet(name="masks", images=tmp_path / "images", labels=tmp_path / "labels")
    job = make_job(tmp_path, data)
    start_and_stop(job)
    retina.write_labels(tmp_path / "labels/a_vein.png", small, "mask")
    assert_refused(job, "a_vein.png has changed")


def test_a_resume_is_refused_after_files_were_added(tmp_path, stopped_job, make_set):
    make_set("set", ["d.png"])
    assert_refused(stopped_job, f"{tmp_path / 'set/images/d.png'} is new")


@pytest.mark.parametrize("pattern", ["images/a.png", "labels/a.png", "labels/*.png"])
def test_a_resume_is_refused_after_files_have_gone(tmp_path, stopped_job, pattern):
    paths = list((tmp_path / "set").glob(pattern))
    for path in paths:
        path.unlink()
    assert_refused(stopped_job, *[f"{path} is gone" for path in paths])


def test_a_damaged_record_is_named(stopped_job):
    (stopped_job.path / "data.json").write_text("[")
    assert_refused(stopped_job, "data.json")


def test_a_checkpoint_without_a_record_goes_on(stopped_job, make_set):
    (stopped_job.path / "data.json").unlink(missing_ok=True)
    make_set("set", ["d.png"])
    assert len(Run(stopped_job).data.examples) == 3


def test_a_run_without_a_checkpoint_takes_the_files_as_they_now_are(stopped_job, make_set):
    make_set("set", ["d.png"])
    stopped_job.checkpoint.unlink()
    start_and_stop(stopped_job)
    assert len(Run(stopped_job).data.examples) == 3

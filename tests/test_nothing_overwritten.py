"""Commands replace only what they wrote, and only once its successor is there."""

import errno
import shutil

import numpy as np
import pytest
from PIL import Image

import napari_retina as retina
from napari_retina.analysis.decisions import Annotation
from napari_retina.io import tags
from napari_retina.io.images import write_png
from tests.projects import by_file, correct, decide, swapped, variant, write_photographs


@pytest.fixture
def photos(tmp_path, photograph, labels):
    photos = write_photographs(tmp_path / "photos", photograph, ["a.png", "b.png"])
    retina.open_project(photos)
    for name in ("a.png", "b.png"):
        correct(photos / name, labels, done=True)
    return photos


@pytest.fixture
def export(cli, photos, tmp_path):
    def run(*formats):
        chosen = [part for kind in formats for part in ("--format", kind)]
        return cli("export", photos, "--out", tmp_path / "out", "--overwrite", *chosen)

    return run


def pictures(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.png")}


def test_the_last_good_export_stays_until_it_is_replaced(export, photos, tmp_path, monkeypatch):
    export("rite", "training")
    good = pictures(tmp_path / "out")
    assert len(good) == 6

    def disk_is_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(tags, "write_atomically", disk_is_full)
        assert "a.png: No space left" in export("rite", "training").err
    assert pictures(tmp_path / "out") == good

    files = {path: path.read_bytes() for path in photos.glob("retina-project/labels/*")}
    for path in files:
        path.write_bytes(b"")
    (photos / "a.png").rename(photos / "c.png")
    for _ in range(2):
        assert export("rite").status == 1
        assert pictures(tmp_path / "out") == good

    for path, content in files.items():
        path.write_bytes(content)
    for name in ("c.png", "b.png"):
        decide(photos / name, Annotation.reopened)
    assert "no image is done" in export("rite").err
    assert pictures(tmp_path / "out") == good


def test_an_export_is_kept_up_in_all_its_formats(export, photos, tmp_path, labels):
    export("rite", "masks", "training")
    decide(photos / "b.png", lambda annotation: annotation.ungradable("Ada"))
    correct(photos / "a.png", swapped(labels), done=True)
    assert export("index").status == 0
    assert {name.rpartition("/")[2] for name in pictures(tmp_path / "out")} == {"a.png"}
    for file in ("rite/a.png", "index/a.png", "masks/vein/a.png", "training/labels/a.png"):
        assert np.array_equal(retina.read_labels(tmp_path / "out" / file), swapped(labels))


def test_the_users_own_files_in_an_export_folder_stay(export, photos, tmp_path, labels):
    out = tmp_path / "out"
    retina.write_labels(out / "training/labels/b.png", swapped(labels))
    own = (out / "training/labels/b.png").read_bytes()
    (out / "manifest.csv").write_text("file,age\nb.png,61")
    assert "not from an earlier export" in export("training").err
    assert (out / "manifest.csv").read_text() == "file,age\nb.png,61"

    (out / "manifest.csv").unlink()
    assert "b.png is not from an earlier export" in export("training").err
    decide(photos / "b.png", Annotation.reopened)
    assert export("training").status == 0
    assert (out / "training/labels/b.png").read_bytes() == own
    assert by_file(out / "manifest.csv")["a.png"]["exported_as"] == "a.png"


def test_an_export_of_release_0_2_is_brought_up_to_date(export, photos, tmp_path, labels):
    out = tmp_path / "out"
    for name in ("a.png", "gone.png", "mine.png"):
        retina.write_labels(out / "rite" / name, swapped(labels))
    (out / "rite/.retina-export").touch()
    (out / "manifest.csv").write_text(
        "file,state,exported_as\na.png,done,a.png\ngone.jpg,done,gone.png\nx,done,../../photos/b.png"
    )
    assert export("rite").status == 0
    assert sorted(pictures(out)) == ["rite/a.png", "rite/b.png", "rite/mine.png"]
    assert np.array_equal(retina.read_labels(out / "rite/a.png"), labels)
    assert (photos / "b.png").exists()


@pytest.mark.parametrize("command", ["segment", "enhance"])
def test_a_photograph_that_is_no_input_is_not_overwritten(cli, photos, photograph, command):
    Image.fromarray(photograph).save(photos / "a.jpg")
    before = (photos / "a.png").read_bytes()
    result = cli(command, photos / "a.jpg", "--out", photos, "--overwrite")
    assert result.status == 1
    assert "a.png is not a file that we wrote" in result.err
    assert (photos / "a.png").read_bytes() == before


def test_segment_keeps_no_result_of_another_photograph(cli, tmp_path, photograph):
    out, mirrored = tmp_path / "out", photograph[:, ::-1].copy()
    write_png(tmp_path / "visit1/eye.png", photograph)
    write_png(tmp_path / "visit2/eye.png", mirrored)
    cli("segment", tmp_path / "visit1", "--out", out)
    first = pictures(out)
    result = cli("segment", tmp_path / "visit2", "--out", out)
    assert (result.status, pictures(out)) == (1, first)
    assert "eye.png was made from another photograph" in result.err

    # This is also how a killed run finds its earlier results.
    shutil.copy(tmp_path / "visit2/eye.png", tmp_path / "visit1/eye.png")
    assert cli("segment", tmp_path / "visit1", "--out", out, "--overwrite").status == 0
    assert np.array_equal(retina.read_labels(out / "eye.png"), retina.segment(mirrored))


def test_our_files_are_never_taken_for_photographs(cli, measure, tmp_path, photograph, labels):
    photos = tmp_path / "photos"
    (photos / "enh").mkdir(parents=True)
    Image.fromarray(variant(photograph, 1)).save(photos / "a.tif")
    cli("enhance", photos, "--out", photos / "enh")
    cli("segment", photos, "--out", photos)
    retina.write_labels(photos / "a_labels.png", labels)
    assert sorted(pictures(photos)) == ["a.png", "a_labels.png", "enh/a.png"]
    assert list(measure(photos).rows) == retina.open_project(photos).photographs() == ["a.tif"]
    assert list(measure(photos / "enh").rows) == ["a.png"]


def test_an_ungradable_image_is_withdrawn_even_if_nothing_is_done(export, photos, tmp_path):
    export("rite")
    decide(photos / "a.png", lambda annotation: annotation.ungradable("Ada"))
    decide(photos / "b.png", Annotation.reopened)
    assert "no image is done" in export("rite").err
    assert list(pictures(tmp_path / "out")) == ["rite/b.png"]

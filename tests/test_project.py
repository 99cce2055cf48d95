"""Projects through the commands and the Python API."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import napari_retina as retina
from napari_retina.project.autosave import Autosaver
from napari_retina.project.export_folder import FORMATS
from napari_retina.project.library import Library
from napari_retina.project.versions import FORMAT_VERSION
from tests.projects import own_labels, rows_of, set_fields
from tests.test_photograph_files import write_dicom

KEYS = ["=a.1.jpg", "left/b.png", "left/b.tif", "眼.dcm"]


@pytest.fixture
def every_class(labels):
    result = labels.copy()
    result[300:305, 300:360], result[310:315, 300:360] = retina.UNKNOWN, retina.CROSSING
    return result


def make_folder(folder, photograph):
    (folder / "left").mkdir(parents=True)
    for key in KEYS[:3]:
        Image.fromarray(photograph).save(folder / key)
    write_dicom(folder / KEYS[3], photograph)
    return folder


def mark(project, key, **fields):
    set_fields(project.images / key, **fields)


@pytest.fixture
def project(tmp_path, photograph, every_class, cli):
    """Each image has its own labels, and all but the last are done."""
    folder = make_folder(tmp_path / "photos", photograph)
    for index, key in enumerate(KEYS):
        retina.write_labels(tmp_path / "given" / f"{key}.png", np.roll(every_class, index))
    assert cli("import", folder, tmp_path / "given").status == 0
    project = retina.open_project(folder)
    for key in KEYS[:3]:
        mark(project, key, verdict="done")
    return project


def manifest(out):
    return rows_of(out / "manifest.csv")


@pytest.mark.parametrize("kind", ["rite", "index", "masks", "rrwnet", "training"])
def test_export_then_import_gives_back_every_pixel(cli, tmp_path, project, photograph, kind):
    assert (
        cli("export", project.images, "--out", tmp_path / "out", "--format", kind, "--all").status
        == 0
    )
    other = make_folder(tmp_path / "other", photograph)
    exported = tmp_path / "out" / ("training/labels" if kind == "training" else kind)
    assert cli("import", other, exported).status == 0
    for key in KEYS:
        ours, theirs = own_labels(project.images / key), own_labels(other / key)
        assert np.array_equal(ours, theirs)


def test_the_manifest_and_what_it_must_not_hold(cli, tmp_path, project):
    mark(project, KEYS[0], note='=HYPERLINK("x"),\nsecond line', judged_by="007")
    formats = [part for name in FORMATS for part in ("--format", name)]
    out = project.images / "out"
    assert cli("export", project.folder, "--out", out, *formats).status == 0
    rows = manifest(out)
    assert [row["exported_as"] for row in rows] == [
        "./=a.1.png",
        "left/b.png.png",
        "left/b.tif.png",
        "",
    ]
    assert [row["state"] for row in rows] == ["done"] * 3 + ["in progress"]
    assert (rows[0]["note"], rows[0]["grader"]) == ('\'=HYPERLINK("x"),\nsecond line', "007")
    assert project.photographs() == KEYS  # exported pictures are not taken for photographs

    assert "exists" in cli("export", project.folder, "--out", out).err
    assert cli("export", project.folder, "--out", out, *formats, "--all", "--overwrite").status == 0
    assert manifest(out)[3]["pixel_size_um"] == "6.5"
    for path in [*out.rglob("*"), *project.folder.rglob("*")]:
        assert path.is_dir() or b"secret" not in path.read_bytes().lower()


def test_export_never_writes_among_originals(cli, tmp_path, project):
    (project.images / "left").rename(project.images / "rite")
    assert (
        "original photographs"
        in cli("export", project.images, "--out", project.images, "--overwrite").err
    )


def test_changed_and_missing_photographs_keep_their_labels(tmp_path, project, photograph):
    Image.fromarray(photograph[::-1]).save(project.images / KEYS[0])
    (project.images / KEYS[1]).unlink()
    report = retina.export_project(project, tmp_path / "out")
    assert report.done == KEYS[1:3]
    assert "has changed since it was labelled" in report.failed[KEYS[0]]
    assert [row["photograph"] for row in manifest(tmp_path / "out")] == ["", "missing", "ok", ""]
    assert list(retina.export_project(project, tmp_path / "set", ["training"]).failed) == KEYS[:2]
    Image.fromarray(photograph).save(project.images / KEYS[0])
    assert retina.export_project(project, tmp_path / "back").done == KEYS[:3]


def test_a_project_moves_with_its_folder(tmp_path, project, every_class):
    moved = retina.open_project(shutil.move(project.images, tmp_path / "new name"))
    assert np.array_equal(own_labels(moved.images / KEYS[0]), every_class)
    assert retina.open_project(moved.folder) == moved


def test_a_project_kept_elsewhere_is_found_from_either_side(tmp_path, photograph):
    photos = make_folder(tmp_path / "photos", photograph)
    project = retina.open_project(photos, at=tmp_path / "work")
    assert retina.open_project(photos) == retina.open_project(tmp_path / "work") == project
    assert not (photos / "retina-project").exists()
    moved = shutil.move(photos, tmp_path / "moved")
    assert retina.open_project(moved, at=tmp_path / "work").photographs() == KEYS


@pytest.mark.parametrize("file", ["retina-project.json", "models.json", "decisions/*.json"])
def test_a_later_format_is_refused(cli, project, tmp_path, file):
    later = json.dumps({"format_version": FORMAT_VERSION + 1, "images": ".."})
    for path in list(project.folder.glob(file)) or [project.folder / file]:
        path.write_text(later)
    result = cli("export", project.images, "--out", tmp_path / "out")
    assert result.status == 1
    assert "is from a newer napari-retina" in result.err
    assert not list(tmp_path.glob("out/**/*.png"))


def test_import_fails_by_name_and_replaces_nothing_unasked(cli, tmp_path, project, every_class):
    given = tmp_path / "more"
    retina.write_labels(given / "=a.1.png", 0 * every_class)
    retina.write_labels(given / "眼.png", every_class[:50])
    retina.write_labels(given / "stranger.png", every_class)
    (given / "left").mkdir()
    Image.new("RGB", (700, 640), "blue").save(given / "left/b.tif.png")
    result = cli("import", project.images, given)
    assert result.status == 1
    for cause in [
        "=a.1.png: =a.1.jpg already has",
        "眼.png: the labels are 700×50 px",
        "stranger.png: it pairs with no photograph",
        "left/b.tif.png: its coding is ambiguous",
    ]:
        assert cause in result.err
    assert np.array_equal(own_labels(project.images / KEYS[0]), every_class)

    cli("import", project.images, given, "--overwrite", "--coding", "rite")
    assert (own_labels(project.images / KEYS[2]) == retina.VEIN).all()
    (kept,) = (project.folder / "replaced").glob("=a.1.jpg.*")
    assert np.array_equal(retina.read_labels(kept), every_class)


def test_masks_named_by_suffix(tmp_path, every_class):
    for word, bit in [("Arteries", retina.ARTERY), ("Veins", retina.VEIN)]:
        Image.fromarray(every_class & bit > 0).save(tmp_path / f"eye_{word}.png")
    assert np.array_equal(retina.read_labels(tmp_path / "eye_Veins.png"), every_class & 3)


def test_agreement_with_a_second_reader(cli, tmp_path, project, photograph, every_class):
    other = make_folder(tmp_path / "other", photograph)
    retina.write_labels(tmp_path / "theirs/=a.1.png", np.uint8([0, 2, 1, 3, 4])[every_class])
    cli("import", other, tmp_path / "theirs")
    for source in (other, tmp_path / "theirs"):
        agreement = json.loads(cli("compare", project.images, source, "--json").out)
        assert list(agreement) == KEYS[:1]
        assert (agreement[KEYS[0]]["vessel_dice"], agreement[KEYS[0]]["av_accuracy"]) == (1, 0)


def test_exporting_again_withdraws_what_is_no_longer_done(tmp_path, project):
    retina.export_project(project, tmp_path / "out", ["training"])
    mark(project, KEYS[0], verdict="ungradable")
    retina.export_project(project, tmp_path / "out", ["training"], overwrite=True)
    assert len(list((tmp_path / "out").rglob("*.png"))) == 4


def test_a_second_graders_project_does_not_take_the_folder_over(tmp_path, project):
    assert retina.open_project(project.images, at=tmp_path / "second") != project
    assert retina.open_project(project.images) == project


def test_saving_to_a_renamed_folder_fails_rather_than_remake_it(tmp_path, project):
    saver, path = Autosaver(), project.images / KEYS[0]
    claim = saver.open(Library().look_up(path))
    project.images.rename(tmp_path / "renamed")
    saver.save(claim, claim.latest.deciding(note="late"))
    saver.flush()
    assert "moved, renamed or unplugged" in saver.problem
    assert not project.images.exists()

    (tmp_path / "renamed").rename(project.images)
    saver.flush()
    assert (saver.problem, retina.analyse(path).decisions.note) == ("", "late")

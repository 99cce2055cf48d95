"""Decisions follow a photograph's pixels, and no result outlives what it was made from."""

import json
import os
import shutil
import unicodedata

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import napari_retina as retina
from napari_retina.io.images import write_png
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.snapshot import from_project, take_snapshot
from napari_retina.project import identities
from napari_retina.project.autosave import Autosaver
from napari_retina.project.library import Library
from napari_retina.project.listing import list_project, search_project
from napari_retina.project.project import Project
from napari_retina.project.scale import set_pixel_size, use_size_table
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


@pytest.fixture
def photos(tmp_path, photograph, labels):
    """A project in which site/é.png is corrected and done, and site/b.png is untouched."""
    photos = write_photographs(tmp_path / "photos", photograph, ["site/é.png", "site/b.png"])
    retina.open_project(photos)
    correct(photos / "site/é.png", swapped(labels), done=True)
    return photos


def kinds(result):
    return {name: row["labels"] or row["status"] for name, row in result.rows.items()}


def rewrite_metadata(path):
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "anonymised")
    Image.open(path).copy().save(path, pnginfo=text)


def swap_names(first, second):
    first.rename(first.with_name("spare"))
    second.rename(first)
    first.with_name("spare").rename(second)


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize(
    "name",
    ["other/é.png", "site/c.png", "site/É.PNG", unicodedata.normalize("NFD", "site/é.png")],
)
def test_corrections_follow_a_rename(photos, measure, cli, tmp_path, labels, name, has_cache):
    (photos / name).parent.mkdir(exist_ok=True)
    (photos / "site/é.png").rename(photos / name)
    rewrite_metadata(photos / name)
    if not has_cache:
        shutil.rmtree(photos / "retina-project/cache", ignore_errors=True)
    assert cli("export", photos, "--out", tmp_path / "out").status == 0
    (exported,) = (tmp_path / "out").rglob("*.png")
    assert exported.stem == (photos / name).stem
    assert np.array_equal(retina.read_labels(exported), swapped(labels))
    assert kinds(measure(photos)) == {name: "corrected", "site/b.png": "predicted"}
    assert list(from_project(retina.open_project(photos)).labels) == [name]


def test_swapped_names_swap_their_decisions_and_sizes(photos, measure, cli, tmp_path):
    (tmp_path / "sizes.csv").write_text("file,pixel_size_um\nb.png,19\né.png,21", "utf-8")
    use_size_table(retina.open_project(photos), tmp_path / "sizes.csv")
    before = measure(photos).rows
    swap_names(photos / "site/é.png", photos / "site/b.png")
    rewrite_metadata(photos / "site/b.png")
    after = measure(photos).rows
    assert after["site/b.png"] == before["site/é.png"] | {"file": "site/b.png"}
    assert after["site/é.png"] == before["site/b.png"] | {"file": "site/é.png"}
    cli("export", photos, "--out", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").rglob("*.png")] == ["b.png"]


def test_a_link_to_a_folder_adds_no_rows(photos, measure):
    (photos / "latest").symlink_to("site")
    expected = {"site/b.png": "predicted", "site/é.png": "corrected"}
    assert kinds(measure(photos)) == expected
    assert sorted(kinds(measure(photos / "site", photos / "latest")).values()) == sorted(
        expected.values()
    )
    assert retina.analyse(photos / "latest/é.png").row["labels"] == "corrected"


def test_a_copy_shares_the_corrections_until_it_gets_its_own(photos, measure, tmp_path, labels):
    shutil.copy(photos / "site/é.png", photos / "copy.png")
    row = measure(photos).rows["copy.png"]
    assert (row["labels"], row["decisions_from"]) == ("corrected", "its copy site/é.png")
    project = retina.open_project(photos)
    assert retina.export_project(project, tmp_path / "out").done == ["site/é.png"]
    correct(photos / "copy.png", labels)
    assert np.array_equal(own_labels(photos / "copy.png"), labels)
    assert np.array_equal(own_labels(photos / "site/é.png"), swapped(labels))


def test_import_and_new_metadata_leave_the_other_decisions(photos, cli, measure, tmp_path, labels):
    path = photos / "site/b.png"
    decide(path, lambda annotation: annotation.deciding(disc=DISC, note="lid").ungradable("Ada"))
    rewrite_metadata(path)
    retina.write_labels(tmp_path / "given/site/b.png", labels)
    assert cli("import", photos, tmp_path / "given", "--overwrite").status == 0
    decisions = retina.analyse(path).decisions
    assert (decisions.verdict, decisions.disc, decisions.note) == ("ungradable", DISC, "lid")
    assert measure(photos).rows["site/b.png"]["status"] == "ungradable"


def test_nothing_of_a_replaced_photograph_counts(photos, cli, measure, tmp_path, photograph):
    path, mirrored = photos / "site/é.png", photograph[:, ::-1].copy()
    set_fields(path, disc=DISC, left_out=(("vessel", 200.0, 150.0),))
    measure(photos)
    write_png(path, mirrored)
    assert "has changed" in measure(photos).rows["site/é.png"]["reasons"]

    retina.write_labels(tmp_path / "given/site/é.png", retina.segment(mirrored))
    assert cli("import", photos, tmp_path / "given").status == 0
    rows = measure(photos).rows
    row, fresh = rows["site/é.png"], retina.measure(mirrored, retina.segment(mirrored)).values
    assert (len(rows), row["landmarks"], row["left_out_count"]) == (2, "found", "0")
    assert [float(row[n]) for n in ("avr", "disc_x")] == pytest.approx(
        [fresh["avr"], fresh["disc_x"]], 1e-5
    )


def only(photos, pattern):
    (path,) = (photos / "retina-project").glob(pattern)
    return path


def copy_as_conflicted(path):
    shutil.copy(path, path.with_name(f"{path.stem}.sync-conflict-20270102{path.suffix}"))


@pytest.mark.parametrize(
    ("pattern", "harm", "cause"),
    [
        ("labels/*", lambda path: path.unlink(), "is missing"),
        ("labels/*", lambda path: path.write_bytes(b""), "is damaged"),
        ("decisions/*", lambda path: path.unlink(), "is missing"),
        ("decisions/*", lambda path: path.write_bytes(b""), "is damaged"),
        ("decisions/*", copy_as_conflicted, "2 versions"),
    ],
)
def test_damage_stops_one_image_and_has_a_way_out(
    photos, measure, cli, tmp_path, labels, pattern, harm, cause
):
    measure(photos)
    harm(only(photos, pattern))
    result = measure(photos)
    assert kinds(result) == {"site/b.png": "predicted", "site/é.png": "failed"}
    assert cause in result.rows["site/é.png"]["reasons"]
    exported = cli("export", photos, "--out", tmp_path / "out", "--format", "training")
    assert "site/é.png" in exported.err
    assert not list(tmp_path.glob("out/**/*.png"))
    with pytest.raises(retina.RetinaError):
        take_snapshot(JobFolder(tmp_path / "job"), from_project(retina.open_project(photos)))

    retina.write_labels(tmp_path / "given/site/é.png", labels)
    assert cli("import", photos, tmp_path / "given").status == 1
    assert cli("import", photos, tmp_path / "given", "--overwrite").status == 0
    assert kinds(measure(photos))["site/é.png"] == "imported"


def test_a_damaged_cache_or_project_file_changes_nothing(photos, measure):
    before = measure(photos).rows
    files = sorted(path for path in (photos / "retina-project/cache").rglob("*") if path.is_file())
    contents = [path.read_bytes() for path in files]
    assert len(files) > 4
    flipped = [content[:-9] + bytes([content[-9] ^ 1]) + content[-8:] for content in contents]
    for harmed in (flipped, contents[1:] + contents[:1], [b""] * len(files)):
        for path, content in zip(files, harmed, strict=True):
            path.write_bytes(content)
        result = measure(photos)
        assert (result.status, result.rows) == (0, before)
        assert "measured before" not in result.err
    (photos / "retina-project/retina-project.json").unlink()
    assert measure(photos).rows == measure(photos / "retina-project").rows == before


def test_a_second_run_computes_and_decodes_nothing(photos, measure, monkeypatch):
    before = measure(photos).rows
    monkeypatch.setattr("napari_retina.io.images.read_pixels", pytest.fail)
    again = measure(photos)
    assert again.rows == before
    assert "2 were measured before" in again.err


def test_listing_and_a_plain_rename_decode_nothing(photos, monkeypatch):
    project = retina.open_project(photos)
    retina.analyse(photos / "site/b.png")
    retina.analyse(photos / "site/é.png")
    (photos / "site/é.png").rename(photos / "a.png")
    monkeypatch.setattr(identities, "load_photograph", pytest.fail)
    library = Library()
    assert list_project(library, project)["site/é.png"].problem == "missing"
    search_project(library, project)
    states = {name: row.state for name, row in list_project(library, project).items()}
    assert states == {"a.png": "done", "site/b.png": "new"}


def test_an_edited_mask_of_a_set_is_measured_again(measure, tmp_path, photograph, labels):
    photos = write_photographs(tmp_path / "photos", photograph, ["a.png"])
    (photos / "bad.png").write_text("This keeps the results of the first run.")
    for structure, bit in [("artery", retina.ARTERY), ("vein", retina.VEIN)]:
        retina.write_labels(tmp_path / f"masks/{structure}/a.png", labels & bit, "mask")
    assert measure(photos, "--labels", tmp_path / "masks").rows["a.png"]["crve_px"]
    retina.write_labels(tmp_path / "masks/vein/a.png", 0 * labels, "mask")
    assert not measure(photos, "--labels", tmp_path / "masks").rows["a.png"]["crve_px"]


def test_each_row_says_who_and_what_made_it(photos, cli, measure, tmp_path, photograph, labels):
    for number, name in enumerate(["approved.png", "imported.png"], 5):
        write_png(photos / name, variant(photograph, number))
    best = retina.predict(photograph, flips=True)
    decide(photos / "approved.png", lambda annotation: annotation.approved(best, "Bo"))
    decide(photos / "site/é.png", lambda annotation: annotation.approved(None, "Cy"))
    retina.write_labels(tmp_path / "given/imported_gt.png", labels)
    cli("import", photos, tmp_path / "given")
    compact = f"compact ({best.models[0].sha256[:4]})"
    said = {
        name: [row[column] for column in ("labels", "labels_from", "grader")]
        for name, row in measure(photos, "--best").rows.items()
    }
    assert said == {
        "approved.png": ["approved", f"{compact}, best quality", "Bo"],
        "imported.png": ["imported", "imported_gt.png", ""],
        "site/b.png": ["predicted", f"{compact}, best quality", ""],
        "site/é.png": ["corrected", "Ada", "Cy"],
    }
    assert measure(photos).rows["site/b.png"]["model"] == compact
    cli("export", photos, "--out", tmp_path / "out")
    row = by_file(tmp_path / "out/manifest.csv")["approved.png"]
    assert (row["labels"], row["grader"], row["best_quality"]) == ("approved", "Bo", "yes")


def test_the_manifest_and_python_have_the_tables_pixel_size(photos, cli, tmp_path, photograph):
    set_pixel_size(retina.open_project(photos), 20)
    cli("export", photos, "--out", tmp_path / "out")
    assert by_file(tmp_path / "out/manifest.csv")["site/é.png"]["pixel_size_um"] == "20.0"
    write_dicom(tmp_path / "eye.dcm", photograph)
    size = retina.measure(tmp_path / "eye.dcm", retina.segment(photograph)).pixel_size_um
    assert size == retina.analyse(tmp_path / "eye.dcm").row["pixel_size_um"] == 6.5


def test_a_second_grader_sees_no_draft_and_nothing_of_the_first(photos, tmp_path, labels):
    shutil.copy(photos / "site/b.png", tmp_path / "alone.png")
    correct(tmp_path / "alone.png", swapped(labels))
    assert retina.analyse(photos / "site/b.png").row["decisions_from"] == "draft"
    second = retina.open_project(photos, at=tmp_path / "second")
    for name in ("site/é.png", "site/b.png"):
        assert own_labels(photos / name, second) is None


def test_a_second_readers_project_pairs_by_pixels(photos, cli, tmp_path):
    theirs = shutil.copytree(photos, tmp_path / "theirs")
    swap_names(photos / "site/é.png", photos / "site/b.png")
    agreement = json.loads(cli("compare", photos, theirs, "--json").out)
    assert {name: scores["av_dice"] for name, scores in agreement.items()} == {"site/b.png": 1}


def test_a_resumed_training_refuses_changed_labels_by_name(cli, tmp_path, photograph, labels):
    photos = write_photographs(tmp_path / "photos", photograph, ["a.png"])
    job = JobFolder(tmp_path / "m.job")
    retina.write_labels(job.labels / "a.png.png", labels, "index")
    job.checkpoint.touch()
    retina.write_labels(tmp_path / "labels/a.png", swapped(labels))
    result = cli(
        "train", "--images", photos, "--labels", tmp_path / "labels", "--out", tmp_path / "m"
    )
    assert result.status == 1
    assert "the labels of a.png have changed" in result.err


def test_editing_a_copy_leaves_the_renamed_original_alone(photos, tmp_path, labels):
    (photos / "site/é.png").rename(photos / "z.png")
    shutil.copyfile(photos / "z.png", photos / "practice.png")
    os.utime(photos / "z.png", (0, 0))
    retina.analyse(photos / "practice.png")  # The copy is known first, so a search ends at it.
    assert retina.export_project(retina.open_project(photos), tmp_path / "out").done == ["z.png"]
    correct(photos / "practice.png", labels)
    assert retina.analyse(photos / "z.png").decisions.verdict == "done"
    assert np.array_equal(own_labels(photos / "z.png"), swapped(labels))


def test_both_sides_of_a_sync_conflict_keep_their_labels(photos, tmp_path, labels):
    theirs = shutil.copytree(photos, tmp_path / "theirs")
    set_fields(theirs / "site/é.png", note="seen")
    correct(photos / "site/é.png", labels)
    record = only(theirs, "decisions/*")
    shutil.copy(record, photos / "retina-project/decisions" / f"{record.stem} (copy).json")
    shutil.copy(only(theirs, "labels/*"), photos / "retina-project/labels")
    lookup = Library().look_up(photos / "site/é.png")
    versions = [lookup.reading(lookup.match, number).annotation for number in (0, 1)]
    assert {one.labels.array.tobytes() for one in versions} == {
        labels.tobytes(),
        swapped(labels).tobytes(),
    }


def test_a_rename_does_not_get_round_the_lock(photos):
    first = Autosaver()
    first.open(Library().look_up(photos / "site/é.png"))
    (photos / "site/é.png").rename(photos / "z.png")
    with pytest.raises(retina.RetinaError, match="another window"):
        Autosaver().open(Library().look_up(photos / "z.png"))


def test_a_window_follows_a_project_that_another_saved_elsewhere(photos, tmp_path):
    saver = Autosaver()
    claim = saver.open(Library().look_up(photos / "site/é.png"))
    elsewhere = Project(photos, tmp_path / "elsewhere")
    elsewhere.establish()
    Autosaver().move(Library().catalogue(retina.open_project(photos)), elsewhere)
    elsewhere.remember_place()
    saver.save(claim, claim.latest.deciding(note="later"))
    saver.flush()
    analysis = retina.analyse(photos / "site/é.png")
    assert (analysis.decisions.note, analysis.row["status"]) == ("later", "ok")


def test_nested_projects_give_one_row_and_name_what_left_them(photos, measure, tmp_path):
    set_pixel_size(retina.open_project(tmp_path), 20)
    rows = measure(tmp_path).rows
    for name in ("photos/site/é.png", "photos/site/b.png"):
        assert rows[name]["pixel_size_um"] == "20.0"
        assert retina.analyse(tmp_path / name).row["pixel_size_um"] == 20
    (photos / "site/é.png").rename(tmp_path / "é.png")
    assert "missing" in measure(tmp_path).rows["photos/site/é.png"]["reasons"]

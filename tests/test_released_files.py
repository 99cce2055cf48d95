"""What each released format wrote. Weights and probabilities are patterns, to keep them small."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import napari_retina as retina
from napari_retina.project.models import project_models
from napari_retina.project.splits import set_aside_for_validation
from tests.projects import by_file, own_labels, set_fields

RELEASED = Path(__file__).parent / "released"


def unpack(version, folder):
    shutil.unpack_archive(RELEASED / f"format-{version}.zip", folder)
    return json.loads((folder / "expected.json").read_bytes())


@pytest.fixture
def format_2(tmp_path, monkeypatch):
    monkeypatch.setenv("NAPARI_RETINA_HOME", str(tmp_path / "home"))
    return unpack(2, tmp_path)["photographs"]


def counts(labels):
    return np.bincount(labels.ravel(), minlength=5).tolist()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_model_gives_the_same_output(version, tmp_path):
    expected = unpack(version, tmp_path)
    project = retina.open_project(tmp_path / "photos", create=False)
    network = retina.load_model(project_models(project)[1], "cpu").network
    logits = network(torch.linspace(-1, 1, 6 * 64 * 64).view(1, 6, 64, 64))
    assert logits[0, :, 20, 20:24].ravel().tolist() == pytest.approx(expected["logits"], abs=0.01)


def test_a_project_of_format_1_opens_whole_before_and_after_a_change(tmp_path, measure):
    expected, path = unpack(1, tmp_path), tmp_path / "photos/eye.jpg"
    for _ in range(2):
        decisions = retina.analyse(path).decisions
        assert counts(own_labels(path))[:4] == expected["corrected"]
        assert (decisions.verdict, decisions.note, decisions.grader) == ("done", "café", "g")
        assert (decisions.edits, decisions.active_seconds) == (3, 4.5)
        assert decisions.dismissed == (("island", 1, 2),)
        assert "1 corrected" in measure(tmp_path / "photos").err
        set_fields(path, pixel_size_um=36)


def test_a_project_of_format_3_opens_whole_before_and_after_a_change(tmp_path):
    for name, old in unpack(3, tmp_path).items():
        path = tmp_path / "photos" / name
        for _ in range(2):
            analysis = retina.analyse(path)
            assert old.items() <= analysis.decisions.model_dump(mode="json").items()
            assert analysis.pixel_sizes.setting == 20
            set_fields(path, note=old["note"] + "!")
            old["note"] += "!"
    assert counts(own_labels(tmp_path / "photos/done.png")) == [1650, 150, 200, 0, 0]


def test_a_project_and_a_draft_of_format_2_open_whole(format_2, tmp_path):
    photos = tmp_path / "photos"
    before = contents(photos)
    del before[photos / "retina-project/retina-project.json"]
    for is_migrated in (False, True):
        for name, old in format_2.items():
            path = tmp_path / name if name == "alone.jpg" else photos / name
            decisions, record = retina.analyse(path).decisions, old["record"]
            new = decisions.model_dump(mode="json")
            for field in ("note", "edits", "dismissed", "left_out", "pixel_size_um"):
                assert new[field] == record[field], (name, field)
            assert decisions.state(is_segmented=True) == record["state"]
            assert decisions.grader == record["grader"]
            assert new["active_seconds"] == record["active_seconds"] + is_migrated
            if record["landmarks_placed"]:
                assert (new["disc"], new["fovea"]) == (record["landmarks"]["disc"], "not in view")
            else:
                assert not decisions.has_placed_landmarks
            if record["state"] in ("done", "in progress"):
                assert counts(own_labels(path)) == old["labels"]
                assert new["label_source"]["models"] == record["models"]
            set_fields(path, active_seconds=record["active_seconds"] + 1)
    assert before.items() <= contents(photos).items()


def test_format_2_keeps_its_sizes_its_split_and_what_it_exports(format_2, tmp_path, cli, measure):
    photos = tmp_path / "photos"
    rows = measure(photos, tmp_path / "alone.jpg").rows
    assert {name: (row["labels"], row["pixel_size_um"]) for name, row in rows.items()} == {
        "approved.jpg": ("approved", "37.0"),
        "corrected.jpg": ("corrected", "35.0"),
        "segmented.jpg": ("predicted", "35.0"),
        "ungradable.jpg": ("", ""),
        "visit 2/done.jpg": ("corrected", "35.0"),
        "alone.jpg": ("corrected", "36.0"),
    }
    assert cli("export", photos, "--out", tmp_path / "out", "--all").status == 0
    exported = [n for n, row in by_file(tmp_path / "out/manifest.csv").items() if row["labels"]]
    assert exported == ["approved.jpg", "corrected.jpg", "segmented.jpg", "visit 2/done.jpg"]
    pixels = {"visit 2/done.jpg": "one", "approved.jpg": "two"}
    split = photos / "retina-project/split.json"
    assert set_aside_for_validation(split, pixels) == ("approved.jpg",)


def test_format_2_follows_a_swap_and_then_new_metadata(format_2, tmp_path, measure):
    photos = tmp_path / "photos"
    before = measure(photos).rows
    (photos / "corrected.jpg").rename(photos / "x")
    (photos / "segmented.jpg").rename(photos / "corrected.jpg")
    Image.open(photos / "x").save(photos / "segmented.png")
    (photos / "x").unlink()
    shutil.rmtree(photos / "retina-project/cache")
    after = measure(photos).rows
    assert after["segmented.png"] == before["corrected.jpg"] | {"file": "segmented.png"}
    assert after["corrected.jpg"] == before["segmented.jpg"] | {"file": "corrected.jpg"}
    assert len(after) == len(before)


def copy_as_conflicted(path):
    shutil.copy(path, path.with_name(f"{path.stem} (conflicted copy 2026-11-02){path.suffix}"))


@pytest.mark.parametrize(
    ("file", "harm", "stopped", "cause"),
    [
        ("corrections/visit 2/done.jpg.png", Path.unlink, "visit 2/done.jpg", "counts 40 edits"),
        ("corrections/corrected.jpg.png", Path.unlink, "corrected.jpg", "is missing"),
        ("corrections/corrected.jpg.png", b"", "corrected.jpg", "cannot be read"),
        ("records/corrected.jpg.json", b"", "corrected.jpg", "is damaged"),
        ("predictions/approved.jpg.png", Path.unlink, "approved.jpg", "is missing"),
        ("records/approved.jpg.json", copy_as_conflicted, "approved.jpg", "2 versions"),
        ("corrections/corrected.jpg.png", copy_as_conflicted, "corrected.jpg", "2 versions"),
        ("predictions/segmented.jpg.npz", b"PK", None, ""),
        ("retina-project.json", Path.unlink, None, ""),
        ("../../home/drafts/records/360x352-d16d9a26eca97c3bec007380-1.json", b"", None, ""),
    ],
)
def test_damage_to_format_2_stops_one_image_at_most(
    format_2, tmp_path, measure, cli, file, harm, stopped, cause
):
    photos = tmp_path / "photos"
    path = photos / "retina-project" / file
    path.write_bytes(harm) if isinstance(harm, bytes) else harm(path)
    rows = measure(photos).rows
    assert set(rows) == set(format_2) - {"alone.jpg"}
    failed = {name: row["reasons"] for name, row in rows.items() if row["status"] == "failed"}
    assert list(failed) == ([stopped] if stopped else [])
    assert cause in "".join(failed.values())

    cli("export", photos, "--out", tmp_path / "out", "--format", "training")
    exported = {
        n for n, row in by_file(tmp_path / "out/manifest.csv").items() if row["exported_as"]
    }
    assert exported == {"approved.jpg", "visit 2/done.jpg"} - {stopped}

import json
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import napari_retina as retina
from napari_retina.io.finding import find_images
from napari_retina.io.pairing import pair_folders, pair_names


def test_it_reproduces_the_published_row_for_hemelings(cli, data):
    test = data / "DRIVE/test"
    result = cli("evaluate", test / "hemelings_predictions", test / "av", "--json")
    scores = json.loads(result.out)
    assert (result.status, scores["images"], scores["unpaired"]) == (0, 20, [])
    published = {
        "all_f1": 0.9671,
        "all_acc": 0.9678,
        "line_f1": 0.7675,
        "line_acc": 0.6665,
        "vessel_rate": 0.7306,
        "av_dice": 0.7641,
        "av_accuracy": 0.9366,
    }
    assert {key: scores[key] for key in published} == pytest.approx(published, abs=0.0002)
    assert (scores["branches"], scores["tree_length"]) == pytest.approx((0.5097, 0.6661), abs=0.005)


def test_every_public_folder_pairs_with_its_images(data):
    for images in data.glob("*/*/images"):
        for other in filter(lambda path: path.is_dir(), images.parent.iterdir()):
            pairing = pair_folders(images, other)
            assert pairing.unpaired == []
            assert len(pairing.pairs) == len(find_images(images))
            for first, second in pairing.pairs:
                assert first.stem.split("_test")[0].split("_training")[0] in second.name


def test_scores_of_a_drawing_that_can_be_checked_by_eye():
    reference = np.zeros((10, 20), np.uint8)
    reference[2], reference[5], reference[8] = retina.ARTERY, retina.VEIN, retina.UNKNOWN
    prediction = np.zeros_like(reference)
    prediction[2, :10], prediction[2, 10:] = retina.ARTERY, retina.VEIN
    prediction[5], prediction[8] = retina.VEIN, retina.ARTERY
    scores = retina.score(prediction, reference, vessel_probability=1.0 * (prediction > 0))
    assert scores["av_dice"] == pytest.approx((20 / 30 + 40 / 50) / 2)
    assert scores["av_accuracy"] == scores["tree_length"] == scores["line_acc"] == 0.75
    assert scores["branches"] == 0.5
    assert scores["vessel_dice"] == scores["vessel_mcc"] == scores["vessel_auc"] == 1


def test_empty_labels_score_zero_and_untyped_ones_have_no_type_scores(labels):
    assert retina.score(0 * labels, labels)["av_dice"] == 0
    untyped = retina.score(np.uint8(4) * (labels > 0), labels)
    assert math.isnan(untyped["av_dice"])
    assert untyped["vessel_dice"] == 1


def test_it_says_what_it_could_not_pair_or_score(cli, tmp_path, labels):
    for name in ["p/1.png", "p/2.png", "p/3_left.png", "r/01_manual1.png", "r/3_right.png"]:
        retina.write_labels(tmp_path / name, labels)
    retina.write_labels(tmp_path / "r/2.png", labels[:50])
    result = cli("evaluate", tmp_path / "p", tmp_path / "r", "--json")
    scores = json.loads(result.out)
    assert (result.status, scores["images"], scores["av_dice"]) == (1, 1, 1)
    assert [name[-9:] for name in scores["unpaired"]] == ["_left.png", "right.png"]
    assert "2.png: the labels are 700×640 px, where 700×50 px is expected" in result.err


def test_auc_and_scores_inside_the_field_of_view(cli, tmp_path, photograph, labels, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photograph).save("eye.png")
    cli("segment", "eye.png", "--out", "p", "--probabilities", "maps")
    retina.write_labels("r/eye.png", np.roll(labels, 1, axis=0))
    Path("fov").mkdir()
    Image.fromarray(retina.find_field_of_view(photograph).mask()).save("fov/eye_mask.gif")
    result = cli("evaluate", "p", "r", "--fov", "fov", "--probabilities", "maps", "--json")
    scores = json.loads(result.out)
    assert 0.95 < scores["fov_auc"] < scores["vessel_auc"] < 1
    assert scores["fov_accuracy"] < scores["vessel_accuracy"]


def test_only_the_same_eye_pairs():
    photographs = [
        "train_01.jpg",
        "AH_02.jpg",
        "P07_disc.jpg",
        "P07_macula.jpg",
        "1.2.840.1",
        "1.2.840.2",
    ]
    labels = ["test_01.png", "VK_02.png", "P07.png", "1.2.840.2.png"]
    pairs = pair_names(
        *({Path(name): Path(name) for name in side} for side in (photographs, labels))
    )
    assert pairs == [(Path("1.2.840.2"), Path("1.2.840.2.png"))]

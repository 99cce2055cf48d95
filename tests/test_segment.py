"""Segmenting from Python."""

import json

import numpy as np
import pytest
import safetensors.torch
import torch
from safetensors import safe_open

import napari_retina as retina
from napari_retina.imaging.kind import kind_of, with_dark_vessels
from napari_retina.jobs.recipe import shipped_recipe
from napari_retina.models.card import read_card
from napari_retina.models.catalog import LANDMARK_MODEL, SHIPPED_MODELS, model_path
from napari_retina.sample_data import PHOTOGRAPH
from napari_retina.vessels.scores import mean_scores


def test_three_lines_from_a_path_to_labels():
    labels = retina.segment(PHOTOGRAPH)
    assert labels.shape == (1411, 1411)
    assert labels.dtype == np.uint8
    assert 0.015 < np.mean(labels == retina.ARTERY) < 0.06
    assert 0.015 < np.mean(labels == retina.VEIN) < 0.06


def test_probabilities_line_up_with_the_labels(photograph):
    prediction = retina.predict(photograph)
    assert np.array_equal(prediction.probability("vessel") > 0.5, prediction.labels > 0)
    arteries = prediction.labels == retina.ARTERY
    assert (prediction.probability("artery") > prediction.probability("vein"))[arteries].all()


def test_a_known_field_of_view_is_used(photograph, labels):
    field = retina.find_field_of_view(photograph)
    prediction = retina.predict(photograph, field=field)
    assert prediction.frame.field is field
    assert np.array_equal(prediction.labels, labels)
    with pytest.raises(retina.RetinaError, match="another size"):
        retina.predict(photograph[10:], field=field)


def test_a_crop_is_segmented_at_the_scale_of_the_eye(photograph, labels):
    box = np.s_[180:400, 30:250]
    field = retina.find_field_of_view(photograph[box])
    at_own_scale = retina.predict(photograph[box], field=field, check=False)
    at_eye_scale = retina.predict(photograph[box])
    assert at_own_scale.frame.field is field
    own, eye = (
        retina.score(found.labels, labels[box], centrelines=False)["vessel_dice"]
        for found in (at_own_scale, at_eye_scale)
    )
    assert eye > max(own, 0.85)


def test_an_angiogram_is_segmented_inverted_and_untyped(photograph, labels):
    field = retina.find_field_of_view(photograph)
    grey = retina.load_photograph(photograph[..., 1])
    angiogram = (255 - grey) * field.mask()[..., None]
    pictures = (photograph, grey, angiogram, with_dark_vessels(angiogram, field))
    kinds = [kind_of(picture, field) for picture in pictures]
    assert kinds == ["colour", "grey", "angiogram", "grey"]
    found = retina.segment(angiogram)
    assert set(np.unique(found)) == {retina.BACKGROUND, retina.UNKNOWN}
    assert retina.score(found, labels, centrelines=False)["vessel_dice"] > 0.8


def test_the_brightest_trunks_of_an_angiogram_are_labelled(data):
    angiogram = retina.load_photograph(data / "awkward/angiogram.jpg")
    assert np.mean(retina.segment(angiogram)[angiogram[..., 1] > 220] > 0) > 0.95


@pytest.mark.parametrize("flips", [False, True])
def test_a_prediction_says_whether_mirror_images_were_averaged(photograph, flips):
    assert retina.predict(photograph, flips=flips).flips is flips


def test_a_card_names_its_task_and_its_recipe():
    assert list(SHIPPED_MODELS)[:3] == ["compact", "avtoponet", "rfarn"]
    for name in SHIPPED_MODELS:
        card = read_card(model_path(name))
        assert (card.task, card.recipe) == ("vessels", name)
        assert shipped_recipe(card.recipe).design.architecture == card.design.architecture
    card = read_card(LANDMARK_MODEL)
    assert (card.task, card.recipe) == ("landmarks", "landmarks")


def test_progress_rises_and_can_stop_the_work(photograph):
    shares = []
    retina.predict(photograph, progress=shares.append)
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    with pytest.raises(ZeroDivisionError):
        retina.predict(photograph, progress=lambda share: share and 1 / 0)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((300, 300, 3), np.uint8), "blank"),
        (np.full((300, 300, 3), 255, np.uint8), "blank"),
        (np.full((300, 300, 3), 90, np.uint8), "blank"),
        (np.zeros((3, 300, 300), np.uint8), "shape"),
        (np.zeros(5), "shape"),
    ],
)
def test_bad_arrays_are_refused(image, cause):
    with pytest.raises(retina.RetinaError, match=cause):
        retina.segment(image)


def test_a_thumbnail_is_refused(photograph):
    with pytest.raises(retina.RetinaError, match="px wide"):
        retina.segment(photograph[::12, ::12])


def test_unknown_model_and_device_are_named(photograph):
    with pytest.raises(retina.RetinaError, match=r"no model 'tiny'.*compact"):
        retina.segment(photograph, model="tiny")
    with pytest.raises(retina.RetinaError, match="'cuda:9' is not available"):
        retina.segment(photograph, device="cuda:9")


def test_bad_model_files_are_refused(tmp_path):
    shipped, path = model_path("compact"), tmp_path / "model.safetensors"
    with safe_open(shipped, "pt") as file:
        card = json.loads(file.metadata()["napari_retina"])

    def file_with(card):
        metadata = card and {"napari_retina": json.dumps(card)}
        return safetensors.torch.save({"weight": torch.zeros(1)}, metadata)

    unknown = card["design"] | {"architecture": "resnet"}
    for content, cause in [
        (shipped.read_bytes()[:-999], "damaged"),
        (b"\x80\x04a pickle", "not a safetensors file"),
        (file_with(None), "not a napari-retina model"),
        (file_with(card | {"format_version": 99}), "newer"),
        (file_with(card | {"design": unknown}), "architecture 'resnet' is unknown.*compact"),
        (file_with(card), "checksum"),
        (shipped.read_bytes()[:-999] + bytes(999), "checksum"),
    ]:
        path.write_bytes(content)
        with pytest.raises(retina.RetinaError, match=cause):
            retina.load_model(path)


# The shipped weights score 0.816, 0.759 and 0.774, and float32 and bfloat16 differ by 0.0002.
# The floors lie above the 0.797, 0.751 and 0.756 of the weights before them.
@pytest.mark.parametrize(("name", "required"), [("DRIVE", 0.812), ("HRF", 0.756), ("LES-AV", 0.77)])
def test_the_default_model_is_accurate(data, name, required):
    from napari_retina.io.pairing import pair_folders

    pairs = pair_folders(data / name / "test/images", data / name / "test/av").pairs
    scores = [
        retina.score(retina.segment(image), retina.read_labels(reference), centrelines=False)
        for image, reference in pairs
    ]
    assert mean_scores(scores)["av_dice"] >= required

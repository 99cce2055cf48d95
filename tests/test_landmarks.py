import csv
import math
from pathlib import Path

import cv2
import numpy as np
import pydicom
import pytest

import napari_retina as retina
from benchmarks.landmarks import as_wide_field, crop_around, disc_dice, movements, outlined_pairs
from napari_retina.io.dicom import read_laterality
from napari_retina.models.catalog import LANDMARK_MODEL
from napari_retina.models.scale import eye_diameter
from napari_retina.models.survey import Survey, scaled_field, survey
from napari_retina.sample_data import PHOTOGRAPH

# Of the `photograph` fixture, read off the picture.
DISC, FOVEA = (290, 112), (318, 352)


@pytest.mark.parametrize("turns", range(4))
def test_disc_and_fovea_are_found_however_the_photograph_lies(photograph, turns):
    found = retina.find_landmarks(np.rot90(photograph, turns))
    for place, expected in ((found.disc.centre, DISC), (found.fovea, FOVEA)):
        mark = np.zeros(photograph.shape[:2])
        mark[expected] = 1
        assert np.hypot(*(np.argwhere(np.rot90(mark, turns))[0] - place)) < 20
    assert 35 < found.disc.radius < 60


def test_a_field_without_the_disc_has_none(photograph):
    rows, cols = np.indices(photograph.shape[:2])
    found = retina.find_landmarks(photograph * (np.hypot(rows - 320, cols - 430) < 230)[..., None])
    assert found.disc is None
    assert np.hypot(*np.subtract(found.fovea, FOVEA)) < 20


def test_a_bright_spot_without_vessels_is_no_disc(photograph):
    rows, cols = np.indices(photograph.shape[:2])
    spot = cv2.GaussianBlur(1.0 * (np.hypot(rows - 330, cols - 500) < 42), (0, 0), 4)
    lit = (photograph + spot[..., None] * (60, 110, 70)).clip(0, 255).astype(np.uint8)
    assert math.dist(retina.find_landmarks(lit).disc.centre, DISC) < 20
    without_disc = lit * (np.hypot(rows - 320, cols - 430) < 230)[..., None]
    assert retina.find_landmarks(without_disc).disc is None


def test_the_disc_stays_when_the_photograph_is_mirrored_or_turned(photograph):
    assert max(movements(photograph, LANDMARK_MODEL)) < 0.03


def test_an_ordinary_photograph_keeps_the_scale_of_its_field(photograph):
    found = survey(photograph)
    assert found.diameter == retina.find_field_of_view(photograph).diameter
    assert found.landmarks == retina.find_landmarks(photograph)
    assert Survey.model_validate_json(found.model_dump_json()) == found


@pytest.mark.parametrize("framing", ["wide field", "crop"])
def test_the_scale_follows_the_eye(photograph, framing):
    ordinary = survey(photograph)
    disc = ordinary.landmarks.disc
    picture, shift = (
        as_wide_field(photograph) if framing == "wide field" else crop_around(photograph, disc)
    )
    found = survey(picture)
    assert math.dist(found.landmarks.disc.centre, np.add(disc.centre, shift)) < disc.radius / 4
    assert found.landmarks.disc.radius == pytest.approx(disc.radius, rel=0.15)
    assert found.diameter == pytest.approx(ordinary.diameter, rel=0.25)
    field = retina.find_field_of_view(picture)
    scaled = scaled_field(field, found)
    assert scaled.diameter == found.diameter
    assert np.array_equal(scaled.mask(), field.mask())


@pytest.mark.parametrize(("to_fovea", "is_wide"), [(0.28, False), (0.16, True)])
def test_the_fovea_tells_a_small_disc_from_a_wide_field(photograph, to_fovea, is_wide):
    field = retina.find_field_of_view(photograph)
    disc = retina.Disc(centre=(300, 200), radius=0.042 * field.diameter)
    landmarks = retina.Landmarks(disc=disc, fovea=(300, 200 + to_fovea * field.diameter))
    assert (eye_diameter(field, landmarks) < field.diameter) == is_wide


def test_the_eye_and_the_centre_are_named(photograph):
    found = survey(photograph)
    assert (found.eye, found.centred_on) == ("left", "macula")
    assert survey(np.fliplr(photograph)).eye == "right"
    assert survey(np.rot90(photograph)).eye == ""
    crop, _ = crop_around(photograph, found.landmarks.disc)
    assert survey(crop).centred_on == "disc"


def test_a_thin_strip_has_no_landmarks(photograph):
    assert retina.find_landmarks(photograph[400:404]) == retina.Landmarks()


@pytest.mark.parametrize(
    ("tags", "eye"),
    [
        ({"ImageLaterality": "L"}, "left"),
        ({"Laterality": "R"}, "right"),
        ({"ImageLaterality": "", "Laterality": "L"}, "left"),
        ({"ImageLaterality": "B", "Laterality": "R"}, ""),
        ({}, ""),
    ],
)
def test_dicom_names_the_eye(tmp_path, tags, eye):
    dataset = pydicom.Dataset()
    dataset.update(tags)
    dataset.SOPClassUID = pydicom.uid.OphthalmicPhotography8BitImageStorage
    dataset.SOPInstanceUID = "1.2.3"
    dataset.save_as(tmp_path / "eye.dcm", implicit_vr=True, enforce_file_format=True)
    assert read_laterality(tmp_path / "eye.dcm") == eye


def test_other_files_name_no_eye():
    assert read_laterality(Path(PHOTOGRAPH)) == ""


@pytest.mark.parametrize("name", ["DRIONS-DB", "Drishti-GS"])
def test_discs_on_public_data(data, name):
    pairs = outlined_pairs(data, name, "test")
    assert np.mean([disc_dice(*pair, LANDMARK_MODEL) for pair in pairs]) >= 0.92


def test_the_clinics_wide_fields_are_found(data):
    with (data / "clinic/test/clear_cases.csv").open(encoding="utf-8") as file:
        names = [name for name, label in csv.reader(file) if label == "wide-field"]
    assert len(names) == 8
    for name in names:
        found = survey(data / "clinic/test/images" / name)
        # By model-labelled readings of enlarged pictures, the radii lie between 26 and 37 px.
        assert 24 < found.landmarks.disc.radius < 40
        assert found.diameter < 550

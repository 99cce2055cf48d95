import csv

import cv2
import numpy as np
import pytest
import skimage.data

import napari_retina as retina
from benchmarks import damage
from benchmarks.quality import grade
from napari_retina.imaging.field import FieldOfView, find_field_of_view
from napari_retina.imaging.quality import CHECKS, LEAST_USABLE_SCORE, grade_quality

DISC = (294.0, 108.0, 48.0)  # This is the disc of the `photograph` fixture.


@pytest.fixture(scope="module")
def field(photograph):
    return find_field_of_view(photograph)


def as_rgb(grey):
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


@pytest.mark.parametrize("disc", [DISC, None])
def test_a_sound_photograph_is_good_and_has_no_cause(photograph, field, disc):
    quality = grade_quality(photograph, field, disc)
    assert quality.grade == "good"
    assert quality.cause == ""
    assert 0.7 <= quality.score <= 1


@pytest.mark.parametrize("disc", [DISC, None])
@pytest.mark.parametrize(
    ("spoil", "amount", "cause"),
    [
        (damage.blur, 0.004, "it is blurred"),
        (damage.haze, 0.9, "it is hazy"),
        (damage.exposure, 0.08, "it is too dark"),
        (damage.exposure, 3, "it is overexposed"),
        (damage.lid_shadow, 0.5, "part of it lies in shadow"),
        (damage.noise, 40, "it is noisy"),
        (damage.jpeg, 10, "it is compressed too much"),
        (damage.graham_filter, 0.017, "its colours have been filtered away"),
    ],
)
def test_heavy_damage_is_rejected_and_named(photograph, field, disc, spoil, amount, cause):
    quality = grade_quality(spoil(photograph, field, amount), field, disc)
    assert (quality.grade, quality.cause) == ("reject", cause)


def test_the_grade_falls_step_by_step_as_haze_thickens(photograph, field):
    copies = [damage.haze(photograph, field, share) for share in (0, 0.8, 0.95)]
    clear, thick, opaque = (grade_quality(copy, field, DISC) for copy in copies)
    assert [clear.grade, thick.grade, opaque.grade] == ["good", "usable", "reject"]
    assert clear.score > thick.score > opaque.score
    assert thick.cause == "it is hazy"


def test_noise_does_not_hide_blur(photograph, field):
    noisy = damage.noise(damage.blur(photograph, field, 0.004), field, 4)
    assert grade_quality(noisy, field, DISC).cause == "it is blurred"


def test_a_thumbnail_has_too_few_pixels(photograph, field):
    small = damage.shrink(photograph, field, 200)
    quality = grade_quality(small, find_field_of_view(small))
    assert (quality.grade, quality.cause) == ("reject", "it has too few pixels")


def test_reflections_are_rejected(photograph, field):
    speckled = photograph.copy()
    for x, y in np.random.default_rng(0).integers(150, 500, (150, 2)).tolist():
        cv2.circle(speckled, (x, y), 5, (255, 255, 255), cv2.FILLED)
    quality = grade_quality(speckled, field, DISC)
    assert (quality.grade, quality.cause) == ("reject", "reflections cover it")


def test_the_score_hardly_depends_on_size_or_side(photograph, field):
    score = grade_quality(photograph, field, DISC).score
    row, col, radius = DISC

    mirrored = photograph[:, ::-1]
    disc = (row, photograph.shape[1] - 1 - col, radius)
    mirrored_score = grade_quality(mirrored, find_field_of_view(mirrored), disc).score
    assert mirrored_score == pytest.approx(score, abs=0.02)

    large = cv2.resize(photograph, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
    disc = (3 * row, 3 * col, 3 * radius)
    large_score = grade_quality(large, find_field_of_view(large), disc).score
    assert large_score == pytest.approx(score, abs=0.1)


@pytest.mark.parametrize("kind", ["grey", "red-free", "angiogram"])
def test_no_picture_is_rejected_for_its_kind(photograph, field, kind):
    green = photograph[..., 1]
    pictures = {
        "grey": as_rgb(green),
        "red-free": photograph * np.uint8([0, 1, 0]),
        "angiogram": as_rgb(cv2.subtract(np.full_like(green, 140), green) * field.mask()),
    }
    assert grade_quality(pictures[kind], field, DISC).grade != "reject"


def test_a_sharp_crop_is_not_rejected(photograph):
    crop = photograph[150:450, 40:300]
    disc = (DISC[0] - 150, DISC[1] - 40, DISC[2])
    assert grade_quality(crop, find_field_of_view(crop), disc).grade != "reject"


def test_a_round_histology_slide_is_rejected():
    circle = cv2.circle(np.zeros((512, 512), np.uint8), (256, 256), 250, 1, cv2.FILLED)
    slide = skimage.data.immunohistochemistry() * circle[..., None]
    quality = grade_quality(slide, find_field_of_view(slide))
    assert quality.grade == "reject"
    assert "white" in quality.cause


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("gap", [0, 30])
def test_a_montage_of_two_eyes_is_rejected(photograph, axis, gap):
    padded = np.pad(photograph[:, 10:-10], ((gap, gap), (gap, gap), (0, 0)))
    montage = np.concatenate([padded, padded[:, ::-1]], axis)
    quality = grade_quality(montage, find_field_of_view(montage))
    assert (quality.grade, quality.cause) == ("reject", "it shows more than one eye")


@pytest.mark.parametrize("disc", [(-500, -500, 40), (0, 0, 1), (639, 699, 5000), (5000, 300, 40)])
def test_a_disc_in_an_odd_place_still_gives_a_grade(photograph, field, disc):
    assert 0 <= grade_quality(photograph, field, disc).score <= 1


@pytest.mark.parametrize("shape", [(300, 300), (3, 900), (900, 3)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_is_rejected(shape, level):
    corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0)]) * shape - 0.5
    field = FieldOfView(shape, corners, diameter=max(shape))
    quality = grade_quality(np.full((*shape, 3), level, np.uint8), field)
    assert quality.grade == "reject"
    assert quality.score < LEAST_USABLE_SCORE
    assert quality.cause


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.sign)
def test_the_limits_of_a_check_are_in_order(check):
    assert [check.score(limit) for limit in check.limits] == [0, 0.4, 0.7, 1]


def test_the_clear_cases_of_a_clinic(data):
    with (data / "clinic/test/clear_cases.csv").open() as file:
        cases = list(csv.DictReader(file))
    kept = {"good": 0, "reject": 0, "wide-field": 0}
    for case in cases:
        quality = grade(retina.analyse(data / "clinic/test/images" / case["file"]))
        kept[case["model_labelled_as"]] += quality.grade != "reject"
    assert kept["reject"] == 0
    assert kept["good"] >= 15


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cataract", "hazy"),
        ("graham_filtered", "filtered"),
        ("external_eye", "white"),
        ("smartphone_glare", "reflections"),
    ],
)
def test_awkward_pictures_that_are_rejected(data, name, cause):
    quality = grade(retina.analyse(data / "awkward" / f"{name}.jpg"))
    assert quality.grade == "reject"
    assert cause in quality.cause


def test_a_blurred_photograph_from_a_clinic_is_not_good(data):
    assert grade(retina.analyse(data / "awkward/off_axis_blurred.jpg")).cause == "it is blurred"


@pytest.mark.parametrize(
    "name", ["angiogram", "infrared", "disc_crop", "infant_widefield", "shaded_cut_edge"]
)
def test_awkward_pictures_that_are_sound(data, name):
    assert grade(retina.analyse(data / "awkward" / f"{name}.jpg")).grade != "reject"

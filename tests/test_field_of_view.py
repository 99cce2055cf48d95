import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_retina as retina
from napari_retina.imaging.frame import Frame
from napari_retina.io.pairing import pair_folders
from napari_retina.sample_data import PHOTOGRAPH


def disc(shape, centre, radius, surround=0):
    image = np.full((*shape, 3), surround, np.uint8)
    return cv2.circle(image, centre[::-1], radius, (190, 90, 40), -1)


@given(st.integers(200, 400), st.integers(300, 600), st.integers(150, 330), st.integers(0, 40))
def test_the_diameter_is_that_of_the_uncut_circle(row, col, radius, surround):
    image = disc((600, 900), (row, col), radius, surround)
    field = retina.find_field_of_view(image)
    assert field.diameter == pytest.approx(2 * radius + 1, rel=0.01)
    assert np.mean(field.mask() != (image[..., 0] == 190)) < 0.005


def test_text_and_the_notch_are_left_out():
    image = disc((600, 800), (300, 400), 280)
    cv2.putText(image, "DOE, JANE", (5, 40), 0, 1.2, (255, 255, 255), 3)
    cv2.circle(image, (600, 100), 22, (190, 90, 40), -1)
    field = retina.find_field_of_view(image)
    assert field.diameter == pytest.approx(561, rel=0.01)
    assert not field.mask()[:45, :200].any()
    assert not field.mask()[90, 610]


@pytest.mark.parametrize("turns", range(4))
def test_the_shade_along_a_straight_cut_is_left_out(turns):
    image = disc((600, 800), (300, 400), 350)
    shade = np.linspace(0.2, 1, 24)[:, None, None]
    image[:24] = image[:24] * shade
    field = retina.find_field_of_view(np.rot90(image, turns))
    mask = np.rot90(field.mask(), -turns)
    assert not mask[:10].any()
    assert mask[24:, 400].all()
    assert field.diameter == pytest.approx(701, rel=0.01)


def test_a_field_is_cut_to_a_circle():
    field = retina.find_field_of_view(disc((600, 800), (300, 400), 250))
    part = field.around((300, 600), 100)
    rows, cols = np.indices(field.shape)
    expected = field.mask() & (np.hypot(rows - 300, cols - 600) < 100)
    assert np.sum(part.mask() != expected) < 0.03 * expected.sum()
    assert part.diameter == field.diameter


def test_the_photograph_may_be_a_path_or_an_array():
    expected = retina.find_field_of_view(retina.load_photograph(PHOTOGRAPH))
    for path in (PHOTOGRAPH, str(PHOTOGRAPH)):
        assert np.array_equal(retina.find_field_of_view(path).outline, expected.outline)
    grey = disc((600, 800), (300, 400), 250)[..., 0]
    assert retina.find_field_of_view(grey).diameter == pytest.approx(501, rel=0.01)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(retina.RetinaError):
        retina.find_field_of_view(tmp_path / "missing.png")


def test_a_white_surround_is_a_surround():
    field = retina.find_field_of_view(disc((600, 800), (300, 400), 250, surround=255))
    assert field.diameter == pytest.approx(501, rel=0.01)


@given(st.integers(230, 370), st.integers(330, 470), st.sampled_from([256, 540, 1024]))
def test_the_frame_puts_a_spot_where_its_origin_and_pixel_size_say(row, col, diameter):
    frame = Frame(retina.find_field_of_view(disc((600, 900), (310, 420), 320)), diameter)
    rows, cols = np.indices((600, 900))
    spot = np.exp(-((rows - row) ** 2 + (cols - col) ** 2) / 50).astype(np.float32)

    def centre(image):
        return (np.indices(image.shape) * image).sum(axis=(1, 2)) / image.sum()

    inside = frame.from_native(spot)
    assert frame.origin + frame.pixel_size * centre(inside) == pytest.approx((row, col), abs=0.1)
    assert centre(frame.to_native(inside)) == pytest.approx((row, col), abs=0.1)


@pytest.mark.parametrize("name", ["DRIVE", "HRF", "LES-AV"])
def test_it_matches_the_published_masks(data, name):
    pairs = pair_folders(data / name / "test/images", data / name / "test/fov").pairs
    for image, mask in pairs[:4]:
        found = retina.find_field_of_view(image).mask()
        assert np.mean(found != (retina.read_labels(mask, "mask") > 0)) < 0.02

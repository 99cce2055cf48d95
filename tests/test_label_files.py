import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

import napari_retina as retina

RITE = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255)], np.uint8)
RRWNET = np.array([(0, 0, 0), (255, 0, 255), (0, 255, 255), (255, 255, 255), (0, 0, 255)], np.uint8)
VOC = np.array([(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0), (0, 0, 128)], np.uint8)

any_labels = st.sets(st.integers(0, 4), min_size=1).flatmap(
    lambda classes: arrays(
        np.uint8, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from(sorted(classes))
    )
)


@pytest.fixture
def stripes():
    return np.repeat(np.uint8([[0, 1, 0, 2, 0, 3, 0, 4]]), 16, axis=1).repeat(40, axis=0)


def with_palette(indices, colours):
    image = Image.fromarray(indices)
    image.putpalette(colours.tobytes())
    return image


@given(any_labels, st.sampled_from(["rite", "rrwnet", "index"]))
def test_every_pixel_comes_back(tmp_path_factory, labels, coding):
    path = tmp_path_factory.getbasetemp() / "labels.png"
    retina.write_labels(path, labels, coding)
    assert np.array_equal(retina.read_labels(path), labels)


def test_the_default_is_rite_colours(tmp_path, stripes):
    retina.write_labels(tmp_path / "a.png", stripes)
    assert np.array_equal(Image.open(tmp_path / "a.png"), RITE[stripes])


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda labels: Image.fromarray(RITE[labels]),
        lambda labels: Image.fromarray(RRWNET[labels]),
        lambda labels: Image.fromarray(labels),
        lambda labels: Image.fromarray(labels.astype(np.uint16)),
        lambda labels: Image.fromarray(labels).convert("RGB"),
        lambda labels: Image.fromarray(RITE[labels]).convert("RGBA"),
        lambda labels: Image.fromarray(np.clip(RITE[labels], 12, 240)),
        lambda labels: with_palette(labels, VOC),
        lambda labels: with_palette(4 - labels, RITE[::-1]),
    ],
)
def test_other_tools_files(tmp_path, stripes, saved, suffix):
    saved(stripes).save(tmp_path / f"a{suffix}")
    assert np.array_equal(retina.read_labels(tmp_path / f"a{suffix}"), stripes)


@pytest.mark.parametrize("suffix", [".png", ".gif", ".tif", ".bmp"])
@pytest.mark.parametrize("white", [np.uint8(1), np.uint8(255), True])
def test_masks_are_vessels_of_unknown_type(tmp_path, stripes, white, suffix):
    Image.fromarray((stripes > 0) * white).save(tmp_path / f"a{suffix}")
    assert np.array_equal(retina.read_labels(tmp_path / f"a{suffix}"), 4 * (stripes > 0))


def test_blue_and_white_alone_need_the_coding(tmp_path, stripes):
    Image.fromarray(RITE[stripes * (stripes % 2 == 0)]).save(tmp_path / "a.png")
    with pytest.raises(retina.RetinaError, match="ambiguous"):
        retina.read_labels(tmp_path / "a.png")
    assert set(np.unique(retina.read_labels(tmp_path / "a.png", "rite"))) == {0, 2, 4}
    assert set(np.unique(retina.read_labels(tmp_path / "a.png", "rrwnet"))) == {0, 3, 4}


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_photograph_is_not_taken_for_labels(tmp_path, photograph, mode):
    Image.fromarray(photograph).convert(mode).save(tmp_path / "a.png")
    with pytest.raises(retina.RetinaError, match=r"photograph|grey levels"):
        retina.read_labels(tmp_path / "a.png")


def test_a_value_that_is_no_class_is_not_written(tmp_path, stripes):
    with pytest.raises(retina.RetinaError, match="label 5 is no class"):
        retina.write_labels(tmp_path / "a.png", stripes + 1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("colours", "cause"),
    [
        ([255, 0, 0, 0, 0], "background must be black"),
        ([(255, 255, 255), *RITE[1:]], "background must be black"),
        ([0, 1, 2, 2, 255], "no known coding"),
        ([0, 128, 255, 255, 255], "no known coding"),
        ([*RITE[:2], *3 * [(255, 255, 0)]], "yellow"),
        ([(0, 0, 0, 0), *4 * [(0, 0, 0, 255)]], "too dark"),
    ],
)
def test_other_codings_are_refused_not_guessed(tmp_path, stripes, colours, cause):
    Image.fromarray(np.uint8(colours)[np.pad(stripes, 40)]).save(tmp_path / "a.png")
    with pytest.raises(retina.RetinaError, match=cause):
        retina.read_labels(tmp_path / "a.png")


def test_tiffs_straight_from_numpy(tmp_path, stripes):
    for array, expected in [
        (stripes.astype(np.int64), stripes),
        (stripes == 1, 4 * (stripes == 1)),
    ]:
        tifffile.imwrite(tmp_path / "a.tif", array)
        assert np.array_equal(retina.read_labels(tmp_path / "a.tif"), expected)
    tifffile.imwrite(tmp_path / "a.tif", np.array([stripes == 1, stripes == 2], np.uint8))
    with pytest.raises(retina.RetinaError, match="stack"):
        retina.read_labels(tmp_path / "a.tif")

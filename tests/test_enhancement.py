import cv2
import numpy as np
import pytest
from PIL import Image

import napari_retina as retina
from benchmarks.direct_msrcr import direct_msrcr

METHODS = [retina.correct_illumination, retina.enhance_vessels, retina.msrcr, retina.clahe]
ROWS, COLS = np.indices((500, 560))
RADIUS = np.hypot(ROWS - 250, COLS - 280)


def retina_with_lines(light=1):
    image = np.full((500, 560, 3), (200.0, 100, 50))
    image[COLS % 40 < 4] *= 0.8
    return (image * ((RADIUS < 240) * light)[..., None]).astype(np.uint8)


@pytest.mark.parametrize("enhance", METHODS)
def test_there_is_no_halo_at_the_rim(enhance):
    green = enhance(cv2.GaussianBlur(retina_with_lines(), (0, 0), 0.7))[..., 1].astype(float)
    at_rim, further_in = (np.median(green[abs(RADIUS - radius) < 3]) for radius in (232, 195))
    vessel_depth = green[250, 300] - green[250, 282]
    assert abs(at_rim - further_in) < 0.15 * vessel_depth
    assert not green[RADIUS > 242].any()


def test_illumination_correction_evens_out_a_shadow():
    shaded = retina_with_lines(light=0.4 + 0.6 * COLS / 560)
    even = retina.correct_illumination(shaded, strength=1)
    assert shaded[250, 70, 1] < 0.55 * shaded[250, 490, 1]
    assert even[250, 70, 1] == pytest.approx(even[250, 490, 1], rel=0.05)


def test_msrcr_agrees_with_its_equations(photograph):
    difference = np.abs(retina.msrcr(photograph).astype(int) - direct_msrcr(photograph))
    assert difference.mean() < 1
    assert np.percentile(difference, 99.9) <= 4


def test_a_setting_out_of_range_is_refused(photograph):
    with pytest.raises(retina.RetinaError, match=r"size must be between 0\.005 and 0\.2"):
        retina.enhance_vessels(photograph, size=0)


def test_the_enhance_command(cli, tmp_path, photograph):
    Image.fromarray(photograph).save(tmp_path / "eye.tif")
    command = ("enhance", tmp_path / "eye.tif", "--out", tmp_path / "out", "--method", "clahe")
    assert "takes limit=3.0 and tiles=8" in cli(*command, "--set", "size=3").err
    assert cli(*command, "--set", "tiles=4").status == 0
    assert np.array_equal(Image.open(tmp_path / "out/eye.png"), retina.clahe(photograph, tiles=4))


def test_the_mistake_map():
    labels, reference = np.uint8([[0, 0, 1, 3, 1, 2, 1, 4]]), np.uint8([[0, 3, 0, 0, 2, 3, 4, 2]])
    assert retina.mistake_map(labels, reference).tolist() == [[0, 1, 2, 2, 3, 0, 0, 0]]

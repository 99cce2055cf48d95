"""The mathematics of AVTopoNet and RFARN, against facts."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import find_peaks
from torch.nn import functional as F

import napari_retina as retina
from napari_retina.imaging.cake import cake_filters, cake_spectra
from napari_retina.jobs.recipe import shipped_recipe
from napari_retina.models.card import ModelCard
from napari_retina.models.model import Model, build_network, save_model
from napari_retina.models.networks.avtoponet import AVTopoNet
from napari_retina.models.networks.rfarn import RFARN
from napari_retina.models.soft_skeleton import soft_skeleton
from napari_retina.models.tiling import Tiling, slide
from napari_retina.training.losses import cldice_loss, dice_loss
from napari_retina.vessels.centreline import centreline_cost


def responses_in_the_middle(*angles, **choices):
    up, right = 300 - np.arange(601)[:, None], np.arange(601) - 300
    light = 1.0 * (np.hypot(up, right) < 290)
    for angle in np.radians(angles):
        light *= 1 - 0.3 * np.exp(-((up * np.cos(angle) - right * np.sin(angle)) ** 2) / 2)
    responses = retina.orientation_responses(np.uint8(light[..., None] * (200, 100, 50)), **choices)
    row, col = np.rint((300 - responses.frame.origin) / responses.frame.pixel_size).astype(int)
    return responses.lines()[:, row - 1 : row + 2, col - 1 : col + 2].mean(axis=(1, 2))


@pytest.mark.parametrize("angle", range(0, 180, 15))
def test_a_line_peaks_in_the_channel_for_its_angle(angle):
    assert responses_in_the_middle(angle).argmax() == angle // 15


def test_a_crossing_gives_two_peaks():
    responses = responses_in_the_middle(30, 105)
    assert find_peaks(responses, height=responses.max() / 2)[0].tolist() == [2, 7]


def test_a_single_sided_wavelet_looks_one_way():
    ray = np.zeros((7, 7))
    ray[:3, 3] = -1  # dark, from the middle upwards
    assert (cake_filters() * ray).sum(axis=(1, 2)).argmax() == 90 // 15


@pytest.mark.parametrize("orientations", [8, 24])
def test_the_wavelets_tile_the_frequency_plane(orientations):
    spectra = cake_spectra(65, orientations)
    below_cut_off = np.hypot(*(np.indices((65, 65)) - 32)) < 0.45 * 32
    assert spectra.sum(axis=0)[below_cut_off] == pytest.approx(1, abs=0.005)
    assert spectra.min() >= 0
    assert np.median((spectra > 0).sum(axis=0)) == 3  # a slice overlaps its neighbours only


def test_the_cake_module_starts_from_the_wavelets_and_learns():
    network = AVTopoNet()
    assert np.array_equal(network.cake.filters.detach()[:, 0], cake_filters(7, 24))
    assert network.type_fusion[0].in_channels == 136
    network(torch.randn(1, 3, 32, 32)).sum().backward()
    assert network.cake.filters.grad.any()


def test_avtoponet_treats_each_image_of_a_batch_alone():
    network, images = AVTopoNet(), torch.randn(2, 3, 32, 32)
    assert torch.allclose(network(images)[:1], network(images[:1]), atol=1e-4)


def test_a_gap_costs_more_cldice_than_the_same_area_shaved_off_a_wall():
    vessel = torch.zeros(1, 1, 20, 60)
    vessel[..., 7:14, 5:55] = 1
    gap, shaved = vessel.clone(), vessel.clone()
    gap[..., 28:32] = 0
    shaved[..., 7, 16:44] = 0
    assert dice_loss(gap, vessel) == dice_loss(shaved, vessel)
    assert cldice_loss(gap, vessel, 5) > 0.03
    assert cldice_loss(shaved, vessel, 5) < 1e-6


def test_the_soft_skeleton_is_the_middle_line_once_k_is_large_enough():
    bar = torch.zeros(21, 60)
    bar[6:15] = 1
    assert not soft_skeleton(bar, 3).any()
    assert soft_skeleton(bar, 4)[:, 30].tolist() == [0] * 10 + [1] + [0] * 10


def test_the_cost_map_falls_from_the_centreline_and_does_not_jump_between_vessels():
    mask = np.zeros((24, 80), bool)
    mask[4:13], mask[14] = True, True
    cost = centreline_cost(mask)[:, 40]
    assert cost[8:15] == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 0, 1], abs=0.01)


@given(st.integers(5, 130), st.integers(5, 130), st.integers(7, 48))
def test_tiling_a_pointwise_function_is_exact(rows, cols, stride):
    image = torch.rand(2, rows, cols, generator=torch.Generator().manual_seed(0))
    tiled = slide(torch.sin, image, Tiling((48, 48), (stride, stride), 7), lambda share: None)
    assert torch.allclose(tiled, image.sin(), atol=1e-5)


def test_tiling_leaves_no_seams_where_windows_go_wrong_at_their_edges():
    def blur(windows):
        return F.avg_pool2d(windows, 5, 1, 2)  # 40% too dark on a window's edge

    tiled = slide(blur, torch.ones(1, 200, 200), Tiling((48, 48), (32, 32), 7), lambda share: None)
    assert tiled[0, 4:-4, 4:-4].min() > 0.99


def test_rfarn_has_the_papers_size():
    def millions(**switches):
        return sum(p.numel() for p in RFARN(**switches).parameters()) / 1e6

    assert millions() == pytest.approx(9.74, abs=0.1)
    assert millions(rcam=False, rsam=False) == pytest.approx(7.87, abs=0.1)


@pytest.mark.parametrize(
    ("architecture", "change"),
    [
        ("avtoponet", {"options": {"cake_wavelets": False}}),
        ("rfarn", {"options": {"rcam": False}}),
        ("rfarn", {"options": {"rsam": False}, "preprocessing": "clahe"}),
    ],
)
def test_the_ablations_survive_the_model_file(tmp_path, photograph, architecture, change):
    design = shipped_recipe(architecture).design.model_copy(update=change | {"diameter": 128})
    network = build_network(design, torch.device("cpu"))
    save_model(Model(ModelCard(name="ablated", design=design), network), tmp_path / "m")
    shipped = retina.load_model(architecture).network
    assert set(retina.load_model(tmp_path / "m").network.state_dict()) < set(shipped.state_dict())
    assert 0 < retina.predict(photograph, tmp_path / "m", check=False).probability().max() <= 1


def test_both_models_find_the_vessels_and_an_ensemble_averages(photograph, labels):
    avtoponet, rfarn = (retina.predict(photograph, name) for name in ("avtoponet", "rfarn"))
    assert retina.score(avtoponet.labels, labels)["av_accuracy"] > 0.7
    assert retina.score(rfarn.labels, labels)["vessel_dice"] > 0.75
    assert set(np.unique(rfarn.labels)) == {retina.BACKGROUND, retina.UNKNOWN}

    both = retina.predict(photograph, ["avtoponet", "rfarn"])
    mean = (avtoponet.probability() + rfarn.probability()) / 2
    assert np.abs(both.probability() - mean).mean() < 0.003
    assert np.abs(both.probability("vein") - avtoponet.probability("vein")).mean() < 0.003


# The weights of the first run, which saw no simulated haze, score 0.57.
def test_rfarn_finds_the_vessels_of_a_hazy_photograph(data):
    folder = data / "STARE/test"
    reference = retina.read_labels(next((folder / "vessels").glob("im0004*")))
    found = retina.segment(folder / "images/im0004.png", "rfarn")
    assert retina.score(found, reference, centrelines=False)["vessel_f1"] > 0.65

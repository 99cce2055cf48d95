"""What a shipped model is shown, and what its teacher tells it."""

import cv2
import numpy as np
import pytest
import torch

import napari_retina as retina
from napari_retina.imaging.frame import Frame
from napari_retina.jobs.recipe import DataSet, Stage, shipped_recipe
from napari_retina.sample_data import PHOTOGRAPH
from napari_retina.training.augment import Batches
from napari_retina.training.data import load_data
from napari_retina.training.edges import with_photograph_edges
from napari_retina.training.mishaps import spoil
from napari_retina.training.self_training import is_worth_learning, teacher_planes
from tests import phantoms

TRUNK = [(200, 100), (200, 540)]
ACROSS_TRUNK = np.s_[170:230, 250:400]


def redrawn_width(drawn):
    """Redraw a label of that width on a vessel that is 13 px wide in the photograph."""
    photograph = phantoms.draw_photograph([(13, TRUNK)])
    vessel = 255 * phantoms.mask([(drawn, TRUNK)])
    planes = np.dstack([vessel, 0 * vessel, vessel, 0 * vessel])
    redrawn = with_photograph_edges(planes, photograph, diameter=590)
    assert np.array_equal(redrawn[..., 0], redrawn[..., 2])
    return redrawn[ACROSS_TRUNK][..., 2].sum(axis=0).mean() / 255


def test_labels_that_are_too_wide_are_drawn_in_to_one_edge_and_none_is_widened():
    assert redrawn_width(15) == pytest.approx(redrawn_width(17), abs=0.7)
    assert redrawn_width(17) == pytest.approx(13, abs=1.5)
    assert redrawn_width(7) == pytest.approx(7, abs=0.1)


def test_a_photograph_in_which_the_teacher_finds_little_is_not_learnt(photograph):
    frame = Frame(retina.find_field_of_view(photograph), 700)
    mostly_lost = photograph.copy()
    mostly_lost[:, 150:] = cv2.GaussianBlur(photograph, (0, 0), 20)[:, 150:]
    teacher = retina.load_model()
    assert is_worth_learning(teacher_planes(teacher, photograph, frame, None))
    assert not is_worth_learning(teacher_planes(teacher, mostly_lost, frame, None))


@pytest.mark.parametrize("seed", range(8))
def test_mishaps_spoil_a_photograph_but_leave_its_vessels_in_view(seed):
    photograph = phantoms.draw_photograph([(13, TRUNK)])
    spoilt = spoil(photograph, 0.6, 1, np.random.default_rng(seed))
    assert (spoilt.shape, spoilt.dtype) == (photograph.shape, np.uint8)
    assert abs(spoilt - photograph.astype(int)).mean() > 1
    profile = spoilt[ACROSS_TRUNK].mean(axis=(1, 2))
    assert abs(np.argmin(profile) - 30) <= 7


def test_views_that_are_made_ahead_give_the_same_batches(tmp_path):
    for folder in ("images", "labels"):
        (tmp_path / folder).mkdir()
    (tmp_path / "images/eye.jpg").write_bytes(PHOTOGRAPH.read_bytes())
    retina.write_labels(tmp_path / "labels/eye.png", retina.segment(PHOTOGRAPH))
    recipe = shipped_recipe("compact")
    design = recipe.design.model_copy(update={"diameter": 128, "largest_diameter": None})
    data = DataSet(name="one", images=tmp_path / "images", labels=tmp_path / "labels")
    recipe = recipe.model_copy(update={"design": design, "data": (data,)})
    examples = load_data(recipe, retina.load_model(), tmp_path, lambda share: None)

    on_demand, ahead = (Batches(examples, recipe, torch.device("cpu")) for _ in range(2))
    ahead.ahead = 4
    for step in range(30):
        expected, found = (made.draw(Stage(crop=128, batch=3), step) for made in (on_demand, ahead))
        assert torch.equal(expected.inputs, found.inputs)
        assert torch.equal(expected.targets, found.targets)

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from PIL import Image

import napari_retina as retina
from napari_retina.jobs.fine_tuning import fine_tuning_recipe
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.recipe import Loss, Stage
from napari_retina.training.augment import Batch, draw_batch
from napari_retina.training.loop import Run
from napari_retina.training.losses import total_loss


@pytest.fixture
def folders(tmp_path, photograph, labels):
    """One photograph, with artery and vein swapped: something that no shipped model knows."""
    (tmp_path / "images").mkdir()
    Image.fromarray(photograph).save(tmp_path / "images/Jane Doe.tiff")
    retina.write_labels(tmp_path / "labels/Jane Doe_gt.png", np.uint8([0, 2, 1, 3, 4])[labels])
    return tmp_path / "images", tmp_path / "labels"


def small_job(path, folders, model="compact", **schedule):
    recipe = fine_tuning_recipe("small", *folders, model, minutes=9)
    schedule = recipe.schedule.model_copy(update={"minutes": None, "epochs": 2, **schedule})
    crop = 48 if model == "rfarn" else 128
    changes = {"schedule": schedule, "stages": (Stage(crop=crop, batch=2),), "device": "cpu"}
    job = JobFolder(path)
    job.write_recipe(recipe.model_copy(update=changes))
    return job


def test_training_learns_the_labels(tmp_path, folders, photograph, labels):
    job = small_job(tmp_path / "job", folders, steps=200, fine_tuning_rate=4e-3)
    Run(job).train()
    learnt = retina.segment(photograph, job.best_model)
    assert retina.score(learnt, labels)["av_accuracy"] < 0.35


def test_a_resumed_run_ends_with_the_same_weights(tmp_path, folders):
    whole, broken = (small_job(tmp_path / name, folders, steps=6) for name in "ab")
    Run(whole).train()
    first_part = Run(broken)
    first_part.optimiser.register_step_post_hook(
        lambda *_: first_part.state.step == 1 and broken.stop_request.touch()
    )
    first_part.train()
    assert (broken.read_status().state, broken.read_status().step) == ("stopped", 2)
    broken.stop_request.unlink()
    Run(broken).train()
    assert broken.best_model.read_bytes() == whole.best_model.read_bytes()


def test_crops_keep_inputs_and_targets_aligned(tmp_path, folders):
    run = Run(small_job(tmp_path / "job", folders, steps=1))
    batch = draw_batch(run.data, run.recipe, Stage(crop=256, batch=8), step=0)
    green_contrast, vessel = batch.inputs[:, 1], batch.targets[:, 2] > 0.5
    aligned = green_contrast[vessel].mean()
    assert aligned < -0.5
    for shift in [(2, 0), (-2, 0), (0, 2), (0, -2)]:
        assert aligned < green_contrast.roll(shift, (1, 2))[vessel].mean()


def test_pixels_of_unknown_type_train_the_vessel_output_only():
    logits = torch.zeros(1, 3, 8, 8, requires_grad=True)
    targets = torch.zeros(1, 3, 8, 8)
    targets[:, 2] = 1
    batch = Batch(logits, targets, torch.zeros(1, 1, 8, 8), targets)
    total_loss(logits, batch, Loss(dice=1, bce=1, mse=1, cldice=1, type=1), True).backward()
    assert not logits.grad[:, :2].any()
    assert (logits.grad[:, 2] < 0).all()


def test_the_train_command(cli, tmp_path, folders, photograph, labels):
    (folders[0] / "lonely.png").write_bytes(b"")
    out = tmp_path / "mine.safetensors"
    arguments = ("train", "--images", folders[0], "--labels", folders[1], "--out", out)
    result = cli(*arguments, "--from", "compact", "--minutes", "0.03")
    assert result.status == 0
    assert "lonely.png" in result.err
    card = retina.load_model(out).card
    assert (card.name, card.parent) == ("mine", retina.load_model("compact").id)
    assert b"Jane" not in out.read_bytes()
    assert not np.array_equal(retina.segment(photograph, out), labels)
    assert not list(tmp_path.glob("*.job"))
    assert "exists" in cli(*arguments).err


def test_a_label_file_of_the_wrong_size_is_named(cli, tmp_path, folders, labels):
    retina.write_labels(folders[1] / "Jane Doe_gt.png", labels[:99])
    result = cli("train", "--images", folders[0], "--labels", folders[1], "--out", tmp_path / "m")
    assert result.status == 1
    assert "Jane Doe_gt.png: the labels are 700×99 px" in result.err


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_keeps_a_model_and_a_checkpoint(tmp_path, folders):
    out, job = tmp_path / "m.safetensors", JobFolder(tmp_path / "m.safetensors.job")
    command = [sys.executable, "-c", "from napari_retina.cli.app import main; main()", "train"]
    process = subprocess.Popen(
        [*command, "--images", folders[0], "--labels", folders[1], "--out", out, "--minutes", "2"]
    )
    while process.poll() is None and not (job.status_file.exists() and job.read_status().step):
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert retina.load_model(out).card.steps > 0
    assert job.checkpoint.exists()


@pytest.mark.parametrize("model", ["avtoponet", "rfarn"])
def test_the_papers_models_can_be_fine_tuned(tmp_path, folders, model):
    job = small_job(tmp_path / "job", folders, model, steps=3)
    Run(job).train()
    parent, child = retina.load_model(model), retina.load_model(job.best_model)
    assert child.card.parent == parent.id
    changes = [
        (new - old).abs().max()
        for new, old in zip(child.network.parameters(), parent.network.parameters(), strict=True)
    ]
    assert 0 < max(changes) < 0.01


def test_a_plateau_cuts_the_rate_and_then_stops_the_run(tmp_path, folders, monkeypatch):
    job = small_job(tmp_path / "job", folders, steps=20, epochs=20, plateau_epochs=2, stop_epochs=4)
    scores = iter([0.5, 0.6] + [0.55] * 20)
    monkeypatch.setattr(Run, "_validate", lambda run: {"av_dice": next(scores)})
    run = Run(job)
    run.train()
    assert (run.state.epoch, run.state.plateau_factor) == (7, 0.1)
    assert retina.load_model(job.best_model).card.validation == {"av_dice": 0.6}

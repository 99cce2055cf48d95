import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import torch
from PIL import Image

import napari_retina as retina
from napari_retina.jobs import process
from napari_retina.jobs.comparison import ComparedImage, Comparison
from napari_retina.jobs.fine_tuning import ADVANCED, default_settings, fine_tuning_recipe
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.recipe import DataSet, Loss, Stage
from napari_retina.jobs.snapshot import from_folders, take_snapshot
from napari_retina.training.augment import Batch
from napari_retina.training.loop import Run
from napari_retina.training.losses import total_loss
from tests.projects import variant

ENDLESS = ("--set", "steps=100000", "--set", "rehearsal=0")


@pytest.fixture
def folders(tmp_path, photograph, labels):
    """One photograph, with artery and vein swapped: something that no shipped model knows."""
    (tmp_path / "images").mkdir()
    Image.fromarray(photograph).save(tmp_path / "images/Jane Doe.tiff")
    retina.write_labels(tmp_path / "labels/Jane Doe_gt.png", np.uint8([0, 2, 1, 3, 4])[labels])
    return tmp_path / "images", tmp_path / "labels"


def small_job(path, folders, model="compact", advanced=None, **schedule):
    data = DataSet(name="one image", images=folders[0], labels=folders[1])
    small = {"crop": 48 if model == "rfarn" else 128, "batch": 2, "steps": schedule["steps"]}
    small["rehearsal"] = 0  # Making the photographs to rehearse would take most of a test's time.
    recipe = fine_tuning_recipe(data, model, device="cpu", advanced=small | (advanced or {}))
    schedule = recipe.schedule.model_copy(update={"epochs": 2, **schedule})
    job = JobFolder(path)
    job.write_recipe(recipe.model_copy(update={"schedule": schedule}))
    return job


def test_training_learns_the_labels(tmp_path, folders, photograph, labels):
    job = small_job(tmp_path / "job", folders, advanced={"type": 5}, steps=280, learning_rate=3e-3)
    Run(job).train()
    learnt = retina.segment(photograph, job.best_model)
    assert retina.score(learnt, labels)["av_accuracy"] < 0.35


def test_a_resumed_run_ends_with_the_same_weights(tmp_path, folders):
    whole, broken = (small_job(tmp_path / name, folders, steps=6) for name in "ab")
    Run(whole).train()
    first_part = Run(broken)
    first_part.optimiser.parts[0].register_step_post_hook(
        lambda *_: first_part.state.step == 1 and broken.stop_request.touch()
    )
    first_part.train()
    assert (broken.read_status().state, broken.read_status().step) == ("stopped", 2)
    broken.stop_request.unlink()
    Run(broken).train()
    assert broken.best_model.read_bytes() == whole.best_model.read_bytes()


def test_crops_keep_inputs_and_targets_aligned(tmp_path, folders):
    run = Run(small_job(tmp_path / "job", folders, steps=1))
    batch = run.batches.draw(Stage(crop=256, batch=8), step=0)
    green_contrast, vessel = batch.inputs[:, 1], batch.targets[:, 2] > 0.5
    aligned = green_contrast[vessel].mean()
    assert aligned < -0.5
    for shift in [(2, 0), (-2, 0), (0, 2), (0, -2)]:
        assert aligned < green_contrast.roll(shift, (1, 2))[vessel].mean()


def test_pixels_of_unknown_type_train_the_vessel_output_only():
    logits = torch.zeros(1, 3, 8, 8, requires_grad=True)
    targets = torch.zeros(1, 3, 8, 8)
    targets[:, 2] = 1
    batch = Batch(logits, targets, known=targets, costs=targets)
    total_loss(logits, batch, Loss(dice=1, bce=1, mse=1, cldice=1, type=1), True).backward()
    assert not logits.grad[:, :2].any()
    assert (logits.grad[:, 2] < 0).all()


def test_the_train_command(cli, tmp_path, folders, photograph, labels):
    (folders[0] / "lonely.png").write_bytes(b"")
    out = tmp_path / "mine.safetensors"
    arguments = ("train", "--images", folders[0], "--labels", folders[1], "--out", out)
    result = cli(*arguments, "--from", "compact", "--set", "steps=4")
    assert result.status == 0
    assert "lonely.png" in result.err
    card = retina.load_model(out).card
    assert (card.name, card.parent) == ("own compact", retina.load_model("compact").id)
    assert not any(text in out.read_bytes() for text in (b"Jane", b"mine.", os.fsencode(tmp_path)))
    assert "Too few images to tell" in result.err
    assert not np.array_equal(retina.segment(photograph, out), labels)
    assert not list(tmp_path.glob("*.job"))
    assert "exists" in cli(*arguments).err


def test_unusable_labels_are_named_before_the_job_starts(
    cli, tmp_path, folders, photograph, labels
):
    for name, wrong in [("cut", labels[:99]), ("empty", 0 * labels)]:
        Image.fromarray(photograph).save(folders[0] / f"{name}.jpg")
        retina.write_labels(folders[1] / f"{name}.png", wrong)
    result = cli("train", "--images", folders[0], "--labels", folders[1], "--out", tmp_path / "m")
    assert result.status == 1
    assert "cut.jpg: the labels are 700×99 px" in result.err
    assert "empty.jpg: its labels are empty" in result.err
    assert not list(tmp_path.glob("m*"))


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_keeps_a_model_and_a_checkpoint(tmp_path, folders):
    out, job = tmp_path / "m.safetensors", JobFolder(tmp_path / "m.safetensors.job")
    program = [sys.executable, "-c", "from napari_retina.cli.app import main; main()", "train"]
    command = subprocess.Popen(
        [*program, "--images", folders[0], "--labels", folders[1], "--out", out, *ENDLESS]
    )
    while command.poll() is None and not (job.status_file.exists() and job.read_status().step):
        time.sleep(0.1)
    command.send_signal(signal.SIGINT)
    assert command.wait(60) == 130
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
    job.write_recipe(job.read_recipe().model_copy(update={"tuning": None}))
    scores = iter([0.5, 0.6] + [0.55] * 20)
    monkeypatch.setattr(Run, "_validate", lambda run: {"av_dice": next(scores)})
    run = Run(job)
    run.train()
    assert (run.state.epoch, run.state.plateau_factor) == (7, 0.1)
    assert retina.load_model(job.best_model).card.validation == {"av_dice": 0.6}


def test_each_advanced_setting_changes_the_trained_weights(tmp_path, folders):
    def weights(name, advanced):
        steps = advanced.get("steps", 2)
        job = small_job(
            tmp_path / name, folders, advanced=advanced, steps=steps, epochs=1, warm_up=0
        )
        run = Run(job)
        run.state.use_costs = bool(run.recipe.loss.centreline_gain)
        run.train()
        return torch.cat([p.detach().flatten() for p in run.model.network.parameters()])

    usual, defaults = weights("usual", {}), default_settings("compact") | {"crop": 128, "batch": 2}
    defaults |= {"steps": 2, "rehearsal": 0.45}
    assert torch.equal(usual, weights("again", {}))
    for name in ADVANCED:
        assert not torch.equal(usual, weights(name, {name: 2 * defaults[name] or 1})), name


@pytest.mark.parametrize(
    ("advanced", "cause"),
    [
        ({"rate": 1}, "no setting 'rate'"),
        ({"batch": 0}, "batch"),
        ({"crop": 400}, "multiple of 32"),
        ({"seed": -1}, "seed"),
        ({"steps": -1}, "steps"),
        ({"rehearsal": 1}, "rehearsal"),
        ({"squared_dice": 0, "bce": 0}, "above 0"),
    ],
)
def test_bad_settings_are_refused(tmp_path, folders, advanced, cause):
    with pytest.raises(retina.RetinaError, match=cause):
        small_job(tmp_path, folders, advanced=advanced, steps=1)


def test_an_image_keeps_its_side_as_the_set_grows(tmp_path, folders, photograph, labels):
    def set_aside(*names):
        for name in names:
            Image.fromarray(variant(photograph[::4, ::4], ord(name))).save(
                folders[0] / f"{name}.png"
            )
            retina.write_labels(folders[1] / f"{name}.png", labels[::4, ::4])
        job, source = JobFolder(tmp_path / "job"), from_folders(*folders)
        data, faults = take_snapshot(job, source)
        assert faults == []
        return data.validation

    assert set_aside(*"mno") == ()
    assert set_aside("p") == ("p.png",)
    assert set_aside(*"abcde") == ("e.png", "p.png")
    for folder in folders:
        (folder / "p.png").rename(folder / "renamed.png")
    assert set_aside() == ("e.png", "renamed.png")


def test_a_vessel_mask_trains_the_vessels_and_leaves_the_type_outputs_alone(
    tmp_path, folders, labels
):
    retina.write_labels(folders[1] / "Jane Doe_gt.png", labels, "mask")
    run = Run(small_job(tmp_path / "job", folders, steps=1))
    run.train()
    by_output = run.model.network.head.weight.grad.reshape(3, -1).abs().sum(dim=1)
    assert (by_output > 0).tolist() == [False, False, True]


def wait_for(job, condition):
    while not condition(status := process.current_status(job)):
        assert status.state in ("preparing", "training"), status
        time.sleep(0.1)
    return status


def test_a_killed_job_is_called_so_and_resumes_from_its_checkpoint(tmp_path, folders):
    job = small_job(tmp_path / "job", folders, steps=150, epochs=10)
    process.start(job, job.read_recipe())
    wait_for(job, lambda _: job.checkpoint.exists())
    living = [p for p in psutil.Process().children() if p.status() != psutil.STATUS_ZOMBIE]
    (child,) = (p for p in living if str(job.path) in p.cmdline())
    child.kill()
    child.wait()
    assert "killed" in process.current_status(job).message

    process.start(job, job.read_recipe())
    assert wait_for(job, lambda status: status.state == "finished").step == 150
    assert job.log.read_text().count("from step 0") == 1


def test_running_out_of_memory_is_put_in_plain_words(tmp_path, folders, monkeypatch):
    from napari_retina.training.__main__ import main

    job = small_job(tmp_path / "job", folders, steps=1)
    monkeypatch.setattr(Run, "_step", lambda run: torch.empty(2**60, dtype=torch.uint8))
    assert main(job) == 1
    assert job.read_status().message.startswith("there is not enough memory")


def test_better_vessels_do_not_excuse_worse_types():
    untyped = ComparedImage(name="mask", before={"vessel_dice": 0.7}, after={"vessel_dice": 0.9})
    for types_after in ({"av_dice": 0.1}, {}):
        typed = ComparedImage(
            name="typed",
            before=untyped.before | {"av_dice": 0.7},
            after=untyped.after | types_after,
        )
        assert Comparison(images=(untyped, typed)).verdict == "not better"
    assert Comparison(images=(untyped,)).verdict == "better"


@pytest.mark.parametrize(
    ("types", "vessels", "verdict"),
    [(0.97, 0.92, "better"), (0.94, 0.92, "not better"), (0.99, 0.5, "not better")],
)
def test_labels_that_the_old_model_drew_are_judged_by_their_types(types, vessels, verdict):
    before = {"av_dice": 0.94, "av_accuracy": 0.95, "vessel_dice": 0.98}
    after = {"av_dice": 0.9, "av_accuracy": types, "vessel_dice": vessels}
    assert (
        Comparison(images=(ComparedImage(name="a", before=before, after=after),)).verdict == verdict
    )


def test_a_teacher_labels_photographs_and_muon_resumes_exactly(
    tmp_path, folders, photograph, labels
):
    def job(name):
        made = small_job(tmp_path / name, folders, steps=4)
        recipe = made.read_recipe()
        unlabelled = DataSet(name="unlabelled", images=folders[0], self_trained=True)
        schedule = recipe.schedule.model_copy(update={"muon": True})
        changes = {"data": (unlabelled,), "schedule": schedule, "tuning": None}
        made.write_recipe(recipe.model_copy(update=changes))
        return made

    whole, broken = job("whole"), job("broken")
    (run := Run(whole)).train()
    artery, vein, vessel, _ = run.data.examples[0].planes.transpose(2, 0, 1) > 127
    assert vessel.sum() == pytest.approx(np.count_nonzero(labels), rel=0.1)
    assert 0.35 < artery.sum() / (artery.sum() + vein.sum()) < 0.55

    first_part = Run(broken)
    first_part.optimiser.parts[1].register_step_post_hook(lambda *_: broken.stop_request.touch())
    first_part.train()
    broken.stop_request.unlink()
    Run(broken).train()
    assert broken.best_model.read_bytes() == whole.best_model.read_bytes()

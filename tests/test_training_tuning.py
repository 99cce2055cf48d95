"""What fine-tuning does beyond plain training."""

import tracemalloc

import pytest
import torch

import napari_retina as retina
from napari_retina.io.fingerprints import pixel_id
from napari_retina.io.images import write_png
from napari_retina.jobs.comparison import ComparedImage, Comparison
from napari_retina.jobs.fine_tuning import LEAST_STEPS, fine_tuning_recipe
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.recipe import DataSet, Draft
from napari_retina.jobs.snapshot import from_folders, take_snapshot
from napari_retina.models.catalog import model_path
from napari_retina.project.learnt import OWN_IMAGES, learnt_by
from napari_retina.training.__main__ import main
from napari_retina.training.checkpoint import RunState
from napari_retina.training.loop import Run
from napari_retina.training.pacing import is_behind_the_clock, learning_rate, progress_of
from tests.projects import swapped, variant

SMALL = {"crop": 128, "batch": 2, "rehearsal": 0, "steps": 6}


def write_set(folder, photograph, labels_by_name, **fields):
    for name, labels in labels_by_name.items():
        write_png(folder / f"images/{name}.png", variant(photograph, ord(name)))
        retina.write_labels(folder / f"labels/{name}.png", labels)
    return DataSet(name=OWN_IMAGES, images=folder / "images", labels=folder / "labels", **fields)


def make_job(path, data, scratch=False, **advanced):
    job = JobFolder(path)
    job.write_recipe(fine_tuning_recipe(data, "compact", 1, scratch, "cpu", SMALL | advanced))
    return job


def halves(plane):
    """Leave out the middle, where a place on one side reaches into the other."""
    rows = len(plane)
    return plane[: int(0.45 * rows)], plane[int(0.55 * rows) :]


@pytest.mark.parametrize("draft", ["compact", "avtoponet"])
def test_only_corrected_places_count_more(tmp_path, photograph, draft):
    labels = retina.segment(variant(photograph, ord("a")), draft)
    middle = len(labels) // 2
    labels[:middle] = swapped(labels[:middle])
    drafts = {"a.png": Draft(models=(model_path(draft),))}
    data = write_set(tmp_path, photograph, {"a": labels}, drafts=drafts)
    planes = Run(make_job(tmp_path / "job", data, centrelines=0)).data.examples[0].planes
    corrected, untouched = halves(planes[..., -1])
    vessels, _ = halves(planes[..., 2] > 127)
    assert (corrected[vessels] > 0).mean() > 0.9
    assert not untouched.any()


def test_partly_painted_labels_are_named_and_their_blank_part_is_not_learnt(
    tmp_path, photograph, labels
):
    half = labels.copy()
    half[len(half) // 2 :] = 0
    by_name = {"a": labels, "b": labels & retina.ARTERY, "c": half}
    job = make_job(tmp_path / "job", write_set(tmp_path, photograph, by_name, validation=1))
    run = Run(job)
    run.train()
    (warning,) = job.read_status().warnings
    assert "in b.png; c.png." in warning
    assert job.read_comparison().verdict == "unknown"
    whole, *partial = (example.planes[..., 2] > 127 for example in run.data.examples)
    for vessels in partial:
        assert vessels.sum() == pytest.approx(whole.sum(), rel=0.1)


def test_set_aside_images_are_learnt_after_the_verdict_and_never_judge_again(
    tmp_path, photograph, labels
):
    data = write_set(tmp_path, photograph, dict.fromkeys("ab", labels), validation=1)
    first, second = (pixel_id(variant(photograph, ord(name))) for name in "ab")
    whole, broken = (make_job(tmp_path / name, data) for name in ("whole", "broken"))
    run = Run(whole)
    drawn = []
    run.optimiser.parts[0].register_step_post_hook(
        lambda *_: drawn.append(run.batches.data.probabilities[1] > 0)
    )
    run.train()
    assert drawn == [False] * 4 + [True] * 2
    assert learnt_by(str(whole.judged_model)) == {first}
    assert learnt_by(str(whole.best_model)) == {first, second}
    (compared,) = whole.read_comparison().images
    judged = retina.segment(data.images / "b.png", whole.judged_model)
    assert compared.after["av_dice"] == retina.score(judged, labels)["av_dice"]

    part = Run(broken)
    part.optimiser.parts[0].register_step_post_hook(
        lambda *_: part.state.step == 4 and broken.stop_request.touch()
    )
    part.train()
    broken.stop_request.unlink()
    Run(broken).train()
    assert broken.best_model.read_bytes() == whole.best_model.read_bytes()

    def set_aside(*models):
        source = from_folders(data.images, data.labels)
        return take_snapshot(JobFolder(tmp_path / "next"), source, models=models)[0].validation

    write_set(tmp_path, photograph, dict.fromkeys("012", labels))
    assert set_aside() == ("b.png",)
    assert set_aside(str(whole.best_model)) == ()
    write_set(tmp_path, photograph, {"z": labels})
    assert set_aside(str(whole.best_model)) == ("z.png",)


def test_rehearsed_photographs_keep_the_parents_answers(tmp_path, photograph, labels):
    data = write_set(tmp_path, photograph, {"a": swapped(labels)})
    run = Run(make_job(tmp_path / "job", data, rehearsal=0.4))
    assert run.data.probabilities.tolist() == pytest.approx([0.6, 0.4])
    rehearsed = run.data.examples[1]
    parents = retina.segment(rehearsed.photograph)
    assert (rehearsed.planes[parents == retina.ARTERY, 0] > 127).mean() > 0.8

    run.train()
    buffers = zip(run.model.network.buffers(), retina.load_model().network.buffers(), strict=True)
    assert all(torch.equal(new, old.to(new.device)) for new, old in buffers)


def test_a_slow_machine_goes_through_the_whole_schedule(tmp_path):
    data = DataSet(name="any", images=tmp_path, labels=tmp_path)
    schedule = fine_tuning_recipe(data, "compact", minutes=1).schedule
    quick = RunState(step=2 * LEAST_STEPS, seconds=30)
    slow = RunState(step=LEAST_STEPS // 2, seconds=600)
    assert progress_of(schedule, quick) == progress_of(schedule, slow) == 0.5
    assert learning_rate(schedule, quick, 1) == learning_rate(schedule, slow, 1) > 0
    assert is_behind_the_clock(schedule, slow)
    assert not is_behind_the_clock(schedule, quick)
    assert progress_of(schedule, RunState(step=LEAST_STEPS, seconds=1200)) == 1


def test_memory_does_not_grow_with_the_number_of_images(tmp_path, photograph, labels):
    def peak(names):
        data = write_set(tmp_path / names, photograph, dict.fromkeys(names, labels), validation=1)
        job = make_job(tmp_path / names / "job", data, scratch=True)
        tracemalloc.start()
        Run(job)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak("ab")  # The first run also imports modules.
    assert peak("abcdefgh") < peak("abc") + photograph.nbytes


def test_a_stop_is_heard_while_the_images_are_prepared(tmp_path, photograph, labels):
    job = make_job(tmp_path / "job", write_set(tmp_path, photograph, dict.fromkeys("ab", labels)))
    job.stop_request.touch()
    assert main(job) == 0
    assert job.read_status().state == "stopped"
    assert not job.best_model.exists()


@pytest.mark.parametrize(
    ("overlap", "lost", "gained", "verdict"),
    [
        (0.83, 0.02, 0.01, "better"),
        (0.83, 0.09, 0.01, "not better"),
        (0.78, 0.01, 0.05, "better"),
        (0.75, 0.01, 0.05, "not better"),
    ],
)
def test_the_verdict_weighs_vessels_lost_against_overlap_gained(overlap, lost, gained, verdict):
    before = {"av_dice": 0.78, "vessel_dice": 0.8}
    after = before | {"av_dice": overlap}
    image = ComparedImage(name="a", before=before, after=after, lost=lost, gained=gained)
    comparison = Comparison(images=(image,))
    assert comparison.verdict == verdict
    assert f"loses {lost:.1%} that the old model found" in comparison.summary()

import pytest

import napari_retina as retina
from napari_retina.io.fingerprints import pixel_id
from napari_retina.models.card import DataCredit
from napari_retina.models.model import Model, save_model
from napari_retina.project.learnt import OWN_IMAGES, record_learnt
from tests.projects import correct, swapped, variant, write_photographs


@pytest.fixture
def project(tmp_path, photograph, labels):
    """Two done photographs, of which one has its types swapped, and one that is not done."""
    photos = write_photographs(tmp_path / "photos", photograph, ["a.png", "b.png", "c.png"])
    project = retina.open_project(photos)
    correct(photos / "a.png", labels, done=True)
    correct(photos / "b.png", swapped(labels), done=True)
    correct(photos / "c.png", labels)
    return project


def test_only_done_photographs_are_scored_and_with_their_present_labels(project, labels):
    comparison = retina.compare_models(project, ["compact"])
    scores = comparison.by_photograph["compact"]
    assert list(scores) == comparison.report.done == ["a.png", "b.png"]
    assert scores["a.png"]["av_accuracy"] > 0.99
    assert comparison.means["compact"]["av_accuracy"] == pytest.approx(0.5, abs=0.01)
    assert comparison.cautions == []

    correct(project.images / "b.png", labels, done=True)
    (project.images / "a.png").unlink()
    comparison = retina.compare_models(project, ["compact"])
    assert comparison.means["compact"]["av_accuracy"] > 0.99
    assert list(comparison.report.failed) == ["a.png"]


def test_photographs_that_a_model_learnt_from_are_named_or_left_out(project, tmp_path, photograph):
    parent, file = retina.load_model("compact"), tmp_path / "mine.safetensors"
    card = parent.card.model_copy(
        update={"training_data": (DataCredit(name=OWN_IMAGES, images=1),)}
    )
    save_model(Model(card, parent.network), file)
    assert "not known whether" in retina.compare_models(project, [file]).cautions[0]

    record_learnt(file, [pixel_id(variant(photograph, 0))])
    assert "has learnt from 1 of 2" in retina.compare_models(project, [file]).cautions[0]
    fair = retina.compare_models(project, [file], only_unseen=True)
    assert (fair.report.done, fair.cautions) == (["b.png"], [])


@pytest.mark.parametrize(("models", "cause"), [([], "at least one"), (["nothing"], "no model")])
def test_bad_models_are_refused(project, models, cause):
    with pytest.raises(retina.RetinaError, match=cause):
        retina.compare_models(project, models)

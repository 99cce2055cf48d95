import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import napari_retina as retina


@pytest.fixture
def save(tmp_path, photograph, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(photograph).save(tmp_path / name)

    return save


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_it_gives_the_same_labels_as_python(cli, save, tmp_path, labels):
    save("eye.png")
    result = cli("segment", "eye.png", "--out", "out", "--model", "compact", "--device", "auto")
    assert result.status == 0
    assert "100%" in result.err
    assert np.array_equal(retina.read_labels(tmp_path / "out/eye.png"), labels)


def test_names_are_mirrored_and_never_collide(cli, save, tmp_path):
    save("in/a.jpg", "in/A.TIF", "in/[b]old.1.jpg", "in/眼/a.bmp", "in/x.jpg", "more/x.jpg")
    (tmp_path / "in/._a.jpg").write_bytes(b"resource fork")
    (tmp_path / "in/Thumbs.db").write_bytes(b"cache")
    assert cli("segment", "in", "more", "in/a.jpg", "--out", "out").status == 0
    assert files_in(tmp_path / "out") == [
        *("A.TIF.png", "[b]old.1.png", "a.jpg.png", "in/x.png", "more/x.png", "眼/a.png")
    ]


def test_a_bad_file_is_named_and_the_others_go_on(cli, save, tmp_path):
    save("in/cut.jpg", "in/cut2.png", "in/good.jpg")
    for name in ("in/cut.jpg", "in/cut2.png"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:9000])
    (tmp_path / "in/[red]text.png").write_text("no image")
    Image.new("RGB", (300, 300)).save(tmp_path / "in/black.png")
    result = cli("segment", "in", "missing.jpg", "--out", "out")
    assert result.status == 1
    for line in [
        "cut.jpg: it is truncated",
        "cut2.png: it is truncated",
        "[red]text.png: it is not an image",
        "black.png: the image is blank",
        "missing.jpg: No such file",
    ]:
        assert line in result.err
    assert files_in(tmp_path / "out") == ["good.png"]


def test_existing_labels_are_kept_unless_told(cli, save, tmp_path):
    save("in/eye.jpg")
    corrected = tmp_path / "in/out/eye.png"
    retina.write_labels(corrected, np.ones((4, 4), np.uint8))
    result = cli("segment", "in", "--out", "in/out")
    assert (result.status, retina.read_labels(corrected).shape) == (0, (4, 4))
    assert "--overwrite" in result.err
    assert cli("segment", "in", "--out", "in/out", "--overwrite").status == 0
    assert retina.read_labels(corrected).shape == (640, 700)
    assert files_in(tmp_path / "in/out") == ["eye.png"]


def test_an_input_is_never_overwritten(cli, save, tmp_path):
    save("in/eye.png")
    (tmp_path / "link").symlink_to("in")
    before = (tmp_path / "in/eye.png").read_bytes()
    result = cli("segment", "in", "--out", "link", "--overwrite")
    assert result.status == 1
    assert "would overwrite the input" in result.err
    assert (tmp_path / "in/eye.png").read_bytes() == before


def test_an_empty_folder_is_an_error(cli, tmp_path):
    result = cli("segment", tmp_path, "--out", tmp_path / "out")
    assert result.status == 1
    assert "no image files" in result.err


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("napari_retina.cli.app", "torch napari qtpy numpy"),
        ("napari_retina.training.loop", "napari qtpy skfmm"),
    ],
)
def test_heavy_imports_stay_where_they_belong(module, unwanted):
    code = f"import sys, {module}; print(*set(sys.modules) & set({unwanted!r}.split()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""

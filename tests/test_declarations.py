"""A new measure or network is one new file and one line. Each is tried in a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import napari_retina as retina
from napari_retina.sample_data import PHOTOGRAPH

MEASURE = """
from napari_retina.measures.definitions import PhotographMeasure, ZoneMeasure

def mean_green(vasculature):
    return vasculature.photograph[vasculature.labels > 0, 1].mean()

def green_in_zone(vessels):
    if not vessels.mask.any():
        return "no vessel is there"
    return vessels.photograph[vessels.mask, 1].mean()

MEASURES = [
    PhotographMeasure("green", "Green of all vessels", mean_green),
    ZoneMeasure("green", "Green in the zone", green_in_zone),
]
"""

USE_MEASURE = """
import sys
from pathlib import Path
import numpy as np
import napari_retina as retina
from napari_retina.measures import columns, display

photograph = retina.load_photograph(sys.argv[1]).copy()
labels = np.zeros(photograph.shape[:2], np.uint8)
labels[700:709, 300:1100] = retina.VEIN
photograph[labels > 0, 1] = 33
landmarks = retina.Landmarks(disc=retina.Disc(centre=(700, 250), radius=90))
result = retina.measure(photograph, labels, landmarks)

assert {"green", "artery_zone_c_green"} <= set(columns.MEASURES)
assert result.values["green"] == result.values["vein_zone_b_green"] == 33
assert result.reasons["artery_field_green"] == "no artery is labelled"
assert ("Green of all vessels", "33.000", "") in display.photograph_rows(result)
assert display.zone_rows(result, "zone_b")[0][0] == "Green in the zone"
retina.write_report("report.html", photograph, labels, result)
report = Path("report.html").read_text("utf-8")
assert "Green of all vessels: 33.000" in report
assert "<th>Green in the zone</th>" in report
"""

NETWORK = """
from torch import nn

def build(outputs):
    return nn.Conv2d(6, outputs, 5, padding=2)
"""

SAVE_NETWORK = """
import torch
from napari_retina.models.card import Design, ModelCard
from napari_retina.models.catalog import SHIPPED_MODELS, WEIGHTS
from napari_retina.models.model import Model, build_network, save_model

assert "tiny" not in SHIPPED_MODELS
design = Design(architecture="tiny", preprocessing="log_ratio", diameter=128, classes=("vessel",))
model = Model(ModelCard(name="tiny", design=design), build_network(design, torch.device("cpu")))
save_model(model, WEIGHTS / "tiny.safetensors")
"""

USE_NETWORK = """
import sys
import napari_retina as retina
from napari_retina.models.card import read_card
from napari_retina.models.catalog import SHIPPED_MODELS, model_path

assert SHIPPED_MODELS["tiny"] == "One convolution"
assert read_card(model_path("tiny")).design.size_multiple == 1
assert "torch" not in sys.modules
assert retina.predict(sys.argv[1], "tiny", check=False).labels.shape == (1411, 1411)
"""


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("*.safetensors", "__pycache__")
    return shutil.copytree(Path(retina.__file__).parent, tmp_path / "napari_retina", ignore=ignored)


def add_line(file, after, line):
    text = file.read_text("utf-8")
    assert after in text
    file.write_text(text.replace(after, f"{after}\n    {line}"), "utf-8")


def run_with(package, script):
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    # A script must never write into the installed package.
    guard = f"import napari_retina; assert napari_retina.__path__[0] == {str(package)!r}"
    command = [sys.executable, "-c", guard + script, str(PHOTOGRAPH)]
    subprocess.run(command, cwd=package.parent, env=environment, check=True)


def test_a_new_measure_reaches_the_columns_the_panel_and_the_report(package):
    (package / "measures/definitions/green.py").write_text(MEASURE)
    add_line(package / "measures/table.py", "MODULES = (", '"green",')
    run_with(package, USE_MEASURE)


def test_a_new_network_is_listed_without_torch_and_predicts(package):
    (package / "models/networks/tiny.py").write_text(NETWORK)
    line = '"tiny": Architecture(1, "One convolution"),'
    add_line(package / "models/networks/__init__.py", "ARCHITECTURES = {", line)
    run_with(package, SAVE_NETWORK)
    run_with(package, USE_NETWORK)

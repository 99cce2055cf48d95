"""What docs/architecture.md says on adding things, tried in a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import napari_retina as retina
from napari_retina.sample_data import PHOTOGRAPH

pytestmark = pytest.mark.xdist_group("gui")  # These tests open a window too.

PAGE = (Path(__file__).parents[1] / "docs/architecture.md").read_text("utf-8")

USE_TOOL = """
import napari
import numpy as np
from tests.gui.driver import CONTROL, Driver

gui = Driver(napari.Viewer())
gui.viewer.add_image(napari_retina.load_photograph(sys.argv[1]))
gui.open_panel()
gui.press("Dot")
gui.key("V")
gui.drag((700, 700))
assert gui.labels[700, 700] == napari_retina.VEIN
gui.key("Z", CONTROL)
assert not gui.labels.any()
"""

USE_RESULT = """
import shutil

shutil.copy(sys.argv[1], "eye.jpg")
napari_retina.open_project(".")
first, second = (napari_retina.analyse("eye.jpg") for _ in range(2))
assert 50 < first.row["exposure"] < 200
assert second.recall("exposure") == {"exposure": first.row["exposure"]}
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

assert "artery_zone_c_green" in columns.MEASURES
assert result.values["vein_zone_b_green"] == 33
assert result.reasons["artery_field_green"] == "no artery is labelled"
assert display.zone_rows(result, "zone_b")[0][0] == "Mean green"
retina.write_report("report.html", photograph, labels, result)
report = Path("report.html").read_text("utf-8")
assert "<th>Mean green</th>" in report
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
    ignored = shutil.ignore_patterns("rfarn.safetensors", "__pycache__")
    return shutil.copytree(Path(retina.__file__).parent, tmp_path / "napari_retina", ignore=ignored)


def follow_the_page(package, heading):
    """Write the file and add the line that a section of the page shows."""
    section = " ".join(PAGE.partition(f"### {heading}\n\n")[2].partition("\n\n")[0].split())
    file, line, table, table_file = re.findall("`(.*?)`", section)
    source = re.search(rf"### {heading}\n.*?```py\n(.*?)```", PAGE, re.DOTALL)[1]
    (package.parent / file).write_text(source, "utf-8")
    text = (package / table_file).read_text("utf-8")
    changed, count = re.subn(rf"^{table} = [({{]$", rf"\g<0>\n    {line}", text, flags=re.M)
    assert count == 1
    (package / table_file).write_text(changed, "utf-8")


def run_with(package, script):
    environment = os.environ | {
        "PYTHONPATH": f"{package.parent}{os.pathsep}{Path(__file__).parents[1]}"
    }
    # A script must never write into the installed package.
    guard = f"import sys, napari_retina; assert napari_retina.__path__[0] == {str(package)!r}"
    command = [sys.executable, "-c", guard + script, str(PHOTOGRAPH)]
    subprocess.run(command, cwd=package.parent, env=environment, check=True)


# The tool is tried in a window, which would close the menus of another on the same screen.
@pytest.mark.xdist_group("gui")
@pytest.mark.parametrize(
    ("heading", "scripts"),
    [
        ("A tool", [USE_TOOL]),
        ("A measure", [USE_MEASURE]),
        ("A result of a photograph", [USE_RESULT]),
        ("A network", [SAVE_NETWORK, USE_NETWORK]),
    ],
    ids=["tool", "measure", "result", "network"],
)
def test_one_file_and_one_line_are_enough(package, heading, scripts):
    follow_the_page(package, heading)
    for script in scripts:
        run_with(package, script)

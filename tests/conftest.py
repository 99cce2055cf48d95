import os
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import pytest
from hypothesis import settings

import napari_retina as retina
from napari_retina.cli.app import main
from napari_retina.sample_data import PHOTOGRAPH
from tests.projects import by_file

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("NAPARI_RETINA_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("RETINA_DATA"):
        pytest.skip("RETINA_DATA is not set")
    return Path(os.environ["RETINA_DATA"])


@pytest.fixture(scope="session")
def photograph():
    """The sample, halved, and cut so that rows and columns cannot be confused."""
    small = cv2.resize(retina.load_photograph(PHOTOGRAPH), (700, 700), interpolation=cv2.INTER_AREA)
    return small[30:-30]


@pytest.fixture(scope="session")
def labels(photograph):
    return retina.segment(photograph)


@pytest.fixture
def cli(capfd, monkeypatch):
    """Run `napari-retina` in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["napari-retina", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capfd.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run


@pytest.fixture
def measure(cli, tmp_path):
    """Run `napari-retina measure`, and read its table."""

    def run(*arguments):
        result = cli("measure", *arguments, "--out", tmp_path / "table.csv", "--overwrite")
        if (tmp_path / "table.csv").exists():
            result.rows = by_file(tmp_path / "table.csv")
        return result

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Windows on one screen take each other's keys, so one process runs all the GUI's tests."""
    for item in items:
        if item.path.parent.name == "gui":
            item.add_marker(pytest.mark.xdist_group("gui"))

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

import napari_retina as retina
from napari_retina.sample_data import PHOTOGRAPH

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(examples(page, "sh")).replace("--minutes 1", "--set steps=2").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("napari-retina ")]


def pages_with(find):
    return pytest.mark.parametrize("page", list(filter(find, PAGES)), ids=lambda page: page.name)


@pages_with(lambda page: examples(page, "python"))
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PHOTOGRAPH, "eye.jpg")
    names = {}
    for example in examples(page, "python"):
        exec(example, names)
    assert names["labels"].shape == (1411, 1411)


@pages_with(commands)
def test_the_commands_run(page, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()
    shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    cli("segment", "photos", "--out", "labels")
    for command in commands(page):
        assert cli(*command).status == 0
        assert Path(command[command.index("--out") + 1]).exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


DOCUMENTED = [name for name in retina.__all__ if callable(getattr(retina, name))]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_everything_public_has_its_parameters_and_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(retina, name)
    text = inspect.getdoc(public)
    for parameter in inspect.signature(public).parameters if inspect.isfunction(public) else ():
        assert re.search(rf"^(\w+, )*{parameter}(, \w+)* :", text, re.MULTILINE), parameter
    runner = doctest.DocTestRunner()
    outcome = runner.run(doctest.DocTestParser().get_doctest(text, {}, name, None, None))
    assert outcome.attempted > 0
    assert outcome.failed == 0

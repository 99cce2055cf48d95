"""A large study's speed, and the retest error.

`python -m benchmarks.study speed` needs a screen, so run it under xvfb-run on a server. It makes
the rows up, and measures no photograph. `python -m benchmarks.study retest TABLE PAIRS` takes the
table that `measure` wrote for clinic/repeats, and that folder's pairs.csv.
"""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import typer

import napari_retina as retina
from napari_retina.analysis.decisions import Annotation
from napari_retina.measures.columns import MEASURES
from napari_retina.project.catalogue import Catalogue
from napari_retina.project.entry import write_entry
from napari_retina.study.retest import RETEST_ERRORS, change_columns, changes
from tests.studies import PATTERN, REJECTED, made_up_project

app = typer.Typer(add_completion=False)


@contextmanager
def timed(title):
    """The CPU time is that of all threads, so it does not depend on what else the machine does."""
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    print(f"{title:52}{time.process_time() - cpu:7.3f} s CPU {time.perf_counter() - wall:7.3f} s")


def large_project(folder, count):
    """Each patient has two visits with a folder each, and each visit both eyes."""
    random, rows = np.random.default_rng(0), {}
    for number in range(count):
        name = f"{number // 4:05}/visit {number // 2 % 2 + 1}/{('OD', 'OS')[number % 2]}_1.jpg"
        row = dict(zip(MEASURES, random.normal(1, 0.1, len(MEASURES)).tolist(), strict=True))
        row |= {"avr": random.normal(0.67, 0.06), "avr_uncertainty": random.uniform(0.01, 0.055)}
        rows[name] = REJECTED if number % 7 == 6 else row

    def decide_a_tenth(project):
        catalogue = Catalogue(project)
        for name in list(rows)[::10]:
            noted = Annotation().deciding(note="seen")
            write_entry(project.folder, name, catalogue.identify(name), noted, None)

    project = made_up_project(folder, rows, decide_a_tenth)
    retina.set_names(project, PATTERN)
    return project


def time_the_window(project):
    import napari
    from qtpy.QtWidgets import QApplication

    from tests.gui.driver import Driver

    gui = Driver(napari.Viewer())
    gui.open_panel()
    study = gui.app.study
    study.walker._go_to_the_first = lambda: None  # The files are no photographs.
    with timed("Window: open the folder, and then its study table"):
        study.walker.open(project.images)
        gui.wait(lambda: not study.walker.busy)
        study.show_table()
        gui.wait(lambda: len(study.panel.live.table))
        study.panel.repaint()
    assert not study.panel.live.study.waiting
    page = study.panel.photographs
    filters = page.filters

    def choose(box, text):
        box.setCurrentText(text)
        filters.changed.emit()

    steps = {
        "sort by AVR": lambda: filters.sort("avr"),
        "sort by patient": lambda: filters.sort("patient"),
        "check these first": filters.check_first,
        "scatter plot of CRAE": lambda: choose(filters.y, "CRAE (px)"),
        "select all, and sort by file": lambda: (page.view.selectAll(), filters.sort("file")),
        "filter by quality": lambda: choose(filters.quality, "good"),
        "search": lambda: (filters.search.setText("visit 2"), filters.changed.emit()),
    }
    for title, step in steps.items():
        QApplication.processEvents()
        with timed(f"Window: {title}"):
            step()
            study.panel.repaint()
    gui.viewer.close()


@app.command()
def speed(count: int = 10_000):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NAPARI_RETINA_HOME"] = f"{scratch}/home"
        project = large_project(Path(scratch, "photos"), count)
        open_study = retina.open_study  # The imports are not timed.
        with timed("Python: open_study, and its table"):
            study = open_study(project.images)
            study.photographs()
        with timed("Python: the table of eyes"):
            study.eyes()
        for suffix in (".csv", ".xlsx"):
            with timed(f"Python: write the table as {suffix}"):
                study.write_table(Path(scratch, f"table{suffix}"))
        time_the_window(project)


@app.command()
def retest(table: Path, pairs: Path):
    rows = pd.read_csv(table)
    rows.index = rows["file"].str.rpartition("/")[2]
    names = pd.read_csv(pairs)
    compared = changes(rows.loc[names["first"]], rows.loc[names["second"]])
    for measure, in_use in RETEST_ERRORS.items():
        change, _, exceeds = change_columns(measure)
        differences = compared[change].dropna()
        coefficient = 1.96 * np.sqrt(np.mean(differences**2))
        print(
            f"{measure}: {len(differences)} pairs, repeatability {coefficient:.3g}; "
            f"{(abs(differences) > in_use).sum()} exceed the {in_use} in use, and "
            f"{(compared[exceeds] == 'yes').sum()} their own retest error"
        )


if __name__ == "__main__":
    app()

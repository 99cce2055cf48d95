"""Making projects and deciding things in them, without a window."""

import csv

import numpy as np

import napari_retina as retina
from napari_retina.io.images import write_png
from napari_retina.project.autosave import Autosaver
from napari_retina.project.library import Library

DISC = retina.Disc(centre=(300, 120), radius=45)


def rows_of(table):
    with table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def by_file(table):
    rows = rows_of(table)
    assert len({row["file"] for row in rows}) == len(rows)
    return {row["file"]: row for row in rows}


def swapped(labels):
    return np.uint8([0, 2, 1, 3, 4])[labels]


def variant(photograph, number):
    """Another photograph, which looks the same but for its corner."""
    other = photograph.copy()
    other[0, 0] = number % 256, number // 256, 7
    return other


def write_photographs(folder, photograph, names):
    for number, name in enumerate(names):
        write_png(folder / name, variant(photograph, number))
    return folder


def decide(path, change, project=None):
    """Change what is stored about a photograph, as a window does."""
    saver = Autosaver()
    with saver.borrowed(Library(for_a_window=True).look_up(path, project)) as claim:
        saver.save(claim, change(claim.latest))
    saver.flush()
    assert not saver.problem


def correct(path, labels, done=False, project=None):
    decide(path, lambda annotation: annotation.edited(labels, None, "Ada"), project)
    if done:
        decide(path, lambda annotation: annotation.approved(None, "Ada"), project)


def set_fields(path, **fields):
    decide(path, lambda annotation: annotation.deciding(**fields))


def own_labels(path, project=None):
    labels = retina.analyse(path, project).annotation.labels
    return labels and labels.array

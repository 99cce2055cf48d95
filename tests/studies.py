"""Studies whose rows are made up, so that nothing needs measuring."""

import numpy as np

import napari_retina as retina
from napari_retina.analysis.row import COLUMNS
from napari_retina.io.images import encode_png
from napari_retina.project.library import Library
from napari_retina.project.results import Options
from napari_retina.project.rows import PackedRow, RowKeys, keep_rows

PATTERN = "{patient}/{visit}/{eye}_*"
ORDINARY = {
    "status": "ok",
    "state": "segmented",
    "labels": "predicted",
    "quality": "good",
    "quality_score": 0.9,
    "avr": 0.66,
    "avr_uncertainty": 0.02,
    "crae_px": 16.0,
    "crae_uncertainty_px": 0.4,
    "crve_px": 24.0,
    "crve_uncertainty_px": 0.4,
    "field_diameter": 1000.0,
    "disc_radius_px": 70.0,
}
REJECTED = dict.fromkeys(ORDINARY) | {
    "status": "rejected",
    "state": "new",
    "quality": "reject",
    "quality_score": 0.1,
    "quality_cause": "it is too dark",
    "reasons": "it is too dark",
}


def tiny_picture(number):
    pixels = np.full((8, 8, 3), 90, np.uint8)
    pixels[0, 0] = number % 256, number // 256, 7
    return encode_png(pixels)


def made_up_project(folder, rows, decide=None):
    """Give each name a file of its own, and a stored row that differs from ORDINARY as it says."""
    for number, name in enumerate(rows):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(tiny_picture(number))
    project = retina.open_project(folder)
    if decide:
        decide(project)
    library = Library()
    keys, packed = RowKeys(library, project, Options()), {}
    for name, row in rows.items():
        library.catalogue(project).identify(name)
        packed[name] = PackedRow.of(dict.fromkeys(COLUMNS) | ORDINARY | row, keys.of(name))
    library.save_indexes()
    keep_rows(project, packed)
    return project


def made_up_study(folder, rows):
    return retina.open_study(made_up_project(folder, rows), PATTERN)

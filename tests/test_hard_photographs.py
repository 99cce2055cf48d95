"""From the file to its row, on the photographs that clinics really bring."""

import csv

from napari_retina.measures.columns import MEASURES

VESSEL_FIGURES = [name for name in MEASURES if name.startswith(("artery", "vein", "vessel", "avr"))]


def has_figures(row):
    return any(row[name] for name in VESSEL_FIGURES)


def test_a_clinics_clear_cases(data, measure):
    folder = data / "clinic/test"
    with (folder / "clear_cases.csv").open() as file:
        kinds = {row["file"]: row["model_labelled_as"] for row in csv.DictReader(file)}
    rows = measure(*(folder / "images" / name for name in kinds)).rows

    def of_kind(kind):
        return [rows[name] for name in kinds if kinds[name] == kind]

    assert [row["file"] for row in of_kind("reject") if has_figures(row)] == []
    assert sum(row["status"] == "ok" for row in of_kind("good")) >= 15


def test_awkward_pictures_have_sound_figures_or_a_cause(data, measure):
    rows = {name.removesuffix(".jpg"): row for name, row in measure(data / "awkward").rows.items()}
    for name in ("cataract", "off_axis_blurred", "graham_filtered"):
        assert rows[name]["quality"] != "good"
        assert rows[name]["quality_cause"] or rows[name]["reasons"]
    for name in ("external_eye", "smartphone_glare"):
        assert not has_figures(rows[name])
    for name in ("infrared", "angiogram"):
        assert 0.02 < float(rows[name]["vessel_field_density_share"]) < 0.25
        assert not rows[name]["avr"]

"""Patients, visits and eyes: from paths and tables, into files that other programs read."""

import openpyxl
import pandas as pd
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_retina as retina
from napari_retina.io.images import write_png
from napari_retina.io.table_writing import guarded, unguarded
from napari_retina.io.who import NamePattern
from napari_retina.study.visits import in_order
from tests.projects import rows_of
from tests.studies import PATTERN, made_up_project, made_up_study
from tests.test_photograph_files import write_dicom


@pytest.mark.parametrize(
    ("pattern", "path", "who"),
    [
        (PATTERN, "007/v1/OD_1.jpg", ("007", "v1", "right")),
        (PATTERN, "site/Müller/2024-01-02/left_a.b.TIF", ("Müller", "2024-01-02", "left")),
        (PATTERN, "v1/OD_1.jpg", ("", "", "")),
        (PATTERN, "007/v1/OU_1.jpg", ("", "", "")),
        ("{patient}_{eye}_*", "train/1221_OI_f_3.jpg", ("1221", "", "left")),
        ("{patient}_{eye}", "P_01_os.png", ("P_01", "", "left")),
        ("Image_{patient}{eye}.jpg", "Image_01R.jpg", ("01", "", "right")),
        ("{patient}/*{eye}*", "a/colour_R.jpg", ("a", "", "right")),
        ("{eye}-{patient}", "Right-1.2.jpg", ("1.2", "", "right")),
        ("{patient}\\{visit}\\", "a/b/c.jpg", ("a", "b", "")),
        ("{patient}/**/{eye}", "a/b/c/L.jpg", ("a", "", "left")),
    ],
)
def test_a_pattern_reads_the_end_of_a_path(pattern, path, who):
    assert NamePattern(pattern).read(path) == who


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("{name}_*", "knows only"),
        ("{patient", "knows only"),
        ("{patient}{visit}", "nothing says where"),
        ("{patient}/{patient}_*", "only once"),
        ("{patient}" + "_*" * 9, "at most"),
        ("{patient}-{eye}", "fits none of these photographs, such as 1/a/OD_1.png"),
        ("absent.csv", "neither a table nor a pattern"),
    ],
)
def test_bad_names_are_refused_before_anything_is_measured(measure, tmp_path, names, cause):
    made_up_project(tmp_path / "photos", {"1/a/OD_1.png": {}})
    assert cause in measure(tmp_path / "photos", "--names", names).err
    assert not (tmp_path / "table.csv").exists()


@pytest.mark.parametrize(
    "visits",
    [
        ["Screening", "baseline", "week 6", "3 months", "M12", "year 2"],
        ["V1", "v2", "V10", ""],
        ["30.11.2023", "02.01.2024", "01.02.2024"],
        ["11/30/2023", "01/02/2024", "02/01/2024"],
        ["31 Dec 2023", "February 3, 2024", "2024-02-10", "Apr 2024"],
        ["preop", "postop"],
    ],
)
def test_visits_are_put_in_order(visits):
    assert in_order(visits[::-1]) == visits


def test_a_visit_that_counts_back_comes_before_the_baseline():
    visits = ["screening", "week -2", "day -7", "baseline", "day 1", "day-7"]
    assert in_order(visits[::-1]) == visits


@pytest.mark.parametrize(
    "content",
    [
        b"file,patient,visit,eye,pixel_size_um\na.png,007,V1,OD,19.5\nb.png,,,,\n",
        "Kohorte;\r\nSubject ID;Image;Laterality;Timepoint;µm/px;AL (mm)\r\n"
        "007;A;r.;V1 ;19,5;23,1\r\n".encode("cp1252"),
    ],
)
def test_one_table_gives_names_and_sizes(cli, tmp_path, content):
    project = made_up_project(tmp_path / "photos", {"a.png": {}, "b.png": {}})
    (tmp_path / "names.csv").write_bytes(content)
    result = cli("names", project.images, tmp_path / "names.csv")
    assert result.out.splitlines()[1].split() == ["007", "V1", "right", "a.png"]
    assert "1 of 2" in result.err
    assert retina.analyse(project.images / "a.png").pixel_sizes.table == 19.5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,patient,eye\na.png,1,OU", "line 2: 'OU' names no eye"),
        ("file,patient\na.png,1\nA.png,2", "twice"),
        ("patient,visit\n1,2", "needs the heading 'file'"),
        ("file,patient id,subject id\na.png,1,2", "could hold the patients"),
        ("file,patient\nz.png,1", "names none"),
    ],
)
def test_a_doubtful_table_of_names_is_refused(cli, tmp_path, content, cause):
    project = made_up_project(tmp_path / "photos", {"a.png": {}})
    (tmp_path / "names.csv").write_text(content)
    assert cause in cli("names", project.images, tmp_path / "names.csv").err


def test_a_line_names_one_photograph(cli, tmp_path):
    photos, table = tmp_path / "photos", tmp_path / "names.csv"
    made_up_project(photos, {"a/IMG1.png": {}, "b/IMG1.png": {}})
    table.write_text("file,patient\nIMG1.png,007")
    measure = ("measure", photos, "--names", table, "--eyes", tmp_path / "eyes.csv")
    for command in (("names", photos, table), measure):
        assert "fits both a/IMG1.png and b/IMG1.png" in cli(*command).err
    table.write_text("file,patient\na/IMG1.png,007\nb/IMG1,008\nb/IMG2.png,008")
    for command in (("names", photos, table), measure):
        assert "1 of the table's lines fit no photograph, such as b/img2.png" in cli(*command).err
    assert [row["patient"] for row in rows_of(tmp_path / "eyes.csv")] == ["007", "008"]


def test_measure_names_eyes_and_flags_the_wrong_one(cli, tmp_path, photograph):
    photos = tmp_path / "photos"
    write_png(photos / "007/v1/OD_1.png", photograph)  # The sample shows a left eye.
    write_dicom(photos / "loose.dcm", photograph)
    dataset = pydicom.dcmread(photos / "loose.dcm")
    dataset.PatientID, dataset.PatientName, dataset.StudyDate = "SECRET", "Secret^S", "19990102"
    dataset.save_as(photos / "loose.dcm")
    table, eyes = tmp_path / "table.csv", tmp_path / "eyes.csv"
    assert "no photograph has a patient" in cli("measure", photos, "--eyes", eyes).err

    result = cli("measure", photos, "--out", table, "--eyes", eyes, "--names", PATTERN)
    assert "1 photographs have no patient, such as loose.dcm" in result.err
    named, loose = rows_of(table)
    assert list(named)[:9] == [
        *("file", "patient", "visit", "eye", "status", "quality", "cautions", "avr", "crae_px")
    ]
    assert (named["patient"], named["eye"], named["eye_in_picture"]) == ("007", "right", "left")
    assert "the name says right eye, but it looks like a left eye" in named["check"]
    assert (loose["patient"], loose["visit"], loose["eye"], loose["check"]) == ("", "", "left", "")
    assert "secret" not in table.read_text("utf-8").lower()
    (eye,) = rows_of(eyes)
    assert named.items() <= eye.items()
    for path in (table, eyes):
        dictionary = rows_of(path.with_suffix(".dictionary.csv"))
        assert [row["column"] for row in dictionary] == list(rows_of(path)[0])
        assert all(row["meaning"] for row in dictionary)


def test_identifiers_join_as_they_are_and_nothing_runs(tmp_path):
    patients = ["007", "1e5", "2024-01-02", "Müller, A", "-3"]
    study = made_up_study(tmp_path / "photos", {f"{p}/01/R_.png": {} for p in [*patients, "=1+1"]})
    assert "'=1+1" in study.write_table(tmp_path / "table.csv")[0]
    assert (tmp_path / "table.csv").read_bytes().startswith(b"file,patient,visit,")
    table = pd.read_csv(tmp_path / "table.csv")
    assert len(table.merge(pd.DataFrame({"patient": patients}))) == len(patients)
    assert all((tmp_path / "photos" / file).exists() for file in table["file"])
    assert not table["file"].str.startswith(("=", "-")).any()
    assert (table["avr"].dtype, table["crae_um"].dtype) == (float, float)

    assert study.write_table(tmp_path / "table.xlsx") == []
    book = openpyxl.load_workbook(tmp_path / "table.xlsx")
    assert book.sheetnames == ["Photographs", "Eyes", "Dictionary"]
    rows = list(book["Photographs"].iter_rows(min_row=2))
    assert {row[1].value for row in rows} == {*patients, "=1+1"}
    assert {(cell.data_type, cell.number_format) for row in rows for cell in row[:4]} == {
        ("s", "@")
    }
    assert {(row[2].value, row[7].value) for row in rows} == {("01", 0.66)}


@given(st.text("=+-@;\t\n '\"a1", min_size=1, max_size=6))
def test_no_part_of_a_cell_starts_a_formula(text):
    for column in ("file", "note"):
        cell = guarded(column, text)
        is_a_number = cell.lstrip("+-").isdigit() and cell[1:2] not in ("+", "-")
        assert is_a_number or not cell.lstrip().startswith(tuple("=+-@"))
        assert not any(f"{mark}{start}" in cell for mark in ";\t\n" for start in "=+-@")
    if "'" not in text[1:]:
        assert unguarded(guarded("file", text)) == text

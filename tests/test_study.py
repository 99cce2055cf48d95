"""A study from the command line and Python: eyes, changes, flags, agreement and the report."""

import base64
import json
import re
import shutil

import imagecodecs
import numpy as np
import pydicom
import pytest

import napari_retina as retina
from napari_retina.batch import workers
from napari_retina.io.images import write_png
from napari_retina.project.results import Options
from napari_retina.project.scale import set_pixel_size
from napari_retina.study.selection import Selection
from napari_retina.study.statistics import bland_altman
from napari_retina.study.study import study_of
from napari_retina.study.wording import TWO_EYES, change_lines
from tests.projects import DISC, correct, own_labels, rows_of, set_fields, swapped
from tests.studies import PATTERN, REJECTED, made_up_project, made_up_study
from tests.test_photograph_files import write_dicom


def test_the_icc_of_shrout_and_fleiss():
    """Their table 2 gives ICC(2,1) = 0.29. The interval is that of `ICC` in R's psych package."""
    judges = [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]]
    ratings = np.transpose(judges)
    assert retina.icc(ratings) == pytest.approx((0.28976, 0.01879, 0.76108), abs=1e-5)
    assert retina.icc([*ratings, [1, np.nan, 2, 3]]) == retina.icc(ratings)
    assert retina.icc([[1, 1], [2, 2], [4, 4]]) == (1, 1, 1)
    assert np.isnan(retina.icc(ratings[:2])).all()


def test_the_limits_of_bland_and_altman():
    """The peak flow meters of their 1986 paper differ by -2.1 with a deviation of 38.8 l/min."""
    wright = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427]
    mini = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451]
    bias, lower, upper = bland_altman(mini, wright)
    assert bias == pytest.approx((-2.1, -22.0, 17.8), abs=0.06)
    assert (upper - lower) / (2 * 1.96) == pytest.approx(38.8, abs=0.05)


def test_an_eye_and_visit_takes_its_best_photograph(tmp_path):
    rows = {
        "1/a/R_1.png": REJECTED,
        "1/a/R_2.png": {"quality": "usable", "avr_uncertainty": 0.01},
        "1/a/R_3.png": {"avr_uncertainty": 0.03},
        "1/a/R_4.png": {"avr_uncertainty": 0.02},
        "1/a/R_5.png": {"avr_uncertainty": 0.01, "eye_in_picture": "left"},
        "1/a/L_1.png": {},
        "1/a/L_2.png": {"state": "done", "quality": "usable"},
        "10/a/L_1.png": {},
        "2/a/L_1.png": REJECTED,
        "stray.png": {},
    }
    eyes = made_up_study(tmp_path, rows).eyes()
    assert eyes[["file", "photograph_count", "status"]].to_numpy().tolist() == [
        ["1/a/R_4.png", 5, "ok"],
        ["1/a/L_2.png", 2, "ok"],
        ["2/a/L_1.png", 1, "rejected"],
        ["10/a/L_1.png", 1, "ok"],
    ]


def test_change_is_from_the_first_visit_with_figures_and_judged_by_the_retest_error(tmp_path):
    larger = {"field_diameter": 2000.0, "disc_radius_px": 140.0}
    larger |= {"crae_px": 32.0, "crve_px": 48.0}
    rows = {
        "1/v1/R_.png": REJECTED,
        "1/v2/R_.png": {"pixel_size_um": 10.0},
        "1/v3/R_.png": {"avr": 0.68, "crae_px": 16.8},
        "1/v10/R_.png": {"avr": 0.5, "crae_px": 12.0},
        "1/v11/R_.png": {"avr": 0.5, "avr_uncertainty": 0.1},
        "1/v12/R_.png": larger,
        "1/v13/R_.png": larger | {"pixel_size_um": 5.0},
    }
    study = made_up_study(tmp_path, rows)
    study.write_report(tmp_path / "study.html")
    assert "2 photographs differ in scale" in (tmp_path / "study.html").read_text("utf-8")
    eyes = study.eyes()
    assert list(eyes["baseline_visit"]) == ["", "", *["v2"] * 5]
    assert list(eyes["avr_exceeds_retest"]) == ["", "", "no", "yes", "no", "no", "no"]
    assert list(eyes["crae_exceeds_retest"]) == ["", "", "no", "yes", "no", "", "no"]
    assert list(eyes["avr_change"][2:4]) == pytest.approx([0.02, -0.16])
    assert list(eyes["crae_change_percent"][[2, 3, 6]]) == pytest.approx([5, -25, 0])


def test_a_visit_is_one_however_it_is_written(tmp_path):
    names = ["Nu\u0301n\u0303ez/baseline/R_1", "Núñez/Baseline/R_2", "Núñez/Month_6/R_1"]
    names += ["2/baseline/R_1", "2/month 6/R_1", "3/month 6/R_1", "3/month6/R_2"]
    study = made_up_study(tmp_path, {f"{name}.png": {} for name in names})
    assert study.eyes()[["patient", "visit", "photograph_count"]].to_numpy().tolist() == [
        ["2", "baseline", 1],
        ["2", "month 6", 1],
        ["3", "month 6", 2],
        ["Núñez", "baseline", 2],
        ["Núñez", "month 6", 1],
    ]
    assert study.notes() == []
    assert len(Selection(search="nunez").rows_of(study.photographs())) == 3


def test_a_stray_photograph_makes_no_eye_count_twice_in_the_report(tmp_path):
    rows = {"1/a/R_1.png": {}, "1/a/R_2.png": {}, "stray.png": {"avr": 0.7}}
    made_up_study(tmp_path / "photos", rows).write_report(tmp_path / "study.html")
    page = (tmp_path / "study.html").read_text("utf-8")
    assert "1 eyes and visits and the 1 photographs without a patient" in page
    assert "0.680" in page  # This is the mean of two, not of three.


@pytest.mark.parametrize(
    ("one", "other", "note"),
    [
        ("P-07/a", "p7/a", "P-07 and p7 count as two patients"),
        ("Jose/a", "José/a", "Jose and José count as two patients"),
        ("1/V01", "1/V1", "V01 and V1 count as two visits"),
        ("1/6 months", "1/M6", "6 months and M6 count as two visits"),
        ("1-12/2024_1_12", "11-2/2024_11_2", None),
        ("1/baseline 1", "1/baseline 2", None),
    ],
)
def test_look_alikes_stay_apart_and_are_named(cli, tmp_path, one, other, note):
    study = made_up_study(tmp_path / "photos", {f"{one}/R_.png": {}, f"{other}/R_.png": {}})
    assert len(study.eyes()) == 2
    assert study.write_eyes(tmp_path / "eyes.xlsx") == ([note] if note else [])
    assert (note or "fits 2") in cli("names", tmp_path / "photos", PATTERN).err


def test_the_fellow_eye_under_a_wrong_name_is_no_change(tmp_path):
    fellow = {"eye_in_picture": "left", "avr": 0.9}
    rows = {"1/v1/R_.png": fellow, "1/v2/R_.png": {"eye_in_picture": "right"}, "1/v3/R_.png": {}}
    eyes = made_up_study(tmp_path, rows).eyes()
    assert list(eyes["baseline_visit"]) == ["", "", "v2"]
    assert list(eyes["avr_exceeds_retest"]) == ["", "", "no"]
    assert {line[3:] for line in change_lines(eyes.iloc[:2])} == {("", TWO_EYES)}


def test_a_graders_sample_follows_renamed_files(tmp_path):
    project = made_up_project(tmp_path, {f"a/{number}.png": {} for number in range(6)})
    theirs = retina.add_grader(project, "Bo", 3)
    drawn = study_of(theirs, Options()).waiting
    # Earlier versions stored only the names.
    earlier = retina.add_grader(project, "Cy", 3)
    stored = json.loads((theirs.folder / "grader.json").read_text())
    del stored["files"]
    (earlier.folder / "grader.json").write_text(json.dumps(stored))
    assert study_of(earlier, Options()).waiting == drawn

    (tmp_path / "a").rename(tmp_path / "b")
    assert study_of(theirs, Options()).waiting == [f"b/{name[2:]}" for name in drawn]


def test_check_these_first(cli, tmp_path):
    rows = {f"{n}/a/R_.png": {"avr": 0.6 + n / 200} for n in range(20)}
    rows |= {
        "outlier/a/R_.png": {"avr": 1.1},
        "pair/a/R_1.png": {"avr": 0.6},
        "pair/a/R_2.png": {"avr": 0.72},
        "pair/a/L_1.png": {"avr": 0.72},
        "pair/b/R_1.png": {"avr": 0.72},
        "unsure/a/R_.png": {"avr_uncertainty": 0.06},
        "hazy/a/R_.png": {"quality_score": 0.48, "quality_cause": "it is hazy"},
        "dark\x1b/a/R_.png": REJECTED,
    }
    flagged = made_up_study(tmp_path, rows).check_first()
    expected = {
        "outlier/a/R_.png": "AVR is an outlier",
        "pair/a/R_1.png": "AVR differs by 0.12 from pair/a/R_2.png",
        "pair/a/R_2.png": "AVR differs by 0.12 from pair/a/R_1.png",
        "unsure/a/R_.png": "AVR is uncertain",
        "hazy/a/R_.png": "low quality, as it is hazy",
        "dark\x1b/a/R_.png": "rejected, as it is too dark",
    }
    assert list(flagged["file"]) == list(expected)
    assert all(map(str.startswith, flagged["check"], expected.values()))
    printed = cli("check", tmp_path).out
    assert "outlier/a" in printed.splitlines()[1]
    assert "\x1b" not in printed


def test_a_stored_row_counts_only_while_all_that_made_it_stays(tmp_path):
    names = ["kept.png", "placed.png", "replaced.png", "sub/a.png"]
    project = made_up_project(tmp_path, {name: {} for name in names})
    assert study_of(project, Options()).waiting == []
    for options in (Options(flips=True), Options(widths="mask"), Options(force=True)):
        assert study_of(project, options).waiting == names
    set_fields(tmp_path / "placed.png", disc=DISC)
    shutil.copy(tmp_path / "kept.png", tmp_path / "replaced.png")
    assert study_of(project, Options()).waiting == names[1:3]
    set_pixel_size(retina.open_project(tmp_path / "sub"), 10)
    assert study_of(project, Options()).waiting == names[1:]
    (project.folder / "cache/rows").write_bytes(b"damaged")
    assert study_of(project, Options()).waiting == names


def test_processes_give_the_rows_of_threads_and_the_project_keeps_them(
    measure, tmp_path, photograph, monkeypatch
):
    write_png(tmp_path / "photos/a.png", photograph)
    (tmp_path / "photos/broken.png").write_text("no picture")
    by_threads = measure(tmp_path / "photos", "--workers", 1).rows
    shutil.rmtree(tmp_path / ".table.csv.cache")
    project = retina.open_project(tmp_path / "photos")
    monkeypatch.setattr(workers, "FEWEST_FOR_PROCESSES", 2)
    monkeypatch.setattr("napari_retina.analysis.analysis.Analysis._compute", None)  # Not here.
    by_processes = measure(tmp_path / "photos", "--workers", 2).rows
    assert by_processes["broken.png"] == by_threads["broken.png"]
    assert float(by_processes["a.png"]["avr"]) == pytest.approx(
        float(by_threads["a.png"]["avr"]), 0.01
    )
    assert study_of(project, Options()).waiting == ["broken.png"]


def test_many_states_at_once_and_a_reason_in_the_table(cli, measure, tmp_path, photograph, labels):
    photos = tmp_path / "photos"
    write_png(photos / "a.png", photograph)
    write_png(photos / "dark.png", photograph // 12)
    result = cli("mark", photos, "done", "a.png", photos / "dark.png", "z.png", "--grader", "Ada")
    assert "dark.png: it is rejected" in result.err
    assert "1 done, 2 failed" in result.err
    assert np.array_equal(own_labels(photos / "a.png"), labels)
    cli("mark", photos, "ungradable", "a.png", "dark.png", "--reason", "cataract")
    rows = measure(photos).rows.values()
    assert {(row["status"], row["reasons"], row["check"]) for row in rows} == {
        ("ungradable", "cataract", "")
    }
    cli("mark", photos, "reopened", "a.png")
    assert retina.analyse(photos / "a.png").decisions.why_ungradable == ""
    assert np.array_equal(own_labels(photos / "a.png"), labels)


def pictures_in(page):
    found = re.findall(r'base64,([^"]+)"', page)
    return [imagecodecs.jpeg8_decode(base64.b64decode(one)) for one in found]


def test_a_blind_second_grader_their_agreement_and_the_report(cli, tmp_path, photograph, labels):
    photos, names = tmp_path / "photos", [f"<b>{n}/a/OD_.png" for n in range(3)]
    for number, name in enumerate(names):
        marked = photograph.copy()
        marked[2:14, 2 : 30 + number] = 255  # This stands for a name in the corner.
        write_png(photos / name, marked)
    write_dicom(photos / "burnt.dcm", photograph // 12)
    dataset = pydicom.dcmread(photos / "burnt.dcm")
    dataset.BurnedInAnnotation = "YES"
    dataset.save_as(photos / "burnt.dcm")
    project = retina.open_project(photos)
    retina.set_names(project, PATTERN)
    for name in names:
        correct(photos / name, labels, done=True)

    theirs = retina.open_project(cli("grader", photos, "Dr. Bo", "--count", 3).out.strip())
    assert "already" in cli("grader", photos, "dr bo").err
    assert all(retina.analyse(photos / name, theirs).annotation.labels is None for name in names)
    assert "blind" in cli("compare", theirs.folder, photos).err
    for name, drawn in zip(names, [labels, labels, swapped(labels)], strict=True):
        correct(photos / name, drawn, done=name != names[0], project=theirs)
    retina.set_state(theirs, ["burnt.dcm"], "ungradable")

    out, pairs = tmp_path / "agreement.csv", tmp_path / "pairs.csv"
    result = cli("compare", photos, "Dr. Bo", "--out", out, "--pairs", pairs)
    assert "in 2 of 3 photographs the labels are identical" in result.err
    assert "1 are left out as ungradable to the second grader" in result.err
    assert "the second grader has not marked 1 of the 3 done" in result.err
    both = [[float(row[f"avr_{one}"]) for one in ("first", "second")] for row in rows_of(pairs)]
    second = retina.analyse(photos / names[2], theirs).row["avr"]
    assert both[2][1] == pytest.approx(second, 1e-5) != both[2][0]
    avr = rows_of(out)[0]
    assert float(avr["bias"]) == pytest.approx((both[2][1] - both[2][0]) / 3, 1e-3)
    assert float(avr["value"]) == pytest.approx(retina.icc(both).value, abs=1e-3)

    assert cli("report", photos, "--out", tmp_path / "study.html").status == 0
    page = (tmp_path / "study.html").read_text("utf-8")
    assert "<b>0/" not in page
    assert "&lt;b&gt;0/a/OD_.png" in page
    assert "We excluded 1 rejected by the automatic quality grade" in page
    assert "the labels of 3 were corrected by a grader" in page
    assert "A second reading of 3 photographs" in page
    assert page.count('class="page"') == 4  # The names say right eye, and the fourth is rejected.
    assert "identifying text is burnt into it" in page
    analysis = retina.analyse(photos / names[0])
    retina.write_report(tmp_path / "one.html", photos / names[0], labels, analysis.measurement)
    pictures = pictures_in(page + (tmp_path / "one.html").read_text("utf-8"))
    assert len(pictures) == 7
    assert all(picture[:20, :40].max() < 20 < picture.max() for picture in pictures)

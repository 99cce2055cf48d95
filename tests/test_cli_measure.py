"""`napari-retina measure`: which labels and which pixel size a row rests on."""

import numpy as np
import openpyxl
import pydicom
import pytest

import napari_retina as retina
from napari_retina.io.images import write_png
from napari_retina.measures.columns import MEASURES
from napari_retina.models.model import save_model
from napari_retina.project.scale import set_pixel_size
from tests.projects import DISC, correct, rows_of, set_fields, swapped, write_photographs
from tests.test_photograph_files import write_dicom


@pytest.fixture
def photos(tmp_path, photograph):
    write_png(tmp_path / "photos/eye.png", photograph)
    return tmp_path / "photos"


def avr_of(photograph, labels):
    return retina.measure(photograph, labels).values["avr"]


def test_every_input_has_one_row_whatever_is_wrong_with_it(measure, photos, photograph, labels):
    (photos / "broken.jpg").write_bytes(b"no picture")
    write_png(photos / "=sum(a1).png", photograph[..., [1, 1, 1]].copy())
    write_png(photos / "visit.2/eye.png", photograph[:, ::-1].copy())
    result = measure(photos, photos / "gone.png", "--segments", photos / "segments.csv")
    assert result.status == 1
    assert [(name, row["status"]) for name, row in result.rows.items()] == [
        ("./=sum(a1).png", "incomplete"),
        ("broken.jpg", "failed"),
        ("eye.png", "ok"),
        ("visit.2/eye.png", "ok"),
        ("gone.png", "failed"),
    ]
    for row in result.rows.values():
        assert bool(row["avr"]) == (row["status"] == "ok")
        assert row["avr"] or row["reasons"]

    row, expected = result.rows["eye.png"], retina.measure(photograph, labels)
    assert (row["labels"], row["labels_from"][:7], row["crae_um"]) == ("predicted", "compact", "")
    for name, value in expected.values.items():
        assert row[name] == "" if value is None else float(row[name]) == pytest.approx(value, 1e-5)
    segments = [row for row in rows_of(photos / "segments.csv") if row["file"] == "eye.png"]
    assert len(segments) == len(expected.segments) > 20

    write_png(photos / "broken.jpg", photograph)
    again = measure(photos, "--segments", photos / "segments.csv")
    assert "4 were measured before" in again.err
    assert again.rows["broken.jpg"]["avr"] == row["avr"]
    left_behind = sorted(path.name for path in photos.parent.iterdir())
    assert left_behind == ["photos", "table.csv", "table.dictionary.csv"]


@pytest.mark.parametrize("named", ["", "retina-project", "eye.png"])
def test_a_projects_corrections_and_disc_are_used(measure, photos, photograph, labels, named):
    retina.write_labels(photos.parent / "given/eye.png", swapped(labels))
    project = retina.open_project(photos)
    retina.import_labels(project, photos.parent / "given")
    landmarks = retina.Landmarks(disc=DISC)
    set_fields(photos / "eye.png", disc=DISC)
    set_pixel_size(project, 20)

    row = measure(photos / named).rows["eye.png"]
    expected = retina.measure(photograph, swapped(labels), landmarks, 20).values
    assert (row["labels"], row["landmarks"], row["disc_x"]) == ("imported", "placed", "120.0")
    assert float(row["crae_um"]) == pytest.approx(expected["crae_um"], 1e-5)


def test_corrections_are_found_in_any_project_around_a_photograph(
    measure, tmp_path, photos, labels
):
    retina.write_labels(tmp_path / "given/eye.png", swapped(labels))
    retina.import_labels(retina.open_project(photos), tmp_path / "given")
    (tmp_path / "study").mkdir()
    (tmp_path / "study/visit").symlink_to(photos)
    retina.open_project(tmp_path / "study")
    for named in ("study", "study/visit"):
        assert [row["labels"] for row in measure(tmp_path / named).rows.values()] == ["imported"]


def test_inputs_of_one_name_get_rows_of_their_own(measure, tmp_path):
    for name in ("d/a/x.png", "d/b/x.png", "e/a/x.png"):
        write_png(tmp_path / name, np.zeros((9, 9), np.uint8))
    rows = measure(tmp_path / "d/a", tmp_path / "d/b", tmp_path / "e").rows
    assert list(rows) == ["d/a/x.png", "d/b/x.png", "e/a/x.png"]


def test_corrections_to_a_photograph_opened_alone_are_used(measure, photos, photograph, labels):
    correct(photos / "eye.png", swapped(labels))
    row = measure(photos).rows["eye.png"]
    assert (row["labels"], row["decisions_from"]) == ("corrected", "draft")
    assert float(row["avr"]) == pytest.approx(avr_of(photograph, swapped(labels)), 1e-5)


def test_a_changed_missing_or_ungradable_photograph_gets_no_numbers(
    measure, photos, photograph, labels
):
    names = ["changed.png", "missing.png", "ungradable.png"]
    write_photographs(photos, photograph, names)
    for name in names:
        retina.write_labels(photos.parent / "given" / name, labels)
    project = retina.open_project(photos)
    retina.import_labels(project, photos.parent / "given")
    write_png(photos / "changed.png", retina.load_photograph(photos / "eye.png")[::-1])
    (photos / "missing.png").unlink()
    set_fields(photos / "ungradable.png", verdict="ungradable")
    rows = measure(photos).rows
    assert {name: (row["status"], bool(row["avr"])) for name, row in rows.items()} == {
        "changed.png": ("failed", False),
        "eye.png": ("ok", True),
        "missing.png": ("failed", False),
        "ungradable.png": ("ungradable", False),
    }


def test_given_labels_come_first_and_a_gap_in_them_is_named(measure, photos, photograph, labels):
    write_png(photos / "other.png", photograph)
    retina.write_labels(photos / "av/eye_av.png", swapped(labels))
    result = measure(photos, "--labels", photos / "av")
    assert [row["labels"] for row in result.rows.values()] == ["given", "predicted"]
    expected = [avr_of(photograph, swapped(labels)), avr_of(photograph, labels)]
    assert [float(row["avr"]) for row in result.rows.values()] == pytest.approx(expected, 1e-5)
    assert "1 photographs have no labels" in result.err


def test_an_earlier_table_is_not_replaced_unasked(cli, photos):
    (table := photos / "table.csv").write_text("mine")
    assert "--overwrite" in cli("measure", photos, "--out", table).err
    assert "two different" in cli("measure", photos, "--out", table, "--pixel-sizes", table).err
    assert table.read_text() == "mine"


TABLES = {
    "plain": b"file,pixel_size_um\neye.png,19.5\n",
    "Excel, German": "Kohorte Müller;\r\n;\r\nFile;Pixel size (µm)\r\nEYE.PNG ;19,5\r\n".encode(
        "cp1252"
    ),
    "Unicode text": "id\tµm/px\tImage\r\n7\t19.5 µm\tphotos\\eye.png\r\n".encode("utf-16"),
    "no headings": b'\xef\xbb\xbfeye,"19,5"\nother,\n',
    "stated millimetres": b"filename,spacing_mm\neye.png,0.0195\neye.jpg,0.01\n",
}


@pytest.mark.parametrize("kind", [*TABLES, "workbook"])
def test_a_table_of_pixel_sizes_as_spreadsheets_save_it(measure, photos, labels, kind):
    table = photos.parent / ("sizes.xlsx" if kind == "workbook" else "sizes.csv")
    if kind == "workbook":
        book = openpyxl.Workbook()
        for row in (["Sizes"], [], [None, "File", "Pixel size"], [None, "eye.png", 19.5]):
            book.active.append(row)
        book.save(table)
    else:
        table.write_bytes(TABLES[kind])
    row = measure(photos, "--pixel-sizes", table, "--pixel-size", 12).rows["eye.png"]
    assert (row["pixel_size_um"], row["pixel_size_from"]) == ("19.5", "table")
    assert float(row["crve_um"]) == pytest.approx(19.5 * float(row["crve_px"]), 1e-4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,pixel_size_um\neye.png,0.0195", "line 2: a pixel size of 0.0195 µm is implausible"),
        ("file,pixel_size_um\neye.png,19,5", "stray comma"),
        ("file,pixel_size_um\neye.png,19.5\nEye.png,12", "twice"),
        ("file,pixel_size_um\neye.png,19-May", "not a number"),
        ("file,pixels per mm\neye.png,51", "micrometres per pixel"),
        ("file,pixel_size_um\nanother.png,19.5", "names none"),
        ("a,b,c\n1,2,3", "needs the headings"),
        ("", "needs the headings"),
    ],
)
def test_a_doubtful_table_is_refused(measure, photos, content, cause):
    (photos.parent / "sizes.csv").write_text(content)
    result = measure(photos, "--pixel-sizes", photos.parent / "sizes.csv")
    assert result.status == 1
    assert cause in result.err
    assert not (photos.parent / "table.csv").exists()


def test_a_size_that_does_not_fit_the_photograph_gives_no_micrometres(measure, photos):
    row = measure(photos, "--pixel-size", 2).rows["eye.png"]
    assert (row["crae_um"], row["pixel_size_um"]) == ("", "")
    assert "1.4 mm wide" in row["reasons"]
    assert row["crae_px"]


def test_the_report_is_one_file_in_which_a_name_stays_text(tmp_path, photograph, labels):
    result = retina.measure(photograph, labels, pixel_size_um=20)
    retina.write_report(tmp_path / "eye.html", photograph, labels, result, "<script>ü.png")
    page = (tmp_path / "eye.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert f"AVR {result.values['avr']:.3f}" in page
    assert f"CRAE {result.values['crae_um']:.1f} µm" in page
    assert "data:image/jpeg" in page
    for trunk in result.trunks["artery"] + result.trunks["vein"]:
        assert f"<td>{20 * trunk.width:.1f} µm</td>" in page


def test_a_rejected_photograph_has_no_figures_unless_approved_or_forced(
    cli, measure, photos, photograph, labels
):
    write_png(photos / "dark.png", photograph // 12)
    retina.open_project(photos)
    result = measure(photos, "--segments", photos.parent / "segments.csv")
    good, dark = result.rows["eye.png"], result.rows["dark.png"]
    assert (result.status, good["quality"], good["quality_cause"]) == (0, "good", "")
    assert (dark["status"], dark["quality"]) == ("rejected", "reject")
    assert "dark" in dark["quality_cause"]
    assert not any(dark[column] for column in MEASURES)
    assert {row["file"] for row in rows_of(photos.parent / "segments.csv")} == {"eye.png"}
    with pytest.raises(retina.RetinaError, match="rejected"):
        _ = retina.analyse(photos / "dark.png").measurement
    assert "rejected, as it is too dark" in retina.measure(photos / "dark.png", labels).cautions[0]
    said = cli("segment", photos, "--out", photos.parent / "out", "--force").err
    assert "1 good, 0 usable, 1 reject" in said
    assert "dark.png is graded reject" in said

    assert measure(photos, "--force").rows["dark.png"]["vessel_field_density_share"]
    correct(photos / "dark.png", labels)
    assert measure(photos).rows["dark.png"]["status"] == "rejected"
    correct(photos / "dark.png", labels, done=True)
    approved = measure(photos).rows["dark.png"]
    assert (approved["quality"], bool(approved["vessel_field_density_share"])) == ("reject", True)


def test_micrometres_from_the_disc_are_marked_and_yield_to_a_known_size(measure, photos):
    row = measure(photos, "--size-from-disc").rows["eye.png"]
    assert row["pixel_size_from"] == "disc estimate"
    assert float(row["disc_radius_um"]) == pytest.approx(900)
    row = measure(photos, "--size-from-disc", "--pixel-size", 20).rows["eye.png"]
    assert (row["pixel_size_from"], row["pixel_size_um"]) == ("setting", "20.0")


def test_mask_widths_are_an_explicit_choice(measure, photos, photograph, labels):
    default, mask = (measure(photos, *more).rows["eye.png"] for more in ([], ["--widths", "mask"]))
    assert (default["widths_from"], mask["widths_from"]) == ("photograph", "mask")
    expected = retina.measure(photograph, labels, widths="mask").values["crae_px"]
    assert float(default["crae_px"]) != float(mask["crae_px"]) == pytest.approx(expected, 1e-5)


def test_the_eye_comes_from_dicom_or_else_from_the_picture(measure, photos, photograph):
    write_png(photos / "mirrored.png", photograph[:, ::-1].copy())
    write_dicom(photos / "said.dcm", photograph)
    dataset = pydicom.dcmread(photos / "said.dcm")
    dataset.ImageLaterality = "R"
    dataset.save_as(photos / "said.dcm")
    eyes = {name: (row["eye"], row["centred_on"]) for name, row in measure(photos).rows.items()}
    assert eyes == {
        "eye.png": ("left", "macula"),
        "mirrored.png": ("right", "macula"),
        "said.dcm": ("right", "macula"),
    }


def test_a_ruined_model_is_named_and_the_photograph_is_not_blamed(measure, photos):
    model = retina.load_model("compact", "cpu")
    model.network.head.bias.data.fill_(-1000)
    model.card = model.card.model_copy(update={"name": "own compact"})
    save_model(model, photos.parent / "ruined.safetensors")
    row = measure(photos, "--model", photos.parent / "ruined.safetensors").rows["eye.png"]
    assert "the model own compact found no vessel tree" in row["reasons"]
    assert "no fundus" not in row["reasons"]

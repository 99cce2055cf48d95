"""The Measure tab, with mouse and keys."""

import numpy as np
import pytest
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest

import napari_retina as retina
from napari_retina.io.images import write_png
from napari_retina.measures.definitions.central_equivalents import combine_widths
from tests.gui.driver import CONTROL, LEFT, PLAIN, SHIFT
from tests.gui.test_folder import rows, settle
from tests.projects import rows_of


def result(gui):
    measurer = gui.app.measuring.measurer
    gui.wait(lambda: measurer.result and not measurer.task.busy)
    return measurer.result


def on_widest_artery(gui):
    stretch = max(result(gui).trunks["artery"][0].pieces, key=lambda one: one.length)
    point = stretch.centreline.points[stretch.measured[len(stretch.measured) // 2]]
    return point.real, point.imag


@pytest.fixture
def measuring(window, tmp_path, photograph):
    write_png(tmp_path / "photos/a.png", photograph)
    write_png(tmp_path / "photos/b.png", photograph[::-1].copy())
    window.open_panel()
    window.app.study.walker.open(tmp_path / "photos")
    window.wait(lambda: window.document and window.document.has_labels)
    window.key("G")
    result(window)
    return window


def test_the_numbers_follow_edits_and_clicks(measuring, photograph):
    gui = measuring
    first, place = result(gui).values, on_widest_artery(gui)
    assert f"AVR {first['avr']:.3f}" in gui.panel.measure_page.headline.text()
    used = sum(len(s.measured) for ts in result(gui).trunks.values() for t in ts for s in t.pieces)
    assert len(gui.viewer.layers["cross-sections"].data) == used

    gui.drag(place)
    assert result(gui).values["crae_px"] < first["crae_px"]
    gui.drag(place)
    assert result(gui).values == first
    gui.drag(place, modifier=SHIFT)
    result(gui)
    starts, spans = gui.viewer.layers["cross-sections"].data.transpose(1, 0, 2)
    assert 2 < np.hypot(*(starts + spans / 2 - place).T).min() < 8
    gui.press("Use all")
    assert result(gui).values == first

    gui.key("S")
    gui.drag(place)
    assert first != result(gui).values == retina.measure(photograph, gui.labels).values
    gui.tab("Label")
    assert not len(gui.viewer.layers["disc and zones"].data)


def test_a_dragged_disc_is_saved_roots_the_graph_and_is_exported(measuring, cli, tmp_path):
    gui, found = measuring, result(measuring).landmarks
    (row, col), radius = found.disc.centre, found.disc.radius
    gui.drag((row, col), (row + 5, col + 5), (row + 10, col + 20))
    result(gui)
    gui.drag((row + 10, col + 20 + radius), (row + 10, col + 40), (row + 10, col + 55))
    result(gui)
    gui.drag(found.fovea, (300, 380), (300, 400))
    placed = result(gui).landmarks
    assert (*placed.disc.centre, placed.disc.radius) == pytest.approx(
        (row + 10, col + 20, 35), abs=2
    )
    assert placed.fovea == pytest.approx((300, 400), abs=2)
    assert gui.app.live.now().graph.disc == placed.disc

    QTest.keyClicks(gui.panel.measure_page.pixel_size, "0.02\r")
    assert "implausible" in gui.message
    QTest.keyClicks(gui.panel.measure_page.pixel_size, "19,5\r")
    assert result(gui).pixel_size_um == 19.5
    for key, name in (("PageDown", "b.png"), ("PageUp", "a.png")):
        gui.key(key)
        gui.wait(lambda name=name: gui.app.study.walker.name == name)
        assert (result(gui).landmarks == placed) == (name == "a.png")

    for button, name in (("Table", "gui.csv"), ("Segments", "segments.csv"), ("Report", "a.html")):
        gui.answer_file_dialog(tmp_path / name)
        gui.press(button)
        gui.wait(lambda name=name: name in gui.message)
    cli("measure", tmp_path / "photos", "--out", tmp_path / "cli.csv")
    rows = rows_of(tmp_path / "gui.csv")
    assert rows == rows_of(tmp_path / "cli.csv")
    assert float(rows[0]["crve_um"]) == pytest.approx(result(gui).values["crve_um"], 1e-5)
    assert len(rows_of(tmp_path / "segments.csv")) == len(result(gui).segments)
    assert "Disc and fovea: placed" in (tmp_path / "a.html").read_text(encoding="utf-8")

    gui.press("Disc")
    assert result(gui).values["avr"] is None
    assert "no optic disc" in gui.panel.measure_page.headline.text()
    gui.press("Find again")
    assert result(gui).landmarks == found


def test_a_size_typed_without_enter_reaches_the_export_and_stays_with_its_photograph(
    gui, tmp_path, photograph
):
    gui.segment()
    gui.key("G")
    result(gui)
    QTest.keyClicks(gui.panel.measure_page.pixel_size, "18")
    gui.answer_file_dialog(tmp_path / "one.csv")
    gui.press("Table")
    gui.wait(lambda: "one.csv" in gui.message)
    assert rows_of(tmp_path / "one.csv")[0]["pixel_size_um"] == "18.0"
    gui.viewer.add_image(photograph[::-1].copy())
    gui.app.segmenter.segment()
    assert result(gui).pixel_size_um is None


def test_a_row_leads_to_its_segment(measuring):
    gui, page = measuring, measuring.panel.measure_page
    QTest.keyClick(page.view, Qt.Key.Key_End)
    item = page.table.topLevelItem(3)
    QTest.mouseClick(page.table.viewport(), LEFT, PLAIN, page.table.visualItemRect(item).center())
    row = result(gui).segments[item.data(0, Qt.ItemDataRole.UserRole)]
    assert float(item.text(2)) == pytest.approx(row["calibre_px"], abs=0.051)
    centre = gui.viewer.scene.camera.center[-2:]
    assert np.hypot(*np.subtract(centre, (row["y"], row["x"]))) < 3 + row["length_px"] / 3


def test_a_trunks_edges_can_be_moved_and_the_sum_can_be_redone(measuring, tmp_path):
    gui, view = measuring, measuring.panel.measure_page.trunks
    before = result(gui).values["crve_px"]

    def sum_of_the_listed_veins():
        cells = [view.table.topLevelItem(n).text(2) for n in range(view.table.topLevelItemCount())]
        return combine_widths([float(cell.split()[0]) for cell in cells if cell], 0.95)

    assert sum_of_the_listed_veins() == pytest.approx(before, abs=0.02)
    cell = view.table.visualRect(view.table.model().index(0, 2)).center()
    QTest.mouseClick(view.table.viewport(), LEFT, PLAIN, cell)
    trunk, plot = view.selected, view.plot
    assert trunk is result(gui).trunks["vein"][0]
    assert gui.viewer.scene.camera.center[-2:] == pytest.approx(trunk.profile.centre)
    gui.wait(plot.isVisible)
    for wider in (1, 2):
        edge = view.selected.profile.edges[1]
        start, end = (QPoint(round(plot.x_of(offset)), 30) for offset in (edge, edge + 1))
        QTest.mousePress(plot, LEFT, PLAIN, start)
        QTest.mouseMove(plot, end)
        QTest.mouseRelease(plot, LEFT, PLAIN, end)
        assert result(gui).trunks["vein"][0].width == pytest.approx(trunk.width + wider, abs=0.3)
    assert len(gui.document.decisions.placed_edges) == 1
    assert sum_of_the_listed_veins() == pytest.approx(result(gui).values["crve_px"], abs=0.02)
    gui.app.workspace.require_saved()
    row = retina.analyse(tmp_path / "photos/a.png").row
    assert (row["crve_px"], row["placed_width_count"]) == (result(gui).values["crve_px"], 1)

    gui.press("Reset")
    assert result(gui).values["crve_px"] == before
    gui.key("Z", CONTROL)
    assert result(gui).values["crve_px"] == row["crve_px"]

    # Edges that are dragged past each other leave so little that the vessel drops out of the list.
    for side, far in ((0, plot.width() - 1), (1, 0)):
        result(gui)
        start = QPoint(round(plot.x_of(view.selected.profile.edges[side])), 30)
        QTest.mousePress(plot, LEFT, PLAIN, start)
        QTest.mouseMove(plot, QPoint(far, 30))
        QTest.mouseRelease(plot, LEFT, PLAIN, QPoint(far, 30))
    assert not any(trunk.is_placed for trunk in result(gui).trunks["vein"])
    assert gui.document.analysis.row["placed_width_count"] == 1
    gui.press("Reset")
    assert result(gui).values["crve_px"] == before


def test_a_rejected_photograph_has_figures_only_if_a_person_wants_them(measuring, tmp_path):
    gui, path = measuring, tmp_path / "photos/dark.png"
    assert gui.panel.quality.text.text().startswith("Quality good")
    write_png(path, retina.load_photograph(tmp_path / "photos/a.png") // 12)
    gui.app.study.walker.list_again()
    settle(gui)
    gui.app.study.walker.go_to("dark.png")
    gui.wait(lambda: "too dark" in gui.panel.quality.text.text())
    gui.wait(lambda: "Measuring" not in gui.panel.measure_page.headline.text())
    assert gui.app.measuring.measurer.result is None
    assert "reject" in rows(gui)[2]

    gui.press("Use anyway")
    density = result(gui).values["vessel_field_density_share"]
    gui.app.workspace.require_saved()
    row = retina.analyse(path).row
    assert (row["quality"], row["vessel_field_density_share"]) == ("reject", density)

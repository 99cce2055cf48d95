"""Measures of drawn vessels whose answers are known. Points are complex: row + col·i."""

import cmath
import math

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

import napari_retina as retina
from napari_retina.imaging.field import find_field_of_view
from napari_retina.measures import display
from napari_retina.measures.columns import MEASURES, SEGMENT_MEASURES, with_both_units
from napari_retina.measures.leaving_out import toggled
from napari_retina.measures.measurement import measure_labels

ANGLES = [0, 7, 22.5, 36, 45, 61, 90, 104, 157]


class Retina:
    def __init__(self, diameter=1000):
        self.side = side = diameter + 40
        self.diameter, self.centre = diameter, complex(side // 2, side // 2)
        self.photograph = np.zeros((side, side, 3), np.uint8)
        cv2.circle(self.photograph, (side // 2,) * 2, diameter // 2, (150, 70, 30), cv2.FILLED)
        self.labels = np.zeros((side, side), np.uint8)

    def draw(self, line, width, degrees=0, label=retina.ARTERY):
        """Every pixel whose centre is within half the width of a line given from the middle."""
        line = self.centre + np.asarray(line) * cmath.rect(1, math.radians(degrees))
        along = np.append(0, np.cumsum(abs(np.diff(line))))
        fine = np.interp(np.arange(0, along[-1], 0.1), along, line)
        near = np.zeros_like(self.labels)
        near[np.rint(fine.real).astype(int), np.rint(fine.imag).astype(int)] = 1
        pixels = np.argwhere(cv2.dilate(near, np.ones((int(width) + 3,) * 2, np.uint8)))
        distances = KDTree(fine.view(float).reshape(-1, 2)).query(pixels)[0]
        self.labels[tuple(pixels[distances < width / 2].T)] |= label
        return self

    def measure(self, radius=None, pixel_size_um=None, left_out=()):
        disc = radius and retina.Disc(centre=(self.centre.real, self.centre.imag), radius=radius)
        field = find_field_of_view(self.photograph)
        landmarks = retina.Landmarks(disc=disc)
        return measure_labels(
            self.photograph, self.labels, field, landmarks, pixel_size_um, left_out, widths="mask"
        )


def star(arteries=(11, 10, 9, 8, 7, 6, 4), veins=(15, 13, 11, 9.5, 8.5, 7, 5)):
    eye = Retina()
    for widths, label, start in ((arteries, retina.ARTERY, 5), (veins, retina.VEIN, 29)):
        for index, width in enumerate(widths):
            eye.draw([70, 450], width, start + 51.3 * index, label)
    return eye


@pytest.mark.parametrize("degrees", ANGLES)
@pytest.mark.parametrize(
    ("diameter", "width"), [(540, 2.4), (540, 6.3), (1400, 11.6), (3200, 27.5)]
)
def test_a_straight_vessel_has_its_width_and_no_tortuosity(diameter, width, degrees):
    if degrees % 45 == 0:  # along the grid, pixels can only show a whole number of rows
        row_spacing = math.sqrt(0.5) if degrees % 90 else 1
        width = row_spacing * (2 * round(width / row_spacing / 2) + 1)
    values = Retina(diameter).draw([-diameter / 4, diameter / 4], width, degrees).measure().values
    assert values["artery_field_calibre_px"] == pytest.approx(width, rel=0.03, abs=0.3)
    assert values["artery_field_arc_chord_ratio"] == pytest.approx(1, rel=0.005)
    assert values["artery_field_bifurcation_count"] == 0


@pytest.mark.parametrize("degrees", ANGLES)
@pytest.mark.parametrize(("diameter", "width", "waves"), [(540, 3, 3), (1000, 7, 6), (2000, 12, 4)])
def test_a_winding_vessel_has_its_tortuosity(diameter, width, waves, degrees):
    phase = np.linspace(0, 2 * math.pi * waves, 3000)
    line = diameter * (0.6 * (phase / phase[-1] - 0.5) + 0.1j / waves * np.sin(phase))
    arc = abs(np.diff(line)).sum()
    ratio = arc / abs(line[-1] - line[0])
    values = Retina(diameter).draw(line, width, degrees).measure().values
    assert values["artery_field_arc_chord_ratio"] == pytest.approx(ratio, rel=0.005)
    assert values["artery_field_calibre_px"] == pytest.approx(width, rel=0.03, abs=0.3)
    density = (2 * waves - 1) * (ratio - 1) / arc  # two equal turns in each wave
    assert values["artery_field_tortuosity_density_per_px"] == pytest.approx(density, rel=0.1)


@pytest.mark.parametrize("degrees", ANGLES)
@pytest.mark.parametrize(("left", "right"), [(20, 20), (40, 35), (0, 60), (10, 90), (55, 55)])
def test_a_bifurcation_has_its_angle(left, right, degrees):
    eye = Retina().draw([-200, 0], 11, degrees)
    eye.draw([0, 200], 9, degrees + left).draw([0, 200], 6, degrees - right)
    values = eye.measure().values
    assert values["artery_field_bifurcation_count"] == 1
    assert values["artery_field_bifurcation_angle_deg"] == pytest.approx(left + right, abs=3)


def test_the_equivalents_are_those_of_the_six_widest():
    values = star().measure(60, pixel_size_um=10).values
    assert values["crae_um"] == pytest.approx(151.527, rel=0.005)
    assert values["crve_um"] == pytest.approx(235.203, rel=0.005)
    assert values["avr"] == pytest.approx(151.527 / 235.203, abs=0.004)
    assert values["crae_um"] == pytest.approx(10 * values["crae_px"])
    assert values["crae_vessel_count"] == values["crve_vessel_count"] == 6


def test_density_is_over_the_visible_part_of_a_zone():
    eye = Retina().draw([-100, 100], 9, label=retina.VEIN)
    eye.labels[:, : eye.side // 2 - 300] = retina.ARTERY  # also outside the field of view
    disc = retina.Disc(centre=(eye.centre.real, eye.centre.imag - 495), radius=30)
    values = retina.measure(eye.photograph, eye.labels, retina.Landmarks(disc=disc)).values
    assert values["artery_zone_c_density_share"] == pytest.approx(1)
    assert 0.4 < values["zone_c_visible_share"] < 0.55
    assert values["vein_field_density_share"] == pytest.approx(1864 / math.pi / 500**2, rel=0.02)


def test_a_vessel_counts_once_however_it_is_divided_broken_or_crossed():
    eye = star(arteries=(11, 10, 9))
    plain = eye.measure(60).values["crae_px"]
    eye.draw([160, 230 + 50j], 8, 5)  # a branch from the outer part of zone B
    eye.draw([150 - 30j, 150 + 30j], 5, 107.6, retina.VEIN)
    gap = Retina().draw([147, 153], 12, 56.3).labels > 0
    eye.labels[gap] = 0
    values = eye.measure(60).values
    assert values["crae_vessel_count"] == 3
    assert values["crae_px"] == pytest.approx(plain, rel=0.01)
    assert values["artery_field_bifurcation_count"] == 1


def spoilt(kind, degrees):
    """An artery of 11 px with a fault in zone B, which reaches from 120 to 180 px."""
    eye = star(arteries=(10, 9, 8), veins=(13, 12, 11, 10, 9)).draw([70, 400], 11, degrees)
    if kind == "backward branch":
        return eye.draw([170, 140 + 45j], 6, degrees)
    line, width, label = {
        "short gap": ([149 - 9j, 149 + 9j], 7, 0),
        "long gap": ([150 - 9j, 150 + 9j], 24, 0),
        "light reflex": ([100, 220], 1.5, 0),
        "under a vein": ([150 - 12j, 150 + 12j], 12, retina.VEIN),
        "overlapped": ([118, 182], 13, retina.CROSSING),
    }[kind]
    eye.labels[(Retina().draw(line, width, degrees).labels > 0) & (eye.labels > 0)] = label
    return eye


@pytest.mark.parametrize("degrees", [187, 270, 318])
@pytest.mark.parametrize(
    "kind",
    ["short gap", "long gap", "light reflex", "under a vein", "overlapped", "backward branch"],
)
def test_a_fault_in_the_labels_neither_drops_a_vessel_nor_doubles_it(kind, degrees):
    trunks = spoilt(kind, degrees).measure(60).trunks["artery"]
    assert [trunk.width for trunk in trunks] == pytest.approx([11, 10, 9, 8], abs=0.5)


@pytest.mark.parametrize("degrees", [200, 280])
def test_a_trunk_that_divides_as_it_enters_zone_b_never_counts_beside_its_branches(degrees):
    for fork in range(112, 128):
        eye = star(arteries=(10, 9), veins=()).draw([70, fork], 13, degrees)
        eye.draw([fork, 300 + 110j], 10, degrees).draw([fork, 300 - 110j], 10, degrees)
        assert eye.measure(60).values["crae_vessel_count"] == 4


def test_a_weak_avr_comes_with_a_caution():
    assert star().measure(60).cautions == []
    eye = star(veins=(9, 8, 7)).draw([70, 400], 14, 200, retina.UNKNOWN)
    assert len(eye.measure(60).cautions) == 2


def test_two_vessels_that_meet_on_the_disc_are_not_one_bend():
    values = Retina().draw([400, 0, 400j], 9).measure(60).values
    assert values["artery_field_arc_chord_ratio"] == pytest.approx(1, rel=0.005)


def test_a_vessel_that_is_left_out_makes_room_for_the_next():
    eye = star()
    place = eye.centre + cmath.rect(150, math.radians(5))
    result = eye.measure(60, left_out=[("vessel", place.real, place.imag)])
    expected = star(arteries=(10, 9, 8, 7, 6, 4)).measure(60).values["crae_px"]
    assert result.values["crae_px"] == pytest.approx(expected, rel=0.01)
    assert sum(row["left_out"] == "yes" for row in result.segments) == 1
    assert sum(row["used_in"] == "crae" for row in result.segments) == 6


@pytest.mark.parametrize(("section_only", "kind"), [(False, "vessel"), (True, "section")])
def test_a_click_leaves_out_and_a_second_takes_back_in(section_only, kind):
    eye = star()
    place = eye.centre + cmath.rect(150, math.radians(5))
    point = (place.real, place.imag)
    left_out = toggled((), eye.measure(60), point, section_only)
    assert left_out == ((kind, pytest.approx(point[0], abs=1), pytest.approx(point[1], abs=1)),)

    result = eye.measure(60, left_out=left_out)
    assert toggled(left_out, result, (5.0, 5.0), section_only) == left_out
    assert toggled(left_out, result, point, section_only) == ()


def test_the_drawing_is_in_rows_and_columns():
    eye = Retina().draw([70, 400], 9)  # It runs down from the middle, which is (520, 520).
    result = eye.measure(60)
    points = display.segment_points(result, 0)
    assert points[:, 1] == pytest.approx(520, abs=0.5)
    assert np.ptp(points[:, 0]) > 300
    outline = display.segment_outline(result, 0)
    assert outline.shape == (2 * len(points), 2, 2)
    assert abs(outline[..., 1] - 520) == pytest.approx(6.5, abs=0.5)
    sections = display.section_lines(result)["artery"]
    assert abs(sections[:, 1, 1] - sections[:, 0, 1]) == pytest.approx(9, abs=0.3)

    landmarks = retina.Landmarks(disc=retina.Disc(centre=(100, 300), radius=20), fovea=(150, 500))
    lines = display.landmark_lines(landmarks, 1000)
    assert lines["disc"].mean(axis=(0, 1)) == pytest.approx((100, 300))
    assert lines["fovea"].mean(axis=(0, 1)) == pytest.approx((150, 500))


def test_the_results_have_the_declared_columns():
    result = star().measure(60)
    assert list(result.values) == with_both_units(MEASURES)
    assert list(result.segments[0]) == with_both_units(SEGMENT_MEASURES)


def test_the_whole_photographs_rows_give_a_figure_or_a_reason():
    rows = display.photograph_rows(star().measure())
    assert ("Zone B in view", "–", "no optic disc is in view") in rows
    assert ("Vessels of unknown type", "0.0%", "") in rows
    assert "AVR" not in [title for title, _, _ in rows]


@pytest.mark.parametrize(
    ("eye", "radius", "reason"),
    [
        (star, None, "no optic disc"),
        (lambda: star(veins=()), 60, "no vein"),
        (lambda: star(veins=(9, 8)), 60, "fewer than 3"),
        (star, 400, "out of view"),
        (lambda: Retina().draw([70, 400], 9, label=retina.UNKNOWN), 60, "no artery"),
    ],
)
def test_what_cannot_be_measured_is_empty_and_says_why(eye, radius, reason):
    result = eye().measure(radius)
    assert result.values["avr"] is None
    assert reason in result.reasons["avr"]
    empty = {n for n, value in result.values.items() if value is None and not n.endswith("_um")}
    assert empty == set(result.reasons)
    assert all(math.isfinite(value) for value in result.values.values() if value is not None)


@pytest.mark.parametrize("seed", range(4))
def test_noise_for_labels_gives_numbers_or_reasons(seed):
    eye, rng = Retina(300), np.random.default_rng(seed)
    coarse = rng.choice(5, (340 // (seed + 1),) * 2, p=[0.6, 0.15, 0.15, 0.05, 0.05])
    eye.labels = cv2.resize(coarse.astype(np.uint8), (340, 340), interpolation=cv2.INTER_NEAREST)
    result = eye.measure(25)
    rows = [result.values, *result.segments]
    assert all(math.isfinite(v) for row in rows for v in row.values() if isinstance(v, float))


@pytest.mark.parametrize("size", [0.0065, 0, -5, 650, math.nan, 0.8])
def test_an_implausible_pixel_size_is_refused(size):
    eye = star(arteries=(9,), veins=())
    with pytest.raises(retina.RetinaError, match="implausible"):
        retina.measure(eye.photograph, eye.labels, retina.Landmarks(), pixel_size_um=size)

"""Widths that are read from rendered photographs, and the trunks that carry them."""

import cmath
import math

import numpy as np
import pytest

import napari_retina as retina
from napari_retina.imaging.profiles import read_widths, sample_profiles
from napari_retina.measures.definitions.central_equivalents import combine_widths
from napari_retina.measures.measurement import Measurement
from tests.rendering import (
    ARTERIES,
    CENTRE,
    VEINS,
    Vessel,
    labels_of,
    measure,
    photograph_of,
    star,
)

TRUE_WIDTHS = pytest.approx(ARTERIES + VEINS, rel=0.04, abs=0.3)


@pytest.fixture(scope="module")
def photograph():
    return photograph_of(star())


@pytest.fixture(scope="module")
def labels():
    return labels_of(star())


def widths_of(result: Measurement) -> tuple[float, ...]:
    return tuple(trunk.width for trunks in result.trunks.values() for trunk in trunks)


@pytest.mark.parametrize(
    ("reflex", "blur", "noise"),
    [(0, 0.7, 1), (0, 1.5, 3), (0.3, 1, 2), (0.6, 1, 2), (0.3, 1.5, 4), (0.3, 2, 2)],
)
def test_a_width_is_read_through_reflex_blur_and_noise(labels, reflex, blur, noise):
    assert widths_of(measure(photograph_of(star(), reflex, blur, noise), labels)) == TRUE_WIDTHS


@pytest.mark.parametrize("widening", [0.7, 1.4])
def test_the_labels_own_width_counts_only_if_it_is_asked_for(photograph, widening):
    labels = labels_of(star(), widening)
    result = measure(photograph, labels)
    assert widths_of(result) == TRUE_WIDTHS
    calibres = sorted(row["calibre_px"] for row in result.segments)
    assert calibres == pytest.approx(sorted(ARTERIES + VEINS), rel=0.04, abs=0.3)
    of_mask = widths_of(measure(photograph, labels, widths="mask"))
    assert of_mask == pytest.approx(widening * np.array(ARTERIES + VEINS), abs=0.3)


def test_a_close_neighbour_does_not_spoil_a_width():
    vessels = star()
    artery = vessels[2]
    gap = 4
    vessels[8] = Vessel(retina.VEIN, 12.5, artery.degrees, shift=(artery.width + 12.5) / 2 + gap)
    assert widths_of(measure(photograph_of(vessels), labels_of(vessels))) == TRUE_WIDTHS


def test_an_artery_that_touches_a_vein_does_not_take_its_width(data):
    # The widest artery reads about 21 px where it runs alone, and 42 px together with the vein.
    trunks = retina.analyse(data / "awkward/disc_crop.jpg").measurement.trunks
    assert trunks["artery"][0].width == pytest.approx(21, abs=2)
    # Here one vessel is labelled in stripes of both types, and is 16 px wide as a whole.
    trunks = retina.analyse(data / "clinic/train/images/0031_OD_f_1.jpg").measurement.trunks
    assert trunks["artery"][0].width < 12


def test_an_angiogram_has_widths_too(photograph, labels):
    green = photograph[..., 1:2]
    angiogram = np.where(green > 0, 220 - green, 0).repeat(3, axis=2).astype(np.uint8)
    assert widths_of(measure(angiogram, labels)) == TRUE_WIDTHS


def test_one_profile_is_read_without_labels(photograph):
    along = cmath.rect(1, math.radians(33))
    points = CENTRE + along * (np.arange(120, 180) + 2j)  # They are 2 px off the widest vein.
    normals = np.tile((-along.imag, along.real), (len(points), 1))
    reaches = np.full(len(points), 28.0)
    places = np.column_stack([points.real, points.imag])
    profiles = sample_profiles(photograph[..., 1].copy(), places, normals, reaches)
    readings = read_widths(profiles.mean(axis=0, keepdims=True), reaches[:1], np.array([13.0]))
    assert readings.widths[0] == pytest.approx(17, rel=0.04)
    assert readings.middles[0] == pytest.approx(-2, abs=0.2)


@pytest.mark.parametrize("noise", [0, 3])
def test_labels_on_bare_retina_have_no_width_and_say_so(labels, noise):
    result = measure(photograph_of([], noise=noise), labels)
    assert result.values["avr"] is None
    assert result.values["avr_uncertainty"] is None
    assert "clear width" in result.reasons["avr"]
    assert np.mean([row["calibre_px"] is None for row in result.segments]) > 0.5


def test_the_trunks_give_the_equivalent_and_show_their_edges(photograph, labels):
    shifted = labels_of([vessel._replace(shift=1.5) for vessel in star()])
    result = measure(photograph, shifted)
    trunks = result.trunks["vein"]
    assert result.values["crve_px"] == combine_widths([trunk.width for trunk in trunks], 0.95)
    profile = trunks[0].profile
    assert profile.edges[1] - profile.edges[0] == pytest.approx(trunks[0].width)
    assert profile.intensities.shape == profile.offsets.shape
    edges = complex(*profile.centre) + np.array(profile.edges) * complex(*profile.normal)
    from_axis = ((edges - CENTRE) / cmath.rect(1, math.radians(33))).imag
    assert sorted(from_axis) == pytest.approx([-8.5, 8.5], abs=0.4)


def test_placed_edges_set_a_width_and_outlast_an_edit(photograph, labels):
    profile = measure(photograph, labels).trunks["artery"][-1].profile
    centre = np.array(profile.centre)
    normal = np.array(profile.normal)
    edges = (*(centre - 6 * normal), *(centre + 7.5 * normal))
    edited = labels.copy()
    row, col = centre.astype(int)
    edited[row - 6 : row + 6, col - 6 : col + 6] = 0
    for version in (labels, edited):
        result = measure(photograph, version, placed_edges=[edges, (5, 5, 5, 15), (9, 9, 9, 9)])
        assert [trunk.is_placed for trunk in result.trunks["artery"]] == [True] + [False] * 5
        assert result.trunks["artery"][0].width == pytest.approx(13.5)
        assert not any(trunk.is_placed for trunk in result.trunks["vein"])


def test_there_are_as_many_veins_as_arteries(photograph):
    result = measure(photograph, labels_of(star(arteries=ARTERIES[:4])))
    assert widths_of(result) == pytest.approx(ARTERIES[:4] + VEINS[:4], rel=0.04, abs=0.3)


@pytest.mark.parametrize(
    "stray",
    [
        Vessel(retina.ARTERY, 6, 300, start=140, end=156),
        Vessel(retina.ARTERY, 6, 300, start=70, end=132),
        Vessel(retina.ARTERY, 6, 30, shift=-150, start=-45, end=45),
        Vessel(retina.ARTERY, 1.8, 300),
    ],
    ids=["speck", "tip of a twig", "around the disc", "too thin"],
)
def test_what_is_no_trunk_does_not_count(photograph, stray):
    labels = labels_of([*star(arteries=ARTERIES[:4]), stray])
    assert measure(photograph, labels, widths="mask").values["crae_vessel_count"] == 4


def test_two_vessels_that_meet_on_the_disc_are_two_trunks(photograph):
    through = Vessel(retina.ARTERY, 10, 140, start=-330)
    labels = labels_of([through, *star(arteries=ARTERIES[:2])])
    assert measure(photograph, labels, widths="mask").values["crae_vessel_count"] == 4


def test_a_poorer_photograph_has_a_greater_uncertainty_that_covers_its_error(photograph, labels):
    clean = measure(photograph, labels).values
    poor = measure(photograph_of(star(), blur=3, noise=8), labels).values
    for name, uncertainty in (("avr", "avr_uncertainty"), ("crae_px", "crae_uncertainty_px")):
        assert poor[uncertainty] > 1.5 * clean[uncertainty]
        assert abs(poor[name] - clean[name]) < 2 * poor[uncertainty]

"""Fractal dimension, tortuosity over whole vessels, and figures for all vessels together."""

import cmath
import math

import numpy as np
import pytest

import napari_retina as retina
from benchmarks.tortuosity import agreement
from tests.test_measures import Retina


def dimension(eye):
    return eye.measure().values["artery_field_fractal_dimension"]


def tree(generations, width):
    eye, tips = Retina(), [(-440 + 0j, 0.0)]
    for generation in range(generations):
        ends = [start + cmath.rect(250 * 0.72**generation, angle) for start, angle in tips]
        for (start, _), end in zip(tips, ends, strict=True):
            eye.draw([start, end], width)
        turns = (-0.55, 0.55)
        tips = [(end, a + turn) for end, (_, a) in zip(ends, tips, strict=True) for turn in turns]
    return eye


@pytest.mark.parametrize("degrees", [0, 22.5, 45, 104])
@pytest.mark.parametrize("width", [1.5, 8, 16])
def test_a_line_of_any_width_has_one_dimension(width, degrees):
    assert dimension(Retina().draw([-450, 450], width, degrees)) == pytest.approx(1, abs=0.02)


def test_the_dimension_tells_branching_from_width():
    bare, richer, richest = (dimension(tree(generations, 3)) for generations in (2, 4, 6))
    assert bare + 0.02 < richer < richest - 0.1
    assert dimension(tree(6, 8)) == pytest.approx(richest, abs=0.02)


def test_kochs_curve_has_its_dimension():
    line = np.array([0, 1], complex)
    motif = np.array([0, 1 / 3, 0.5 + 1j / math.sqrt(12), 2 / 3])
    for _ in range(4):
        line = np.append((line[:-1, None] + np.diff(line)[:, None] * motif).ravel(), 1)
    eye = Retina(2000).draw(1800 * (line - 0.5), 2)
    assert dimension(eye) == pytest.approx(math.log(4, 3), abs=0.1)


def test_side_branches_leave_a_vessels_tortuosity_as_it_is():
    phase = np.linspace(0, 8 * math.pi, 2000)
    line = 700 * (phase / phase[-1] - 0.5) + 22j * np.sin(phase)
    eye, column = Retina().draw(line, 8), "artery_field_tortuosity_density_per_px"
    alone = eye.measure().values[column]
    for start in line[[310, 810, 1310, 1810]]:
        eye.draw([start, start + 26j], 3)
    values = eye.measure().values
    assert values["artery_field_bifurcation_count"] == 4
    assert values[column] == pytest.approx(alone, rel=0.1)


def test_tortuosity_follows_the_human_ranks(data):
    correlations = agreement(data)
    assert correlations["tortuosity_density_per_px", "artery"] > 0.88
    assert correlations["tortuosity_density_per_px", "vein"] > 0.8


def test_a_grey_photograph_has_figures_for_all_vessels_together(photograph, labels):
    grey = photograph[..., 1]
    untyped = retina.measure(grey, retina.segment(grey)).values
    typed = retina.measure(photograph, labels).values
    assert untyped["avr"] is None
    for measure in ("calibre_px", "density_share", "fractal_dimension", "arc_chord_ratio"):
        for zone in ("field", "zone_c"):
            column = f"vessel_{zone}_{measure}"
            assert untyped[column] == pytest.approx(typed[column], rel=0.2), column
    assert typed["vessel_field_density_share"] == pytest.approx(
        np.count_nonzero(labels) / retina.find_field_of_view(photograph).mask().sum(), rel=0.01
    )

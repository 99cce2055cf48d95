"""The click tools, on drawn vessels and on a real prediction."""

import pkgutil
from importlib import import_module

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import napari_retina as retina
from napari_retina import ARTERY, CROSSING, UNKNOWN, VEIN
from napari_retina.editing import gestures
from napari_retina.editing.gestures.brush_crossings import crossings_of_stroke
from napari_retina.editing.review.search import find_doubts
from napari_retina.editing.tool import Gesture
from napari_retina.editing.tools import MODULES, TOOLS
from napari_retina.vessels.flow import downstream
from napari_retina.vessels.skeleton import Skeleton
from tests.phantoms import (
    ARTERIES,
    ARTERY_TRUNK,
    CROSSER,
    CROSSING_POINT,
    LOWER_BRANCH,
    SHAPE,
    UPPER_BRANCH,
    VEIN_TRUNK,
    VEINS,
    draw_labels,
    mask,
    scene_of,
)

TRUE = draw_labels()


def after(scene, tool, *arguments):
    return scene.with_labels(tool(scene, *arguments).applied_to(scene.labels))


def wrong_share(labels, expected):
    return np.count_nonzero(labels != expected) / np.count_nonzero(expected)


@pytest.mark.parametrize("zoom", [1, 3])
def test_two_clicks_type_two_whole_trees_and_their_crossing(zoom):
    true = draw_labels(zoom=zoom)
    scene = scene_of(np.uint8(UNKNOWN) * (true > 0), zoom=zoom)
    scene = after(scene, retina.relabel, (245 * zoom, 135 * zoom), ARTERY, "downstream")
    assert scene.labels[300 * zoom, 315 * zoom] == UNKNOWN
    scene = after(scene, retina.relabel, (357 * zoom, 135 * zoom), VEIN, "downstream")
    assert scene.labels[200 * zoom, 380 * zoom] == CROSSING
    assert wrong_share(scene.labels, true) < 0.005


@pytest.mark.parametrize(
    ("scope", "changed"), [("segment", "b"), ("vessel", "abcd"), ("downstream", "bcdl")]
)
def test_scopes(scope, changed):
    places = {"a": (200, 230), "b": (200, 320), "c": (200, 410), "d": (200, 520)}
    places |= {"u": (155, 320), "l": (235, 490), "x": (300, 315), "y": (165, 402)}
    labels = after(scene_of(TRUE), retina.swap, (201, 321), scope).labels
    assert "".join(name for name, at in places.items() if labels[at] != TRUE[at]) == changed


@pytest.mark.parametrize("degrees", [25, 40, 60, 90])
@pytest.mark.parametrize("width", [3, 9])
def test_a_vessel_is_followed_through_a_crossing_at_any_angle(degrees, width):
    arm = 150 * np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    centre = np.array([300, 320])
    level = (7, [(300, 120), (300, 520)])
    slanted = (width, [centre - arm, centre + arm])
    scene = scene_of(draw_labels([], [level, slanted]))
    labels = after(scene, retina.relabel, tuple(centre + 0.8 * arm), ARTERY).labels
    assert labels[300, 320] == CROSSING
    assert wrong_share(labels, draw_labels([slanted], [level])) < 0.02


def test_giving_both_vessels_one_type_leaves_no_crossing():
    labels = after(scene_of(TRUE), retina.relabel, (300, 315), ARTERY).labels
    assert not (labels == CROSSING).any()


def test_removing_a_branch_leaves_its_parent_whole():
    labels = after(scene_of(TRUE), retina.remove, (155, 320)).labels
    assert wrong_share(labels, draw_labels([ARTERY_TRUNK, LOWER_BRANCH])) < 0.002
    assert labels[mask([ARTERY_TRUNK]) > 0].all()


def test_removing_both_halves_of_a_vessel_gives_the_crossing_back():
    scene = after(after(scene_of(TRUE), retina.remove, (300, 315)), retina.remove, (165, 402))
    assert scene.labels[CROSSING_POINT] == ARTERY
    assert wrong_share(scene.labels, draw_labels(veins=[VEIN_TRUNK])) < 0.005


def test_an_island_goes_in_one_click():
    island = [(3, [(480, 300), (480, 324)]), (3, [(480, 312), (492, 312)])]
    scene = scene_of(draw_labels([*ARTERIES, *island]))
    assert np.array_equal(after(scene, retina.remove, (480, 302)).labels, TRUE)


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_trace_takes_the_type_it_joins_the_width_it_sees_and_crosses(zoom):
    scene = scene_of(draw_labels(veins=[VEIN_TRUNK], zoom=zoom), zoom=zoom)
    traced = after(scene, retina.trace, zoom * np.array([(397, 252), (131, 423)])).labels
    assert traced[200 * zoom, 380 * zoom] == CROSSING
    was_vein = (scene.labels & VEIN) > 0
    drawn = ((traced & VEIN) > 0) & ~was_vein
    true = ((draw_labels(zoom=zoom) & VEIN) > 0) & ~was_vein
    assert 2 * (drawn & true).sum() / (drawn.sum() + true.sum()) > 0.88
    assert np.array_equal(traced & ARTERY, scene.labels & ARTERY)


def test_a_trace_follows_a_bend_and_can_stand_alone():
    arc = (5, [(300 + 45 * np.sin(t), 200 + 70 * t) for t in np.linspace(0, np.pi, 30)])
    scene = scene_of(0 * TRUE, [arc])
    traced = after(scene, retina.trace, [arc[1][0], arc[1][-1]], VEIN).labels
    assert traced[345, 310] == VEIN
    assert (traced > 0)[mask([arc]) > 0].mean() > 0.8


def test_one_click_connects_a_missed_branch():
    scene = scene_of(draw_labels([ARTERY_TRUNK, UPPER_BRANCH]))
    labels = after(scene, retina.connect, (231, 483)).labels
    assert (labels == ARTERY)[mask([LOWER_BRANCH]) > 0].mean() > 0.7
    assert cv2.connectedComponents(labels & ARTERY)[0] == 2


def test_the_type_brush_recolours_the_vessel_that_it_follows():
    scene = scene_of(draw_labels([], [*ARTERIES, *VEINS]))
    labels = after(scene, retina.paint_type, [(202, 330), (198, 420)], 14, ARTERY).labels
    assert np.array_equal(labels > 0, TRUE > 0)
    assert labels[200, 340] == labels[200, 410] == ARTERY
    assert labels[CROSSING_POINT] == CROSSING
    assert labels[211, 373] == labels[200, 300] == VEIN


def test_a_brush_stroke_makes_a_crossing_only_right_across_the_other_type():
    scene = scene_of(TRUE)
    across, along = [(170, 230), (230, 230)], [(200, 290), (200, 350)]
    assert crossings_of_stroke(scene, across, 3, VEIN).applied_to(TRUE)[200, 230] == CROSSING
    assert len(crossings_of_stroke(scene, across, 3, ARTERY)) == 0
    assert len(crossings_of_stroke(scene, along, 3, VEIN)) == 0


def test_every_declared_tool_is_in_the_table_with_a_name_and_key_of_its_own():
    modules = [module.name for module in pkgutil.iter_modules(gestures.__path__)]
    declaring = [
        name for name in modules if hasattr(import_module(f"{gestures.__name__}.{name}"), "TOOL")
    ]
    assert sorted(MODULES) == sorted(declaring)
    assert len({tool.key for tool in TOOLS.values()}) == len(MODULES)


ON_TRUNK, ON_MISSED_BRANCH = (200, 320), (231, 483)
STROKE = [(200, 290), (200, 350)]
ALONG_MISSED_BRANCH = [(221, 470), (263, 530)]


@pytest.mark.parametrize(
    ("name", "points", "function", "arguments"),
    [
        ("relabel", [ON_TRUNK], retina.relabel, (ON_TRUNK, VEIN, "segment")),
        ("swap", [ON_TRUNK], retina.swap, (ON_TRUNK, "segment")),
        ("remove", [ON_TRUNK], retina.remove, (ON_TRUNK,)),
        ("connect", [ON_MISSED_BRANCH], retina.connect, (ON_MISSED_BRANCH, VEIN)),
        ("trace", ALONG_MISSED_BRANCH, retina.trace, (ALONG_MISSED_BRANCH, VEIN)),
        ("type brush", STROKE, retina.paint_type, (STROKE, 8, VEIN)),
    ],
)
def test_a_tool_passes_the_gesture_on_to_its_function(name, points, function, arguments):
    scene = scene_of(draw_labels([ARTERY_TRUNK, UPPER_BRANCH]))
    edit = TOOLS[name].edit(scene, Gesture(points, VEIN, "segment", radius=8))
    assert len(edit) > 0
    assert np.array_equal(edit.applied_to(scene.labels), after(scene, function, *arguments).labels)


def all_gestures(point, label=ARTERY, scope="vessel"):
    further = (point[0] + 30, point[1] - 20)
    return [
        (retina.relabel, point, label, scope),
        (retina.swap, point, scope),
        (retina.paint_type, [point, further], 6, label),
        (retina.remove, point),
        (retina.connect, point, label),
        (retina.trace, [point, further], label),
    ]


@pytest.mark.parametrize("point", [(520, 320), (-50, 300), (300, 10_000), (-9e5, -9e5)])
@pytest.mark.parametrize("labels", [TRUE, 0 * TRUE], ids=["vessels", "empty"])
def test_clicks_on_nothing_change_nothing(labels, point):
    scene = scene_of(labels)
    for tool, *arguments in all_gestures(point):
        if tool is not retina.trace or point != (520, 320):  # a trace draws where it is told
            assert len(tool(scene, *arguments)) == 0, tool


@pytest.mark.parametrize("scope", ["segment", "vessel", "downstream"])
@pytest.mark.parametrize(
    "labels",
    [
        cv2.circle(np.zeros(SHAPE, np.uint8), (320, 300), 60, VEIN, 5),
        cv2.circle(np.zeros(SHAPE, np.uint8), (320, 300), 62, VEIN, -1),
        cv2.rectangle(np.zeros(SHAPE, np.uint8), (380, 300), (381, 301), VEIN, -1),
        cv2.rectangle(np.zeros(SHAPE, np.uint8), (380, 300), (380, 300), VEIN, -1),
        np.full(SHAPE, VEIN, np.uint8),
    ],
    ids=["loop", "blob", "speck", "pixel", "everything"],
)
def test_odd_shapes_are_one_piece(labels, scope):
    scene = scene_of(labels)
    assert np.array_equal(
        after(scene, retina.relabel, (300, 380), ARTERY, scope).labels, labels // 2
    )
    assert not after(scene, retina.remove, (300, 380)).labels.any()
    assert all(item.doubt.kind == "island" for item in retina.review(scene))


def test_crossing_is_no_type_to_give():
    with pytest.raises(retina.RetinaError, match="artery, vein or unknown"):
        retina.relabel(scene_of(TRUE), (200, 320), CROSSING)


@pytest.fixture(scope="module", params=[1, 2.7], ids=["small", "large"])
def real(request, photograph):
    image = cv2.resize(photograph, None, fx=request.param, fy=request.param)
    prediction = retina.predict(image)
    return retina.Scene.of(image, prediction.labels, prediction)


clicks = st.tuples(
    st.floats(0, 0.999),
    st.sampled_from([ARTERY, VEIN, UNKNOWN]),
    st.sampled_from(["segment", "vessel", "downstream"]),
    st.integers(0, 5),
)


@settings(max_examples=15)
@given(st.lists(clicks, min_size=3, max_size=6))
def test_properties_of_any_run_of_clicks(real, clicks):
    scene, vessels = real, np.argwhere(real.labels)
    for where, label, scope, which in clicks:
        point = tuple(vessels[int(where * len(vessels))])
        tool, *arguments = all_gestures(point, label, scope)[which]
        before, scene = scene.labels, after(scene, tool, *arguments)
        if tool is retina.remove:
            assert not scene.labels[before == 0].any()
        elif tool in (retina.trace, retina.connect):
            assert np.array_equal(scene.labels & before, before)
        else:
            assert np.array_equal(scene.labels > 0, before > 0)
    patched, afresh = scene.graph.skeleton, Skeleton.of(scene.labels, scene.graph.diameter)
    assert np.array_equal(patched.links, afresh.links)
    assert (patched.owner >= 0)[patched.mask].all()


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        (
            "type change",
            np.where(
                (TRUE == 1) & (np.arange(640) > 480) & (np.arange(600)[:, None] < 208), 2, TRUE
            ),
        ),
        ("mixed branch", draw_labels([ARTERY_TRUNK, LOWER_BRANCH], [*VEINS, UPPER_BRANCH])),
        (
            "same-type crossing",
            draw_labels([*ARTERIES, (7, [(370, 270), *CROSSER[1][1:]])], [VEIN_TRUNK]),
        ),
        ("gap", TRUE * ((abs(np.arange(640) - 450) > 8) | (np.arange(600)[:, None] < 300))),
        ("island", draw_labels([*ARTERIES, (3, [(480, 300), (480, 324)])])),
    ],
)
def test_review_finds_each_kind_of_mistake_and_a_fix_settles_it(kind, labels):
    scene = scene_of(labels)
    assert kind in [doubt.kind for doubt in find_doubts(scene)]
    items = retina.review(scene)
    assert items
    assert all(
        other.dismissal != items[0].dismissal
        for other in retina.review(scene, [items[0].dismissal])
    )
    fixed = items[0].doubt.fix().applied_to(scene.labels)
    assert wrong_share(fixed, TRUE) < wrong_share(labels, TRUE)
    assert kind not in [doubt.kind for doubt in find_doubts(scene.with_labels(fixed))]


def test_right_labels_raise_no_doubt():
    assert retina.review(scene_of(TRUE)) == []


def test_review_uses_the_model_but_never_argues_with_a_correction(real):
    assert {"faint vessel", "low confidence"} <= {doubt.kind for doubt in find_doubts(real)}
    items = retina.review(real)
    assert 0 < len(items) <= 10
    assert min(item.error_probability for item in items) >= 0.65
    gains = [max(item.expected_gain, 0) for item in items]
    assert gains == sorted(gains, reverse=True)
    sure = tuple(np.argwhere(cv2.erode(real.labels & 2, np.ones((5, 5), np.uint8)))[200])
    scene = after(real, retina.swap, sure, "vessel")
    for item in retina.review(scene, least_probability=0, most_items=50):
        undone = item.doubt.fix().applied_to(scene.labels) == real.labels
        assert undone[scene.labels != real.labels].mean() < 0.5


def test_every_segment_lies_on_one_vessel_whichever_way_it_is_reached(real):
    graph = real.graph
    for vessel in graph.vessels():
        members = {arm.segment for arm in vessel}
        for segment in members:
            assert {arm.segment for arm in graph.vessel(segment)} == members
            assert segment in downstream(graph, segment)

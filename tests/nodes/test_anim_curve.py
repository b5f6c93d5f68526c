import math

import numpy as np
import pytest

import dgsim
from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")
KEYS = [(0, 0), (10, 10), (20, 11), (30, 1)]


def curve(keys=KEYS, kind="animCurveTU", **values):
    return dgsim.create_node(kind, ktv=keys, **values)["output"]


def slope(plug, time, side=1):
    return (plug.get(time + side * 1e-6) - plug.get(time)) / (side * 1e-6)


@pytest.mark.parametrize(
    ("tangent", "slopes"),
    [
        ("linear", [1, 0.1, -1]),
        ("flat", [0, 0, 0]),
        ("spline", [1, 0.55, -0.45]),
        ("smooth", [1, 0.55, -0.45]),
        ("clamped", [1, 0.55, -0.45]),
        ("auto", [0, 0.3, 0]),
        ("plateau", [0, 0.3, 0]),
    ],
)
def test_tangent_types_pass_through_the_keys_at_their_slopes(tangent, slopes):
    plug = curve(tan=tangent)
    assert [plug.get(time) for time, _ in KEYS] == [value for _, value in KEYS]
    assert [slope(plug, time) for time in (0, 10, 20)] == pytest.approx(slopes, abs=1e-5)


def test_auto_never_overshoots_and_clamped_stays_level_where_spline_does_neither():
    keys, times = [(0, 0), (10, 10), (20, 10), (30, 0)], np.linspace(0, 30, 61)
    highest = {tan: max(map(curve(keys, tan=tan).get, times)) for tan in ("auto", "clamped", "spline")}
    assert highest == {"auto": 10, "clamped": 10, "spline": pytest.approx(11.25)}


def test_a_keys_own_tangents_override_the_curves():
    plug = curve(tan="linear", kot={0: "step", 1: "stepNext"}, kit={3: "flat"})
    assert [plug.get(time) for time in (9.9, 10, 10.1)] == [0, 10, 11]
    assert slope(plug, 30, -1) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(("kind", "unit"), [("animCurveTL", 1), ("animCurveTA", math.degrees(1))])
def test_a_fixed_tangent_is_in_seconds_and_radians(kind, unit):
    plug = curve(KEYS[:2], kind, tan="fixed", wgt=False, kox=[1], koy=[2], kix={1: 2}, kiy={1: -1})
    assert [slope(plug, 0), slope(plug, 10, -1)] == pytest.approx([unit / 12, -unit / 48], rel=1e-4)
    cmds.currentUnit(time="48fps")
    assert slope(plug, 0) == pytest.approx(unit / 24, rel=1e-4)


def test_a_longer_weighted_tangent_holds_the_curve_longer():
    handles = {"tan": "fixed", "kox": [1], "kix": {1: 10 / 24}}
    assert curve(KEYS[:2], wgt=False, **handles).get(5) == pytest.approx(5)
    # The middle of the Bezier with handles 8 and 10/3 frames long.
    assert curve(KEYS[:2], wgt=True, **handles).get((3 * 8 + 3 * 20 / 3 + 10) / 8) == pytest.approx(5)


@pytest.mark.parametrize(
    ("infinity", "before", "after"),
    [("constant", 2, 6), ("linear", 1, 7), ("cycle", 5, 3), ("cycle with offset", 1, 7), ("oscillate", 3, 5)],
)
def test_infinities(infinity, before, after):
    plug = curve([(1, 2), (5, 6)], tan="linear", pre=infinity, pst=infinity)
    assert [plug.get(0), plug.get(6)] == pytest.approx([before, after])


def test_odd_keys():
    assert curve([]).get(3) == 0
    assert [curve([(4, 7)], pre="cycle", pst="linear").get(time) for time in (0, 4, 9)] == [7, 7, 7]
    assert curve([(10, 1), (0, 0), (10, 2)], tan="linear").get(5) == pytest.approx(1)


def test_a_connected_input_replaces_the_scenes_time():
    plug = curve(tan="linear")
    dgsim.create_node("transform", tx=5)["tx"] >> plug.node["input"]
    assert plug.get(20) == pytest.approx(5)


def test_time1_follows_the_scene():
    cmds.currentTime(12.5)
    assert (cmds.getAttr("time1.outTime"), cmds.getAttr("time1.o", time=3)) == (12.5, 3)

"""When and where cloth tears, and what a tear keeps."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, key, nucleus, set_all
from nodes.nucleus.tear_scenes import (
    crosses,
    first_torn_frame,
    hanging_strip,
    hung_off_the_grain,
    mesh_of,
    pieces,
    pulled_sheet,
    surface,
)
from solver import scenes

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.solver.layout import Layout

pytestmark = pytest.mark.usefixtures("scene")

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("quality", ["normal", "high"])
@pytest.mark.parametrize(("load", "tears"), [(0.8, False), (1.2, True)])
def test_a_strip_holds_below_its_strength_and_tears_above_it(quality, load, tears):
    hanging_strip(cells=4, quality=quality, loads={1: 0, 36: load})
    assert (len(pieces(48)) == 2) == tears
    assert (first_torn_frame(48) is not None) == tears


@pytest.mark.parametrize(
    ("kind", "cells", "quality"),
    [
        ("irregular", 8, "draft"),
        ("grid", 4, "normal"),
        ("grid", 8, "normal"),
        ("grid", 4, "high"),
        ("irregular", 8, "high"),
    ],
)
def test_a_strip_tears_at_its_strength_at_any_resolution_and_quality(kind, cells, quality):
    hanging_strip(kind, cells, quality, loads={1: 0, 25: 0.8, 65: 1.2})
    load = 0.8 + 0.01 * (first_torn_frame(65) - 25)
    print(f"{load:.2f} of the strength")
    assert load == pytest.approx(1, abs=0.075)


@pytest.mark.parametrize(
    ("fabric", "kind", "cells", "quality", "threshold"),
    [
        ({}, "grid", 20, "normal", 0.1),
        ({}, "irregular", 40, "normal", 0.3),
        ({}, "grid", 40, "high", 0.02),
        ({}, "grid", 80, "high", 0.1),
        (
            {"density": 0.08, "stretchWarp": 1e5, "stretchWeft": 1e5, "shear": 3e4},
            "grid",
            100,
            "normal",
            0.03,
        ),
    ],
)
def test_a_sheet_that_is_pulled_apart_tears_at_its_threshold(fabric, kind, cells, quality, threshold):
    """Here the stretch is given, and the solver must find the force. The last is like paper."""
    cloth = pulled_sheet(kind, cells=cells, pace=0, tearThreshold=threshold, selfCollide=False)
    cmds.fabric(cloth, "cotton", **fabric)
    set_all("nucleus1", solverQuality=quality)
    key("sheet.scaleX", {4: 1 + 0.8 * threshold, 101: 1 + (0.8 + 97 * 0.04) * threshold})
    stretch = 0.8 + 0.04 * (first_torn_frame(16) - 4.5)
    print(f"{stretch:.2f} of the threshold")
    assert stretch == pytest.approx(1, abs=0.075)


def test_a_ball_breaks_through_at_one_depth_at_two_resolutions_and_qualities():
    """Unlike the strip's, this load is concentrated. Past the first touch it goes with the depth squared."""
    depths = []
    for cells, quality in ((20, "normal"), (40, "normal"), (20, "high")):
        cmds.file(new=True, force=True)
        cmds.polyPlane(subdivisionsX=cells, subdivisionsY=cells, name="sheet")
        rim = (np.abs(cmds.points("sheet")[:, ::2]) > 0.499).any(1)
        cloth = cmds.nCloth("sheet")
        cmds.fabric(cloth, "cotton", stretchWarp=1000, stretchWeft=1000, shear=300, stretchLimit=1)
        cmds.pin(cloth, rim)
        set_all(cloth, tearing=True, selfCollide=False, thickness=0.002)
        set_all(cmds.nRigid(cmds.polySphere(radius=0.15, name="ball")[0]), thickness=0.002)
        set_all("nucleus1", solverQuality=quality, gravity=0)
        key("ball.translateY", {1: 0.155, 11: 0.055, 61: -0.095})
        depths.append(0.1 + 0.003 * (first_torn_frame(61) - 11))
    print(depths)
    assert (max(depths) / min(depths)) ** 2 < 1.15


@pytest.mark.parametrize("kind", ["grid", "irregular"])
def test_a_pulled_sheet_parts_along_one_crack_and_nothing_crosses(kind):
    pulled_sheet(kind, cells=16)
    assert len(pieces(20)) == 2
    assert len(at(20)) - len(at(1)) < 2 * 17
    assert not any(crosses(frame) for frame in range(8, 21))


def test_it_tears_along_a_painted_line():
    cloth = pulled_sheet(cells=20)
    x, _, z = at(1).T
    is_weak = np.abs(x - 0.3 - 0.3 * z) < 0.04
    cmds.setMap(cloth, "tearThreshold", np.where(is_weak, 0.2, 1))
    assert len(pieces(16)) == 2
    (points, after), (_, before) = surface(16), surface(1)
    split = before[after != before]
    assert np.abs(x - 0.3 - 0.3 * z)[split].max() < 0.07
    assert np.median(np.linalg.norm(points[after[after != before]] - points[split], axis=1)) > 0.1


@pytest.mark.parametrize("kind", ["grid", "irregular"])
def test_mass_and_rest_area_are_kept(kind):
    """Both are read from the solver that has just stepped the two pieces."""
    cloth = pulled_sheet(kind, cells=12, pace=0.02)
    cmds.fabric(cloth, "cotton", density=0.3)
    assert len(pieces(14)) == 2
    (simulator,) = nucleus().simulation.timeline._cast._simulators.values()
    layout = simulator.layout
    ((part, sheet),) = layout.cloths
    assert part.used == len(at(14)) > len(at(1))
    assert layout.masses(cmds.getAttr("nucleus1.snapshot").roll.inputs.bodies).sum() == pytest.approx(
        0.3, 1e-5
    )
    assert sheet.areas.sum() == pytest.approx(1, 1e-5)
    assert sheet.point_areas.sum() == pytest.approx(1, 1e-5)


def test_scrubbing_back_across_a_tear_and_playing_on_gives_the_same_bytes():
    cloth = pulled_sheet("irregular", cells=12, tearsPerFrame=3)
    played, count = surface(18), len(at(1))
    assert count == len(at(4)) < len(at(12)) < len(played[0])
    for frame in (13, 5):
        # An edit drops the kept frames from here on, so that they are solved again from a kept one.
        key(f"{cloth}.friction", {1: 0.1, frame - 1: 0.1, frame: 0.2, frame + 1: 0.1})
        at(frame)
        cmds.cutKey(f"{cloth}.friction")
        cmds.setAttr(f"{cloth}.friction", 0.1)
        again = surface(18)
        assert all(one.tobytes() == other.tobytes() for one, other in zip(played, again, strict=True))
    assert np.array_equal(afresh(18), played[0])


def test_no_more_points_split_in_a_frame_than_are_allowed():
    cloth = pulled_sheet(cells=16, pace=0.03)
    key(f"{cloth}.tearsPerFrame", {1: 2, 8: 0, 10: 3}, tangent="step")
    counts = np.diff([len(at(frame)) for frame in range(1, 12)])
    assert counts[:6].max() == 2 and list(counts[6:]) == [0, 0, 3, 3]


def test_a_flag_that_whips_against_itself_in_a_gale_does_not_burst():
    examples.load("ripped_flag")
    cmds.setAttr("nClothShape1.tearing", False)
    for frame in range(20, 31):
        assert cmds.getAttr("nucleus1.stretch", time=frame) < 0.1
        assert cmds.getAttr("nucleus1.crossings", time=frame) == 0


@pytest.mark.parametrize("name", ["ball_through_sheet", "ripped_flag", "bursting_balloon"])
def test_an_example_holds_its_own_assertions(name, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(ROOT / f"examples/{name}.py"), run_name="__main__")


@pytest.mark.slow
def test_the_benchmark_prints_a_sheet_that_tears(capsys):
    from benchmarks.tearing import main

    main(["--scenes", "hang", "pulled", "--sizes", "8", "--runs", "1"])
    rows = capsys.readouterr().out.splitlines()[-4:]
    assert all(" of 47 |" in row and "| 0 of" not in row for row in rows)


@pytest.mark.parametrize("kind", ["grid", "irregular"])
@pytest.mark.parametrize("line", [lambda z: 0.15 + 0.7 * z, lambda z: 0.5 + 0.12 * np.sin(7 * z)])
def test_a_tear_follows_a_weak_line_that_slants_or_winds(kind, line):
    cloth = pulled_sheet(kind, cells=24, selfCollide=False)
    x, _, z = at(1).T
    cmds.setMap(cloth, "tearThreshold", np.where(np.abs(x - line(z)) < 0.04, 0.3, 1))
    split = cmds.getAttr("outputCloth1.worldMesh", time=16).topology.sources[len(x) :]
    assert len(pieces(16)) == 2 and np.abs(x - line(z))[split].max() < 0.08


def test_lips_part_without_overlap_where_the_faces_round_a_point_are_lopsided():
    """Two cuts leave a wedge, and a fan whose big faces all lie on one side."""
    angles, radii = np.radians([0, 40, 120, 200, 260, 320]), np.array([1, 1, 5, 5, 0.3, 0.3])
    points = np.vstack([(0, 0, 0), np.c_[np.cos(angles), 0 * angles, np.sin(angles)] * radii[:, None]])
    fan = scenes.topology(np.array([(0, k, k % 6 + 1) for k in range(1, 7)]), points[:, ::2])
    part = Layout([scenes.cloth((points, fan))], [8]).parts[0]
    splitting, none = part.splitting, np.zeros(7, int)
    is_cut = np.isin(part.shape.source[splitting.edges], (0, 1, 2)).all(1) & ~splitting.is_rim
    torn = splitting.split(splitting.whole, is_cut, none > 0, none, 8)
    steps = (part.torn_as(torn, 8).shape.points[torn.point_at] - points[fan.indices]).reshape(6, 3, 3)
    into_wedge = np.cross(points[1:3], (0, 1, 0)) * [[1], [-1]]
    assert (into_wedge @ steps[0, 0] > 0).all() and (into_wedge @ steps[3, 0] < 0).all()


def light_strip(cells, quality, degrees):
    """0.6 m long, with its grain turned. The tension at its top is its strength at frame 45."""
    cloth = hung_off_the_grain(*mesh_of("grid", (0.15, 0.6), (cells, 4 * cells)), degrees)
    cmds.fabric(cloth, density=0.2, stretchWarp=2000, stretchWeft=2000, shear=100)
    set_all(cloth, tearing=True, tearThreshold=4 / 2000, selfCollide=False)
    set_all("nucleus1", airDensity=0, solverQuality=quality)
    key("nucleus1.gravity", {1: 0, 89: 2 * 4 / (0.2 * 0.6)})


@pytest.mark.parametrize("degrees", [0, 10, 25, 45])
def test_light_cloth_tears_at_one_load_at_two_resolutions_and_qualities(degrees):
    """Cords and braces carry most of its load. Off the grain, the clamp's corners bear more than the mean."""
    loads = []
    for cells, quality in ((10, "normal"), (20, "normal"), (10, "high"), (20, "high")):
        cmds.file(new=True, force=True)
        light_strip(cells, quality, degrees)
        loads.append((first_torn_frame(89) - 1) / 44)
    print(loads)
    assert max(loads) / min(loads) < 1.15


def first_tear_off_the_grain(kind, cells, degrees, quality="normal", **values):
    """The frames until a wide strip tears, whose warp is twice as stiff as its weft."""
    cmds.file(new=True, force=True)
    points, faces = mesh_of(kind, (0.3, 0.6), (cells, 2 * cells))
    cloth = hung_off_the_grain(points, faces, degrees)
    cmds.fabric(cloth, density=0.3, stretchWarp=3000, stretchWeft=1500, shear=50)
    set_all(cloth, tearing=True, tearThreshold=0.002, selfCollide=False, **values)
    set_all("nucleus1", airDensity=0, solverQuality=quality)
    key("nucleus1.gravity", {1: 0, 89: 2 * 4 / (0.3 * 0.6)})
    return first_torn_frame(89) - 1


@pytest.mark.parametrize("degrees", [0, 60])
def test_uneven_meshes_tear_at_one_load(degrees):
    """At 60 degrees, the coarser one's first crack cuts off a triangle that a pin holds."""
    frames = [first_tear_off_the_grain("irregular", cells, degrees, "high") for cells in (12, 24)]
    assert max(frames) / min(frames) < 1.15


def test_a_piece_that_has_fallen_clear_of_the_pins_asks_for_no_substeps_by_its_speed():
    hanging_strip(cells=8, loads={1: 0, 12: 2}, selfCollide=True)
    assert len(pieces(48)) == 2 and np.median(at(48)[:, 1] - at(47)[:, 1]) < -40 * 0.25 / 8
    assert cmds.getAttr("nucleus1.substepsTaken", time=48) < 30


def test_a_pin_that_a_crack_reaches_uses_up_none_of_the_tears_of_a_frame():
    slow, quick = (first_tear_off_the_grain("grid", 12, 33, tearsPerFrame=most) for most in (1, 64))
    assert slow == quick


def test_a_yarn_that_waits_to_tear_asks_for_no_substeps_by_its_limit_unless_tears_are_held():
    counts = []
    for limit, held_from in ((1, 100), (0.1, 100), (0.1, 8)):
        cmds.file(new=True, force=True)
        points, faces = mesh_of("grid", 1.0, 36)
        cloth = cmds.nCloth(cmds.createMesh(points, faces, name="sheet"))
        cmds.fabric(cloth, density=0.2, stretchWarp=2000, stretchWeft=2000, shear=100, stretchLimit=limit)
        set_all(cloth, tearing=True, tearThreshold=1e-4, selfCollide=False)
        key(f"{cloth}.tearsPerFrame", {held_from - 1: 2, held_from: 0})
        cmds.pin(cloth, (points[:, 2] == 0) & (points[:, 0] < 0.7))
        counts.append(max(cmds.getAttr("nucleus1.substepsTaken", time=frame) for frame in range(2, 16)))
    assert counts[1] < 1.3 * counts[0] < counts[2]


def test_a_sheet_that_hangs_by_a_running_crack_is_not_drawn_out_at_its_tip():
    points, faces = mesh_of("grid", 1.0, 60)
    cloth = cmds.nCloth(cmds.createMesh(points, faces, name="sheet"))
    cmds.fabric(cloth, density=0.2, stretchWarp=2000, stretchWeft=2000, shear=100)
    set_all(cloth, tearing=True, tearThreshold=1e-4, tearsPerFrame=2, selfCollide=False)
    set_all("nucleus1", airDensity=0, subSteps=20, maxSubSteps=20)
    cmds.pin(cloth, points[:, 2] == 0)
    longest = []
    for frame in range(2, 22):
        torn = at(frame)[cmds.faces("sheet")]
        longest.append(60 * np.linalg.norm(torn - np.roll(torn, 1, axis=1), axis=2).max())
    print(max(longest))
    assert len(at(21)) == len(points) + 40 and max(longest) < 1.5


@pytest.mark.parametrize("beside", [{}, {"plasticity": {1: 0, 3: 1}}])
def test_cloth_whose_tearing_is_keyed_on_can_be_solved_again_from_before_the_key(beside):
    """Its simulator is then handed the frames on both sides of the key, with no step between."""
    cloth = pulled_sheet(cells=6, pace=0.05, tearThreshold=0.01)
    key(f"{cloth}.tearing", {1: 0, 3: 1}, tangent="step")
    cube = cmds.polyCube(width=0.2, height=0.2, depth=0.2, name="cube")[0]
    set_all(cube, translateY=2)
    body = cmds.nSoftBody(cube, volumeResolution=2)
    cmds.pin(body, [0])
    key("cube.translateX", {1: 0, 12: 1})
    set_all("nucleus1", subSteps=40, maxSubSteps=40)
    for name, keys in beside.items():
        key(f"{body}.{name}", keys, tangent="step")
    played = np.concatenate([at(12), at(12, cube)])
    assert len(at(12)) > len(at(1))
    for density in (0.5, 0):
        key("nucleus1.airDensity", {1: 0, 2: density, 3: 0})
        at(2)
    assert np.concatenate([at(12), at(12, cube)]).tobytes() == played.tobytes()


def test_a_cloth_that_may_tear_does_not_raise_the_quality_of_another():
    hanging_strip(cells=8, quality="draft", loads={1: 1}, tearing=False)
    scrap = cmds.nCloth(cmds.createMesh(*mesh_of("grid", 0.1, 2)))
    cmds.pin(scrap, range(9))
    counts = []
    for tears in (False, True):
        set_all(scrap, tearing=tears, collide=False)
        counts.append([cmds.getAttr("nucleus1.substepsTaken", time=frame) for frame in range(2, 12)])
    assert counts[0] == counts[1]


@pytest.mark.parametrize("kind", ["grid", "irregular"])
def test_cloth_that_tears_while_it_crumples_never_crosses(kind):
    points, faces = mesh_of(kind, 0.5, 16)
    upright = points[:, [0, 2, 1]] + (0, 0.05, 0) + 0.01 * np.sin(25 * points[:, 2:] + 9 * points[:, :1])
    cloth = cmds.nCloth(cmds.createMesh(upright, faces, name="sheet"))
    set_all(cloth, tearing=True, tearThreshold=1e-4, bendResistance=0)
    key(f"{cloth}.tearsPerFrame", {1: 0, 9: 12}, tangent="step")
    set_all("nucleus1", usePlane=True, planeFriction=1)
    assert len(at(24)) > len(points) + 50
    assert [frame for frame in range(9, 25) if crosses(frame)] == []

"""Forces in a scene: commands, units, keys, seeds, files and errors."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from forces.force_scenes import EARTH, FPS, X, Y, acceleration, near, patch, velocity
from nodes.nucleus.cloth_scenes import afresh, at, flag, key, nucleus, set_all

from dgsim import DgsimError, cmds
from dgsim.graph.schema import NODE_TYPES
from dgsim.nodes.forces.scripted import TorchForce

ROOT = Path(__file__).parents[2]
SYFLEX = ("syGravity", "syDamp", "syAir", "syWind", "syTurbulence", "syVolume", "syMagnet")


def stormy(metres=1.0, fps=FPS, side=6):
    """A flag under every force. The physics is the same in any unit and at any rate."""
    cloth = flag(side, size=0.5 / metres)
    cmds.fabric(cloth, "cotton")
    set_all(cloth, selfCollide=False)
    wind = {"wind": Y / metres / fps, "deltaWind": X / metres / fps, "deltaTime": fps / 8}
    given = {
        "syWind": wind,
        "syTurbulence": {"frequency": fps / 8},
        "syMagnet": {"translateY": -0.5 / metres},
    }
    for kind in (*SYFLEX, "flowField"):
        cmds.force(kind, cloth, **given.get(kind, {}))
    cmds.connectDynamic(cloth, f=cmds.turbulence(m=2 / metres, f=3 * metres, att=0))
    return cloth


@pytest.mark.parametrize(
    ("unit", "rate", "expected"), [("cm", "film", 1.703), ("m", "film", 0.01703), ("cm", "ntsc", 1.09)]
)
def test_gravity_starts_as_earths_for_the_scene(unit, rate, expected):
    cmds.currentUnit(linear=unit, time=rate)
    cloth = patch(size=0.5 if unit == "m" else 50)
    for node in (cmds.force("syGravity", cloth), cmds.createNode("syGravity")):
        assert cmds.getAttr(f"{node}.gravity")[0] == pytest.approx((0, -expected, 0), rel=1e-3)
    assert cmds.getAttr(f"{cloth}.ignoreSolverGravity")


def test_the_result_is_the_same_in_centimetres_at_twice_the_rate():
    stormy()
    start, expected = at(1), at(5)
    cmds.file(new=True, force=True)
    cmds.currentUnit(linear="cm", time="show")
    stormy(0.01, 48)
    assert at(9) / 100 - start == near(expected - start, 0.03)


def test_the_same_bytes_come_from_a_file_from_more_threads_and_from_a_new_solver(tmp_path, steps):
    from dgsim.solver.simulator import Simulator

    stormy(side=12)
    key("syWind1.deltaTime", {1: 1, 4: 6})
    key("syMagnet1.translateX", {1: 0, 4: 0.3})
    key("syVolume1.active", {1: 0, 2: 1}, "step")
    expected = at(4)
    kept, (before, after) = nucleus().simulation.timeline.kept, steps[-1]
    again = Simulator(steps[0][0], workers=2, backwards=True).step(kept[2].solved, before, after)
    assert np.array_equal(again.positions, kept[3].solved.positions)
    cmds.file(cmds.file(tmp_path / "storm.dgs", save=True), open=True)
    assert np.array_equal(at(4), expected)


def test_a_key_drops_only_the_frames_that_it_changes(steps):
    stormy()
    before, last = at(3), at(5)
    key("syWind1.active", {1: 1, 4: 0}, "step")
    steps.clear()
    assert np.array_equal(at(3), before)
    changed = at(5)
    assert len(steps) == 2 and not np.allclose(changed, last, atol=1e-4)
    assert np.array_equal(afresh(5), changed)


@pytest.mark.parametrize("kind", ["syWind", "syTurbulence"])
def test_seed_0_holds_while_scrubbing_and_is_new_after_a_reset_or_an_opening(kind, tmp_path):
    node = cmds.force(kind, patch(), seed=0, **{"deltaWind": 0.2 * Y} if kind == "syWind" else {})
    first, seed = at(3), cmds.getAttr("nucleus1.runSeed")
    assert np.array_equal(afresh(3), first)
    cmds.resetSimulation()
    assert cmds.getAttr("nucleus1.runSeed") != seed
    cmds.undo()
    assert np.array_equal(at(3), first)
    cmds.file(cmds.file(tmp_path / "gusty.dgs", save=True), open=True)
    assert cmds.getAttr("nucleus1.runSeed") != seed
    cmds.setAttr("nucleus1.chosenRunSeed", seed)
    assert np.array_equal(at(3), first)
    cmds.resetSimulation("nucleus1")
    cmds.setAttr(f"{node}.seed", seed)
    assert np.array_equal(at(3), first)


def test_a_reset_keeps_the_frames_of_any_other_seed(steps):
    cmds.force("syTurbulence", patch())
    at(3)
    cmds.resetSimulation()
    at(3)
    assert len(steps) == 2


def test_one_force_on_several_bodies_and_several_of_a_kind_on_one():
    first, between, last = (patch(name=name, place=k * X) for k, name in enumerate("abc"))
    shared = cmds.force("syGravity", first)
    cmds.force(shared, last, range(9))
    cmds.force("syGravity", [first, last], gravity=X / FPS**2)
    assert [acceleration(2, cloth) for cloth in (first, last)] == [near(X - EARTH * Y)] * 2
    assert velocity(3, between) == pytest.approx(0, abs=1e-5)
    cmds.removeNCloth(first)
    assert acceleration(2, last) == near(X - EARTH * Y)
    cmds.removeNCloth(last)
    assert cmds.ls(type="force") == []
    cmds.undo()
    assert acceleration(2, last) == near(X - EARTH * Y)


def test_making_a_force_is_one_undo_step_and_the_selection_will_do():
    cloth = patch()
    cmds.select("sheet.vtx[2:4]")
    node = cmds.force("syGravity")
    assert cmds.getAttr(f"{node}.vertices[0]") == pytest.approx([2, 3, 4])
    cmds.undo()
    assert not cmds.objExists(node) and not cmds.getAttr(f"{cloth}.ignoreSolverGravity")


def test_a_flow_on_a_nucleus_reaches_later_bodies_of_its_groups():
    other = patch(name="other")
    cmds.force("flowField", "nucleus1", groups="flags", strength=500)
    set_all(patch(place=Y), collisionGroup="sails flags")
    assert velocity(3) == near(X)
    assert velocity(3, other) == pytest.approx(0, abs=1e-5)


def test_a_magnets_vertices_are_set_and_got():
    first, second = patch(), patch(name="other")
    magnet = cmds.force("syMagnet", first)
    assert cmds.getVertexMagnet(magnet) == ["sheet.vtx[0:8]"]
    cmds.setVertexMagnet(magnet, [7, 1, 2])
    assert cmds.getVertexMagnet(magnet, select=True) == ["sheet.vtx[1:2]", "sheet.vtx[7]"]
    cmds.select("other.vtx[4]", "sheet.vtx[3]", add=True)
    cmds.setVertexMagnet()
    assert cmds.getVertexMagnet(magnet) == ["sheet.vtx[1:3]", "sheet.vtx[7]", "other.vtx[4]"]
    cmds.setVertexMagnet(magnet, second)
    assert cmds.getVertexMagnet(magnet)[-1] == "other.vtx[0:8]"


def test_mayas_field_commands():
    cloth = patch()
    (field,) = cmds.air("sheet", n="fan", pos=(1, 2, 3), vco=True, mxd=9)
    assert cmds.listRelatives(field, parent=True) == ["sheet"]
    cmds.air(field, e=True, m=3)
    assert [cmds.air(field, q=True, **{flag: True}) for flag in ("m", "pos", "vco")] == [3, [1, 2, 3], True]
    assert cmds.connectDynamic("sheet", f=field) == cmds.connectDynamic("sheet", f=field) == [cloth]
    assert velocity(3)[0] > 0.5
    cmds.connectDynamic("sheet", f=field, d=True)
    assert velocity(3) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cmds.force("syWnd", "sheet"), "syWind"),
        (lambda: cmds.force("syWind", "sheet", dmp=1), "invalid flag 'dmp'"),
        (lambda: cmds.force("syDamp", "sheet", damp=-1), "syDamp1.damp"),
        (lambda: cmds.force("syDamp", "sheet", [9]), "no vertex 9"),
        (lambda: cmds.force("syDamp", "sheet", []), "no vertices"),
        (lambda: cmds.force("syDamp", "nucleus1"), "only a flowField"),
        (lambda: cmds.force("sheet", "sheet"), "is no force"),
        (lambda: cmds.connectDynamic("sheet", f="nucleus1"), "is no field"),
        (lambda: cmds.connectDynamic("sheet"), "no field is given"),
        (lambda: cmds.getVertexMagnet("sheet"), "0 syMagnet"),
        (lambda: cmds.drag("sheet", e=True, m=1), "no dragField"),
    ],
)
def test_a_bad_call_says_why_and_leaves_nothing(call, message):
    patch()
    nodes = cmds.ls()
    with pytest.raises(DgsimError, match=re.escape(message)):
        call()
    assert cmds.ls() == nodes


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        ("syMagnet", {"vertices[0]": [3, 9]}, "syMagnet1.vertices[0] holds 9"),
        ("syWind", {"windX": 1e300}, "syWind1.wind is too large"),
        ("flowField", {"kinds": "clth"}, "flowField1.kinds holds 'clth'"),
        ("flowField", {"flowType": 3, "gridVelocities": [X, X]}, "gridVelocities has 2 rows"),
    ],
)
def test_a_bad_value_is_named(kind, values, message):
    set_all(cmds.force(kind, patch()), **values)
    with pytest.raises(DgsimError, match=re.escape(message)):
        at(2)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda body, values: 1 / 0, "ZeroDivisionError"),
        (lambda body, values: body.masses, "the shape [9]"),
        (lambda body, values: body.velocities / 0, "for vertex 0"),
    ],
)
def test_a_faulty_plug_in_force_is_named(function, message):
    class Faulty(TorchForce, type_name="faulty"):
        force = staticmethod(function)

    try:
        cmds.force("faulty", patch())
    finally:
        del NODE_TYPES["faulty"]
    with pytest.raises(DgsimError, match=f"faulty1, on nClothShape1.*{re.escape(message)}"):
        at(2)


def test_a_plug_in_force_follows_its_attributes_and_its_vertices(buoyancy):
    first, second = patch(), patch(name="other")
    node = cmds.force("buoyancy", first, level=9, drag=0)
    cmds.force(node, second, [0, 1, 2])
    assert acceleration() == near(2 * EARTH * Y)
    assert (at(2, second) - at(1, second))[:3, 1].min() > 3 * np.abs(at(2, second)[6:, 1]).max()
    cmds.setAttr(f"{node}.lift", 1)
    assert acceleration() == near(EARTH * Y)


@pytest.mark.parametrize("name", ["flag", "cushion", "magnet"])
def test_an_example_holds_its_own_assertions(name, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(ROOT / f"examples/{name}.py"), run_name="__main__")


def test_the_benchmark_prints_both_scenes(capsys):
    from benchmarks.forces import main

    main(["--size", "8", "--runs", "1"])
    assert "| hang with all nine forces |" in capsys.readouterr().out
    assert len(cmds.ls(type="force")) == 9

"""Forces, fields, the air and constraints on soft bodies and strands."""

import numpy as np
import pytest

from dgsim import DgsimError, cmds

G = 9.8


def jelly(name="body"):
    cmds.polyCube(name=name, width=0.1, height=0.1, depth=0.1)
    return alone(cmds.nSoftBody(name), volumeResolution=2)


def strand(name="body", start=(-0.1, 0, 0), end=(0.1, 0, 0)):
    cmds.createCurves([np.linspace(start, end, 8)], name=name)
    return alone(cmds.nStrands(name, preset="String"), radius=0.001, density=500)


def alone(body, **values):
    for attribute, value in {"collide": False, "selfCollide": False, **values}.items():
        cmds.setAttr(f"{body}.{attribute}", value)
    return body


def at(frame, name="body"):
    cmds.currentTime(frame)
    return cmds.points(name).astype(float)


@pytest.fixture(params=[jelly, strand])
def body(scene, request):
    return request.param()


def test_a_field_accelerates_it(body):
    cmds.setAttr("nucleus1.gravity", 0)
    cmds.setAttr("nucleus1.airDensity", 0)
    cmds.force("syGravity", body, gravity=(0, 0, 3 / 24**2))  # per frame squared
    first, second, third = (at(frame).mean(0) for frame in (1, 2, 3))
    assert (third - 2 * second + first) * 24**2 == pytest.approx([0, 0, 3], abs=0.02)


@pytest.mark.parametrize("kind", ["attach", "transform", "pointToSurface", "slideOnSurface"])
def test_a_constraint_holds_it_up(body, kind):
    cmds.xform(cmds.polyPlane(name="ceiling", subdivisionsX=2, subdivisionsY=2)[0], translation=(0, 0.1, 0))
    start = at(1)
    top = np.flatnonzero(start[:, 1] >= start[:, 1].max())
    target, firm = [] if kind == "transform" else ["ceiling"], {} if kind == "attach" else {"strength": 2000}
    cmds.constrain(kind, [f"body.vtx[{k}]" for k in top], *target, **firm)
    assert np.abs(at(6) - start)[top, 1].max() < 0.02 * G / 2 * (5 / 24) ** 2


def test_a_level_strand_falls_at_a_cylinders_terminal_speed_and_an_upright_one_far_faster(scene):
    strand(), strand("upright", (1, 0, 0), (1, 0.2, 0))
    cmds.setAttr("nucleus1.airDensity", air := 10)
    speeds = [24 * (at(17, name) - at(18, name))[:, 1].mean() for name in ("body", "upright")]
    assert speeds[0] == pytest.approx(np.sqrt(500 * np.pi * 0.001 * G / (1.2 * air)), rel=0.02)
    assert speeds[1] > 2 * speeds[0]


def test_a_soft_body_hangs_from_a_strand_and_pulls_it_straight(scene):
    alone(jelly("weight"), density=30)  # a hundred times the strand
    cmds.pin(strand(start=(0.05, 0.25, 0.05), end=(0.05, 0.05, 0.05)), [0])
    corner = int(np.abs(at(1, "weight") - 0.05).sum(1).argmin())
    cmds.constrain("stitch", "body.vtx[7]", f"weight.vtx[{corner}]")
    line, weight = at(8), at(8, "weight")
    assert np.linalg.norm(line[7] - weight[corner]) < 0.005
    assert np.linalg.norm(line[7] - line[0]) == pytest.approx(0.2, rel=0.03)
    assert weight[:, 0].mean() > 0.01 and line[7, 0] < 0.045  # each draws the other towards itself


def test_the_ends_of_strands_are_sewn(scene):
    cmds.createCurves(
        [np.linspace((x, 0, 0), (0.01 * np.sign(x), 0, 0), 4) for x in (-0.1, 0.1)], name="body"
    )
    cmds.force("sySew", alone(cmds.nStrands("body", preset="String")), maxDistance=0.03)
    ends = at(24)[[3, 7]]
    assert np.linalg.norm(ends[0] - ends[1]) < 0.01


def test_a_flow_on_the_nucleus_carries_only_the_kinds_that_it_names(scene):
    jelly("weight"), strand()
    cmds.setAttr("nucleus1.gravity", 0)
    flow = cmds.force("flowField", "nucleus1")
    for kinds, carried in (("strands", [False, True]), ("softBody cloth", [True, False])):
        cmds.setAttr(f"{flow}.kinds", kinds, type="string")
        assert [np.abs(at(3, name) - at(1, name)).max() > 0.001 for name in ("weight", "body")] == carried


def test_a_force_that_needs_cloth_says_so(body):
    cmds.force("syVolume", body)
    with pytest.raises(DgsimError, match="syVolume1 acts only on cloth"):
        at(2)

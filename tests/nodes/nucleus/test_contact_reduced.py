"""A collider on fewer triangles."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, grid, key, set_all
from nodes.nucleus.contact_scenes import GAP, THICKNESS, cloth_of

from dgsim import DgsimWarning, cmds
from dgsim.geometry import reduce

RADIUS, TRIANGLES = 0.2, 2 * 32 * 23


def ball(resolution):
    body = cmds.nRigid(cmds.polySphere(name="ball", radius=RADIUS, subdivisionsX=32, subdivisionsY=24)[0])
    set_all(body, colliderResolution=resolution, thickness=THICKNESS, friction=1)
    return body


def cap():
    return cloth_of(grid(9, 0.3, RADIUS + 0.04), friction=1)


@pytest.mark.parametrize(("resolution", "share"), [("full", 1), ("50%", 0.5), ("25%", 0.25), ("10%", 0.1)])
def test_cloth_meets_that_share_of_the_triangles_and_stays_off_the_real_surface(resolution, share, steps):
    cap(), ball(resolution)
    clearance = np.linalg.norm(at(9), axis=1).min() - RADIUS
    assert (steps[0][0].bodies[1].topology.counts - 2).sum() == pytest.approx(share * TRIANGLES, abs=2)
    assert 0.8 * GAP < clearance < GAP + 0.003 / share
    assert len(cmds.points("ball")) == TRIANGLES / 2 + 2


def test_it_follows_the_animated_points():
    cap(), ball("25%")
    cmds.animatePoints("ball", cmds.points("ball") * np.linspace(1, 1.5, 9)[:, None, None])
    assert np.linalg.norm(at(9), axis=1).min() == pytest.approx(1.5 * RADIUS + GAP, abs=0.01)


def test_the_margin_is_in_the_scenes_units_and_adds_to_the_outer_zone(steps):
    cap()
    collider = ball("10%")
    at(2)
    margins = steps[-1][0].bodies[1].surface.thickness - THICKNESS
    set_all(collider, useZones=True, outerZone=0.02)
    set_all("nucleus1", spaceScale=2)
    at(2)
    assert steps[-1][0].bodies[1].surface.thickness == pytest.approx(2 * (0.02 + margins))


def test_it_is_built_once_for_each_start_mesh(monkeypatch):
    built, reduce_mesh = [], reduce.reduce_mesh
    monkeypatch.setattr(reduce, "reduce_mesh", lambda *given: built.append(given) or reduce_mesh(*given))
    cloth, collider = cap(), ball("25%")
    at(2)
    set_all(cloth, friction=0.5), set_all(collider, thickness=0.002)
    key("ball.translateX", {1: 0, 5: 0.1})
    at(3)
    assert len(built) == 1
    cmds.setAttr("ball.scaleY", 0.5)
    at(2)
    assert len(built) == 2


def test_its_crossings_are_named_by_the_full_meshs_vertices():
    cloth_of(grid(2, 1.0, 0.17)), ball("25%")
    with pytest.warns(DgsimWarning, match=r"on nRigidShape1 at ball\.vtx\[\d+\], .* and \d+ more\."):
        found = [int(name[len("ball.vtx[") : -1]) for name in cmds.crossings() if name.startswith("ball")]
    assert cmds.points("ball")[found, 1] == pytest.approx(0.17, abs=0.06)

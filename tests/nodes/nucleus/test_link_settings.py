"""Maya's settings for a cloth's links: their order, their hierarchy, and those across faces."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, flag, grid, set_all, sheet

from dgsim import cmds
from dgsim.cmds import mel
from dgsim.solver import family

pytestmark = pytest.mark.usefixtures("device")
SIDE = 13


def by_constraint():
    cmds.select(f"sheet.vtx[{SIDE * (SIDE - 1)}:{SIDE * SIDE - 1}]")
    mel.eval("createNConstraint transform 0")
    return 0.25


def over_a_bar():
    bar = cmds.polyCube(width=1, height=0.02, depth=0.02)[0]
    cmds.move(0, -0.02, 0, bar)
    cmds.nRigid(bar)
    return 0.0


def standing_on_the_ground():
    set_all("nucleus1", usePlane=True, planeNormal=(0, 0, 1), planeOrigin=(0, 0, -0.256))
    set_all("nucleus1", gravity=0.1, gravityDirection=(0, 0, -1))
    return -0.25


@pytest.mark.parametrize("hold", [by_constraint, over_a_bar, standing_on_the_ground])
def test_sorted_links_are_solved_outwards_from_where_the_cloth_is_held(hold, monkeypatch):
    set_all(sheet(side=SIDE), sortLinks=True, selfCollide=False)
    held_at, orders, build = hold(), [], family.Family.__init__

    def spy(self, bench, work, columns, ids, *others):
        build(self, bench, work, columns, ids, *others)
        if ids[0].shape[1] == 3:
            orders.append(bench.layout.start[ids[0][self._slots[self._slots >= 0]], 2])

    monkeypatch.setattr(family.Family, "__init__", spy)
    played = at(6)
    distances = np.abs(orders[-1] - held_at).min(1)
    assert np.corrcoef(distances, np.arange(len(distances)))[0, 1] > 0.9
    at(3)
    assert np.array_equal(afresh(6), played)


def test_two_levels_of_a_quarter_are_the_usual_hierarchy():
    cloth = flag(side=20)
    usual = at(3)
    set_all(cloth, stretchHierarchyLevels=2)
    assert np.array_equal(at(3), usual)


def test_cloths_with_different_hierarchies_do_not_affect_each_other():
    set_all(flag(side=20), stretchHierarchyLevels=4, stretchHierarchyPercent=50, tearing=True, collide=False)
    set_all("nucleus1", subSteps=20, maxSubSteps=20)
    alone = at(4)
    set_all(sheet("other", height=1), stretchHierarchyLevels=1, restitutionTension=1)
    assert at(4) == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("corners", [4, 6])
def test_only_cross_links_keep_a_face_from_folding(corners):
    angles = np.arange(corners) * 2 * np.pi / corners
    points = 0.05 * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    cloth = cmds.nCloth(cmds.createMesh(points, [range(corners)], name="sheet"))
    set_all(cloth, bendResistance=100, shearResistance=10, selfCollide=False)

    def drop(first):
        pin = cmds.pin(cloth, range(first, first + 3))
        lowest = at(4)[:, 1].min()
        cmds.delete(pin)
        return -lowest

    assert max(drop(0), drop(1)) < 0.002  # it folds along one diagonal
    set_all(cloth, addCrossLinks=False)
    assert max(drop(0), drop(1)) > 0.02


def test_cross_links_add_nothing_to_triangles():
    points, quads = grid()
    cloth = cmds.nCloth(cmds.createMesh(points, [*quads[:, :3], *quads[:, [0, 2, 3]]], name="sheet"))
    cmds.pin(cloth, range(12))
    braced = at(4)
    set_all(cloth, addCrossLinks=False)
    assert np.array_equal(at(4), braced)

"""A body's outputs, playing from a cache, and the attributes that only Maya has a use for."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, flag, grid, key, set_all, sheet, table

import dgsim
from dgsim import DgsimError, cmds
from dgsim.graph import Bool, Enum, Float, Int, Time


def test_inert_and_display_attributes_drop_no_frame(steps):
    names = flag(), table(), "nucleus1"
    expected, changed = at(4), []
    for node in map(dgsim.node, names):
        for attribute in node.attributes:
            is_number = isinstance(attribute, Bool | Enum | Float | Int | Time)
            is_drawn = attribute.root.name in ("displayColor", "solverDisplay")
            if (attribute.root.section == "Maya Only" or is_drawn) and is_number:
                assert bool(attribute.inert) != is_drawn
                labels = attribute.labels.values() if isinstance(attribute, Enum) else (1, 0, 2)
                values = (value for value in labels if value != attribute.default)
                node[attribute.name] = next(value for value in values if attribute.clamped(value) == value)
                changed.append(attribute.name)
    assert {"maxIterations", "frameJumpLimit", "minimalBend", "displayColorR", "solverDisplay"} < set(changed)
    assert np.array_equal(at(4), expected)
    assert len(steps) == 3


def test_a_body_tells_its_vertex_count_and_identity_and_a_nucleus_its_start_time():
    cloth, collider = sheet(), table()
    assert (cmds.getAttr(f"{cloth}.nextId"), cmds.getAttr(f"{collider}.nid")) == (36, 4)
    handle = cmds.getAttr(f"{cloth}.nucleusId")
    assert cmds.getAttr(f"{cmds.rename(cloth, 'silk')}.nucleusId") == handle
    assert cmds.getAttr(f"{collider}.nucleusId") != handle
    cmds.setAttr("nucleus1.startFrame", 12)
    assert cmds.getAttr("nucleus1.startTime") == 12


def test_local_space_output_changes_the_plugs_but_not_what_is_seen(steps):
    cloth = flag()
    set_all("sheet", rotateY=40, scale=(2, 2, 2))
    key("sheet.translateX", {1: 1, 5: 1.3})
    seen = at(4)
    set_all(cloth, localSpaceOutput=True)
    assert at(4) == pytest.approx(seen, abs=1e-6)
    assert cmds.getAttr(f"{cloth}.outputMesh").points[:6] == pytest.approx(grid()[0][:6], abs=1e-6)
    assert cmds.getAttr(f"{cloth}.outputStartMesh").points == pytest.approx(grid()[0], abs=1e-6)
    assert len(steps) == 3
    cmds.delete("nCloth1")
    assert at(4) == pytest.approx(seen, abs=1e-6)


@pytest.mark.parametrize(("is_local", "shift"), [(False, 0), (True, 5)])
def test_a_cache_is_shown_instead_of_solving(is_local, shift, steps):
    cloth = sheet()
    given = grid(size=2, height=1)[0]
    cmds.setAttr("sheet.translateX", 5)
    cmds.setAttr(f"{cloth}.positions", given)
    set_all(cloth, playFromCache=True, localSpaceOutput=is_local)
    assert at(20) == pytest.approx(given + np.array([shift, 0, 0]), abs=1e-6)
    assert not steps


def cached(body, heights, **options):
    cmds.createMesh(*grid(**options), name="cache")
    key("cache.translateY", heights)
    cmds.connectAttr("cacheShape.worldMesh", f"{body}.positions")
    set_all(body, playFromCache=True)


@pytest.mark.parametrize("kind", ["nCloth", "nRigid"])
def test_other_cloth_meets_a_body_where_its_cache_has_it(kind):
    sheet(size=0.3, height=0.03)
    shelf = getattr(cmds, kind)(cmds.createMesh(*grid(height=-5)))
    set_all(shelf, thickness=0.005)
    cached(shelf, {1: 0, 10: 0.1})
    assert at(10)[:, 1] == pytest.approx(0.11, abs=2e-3)


def test_the_solver_goes_on_where_a_cache_ends():
    cloth = sheet()
    set_all("nucleus1", gravity=0, airDensity=0)
    cached(cloth, {1: 1, 5: 1.4})
    key(f"{cloth}.playFromCache", {1: 1, 6: 0}, tangent="step")
    assert [at(frame)[:, 1].mean() for frame in (5, 6, 8)] == pytest.approx([1.4, 1.5, 1.7], abs=1e-4)
    cmds.setAttr(f"{cloth}.velocities", [(2.4, 0, 0)] * 36)
    assert at(8).mean(0) == pytest.approx([0.3, 1.4, 0], abs=1e-4)


def test_a_cache_that_does_not_fit_is_named():
    cloth = sheet()
    set_all(cloth, playFromCache=True)
    with pytest.raises(DgsimError, match=r"nClothShape1\.positions has 0 rows.*turn playFromCache off"):
        at(2)
    with pytest.raises(DgsimError, match="NaN"):
        cmds.setAttr(f"{cloth}.positions", np.full((36, 3), np.nan))

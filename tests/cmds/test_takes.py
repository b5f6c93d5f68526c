import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, flag, grid, key, set_all

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.formats import holds_only_points, open_writer, read_geometry, read_point_cache
from dgsim.geometry.strides import stride_at

KEPT, LAST = 7, 12


@pytest.fixture(autouse=True)
def in_folder(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cmds.playbackOptions(minTime=1, maxTime=LAST)


def swinging(name="sheet", **options):
    body = flag(name=name, **options)
    set_all(body, selfCollide=False)
    return body


def frames(node="sheet", last=LAST):
    return np.array([at(frame, node) for frame in range(1, last + 1)])


def samples(path):
    if holds_only_points(path):
        return np.array(read_point_cache(path).samples)
    return np.concatenate([item.cache.samples for item in read_geometry(path).meshes], axis=1)


def taken_again(node="sheet", kept=KEPT):
    """The frames before and after a take that changes nothing."""
    old = frames(node)
    cmds.exportGeometry(node, "old.pc2")
    cmds.newTake("old.pc2", kept)
    new = frames(node)
    assert new[:kept].tobytes() == old[:kept].tobytes()
    return old, new


def strayed(old, new, frame=KEPT + 1):
    """As a share of how far the points move in that frame."""
    return np.abs(new[frame - 1] - old[frame - 1]).max() / np.abs(old[frame - 1] - old[frame - 2]).max()


@pytest.mark.parametrize("extension", ["pc2", "usdc", "abc"])
def test_a_new_take_keeps_the_bytes_of_two_layers_whatever_their_units_and_transforms(extension):
    if extension == "abc":
        pytest.importorskip("alembic3d")
    cmds.currentUnit(linear="cm")
    cmds.playbackOptions(minTime=1001, maxTime=1008)
    for name, height in {"skirt": 0, "coat": 80}.items():
        body = swinging(name, size=50, height=height)
        set_all(name, translate=(13.7, 0.3, -101.1), rotateY=31, scaleX=1.1)
    set_all(body, localSpaceOutput=True)
    cmds.setAttr("nucleus1.startFrame", 1001)
    cmds.exportGeometry(["skirt", "coat"], f"old.{extension}")
    cmds.setAttr("nucleus1.windSpeed", 8)
    cmds.smooth("coat")
    assert len(cmds.newTake(f"old.{extension}", 1005)) == 2
    cmds.file("shot.dgs", save=True)
    cmds.file("shot.dgs", open=True, force=True)
    cmds.exportGeometry(["skirt", "coat"], f"new.{extension}")
    old, new = samples(f"old.{extension}"), samples(f"new.{extension}")
    assert new[:5].tobytes() == old[:5].tobytes()
    assert 0 < np.abs(new[5] - old[5]).max() < 3 < np.abs(old[5] - old[4]).max()


def test_free_fall_goes_on_along_its_parabola():
    set_all(cmds.nCloth(cmds.createMesh(*grid(3), name="sheet")), initialVelocity=(1, 2, 0))
    set_all("nucleus1", airDensity=0, timeScale=0.5)
    old, new = taken_again()
    # The solver's own velocity lags the parabola's by half a substep, for the 5 / 48 s that are left.
    assert np.abs(new - old).max() < 9.8 * (0.5 / 24 / cmds.getAttr("nucleus1.substepsTaken")) * 0.6 * 5 / 48


def test_the_rest_shape_is_the_inputs_and_not_the_caches():
    points = grid()[0]
    cmds.animatePoints(cmds.createMesh(*grid(), name="stretched"), [points * 1.2] * 3 + [points * 1.2 + 1e-6])
    cmds.exportGeometry("stretched", "old.pc2")
    set_all(cmds.nCloth(cmds.createMesh(*grid(), name="sheet")), selfCollide=False)
    set_all("nucleus1", gravity=0)
    cmds.newTake("old.pc2", 3)
    assert np.ptp(at(3)[:, 0]) == pytest.approx(0.6)
    assert np.linalg.norm(np.subtract(*at(LAST)[:2])) == pytest.approx(0.1, rel=0.03)


def on_moving_soft_pins():
    body = cmds.nCloth(cmds.createMesh(*grid(), name="sheet"))
    set_all(body, selfCollide=False, inputMeshAttract=0.6)
    cmds.pin(body, range(6), 0.6)
    key("sheet.translateX", {1: 0, LAST: 1})


def hung_by_a_constraint():
    set_all(cmds.nCloth(cmds.createMesh(*grid(), name="sheet")), selfCollide=False)
    cmds.nRigid(cmds.createMesh(*grid(height=0.1), name="rail"))
    key("rail.translateX", {1: 0, LAST: 0.5})
    cmds.constrain("pointToPoint", "sheet.vtx[0:5]", "rail", strength=0.05)


def hung_by_a_weak_transform_constraint():
    set_all(cmds.nCloth(cmds.createMesh(*grid(), name="sheet")), selfCollide=False)
    cmds.constrain("transform", "sheet.vtx[0:5]", strength=0.05)
    key("dynamicConstraint1.translateX", {1: 0, LAST: 0.5})


def in_turbulence():
    cmds.force("syTurbulence", swinging())


def reduced():
    set_all(swinging(side=14), simulationResolution="25%")


def jelly():
    cmds.polyCube(name="sheet", width=0.3, height=0.3, depth=0.3)
    cmds.pin(cmds.nSoftBody("sheet"), [0, 1])


def rope():
    cmds.createCurves([np.linspace((0, 0, 0), (0.6, 0, 0), 12)], name="sheet")
    cmds.pin(cmds.nStrands("sheet"), [0])


@pytest.mark.parametrize(
    "build",
    [
        swinging,
        on_moving_soft_pins,
        hung_by_a_constraint,
        hung_by_a_weak_transform_constraint,
        in_turbulence,
        reduced,
        jelly,
        rope,
    ],
)
def test_a_take_that_changes_nothing_follows_the_old_one(build):
    build()
    old, new = taken_again()
    assert strayed(old, new) < 0.15
    assert np.abs(new - old).max() < 0.1 * np.abs(old - old[0]).max()
    assert afresh(LAST).tobytes() == new[-1].tobytes()


def test_between_the_last_kept_frame_and_the_next_the_cloth_is_on_its_way():
    swinging()
    _, new = taken_again()
    assert at(KEPT + 0.25) == pytest.approx(0.75 * new[KEPT - 1] + 0.25 * new[KEPT], abs=1e-6)


def test_a_fix_after_the_solver_spares_the_kept_frames_and_eases_in():
    swinging()
    old, plain = taken_again(kept=3)
    sculpt = cmds.createMesh(old[5] + (0, 1, 0), grid()[1])
    cmds.blendShape(sculpt, "sheet", weight=(0, 1), sculptFrame=6)
    lifts = np.linalg.norm(frames() - plain, axis=2).mean(1)
    assert not lifts[:3].any() and lifts[3] < 0.25
    assert lifts[10:] == pytest.approx(1, abs=0.05)
    cmds.setAttr("bodyTake1.blendFrames", 0)
    assert np.linalg.norm(at(4) - plain[3], axis=1).mean() == pytest.approx(1, abs=0.05)


def test_a_take_can_be_moved_switched_off_undone_and_removed():
    swinging()
    old = frames()
    cmds.exportGeometry("sheet", "old.pc2")
    cmds.setAttr("nucleus1.gravity", 2)
    light, nodes = at(LAST), cmds.ls()
    take = cmds.newTake("old.pc2", 3)
    assert not np.array_equal(at(5), old[4])
    cmds.setAttr(f"{take}.frame", 5)
    assert np.array_equal(at(5), old[4])
    cmds.setAttr(f"{take}.frame", 50)
    with pytest.raises(DgsimError, match=r"bodyTake1\.frame is 50, but the cache ends at 12"):
        at(5)
    cmds.setAttr(f"{take}.enable", False)
    assert np.array_equal(at(LAST), light)
    cmds.newTake("old.pc2", 4)
    assert len(cmds.ls(type="take")) == 1
    for remove in (cmds.removeTake, lambda: cmds.delete(cmds.ls(type="take"))):
        remove()
        assert cmds.ls() == nodes and np.array_equal(at(LAST), light)
        assert cmds.listConnections("outputCloth1.worldSpaceInput") == ["nCloth1"]
        cmds.undo()
        assert np.array_equal(at(4), old[3])
    cmds.removeNCloth("sheet")
    assert not cmds.ls(type=["take", "pointCache"])


def test_layers_are_found_by_name_and_one_may_be_taken_alone():
    swinging("skirt"), swinging("coat", height=1)
    skirt = frames("skirt", 4)
    cmds.exportGeometry(["coat", "skirt"], "old.usdc", 1, 4)
    cmds.exportGeometry(["skirt", "coat"], "old.pc2", 1, 4)
    cmds.setAttr("nucleus1.gravity", 0)
    for path in ("old.usdc", "old.pc2"):
        cmds.newTake(path, 3, "skirt")
        assert np.array_equal(at(3, "skirt"), skirt[2])
        assert at(3, "coat")[:, 1] == pytest.approx(1)


def test_two_characters_with_the_same_names_keep_their_own_layers():
    for name, height in {"ann": 0, "bo": 1}.items():
        swinging(f"{name}_skirt", height=height)
        cmds.rename(cmds.parent(f"{name}_skirt", cmds.createNode("transform", name=name))[0], "skirt")
    cmds.exportGeometry(["bo|skirt", "ann|skirt"], "old.usdc", 1, 3)
    cmds.newTake("old.usdc", 3)
    assert [at(3, f"{name}|skirt")[0, 1] for name in ("ann", "bo")] == [0, 1]


def test_a_cache_in_other_units_axes_and_frames_is_converted():
    swinging()
    old, mesh = frames(last=4), cmds.getAttr("outputCloth1.worldMesh")
    with open_writer("cm.pc2", [("sheet", mesh)], start=0, fps=24, metres_per_unit=0.01) as writer:
        for points in old:
            writer.write([100 * points[:, [0, 2, 1]] * (1, -1, 1)])
    with pytest.raises(DgsimError, match=r"100 times as long.*units"):
        cmds.newTake("cm.pc2", 3)
    cmds.newTake("cm.pc2", 4, units="cm", upAxis="z", frameOffset=1)
    assert at(4) == pytest.approx(old[3], abs=1e-6)


def test_a_cache_that_does_not_fit_is_refused_and_leaves_the_scene_alone():
    swinging()
    cmds.exportGeometry("sheet", "late.pc2", 3, 5)
    cmds.animatePoints(cmds.createMesh(*grid(3), name="other"), [grid(3)[0], grid(3)[0] + 1])
    cmds.exportGeometry("other", "other.usdc"), cmds.exportGeometry("other", "other.pc2")
    nodes = cmds.ls()
    for arguments, message in [
        (("late.pc2", 9), "has frames 3 to 5, and not 9"),
        (("late.pc2", 3.5), "whole frame"),
        (("other.pc2", 2), "each frame has 9 points, but there are 36 points in sheet"),
        (("other.usdc", 2), r"no mesh in it is sheet with its 36 vertices; it has other \(9\)"),
        (("late.pc2", 4, "other"), "other is not cloth"),
        (("none.pc2", 2), "no such file"),
        (("notes.txt", 2), "cannot read a cache from a '.txt' file"),
    ]:
        with pytest.raises(DgsimError, match=message):
            cmds.newTake(*arguments)
    assert cmds.ls() == nodes
    with pytest.warns(DgsimWarning, match="begins at frame 3"):
        cmds.newTake("late.pc2", 4)


@pytest.mark.parametrize(
    ("heights", "frame", "speed"),
    [
        (lambda t: t * t, 5, 10),
        (lambda t: t * t, 9, 18),  # the last sample
        (lambda t: t * t, 0, 0),
        (lambda t: max(4 - t, 0), 5, 0),  # it has landed
        (lambda t: t + 100 * (t > 5), 5, 1),  # the next frame has burst
    ],
)
@pytest.mark.parametrize("step", [1, 0.25])
def test_the_speed_at_a_sample(heights, frame, speed, step):
    assert stride_at(lambda t: np.full((1, 3), heights(t), np.float32), frame, (0, 9), step) == pytest.approx(
        speed
    )


@pytest.mark.parametrize("way", ["playCache", "importTake"])
def test_a_cached_cloth_carries_another(way):
    under = cmds.nCloth(cmds.createMesh(*grid(size=1), name="under"))
    cmds.pin(under, range(36))
    key("under.translateY", {1: 0, LAST: 0.2})
    cmds.exportGeometry("under", "under.usdc")
    cmds.cutKey("under.translateY")
    cmds.setAttr("under.translateY", -5)
    cmds.nCloth(cmds.createMesh(*grid(4, 0.3, 0.02), name="sheet"))
    cmds.playCache("under.usdc") if way == "playCache" else cmds.nRigid(cmds.importTake("under.usdc"))
    assert at(LAST)[:, 1] == pytest.approx(0.21, abs=0.01)


def hovering(build):
    """A body that would fall, and a take in which it rises steadily."""
    cmds.animatePoints("sheet", [np.add(cmds.points("sheet"), (0, 0.05 * k, 0)) for k in range(LAST)])
    cmds.exportGeometry("sheet", "rising.pc2")
    cmds.animatePoints("sheet", [cmds.points("sheet")])
    body = build("sheet")
    set_all("nucleus1", airDensity=0)
    (target,) = cmds.importTake("rising.pc2")
    cmds.attractTo("sheet", target, 0.5)
    return body, target


@pytest.mark.parametrize("kind", ["nCloth", "proxy", "nSoftBody", "nStrands"])
def test_a_body_follows_its_target_with_the_sag_of_its_spring(kind):
    if kind == "nStrands":
        cmds.createCurves([np.linspace((0, 0, 0), (0.6, 0, 0), 12)], name="sheet")
    else:
        cmds.polyCube(name="sheet") if kind == "nSoftBody" else cmds.createMesh(*grid(12), name="sheet")
    body, target = hovering(getattr(cmds, kind, cmds.nCloth))
    if kind == "proxy":
        set_all(body, simulationResolution="25%")
    cmds.setAttr("rising.translateX", 3)  # set aside, it is still the same target
    assert at(LAST) - at(LAST, target) == pytest.approx(
        np.tile((-3, -9.8 / (100**2 * 0.5**5), 0), (len(at(LAST)), 1)), abs=2e-3
    )


def test_attraction_is_painted_and_leaves_pins_to_the_input():
    points, quads = grid(2, 0.2)
    cmds.createMesh(
        np.vstack([np.add(points, (x, 0, 0)) for x in range(3)]),
        np.vstack([quads + 4 * k for k in range(3)]),
        name="sheet",
    )
    body, target = hovering(cmds.nCloth)
    cmds.paintMap(body, "targetAttract", "replace", 0, vertices=range(4, 8))
    cmds.pin(body, range(8, 12))
    drawn, free, pinned = at(LAST)[:, 1].reshape(3, 4).mean(1)
    assert drawn > 0.5 and free < -0.9 and pinned == 0
    with pytest.raises(DgsimError, match="has 36 vertices, but sheet has 12"):
        cmds.attractTo("sheet", cmds.createMesh(*grid()))
    cmds.attractTo("sheet", remove=True)
    assert at(LAST)[:4, 1].max() < -0.9 and cmds.objExists(target)


def test_compared_takes_stand_in_a_row_in_step_with_their_colliders():
    swinging()
    cmds.nRigid(cmds.createMesh(*grid(2, 1, -1), name="floor"))
    old = frames(last=4)
    cmds.exportGeometry("sheet", "a.pc2", 1, 4), cmds.exportGeometry("sheet", "b.usdc", 1, 4)
    nodes = cmds.ls()
    assert cmds.compareTakes("a.pc2") + cmds.compareTakes("b.usdc") == ["a", "b"]
    for place, name in enumerate("ab", 1):
        assert at(3, f"{name}_sheet") == pytest.approx(old[2] + (1.25 * place, 0, 0), abs=1e-6)
        assert at(3, f"{name}_floor")[:, 0].mean() == pytest.approx(1.25 * place)
    cmds.compareTakes(remove=True)
    assert cmds.ls() == nodes
    cmds.file(new=True, force=True)
    cmds.compareTakes("b.usdc", "b.usdc", axis="z", spacing=-2)
    assert at(4, cmds.listRelatives("b1")) == pytest.approx(old[3] - (0, 0, 4), abs=1e-6)

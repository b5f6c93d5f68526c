import attrs
import numpy as np
import pytest
from geometry import limbs
from geometry.limbs import PLACE, axis, tube
from pytest import approx

from dgsim import DgsimError, DgsimWarning, cmds, current_scene
from dgsim.base.content import content_key
from dgsim.formats import open_writer, read_point_cache
from dgsim.geometry.mesh import Mesh
from dgsim.nodes.animator import PointAnimation
from dgsim.nodes.matrices import affine, rotation
from dgsim.scene.saving import scene_document

FIRST, START = 1001, 983
TIMING = {"frames": 12, "settle": 6}
INNER, OUTER = tube(0.1, 0.25, 0.65, 8, is_open=True), tube(0.12, 0.3, 0.6, 6, is_open=True)


def at(name, frame):
    cmds.currentTime(frame)
    return cmds.points(name)


def input_at(body, frame):
    return cmds.getAttr(f"{body}.inputMesh", time=frame).points


def distances(a, b):
    return np.linalg.norm(a[:, None] - b, axis=2)


def assert_worn(modelled, placed):
    """At the start it stands to the body as it was modelled."""
    assert distances(placed, at("body", START)) == approx(distances(modelled, tube()[0]), abs=1e-4)
    assert np.abs(placed - PLACE).max() < 2


def described():
    return content_key(scene_document(current_scene()))


def write_rest(path, points):
    mesh = cmds.getAttr("restShape.outMesh")
    with open_writer(
        path, [("rest", Mesh(points, mesh.topology))], start=1, fps=24, metres_per_unit=1
    ) as file:
        file.write([points])
    return path


@pytest.fixture
def shot(scene):
    """A limb that is mid-motion at frame 1001, its rest pose, and a sleeve that is modelled on that."""
    cmds.playbackOptions(minTime=FIRST, maxTime=FIRST + 5)
    cmds.createMesh(*tube(), name="rest")
    cmds.animatePoints(cmds.createMesh(*tube(), name="body"), limbs.shot(tube()[0], 6, bend=25), start=FIRST)
    cmds.nRigid("body")
    cmds.nCloth(cmds.createMesh(*INNER, name="inner"), name="sleeve")


def test_two_layers_come_into_the_shot_on_the_body_uncrossed_and_with_the_same_bytes(shot, tmp_path):
    cmds.nCloth(cmds.createMesh(*OUTER, name="outer"), name="cuff")
    cmds.wrap("inner", "body")
    cmds.pin("inner", range(80, 90))
    assert cmds.preRoll(restBody="rest", **TIMING) == "preRoll1"
    cmds.wrap("outer", "body")
    cmds.pin("outer", range(60, 70))
    assert cmds.getAttr("nucleus1.startFrame") == START
    assert_worn(INNER[0], at("inner", START))
    assert_worn(OUTER[0], at("outer", START))
    frames = range(START, FIRST + 4)
    path = np.array([at("outer", frame) for frame in frames])
    assert [cmds.getAttr("nucleus1.crossings", time=frame) for frame in frames] == [0] * len(frames)
    # The cloth has the body's speed already, and the first frame is no event for it.
    centres = path.mean(1)
    body = at("body", FIRST + 1)[60:130].mean(0) - at("body", FIRST)[60:130].mean(0)
    assert centres[FIRST - START] - centres[FIRST - START - 1] == approx(
        body, abs=0.15 * float(np.linalg.norm(body))
    )

    cmds.file(tmp_path / "shot.dgs", save=True)
    cmds.file(tmp_path / "shot.dgs", open=True)
    for frame in (FIRST + 2, START + 5, FIRST):
        assert at("outer", frame).tobytes() == path[frame - START].tobytes()
    for start, count in ((None, 6), (START, 24)):
        cache = read_point_cache(cmds.exportGeometry("outer", tmp_path / f"{count}.pc2", start=start))
        assert (cache.start, len(cache.samples)) == (start or FIRST, count)


def test_the_shot_itself_is_untouched_and_the_set_stays(shot):
    cmds.nRigid(cmds.polyCube(name="table")[0])
    flag = cmds.createMesh(INNER[0] + [5, 0, 0], INNER[1], name="flag")
    cloth, table, body = cmds.nCloth(flag), at("table", 1), at("body", FIRST + 2)
    with pytest.warns(DgsimWarning, match="flag is on neither"):
        cmds.preRoll(restBody="rest", **TIMING)
    assert np.array_equal(at("body", FIRST + 2), body) and np.array_equal(at("table", START), table)
    assert input_at(cloth, START) == approx(INNER[0] + [5, 0, 0])


def test_it_is_one_undo_step_and_can_be_changed_and_removed(shot):
    cmds.wrap("inner", "body")
    before = described()
    cmds.preRoll(restBody="rest", frames=30, settle=20)
    cmds.undo()
    assert described() == before
    cmds.redo()
    assert cmds.preRoll(frames=12) == "preRoll1"
    cmds.setAttr("preRoll1.settleFrames", 6)
    assert cmds.getAttr("nucleus1.startFrame") == cmds.getAttr("wrap1.bindFrame") == START
    assert_worn(INNER[0], input_at("sleeve", START))
    assert axis(input_at("sleeve", FIRST + 3)) == approx(axis(at("body", FIRST + 3))[5:14], abs=0.005)

    cmds.animatePoints("body", limbs.shot(tube()[0], 6, turn=20), start=FIRST)
    assert len(cmds.ls(type="pointAnimation")) == 1
    assert_worn(INNER[0], input_at("sleeve", START))

    cmds.preRoll(remove=True)
    assert not cmds.ls(type=["preRoll", "preRollMesh"]) and cmds.getAttr("nucleus1.startFrame") == FIRST
    assert input_at("sleeve", FIRST) == approx(INNER[0], abs=1e-6)


def test_strands_soft_bodies_and_what_they_read_are_carried(shot):
    hair = np.array([[0.08, 1.2, 0], [0.12, 1.2, 0], [0.16, 1.2, 0]])
    strands = cmds.nStrands(cmds.createCurves([hair]))
    pad, faces = tube(0.05, 0.8, 0.9, 2)
    flesh = cmds.nSoftBody(cmds.createMesh(pad + np.array([0.14, 0, 0]), faces))
    bone = np.array([[0.14, 0.82, 0], [0.14, 0.88, 0]])
    cmds.addSkeleton(flesh, cmds.createCurves([bone], name="bone"))
    cmds.preRoll(restBody="rest", **TIMING)
    assert_worn(hair, input_at(strands, START))
    assert_worn(pad + np.array([0.14, 0, 0]), input_at(flesh, START))
    assert_worn(bone, at("bone", START))


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_garment_that_fits_the_first_frame_follows_the_body_back(shot, is_wrapped):
    posed = limbs.shot(OUTER[0], 1, bend=25)[0]
    cuff = cmds.nCloth(cmds.createMesh(posed, OUTER[1]))
    cmds.preRoll(restBody="rest", **TIMING)
    if is_wrapped:
        cmds.wrap(cuff, "body", rigidSize=0)
    assert input_at(cuff, FIRST) == approx(posed, abs=1e-5)
    assert axis(input_at(cuff, START)) == approx(axis(at("body", START))[6:13], abs=0.01)  # of a gap of 0.04


def test_with_no_rest_pose_it_says_so_and_only_gathers_speed(shot):
    cmds.delete("inner", "sleeve")
    posed = limbs.shot(OUTER[0], 1, bend=25)[0]
    cuff = cmds.nCloth(cmds.createMesh(posed, OUTER[1]))
    with pytest.warns(DgsimWarning, match="no bind pose and no rest body.*frame 1001"):
        cmds.preRoll(**TIMING)
    assert distances(input_at(cuff, START), at("body", START)) == approx(
        distances(posed, at("body", FIRST)), abs=1e-4
    )
    before, first, second = (at("body", FIRST + step) for step in (-1, 0, 1))
    assert first - before == approx(second - first, abs=0.005)


def test_a_character_that_is_moved_by_its_group_takes_its_garments_along(shot):
    cmds.animatePoints("body", limbs.shot(tube()[0], 6, bend=25) - PLACE, start=FIRST)
    cmds.parent("body", "inner", cmds.createNode("transform", name="mover"))
    for frame, z in ((FIRST - 50, -29), (FIRST + 50, -21)):
        cmds.setKeyframe("mover.translateZ", time=frame, value=z, itt="linear", ott="linear")
    cmds.setAttr("mover.translateX", 40)
    cmds.preRoll(restBody="rest", **TIMING)
    assert_worn(INNER[0], input_at("sleeve", START))
    before, first, second = (at("body", FIRST + step) for step in (-1, 0, 1))
    assert first - before == approx(second - first, abs=0.005)


def test_a_second_character_keeps_time_with_the_first(shot):
    other = limbs.shot(tube()[0], 6, turn=10) + np.array([9, 0, 0])
    cmds.animatePoints(cmds.createMesh(*tube(), name="other"), other, start=FIRST)
    cuff = cmds.nCloth(cmds.createMesh(*OUTER))
    cmds.preRoll("body", "inner", restBody="rest")
    assert cmds.preRoll("other", cuff, restBody="rest", **TIMING) == "preRoll2"
    assert_worn(INNER[0], input_at("sleeve", START))
    assert axis(input_at(cuff, START)) == approx(axis(at("other", START))[6:13], abs=1e-4)
    cmds.preRoll("body", remove=True)
    assert cmds.getAttr("nucleus1.startFrame") == START


def test_a_rest_file_is_kept_in_the_scene_and_leaves_no_object(shot, tmp_path):
    objects = cmds.ls(type="transform")
    cmds.preRoll(restBody=write_rest(tmp_path / "a b.obj", 100 * tube()[0]), units="cm", **TIMING)
    assert cmds.ls(type="transform") == objects
    (tmp_path / "a b.obj").unlink()
    cmds.file(tmp_path / "shot.dgs", save=True)
    cmds.file(tmp_path / "shot.dgs", open=True)
    assert_worn(INNER[0], input_at("sleeve", START))


def test_bad_input_is_named_and_changes_nothing(shot, tmp_path):
    points, before = tube()[0], described()
    mixed = points[np.random.default_rng(0).permutation(len(points))]
    for flags, fault in [
        ({"restBody": "inner"}, "it has 90 vertices, not the 250 of body"),
        (
            {"restBody": write_rest(tmp_path / "mixed.obj", mixed)},
            "mixed.obj: its vertices are not in the order",
        ),
        ({"restBody": write_rest(tmp_path / "cm.obj", 100 * points)}, "0.01 times as long.*same unit"),
        ({"restBody": tmp_path / "absent.obj"}, "absent.obj"),
        ({"frames": -1}, "blendFrames"),
        ({"frames": 0, "settle": 0}, "both 0"),
        ({"remove": True}, "no pre-roll"),
    ]:
        with pytest.raises(DgsimError, match=fault):
            cmds.preRoll(**flags)
        assert described() == before


def skin_the_body(monkeypatch, bound_at=None):
    """Gives its animation the joints that a skinned file's has."""
    skin = limbs.skin(tube()[0], [limbs.pose(frame, bend=25) for frame in range(6)])
    if bound_at is not None:
        skin = attrs.evolve(skin, points=skin.posed(skin.binds @ bound_at), binds=skin.binds @ bound_at)
    read = PointAnimation.read_clip
    monkeypatch.setattr(PointAnimation, "read_clip", lambda *given: attrs.evolve(read(*given), skin=skin))
    cmds.dgdirty(allPlugs=True)


@pytest.mark.parametrize(
    "bound_at", [None, affine(rotation([0, 125, 0]), PLACE), np.diag([100, 100, 100, 1])]
)
def test_a_bind_pose_is_found_under_the_garments_wherever_it_was_bound(shot, monkeypatch, bound_at):
    badge = np.array([[0.1, 1, 0], [0.1, 1.05, 0], [0.1, 1, 0.05]])  # which shows a wrong turn
    cloth = cmds.nCloth(cmds.createMesh(badge, [[0, 1, 2]]))
    skin_the_body(monkeypatch, bound_at)
    cmds.preRoll(**TIMING)
    assert_worn(INNER[0], input_at("sleeve", START))
    assert_worn(badge, input_at(cloth, START))


def test_a_garment_that_the_bind_pose_would_pierce_is_taken_to_fit_the_first_frame(shot, monkeypatch):
    cmds.animatePoints("body", limbs.shot(tube()[0], 6, bend=25) - PLACE, start=FIRST)
    cmds.delete("inner", "sleeve")
    cmds.nCloth(cmds.createMesh(limbs.shot(INNER[0], 1, bend=25)[0] - PLACE, INNER[1]))
    skin_the_body(monkeypatch)
    with pytest.warns(DgsimWarning, match="fit the character at frame 1001 and not its rest pose"):
        cmds.preRoll(**TIMING)
    assert cmds.getAttr("preRoll1.startPose", asString=True) == "first frame"


def test_the_shot_starts_with_the_animation_if_the_range_was_not_set_and_a_jump_there_is_reported(shot):
    cmds.playbackOptions(minTime=1, maxTime=48)
    cmds.animatePoints("body", [tube()[0], *limbs.shot(tube()[0], 2)], start=FIRST)
    with pytest.warns(DgsimWarning, match="jumps just after frame 1001"):
        cmds.preRoll(restBody="rest")


def test_a_skirt_on_the_bind_pose_of_a_real_character_reaches_a_far_shot(scene, shared_data):
    (body,) = cmds.importGeometry(shared_data / "gltf/CesiumMan.glb")
    cmds.xform(body, translation=(400, 0, -250), rotation=(0, 140, 0))
    cmds.playbackOptions(minTime=24, maxTime=26)  # between strides, its hands pass through the waist
    cmds.nRigid(body)
    points, faces = tube(0.17, 0.45, 0.75, 5, is_open=True)
    cmds.wrap(cmds.nCloth(cmds.createMesh(points, faces, name="skirt")), body)
    cmds.pin("skirt", range(50, 60))
    cmds.preRoll(frames=8, settle=4)
    assert [cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(12, 27)] == [0] * 15
    assert np.abs(at("skirt", 26).mean(0) - at(body, 26).mean(0))[[0, 2]].max() < 0.1

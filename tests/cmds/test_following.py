import numpy as np
import pytest

from dgsim import DgsimError, cmds, mel
from dgsim.formats import read_geometry

pytestmark = pytest.mark.usefixtures("scene")


def placed(name, seed, kind="transform", parent=None):
    random = np.random.default_rng(seed)
    cmds.createNode(kind, name=name, parent=parent)
    cmds.setAttr(f"{name}.ro", seed % 6)
    cmds.setAttr(f"{name}.s", *[random.uniform(0.5, 2)] * 3)
    for channel in ("t", "r", "jo") if kind == "joint" else ("t", "r", "rp", "rpt"):
        cmds.setAttr(f"{name}.{channel}", *random.uniform(-60, 60, 3))
    cmds.setAttr(f"{name}.sp", *cmds.getAttr(f"{name}.rp")[0])
    return name


def world(name):
    return np.reshape(cmds.getAttr(f"{name}.worldMatrix"), (4, 4))


def pivot(name):
    return cmds.xform(name, query=True, worldSpace=True, rotatePivot=True)


@pytest.mark.parametrize("kind", ["transform", "joint"])
def test_a_parent_constraint_moves_as_a_child_would(kind):
    hand, prop = placed("hand", 1, kind, placed("arm", 2)), placed("prop", 3, kind, placed("set", 4))
    if kind == "joint":
        cmds.setAttr("hand.is", 2, 2, 2)
    in_hand = world(prop) @ np.linalg.inv(world(hand))
    assert cmds.parentConstraint(hand, prop, mo=True) == ["prop_parentConstraint1"]
    for plug in ("hand.r", "hand.t", "arm.r", "set.t", "set.r"):
        assert world(prop) == pytest.approx(in_hand @ world(hand))
        cmds.setAttr(plug, 10, 70, -40)
    assert world(prop) == pytest.approx(in_hand @ world(hand))
    cmds.setAttr("prop_parentConstraint1.handW0", 0)
    assert cmds.getAttr("prop.t") == cmds.getAttr(f"{placed('twin', 3, kind)}.t")
    assert cmds.getAttr("prop.r") == cmds.getAttr("twin.r")


def test_targets_share_by_weight_and_skipped_axes_stay():
    for name in ("a", "b", "prop"):
        cmds.createNode("transform", name=name)
    cmds.xform("b", translation=(4, 8, 0), rotation=(0, 80, 0))
    cmds.parentConstraint("a", "b", "prop", skipTranslate=["y"])
    assert cmds.getAttr("prop.t") == [(2, 0, 0)] and cmds.getAttr("prop.ry") == pytest.approx(40)
    cmds.parentConstraint("b", "prop", weight=3, skipTranslate="y")
    assert cmds.getAttr("prop.tx") == 3 and cmds.getAttr("prop_parentConstraint1.tg", size=True) == 2


def test_a_point_constraint_joins_the_pivots_or_keeps_their_offset():
    hand, prop, other = placed("hand", 1, parent=placed("arm", 2)), placed("prop", 3), placed("other", 5)
    start = np.subtract(pivot(other), pivot(hand))
    mel.eval("select hand prop; pointConstraint; pointConstraint -mo hand other;")
    cmds.setAttr("arm.rx", 15)
    assert pivot(prop) == pytest.approx(pivot(hand)) and pivot(other) == pytest.approx(pivot(hand) + start)
    assert cmds.objectCenter(cmds.parent(cmds.polyCube()[0], prop)) == pytest.approx([0, 0, 0], abs=1e-4)


def test_what_cannot_follow_is_refused_and_leaves_nothing():
    placed("finger", 1, parent=placed("hand", 2))
    cmds.setKeyframe("finger.tx")
    for objects, fault in ((["finger", "hand"], "cycle"), (["hand", "finger"], "skip"), (["hand"], "two")):
        with pytest.raises(DgsimError, match=fault):
            cmds.pointConstraint(*objects)
    assert not cmds.ls(type="constraint")


def test_cloth_follows_a_constraint_into_alembic_and_a_saved_scene(tmp_path):
    pytest.importorskip("alembic3d")
    mel.eval("""polyPlane -sx 2 -sy 2 -n sheet; createNCloth 0; select sheet.vtx[0];
        createNConstraint transform 0; spaceLocator -n hand;
        setKeyframe -t 1 -v 0 hand.tx; setKeyframe -t 12 -v 1 hand.tx;
        parentConstraint -mo hand dynamicConstraint1;""")
    cmds.file(rename=tmp_path / "a.dgs")
    cmds.file(save=True)
    cmds.file(tmp_path / "a.dgs", open=True)
    assert cmds.isConnected("hand.t", "dynamicConstraint1_parentConstraint1.tg[0].tt")
    assert not cmds.isConnected("hand.r", "dynamicConstraint1_parentConstraint1.tg[0].tt")
    cmds.AbcExport(j=f'-fr 12 12 -uvWrite -ws -dataFormat ogawa -root |sheet -file "{tmp_path}/a b.abc"')
    (sheet,) = read_geometry(tmp_path / "a b.abc").meshes
    assert sheet.mesh.points[0] == pytest.approx([0.5, 0, 0.5], abs=0.05)
    with pytest.raises(DgsimError, match="-stripNamespaces"):
        cmds.AbcExport(j="-stripNamespaces -file a.abc")


@pytest.mark.filterwarnings("ignore::dgsim.DgsimWarning")
def test_a_maya_scene_s_parent_constraint_is_evaluated(tmp_path):
    links = {"hand.t": "c.tg[0].tt", "hand.r": "c.tg[0].tr", "hand.s": "c.tg[0].ts", "hand.pm": "c.tg[0].tpm"}
    links |= {"c.w0": "c.tg[0].tw", "prop.pim": "c.cpim", "c.ctz": "prop.tz", "c.cry": "prop.ry"}
    (tmp_path / "a.ma").write_text(
        """createNode transform -n "hand"; setAttr ".ry" 30; setAttr ".s" -type "double3" 2 2 2;
        createNode transform -n "prop"; createNode parentConstraint -n "c" -p "prop";
        addAttr -dcb 0 -ci true -k true -sn "w0" -ln "handW0" -dv 1 -min 0 -at "double"; setAttr ".erp" yes;
        setAttr ".tg[0].tot" -type "double3" 3 0 0; setAttr ".tg[0].tor" -type "double3" 0 15 0;"""
        + "".join(f'connectAttr "{source}" "{destination}";' for source, destination in links.items())
    )
    cmds.file(tmp_path / "a.ma", open=True, force=True)
    assert [cmds.getAttr("prop.tz"), cmds.getAttr("prop.ry")] == pytest.approx([-3, 45])


BOTH = pytest.mark.parametrize("constrain", [cmds.pointConstraint, cmds.parentConstraint])


@BOTH
def test_a_later_target_with_an_offset_moves_nothing(constrain):
    before = world(placed("prop", 3, parent=placed("set", 4)))
    (node,) = constrain(placed("a", 1), "prop", mo=True, weight=0)
    cmds.setAttr(f"{node}.aW0", 1)
    assert world("prop") == pytest.approx(before)
    constrain(placed("b", 2), "prop", mo=True)
    assert world("prop") == pytest.approx(before)
    cmds.undo()
    assert constrain(node, query=True, targetList=True) == ["a"]


@BOTH
def test_targets_are_queried_edited_and_removed(constrain, tmp_path):
    for place, name in enumerate(("prop", "a", "b", "c")):
        cmds.xform(cmds.createNode("transform", name=name), translation=(4 * place, 0, 0))
    assert constrain("prop", query=True) is None
    (node,) = constrain("a", "b", "c", "prop")
    mel.eval(f"{constrain.__name__} -e -w 3 b prop; {constrain.__name__} -e -rm a prop;")
    cmds.file(cmds.file(tmp_path / "a.dgs", save=True), open=True)
    assert mel.eval(f"{constrain.__name__} -q -wal {node}") == ["bW1", "cW2"]
    assert constrain("prop", q=True, w=True) == [3, 1] and cmds.getAttr("prop.tx") == 9
    cmds.delete("b")
    assert cmds.getAttr("prop.tx") == 12
    cmds.delete("c")
    assert cmds.getAttr("prop.tx") == 12 and not cmds.objExists(node)
    cmds.undo()
    cmds.undo()
    assert cmds.getAttr("prop.tx") == 9
    cmds.delete("b", "c")
    assert not cmds.objExists(node)


@BOTH
def test_the_duplicate_of_a_follower_gets_a_constraint_of_its_own(constrain):
    constrain(placed("a", 1), placed("prop", 3))
    constrain(placed("b", 2), copy := cmds.duplicate("prop")[0])
    assert pivot(copy) == pytest.approx(pivot("b"))


def test_skipped_axes_change_only_when_they_are_named():
    cmds.pointConstraint(placed("a", 1), placed("prop", 3), skip="y")
    cmds.pointConstraint(placed("b", 2), "prop")
    assert [cmds.getAttr(f"prop.t{it}", settable=True) for it in "xyz"] == [False, True, False]
    cmds.pointConstraint("prop", edit=True, skip=["x", "z"])
    assert [cmds.getAttr(f"prop.t{it}", settable=True) for it in "xyz"] == [True, False, True]


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ("pointConstraint -mo -o 1 2 3 a b", "leave 'offset' out"),
        ("pointConstraint -w -1 a b", "0 or more"),
        ("parentConstraint -sr w a b", "cannot skip"),
        ("parentConstraint -e -w 1 a b", "has none"),
        ("parentConstraint -tl a b", "query"),
        ("parentConstraint a a", "two or more"),
        ("setAttr b.it 0; parentConstraint a b", "inheritsTransform"),
        ('AbcExport -j "-df hdf -file a.abc"', "only Ogawa"),
        ('AbcExport -j "-file a.obj"', "ends in .abc"),
    ],
)
def test_a_wrong_call_is_named(words, fault):
    placed("a", 1), placed("b", 2, parent=placed("top", 3))
    with pytest.raises(DgsimError, match=fault):
        mel.eval(words)
    assert not cmds.ls(type="constraint")


def test_alembic_gets_the_flags_of_maya_s_own_window(tmp_path):
    pytest.importorskip("alembic3d")
    cmds.polyCube(name="box")
    cmds.nParticle(position=[(0, 0, 0)])
    cmds.AbcExport(j=f"-frameRange 1 1 -noNormals -uvWrite -writeColorSets -ws -file {tmp_path}/a.abc")
    assert [it.name for it in read_geometry(tmp_path / "a.abc").meshes] == ["box"]

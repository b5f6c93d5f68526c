"""What the scripts of riggers use around their nCloth."""

import numpy as np
import pytest

import dgsim
from dgsim import DgsimError, cmds, mel
from dgsim.cli import main
from dgsim.cmds.bodies import nucleus_of
from dgsim.cmds.deferring import deferring

pytestmark = [pytest.mark.usefixtures("scene"), pytest.mark.filterwarnings("ignore::dgsim.DgsimWarning")]


def reopen(tmp_path):
    cmds.file(cmds.file(tmp_path / "a.dgs", save=True), open=True)


def open_maya(tmp_path, text):
    (tmp_path / "a.ma").write_text(text)
    cmds.file(tmp_path / "a.ma", open=True, force=True)


def test_new_bodies_join_the_active_nucleus():
    def joined():
        return str(nucleus_of(dgsim.node(mel.eval("polyPlane; createNCloth 0")[0])))

    mel.eval("createNSystem; createNSystem; source getActiveNucleusNode; setActiveNucleusNode nucleus1;")
    assert mel.eval("getActiveNucleusNode(true, false)") == joined() == "nucleus1"
    assert mel.eval("createNSystem") == joined() == "nucleus3"
    cmds.delete("nucleus3")
    assert joined() == "nucleus2"
    with pytest.raises(DgsimError, match="pPlane1 is no nucleus"):
        mel.eval("setActiveNucleusNode pPlane1")


def test_connection_info_looks_at_the_compound_around_a_plug():
    mel.eval("createNode transform -n a; createNode transform -n b; connectAttr a.t b.r; setAttr -l on b.s;")
    answers = {
        "-sfd b.rx": "a.translate", "-sfd a.tx": "", "-dfs a.ty": ["b.rotate"], "-dfs b.r": [],
        "-ged b.rx": "b.rotate", "-ges a.tz": "a.translate", "-gla b.sx": "b.scale", "-gla b.tx": "",
        "-id b.rx": 1, "-ied b.rx": 0, "-ied b.r": 1, "-is a.tx": 1, "-ies a.tx": 0, "-il b.sy": 1,
    }  # fmt: skip
    assert {words: mel.eval(f"connectionInfo {words}") for words in answers} == answers
    with pytest.raises(DgsimError, match="exactly one"):
        cmds.connectionInfo("a.t")


def test_a_network_node_holds_attributes_which_can_be_deleted(tmp_path):
    mel.eval("""createNode transform -n cape; createNode network -n data; addAttr -ln lift -dv 3;
        addAttr -ln mesh -at message; connectAttr cape.message data.mesh; connectAttr data.lift cape.ty;
        connectAttr -na cape.message data.affectedBy;""")
    reopen(tmp_path)
    assert cmds.listConnections("data.mesh") == cmds.listConnections("data.affectedBy") == ["cape"]
    mel.eval("deleteAttr -at lift data")
    assert cmds.deleteAttr("data", query=True) == ["mesh"] and cmds.getAttr("cape.ty") == 3
    cmds.undo()
    assert cmds.isConnected("data.lift", "cape.ty")
    cmds.setAttr("data.lift", lock=True)
    for name, fault in {"data.lift": "locked", "cape.tx": "was added", "data": "no whole"}.items():
        with pytest.raises(DgsimError, match=fault):
            cmds.deleteAttr("data.mesh", name)
    assert cmds.objExists("data.mesh")


@pytest.mark.parametrize(
    "edit",
    [
        "delete a",
        "delete top",
        "rename a b",
        "parent -w a",
        "addAttr -ln y a",
        "deleteAttr a.x",
        "setAttr -l on a.tx",
    ],
)
def test_a_locked_node_refuses_until_it_is_unlocked(edit, tmp_path):
    mel.eval("createNode transform -n top; createNode transform -n a -p top; addAttr -ln x; lockNode a;")
    reopen(tmp_path)
    mel.eval("setAttr a.tx 2; connectAttr top.ty a.x; lockNode -l off a; undo;")
    assert cmds.lockNode("a", "top", query=True, lock=True) == [True, False]
    with pytest.raises(DgsimError, match="a is locked"):
        mel.eval(edit)
    cmds.redo()
    mel.eval(edit)


def test_a_locked_name_guards_only_the_name_and_maya_s_locks_are_read(tmp_path):
    open_maya(tmp_path, 'createNode network -n "a"; lockNode -l 1 ; createNode network -n "b";')
    assert mel.eval("lockNode -q -l a b") == [1, 0]
    cmds.lockNode("a", lock=False, lockName=True)
    with pytest.raises(DgsimError, match="locked name"):
        cmds.rename("a", "c")
    cmds.delete("a")


def test_deferred_python_runs_in_order_after_the_script(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(dgsim, "install_maya_modules", lambda: None)
    (tmp_path / "a.py").write_text(
        "from dgsim import cmds\ncmds.evalDeferred('print(word)', lp=True)\n"
        "cmds.evalDeferred(lambda: print('second'))\nword = 'third'\nprint('first')"
    )
    main(["script", str(tmp_path / "a.py")])
    assert capsys.readouterr().out.split() == ["first", "second", "third"]
    with pytest.raises(KeyError), deferring():
        cmds.evalDeferred(cmds.polyCube)
        raise KeyError
    cmds.evalDeferred(cmds.polyPlane)
    assert cmds.ls(type="mesh") == ["pPlaneShape1"]


def test_triangulating_keeps_the_vertices_and_the_area(tmp_path):
    points = cmds.points(cmds.polyCube(name="box", w=1, h=2, d=3)[0])
    assert mel.eval('polyTriangulate -ch 1 "box.f[1:2]"') == ["polyTriangulate1"]
    assert list(map(len, cmds.faces("box"))) == [4, 3, 3, 3, 3, 4, 4, 4]
    cmds.undo()
    cmds.polyTriangulate("box")
    reopen(tmp_path)
    a, b, c = points[np.array(cmds.faces("box")).T]
    assert np.array_equal(cmds.points("box"), points)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(22)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(6)
    cmds.nCloth("box")
    with pytest.raises(DgsimError, match="is simulated"):
        cmds.polyTriangulate("box")


def test_an_animated_mesh_keeps_its_triangles_and_a_stored_one_needs_no_history():
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
    dart = np.add(square, [[0, 0, 0], [-0.8, 0.8, 0], [0, 0, 0], [0, 0, 0]])
    for name in ("still", "moving"):
        cmds.createMesh(square, [[0, 1, 2, 3]], name=name)
    cmds.animatePoints("moving", [square, dart])
    assert cmds.polyTriangulate("still", "moving", ch=False) == cmds.ls(type="polyTriangulate")
    cmds.currentTime(2)
    assert cmds.faces("moving") == cmds.faces("still") == [[0, 1, 2], [0, 2, 3]]
    assert cmds.points("moving") == pytest.approx(dart)


@pytest.mark.parametrize(("listed", "more", "faces"), [("*", "", 12), ("0:1", "", 8), ("*", ".nds", 6)])
def test_a_maya_scene_s_triangulation_is_evaluated(tmp_path, listed, more, faces):
    open_maya(
        tmp_path,
        f"""createNode transform -n "box"; createNode mesh -n "shape" -p "box"; createNode polyCube -n "c";
        createNode polyTriangulate -n "t"; setAttr ".ics" -type "componentList" 1 "f[{listed}]";
        setAttr "{more or ".ihi"}" 1; connectAttr "c.out" "t.ip"; connectAttr "t.out" "shape.i";""",
    )
    assert len(cmds.faces("box")) == faces


def test_the_skin_of_a_maya_scene_s_mesh_is_found(tmp_path):
    open_maya(
        tmp_path,
        """createNode transform -n "body"; createNode mesh -n "shape" -p "body";
        createNode skinCluster -n "skin"; createNode deltaMush -n "mush";
        connectAttr "skin.og[0]" "mush.ip[0].ig"; connectAttr "mush.og[0]" "shape.i";""",
    )
    assert mel.eval("findRelatedSkinCluster body") == "skin"
    assert mel.eval("polyCube; findRelatedSkinCluster pCube1") == ""


def test_create_wrap_makes_the_selection_follow_its_last_mesh():
    mel.eval("polyPlane -n patch -w 0.5 -h 0.5; polyPlane -n skin; select patch skin; CreateWrap;")
    before = cmds.points("patch")
    cmds.setKeyframe("skin.ty", time=1, value=0)
    cmds.setKeyframe("skin.ty", time=5, value=2)
    cmds.currentTime(5)
    assert cmds.points("patch") == pytest.approx(before + np.array([0, 2, 0]), abs=1e-5)
    with pytest.raises(DgsimError, match="no driver"):
        mel.eval("select skin; CreateWrap;")

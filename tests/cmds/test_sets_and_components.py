import pytest

from dgsim import DgsimError, DgsimWarning, cmds


@pytest.fixture(autouse=True)
def sheet(scene):
    """Vertices 0 to 15 in rows of four, and faces 0 to 8 in rows of three."""
    cmds.polyPlane(n="sheet", w=3, h=6, sx=3, sy=3, ax=(0, 1, 0), cuv=2, ch=1)


def test_a_set_holds_nodes_and_components_through_edits_and_files(tmp_path):
    cmds.polyCube(n="box")
    assert cmds.sets("box", "polyCube1", "sheet.vtx[0:2]", "sheet.f[4]") == "set1"
    cmds.sets("sheet.vtx[3]", "sheet.e[0]", add="set1")
    cmds.sets("sheet.vtx[1]", "polyCube1", rm="set1")
    cmds.rename("sheet", "flag")
    cmds.file(cmds.file(tmp_path / "set.dgs", save=True), open=True)
    members = ["box", "flag.vtx[0]", "flag.vtx[2:3]", "flag.f[4]", "flag.e[0]"]
    assert cmds.sets("set1", q=True) == members and cmds.sets("set1", q=True, size=True) == 6
    assert (cmds.sets("flag.vtx[2]", im="set1"), cmds.sets("flag.vtx[1:2]", im="set1")) == (True, False)
    assert cmds.listSets(o="box") == ["set1"] == cmds.ls(sets=True)
    cmds.select(cmds.sets("set1", n="outer"))
    assert cmds.ls(sl=True) == members
    cmds.select("set1", ne=True)
    assert cmds.ls(sl=True) == ["set1"]
    cmds.delete("flag")
    assert cmds.sets("set1", q=True) == ["box"]
    cmds.sets(clear="set1")
    assert cmds.sets("set1", q=True) is None


def test_sets_combine_and_shading_groups_exclude_each_other():
    low, high = cmds.sets("sheet.vtx[0:5]"), cmds.sets("sheet.vtx[4:9]")
    assert cmds.sets(low, un=high) == ["sheet.vtx[0:9]"] and cmds.sets(low, int=high) == ["sheet.vtx[4:5]"]
    assert cmds.sets(low, sub=high) == ["sheet.vtx[0:3]"]
    cmds.sets("sheet", e=True, forceElement="initialShadingGroup")
    cmds.sets("sheet", e=True, fe=cmds.sets(renderable=True, noSurfaceShader=True, empty=True, n="redSG"))
    assert cmds.listSets(o="sheet") == ["redSG"]


def test_components_convert():
    convert = cmds.polyListComponentConversion
    assert convert("sheet.f[4]", ff=True, tv=True) == ["sheet.vtx[5:6]", "sheet.vtx[9:10]"]
    assert convert("sheet.vtx[0]", te=True) == ["sheet.e[0:1]"]
    assert convert("sheet.vtx[0:7]", tf=True) == ["sheet.f[0:5]"]
    assert convert("sheet.vtx[0:7]", tf=True, internal=True) == ["sheet.f[0:2]"]
    assert len(cmds.ls(convert("sheet.f[*]", te=True, border=True), fl=True)) == 12
    assert convert("sheet", tv=True) == ["sheet.vtx[0:15]"] == cmds.ls("sheet.vtx[:]")
    cmds.select("sheet.e[0:2]", "sheet.vtx[1:2]", "sheet")
    cmds.select("sheet.e[1]", tgl=True)
    assert cmds.filterExpand(sm=32) == ["sheet.e[0]", "sheet.e[2]"] and cmds.filterExpand(sm=34) is None
    assert cmds.filterExpand(sm=(31, 12), ex=False) == ["sheet.vtx[1:2]", "sheet"]
    assert cmds.polyEvaluate(ec=True) == 2


def test_meshes_are_counted_and_measured():
    cmds.scale(2, 1, 1)
    assert cmds.polyEvaluate(v=True) == 16 and cmds.polyEvaluate(b=True) == ((-3, 3), (0, 0), (-3, 3))
    assert cmds.polyEvaluate(e=True, f=True, t=True) == {"edge": 24, "face": 9, "triangle": 18}
    assert cmds.polyEvaluate(a=True, wa=True) == pytest.approx({"area": 18, "worldArea": 36})
    cmds.delete("sheet.f[3:5]")
    assert cmds.polyEvaluate("sheet", f=True, s=True) == {"face": 6, "shell": 2}


def test_new_nodes_go_into_the_current_namespace(tmp_path):
    assert cmds.namespace(add="hero") == "hero" and cmds.namespace(add="spare")
    cmds.namespace(set="hero")
    assert cmds.namespace(add="coat") == "hero:coat" and cmds.namespaceInfo(cur=True) == "hero"
    assert cmds.polyCube() == ["hero:pCube1", "hero:polyCube1"] and cmds.duplicate("sheet") == ["hero:sheet"]
    assert cmds.createNode("transform", n=":top") == "top"
    cmds.file(cmds.file(tmp_path / "hero.dgs", save=True), open=True)
    assert cmds.namespaceInfo(cur=True) == ":"
    assert cmds.namespaceInfo(lon=True, r=True) == ["hero", "hero:coat", "spare"]
    assert cmds.ls("sheet", r=True) == ["sheet", "hero:sheet"]
    with pytest.raises(DgsimError, match="'hero' holds"):
        cmds.namespace(rm="hero")
    cmds.namespace(rename=("hero", "double"))
    cmds.namespace(rm="double", mnr=True)
    assert cmds.ls("sheet?") == ["sheet1"] and cmds.namespaceInfo(lon=True) == ["coat", "spare"]
    cmds.undo()
    cmds.namespace(rm="double", dnc=True)
    assert not cmds.namespace(exists="double") and not cmds.ls("*:*")


def test_a_chunk_is_one_undo_step():
    cmds.undoInfo(openChunk=True, chunkName="build")
    cmds.polyCube(), cmds.hide("sheet")
    cmds.undoInfo(closeChunk=True)
    assert cmds.ls(type="transform", visible=True) == ["pCube1"]
    cmds.undo()
    assert cmds.ls(type="transform", visible=True) == ["sheet"]


def test_the_small_commands_answer_as_mayas_do():
    assert cmds.objectType("sheetShape") == "mesh" and cmds.objectType("sheetShape", isAType="shape")
    assert cmds.listHistory("sheet") == ["sheetShape", "polyPlane1"]
    assert cmds.listHistory("sheet", pdo=True) == ["polyPlane1"]
    assert cmds.listHistory("polyPlane1", future=True) == ["polyPlane1", "sheetShape"]
    cmds.hide(cmds.group("sheet")), cmds.showHidden("sheet", above=True)
    assert not cmds.ls(invisible=True)
    cmds.loadPlugin("objExport.mll"), cmds.playbackOptions(ps=0, mps=1, loop="once", max=50), cmds.refresh()
    assert cmds.pluginInfo("objExport", q=True, loaded=True) and cmds.about(batch=True)
    with pytest.warns(DgsimWarning, match="^careful$"):
        cmds.warning("careful")
    with pytest.raises(RuntimeError, match=r"^stop$"):
        cmds.error("stop")

import math
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest

from dgsim import DgsimError, DgsimWarning, cmds, current_scene
from dgsim.cli import main
from dgsim.formats import read_point_cache

SAMPLES = Path(__file__).parent / "samples"
SHEET = np.array([[0, 0, 0], [1, 0, 0], [1, 0, -1], [0, 0, -1], [0.5, 0.1, -2]])
pytestmark = [pytest.mark.usefixtures("scene"), pytest.mark.filterwarnings("ignore::dgsim.DgsimWarning")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in ("rig.ma", "shot.ma"):
        shutil.copy(SAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)


def opened(text, **flags):
    Path("a.ma").write_text(text)
    cmds.file("a.ma", open=True, force=True, **flags)
    return cmds.file(query=True, report=True)


def shot(old="", new="", more="", **flags):
    text = Path("shot.ma").read_text()
    assert old in text
    return opened(text.replace(old, new) + more, **flags)


def shape(name, more=""):
    return f'createNode transform -n "{name}"; {more} createNode mesh -n "{name}Shape" -p "{name}";'


def at(frame, name):
    cmds.currentTime(frame)
    return cmds.points(name)


def notes(report):
    return "\n".join(report["notes"])


def test_a_stored_mesh_has_its_tweaks_uvs_colours_and_sets():
    cmds.file("rig.ma", open=True, type="mayaAscii", ignoreVersion=True, prompt=False, options="v=0;")
    assert cmds.points("sheet") == pytest.approx(SHEET + np.array([0, 2, 0]))
    assert cmds.faces("sheet") == [[0, 1, 2, 3], [3, 2, 4]]
    topology = current_scene().node("sheetShape")["inMesh"].get().topology
    assert topology.uvs[topology.uv_indices[-1]].tolist() == [0.5, 2]
    assert topology.color_sets["paint"][[0, 2, 4], :3].tolist() == [[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]]
    assert cmds.ls(cmds.sets("hem", query=True), flatten=True) == [f"sheet.vtx[{n}]" for n in (0, 1, 4)]
    assert cmds.getAttr("sheet.wear") == 0.5 and cmds.getAttr("sheet.rz", lock=True)
    assert not cmds.file(query=True, modified=True)


def test_colours_without_alpha_and_uvs_that_are_no_numbers():
    text = Path("rig.ma").read_text().replace("1 0 0 1 0 0 1 1;", "1 0 0 0 0 1;")
    opened(text.replace("0.5 2;", "0.5 -1.#IND;"))
    topology = current_scene().node("sheetShape")["inMesh"].get().topology
    assert topology.color_sets["paint"][4].tolist() == [0, 0, 1] and topology.uvs[4].tolist() == [0.5, 0]


def test_a_referenced_cloth_hangs_by_its_constraint_with_one_report():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        report = shot()
    assert (
        len(caught) == 1 and "polySmoothFace1" in str(caught[0].message) and "Full Surface" in notes(report)
    )
    assert report["scripts"] == ["sceneConfigurationScriptNode"] and not cmds.objExists("intruder")
    assert cmds.currentTime(query=True) == 2 and cmds.playbackOptions(query=True, maxTime=True) == 6
    assert (cmds.currentUnit(query=True, linear=True), current_scene().settings.frame_rate) == ("cm", 25)
    assert cmds.getAttr("hero:body.tx", time=6) == pytest.approx(0.5) and cmds.getAttr("hero:body.mass") == 3
    assert cmds.listRelatives("outputCloth1", parent=True) == ["hero:sheet"] and cmds.ls("*persp") == [
        "persp"
    ]
    assert list(cmds.getAttr("nClothShape1.frictionPerVertex")) == [1, 0.5, 0.25, 0, 1]
    fall = SHEET[:, 1] + 3 - at(6, "outputCloth1")[:, 1]
    assert np.abs(fall[:2]).max() < 0.1 and fall[4] > 0.4


def test_what_is_unknown_survives_saving_and_a_maya_file_is_never_written():
    before = Path("shot.ma").read_bytes()
    cmds.file("shot.ma", open=True)
    with pytest.warns(DgsimWarning, match=r"shot\.ma is not touched"):
        saved = cmds.file(save=True, type="mayaAscii")
    assert saved.endswith("shot.dgs") and Path("shot.ma").read_bytes() == before
    with warnings.catch_warnings(action="error"):
        cmds.file(saved, open=True)
    assert cmds.unknownNode("hero:lambert2", query=True, realClassName=True) == "lambert"
    assert list(np.ravel(cmds.getAttr("hero:lambert2.c"))) == [0.5, 0.25, 0]
    assert "Index_Data" in cmds.getAttr("hero:sheetShape.cd")
    assert cmds.listConnections("hero:lambert2") == ["defaultShaderList1"]
    cmds.file(rename="copy.ma")
    cmds.file(save=True)
    cmds.file("copy.ma", open=True)
    assert not Path("copy.ma").exists() and cmds.objExists(cmds.duplicate("hero:body")[0])


def test_references_are_remapped_or_named_and_can_be_supplied():
    Path("elsewhere/deep").mkdir(parents=True)
    cmds.file("rig.ma", open=True)
    cmds.exportGeometry(["sheet", "body"], "parts.usda", 1, 1)
    Path("rig.ma").rename("elsewhere/deep/rig.ma")
    assert not shot(remap={"c:\\SHOW\\assets": "elsewhere/deep"})["missingMeshes"]
    report = shot()
    assert set(report["neededMeshes"]) == {"hero:sheetShape", "hero:bodyShape"} and "not found" in notes(
        report
    )
    with pytest.raises(DgsimError, match=r"rig\.ma.*--replace hero:"):
        at(2, "nClothShape1")
    assert not shot(replace=["hero:sheet=parts.usda:sheet", "hero:bodyShape=parts.usda:body"])["neededMeshes"]
    assert at(4, "outputCloth1")[:2, 1] == pytest.approx(2, abs=0.1)
    with pytest.raises(DgsimError, match=r"8 vertices.*frictionPerVertex, nComponent1"):
        cmds.replaceMesh("hero:sheet", "parts.usda", "body")
    with pytest.raises(DgsimError, match="2 objects"):
        cmds.replaceMesh("hero:sheet", "parts.usda")


def test_a_replacement_follows_its_transform_unless_it_moves_itself():
    shot()
    cmds.exportGeometry("hero:body", "still.obj", 1, 1)
    cmds.exportGeometry("hero:body", "moving.usda", 1, 6)
    wanted, names = at(6, "hero:body"), set(cmds.ls(type="transform"))
    for path in ("still.obj", "moving.usda"):
        cmds.replaceMesh("nRigidShape1", path)
        assert (
            at(6, "hero:body") == pytest.approx(wanted, abs=1e-5) and set(cmds.ls(type="transform")) == names
        )


def test_references_nest_and_may_not_loop():
    report = opened('file -r -ns "set" -rfn "setRN" "shot.ma"; file -r -rpr "b" -rfn "bRN" "rig.ma{1}";')
    assert cmds.listConnections("set:nClothShape1.inputMesh") == ["set:hero:sheet"] and cmds.objExists(
        "b_sheet"
    )
    assert not report["missingMeshes"]
    assert "not loaded" in notes(shot('-rdi 1 -ns "hero"', '-rdi 1 -dr 1 -ns "hero"'))
    assert "binary" in notes(shot("rig.ma", "other.mb")) and not shot("rig.ma", "rig.mb")["missingMeshes"]
    with pytest.raises(DgsimError, match=r"line 1: a\.ma references itself"):
        opened('file -r -ns "x" "a.ma";')


def test_missing_history_stops_only_a_simulation_that_needs_it(capsys):
    bevel = 'createNode polyBevel3 -n "bevel"; connectAttr "bevel.out" "{}.i";'
    report = shot(more=shape("prop") + bevel.format("propShape"))
    assert report["missingMeshes"] == {"propShape": "bevel, a polyBevel3"} and not report["neededMeshes"]
    assert main(["run", "a.ma", "-o", "a.pc2"]) == 0
    Path("rig.ma").write_text(
        Path("rig.ma").read_text().replace("createNode polyCube", "createNode polyPipe")
    )
    assert main(["run", "shot.ma", "-o", "b.pc2"]) == 1
    assert "hero:bodyShape, behind hero:polyCube1, a polyPipe" in capsys.readouterr().err
    cmds.exportGeometry([cmds.polySphere()[0], cmds.polyCube(width=4)[0]], "C.obj", 1, 1)
    assert main(["run", "shot.ma", "--replace", "hero:body=C.obj:pCube1", "-o", "b.pc2"]) == 0
    assert np.ptp(cmds.points("hero:body"), axis=0) == pytest.approx([4, 1, 1])
    assert np.allclose(*(read_point_cache(Path(name)).samples[5] for name in ("a.pc2", "b.pc2")), atol=1e-4)


def test_a_cloth_with_no_output_gets_one():
    assert "no output mesh" in notes(shot('connectAttr "nClothShape1.omsh" "polySmoothFace1.ip";'))
    assert (
        at(6, "nClothShape1")[4, 1] < 2.7 and (cmds.points("hero:sheet") == cmds.points("nClothShape1")).all()
    )


def test_history_is_evaluated_or_passed():
    report = opened(
        shape("box")
        + """setAttr ".pt[0]" -type "float3" 0 0 1;
        createNode mesh -n "orig" -p "box"; setAttr ".io" yes;
        createNode polyCube -n "cube"; createNode groupParts -n "parts"; createNode polySoftEdge -n "soft";
        createNode polyTweak -n "nudge"; setAttr ".tk[1]" -type "float3" 1 0 0;
        createNode deleteComponent -n "cut"; setAttr ".dc" -type "componentList" 1 "f[1:5]";
        createNode transformGeometry -n "freeze";
        setAttr ".txf" -type "matrix" 2 0 0 0 0 2 0 0 0 0 2 0 0 5 0 1;
        createNode tweak -n "tweak"; setAttr ".vl[0].vt[2]" -type "float3" 0 3 0;
        connectAttr cube.out nudge.ip; connectAttr nudge.out soft.ip; connectAttr soft.out cut.ig;
        connectAttr cut.og freeze.ig; connectAttr freeze.og orig.i; connectAttr orig.w parts.ig;
        connectAttr parts.og "tweak.ip[0].ig"; connectAttr "tweak.og[0]" boxShape.i;
        select -ne box; setAttr ".tx" 10;
        createNode transform -n "twin"; parent -s -nc -r -add "|box|boxShape" "twin";"""
    )
    wanted = np.array([[-1, 4, 2], [3, 4, 1], [-1, 9, 1], [1, 6, 1]])
    assert not report["missingMeshes"] and cmds.faces("box") == [[0, 1, 3, 2]]
    assert cmds.points("box") == pytest.approx(wanted + np.array([10, 0, 0]))
    assert cmds.points("twin") == pytest.approx(wanted)


def test_joints_carry_their_children():
    opened(
        """createNode joint -n "a"; setAttr ".jo" -type "double3" 0 0 90; setAttr ".s" -type "double3" 2 2 2;
        createNode joint -n "b" -p "a"; setAttr ".tx" 1; connectAttr a.s b.is;
        createNode transform -n "c" -p "b"; setAttr ".tx" 1;"""
    )
    assert cmds.xform("c", query=True, worldSpace=True, translation=True) == pytest.approx([0, 3, 0])
    cmds.setAttr("b.segmentScaleCompensate", False)
    assert cmds.xform("c", query=True, worldSpace=True, translation=True) == pytest.approx([0, 4, 0])


def test_units_tangents_and_conversions():
    opened(
        "currentUnit -l meter -a radian -t ntsc;"
        + shape("box", 'setAttr ".ry" 1;')
        + """createNode polyCube -n "cube"; setAttr ".w" 2; connectAttr cube.out boxShape.i;
        createNode animCurveTL -n "slide"; setAttr ".tan" 1; setAttr ".wgt" no; setAttr ".ktv[0:1]" 0 0 30 0;
        setAttr ".kox[0:1]" 1 1; setAttr ".koy[0:1]" 100 0; setAttr ".kix[0:1]" 1 1; setAttr ".kiy[0:1]" 0 0;
        createNode unitConversion -n "turn"; setAttr ".cf" 0.5; connectAttr box.ry turn.i;
        connectAttr turn.o box.sz; connectAttr slide.o box.tx;"""
    )
    assert cmds.getAttr("box.ry") == pytest.approx(math.degrees(1)) and cmds.getAttr(
        "box.sz"
    ) == pytest.approx(0.5)
    assert [cmds.getAttr(f"cube.{side}") for side in "wh"] == pytest.approx([2, 0.01])  # 1 cm is the default
    assert cmds.getAttr("box.tx", time=15) == pytest.approx(1 / 8)  # Hermite, leaving at 1 m/s


def test_an_import_in_another_unit_moves_the_same_and_is_one_undo_step():
    shot()
    in_centimetres = at(6, "outputCloth1")
    cmds.file(new=True, force=True)
    cmds.currentUnit(time="pal")
    for namespace in "ab":
        cmds.file("shot.ma", reference=True, namespace=namespace)
    assert cmds.ls("persp*", type="transform") == ["persp"]
    cmds.undo()
    assert not cmds.ls("b:*") and at(6, "a:outputCloth1") * 100 == pytest.approx(in_centimetres, abs=0.01)
    cmds.redo()
    assert cmds.getAttr("b:nucleus1.gravity") == 30


def test_what_does_not_fit_is_reported():
    report = shot(
        '".nid" 8;',
        '".nid" 9; setAttr ".clst" 7; setAttr ".thss" 1.#QNAN;',
        """createNode aimConstraint -n "follow"; connectAttr follow.cty hero:body.ty;
        createNode nParticle -n "sparks" -p "nCloth1"; connectAttr sparks.cust "nucleus1.niao[1]";
        connectAttr sparks.stst "nucleus1.nias[1]"; connectAttr "nucleus1.noao[1]" sparks.nxst;
        connectAttr nCloth1.sx nCloth1.sy; connectAttr nCloth1.sy nCloth1.sx; python("1/0");""",
    )
    for text in (
        "had 9 in Maya",
        "collideStrength is 7",
        "line 26",
        "follow (aimConstraint)",
        "cycle",
        "python",
    ):
        assert text in notes(report)
    assert cmds.getAttr("nRigidShape1.collideStrength") == 1 and at(3, "outputCloth1")[4, 1] < 3.1


def test_edges_are_numbered_as_the_file_has_them():
    shot('".ct" 2;\n\tsetAttr -s 2 ".ci[0:1]"  0 1;', '".ct" 3; setAttr ".ci[0]" 0;')
    fall = SHEET[:, 1] + 3 - at(6, "outputCloth1")[:, 1]
    assert np.abs(fall[2:4]).max() < 0.1 and fall[[0, 1, 4]].min() > 0.3


def test_a_component_takes_its_vertices_from_a_group():
    group = """createNode groupId -n "id"; createNode groupParts -n "parts";
        setAttr ".ic" -type "componentList" 2 "vtx[0:1]" "vtx[4]";
        connectAttr id.id parts.gi; connectAttr id.id nComponent1.cid;"""
    report = shot('setAttr -s 2 ".ci[0:1]"  0 1;', more=group)
    assert list(current_scene().node("nComponent1")["ci"].get().values()) == [0, 1, 4]
    assert "nComponent1" not in notes(report)


def test_fields_textures_and_caches_are_wired():
    shot()
    plain = at(6, "outputCloth1")
    Path("cache/nCache").mkdir(parents=True)
    cmds.exportGeometry("nClothShape1", "cache/nCache/take.xml", 1, 6)
    field = """createNode gravityField -n "pull"; setAttr ".d" -type "double3" 0 1 0;
        setAttr ".mag" 60;
        connectAttr "pull.of[0]" "nClothShape1.ifc[0]"; connectAttr nClothShape1.fd "pull.ind[0]";"""
    shot(more=field)
    assert at(6, "outputCloth1")[4, 1] > 3.2
    cache = """createNode cacheFile -n "play"; setAttr ".cn" -type "string" "take";
        setAttr ".cp" -type "string" "D:/old/cache/nCache/"; setAttr ".ch[0]" -type "string" "nClothShape1";
        setAttr ".os" 1; setAttr ".oe" 6; setAttr ".ss" 1; setAttr ".se" 6; setAttr ".sf" 1;
        connectAttr ":time1.o" play.tim; connectAttr "play.ocd[0]" nClothShape1.poss;
        connectAttr play.ir nClothShape1.pfc;"""
    shot(more=field + cache)
    assert at(6, "outputCloth1") == pytest.approx(plain, abs=1e-5)
    assert (
        "lost.xml" in notes(shot(more=field + cache.replace("take", "lost")))
        and at(6, "outputCloth1")[4, 1] > 3.2
    )
    shot(
        more="""createNode ramp -n "fade"; setAttr ".t" 1;
        setAttr ".cel[0].ep" 0; setAttr ".cel[0].ec" -type "float3" 0 0 0;
        setAttr ".cel[1].ep" 1; setAttr ".cel[1].ec" -type "float3" 1 1 1;
        connectAttr fade.oa nClothShape1.bomp;"""
    )
    assert cmds.getMap("nClothShape1", "bounce") == pytest.approx([0, 1, 1, 0, 0.5], abs=0.01)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_encodings_and_line_ends(encoding):
    text = '/* a; */ createNode file -n "f";\nsetAttr -type "string" ".cs" "é;\\"//";\n'
    text += 'setAttr ".dfu" on -l on;\n'
    Path("a.ma").write_text(text, encoding, newline="\r\n")
    cmds.file("a.ma", open=True)
    assert cmds.getAttr("f.cs") == 'é;"//' and cmds.getAttr("f.dfu") == 1


def test_a_file_cut_anywhere_is_refused_with_its_line_and_the_scene_stays():
    cmds.polyCube()
    text = Path("rig.ma").read_text()
    for end in range(1, text.index("// End of"), 13):
        for action in ("open", "i"):
            Path("a.ma").write_text(text[:end])
            with pytest.raises(DgsimError, match=r"a\.ma, line \d+: "):
                cmds.file("a.ma", force=True, **{action: True})
    with pytest.raises(DgsimError, match="no such file"):
        cmds.file("shot.ma", open=True, force=True, replace={"hero:body": "none.obj"})
    assert cmds.ls(type="transform") == ["pCube1"]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("0.5 0 -2;", "0.5 0;", r"line 28: \.vt\[3:4\] has 5 numbers"),
        ("0.5 0 -2;", "0.5 0 nan;", "line 28: .* finite"),
        (".vt[3:4]", ".vt[999999998:999999999]", "line 28: .* far beyond"),
        ("2 4 0 4 3 0", "2 5 0 4 3 0", "line 29: .* vertex beyond"),
        ("f 3 0 4 5", "f 3 0 4 6", "line 30: .* edge beyond"),
        ("f 3 0 4 5", "f 9 0 4 5", "line 30: .* count does not fit"),
        ('-p "sheet"', '-p "shoot"', "line 16: there is no parent"),
        ("centimeter", "cubit", "line 5: 'cubit' is not a unit"),
    ],
)
def test_damage_is_refused(old, new, fault):
    with pytest.raises(DgsimError, match=fault):
        opened(Path("rig.ma").read_text().replace(old, new))


def test_limits_and_binary_scenes():
    with pytest.raises(DgsimError, match="levels of nesting"):
        opened(
            'createNode transform -n "n0";'
            + "".join(f"createNode transform -n n{i + 1} -p n{i};" for i in range(300))
        )
    for name in ("a.mb", "a.ma"):
        Path(name).write_bytes(b"FOR8\0\0\0\0Maya")
        with pytest.raises(DgsimError, match="save it as Maya ASCII"):
            cmds.file(name, open=True)


def test_cones_and_tori_are_closed_and_in_mayas_order():
    cone, ring = cmds.polyCone(sa=200, sh=2, sc=2)[0], cmds.polyTorus(sa=200, sh=200)[0]
    for name, volume in ((cone, 2 * math.pi / 3), (ring, math.pi**2 / 2)):
        points = cmds.points(name).astype(float)
        fans = [(f[0], f[i], f[i + 1]) for f in cmds.faces(name) for i in range(1, len(f) - 1)]
        assert np.linalg.det(points[np.array(fans)]).sum() / 6 == pytest.approx(volume, rel=1e-3)
    assert cmds.points(cmds.polyCone()[0])[[0, 20]].ravel() == pytest.approx(
        [0.951, -1, -0.309, 0, 1, 0], abs=1e-3
    )
    assert cmds.points(cmds.polyTorus()[0])[20] == pytest.approx([0.4988, 0.1545, -0.1621], abs=1e-3)


@pytest.mark.parametrize("name", ["shirt_fold", "cloth_drop", "bouncy_ball", "pillow"])
def test_mayas_scenes_run(name, shared_data):
    assert main(["run", str(shared_data / f"maya/{name}.ma"), "--frames", "1-4", "-o", "a.pc2"]) == 0
    samples = read_point_cache(Path("a.pc2")).samples
    assert np.abs(samples[3] - samples[0]).max() > 0.01
    assert "had" not in notes(cmds.file(query=True, report=True)).replace("had no output", "")


def test_the_couch_runs_once_its_colliders_are_supplied(shared_data):
    path = shared_data / "maya/couch_blanket.ma"
    cmds.exportGeometry(cmds.polyCube()[0], "box.obj", 1, 1)
    cmds.file(path, open=True, force=True)
    assert len(needed := cmds.file(query=True, report=True)["neededMeshes"]) == 5
    assert (
        main(
            [
                "run",
                str(path),
                "--frames",
                "1-3",
                "-o",
                "a.pc2",
                *(f"--replace={it}=box.obj" for it in needed),
            ]
        )
        == 0
    )


@pytest.mark.parametrize(("entry", "holds"), [("0 0 0", True), ("0 0 1", False)])
def test_a_ramp_that_is_saved_blank_is_reported_and_holds(entry, holds):
    ramps = f'setAttr ".cdnr[0]"  {entry}; setAttr ".sdp[0]"  {entry};'
    report = shot('setAttr ".crr" 0;', f'setAttr ".crr" 0; {ramps}')
    assert ("strengthDropoff is saved blank" in notes(report)) == holds
    assert (at(6, "outputCloth1")[0, 1] > 2.9) == holds

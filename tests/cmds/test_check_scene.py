import numpy as np
import pytest
from PIL import Image

import dgsim
from dgsim import cmds
from dgsim.formats import open_writer
from dgsim.geometry.primitives import cube


@pytest.fixture(autouse=True)
def sheet(scene, tmp_path, monkeypatch):
    """Its edges are 0.25 m long. The nucleus is off, so that only the tests that need it simulate."""
    monkeypatch.chdir(tmp_path)
    cmds.nCloth(cmds.polyPlane(sx=4, sy=4, name="sheet")[0])
    cmds.setAttr("nucleus1.enable", False)


def only_finding():
    (finding,) = cmds.checkScene(timedFrames=1)["findings"]
    assert finding["remedy"]
    return finding


def brief(finding):
    return finding["check"], finding["level"], finding["node"]


def test_a_sound_scene_has_a_cost_and_is_left_as_it_was(scene):
    cmds.setAttr("nucleus1.enable", True)
    cmds.playbackOptions(max=9)
    cmds.getAttr("nucleus1.substepsTaken", time=9)
    simulation, edit = dgsim.node("nucleus1").simulation, scene.last_edit
    report = cmds.checkScene(timedFrames=2)
    cost = report["cost"]
    assert report["findings"] == []
    assert (cost["frames"], cost["timed_frames"]) == (8, 2) and cost["seconds"] > 0
    assert cost["kept_bytes"] == pytest.approx(simulation.timeline.kept.nbytes, rel=0.1)
    assert dgsim.node("nucleus1").simulation is simulation and scene.last_edit is edit


@pytest.mark.parametrize(("scale", "word"), [(100, "huge"), (0.01, "tiny")])
def test_wrong_scale(scale, word):
    cmds.setAttr("nucleus1.spaceScale", scale)
    finding = only_finding()
    assert brief(finding) == ("scale", "warning", "nucleus1") and word in finding["fault"]


def test_a_body_in_another_unit_is_found_but_a_wide_floor_is_not():
    cmds.nRigid(cmds.polyPlane(w=200, h=200)[0])
    assert cmds.checkScene()["findings"] == []
    cmds.nRigid(cmds.polyCube(h=170)[0])
    assert brief(only_finding()) == ("scale", "warning", "nRigidShape2")


def test_crossings_name_their_vertices():
    cmds.nRigid(cmds.polyCube(w=0.3, h=0.3, d=0.3)[0])
    cmds.setAttr("nucleus1.enable", True)
    finding = only_finding()
    named = [f"{mesh}.vtx[{k}]" for mesh, vertices in finding["vertices"].items() for k in vertices]
    with pytest.warns(dgsim.DgsimWarning, match="through a face"):
        assert named == cmds.crossings()
    assert brief(finding) == ("crossings", "warning", "nClothShape1")


def test_slivers_name_their_corners():
    points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.5, -0.002, 0]]
    cmds.nCloth(cmds.createMesh(points, [[0, 1, 2], [1, 0, 3]], name="torn"))
    finding = only_finding()
    assert brief(finding) == ("slivers", "warning", "nClothShape2")
    assert finding["vertices"] == {"torn": [0, 1, 3]}


def test_thickness_counts_with_its_map_and_on_colliders():
    cmds.setAttr("nClothShape1.thickness", 0.12)
    assert cmds.checkScene()["findings"] == []
    cmds.setMap("nClothShape1", "thickness", np.where(np.arange(25) == 7, 2, 1))
    assert only_finding()["vertices"] == {"sheet": [7]}
    cmds.setAttr("nClothShape1.thickness", 0.01)
    cmds.setAttr(f"{cmds.nRigid(cmds.polyCube()[0])}.thickness", 0.5)
    assert brief(only_finding()) == ("thickness", "warning", "nRigidShape1")


def test_cloth_that_is_too_thick_is_not_timed():
    cmds.setAttr("nucleus1.enable", True)
    cmds.setAttr("nClothShape1.thickness", 0.2)
    cost = cmds.checkScene()["cost"]
    assert (cost["seconds"], cost["substeps"]) == (None, 0) and cost["kept_bytes"] > 119 * 25 * 12


def test_a_lost_point_cache_is_told_once(tmp_path):
    for name in ("box.obj", "box.pc2"):
        with open_writer(name, [("box", cube())], start=1, fps=24, metres_per_unit=1) as writer:
            writer.write([cube().points + 2])
    cmds.nRigid(cmds.importGeometry("box.obj", cache="box.pc2")[0])
    cmds.setAttr("nucleus1.enable", True)
    cmds.file("shot.dgs", save=True)
    (tmp_path / "box.pc2").unlink()
    cmds.file("shot.dgs", open=True)
    assert brief(only_finding()) == ("missing file", "error", cmds.ls(type="pointCache")[0])
    assert cmds.checkScene()["cost"] is None


def test_a_gap_in_an_image_sequence_is_found():
    for frame in (1, 2, 4):
        Image.new("L", (2, 2), 255).save(f"wet.{frame}.png")
    texture = dgsim.create_node("file", fileTextureName="wet.#.png", useFrameExtension=True)
    cmds.connectAttr("time1.outTime", texture["frameExtension"])
    cmds.setMap("nClothShape1", "friction", texture=texture)
    cmds.playbackOptions(max=4)
    finding = only_finding()
    assert brief(finding) == ("missing file", "error", str(texture)) and "wet.3.png." in finding["fault"]


@pytest.mark.parametrize("kind", ["pin", "attach", "stitch"])
def test_a_missing_vertex_group_is_found_on_the_node_that_names_it(kind):
    other = cmds.polyCube()[0]
    cmds.nRigid(other)
    for mesh in ("sheet", other):
        cmds.setVertexGroup(mesh, "hem", [0, 1, 2, 3])
    hem = "sheet.group[hem]"
    node = cmds.pin(hem) if kind == "pin" else cmds.constrain(kind, hem, f"{other}.group[hem]")
    assert cmds.checkScene()["findings"] == []
    cmds.removeVertexGroup("sheet", "hem")
    assert brief(only_finding()) == ("missing group", "error", node)


def test_a_group_of_a_custom_proxy_is_not_missing():
    proxy = cmds.createMesh(cmds.points("sheet"), cmds.faces("sheet"), name="proxy")
    cmds.setSimulationMesh("sheet", proxy)
    cmds.setVertexGroup(proxy, "hem", [0, 1])
    cmds.setAttr("nClothShape1.pinGroup", "hem")
    assert cmds.checkScene()["findings"] == []


def test_whatever_else_stops_the_first_frame_is_an_error_with_its_remedy():
    cmds.setAttr("nucleus1.enable", True)
    cmds.setAttr("nucleus1.subSteps", 5000)
    finding = only_finding()
    assert brief(finding) == ("failure", "error", "nClothShape1") and "coarser mesh" in finding["remedy"]

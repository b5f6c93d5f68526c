import numpy as np
import pytest

import dgsim
from dgsim import DgsimError, cmds, formats
from dgsim.base.errors import SimulationError
from dgsim.cmds.components import find_vertices
from dgsim.cmds.exchange import animation_range
from dgsim.cmds.exporting import export_frames, planned_export
from dgsim.cmds.resolve import find_geometry
from dgsim.graph import Node, Time
from dgsim.nodes.mesh_data import MeshData

POINTS = np.float32([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1], [2, 0, 0]])
FACES = [[0, 3, 2, 1], [1, 2, 4]]
FRAMES = POINTS + np.arange(4, dtype="f4")[:, None, None]


@pytest.fixture(autouse=True)
def sheet(scene):
    assert cmds.createMesh(POINTS, FACES, name="sheet") == "sheet"


def points_at(name, time):
    cmds.currentTime(time)
    return cmds.points(name)


def test_points_are_a_world_space_copy_and_faces_are_lists():
    cmds.setAttr("sheet.ty", 2)
    cmds.points("sheet")[:] = 0
    assert cmds.points("sheet").dtype == np.float32
    assert np.array_equal(cmds.points("sheetShape"), POINTS + np.array([0, 2, 0]))
    assert np.array_equal(cmds.points("sheet", tensor=True).cpu().numpy(), cmds.points("sheet"))
    assert cmds.faces("sheet") == FACES
    assert cmds.faces(cmds.polyPlane(sx=1, sy=1)[0]) == [[0, 1, 3, 2]]


def test_animating_again_replaces_the_animation_and_keeps_the_history():
    name, history = cmds.polyPlane(sx=1, sy=1)
    cmds.animatePoints(name, FRAMES[:, :4])
    animator = cmds.animatePoints(name, -FRAMES[:, :4], start=10)
    assert cmds.ls(type="pointAnimation") == cmds.listConnections(history) == [animator]
    assert np.array_equal(points_at(name, 11.5), -POINTS[:4] - 1.5)
    assert (animation_range(name), animation_range("sheet")) == ((10, 13), None)


@pytest.mark.parametrize("name", ["sheet", "sheetShape", "outputCloth1", "nCloth1", "nClothShape1"])
def test_any_node_of_a_cloth_stands_for_it(name):
    cmds.xform("sheet", t=(1, 2, 3), ro=(10, 20, 30), s=(1, -2, 3))
    before = cmds.points("sheet")
    cmds.nCloth("sheet")
    assert np.array_equal(cmds.points(name), before)
    found = find_geometry(name)
    parts = found.transform, found.input_shape, found.visible_shape, found.body
    assert list(map(str, parts)) == ["sheet", "sheetShape", "outputCloth1", "nClothShape1"]
    assert cmds.listConnections(cmds.animatePoints(name, FRAMES), shapes=True) == ["sheetShape"]


@pytest.mark.parametrize(
    "given", [[3, 1, 1.0], {1, 3}, range(1, 4, 2), np.arange(5) % 2 == 1, ["sheet.vtx[1]", "sheet.vtx[3]"]]
)
def test_vertices_are_given_in_many_ways(given):
    assert find_vertices(given, find_geometry("sheet")).tolist() == [1, 3]


@pytest.mark.parametrize("given", [[5], [-1], [0.5], [True], None, "sheet", "pCube1.vtx[0]"])
def test_bad_vertices_are_refused(given):
    cmds.polyCube()
    with pytest.raises(DgsimError, match="sheet"):
        find_vertices(given, find_geometry("sheet"))


def test_usd_comes_back_in_the_scenes_units_and_at_its_rate(tmp_path):
    cmds.animatePoints("sheet", FRAMES)
    cmds.polyCube(name="box")
    cmds.playbackOptions(max=4)
    cmds.exportGeometry(["box", "sheet"], tmp_path / "a.usdc")
    assert cmds.currentTime(q=True) == 1
    cmds.file(new=True, force=True)
    cmds.currentUnit(linear="cm", time="48fps")
    assert cmds.importGeometry(tmp_path / "a.usdc") == ["box", "sheet"]
    assert (animation_range("sheet"), cmds.faces("sheet")) == ((2, 8), FACES)
    assert np.array_equal(points_at("sheet", 5), 100 * (POINTS + 1.5))


def test_a_file_that_declares_nothing_is_read_as_it_stands_or_as_told(tmp_path, caplog):
    caplog.set_level("INFO", "dgsim")
    cmds.animatePoints("sheet", FRAMES)
    mesh, cache = cmds.exportGeometry("sheet", tmp_path / "2 b.obj", 1, 1), tmp_path / "b.pc2"
    cmds.exportGeometry("sheet", cache, 1, 4)
    assert cmds.importGeometry(mesh, cache=cache) == ["mesh_2_b"]
    assert "assumed lengths in m, Y up" in caplog.text
    assert np.array_equal(points_at("mesh_2_b", 3), FRAMES[2])
    told = cmds.importGeometry(mesh, cache, units="cm", upAxis="Z", fps=12)
    assert points_at(told, 6) == pytest.approx(FRAMES[2][:, [0, 2, 1]] * [0.01, 0.01, -0.01])


def test_one_cache_serves_several_meshes_and_must_match_them(tmp_path):
    cmds.animatePoints("sheet", FRAMES)
    both = [cmds.polyCube()[0], "sheet"]
    cmds.exportGeometry(both, tmp_path / "a.usda", 1, 1)
    cmds.exportGeometry(both, tmp_path / "both.pc2", 1, 4)
    cmds.exportGeometry("sheet", tmp_path / "one.pc2", 1, 4)
    names = cmds.ls()
    with pytest.raises(DgsimError, match=r"one\.pc2: each frame has 5 points, but .*a\.usda has 13"):
        cmds.importGeometry(tmp_path / "a.usda", cache=tmp_path / "one.pc2")
    assert cmds.ls() == names
    box, sheet = cmds.importGeometry(tmp_path / "a.usda", cache=tmp_path / "both.pc2")
    assert np.array_equal(points_at(sheet, 4), FRAMES[3])
    assert np.array_equal(cmds.points(box), cmds.points("pCube1"))


class FailsAtFrame3(Node, type_name="testFailsAtFrame3"):
    mesh = MeshData("i")
    time = Time("t", follows_scene=True)
    output = MeshData("o", affected_by=[mesh, time])

    def compute(self, plug, context):
        if context[self.time] >= 3:
            raise SimulationError(f"{self} blew up at frame 3.")
        return context[self.mesh]


def test_a_failed_simulation_keeps_the_good_frames(tmp_path):
    failing = dgsim.create_node("testFailsAtFrame3", mesh=dgsim.node("sheetShape")["inMesh"].get())
    cmds.connectAttr(failing["output"], "sheet.inMesh")
    with pytest.raises(SimulationError, match=r"blew up at frame 3\. .*a\.pc2 keeps frames 1 to 2"):
        cmds.exportGeometry("sheet", tmp_path / "a.pc2")
    assert len(formats.read_point_cache(tmp_path / "a.pc2").samples) == 2


def test_ctrl_c_keeps_the_frames_that_were_reported(tmp_path):
    seen = []

    def on_frame(frame, meshes):
        seen.append(meshes[0].points)
        if frame == 3:
            raise KeyboardInterrupt

    cmds.animatePoints("sheet", FRAMES)
    with pytest.raises(KeyboardInterrupt):
        export_frames(planned_export(["sheet"], tmp_path / "a.pc2"), on_frame)
    assert np.array_equal(formats.read_point_cache(tmp_path / "a.pc2").samples, FRAMES[:3])
    assert np.array_equal(seen, FRAMES[:3])

import numpy as np
import pytest
from maps.map_scenes import close, cloth, mesh, unit_uvs
from nodes.nucleus.cloth_scenes import at, set_all

from dgsim import DgsimError, DgsimWarning, cmds

U, V = unit_uvs().T
STRIP = "".join(f"v {x} {y} 0\n" for x in range(4) for y in range(2))


def strengths(body):
    held = np.zeros(len(body.points))
    for pin in body.pins:
        np.maximum.at(held, pin.vertices, pin.strength)
    return held


def members(name, group):
    return np.flatnonzero(cmds.getVertexGroup(name, group)).tolist()


def test_a_group_is_made_added_to_undone_and_removed():
    mesh()
    assert cmds.setVertexGroup("sheet", "hem", [4, 2], [0.5, 0.25]) == "sheet.group[hem]"
    cmds.select("sheet.vtx[0:1]")
    cmds.setVertexGroup("sheet", "hem", add=True)
    assert cmds.getVertexGroup("sheet", "hem")[:6].tolist() == [1, 1, 0.25, 0, 0.5, 0]
    cmds.undo()
    assert members("sheet", "hem") == [2, 4]
    cmds.removeVertexGroup("sheet", "hem")
    assert cmds.listVertexGroups("sheet") == [] and not cmds.objExists("sheet.group[hem]")


def test_a_group_stands_for_its_vertices():
    body = cloth()
    cmds.select(cmds.setVertexGroup("sheet", "left side", U == 0), "sheet.vtx[1]")
    assert cmds.ls(selection=True) == ["sheet.vtx[0:1]", *(f"sheet.vtx[{i}]" for i in (5, 10, 15, 20))]
    cmds.setMap(body, "friction", 0, vertices="left side")
    close(cmds.getMap(body, "friction"), U > 0)
    cmds.select(cmds.setVertexGroup("sheet", "none", []))
    assert cmds.ls(selection=True) == cmds.ls("sheet.group[none]") == []


def test_weights_scale_a_pin_which_follows_its_groups(sent, tmp_path):
    body = cloth(attributes={"painted": 3.0 * (V == 1)})
    cmds.setVertexGroup(body, "hem", weights=V)
    cmds.pin(body, ["hem", "sheet.vtx[2]", "sheet.group[painted]"], strength=0.5)
    cmds.setVertexGroup(body, "hem", weights=U)
    cmds.file(cmds.file(tmp_path / "a.dgs", save=True), open=True)
    close(strengths(sent(body)), np.where((V == 1) | (np.arange(25) == 2), 0.5, U / 2))
    cmds.removeVertexGroup(body, "hem")
    with pytest.raises(
        DgsimError, match=r"pin1.vertexGroups, on nClothShape1: the mesh has no vertex group 'hem'"
    ):
        sent(body)


def test_a_cloths_own_pin_strength_needs_a_map_or_a_group(sent):
    body = cloth()
    assert sent(body).pins == ()
    cmds.setVertexGroup(body, "top", weights=V)
    set_all(body, pinStrength=0.8, pinGroup="top")
    close(strengths(sent(body)), 0.8 * V)
    cmds.setMap(body, "pinStrength", 2 * U)
    close(strengths(sent(body)), np.minimum(1.6 * U, 1) * V)


def test_a_lower_weight_holds_more_softly():
    for index, weight in enumerate((1, 0.6, 0.3)):
        cloth(3, name=f"sheet{index}", height=index)
        cmds.pin(cmds.setVertexGroup(f"sheet{index}", "all", weights=weight))
    sags = [index - at(8, f"sheet{index}")[:, 1].mean() for index in range(3)]
    assert 0 == sags[0] < 1e-3 < sags[1] < sags[2] / 2 < 0.1


def test_a_group_that_nothing_reads_drops_no_frames(monkeypatch):
    from dgsim.solver.simulator import Simulator

    cloth()
    fallen = at(3)
    monkeypatch.setattr(Simulator, "step", None)
    cmds.setVertexGroup("sheet", "hem", [0])
    assert np.array_equal(at(3), fallen)


def test_bad_groups_are_named():
    plane, history = cmds.polyPlane(subdivisionsX=1, subdivisionsY=1)
    with pytest.raises(DgsimError, match=r"pPlane1.group\[hem\] cannot have the weight 2 at vertex 1"):
        cmds.setVertexGroup(plane, "hem", weights=[0, 2, 0, 0])
    with pytest.raises(DgsimError, match="cannot take 3 values for 4 vertices"):
        cmds.setVertexGroup(plane, "hem", weights=[0, 1, 0])
    cmds.setVertexGroup(plane, "hem", [3])
    cmds.nCloth(plane)
    with pytest.raises(ValueError, match=r"pPlane1: the mesh has no vertex group 'hen'.*Did you mean 'hem'"):
        cmds.pin(plane, "hen")
    cmds.setAttr(f"{history}.subdivisionsWidth", 2)
    with pytest.raises(DgsimError, match="'hem' was made for 4 vertices, and the mesh now has 6"):
        cmds.pin(plane, "hem")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
def test_obj_groups(encoding, tmp_path):
    faces = "g default\no my strip\ng left ärmel # note\nf 1 3 4 2\ng\nf 3 5 6 4\ng ärmel\nf 5 7 8\n"
    (tmp_path / "strip.obj").write_text(STRIP + faces, encoding)
    cmds.importGeometry(tmp_path / "strip.obj")
    cmds.file(cmds.file(tmp_path / "a.dgs", save=True), open=True)
    found = {name: members("strip", name) for name in cmds.listVertexGroups("strip")}
    assert found == {"left": [0, 1, 2, 3], "ärmel": [0, 1, 2, 3, 4, 6, 7], "my strip": list(range(8))}
    cmds.removeVertexGroup("strip", "left")
    assert "left" not in cmds.listVertexGroups("strip")


def test_usd_subsets_primvars_and_corner_colours(tmp_path):
    (tmp_path / "a.usda").write_text("""#usda 1.0
        def Mesh "pair" {
            point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
            int[] faceVertexCounts = [3, 3]
            int[] faceVertexIndices = [0, 1, 2, 1, 3, 2]
            float[] primvars:pin = [0, 0.5, 1, 0] (interpolation = "vertex")
            color3f[] primvars:paint = [(0, 0, 0), (1, 0, 0)] (interpolation = "faceVarying")
            int[] primvars:paint:indices = [0, 0, 0, 1, 1, 1]
            def GeomSubset "far" { int[] indices = [1]; }
            def GeomSubset "tip" { token elementType = "point"; int[] indices = [0]; }
            def GeomSubset "stale" { int[] indices = [2]; }
        }""")
    with pytest.warns(DgsimWarning, match="subset 'stale' does not fit"):
        body = cmds.nCloth(cmds.importGeometry(tmp_path / "a.usda"))
    found = {name: cmds.getVertexGroup(body, name).tolist() for name in cmds.listVertexGroups(body)}
    assert found == {"far": [0, 1, 1, 1], "tip": [1, 0, 0, 0], "pin": [0, 0.5, 1, 0]}
    cmds.setMap(body, "friction", colorSet="paint", white=1)
    close(cmds.getMap(body, "friction"), [0, 0.5, 0.5, 1])


def test_a_cloths_groups_go_through_usd(tmp_path):
    cmds.setVertexGroup(cloth(), "left hem", weights=U * V)
    cmds.exportGeometry("sheet", tmp_path / "a.usdc", 1, 1)
    assert np.array_equal(cmds.getVertexGroup(cmds.importGeometry(tmp_path / "a.usdc"), "left hem"), U * V)

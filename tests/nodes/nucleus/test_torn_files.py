"""Cloth that tears, in files as other programs read them, and in the nodes that it feeds."""

import numpy as np
import pytest
from nodes.nucleus.break_scenes import hanging, strands
from nodes.nucleus.cloth_scenes import at, set_all
from nodes.nucleus.tear_scenes import mesh_of, pieces
from nodes.nucleus.torn_outputs import APART, painted_sheet, shown, tearing_frame
from PIL import Image
from typer.testing import CliRunner

from dgsim import DgsimError, cmds
from dgsim.cli.app import app
from dgsim.cli.staging import z_up_copy

POINTS, FACES = mesh_of("grid", 1.0, 8)
X, Z = POINTS[FACES.ravel()][:, ::2].T  # of each corner at rest, from which all its data is made
DYE = np.column_stack([X, Z, X * Z])


def test_usd_has_each_frames_faces_with_their_uvs_colours_and_groups(tmp_path):
    from pxr import Usd, UsdGeom

    painted_sheet()
    stage = Usd.Stage.Open(cmds.exportGeometry("sheet", tmp_path / "out.usdc", 1, APART))
    mesh = UsdGeom.Mesh(stage.GetPrimAtPath("/Root/sheet"))
    primvars, hem = UsdGeom.PrimvarsAPI(mesh), stage.GetPrimAtPath("/Root/sheet/hem")
    for time in np.arange(1, APART + 0.1, 0.5):
        points, corners = np.array(mesh.GetPointsAttr().Get(time)), mesh.GetFaceVertexIndicesAttr().Get(time)
        assert mesh.ValidateTopology(corners, mesh.GetFaceVertexCountsAttr().Get(time), len(points))[0]
        st, dye, wear = (
            np.array(primvars.GetPrimvar(it).ComputeFlattened(time)) for it in ("st", "dye", "wear")
        )
        weights, corners = np.zeros(len(points)), np.array(corners)
        weights[np.array(hem.GetAttribute("indices").Get(time))] = hem.GetAttribute("dgsim:weights").Get(time)
        assert len(dye) == len(wear) == len(points) == len(set(corners))
        assert np.allclose(st, np.column_stack([X, Z])) and np.allclose(dye[corners, :3], DYE)
        assert np.allclose(wear[corners], X + Z / 100) and np.allclose(
            weights[corners], (0.25 + X / 2) * (Z < 0.4)
        )
        # What a renderer blurs by. It is off by no more than the lips are moved as they part.
        blurred = np.array(mesh.ComputePointsAtTime(time, np.floor(time)))
        assert np.abs(blurred - shown(time).points).max() < (1e-6 if time % 1 == 0 else 1e-4)
    assert len(points) > len(POINTS)
    with pytest.raises(
        DgsimError, match=f"change in number at frame {tearing_frame()}, as where cloth tears"
    ):
        cmds.importGeometry(tmp_path / "out.usdc")


def test_blender_follows_the_tear_in_alembic_between_frames_too(tmp_path, blender):
    painted_sheet()
    path = cmds.exportGeometry("sheet", tmp_path / "out.abc", 1, APART, step=0.5)
    times = np.arange(1, APART + 0.1, 0.5).tolist()
    found = blender(f"""
bpy.ops.wm.alembic_import(filepath={path!r})
result = []
for time in {times}:
    bpy.context.scene.frame_set(int(time), subframe=time % 1)
    mesh = bpy.data.objects["sheet"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    result.append([[list(v.co) for v in mesh.vertices], [list(c.uv) for c in mesh.uv_layers[0].data]])
""")
    for time, (points, uvs) in zip(times, found, strict=True):
        assert np.array(points)[:, [0, 2, 1]] * [1, 1, -1] == pytest.approx(shown(time).points, abs=1e-6)
        assert np.allclose(uvs, np.column_stack([X, Z]))
    assert len(points) > len(POINTS)


def test_an_obj_sequence_has_them_too_and_what_follows_in_a_file_keeps_its_faces(tmp_path):
    painted_sheet()
    cube = cmds.polyCube()[0]
    cmds.exportGeometry(["sheet", cube], tmp_path / "out.obj", 1, APART)
    for frame in (1, tearing_frame(), APART):
        path = tmp_path / f"out.{frame:04d}.obj"
        lines = [line.split() for line in path.read_text().splitlines()]
        v, vt, f = ([own[1:] for own in lines if own[0] == key] for key in ("v", "vt", "f"))
        corners, uvs = np.array([corner.split("/") for face in f for corner in face], int).T - 1
        points, count = np.array([own[:3] for own in v], np.float32), FACES.size
        sheet = np.array(v[:-8], float)
        assert np.array_equal(points[:-8], at(frame)) and len(set(corners)) == len(v)
        assert np.allclose(np.array(vt, float)[uvs[:count]], np.column_stack([X, Z]))
        assert np.allclose(sheet[corners[:count], 3:], DYE)
        assert np.array_equal(points[corners[count:]], cmds.points(cube)[np.ravel(cmds.faces(cube))])


def test_pc2_is_refused_before_a_frame_is_solved(steps, tmp_path):
    cloth, out, scene = painted_sheet(), tmp_path / "out.pc2", tmp_path / "in.dgs"
    for node in ("sheet", z_up_copy("sheet")):
        with pytest.raises(
            DgsimError, match=f"{cloth}.tearing is on.*write USD, Alembic or OBJ, or turn it off"
        ):
            cmds.exportGeometry(node, out, 3, 4)
    cmds.file(scene, save=True)
    result = CliRunner().invoke(app, ["run", str(scene), "--frames", "3-4", "-o", str(out)])
    assert result.exit_code and "tearing is on" in f"{result.output} {result.exception}"
    assert not steps and not out.exists()


def test_pc2_is_refused_for_strands_that_may_break_also_on_guides(steps, tmp_path):
    body = strands([hanging()], segmentResolution="50%")
    with pytest.raises(DgsimError, match=f"{body}.breakage is on"):
        cmds.exportGeometry("rope", tmp_path / "out.pc2", 1, 4)
    assert not steps


def test_pc2_is_refused_for_a_tearable_surface_while_that_is_enabled(tmp_path):
    painted_sheet(tearing=False)
    cmds.constrain("tearableSurface", "sheet")
    (constraint,) = cmds.ls(type="dynamicConstraint")
    with pytest.raises(DgsimError, match=f"{constraint}.tearable is on"):
        cmds.exportGeometry("sheet", tmp_path / "out.pc2", 1, 2)
    cmds.setAttr(f"{constraint}.enable", False)
    cmds.exportGeometry("sheet", tmp_path / "out.pc2", 1, 2)


def test_pc2_is_written_of_what_stays_whole(tmp_path):
    cloth, out = painted_sheet(), tmp_path / "out.pc2"
    fine = cmds.createMesh(*mesh_of("grid", 1.0, 5))
    cmds.wrap(fine, "sheet")
    cmds.exportGeometry(fine, out, 1, APART)
    cmds.exportGeometry("sheet", out, APART, APART)
    set_all(cloth, simulationResolution="50%")
    cmds.exportGeometry("sheet", out, 1, APART)
    assert out.stat().st_size == 32 + APART * len(POINTS) * 12
    set_all(cloth, simulationResolution="full")
    for frame, is_on in {1: False, 6: True}.items():
        cmds.setKeyframe(f"{cloth}.tearing", time=frame, value=is_on)
    cmds.exportGeometry("sheet", out, 1, 5)
    with pytest.raises(DgsimError, match="tearing is on"):
        cmds.exportGeometry("sheet", out, 1, 6)


def test_a_playblast_shows_the_backdrop_through_the_tear(tmp_path):
    def cloth_along_the_middle(frame):
        red, _, blue = np.array(Image.open(tmp_path / f"a.{frame:04d}.png")).astype(int)[60, :, :3].T
        return np.abs(red - blue) > 25

    painted_sheet()
    cmds.playblast(tmp_path / "a.png", st=1, et=APART, wh=(160, 120), orn=False, az=0, el=85)
    assert [np.diff(cloth_along_the_middle(frame)).sum() > 2 for frame in (1, APART)] == [False, True]


def test_a_body_that_needs_one_topology_says_when_its_input_tore():
    painted_sheet()
    frame, copy = tearing_frame(), z_up_copy("sheet")
    cmds.createNode("nucleus")
    collider, other = cmds.nRigid(copy), cmds.createMesh(POINTS + 5, FACES)
    cmds.nCloth(other)
    cmds.currentTime(APART)
    with pytest.raises(DgsimError, match=f"{collider}.inputMesh has other points or faces at frame {frame}"):
        cmds.points(other)


def test_a_merged_seam_stays_closed_beside_a_tear_and_has_the_measures(tmp_path):
    cloth = painted_sheet(simulationData=True)
    hem = cmds.createMesh(np.add(POINTS, (0, 0, 1.002)), FACES, name="hem")
    set_all(cmds.nCloth(hem), simulationData=True, collide=False)
    sides = [
        [f"{name}.vtx[{k}]" for k in np.flatnonzero(POINTS[:, 2] == z)]
        for name, z in (("sheet", 1), (hem, 0))
    ]
    cmds.constrain("stitch", *sides)
    merged = cmds.mergeSeams(["sheet", hem])
    torn, whole = shown(APART), shown(APART, merged)
    assert len(torn.points) > len(POINTS) and len(pieces(APART, merged)) <= len(pieces(APART))
    assert len(whole.measures["stress"]) == len(whole.points) <= len(torn.points) + len(POINTS) - 8
    assert whole.measures["stress"][0] == torn.measures["stress"][0] > 0
    with pytest.raises(DgsimError, match=f"{cloth}.tearing is on"):
        cmds.exportGeometry(merged, tmp_path / "out.pc2", 1, 3)

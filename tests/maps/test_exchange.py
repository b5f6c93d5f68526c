"""Saving, loading and moving maps and groups."""

import json
from pathlib import Path

import numpy as np
import pytest
from maps.map_scenes import close, cloth, mesh, texture, unit_uvs
from nodes.nucleus.cloth_scenes import set_all

from dgsim import DgsimError, DgsimWarning, cmds

SAMPLE = Path(__file__).parent / "samples/sheet_v1.dgmap"
NAMES = ["adhesion", "bounce", "friction", "stickiness", "adhesionMap", "hem"]


def painted():
    """Every map is linear in the UVs, so any mesh over the same square can hold it exactly."""
    u, v = unit_uvs().T
    body = cloth(attributes={"wear": u - v})
    cmds.setVertexGroup(body, "hem", weights=u)
    cmds.setMap(body, "friction", 1 + 2 * u + v)
    cmds.setMap(body, "bounce", texture=texture("ramp"))
    cmds.setMap(body, "stickiness", vertexGroup="hem", black=2, white=1)
    cmds.setMap(body, "adhesion", pointAttribute="wear", black=1, white=2)
    return body


def check(body, uvs):
    u, v = uvs.T
    expected = {"friction": 1 + 2 * u + v, "bounce": v, "stickiness": 2 - u, "adhesion": 1 + u - v}
    for name, values in expected.items():
        close(cmds.getMap(body, name), values, 1e-5)
    close(cmds.getVertexGroup(body, "hem"), u, 1e-5)
    close(cmds.getAttr(f"{body}.currentState").mapped("stickiness", 0.0), 2 - u, 1e-5)


def test_maps_come_back_from_a_file_in_one_undo_step(tmp_path):
    cmds.saveMaps(painted(), tmp_path / "a.dgmap")
    cmds.file(new=True, force=True)
    body = cloth(uvs=None, height=3)
    assert sorted(cmds.loadMaps(body, tmp_path / "a.dgmap")) == sorted(NAMES)
    check(body, unit_uvs())
    cmds.undo()
    assert cmds.listMaps(body) == cmds.listVertexGroups(body) == []


def test_the_first_version_of_the_format_loads_by_uv_on_a_mesh_that_lies_elsewhere():
    body = cloth(8, size=3, height=5)
    cmds.loadMaps(body, SAMPLE)
    check(body, unit_uvs(8))
    assert set(cmds.getVertexGroup(body, "hem")[7::8]) == {1}


def test_with_no_uvs_each_vertex_takes_the_nearest_point_in_any_unit():
    cmds.currentUnit(linear="cm")
    body = cloth(8, size=100, height=2, uvs=None)
    cmds.loadMaps(body, SAMPLE)
    check(body, (2 * unit_uvs(8) - 0.5).clip(0, 1))


def test_a_transfer_shares_textures_and_may_ignore_the_uvs():
    source, target = painted(), cloth(7, name="fine", uvs=unit_uvs(7) * (0.5, 1))
    cmds.transferMaps(source, target, method="nearest")
    check(target, unit_uvs(7))
    assert cmds.listConnections(f"{target}.bounceMap") == ["ramp1"]


def test_uvs_that_overlap_are_not_used_unasked():
    u, v = unit_uvs().T
    source, target = mesh(uvs=np.stack([abs(2 * u - 1), v], 1)), mesh(7, name="fine")
    cmds.setVertexGroup(source, "right", weights=u)
    cmds.transferMaps(source, target)
    close(cmds.getVertexGroup(target, "right"), unit_uvs(7)[:, 0])
    with pytest.warns(DgsimWarning, match="UVs overlap"):
        cmds.transferMaps(source, target, "uv")


def test_a_mesh_that_is_no_body_gets_only_the_groups():
    with pytest.warns(DgsimWarning, match="plain does not get these maps.*adhesion, bounce.*make it a body"):
        assert "hem" in cmds.loadMaps(mesh(name="plain"), SAMPLE)


@pytest.mark.parametrize(
    ("method", "message"),
    [("uv", "the target has no UVs"), ("index", "25 and 9 vertices"), ("best", "method cannot be 'best'")],
)
def test_a_method_that_cannot_work_is_refused(method, message):
    with pytest.raises(DgsimError, match=f"sheet_v1.dgmap to sheet: .*{message}"):
        cmds.loadMaps(cloth(3, uvs=None), SAMPLE, method)


def test_a_damaged_or_newer_file_is_named(tmp_path):
    body, path, whole = cloth(), tmp_path / "a.dgmap", SAMPLE.read_bytes()
    set_all(body, frictionPerVertex=[7] * 25)
    with np.load(SAMPLE) as file:
        arrays = dict(file)
    newer = json.dumps(json.loads(arrays["index"].item()) | {"version": 2})
    for change, message in [
        (whole[:900], "damaged"),
        (b"hello", "damaged"),
        ({"indices": arrays["indices"] + 1}, "damaged"),
        ({"scales/friction": np.ones(3)}, "damaged"),
        ({"weights/0": arrays["weights/0"] * 9}, "damaged"),
        ({"index": newer}, "version 2"),
    ]:
        with path.open("wb") as file:
            file.write(change) if isinstance(change, bytes) else np.savez(file, **arrays | change)
        with pytest.raises(DgsimError, match=f"a.dgmap: .*{message}"):
            cmds.loadMaps(body, path)
    assert cmds.getAttr(f"{body}.frictionPerVertex") == [7] * 25

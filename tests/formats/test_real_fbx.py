"""FBX files from Maya, 3ds Max, ZBrush and Blender."""

import re

import numpy as np
import pytest
from formats.test_real_files import listed, number
from nodes.nucleus.cloth_scenes import at, set_all

from dgsim import DgsimWarning, cmds
from dgsim.formats import Reading, read_geometry, read_point_cache

SAUSAGE = "fbx/maya_game_sausage_7500_binary_{}.fbx"


def test_counts(shared_data):
    for path, facts in listed(shared_data, ".fbx"):
        file = read_geometry(path)
        (item,) = file.meshes
        assert len(item.mesh.points) == number(r"(\d+) vertices", facts), path
        assert len(item.mesh.topology.counts) == number(r"(\d+) faces", facts), path
        assert f"{file.up_axis.upper()} up, {file.metres_per_unit:g} m a unit, {file.fps:g} fps" in facts
        assert list(file.takes) == re.findall(r"take (.+?) [\d.]+ to", facts), path
        assert (len(np.unique(item.skin.joints)) if item.skin else 0) == number(r"(\d+) clusters", facts)
        named = re.search(r"colour sets ([^;]+)", facts)
        expected = named[1].split() if named else ["colorSet1"] * ("with an empty name" in facts)
        assert list(item.mesh.topology.color_sets) == expected, path


def test_the_sausage_is_where_maya_had_it(shared_data):
    mayas = read_geometry(shared_data / "fbx/maya_game_sausage_wiggle_10.obj").meshes[0].mesh
    for name in ("wiggle", "combined"):
        (sausage,) = read_geometry(shared_data / SAUSAGE.format(name)).meshes
        assert (sausage.cache.start, len(sausage.cache.samples)) == (1, 20)
        np.testing.assert_allclose(sausage.cache.samples[9], mayas.points, atol=2e-6)
        ours, theirs = sausage.mesh.topology, mayas.topology
        np.testing.assert_array_equal(ours.indices, theirs.indices)
        np.testing.assert_allclose(ours.uvs[ours.uv_indices], theirs.uvs[theirs.uv_indices], atol=1e-6)
    (sausage,) = read_geometry(shared_data / SAUSAGE.format("combined"), Reading("deform", step=0.5)).meshes
    assert (sausage.cache.start, len(sausage.cache.samples)) == (40, 41)


def test_a_point_cache_is_placed_by_its_meshs_node(shared_data, scene):
    box, cache = (shared_data / f"pointcache/max_cache_box.{extension}" for extension in ("fbx", "pc2"))
    cmds.currentUnit(linear="cm", time="ntsc")
    with pytest.warns(DgsimWarning, match="the point cache of 'Box001' is not played"):
        (still,) = cmds.importGeometry(box)
    (moving,) = cmds.importGeometry(box, cache=cache)
    np.testing.assert_allclose(at(40, moving), cmds.points(still), atol=1e-4)
    samples = read_point_cache(cache).samples
    travel = (samples[10] - samples[0])[:, [0, 2, 1]] * [1, 1, -1]
    assert np.abs(travel).max() > 1
    np.testing.assert_allclose(at(50, moving) - cmds.points(still), travel, atol=1e-4)


def test_the_flags_paint_pins_limits_and_backs_it(shared_data, scene):
    pytest.importorskip("ufbx")
    path = shared_data / "fbx/flag_painted_blender.fbx"
    red, green, _, _ = read_geometry(path).meshes[0].mesh.topology.color_sets["cloth"].T
    (flag,) = cmds.importGeometry(path)
    start, faces = cmds.points(flag), np.array(cmds.faces(flag))
    assert sorted(np.ptp(start, axis=0)) == pytest.approx([0, 0.6, 0.8], abs=1e-5)
    normal = np.cross(*(start[faces[0, 1:3]] - start[faces[0, 0]]))
    normal /= np.linalg.norm(normal)
    cloth = cmds.nCloth(flag)

    def travel(wind):
        set_all("nucleus1", windSpeed=8, windDirection=tuple((wind * normal).tolist()))
        cmds.currentTime(1)
        return np.array([at(frame, flag) for frame in range(2, 13)]) - start

    set_all(cloth, inverseMassColorSet="cloth")
    free = travel(-1)
    assert (red == 0).sum() == 13 and not free[:, red == 0].any()
    assert (free @ normal).min() < -0.3

    set_all(
        cloth, motionConstraintsColorSet="cloth", motionConstraintsChannel="G", motionConstraintsDistance=0.15
    )
    limited = travel(-1)
    assert (np.linalg.norm(limited, axis=2) <= 0.15 * green + 1e-3).all()
    assert (limited @ normal).min() < -0.12

    set_all(cloth, backstopOffsetColorSet="cloth", backstopOffsetChannel="B")
    set_all(cloth, backstopRadiusColorSet="cloth", backstopRadiusChannel="A", backstopRadiusDistance=10)
    assert (travel(-1) @ normal).min() > -3e-3
    assert (travel(1) @ normal).max() > 0.12

"""Files from other programs, against what the list that comes with them says a correct reader finds."""

import csv
import json
import re

import attrs
import numpy as np
import pytest

from dgsim import cmds
from dgsim.cmds.resolve import find_geometry
from dgsim.formats import Reading, read_geometry, read_point_cache, summarize
from dgsim.geometry.primitives import cube
from dgsim.geometry.triangulate import triangulate


def listed(folder, *extensions):
    with (folder / "SOURCES.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter="\t") if row[0].endswith(extensions)]
    assert rows
    return [(folder / row[0], row[-1]) for row in rows]


def number(pattern, facts):
    match = re.search(pattern, facts)
    return int(match[1]) if match else 0


def assert_size(summary, facts):
    size = [float(length) for length in re.search(r"size ([\d.e+x]+)", facts)[1].split("x")]
    assert np.ptp(summary.bounds, axis=0) == pytest.approx(size, rel=5e-3)


@pytest.mark.filterwarnings("ignore:.*point cache of")
@pytest.mark.usefixtures("scene")
def test_every_file_of_geometry_loads_with_its_counts(shared_data):
    pytest.importorskip("alembic3d")
    pytest.importorskip("ufbx")
    for path, facts in listed(shared_data, ""):
        if path.suffix in ("", ".txt", ".json") or path.relative_to(shared_data).parts[0] == "maya":
            continue
        nouns = "points(?! a strand)|vertices", "faces|triangles", r"curves|l\b"
        expected = [sum(map(int, re.findall(rf"(\d+) (?:{noun})", facts))) for noun in nouns]
        summary = summarize(path)
        assert [summary.points, summary.faces, summary.curves] == expected, path
        if summary.faces or summary.curves:
            imported = [find_geometry(name).mesh for name in cmds.importGeometry(path)]
            assert sum(len(mesh.topology.counts) for mesh in imported) == expected[1], path
            assert sum(len(mesh.points) for mesh in imported) == expected[0], path


def test_gltf(shared_data):
    for path, facts in listed(shared_data, ".glb"):
        for name, seconds in re.findall(r"clip (\S+) to ([\d.]+) s", facts):
            (item,) = read_geometry(path, Reading(None if name == "(unnamed)" else name)).meshes
            assert item.cache.start + len(item.cache.samples) - 1 == np.ceil(24 * float(seconds) - 0.05), name
            assert len(item.skin.skeleton.names) >= number(r"(\d+) joints", facts) > 0


def test_obj(shared_data):
    for path, facts in listed(shared_data, ".obj"):
        summary, topology = summarize(path), read_geometry(path).meshes[0].mesh.topology
        assert summary.points == number(r"(\d+) vertices", facts), path
        assert summary.faces == number(r"(\d+) faces", facts), path
        assert summary.curves == number(r"(\d+) l\b", facts), path
        for faces, corners in re.findall(r"(\d+) of (\d+) corners", facts):
            assert (topology.counts == int(corners)).sum() == int(faces), path
        assert (0 if topology.uvs is None else len(topology.uvs)) == number(r"(\d+) vt", facts), path
        assert bool(topology.color_sets) == ("colours" in facts), path
        assert_size(summary, facts)


def test_pc2(shared_data):
    for path, facts in listed(shared_data, ".pc2"):
        cache = read_point_cache(path)
        assert cache.samples.shape == (number(r"(\d+) samples", facts), number(r"(\d+) points", facts), 3)
        assert (cache.start, cache.step) == (number(r"start (\d+)", facts), number(r"step (\d+)", facts))
        assert_size(summarize(path), facts)


def test_the_mdd_flag_moves_as_blenders_usd_flag_does(shared_data):
    cache = read_point_cache(shared_data / "pointcache/flag.mdd")
    (flag,) = read_geometry(shared_data / "usd/flag_blender.usdc").meshes
    assert (cache.samples.shape, cache.start, cache.step) == ((24, 221, 3), 0, 1)
    np.testing.assert_allclose(flag.cache.samples[:][..., [0, 2, 1]] * [1, 1, -1], cache.samples, atol=1e-5)


def test_usd(shared_data):
    for path, facts in listed(shared_data, ".usda", ".usdc", ".usdz"):
        summary = summarize(path)
        assert summary.points == number(r"(\d+) points", facts), path
        assert summary.faces == number(r"(\d+) faces", facts), path
        assert summary.curves == number(r"(\d+) curves", facts), path
        frames = (
            number(r"0 to (\d+) at", facts) + 1 if "UsdSkel" in facts else number(r"(\d+) point s", facts)
        )
        assert summary.frames == max(1, frames), path
        assert f"up {summary.up_axis.upper()}, metersPerUnit {summary.metres_per_unit:g}" in facts
        json.dumps(attrs.asdict(summary), allow_nan=False)


def test_blenders_usd_flag_is_its_obj_flag_with_z_up(shared_data):
    (flag,) = read_geometry(shared_data / "usd/flag_blender.usdc").meshes
    (plain,) = read_geometry(shared_data / "pointcache/flag.obj").meshes
    np.testing.assert_allclose(flag.cache.samples[0][:, [0, 2, 1]] * [1, 1, -1], plain.mesh.points, atol=1e-5)
    np.testing.assert_array_equal(flag.mesh.topology.indices, plain.mesh.topology.indices)


def test_our_cube_is_mayas(shared_data):
    mayas = read_geometry(shared_data / "obj/maya_cube.obj").meshes[0].mesh
    expected = attrs.asdict(mayas)
    (group,) = expected["topology"]["groups"].values()  # from the file's one `g`
    assert group["vertices"].tolist() == list(range(8))
    expected["topology"]["groups"] = {}
    np.testing.assert_equal(attrs.asdict(cube()), expected)


def test_a_concave_ring_is_covered_exactly_once(shared_data):
    mesh = read_geometry(shared_data / "obj/concave_polygon.obj").meshes[0].mesh
    outline = mesh.points[mesh.topology.indices, 1:].astype(float)
    area = np.linalg.det(np.stack([outline, np.roll(outline, -1, 0)], 1)).sum()
    triangles = outline[triangulate(mesh)[0]]
    assert np.abs(np.linalg.det(triangles[:, 1:] - triangles[:, :1])).sum() == pytest.approx(abs(area))

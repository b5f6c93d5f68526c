"""The OpenVDB writer, against OpenVDB's own library."""

import attrs
import numpy as np
import pytest
from formats.openvdb_library import opened

from dgsim import DgsimError
from dgsim.formats.vdb import write_vdb
from dgsim.geometry.volume import Volume

CORNER, CELL = (-1.5, 0.25, 3.0), 0.04


def patchy(seed, *width):
    random = np.random.default_rng(seed)
    values = random.normal(size=(19, 11, 26, *width)).astype(np.float32)
    values[random.random(values.shape[:3]) < 0.6] = 0
    values[:, :, 8:16] = values[:2] = 0
    return values


def test_dense_arrays_go_into_tiles_and_come_back():
    volume = Volume.from_dense(CORNER, CELL, density=patchy(0), velocity=patchy(1, 3))
    assert len(volume.tiles) == 3 * 2 * 3
    assert np.array_equal(volume.dense("density"), patchy(0))
    assert np.array_equal(volume.dense("velocity"), patchy(1, 3))
    np.testing.assert_allclose(volume.box[[0, 1], [0, 1], [0, 1]], [CORNER, (-0.74, 0.69, 4.04)])


def test_openvdb_reads_every_value_at_its_place(tmp_path):
    fields = {name: patchy(n) for n, name in enumerate(["density", "temperature", "fuel", "flame"])}
    fields |= {"color": patchy(4, 3), "velocity": patchy(5, 3)}
    fields["fuel"][2:, :, :8] = 0.5  # which zip shrinks, unlike the others
    fields["velocity"][..., 0] = 0
    write_vdb(tmp_path / "a.vdb", Volume.from_dense(CORNER, CELL, **fields), metres_per_unit=0.01)
    about, grids = opened(tmp_path / "a.vdb")
    assert about == {"creator": "dgsim", "metres_per_unit": 0.01}
    names = ["density", "temperature", "fuel", "flame", "Cd", "vel"]
    assert sorted(grids) == sorted(names)
    for grid, values in zip(map(grids.get, names), fields.values(), strict=True):
        indices, facts = np.array(grid["indices"]), grid["metadata"]
        found = np.zeros_like(values)
        found[tuple(indices.T)] = grid["values"]
        assert np.array_equal(found, values)
        used = np.count_nonzero(values.reshape(19 * 11 * 26, -1).any(1))
        assert grid["count"] == facts["file_voxel_count"] == used
        assert grid["bounds"] == [facts["file_bbox_min"], facts["file_bbox_max"]]
        np.testing.assert_allclose(grid["places"], CORNER + (indices + 0.5) * CELL, atol=1e-12)
        np.testing.assert_allclose(grid["returned"], indices[:3], atol=1e-9)
        assert (grid["class"], grid["cell"], grid["is_clear_elsewhere"]) == ("fog volume", [CELL] * 3, True)
        assert grid["type"] == ("vec3s" if values.ndim == 4 else "float")
        assert not np.any(grid["background"])
    assert grids["vel"]["metadata"]["vector_type"] == "contravariant relative"
    assert grids["Cd"]["metadata"]["vector_type"] == "invariant"


def test_tiles_in_any_order_and_far_apart_keep_their_values(tmp_path):
    """They fall in several nodes at each level of the tree."""
    random = np.random.default_rng(0)
    near = random.integers(0, 40, (60, 3))
    tiles = random.permutation(
        np.unique(np.vstack([near, near[:20] + random.integers(0, 3, (20, 3)) * 512]), axis=0)
    )
    density = np.zeros((len(tiles), 8, 8, 8), np.float32)
    density[1:, 1, 2, 3] = np.arange(1, len(tiles))
    volume = Volume(corner=CORNER, cell=CELL, shape=(9000,) * 3, tiles=tiles, fields={"density": density})
    write_vdb(tmp_path / "a.vdb", volume)
    grid = opened(tmp_path / "a.vdb")[1]["density"]
    assert grid["leaves"] == len(tiles) - 1
    assert np.array_equal(grid["indices"], tiles[np.array(grid["values"], int)] * 8 + (1, 2, 3))
    write_vdb(tmp_path / "b.vdb", attrs.evolve(volume, tiles=tiles[::-1], fields={"density": density[::-1]}))
    assert (tmp_path / "a.vdb").read_bytes() == (tmp_path / "b.vdb").read_bytes()


def test_clear_air_makes_empty_grids(tmp_path):
    volume = Volume.from_dense(CORNER, CELL, density=np.zeros((8, 8, 8)), velocity=np.zeros((8, 8, 8, 3)))
    write_vdb(tmp_path / "a.vdb", volume)
    grids = opened(tmp_path / "a.vdb")[1]
    assert {name: grid["count"] for name, grid in grids.items()} == {"density": 0, "vel": 0}
    assert grids["vel"]["bounds"] == [grids["vel"]["metadata"][f"file_bbox_{end}"] for end in ("min", "max")]


def test_even_smoke_is_compressed(tmp_path):
    write_vdb(tmp_path / "a.vdb", Volume.from_dense(CORNER, CELL, density=np.ones((64, 64, 64))))
    assert (tmp_path / "a.vdb").stat().st_size < 4 * 64**3 / 8


def test_what_cannot_be_written_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "a.vdb").write_text("earlier")
    volume = Volume.from_dense(CORNER, CELL, flame=np.full((2, 2, 2), np.nan))
    with pytest.raises(DgsimError, match="flame is not finite"):
        write_vdb(path, volume)
    with pytest.raises(DgsimError, match="written as OpenVDB"):
        write_vdb(tmp_path / "a.abc", volume)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "earlier")]

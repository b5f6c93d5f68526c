import numpy as np
import pytest

from dgsim import DgsimError, cmds
from dgsim.formats import open_writer, read_geometry, read_point_cache, summarize
from dgsim.geometry.build import build_curves
from dgsim.geometry.primitives import cube


def triangle(height, more=""):
    return f"v 0 {height} 0\nv 1 {height} 0\nv 0 {height} 1\nf 1 2 3\n{more}"


def write(folder, name, numbers):
    for number in numbers:
        (folder / name.format(number)).write_text(triangle(number))


@pytest.mark.parametrize(
    ("pattern", "name", "numbers", "start", "step"),
    [
        ("my body.####.obj", "my body.{}.obj", "0001 0002 0003", 1, 1),
        ("my body_#.obj", "my body_{}.OBJ", "8 10 12", 8, 2),
        ("my body.%04d.obj", "my body.{}.obj", "-001 0000 0001", -1, 1),
        ("my body.####.obj", "my body.{}.obj", "1001.75 1002 1002.25", 1001.75, 0.25),
        ("my body.####.##.obj", "my body.{}.obj", "0001.00 0001.33 0001.67", 1, 1 / 3),
        ("my body##.obj", "my body{}.obj", "07", 7, 1),
    ],
)
def test_files_play_at_their_numbers(tmp_path, pattern, name, numbers, start, step):
    write(tmp_path, name, numbers.split())
    write(tmp_path, "my body.low.{}.obj", [1, 5])
    (body,) = read_geometry(tmp_path / pattern).meshes
    assert (body.name, body.mesh.topology.counts.tolist()) == ("my body", [3])
    for cache in body.cache, read_point_cache(tmp_path / pattern):
        assert (cache.start, cache.step) == (start, step)
        assert cache.samples[:, 0, 1] == pytest.approx(list(map(float, numbers.split())))
    summary = summarize(tmp_path / pattern)
    assert (summary.format, summary.frames, summary.points) == ("OBJ sequence", len(numbers.split()), 3)


def test_meshes_and_curves_that_we_write_read_back(tmp_path):
    meshes = [cube(), build_curves([np.eye(3) * 5], source="hair")]
    named = zip(["box", "hair"], meshes, strict=True)
    with open_writer(tmp_path / "a.obj", named, start=-0.5, step=1 / 3, fps=24, metres_per_unit=1) as writer:
        for frame in range(4):
            writer.write([mesh.points + np.float32(frame / 3) for mesh in meshes])
    with pytest.raises(DgsimError, match=r"a\.obj: .*for the sequence beside it, give a\.####\.obj"):
        read_geometry(tmp_path / "a.obj")
    for found, mesh in zip(read_geometry(tmp_path / "a.####.obj").meshes, meshes, strict=True):
        assert (found.cache.start, found.cache.step) == (-0.5, 1 / 3)
        np.testing.assert_array_equal(
            found.cache.samples, [mesh.points + np.float32(n / 3) for n in range(4)]
        )


def test_a_file_with_a_hash_in_its_name_is_itself(tmp_path):
    write(tmp_path, "take{}.obj", [1, 2])
    (tmp_path / "take#.obj").write_text(triangle(0))
    assert read_geometry(tmp_path / "take#.obj").meshes[0].cache is None
    with pytest.raises(DgsimError, match="holds no motion"):
        read_point_cache(tmp_path / "take#.obj")


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ("", "no such file"),
        ("1 2 5 6", r"frame 3 is missing, between a\.2\.obj and a\.5\.obj"),
        ("1 1.5 2.5", "frame 2 is missing"),
        ("1 2 02", r"a\.02\.obj and a\.2\.obj are the same frame"),
    ],
)
def test_gaps_and_doubles_are_refused(tmp_path, numbers, message):
    write(tmp_path, "a.{}.obj", numbers.split())
    with pytest.raises(DgsimError, match=rf"a\.#\.obj: .*{message}"):
        read_geometry(tmp_path / "a.#.obj")


def test_frames_are_read_when_needed_and_must_match_the_first(tmp_path):
    write(tmp_path, "a.{}.obj", range(5))
    (tmp_path / "a.1.obj").write_text(triangle(1, "f 3 2 1\n"))
    samples = read_point_cache(tmp_path / "a.#.obj").samples
    with pytest.raises(DgsimError, match=r"a\.1\.obj: it has 3 vertices and 2 faces, but a\.0\.obj has 3 v"):
        samples[1]
    (tmp_path / "a.2.obj").write_text(triangle(20))
    with pytest.raises(DgsimError, match=r"a\.2\.obj: the file changed while it was in use"):
        samples[2]
    (tmp_path / "a.5.obj").write_text(triangle(5, "v 1 1 1\n"))
    with pytest.raises(DgsimError, match=r"a\.5\.obj: it has 4 vertices"):
        read_geometry(tmp_path / "a.#.obj")


def test_a_scene_plays_a_sequence_and_sees_a_new_export(scene, tmp_path):
    write(tmp_path, "a.{}.obj", [1, 2])
    (first,) = cmds.importGeometry(tmp_path / "a.#.obj")
    write(tmp_path, "a.{}.obj", [3])
    (second,) = cmds.importGeometry(tmp_path / "a.#.obj")
    cmds.currentTime(2.5)
    assert (cmds.points(first)[0, 1], cmds.points(second)[0, 1]) == (2, 2.5)

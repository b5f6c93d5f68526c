import numpy as np
import pytest
from formats.plain_files import SAMPLES, mdd

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.formats import Reading, open_writer, read_point_cache
from dgsim.geometry.primitives import plane


def read(tmp_path, content, fps=24):
    (tmp_path / "my body.MDD").write_bytes(content)
    return read_point_cache(tmp_path / "my body.MDD", Reading(fps=fps))


def moving(frames):
    """Each coordinate is the frame."""
    return np.broadcast_to(np.array(frames, float)[:, None, None], (len(frames), 4, 3))


def test_samples_are_big_endian_and_timed_in_seconds(tmp_path):
    cache = read(tmp_path, mdd([2, 2.1]), fps=30)
    assert (cache.start, cache.step) == (60, 3)
    np.testing.assert_array_equal(cache.samples, SAMPLES)


@pytest.mark.parametrize(("fps", "step", "decimals"), [(24, 1, 9), (24, 1, 3), (30000 / 1001, 0.25, 9)])
def test_rounded_times_land_on_their_frames(tmp_path, fps, step, decimals):
    frames = 1001 + step * np.arange(100)
    cache = read(tmp_path, mdd(np.round(frames / fps, decimals), moving(frames)), fps)
    assert (cache.start, cache.step, len(cache.samples)) == (1001, step, 100)


def test_uneven_times_are_resampled(tmp_path):
    frames = np.array([1, 2, 3, 7, 8])
    cache = read(tmp_path, mdd(frames / 24, moving(frames)))
    assert (cache.start, cache.step) == (1, 1)
    np.testing.assert_allclose(cache.samples, moving(range(1, 9)), atol=1e-5)


def test_samples_with_no_times_are_a_frame_apart(tmp_path):
    with pytest.warns(DgsimWarning, match="a frame apart"):
        assert read(tmp_path, mdd([0, 0])).step == 1


@pytest.mark.parametrize("mesh_file", ["sheet.obj", "sheet.usda"])
def test_a_second_is_a_second_whatever_rate_the_mesh_declares(scene, tmp_path, mesh_file):
    sheet = plane(1, 1, 1, 1)
    with open_writer(tmp_path / mesh_file, [("sheet", sheet)], start=1, fps=50, metres_per_unit=1) as writer:
        writer.write([sheet.points])
    (tmp_path / "a.mdd").write_bytes(mdd([1, 2]))
    cmds.currentUnit(time="ntsc")
    (name,) = cmds.importGeometry(tmp_path / mesh_file, cache=tmp_path / "a.mdd")
    cmds.currentTime(45)
    np.testing.assert_allclose(cmds.points(name), SAMPLES.mean(0), atol=1e-4)


DAMAGED = {
    "inside its header": mdd()[:7],
    "cut short after 1": mdd()[:-1],
    "cut short after 0": b"\2\0\0\0\4\0\0\0" + mdd()[8:],
    "0 points": mdd(samples=SAMPLES[:, :0]),
    "sample 1 is no number": mdd([0, np.nan]),
    "sample 1 is not later": mdd([1, 0]),
    "point 2 of sample 1": mdd(samples=np.where(SAMPLES == 19, np.nan, SAMPLES)),
    "samples, and the most is": mdd([0, 1, 1e9], moving([1, 2, 3])),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage(tmp_path, message):
    with pytest.raises(DgsimError, match=f"my body.MDD: .*{message}"):
        read(tmp_path, DAMAGED[message])

import struct

import numpy as np
import pytest

from dgsim import DgsimError, DgsimWarning
from dgsim.formats import read_point_cache

SAMPLES = np.arange(24, dtype="<f4").reshape(2, 4, 3)


def pc2(points=4, start=1001, step=0.1, count=2, samples=SAMPLES):
    return struct.pack("<12siiffi", b"POINTCACHE2", 1, points, start, step, count) + samples.tobytes()


def read(tmp_path, content):
    (tmp_path / "body.PC2").write_bytes(content)
    return read_point_cache(tmp_path / "body.PC2")


def test_samples_and_timing(tmp_path):
    cache = read(tmp_path, pc2())
    assert (cache.start, cache.step, cache.samples[0].flags.writeable) == (1001, 0.1, False)
    np.testing.assert_array_equal(cache.samples, SAMPLES)


def test_uncounted_samples_draw_a_warning(tmp_path):
    with pytest.warns(DgsimWarning, match="room for 2 samples"):
        assert len(read(tmp_path, pc2(count=1)).samples) == 1


DAMAGED = {
    "empty": b"",
    "not a PC2 file": b"v 0 0 0\n" * 9,
    "inside its header": pc2()[:20],
    "cut short after 1": pc2()[:-1],
    "cut short after 0": pc2(points=2**31 - 1, count=2**31 - 1),
    "-4 points": pc2(points=-4),
    "0 samples": pc2(count=0),
    "0 frames apart": pc2(step=0),
    "frame nan": pc2(start=np.nan),
    "point 2 of sample 1": pc2(samples=np.where(SAMPLES == 19, np.nan, SAMPLES)),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage(tmp_path, message):
    with pytest.raises(DgsimError, match=f"body.PC2: .*{message}"):
        read(tmp_path, DAMAGED[message])

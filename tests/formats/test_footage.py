from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from dgsim import DgsimError
from dgsim.formats.footage import Footage

COLOURS = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]


def flat(colour, width=32, height=24):
    return np.full((height, width, 3), colour, np.uint8)


def decoded(path):
    with path.open("rb") as file, av.open(file) as movie:
        frames = list(movie.decode(video=0))
        rate = movie.streams.video[0].average_rate
        return (
            np.array([frame.to_ndarray(format="rgb24") for frame in frames]),
            rate,
            [f.time for f in frames],
        )


@pytest.mark.parametrize(("name", "rate"), [("a.mp4", Fraction(24)), ("take:2.MOV", Fraction(30000, 1001))])
def test_a_movie_of_an_odd_size_decodes_to_its_frames_at_its_rate(tmp_path, name, rate):
    with Footage(tmp_path / name, float(rate), numbered=False) as footage:
        for frame, colour in enumerate(COLOURS):
            footage.write(frame, flat(colour, 33, 25))
    pictures, found, times = decoded(tmp_path / name)
    assert pictures.shape == (3, 26, 34, 3)
    assert np.abs(pictures - np.array(COLOURS)[:, None, None]).max() <= 4
    assert found == rate
    assert times == pytest.approx(np.arange(3) / float(rate))
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("count", [0, 2])
def test_ctrl_c_keeps_the_finished_frames_or_else_the_earlier_movie(tmp_path, count):
    path = tmp_path / "shot.mp4"
    path.write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt), Footage(path, 24) as footage:
        for frame in range(count):
            footage.write(frame, flat(COLOURS[frame]))
        assert path.read_bytes() == b"earlier"
        raise KeyboardInterrupt
    assert len(decoded(path)[0]) == count if count else path.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_a_failure_of_the_encoder_keeps_the_earlier_movie(tmp_path):
    path = tmp_path / "shot.mp4"
    path.write_bytes(b"earlier")
    with pytest.raises(DgsimError, match="cannot encode"), Footage(path, 24, numbered=False) as footage:
        footage.write(1, flat(COLOURS[0], 20000, 2))
    assert path.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_pictures_are_numbered_in_their_names_and_in_their_corners(tmp_path):
    with Footage(tmp_path / "new" / "shot.###.png", 24) as footage:
        for frame in (7, 1008):
            footage.write(frame, flat(COLOURS[0], 120, 60))
    assert [path.name for path in footage.files] == ["shot.007.png", "shot.1008.png"]
    short, long = ((np.array(Image.open(path)) != COLOURS[0]).any(2) for path in footage.files)
    assert long.sum() > 2 * short.sum() > 0
    assert not long[:30].any() and not long[:, :60].any()

"""States on disk."""

import contextlib
import shutil
import struct
from pathlib import Path

import attrs
import numpy as np
import pytest

from dgsim import DgsimError
from dgsim.formats.journal import Journal
from dgsim.formats.tagged import packed, unpacked
from dgsim.solver.state import Pace
from dgsim.solver.tasks import Report

SAMPLE = Path(__file__).parent / "samples/fall_v1.resume"


def written(path, *values):
    with contextlib.closing(Journal(path)) as journal:
        for number, value in enumerate(values):
            journal.add({"number": number}, value)
    return path


def read(path):
    with contextlib.closing(Journal(path)) as journal:
        return [(label, journal.value(place)) for place, label in list(journal.labels())]


def test_the_sample_of_version_1_holds_two_tied_sheets_after_a_quarter_second_of_free_fall(tmp_path):
    (run, _), (label, (state, report)), (_, end) = read(Path(shutil.copy(SAMPLE, tmp_path)))
    assert list(run["seeds"]) == [label["nucleus"]] == ["nucleus1"]
    assert (label["step"], len(label["keys"]), len(end["samples"])) == (6, 7, 7)
    for body, height in (0, 0), (1, 0.1):
        identity = "inputActive", body
        rows, order = state.seats[identity].rows, state.seats[identity].of_input
        assert state.solved.positions[rows][order, 1] == pytest.approx(height - 9.8 / 32, abs=0.005)
    assert state.solved.velocities[:, 1] == pytest.approx(-9.8 / 4, rel=1e-3)
    assert any("is_whole" in (array.dtype.names or ()) for array in state.solved.memory.values())
    assert isinstance(report, Report) and report.figures.substeps == state.solved.substeps


def test_values_come_back_with_their_types(tmp_path):
    plain = [None, True, 2**70, 0.1, -0.0, np.inf, "é\n", b"\0\xff", slice(1, 5), {(1, "a"): [(2,)]}]
    plain += [frozenset({3}), np.float32(0.1), np.float64(0.1), np.int32(-1), np.True_, Pace(np.float32(1.1))]
    assert repr(read(written(tmp_path / "a", plain))[0][1]) == repr(plain)


def test_arrays_keep_their_type_order_and_flag(tmp_path):
    numbers = np.arange(1, 25.0).reshape(2, 3, 4) / 7
    records = np.ones(2, [("ids", "<i4", (2, 3)), ("inner", [("is_on", bool)])])
    frozen = np.frombuffer(b"abcd", np.uint8)
    arrays = [numbers, numbers.T, numbers[:, ::2], records, frozen, np.zeros((0, 2)), np.array(3), np.eye(50)]
    for old, new in zip(arrays, read(written(tmp_path / "a", arrays))[0][1], strict=True):
        assert (new.dtype, new.shape, new.tobytes()) == (old.dtype, old.shape, old.tobytes())
        assert (np.isfortran(new), new.flags.writeable) == (np.isfortran(old), old.flags.writeable)


def test_what_stays_the_same_or_is_mostly_zero_takes_little_room(tmp_path):
    noise = np.random.default_rng(0).random(10_000)
    frames = [(noise.copy(), np.eye(1, 10_000, frame)) for frame in range(10)]
    assert written(tmp_path / "a", *frames).stat().st_size < 1.2 * noise.nbytes


def test_a_field_that_is_newer_than_the_file_takes_its_default():
    document = packed(Pace(factor=2.0, vigilance=3.0), None)
    del document["fields"]["vigilance"]
    assert unpacked(document, None) == attrs.evolve(Pace(), factor=2.0)


@pytest.mark.parametrize("name", ["pathlib.Path", "dgsim.solver.state.np", "dgsim.formats.writer.Shot", "x"])
def test_a_file_can_name_only_the_solvers_records(name):
    with pytest.raises(ValueError, match="unknown"):
        unpacked({"class": name, "fields": {}}, None)


def test_a_file_that_is_cut_anywhere_gives_its_whole_values_and_can_be_added_to(tmp_path):
    path, counts = tmp_path / "a", set()
    whole = written(path, np.arange(2), np.arange(3)).read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        with contextlib.closing(Journal(path)) as journal:
            counts.add(count := len(list(journal.labels())))
            journal.add({}, np.arange(9))
        assert [len(value) for _, value in read(path)] == [*[2, 3][:count], 9]
    assert counts == {0, 1, 2}


def test_a_flipped_bit_ends_the_file_there(tmp_path):
    path = written(tmp_path / "a", 1, np.full(9, 0.1), 3)
    path.write_bytes(path.read_bytes().replace(struct.pack("<d", 0.1), struct.pack("<d", -0.1), 1))
    assert [value for _, value in read(path)] == [1]


@pytest.mark.parametrize(
    ("opening", "message"),
    [(b"dgsim states\2\0\0\0", "version 2"), (b"something else altogether", "damaged")],
)
def test_another_version_or_format_is_refused(tmp_path, opening, message):
    (tmp_path / "a").write_bytes(opening)
    with pytest.raises(DgsimError, match=message):
        read(tmp_path / "a")

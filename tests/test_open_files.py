"""These hold on every system. Where it is not Windows, `windows` stands in for its rule on renaming."""

import sys
from pathlib import Path

import pytest

from dgsim import DgsimError
from dgsim.base.files import atomic_path
from dgsim.base.hardware import memory_bytes
from dgsim.base.open_files import lock, open_held


@pytest.fixture
def cache(tmp_path):
    (path := tmp_path / "布 é.pc2").write_bytes(b"earlier")
    return path


def refuse(*_):
    raise PermissionError(13, "Access is denied")


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(Path, "replace", refuse)


@pytest.mark.parametrize("as_windows", [False, True])
def test_a_held_file_is_replaced_and_its_reader_keeps_the_earlier_bytes(cache, request, as_windows):
    with open_held(cache) as held:
        if as_windows:
            request.getfixturevalue("windows")
        with atomic_path(cache) as scratch:
            scratch.write_bytes(b"later")
        assert (held.read(), cache.read_bytes()) == (b"earlier", b"later")
    assert list(cache.parent.iterdir()) == [cache]


def test_a_file_that_was_moved_aside_comes_back_if_the_new_one_cannot_move(cache, windows, monkeypatch):
    rename = Path.rename
    monkeypatch.setattr(
        Path, "rename", lambda path, to: refuse() if ".part" in path.name else rename(path, to)
    )
    with pytest.raises(DgsimError, match="close any program"), atomic_path(cache) as scratch:
        scratch.write_bytes(b"later")
    assert {path: path.read_bytes() for path in cache.parent.iterdir()} == {cache: b"earlier"}


def test_a_name_with_a_namespace_is_refused_on_windows(tmp_path, windows):
    with pytest.raises(DgsimError, match="cannot hold :"), atomic_path(tmp_path / "hero:dress.pc2"):
        pass


def test_a_missing_file_cannot_be_held(tmp_path):
    with pytest.raises(FileNotFoundError):
        open_held(tmp_path / "absent")


def test_a_lock_keeps_out_a_second_writer_until_it_is_closed_but_no_reader(cache):
    with cache.open("a+b", buffering=0) as second:
        with cache.open("a+b", buffering=0) as first:
            assert lock(first) and not lock(second)
            first.write(b"!")
            assert cache.read_bytes() == b"earlier!"
        assert lock(second)


def test_the_memory_is_known():
    assert 1e8 < memory_bytes() < 1e14

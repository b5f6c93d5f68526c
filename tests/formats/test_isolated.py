"""Readers in a child process, lazy samples and skins."""

import os
import sys

import numpy as np
import pytest

from dgsim import DgsimError, DgsimWarning
from dgsim.base.content import is_frozen
from dgsim.formats import isolated
from dgsim.geometry.samples import KeptSamples, Samples
from dgsim.geometry.skin import Skeleton, Skin

READERS = """
import os, time
import numpy as np
from dgsim.base.errors import DgsimError, warn
from dgsim.geometry.samples import Samples

def lazy(path, count):
    print("noise")
    warn("a note")
    return Samples(count, 2, lambda index: np.full((2, 3), index), path), os.getpid()

def crash(path): os.abort()
def hang(path): time.sleep(600)
def refuse(path): raise DgsimError("no good")
def stumble(path): raise IndexError("deep inside")
"""


@pytest.fixture
def readers(tmp_path, monkeypatch):
    (tmp_path / "mock_readers.py").write_text(READERS)
    monkeypatch.syspath_prepend(tmp_path)
    isolated._stop()
    yield __import__("mock_readers"), tmp_path / "mock_readers.py"
    del sys.modules["mock_readers"]


def test_a_child_hands_over_samples_and_warnings_and_survives_what_readers_do(readers, monkeypatch):
    module, path = readers
    for name, message in (("crash", "crashed"), ("refuse", "^no good$"), ("stumble", "deep inside")):
        with pytest.raises(DgsimError, match=message):
            isolated.read_isolated(getattr(module, name), path)
    with pytest.warns(DgsimWarning, match="a note"):
        samples, process = isolated.read_isolated(module.lazy, path, 5)
    assert process != os.getpid()
    assert samples[:, 1, 2].tolist() == [0, 1, 2, 3, 4] and is_frozen(samples[3])
    monkeypatch.setattr(isolated, "_PATIENCE", 0.3)
    with pytest.raises(DgsimError, match="no progress"):
        isolated.read_isolated(module.hang, path)


def test_lazy_samples_index_as_an_array_does():
    array = np.random.default_rng(0).random((5, 4, 3), np.float32)
    samples = Samples(5, 4, array.__getitem__, "test")
    for index in (2, -1, np.s_[1:4], np.s_[::2, 1], np.s_[3, :2], [0, 4], np.s_[..., 1], np.s_[:0]):
        assert np.array_equal(samples[index], array[index])
    assert np.array_equal(samples, array) and np.array_equal(list(samples), array)


def test_kept_samples_are_bounded():
    made = []
    samples = KeptSamples(9, 10**6, lambda index: made.append(index) or np.zeros((10**6, 3)), "test")
    assert samples[0] is samples[0]
    list(samples)
    samples[8], samples[0]
    assert made == [*range(9), 0]


def test_a_skin_blends_its_joints_after_its_morphs():
    bind, turned = np.eye(4), np.array([[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [1, 0, 0, 1.0]])
    bind[3, 0] = 1
    skin = Skin(
        Skeleton(["root", "elbow"], np.array([-1, 0]), np.array([[np.eye(4), turned]])),
        np.array([[2.0, 0, 0]] * 2),
        np.array([np.eye(4), bind]),
        np.array([[1, 0], [1, 0]]),
        np.array([[1, 0], [0.5, 0.5]]),
        np.array([[[2.0, 0, 0], [0, 0, 0]]]),
        np.array([[0.5]]),
    )
    assert skin.sample(0) == pytest.approx(np.array([[1, 2, 0], [1.5, 0.5, 0]]))

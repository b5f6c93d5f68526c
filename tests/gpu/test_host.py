"""Kernels that run on the host over numpy arrays."""

import gc
import threading

import numpy as np
import pytest
import torch
import warp as wp

from dgsim.gpu.launch import host
from dgsim.gpu.launch.arrays import Floats, Ints
from dgsim.gpu.launch.program import Program


@wp.struct
class Pair:
    given: wp.array[wp.vec3]
    lengths: Floats


@wp.kernel(enable_backward=False)
def measure(p: Pair, scale: float):
    for i in range(p.given.shape[0]):
        p.lengths[i] = scale * wp.length(p.given[i])


@wp.kernel(enable_backward=False)
def count_visits(visits: Ints, skipped: int):
    visits[skipped + wp.tid()] += 1


@wp.kernel(enable_backward=False)
def list_odd(numbers: Ints, found: Ints):
    for i in range(numbers.shape[0]):
        if numbers[i] % 2 == 1:
            host.push(found, numbers[i])


def pair(count):
    given = np.random.default_rng(count).normal(size=(count, 3)).astype(np.float32)
    return {"given": given, "lengths": np.zeros(count, np.float32)}


@pytest.fixture
def busy_helpers(monkeypatch):
    """What is started waits until this is set."""
    monkeypatch.setattr(host, "thread_count", lambda: 2)
    release, launch = threading.Event(), host._launch
    monkeypatch.setattr(host, "_launch", lambda *arguments: release.wait(10) and launch(*arguments))
    yield release
    release.set()


def test_a_kept_launch_takes_new_arrays_and_numbers():
    struct = Pair()
    for count, scale in ((5, 2.0), (0, 1.0), (40, 0.5)):
        arrays = pair(count)
        host.run_on_host(measure, host.view_on_host(struct, **arrays), scale)
        assert arrays["lengths"] == pytest.approx(scale * np.linalg.norm(arrays["given"], axis=1))


@pytest.mark.parametrize("numbers", [np.arange(4, dtype=np.int64), np.arange(8, dtype=np.int32)[::2]])
def test_an_array_that_a_kernel_would_misread_is_refused(numbers):
    with pytest.raises(TypeError, match="contiguous array of int32"):
        host.run_on_host(list_odd, numbers, host.new_list(4))


def test_a_list_holds_what_was_pushed():
    host.run_on_host(list_odd, np.arange(7, dtype=np.int32), found := host.new_list(3))
    assert host.pushed(found).tolist() == [1, 3, 5]


@pytest.mark.parametrize("count", [0, 1, 4000, 12_345])
def test_shared_work_visits_each_element_once(count, monkeypatch):
    monkeypatch.setattr(host, "thread_count", lambda: 3)
    host.share_on_host(count_visits, count, visits := np.zeros(count + 1, np.int32))
    assert visits.tolist() == [1] * count + [0]


def test_what_is_started_keeps_the_arrays_that_its_struct_had(busy_helpers):
    first, second = pair(1000), pair(3)
    lengths, expected = first["lengths"], np.linalg.norm(first["given"], axis=1)
    finish = host.start_on_host(measure, struct := host.view_on_host(Pair(), **first), 1.0)
    host.view_on_host(struct, **second)
    del first
    gc.collect()
    busy_helpers.set()
    finish()
    assert lengths == pytest.approx(expected) and not second["lengths"].any()


def test_what_is_started_is_not_caught_in_a_program_that_is_being_recorded(busy_helpers):
    arrays, seen = pair(3), []
    host.start_on_host(measure, host.view_on_host(Pair(), **arrays), 1.0)
    threading.Timer(0.2, busy_helpers.set).start()
    Program(lambda do: seen.append(arrays["lengths"].all()), torch.device("cpu"), 1)
    assert seen[-1]

"""Kernels that run at set-up or between frames, on the CPU whatever the device, over numpy arrays."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

import numpy as np
import warp as wp

from dgsim.base.hardware import thread_count
from dgsim.gpu.device import start_warp
from dgsim.gpu.launch.compiling import load

_LEAST_SHARE = 4_000
_Result = TypeVar("_Result")


def run_on_host(kernel: wp.Kernel, *arguments: Any) -> None:
    """On one thread. Arrays are not copied, so they must be contiguous and of the kernel's scalar types."""
    wp.launch(kernel, 1, _loaded(kernel, arguments), device="cpu")


def share_on_host(kernel: wp.Kernel, count: int, *arguments: Any) -> None:
    """The same on every core. The kernel's last parameter is what to add to `wp.tid()`."""
    views, size = _loaded(kernel, arguments), max(-(-count // thread_count()), _LEAST_SHARE)

    def run(first: int) -> None:
        wp.launch(kernel, min(size, count - first), [*views, first], device="cpu")

    others = [_helpers(os.getpid()).submit(run, first) for first in range(size, count, size)]
    try:
        run(0)
    finally:
        wait(others)
    for other in others:
        other.result()


def run_on_host_beside(work: Callable[[], _Result], kernel: wp.Kernel, *arguments: Any) -> _Result:
    """As `run_on_host`, while another core does `work`, which must need nothing that the kernel writes."""
    if thread_count() == 1:
        run_on_host(kernel, *arguments)
        return work()
    views = _loaded(kernel, arguments)
    other = _helpers(os.getpid()).submit(work)
    try:
        wp.launch(kernel, 1, views, device="cpu")
    finally:
        wait([other])
    return other.result()


@functools.cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Kept, since a new thread stays a while on its maker's core. A forked process needs its own."""
    return ThreadPoolExecutor(os.cpu_count())


def view_on_host(instance: Any, **arrays: np.ndarray) -> Any:
    """Make these fields of a Warp struct for those view the arrays, in the order of their memory."""
    start_warp()
    for name, values in arrays.items():
        dtype = instance._cls.vars[name].type.dtype
        shaped = values.reshape(-1, *getattr(dtype, "_shape_", ()))
        setattr(instance, name, wp.array(shaped, dtype=dtype, device="cpu", copy=False))
    return instance


@functools.cache
def _load(kernel: wp.Kernel) -> None:
    start_warp()
    load([kernel.module], wp.get_device("cpu"))


def _loaded(kernel: wp.Kernel, arguments: tuple[Any, ...]) -> list[Any]:
    _load(kernel)
    return [
        wp.array(value, dtype=wanted.type.dtype, device="cpu", copy=False)
        if isinstance(value, np.ndarray)
        else value
        for value, wanted in zip(arguments, kernel.adj.args, strict=False)
    ]

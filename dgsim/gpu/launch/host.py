"""Kernels that run at set-up or between frames, on the CPU whatever the device, over numpy arrays.

Arrays are not copied, so they must be contiguous and of the kernel's scalar types. Many of these kernels take
less time than Warp does to wrap their arrays and launch them, so launches are kept and given bare addresses.
"""

import collections
import ctypes
import functools
import math
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
import warp as wp

from dgsim.base.hardware import thread_count
from dgsim.gpu.device import start_warp
from dgsim.gpu.launch.arrays import Ints
from dgsim.gpu.launch.compiling import load

_LEAST_SHARE = 4_000
_started: set[Future[None]] = set()


def run_on_host(kernel: wp.Kernel, *arguments: Any) -> None:
    """On one thread."""
    _prepared(kernel, 1, arguments)()


def share_on_host(kernel: wp.Kernel, count: int, *arguments: Any) -> None:
    """The same on every core. The kernel's last parameter is what to add to `wp.tid()`."""
    size = max(-(-count // thread_count()), _LEAST_SHARE)
    shares = [_prepared(kernel, min(size, count - at), (*arguments, at)) for at in range(0, count, size)]
    others = [_helpers(os.getpid()).submit(share) for share in shares[1:]]
    try:
        for own in shares[:1]:
            own()
    finally:
        for other in others:
            other.result()


def start_on_host(kernel: wp.Kernel, *arguments: Any) -> Callable[[], None]:
    """As `run_on_host`, but on another core while the caller goes on. Call the result to wait for it."""
    run = _prepared(kernel, 1, arguments)
    if thread_count() == 1:
        run()
        return lambda: None
    _started.add(future := _helpers(os.getpid()).submit(run))
    future.add_done_callback(_started.discard)
    return future.result


def finish_started() -> None:
    """Warp records the launches of all threads into whatever graph is being recorded."""
    wait(_started.copy())


@functools.cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Kept, since a new thread stays a while on its maker's core. A forked process needs its own."""
    return ThreadPoolExecutor(os.cpu_count())


def view_on_host(instance: Any, **arrays: np.ndarray) -> Any:
    """Make these fields of a Warp struct for those view the arrays, in the order of their memory."""
    for name, values in arrays.items():
        setattr(instance.__ctype__(), name, _described(values, instance._cls.vars[name].type))
    vars(instance).update(arrays)  # which keeps them alive
    return instance


@wp.func
def push(items: Ints, value: int) -> None:
    """Add to a list whose first cell holds its length."""
    items[0] += 1
    items[items[0]] = value


def new_list(room: int) -> np.ndarray:
    items = np.empty(room + 1, np.int32)
    items[0] = 0
    return items


def pushed(items: np.ndarray) -> np.ndarray:
    return items[1 : 1 + items[0]].copy()


@functools.cache
def _element(dtype: Any) -> tuple[np.dtype, int]:
    """The scalar type, and the bytes."""
    scalar = np.dtype(wp.dtype_to_numpy(getattr(dtype, "_wp_scalar_type_", dtype)))
    return scalar, scalar.itemsize * math.prod(getattr(dtype, "_shape_", ()))


def _described(values: np.ndarray, wanted: Any) -> ctypes.Structure:
    scalar, size = _element(wanted.dtype)
    if values.dtype != scalar or not values.flags.c_contiguous:
        raise TypeError(f"A kernel needs a contiguous array of {scalar}, and this one is of {values.dtype}.")
    if wanted.ndim > 1:
        return wp.array(values, dtype=wanted.dtype, device="cpu", copy=False).__ctype__()
    found = wanted.__ctype__()
    found.data, found.ndim = values.__array_interface__["data"][0], 1
    found.shape[0], found.strides[0] = values.nbytes // size, size
    return found


@functools.cache
def _idle_launches(kernel: wp.Kernel) -> collections.deque[wp.Launch]:
    start_warp()
    load([kernel.module], wp.get_device("cpu"))
    return collections.deque()


def _prepared(kernel: wp.Kernel, count: int, arguments: tuple[Any, ...]) -> Callable[[], None]:
    idle = _idle_launches(kernel)
    try:
        launch = idle.pop()
    except IndexError:
        launch = wp.Launch(kernel, wp.get_device("cpu"))
    if launch.bounds.size != count:
        launch.set_dim(count)
    kept_alive = list(arguments)
    for place, (value, wanted) in enumerate(zip(arguments, kernel.adj.args, strict=True)):
        if isinstance(value, np.ndarray):
            launch.set_param_at_index_from_ctype(place, _described(value, wanted.type))
        elif isinstance(value, int | float):
            launch.set_param_at_index(place, value)
        else:  # a struct, which may be given other arrays before this has run
            launch.set_param_at_index_from_ctype(place, type(own := value.__ctype__()).from_buffer_copy(own))
            kept_alive.append(vars(value).copy())
    return functools.partial(_launch, launch, idle, kept_alive)


def _launch(launch: wp.Launch, idle: collections.deque[wp.Launch], kept_alive: object) -> None:
    launch.launch()
    idle.append(launch)

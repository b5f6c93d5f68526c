"""Which device and how many threads to use. This is no part of a scene."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
import numbers
import os
import re
import sys
from pathlib import Path

from dgsim.base.errors import DgsimError

_device: str | None = None
_threads: int | None = None


def configure(device: str | None = None, threads: int | None = None) -> None:
    """Pick the hardware for all later simulation.

    `device` is "cpu", "cuda" or "cuda:N". What is left out comes from DGSIM_DEVICE and DGSIM_THREADS,
    or else is CUDA if present, and every free core.
    """
    global _device, _threads
    _device, _threads = (
        None if device is None else _checked_device(str(device), "device"),
        None if threads is None else _checked_threads(threads, "threads"),
    )


def requested_device() -> str | None:
    """The device that the user asked for, if any."""
    variable = os.environ.get("DGSIM_DEVICE")
    return _device or (_checked_device(variable, "DGSIM_DEVICE") if variable else None)


def thread_count() -> int:
    """How many CPU threads to run."""
    if _threads:
        return _threads
    variable = os.environ.get("DGSIM_THREADS", "").strip()
    if variable:
        return _checked_threads(int(variable) if variable.isdecimal() else variable, "DGSIM_THREADS")
    return usable_cores()


def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _quota() or cores)


@functools.cache
def _quota() -> int | None:
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return math.ceil(int(quota) / int(period))
    except (OSError, ValueError):  # no such file, or a quota of "max"
        return None


@functools.cache
def memory_bytes() -> float:
    """What this machine has, or its container allows. It is infinite where the system does not say."""
    limits = [math.inf]
    with contextlib.suppress(ValueError, OSError):
        limits.append(_installed_bytes())
    with contextlib.suppress(ValueError, OSError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)


def _installed_bytes() -> float:
    if sys.platform != "win32":
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size, and then the total
    return status[1] if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else math.inf


def _checked_device(device: str, source: str) -> str:
    name = device.strip().lower()
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise DgsimError(f"{source} is '{device}'; use 'cpu', 'cuda' or 'cuda:N'.")
    return name


def _checked_threads(threads: object, source: str) -> int:
    if not isinstance(threads, numbers.Integral) or int(threads) < 1:
        raise DgsimError(f"{source} is {threads!r}; use a whole number of 1 or more.")
    return int(threads)

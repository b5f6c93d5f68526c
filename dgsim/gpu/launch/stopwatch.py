"""Timing a program's passes from within its graph, so that what is timed is what always runs."""

import contextlib
import ctypes
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
import warp as wp

from dgsim.base.profile import PassTime, Profile
from dgsim.gpu.launch.arrays import Longs
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import make_pass
from dgsim.gpu.launch.team import Team


@wp.struct
class Laps:
    sums: Longs  # [laps + 1, 2] the ticks and the runs of each; the first holds the last reading
    clock_call: wp.uint64
    clock: int  # for clock_gettime; on Windows, -1


@wp.func_native("""
#ifdef __CUDA_ARCH__
unsigned long long now;
asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
return now;
#else
long long now[2] = {0, 0};
if (p.clock < 0) {
    ((signed (*)(long long*))p.clock_call)(now);
    return now[0];
}
((signed (*)(signed, long long*))p.clock_call)(p.clock, now);
return now[0] * 1000000000 + now[1];
#endif
""")
def ticks(p: Laps) -> wp.int64: ...


@wp.func
def end_lap(p: Laps, lap: int) -> None:
    """Lap 0 only starts the watch."""
    now = ticks(p)
    if lap > 0:
        p.sums[2 * lap] = p.sums[2 * lap] + now - p.sums[0]
        p.sums[2 * lap + 1] = p.sums[2 * lap + 1] + wp.int64(1)
    p.sums[0] = now


def _on_one_thread(team: Team, first: int, last: int, p: Laps) -> None:
    end_lap(p, first)


END_LAP = make_pass(_on_one_thread, end_lap)


def _system_clock() -> tuple[int, int, float]:
    """`Laps.clock_call` and `Laps.clock`, and the ticks in a second."""
    if sys.platform == "win32":
        rate, system = ctypes.c_int64(), ctypes.windll.kernel32
        system.QueryPerformanceFrequency(ctypes.byref(rate))
        return ctypes.cast(system.QueryPerformanceCounter, ctypes.c_void_p).value or 0, -1, rate.value
    return ctypes.cast(ctypes.CDLL(None).clock_gettime, ctypes.c_void_p).value or 0, time.CLOCK_MONOTONIC, 1e9


class Lap(NamedTuple):
    """One pass of a program."""

    stage: str
    name: str
    table_elements: int = 0
    table_bytes: int = 0


class Stopwatch:
    """A pass ends only when all its threads have, so the first worker alone reads the clock after each."""

    def __init__(self, laps: list[Lap], device: torch.device) -> None:
        """The laps are numbered from 1."""
        self._laps, self._sums = laps, Buffer.zeros((len(laps) + 1, 2), np.int64, device)
        call, clock, rate = _system_clock()
        self._rate = rate if device.type == "cpu" else 1e9
        self.arguments = bundle(Laps, sums=self._sums, clock_call=call, clock=clock)

    @contextlib.contextmanager
    def timing(self, profile: Profile) -> Iterator[None]:
        """Around one run. Reading the sums waits for a GPU to finish."""
        self._sums.write(0)
        yield
        for lap, (elapsed, runs) in zip(self._laps, self._sums.read()[1:].tolist(), strict=True):
            if runs:
                taken = PassTime(
                    elapsed / self._rate, runs, runs * lap.table_elements, runs * lap.table_bytes
                )
                profile.add_pass(lap.stage, lap.name, taken)

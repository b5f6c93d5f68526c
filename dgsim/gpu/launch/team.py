"""How the threads of one pass share its elements and wait for each other.

Warp runs a CPU kernel on one thread, but replays a CPU graph without the GIL. So each worker replays a graph
of its own, in which every kernel does that worker's share and then waits for the rest. A GPU is one worker.
"""

import ctypes
import sys

import warp as wp

from dgsim.gpu.launch.arrays import Ints

LINE = wp.constant(32)  # integers between the counters of two workers, so that they share no cache line


@wp.struct
class Team:
    worker: int
    workers: int
    threads: int  # of this launch, on a GPU
    backwards: int  # take elements in reverse order: a change in the result betrays a race
    barrier: Ints
    yield_call: wp.uint64


def yield_call() -> int:
    """The address of the system call that hands this core to another thread."""
    if sys.platform == "win32":
        call = ctypes.windll.kernel32.SwitchToThread
    else:
        call = ctypes.CDLL(None).sched_yield
    return ctypes.cast(call, ctypes.c_void_p).value or 0


@wp.func_native(f"""
#ifndef __CUDA_ARCH__
if (team.workers == 1) return;
int* arrived = team.barrier.data;
int* round = team.barrier.data + {LINE};
int now = __atomic_load_n(round, __ATOMIC_ACQUIRE);
if (__atomic_add_fetch(arrived, 1, __ATOMIC_ACQ_REL) == team.workers) {{
    __atomic_store_n(arrived, 0, __ATOMIC_RELAXED);
    __atomic_add_fetch(round, 1, __ATOMIC_RELEASE);
    return;
}}
// Spin only briefly: the worker that is awaited may need this very core.
for (int spins = 0; __atomic_load_n(round, __ATOMIC_ACQUIRE) == now; ++spins)
    if (spins > 4000) ((signed (*)())team.yield_call)();
#endif
""")
def meet(team: Team) -> None: ...


@wp.func
def size_of(share: wp.vec3i) -> int:
    """A loop over this many compiles far better than a Warp range with a step that is not known."""
    return (share[1] - share[0] + share[2] - wp.sign(share[2])) // share[2]


def _share(on_cpu: str) -> str:
    return f"""
    #ifdef __CUDA_ARCH__
    return wp::vec3i(first + thread, last, team.threads);
    #else
    long long count = last - first;
    wp::vec3i share({on_cpu});
    int start = share.c[0], stop = share.c[1], step = share.c[2];
    if (!team.backwards || start >= stop) return share;
    return wp::vec3i(stop - 1 - (stop - 1 - start) % step, start - 1, -step);
    #endif
    """


@wp.func_native(
    _share("first + count * team.worker / team.workers, first + count * (team.worker + 1) / team.workers, 1")
)
def run_of(team: Team, thread: int, first: int, last: int) -> wp.vec3i:
    """This thread's start, stop and step. A worker gets neighbours, which stay in its cache."""


@wp.func_native(_share("first + team.worker, last, team.workers"))
def turns_of(team: Team, thread: int, first: int, last: int) -> wp.vec3i:
    """The same, with elements dealt out in turn, for work that is uneven."""


@wp.func_native(_share("first, last, 1"))
def all_of(team: Team, thread: int, first: int, last: int) -> wp.vec3i:
    """The same, for work that is this worker's alone."""

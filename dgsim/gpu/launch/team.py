"""How the threads of one pass share its elements and wait for each other.

Warp runs a CPU kernel on one thread, but replays a CPU graph without the GIL. So each worker replays a graph
of its own, in which every kernel does that worker's share and then waits for the rest. A GPU is one worker.
"""

import ctypes
import functools
import sys

import warp as wp

from dgsim.gpu.launch.arrays import Ints

LINE = wp.constant(32)  # integers between the counters of two workers, so that they share no cache line
_SHORT_SPIN, _LONG_SPIN = 1000, 200_000  # turns of a loop, before a waiting worker gives up its core


@wp.struct
class Team:
    worker: int
    workers: int
    threads: int  # of this launch, on a GPU
    backwards: int  # take elements in reverse order: a change in the result betrays a race
    barrier: Ints  # a line each for the arrivals and the round; then the core that each worker was last on
    yield_call: wp.uint64
    core_call: wp.uint64


@functools.cache
def system_calls() -> dict[str, int]:
    """The addresses of the calls that hand this core to another thread, and that tell which core it is."""
    if sys.platform == "win32":
        calls = ctypes.windll.kernel32.SwitchToThread, ctypes.windll.kernel32.GetCurrentProcessorNumber
    else:
        calls = ctypes.CDLL(None).sched_yield, getattr(ctypes.CDLL(None), "sched_getcpu", None)
    addresses = (ctypes.cast(call or 0, ctypes.c_void_p).value or 0 for call in calls)
    return dict(zip(("yield_call", "core_call"), addresses, strict=True))


@wp.func_native(f"""
#ifndef __CUDA_ARCH__
if (team.workers == 1) return;
int* arrived = team.barrier.data;
int* round = team.barrier.data + {LINE};
volatile int* cores = team.barrier.data + {2 * LINE};
int core = team.core_call ? ((signed (*)())team.core_call)() : 0;
if (cores[team.worker] != core) cores[team.worker] = core;
int now = __atomic_load_n(round, __ATOMIC_ACQUIRE);
if (__atomic_add_fetch(arrived, 1, __ATOMIC_ACQ_REL) == team.workers) {{
    __atomic_store_n(arrived, 0, __ATOMIC_RELAXED);
    __atomic_add_fetch(round, 1, __ATOMIC_RELEASE);
    return;
}}
// A worker on this very core needs it now. Any other program would keep it for milliseconds.
int patience = {_LONG_SPIN};
for (int k = 0; k < team.workers; ++k)
    if (k != team.worker && cores[k] == core) patience = {_SHORT_SPIN};
while (__atomic_load_n(round, __ATOMIC_ACQUIRE) == now)
    if (patience) --patience; else ((signed (*)())team.yield_call)();
#endif
""")
def meet(team: Team) -> None: ...


@wp.func_native("""
#ifdef __CUDA_ARCH__
__syncthreads();
#endif
""")
def meet_in_block() -> None:
    """For a GPU's launch that is one whole block of threads."""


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

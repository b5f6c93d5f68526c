"""Passes that every worker runs for itself: setting up its thread, and copying a loop's condition."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints
from dgsim.gpu.launch.passes import make_pass
from dgsim.gpu.launch.team import Team, meet


@wp.struct
class Copy:
    source: Ints
    target: Ints


@wp.func
def copy_condition(p: Copy) -> None:
    p.target[0] = p.source[0]


def _on_every_worker(team: Team, first: int, last: int, p: Copy) -> None:
    copy_condition(p)
    meet(team)


COPY = make_pass(_on_every_worker, copy_condition)


@wp.func_native("""
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
__builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
""")
def flush_tiny_numbers() -> None:
    """Treat denormal floats as 0 on this thread. Cloth at rest is full of them, and x86 stalls on each."""


def _on_every_thread(team: Team, first: int, last: int, p: Copy) -> None:
    flush_tiny_numbers()


SET_UP_THREAD = make_pass(_on_every_thread, flush_tiny_numbers, module=copy_condition.module)

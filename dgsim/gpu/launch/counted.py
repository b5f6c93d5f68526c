"""Passes over as many elements as the device says, and a counter that all workers share."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints
from dgsim.gpu.launch.passes import Pass, argument_type, make_pass
from dgsim.gpu.launch.team import Team, meet, run_of, size_of


def each_counted(function: wp.Function, count_of: wp.Function) -> Pass:
    """As `each` from 0, but up to `count_of(arguments)`. Record it with the most that there is room for."""

    def body(team: Team, first: int, last: int, arguments: argument_type(function)) -> None:
        mine = run_of(team, wp.tid(), 0, wp.min(count_of(arguments), last))
        for turn in range(size_of(mine)):
            function(arguments, team.worker, mine[0] + turn * mine[2])
        meet(team)

    return make_pass(body, function)


@wp.func_native("""
#ifdef __CUDA_ARCH__
return atomicAdd(counters.data + index, 1);
#else
return __atomic_fetch_add(counters.data + index, 1, __ATOMIC_RELAXED);
#endif
""")
def take_number(counters: Ints, index: int) -> int:
    """Raises a counter, and returns what it was. Who gets which number differs from run to run."""

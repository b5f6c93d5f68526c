"""Sums to which any element may add, and which do not depend on the order of adding.

They are 64-bit fixed-point numbers: integer addition is exact, so any schedule gives the same bits. A GPU
adds atomically; each CPU worker has sums of its own, which are joined when they are taken.
"""

import numpy as np
import torch
import warp as wp

from dgsim.gpu.launch.arrays import Longs
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import Pass, argument_type, make_pass
from dgsim.gpu.launch.tables import LANES
from dgsim.gpu.launch.team import Team, meet, run_of, size_of
from dgsim.gpu.launch.vector import lowest_bit, unit_size

_ONE = "0x1p44f"  # resolves 6e-14 and holds 5e5


@wp.struct
class Tally:
    sums: Longs  # [workers, count, 4], or for single numbers [workers, count]
    count: int
    workers: int


def new_tally(count: int, workers: int, device: torch.device, *, width: int = 4) -> Tally:
    count += -count % LANES
    return bundle(
        Tally, sums=Buffer.zeros((workers, count, width), np.int64, device), count=count, workers=workers
    )


_EACH_WORKER = """
#ifndef __CUDA_ARCH__
#pragma clang loop unroll(disable) vectorize(disable)
#endif
for (size_t w = 0; w < tally.workers; ++w)"""


def read_totals(tally: Tally) -> np.ndarray:
    """[count, 4] on the host."""
    return tally.sums.numpy().reshape(tally.workers, tally.count, 4).sum(0) / float.fromhex(_ONE[:-1])


_TYPES = """
typedef long long L4 __attribute__((vector_size(32), aligned(8), may_alias));
typedef float F4 __attribute__((vector_size(16)));
"""


@wp.func_native(f"""
wp::int64* at = tally.sums.data + 4 * ((size_t)worker * tally.count + index);
#ifdef __CUDA_ARCH__
for (int c = 0; c < 4; ++c) {{
    long long amount = (long long)(value.c[c] * {_ONE});
    if (amount) atomicAdd((unsigned long long*)at + c, (unsigned long long)amount);
}}
#else
{_TYPES}
F4 v = {{value.c[0], value.c[1], value.c[2], value.c[3]}};
*(L4*)at += __builtin_convertvector(v * {_ONE}, L4);
#endif
""")
def add(tally: Tally, worker: int, index: int, value: wp.vec4) -> None: ...


@wp.func_native(f"""
#ifdef __CUDA_ARCH__
const wp::int64* at = tally.sums.data + 4 * (size_t)index;
return wp::vec4((float)at[0], (float)at[1], (float)at[2], (float)at[3]) * (1.0f / {_ONE});
#else
{_TYPES}
L4 sum = {{0, 0, 0, 0}};
{_EACH_WORKER} sum += *(L4*)(tally.sums.data + 4 * (w * tally.count + index));
F4 v = __builtin_convertvector(sum, F4) * (1.0f / {_ONE});
return wp::vec4(v[0], v[1], v[2], v[3]);
#endif
""")
def total(tally: Tally, index: int) -> wp.vec4: ...


@wp.func_native(f"""
{_EACH_WORKER} {{
    wp::int64* at = tally.sums.data + 4 * (w * tally.count + index);
    // Writing where nothing was added would only take the line from the cache of its worker.
    if (at[0] | at[1] | at[2] | at[3]) at[0] = at[1] = at[2] = at[3] = 0;
}}
""")
def reset(tally: Tally, index: int) -> None: ...


@wp.func_native(f"""
wp::int64* at = tally.sums.data + (size_t)worker * tally.count + index;
long long amount = (long long)(value * {_ONE});
#ifdef __CUDA_ARCH__
if (amount) atomicAdd((unsigned long long*)at, (unsigned long long)amount);
#else
*at += amount;
#endif
""")
def add_number(tally: Tally, worker: int, index: int, value: float) -> None: ...


@wp.func_native(f"""
long long sum = 0;
{_EACH_WORKER} {{
    sum += tally.sums.data[w * tally.count + index];
}}
return (float)sum * (1.0f / {_ONE});
""")
def total_number(tally: Tally, index: int) -> float: ...


@wp.func_native(f"{_EACH_WORKER} tally.sums.data[w * tally.count + index] = 0;")
def reset_number(tally: Tally, index: int) -> None: ...


@wp.func_native(f"""
#ifdef __CUDA_ARCH__
return tally.sums.data[first] != 0;
#else
typedef long long L16 __attribute__((ext_vector_type(16), aligned(8), may_alias));
typedef bool B16 __attribute__((ext_vector_type(16)));
L16 any = 0;
{_EACH_WORKER} any |= *(L16*)(tally.sums.data + w * tally.count + first);
return __builtin_bit_cast(unsigned short, __builtin_convertvector(any != 0, B16));
#endif
""")
def _added_to(tally: Tally, first: int) -> int:
    """A bit for each of one unit's single numbers."""


def each_added_to(function: wp.Function, tally_of: wp.Function) -> Pass:
    """As `each` from 0, but only where the single numbers `tally_of(arguments)` have been added to."""

    def body(team: Team, first: int, last: int, arguments: argument_type(function)) -> None:
        size = unit_size()
        mine = run_of(team, wp.tid(), 0, (last + size - 1) // size)
        for turn in range(size_of(mine)):
            start = (mine[0] + turn * mine[2]) * size
            lanes = _added_to(tally_of(arguments), start) & ((1 << wp.min(last - start, size)) - 1)
            while lanes != 0:
                function(arguments, team.worker, start + lowest_bit(lanes))
                lanes &= lanes - 1
        meet(team)

    return make_pass(body, function)

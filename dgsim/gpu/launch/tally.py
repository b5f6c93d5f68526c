"""Sums to which any element may add, and which do not depend on the order of adding.

They are 64-bit fixed-point numbers: integer addition is exact, so any schedule gives the same bits. A GPU
adds atomically; each CPU worker has sums of its own, which are joined when they are taken.
"""

import numpy as np
import torch
import warp as wp

from dgsim.gpu.launch.arrays import Longs
from dgsim.gpu.launch.memory import Buffer, bundle

_ONE = "0x1p44f"  # resolves 6e-14 and holds 5e5


@wp.struct
class Tally:
    sums: Longs  # [workers, count, 4], or for single numbers [workers, count]
    count: int
    workers: int


def new_tally(count: int, workers: int, device: torch.device, *, width: int = 4) -> Tally:
    return bundle(
        Tally, sums=Buffer.zeros((workers, count, width), np.int64, device), count=count, workers=workers
    )


_EACH_WORKER = '_Pragma("unroll 1") for (size_t w = 0; w < tally.workers; ++w)'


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
    wp::int64* at = tally.sums.data + w * tally.count + index;
    sum += *at;
    if (*at) *at = 0;
}}
return (float)sum * (1.0f / {_ONE});
""")
def take_number(tally: Tally, index: int) -> float:
    """The total, which then starts afresh."""

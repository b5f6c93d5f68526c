"""Short lists of indices, which a CPU works on as one vector and without branches."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows
from dgsim.gpu.launch.tables import LANES
from dgsim.gpu.launch.vector import FLAGS_TO_MASK, PRELUDE, VECTORISE

Slots = wp.types.vector(LANES, int)


@wp.func_native(f"""
const int unit = 0;
{PRELUDE}
int found = 0;
for (int done = 0; done < count; done += L) {{
    alignas(64) float A[4][L];
    alignas(64) int flags[L];
    alignas(64) unsigned at[L];
    for (int i = 0; i < L; ++i) at[i] = i * sizeof(wp::vec4);
    gather(balls.data + first + done, at, A);
    {VECTORISE}
    for (int i = 0; i < L; ++i) {{
        float x = A[0][i] - own.c[0], y = A[1][i] - own.c[1], z = A[2][i] - own.c[2], r = A[3][i] + own.c[3];
        flags[i] = x * x + y * y + z * z < limit * r * r;
    }}
    {FLAGS_TO_MASK}
    found |= mask << done;
    if (L > 1) break;
}}
return found & ((1 << count) - 1);
""")
def balls_near(balls: Rows, first: int, count: int, own: wp.vec4, limit: float) -> int:
    """A bit for each of up to `LANES` balls whose squared distance is under `limit` times that of touching.

    The array needs `LANES` spare rows.
    """


@wp.func_native("""
#ifdef __CUDA_ARCH__
return __popc(mask);
#else
return __builtin_popcount(mask);
#endif
""")
def bit_count(mask: int) -> int: ...


@wp.func_native("""
#if defined(__AVX512F__) && !defined(__CUDA_ARCH__)
typedef int I16 __attribute__((vector_size(64), aligned(4), may_alias));
I16 all = I16{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + first;
I16 chosen = __builtin_ia32_compresssi512_mask(all, all, mask);
*(I16*)slots.c = __builtin_ia32_expandsi512_mask(chosen, *(I16*)slots.c, 0xFFFF << count);
#else
for (int bit = 0; mask >> bit; ++bit)
    if (mask >> bit & 1) slots.c[count++] = first + bit;
#endif
return slots;
""")
def extended(slots: Slots, count: int, first: int, mask: int) -> Slots:
    """After `count` come `first` plus the place of each bit. They must fit."""


@wp.func_native(f"""
alignas(64) int flags[{LANES}];
{VECTORISE}
for (int i = 0; i < {LANES}; ++i) flags[i] = slots.c[i] < value;
{FLAGS_TO_MASK}
return mask & ((1 << count) - 1);
""")
def lower_than(slots: Slots, count: int, value: int) -> int:
    """A bit for each of the first `count`."""


@wp.func_native("return ((const wp::vec_t<16, int>*)lists.data)[i];")
def slots_at(lists: Ints, i: int) -> Slots: ...

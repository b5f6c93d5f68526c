"""Summing a pure Warp function over one element's list of up to 16 others, all at once on the CPU.

The function keeps to the rules of `vector`. It is `f(own, other)`: the first three rows of each matrix are
from three per-element arrays. The last row of `own` is given, and that of `other` is the list's row for that
pair. It returns what to add to the sum, and the pair's new row. Spare lanes pair the element with itself.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows, row
from dgsim.gpu.launch.tables import LANES
from dgsim.gpu.launch.vector import PRELUDE, VECTORISE

Outcome = wp.types.matrix((2, 4), float)


def fan(function: wp.Function) -> wp.Function:
    """Returns `total(a, b, c, given, others, pairs, index, count)`. Lists are `LANES` apart."""
    own = ", ".join(f"own.data[{k}][{c}]" for k in range(4) for c in range(4))
    other = ", ".join(f"A[{k}][{c}][i]" for k in range(4) for c in range(4))

    @wp.func_native(f"""
    const int unit = 0;
    {PRELUDE}
    wp::vec4 sum;
    wp::vec4* kept = pairs.data + (size_t)index * {LANES};
    const int* listed = others.data + (size_t)index * {LANES};
    for (int first = 0; first < count; first += L) {{
        alignas(64) float A[4][4][L], R[4][L];
        alignas(64) int ids[L];
        alignas(64) unsigned at[L];
        {VECTORISE}
        for (int i = 0; i < L; ++i) ids[i] = first + i < count ? listed[first + i] : index;
        locate(ids, at);
        gather(a.data, at, A[0]); gather(b.data, at, A[1]); gather(c.data, at, A[2]);
        for (int i = 0; i < L; ++i) at[i] = i * sizeof(wp::vec4);
        gather(kept + first, at, A[3]);
        {VECTORISE}
        for (int i = 0; i < L; ++i) {{
            auto r = {function.native_func}(wp::mat44({own}), wp::mat44({other}));
            {"".join(f"R[{c}][i] = r.data[0][{c}]; A[3][{c}][i] = r.data[1][{c}];" for c in range(4))}
        }}
        scatter(kept + first, at, A[3]);
        #ifdef __CUDA_ARCH__
        sum += wp::vec4(R[0][0], R[1][0], R[2][0], R[3][0]);
        #else
        F16 v[4] = {{*(F16*)R[0], *(F16*)R[1], *(F16*)R[2], *(F16*)R[3]}};
        TRANSPOSE(v)
        F16 all = (v[0] + v[1]) + (v[2] + v[3]);
        F4 four = (QUAD(all, 0) + QUAD(all, 4)) + (QUAD(all, 8) + QUAD(all, 12));
        return wp::vec4(four[0], four[1], four[2], four[3]);
        #endif
    }}
    return sum;
    """)
    def native(
        own: wp.mat44, a: Rows, b: Rows, c: Rows, others: Ints, pairs: Rows, index: int, count: int
    ) -> wp.vec4: ...

    @wp.func
    def total(
        a: Rows, b: Rows, c: Rows, given: wp.vec4, others: Ints, pairs: Rows, index: int, count: int
    ) -> wp.vec4:
        own = wp.matrix_from_rows(row(a, index), row(b, index), row(c, index), given)
        if count < 0:  # never: Warp emits only the functions that it sees called
            return function(own, own)[0]
        return native(own, a, b, c, others, pairs, index, count)

    return total

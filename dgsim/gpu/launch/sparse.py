"""Sums over the links of one point. Each link has an end and four weights, and takes the CPU one product."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows

_ON_CPU = """
typedef float F4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef float F16 __attribute__((vector_size(64), aligned(4), may_alias));
F16 sum = {};
for (int link = first; link < last; ++link) {
    __builtin_prefetch(weights.data + link + 128);
    const size_t end = ends.data[link];
    const F4 w = *(F4*)(weights.data + link);
    const F16 spread = __builtin_shufflevector(w, w, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
"""


def _of_two(on_rows: int) -> str:
    """So many of the weights go to `rows`, and the rest to `others`."""
    picks = ", ".join(str(c + 4 * (k >= on_rows)) for k in range(4) for c in range(4))
    return f"""
wp::mat44 result(0.0f);
#ifdef __CUDA_ARCH__
for (int link = first; link < last; ++link)
    for (int k = 0; k < 4; ++k)
        for (int c = 0; c < 4; ++c) {{
            const int end = ends.data[link];
            const float value = k < {on_rows} ? rows.data[end].c[c] - centre.c[c] : others.data[end].c[c];
            result.data[k][c] += weights.data[link].c[k] * value;
        }}
#else
{_ON_CPU}
    const F4 a = *(F4*)(rows.data + end) - *(F4*)centre.c, b = *(F4*)(others.data + end);
    sum += spread * __builtin_shufflevector(a, b, {picks});
}}
*(F16*)result.data = sum;
#endif
return result;
"""


@wp.func_native(_of_two(3))
def spread_sums(
    ends: Ints, weights: Rows, first: int, last: int, rows: Rows, centre: wp.vec4, others: Rows
) -> wp.mat44:
    """A row for each weight: three weigh the ends' `rows` less `centre`, and the last their `others`."""


@wp.func_native(f"""
wp::mat44 result(0.0f);
#ifdef __CUDA_ARCH__
for (int link = first; link < last; ++link)
    for (int k = 0; k < 4; ++k)
        for (int c = 0; c < 4; ++c)
            result.data[k][c] += weights.data[link].c[k] * rows.data[4 * ends.data[link] + k].c[c];
#else
{_ON_CPU}
    sum += spread * *(F16*)(rows.data + 4 * end);
}}
*(F16*)result.data = sum;
#endif
return result;
""")
def paired_sums(ends: Ints, weights: Rows, first: int, last: int, rows: Rows) -> wp.mat44:
    """A row for each weight, where each end has four `rows`: one for each."""


@wp.func_native(_of_two(2))
def halved_sums(
    ends: Ints, weights: Rows, first: int, last: int, rows: Rows, centre: wp.vec4, others: Rows
) -> wp.mat44:
    """As `spread_sums`, but two weigh the `rows` and two the `others`."""

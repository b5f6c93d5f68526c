"""Passes that run a pure Warp function on 16 elements of a table at once, or on one per GPU thread.

The function is `f(a, b, data)`. Row k of the 4 x 4 matrices `a` and `b` is the element's k-th point in two
per-point arrays, and `data` is its first columns in the `table` of the pass's arguments. Up to two more
parameters may be floats: each is the first of the array that has its name in those arguments.

The function sees only values, so this module can load them with whole-row moves and shuffles, which are
several times quicker than the CPU's gather instructions, and let the compiler vectorise the maths. To stay
vectorised it must not loop, call a library function such as `atan2`, or choose between vectors except by
`choose`; the compiler warns if it does.

Every lane of a block runs the same instructions, so a result does not depend on the element's place.
"""

from collections.abc import Sequence
from typing import Any

import warp as wp

from dgsim.gpu.launch.passes import Pass, argument_type, make_pass
from dgsim.gpu.launch.tables import LANES, Table, ids_at, part_length
from dgsim.gpu.launch.team import Team, all_of, meet, meet_in_block, run_of, size_of, turns_of

SMALL_COLOUR = 12  # blocks; waiting for other workers would take longer than doing these alone

PRELUDE = """
#ifdef __CUDA_ARCH__
const int L = 1;
auto locate = [](const int* ids, unsigned* places) { places[0] = ids[0]; };
auto gather = [](const wp::vec4* rows, const unsigned* ids, float out[][1]) {
    for (int c = 0; c < 4; ++c) out[c][0] = rows[ids[0]].c[c];
};
auto scatter = [](wp::vec4* rows, const unsigned* ids, float in[][1]) {
    rows[ids[0]] = wp::vec4(in[0][0], in[1][0], in[2][0], in[3][0]);
};
const size_t block = unit / 16, lane = unit % 16;
#else
const int L = 16;
typedef float F4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef float F16 __attribute__((vector_size(64), aligned(4), may_alias));
#define QUADS(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l, i + 4, j + 4, k + 4, l + 4, \\
    i + 8, j + 8, k + 8, l + 8, i + 12, j + 12, k + 12, l + 12)
#define TRANSPOSE(v) { \\
    F16 p = QUADS(v[0], v[1], 0, 16, 1, 17), q = QUADS(v[0], v[1], 2, 18, 3, 19); \\
    F16 r = QUADS(v[2], v[3], 0, 16, 1, 17), s = QUADS(v[2], v[3], 2, 18, 3, 19); \\
    v[0] = QUADS(p, r, 0, 1, 16, 17); v[1] = QUADS(p, r, 2, 3, 18, 19); \\
    v[2] = QUADS(q, s, 0, 1, 16, 17); v[3] = QUADS(q, s, 2, 3, 18, 19); }
typedef unsigned U16 __attribute__((vector_size(64), aligned(4), may_alias));
// Ids become offsets in bytes all at once. They must then pass through memory, to be picked out cheaply.
auto locate = [](const int* ids, unsigned* places) __attribute__((always_inline)) {
    *(U16*)places = *(U16*)ids * 16;
    asm("" : "+m"(*(U16*)places));
};
#define ROW(i) (*(F4*)((char*)rows + places[i]))
#define TWO(i) __builtin_shufflevector(ROW(i), ROW(i + 4), 0, 1, 2, 3, 4, 5, 6, 7)
#define QUAD(v, i) __builtin_shufflevector(v, v, i, i + 1, i + 2, i + 3)
auto gather = [](wp::vec4* rows, const unsigned* places, float out[][16]) __attribute__((always_inline)) {
    F16 v[4];
    for (int k = 0; k < 4; ++k) {
        v[k] = __builtin_shufflevector(
            TWO(k), TWO(k + 8), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#ifdef __AVX512F__
        asm("" : "+v"(v[k]));  // or the compiler splits the transpose into many narrow shuffles
#endif
    }
    TRANSPOSE(v)
    for (int c = 0; c < 4; ++c) *(F16*)(out[c]) = v[c];
};
auto scatter = [](wp::vec4* rows, const unsigned* places, float in[][16]) __attribute__((always_inline)) {
    F16 v[4];
    for (int c = 0; c < 4; ++c) v[c] = *(F16*)(in[c]);
    TRANSPOSE(v)
    for (int k = 0; k < 4; ++k) {
#ifdef __AVX512F__
        asm("" : "+v"(v[k]));
#endif
        ROW(k) = QUAD(v[k], 0); ROW(k + 4) = QUAD(v[k], 4);
        ROW(k + 8) = QUAD(v[k], 8); ROW(k + 12) = QUAD(v[k], 12);
    }
};
const size_t block = unit, lane = 0;
#endif
"""
VECTORISE = """
#ifndef __CUDA_ARCH__
#pragma clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1) unroll(disable)
#endif
"""
_AHEAD = 2  # blocks; one takes so long that the CPU does not see by itself which comes next
# A statement that turns `int flags[16]` into the bits of `int mask`.
FLAGS_TO_MASK = """
int mask = 0;
#ifdef __CUDA_ARCH__
for (int i = 0; i < (int)(sizeof(flags) / sizeof(flags[0])); ++i) mask |= flags[i] << i;
#else
typedef int I16 __attribute__((ext_vector_type(16), aligned(4), may_alias));
typedef bool B16 __attribute__((ext_vector_type(16)));
mask = __builtin_bit_cast(unsigned short, __builtin_convertvector(*(I16*)flags != 0, B16));
#endif
"""


@wp.func_native("""
#ifdef __CUDA_ARCH__
return 1;
#else
return 16;
#endif
""")
def unit_size() -> int:
    """How many elements one call of a vector function takes."""


@wp.func_native("""
#ifdef __CUDA_ARCH__
return __ffs(mask) - 1;
#else
return __builtin_ctz(mask);
#endif
""")
def lowest_bit(mask: int) -> int: ...


def _evaluate(function: wp.Function, rows: tuple[str, str], width: int, store: str, before: str = "") -> str:
    """Native code that runs `function` on one unit; `store` moves the result `r` of lane `i` somewhere."""
    reads = list(function.input_types.values())[2]._length_
    shared = list(function.input_types)[3:]
    matrices = [
        ", ".join(f"{name}[{k}][{c}][i]" if k < width else "0.0f" for k in range(4) for c in range(4))
        for name in "AB"
    ]
    pairs = [(k, *pair) for k in range(width) for pair in zip(rows, "AB", strict=True)]
    gathers = [f"gather(p.{array}.data, at[{k}], {name}[{k}]);" for k, array, name in pairs]
    operands = ", ".join([*(f"wp::mat44({matrix})" for matrix in matrices), "d", *shared])
    return f"""
    const int* ids = p.table.ids.data + block * {width * LANES} + lane;
    float* data = p.table.data.data + block * p.table.columns * {LANES} + lane;
    alignas(64) float A[{width}][4][L], B[{width}][4][L];
    alignas(64) unsigned at[{width}][L];
    {"".join(f"locate(ids + {k * LANES}, at[{k}]);" for k in range(width))}
    #ifndef __CUDA_ARCH__
    const float* later = data + {_AHEAD * LANES} * p.table.columns;
    {"".join(f"__builtin_prefetch(ids + {(_AHEAD * width + k) * LANES});" for k in range(width))}
    {"".join(f"__builtin_prefetch(later + {c * LANES});" for c in range(reads))}
    #endif
    {before}
    {"".join(gathers)}
    {"".join(f"const float {name} = p.{name}.data[0];" for name in shared)}
    {VECTORISE}
    for (int i = 0; i < L; ++i) {{
        wp::vec_t<{reads}, float> d;
        {"".join(f"d.c[{c}] = data[{c * LANES} + i];" for c in range(reads))}
        auto r = {function.native_func}({operands});
        {store}
    }}
    """


def _native(snippet: str, arguments: Any, function: wp.Function, keep: Any = None) -> wp.Function:
    """`snippet` as `run(p, worker, unit, lanes)`, with the functions that it names compiled beside it."""
    data_type = list(function.input_types.values())[2]

    @wp.func_native(PRELUDE + snippet)
    def native(p: arguments, worker: int, unit: int, lanes: int) -> None: ...

    @wp.func
    def run(p: arguments, worker: int, unit: int, lanes: int) -> None:
        if lanes < 0:  # never: Warp emits only the functions that it sees called
            if wp.static(len(function.input_types) == 3):
                result = function(wp.mat44(), wp.mat44(), data_type())
            elif wp.static(len(function.input_types) == 4):
                result = function(wp.mat44(), wp.mat44(), data_type(), 0.0)
            else:
                result = function(wp.mat44(), wp.mat44(), data_type(), 0.0, 0.0)
            if wp.static(keep is not None):
                keep(p, worker, ids_at(Table(), 0), result)
        native(p, worker, unit, lanes)

    return run


def _over_colours(run: wp.Function, function: wp.Function) -> Pass:
    def body(team: Team, first: int, last: int, arguments: argument_type(run)) -> None:
        starts = arguments.table.marks
        units = LANES // unit_size()
        for colour in range(first, last):
            begin, end = starts[colour], starts[colour + 1]
            small = end - begin < SMALL_COLOUR
            mine = run_of(team, wp.tid(), begin * units, end * units)
            if small:
                mine = all_of(team, wp.tid(), begin * units, wp.where(team.worker == 0, end, begin) * units)
            for turn in range(size_of(mine)):
                run(arguments, team.worker, mine[0] + turn * mine[2], LANES)
            if not small or colour + 1 == last or starts[colour + 2] - end >= SMALL_COLOUR:
                meet(team)
            if colour + 1 < last:
                meet_in_block()

    return make_pass(body, function)


def projection(
    function: wp.Function,
    arguments: Any,
    *,
    rows: tuple[str, str],
    width: int,
    remember: Sequence[int] = (),
    total: Sequence[int] = (),
    rewrite: Sequence[int] = (),
    into: str | None = None,
) -> Pass:
    """Colour by colour, replace the vectors in each element's rows of the second array by those returned.

    The last numbers of the returned rows go to the columns `remember`. Of an element with under four points,
    the numbers of the last row are added to the columns `total`. Any rows beyond the fourth go to the columns
    `rewrite`. With `into`, the second array stays as it is, and the changes are added to the array of that
    name.
    """
    cells = [(k, c) for k in range(width) for c in range(3)]
    if into:
        target, name = into, "C"
        before = f"alignas(64) float C[{width}][4][L];" + "".join(
            f"gather(p.{into}.data, at[{k}], C[{k}]);" for k in range(width)
        )
        store = "".join(f"C[{k}][{c}][i] += r.data[{k}][{c}] - B[{k}][{c}][i];" for k, c in cells)
    else:
        target, name, before = rows[1], "B", ""
        store = "".join(f"B[{k}][{c}][i] = r.data[{k}][{c}];" for k, c in cells)
        store += "".join(f"B[{k}][3][i] = 0.0f;" for k in range(width))
    store += "".join(f"data[{column * LANES} + i] = r.data[{k}][3];" for k, column in enumerate(remember))
    store += "".join(f"data[{column * LANES} + i] += r.data[3][{c}];" for c, column in enumerate(total))
    store += "".join(
        f"data[{column * LANES} + i] = r.data[{4 + k // 4}][{k % 4}];" for k, column in enumerate(rewrite)
    )
    scatter = "".join(f"scatter(p.{target}.data, at[{k}], {name}[{k}]);" for k in range(width))
    run = _native(_evaluate(function, rows, width, store, before) + scatter, arguments, function)
    return _over_colours(run, function)


def _over_list(run: wp.Function, function: wp.Function) -> Pass:
    def body(team: Team, first: int, last: int, p: argument_type(run)) -> None:
        elements, step = p.table, unit_size() + lowest_bit(1)  # the call makes Warp emit that function
        count, base = part_length(elements, team.worker), team.worker * elements.capacity // step
        mine = all_of(team, wp.tid(), 0, (count + step - 1) // step)
        for turn in range(size_of(mine)):
            unit = mine[0] + turn * mine[2]
            run(p, team.worker, base + unit, wp.min(count - unit * step, step))
        meet(team)

    return make_pass(body, function)


def tabulation(
    function: wp.Function, arguments: Any, *, rows: tuple[str, str], columns: int, width: int | None = None
) -> Pass:
    """Store the vector that is returned in each element's first `columns`. With no `width`, over a list."""
    store = "".join(f"data[{c * LANES} + i] = r.c[{c}];" for c in range(columns))
    run = _native(_evaluate(function, rows, width or 4, store), arguments, function)
    return (_over_colours if width else _over_list)(run, function)


def sieve(
    function: wp.Function,
    keep: wp.Function,
    *,
    rows: tuple[str, str],
    only_where: int | None = None,
    remember: Sequence[int] = (),
    always: int = 0,
) -> Pass:
    """Call `keep(arguments, worker, ids, result)` for each element of a list whose result starts positive.

    Blocks are passed over if the column `only_where` is positive in none of their elements. The first numbers
    of the result go to the columns `remember`: the first `always` of them for every element, and the rest at
    least for those that are kept.
    """
    arguments, size = argument_type(keep), list(keep.input_types.values())[3]._length_
    store = "".join(f"R[{c}][i] = r.c[{c}];" for c in range(size)) + "flags[i] = r.c[0] > 0.0f;"
    copies = [
        f"for (int i = 0; i < L; ++i) data[{column * LANES} + i] = R[{c}][i];"
        for c, column in enumerate(remember)
    ]
    gate = f"""{{
    const float* gate = p.table.data.data + (block * p.table.columns + {only_where}) * {LANES} + lane;
    {VECTORISE}
    for (int i = 0; i < L; ++i) flags[i] = gate[i] > 0.0f;
    {FLAGS_TO_MASK}
    if (!mask) return;
    }}"""
    snippet = f"""
    alignas(64) float R[{size}][L];
    alignas(64) int flags[L];
    {"" if only_where is None else gate}
    {_evaluate(function, rows, 4, store)}
    {FLAGS_TO_MASK}
    {"".join(copies[:always])}
    if (!mask) return;
    {"".join(copies[always:])}
    for (mask &= (1 << lanes) - 1; mask; mask &= mask - 1) {{
        int i = L == 1 ? 0 : {lowest_bit.native_func}(mask);
        wp::vec_t<{size}, float> r;
        {"".join(f"r.c[{c}] = R[{c}][i];" for c in range(size))}
        {keep.native_func}(p, worker, wp::vec4i(ids[i], ids[16 + i], ids[32 + i], ids[48 + i]), r);
    }}
    """
    return _over_list(_native(snippet, arguments, function, keep), function)


def each_block(function: wp.Function) -> Pass:
    """Call `function(arguments, worker, block, lanes)`: `lanes` has every bit set, or on a GPU just one."""

    def body(team: Team, first: int, last: int, arguments: argument_type(function)) -> None:
        size = unit_size()
        mine = turns_of(team, wp.tid(), first * LANES // size, last * LANES // size)
        for turn in range(size_of(mine)):
            unit = mine[0] + turn * mine[2]
            function(arguments, team.worker, unit * size // LANES, ((1 << size) - 1) << (unit * size % LANES))
        meet(team)

    return make_pass(body, function)

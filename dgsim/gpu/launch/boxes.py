"""Testing one moving box against a block of 16 at once.

A box is 13 columns of a table: its low corner and its negated high corner when it sets off, the same when it
arrives, and 0 if it holds anything that has to be searched for. So a box around others is their minimum.
"""

import warp as wp

from dgsim.gpu.launch.tables import LANES, Table, append, ids_at
from dgsim.gpu.launch.team import LINE
from dgsim.gpu.launch.vector import FLAGS_TO_MASK, VECTORISE, lowest_bit

BOX_COLUMNS = 13
EMPTY = wp.constant(1e30)
Box = wp.types.vector(BOX_COLUMNS, float)


def _place(array: str, size: int, slot: str) -> str:
    block, lane = f"unsigned({slot}) / {LANES}", f"unsigned({slot}) % {LANES}"
    return f"table.{array}.data + (size_t)({block}) * {size * LANES} + {lane}"


def _sum(column: int) -> str:
    opposite = column + 3 if column % 6 < 3 else column - 3
    return f"many[{column * LANES} + i] + one[{opposite * LANES}]"


_WIDEST_GAP = "".join(
    f"a = {_sum(c)}; b = {_sum(c + 6)}; a = a < b ? a : b; apart = apart > a ? apart : a;" for c in range(6)
)
_SHARES_A_POINT = " | ".join(
    f"(many[{k * LANES} + i] == one[{j * LANES}])" for k in range(3) for j in range(2)
)


@wp.func_native(f"""
const float* many = table.data.data + (size_t)block * {BOX_COLUMNS * LANES};
const float* one = {_place("data", BOX_COLUMNS, "slot")};
alignas(64) int flags[{LANES}];
{VECTORISE}
for (int i = 0; i < {LANES}; ++i) {{
    float apart = many[{12 * LANES} + i] * one[{12 * LANES}], a, b;
    {_WIDEST_GAP}
    // A box that has burst reaches even the empty lanes, under which there is no block to read.
    flags[i] = (apart <= 0.0f) & (many[{12 * LANES} + i] < {EMPTY / 2}f);
}}
{FLAGS_TO_MASK}
return mask;
""")
def overlapping(table: Table, block: int, slot: int) -> int:
    """The lanes of `block` that no one axis parts from the box in `slot` at both ends of their motion."""


@wp.func_native(f"""
const int* many = table.ids.data + (size_t)block * {3 * LANES};
const int* one = {_place("ids", 3, "slot")};
alignas(64) int flags[{LANES}];
{VECTORISE}
for (int i = 0; i < {LANES}; ++i)
    flags[i] = {_SHARES_A_POINT};
{FLAGS_TO_MASK}
return mask;
""")
def adjoining(table: Table, block: int, slot: int) -> int:
    """The lanes of `block` that have one of the first two points of the element in `slot`."""


@wp.func_native(f"""
#if defined(__AVX512F__) && !defined(__CUDA_ARCH__)
typedef int I16 __attribute__((vector_size(64), aligned(4), may_alias));
int* length = pairs.marks.data + worker * {LINE};
if (*length + {LANES} > pairs.capacity) return false;
const int* many = table.ids.data + (size_t)block * {3 * LANES};
const int* one = {_place("ids", 3, "slot")};
const unsigned place = worker * pairs.capacity + *length, lane = place % {LANES};
const unsigned count = __builtin_popcount(lanes), all = (1 << count) - 1, fitting = all & (0xffff >> lane);
int* at = pairs.ids.data + (size_t)(place / {LANES}) * {4 * LANES} + lane;
*length += count;
for (int k = 0; k < 4; ++k, at += {LANES}) {{
    I16 ids = {{}};
    if (k < taken) ids += one[k * {LANES}];
    else ids = __builtin_ia32_compresssi512_mask(*(I16*)(many + (k - taken) * {LANES}), ids, lanes);
    __builtin_ia32_storedqusi512_mask(at, ids, fitting);
    __builtin_ia32_storedqusi512_mask(at + {3 * LANES}, ids, all ^ fitting);  // in the next block
}}
return true;
#else
return false;
#endif
""")
def _append_at_once(
    pairs: Table, worker: int, table: Table, slot: int, taken: int, block: int, lanes: int
) -> bool:
    """With no branch on `lanes`, which a CPU cannot predict. Returns whether it could."""


@wp.func
def append_pairs(
    pairs: Table, worker: int, table: Table, slot: int, taken: int, block: int, lanes: int
) -> None:
    """For each of the `lanes` of `block`, list the first `taken` points of `slot` and then the lane's own."""
    left = wp.where(_append_at_once(pairs, worker, table, slot, taken, block, lanes), 0, lanes)
    while left != 0:
        a, b = ids_at(table, slot), ids_at(table, block * LANES + lowest_bit(left))
        if taken == 2:
            append(pairs, worker, wp.vec4i(a[0], a[1], b[0], b[1]))
        else:
            append(pairs, worker, wp.vec4i(a[0], b[0], b[1], b[2]))
        left &= left - 1


@wp.func_native(f"""
const float* many = table.data.data + (size_t)block * {BOX_COLUMNS * LANES};
float* one = {_place("data", BOX_COLUMNS, "slot")};
for (int c = 0; c < {BOX_COLUMNS}; ++c, many += {LANES}) {{
#ifdef __CUDA_ARCH__
    float least = many[0];
    for (int i = 1; i < {LANES}; ++i) least = many[i] < least ? many[i] : least;
    one[c * {LANES}] = least;
#else
    typedef float F4 __attribute__((ext_vector_type(4), aligned(4), may_alias));
    const F4* v = (const F4*)many;
    F4 a = v[0] < v[1] ? v[0] : v[1], b = v[2] < v[3] ? v[2] : v[3];
    a = a < b ? a : b;
    a = a < a.zwxy ? a : a.zwxy;
    one[c * {LANES}] = a.x < a.y ? a.x : a.y;
#endif
}}
""")
def enclose(table: Table, block: int, slot: int) -> None:
    """Put the box around all of `block` in `slot`."""

"""Work along chains: 16 of one length side by side in vector registers, or one to a GPU thread.

A chain is a ring of rows. Arrays are [rows, columns, LANES], and a `Place` picks a row and a lane of them.
Tables have rows for every chain. The scratch has them only for the chains that are in hand.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints
from dgsim.gpu.launch.passes import argument_type
from dgsim.gpu.launch.tables import LANES
from dgsim.gpu.launch.vector import VECTORISE

# A block: its first row in the tables, its count of rows, 1 if it is closed, and how many lanes are in use.
# Then its first row in the scratch, and the first lane that is this thread's.
Chain = wp.types.vector(6, int)
FIRST, ROWS, CLOSED, USED, BENCH, LANE = (wp.constant(k) for k in range(6))
# The lane, the row in the tables, and in the scratch that row and its neighbours.
Place = wp.types.vector(5, int)
OWN, HERE, BEHIND, AHEAD = (wp.constant(k) for k in range(1, 5))
MARGIN = 6  # rows of scratch that a block needs beyond its own


@wp.func_native(f"""
const int* own = blocks.data + 4 * block;
#ifdef __CUDA_ARCH__
return wp::vec_t<6, int>({{own[0], own[1], own[2], own[3], own[0] + {MARGIN} * block, __ffs(lanes) - 1}});
#else
return wp::vec_t<6, int>({{own[0], own[1], own[2], own[3], worker * longest, 0}});
#endif
""")
def chain_at(blocks: Ints, block: int, worker: int, lanes: int, longest: int) -> Chain:
    """`longest` is the rows of scratch that each CPU worker has."""


@wp.func_native("return a.data[0];")
def first(a: Floats) -> float: ...


class Columns:
    """Kernels' access to the arrays that have this many columns."""

    def __init__(self, count: int) -> None:
        cell = f"a.data[((long long)at.c[which] * {count} + column) * {LANES} + at.c[0]]"

        @wp.func_native(f"return {cell};")
        def get(a: Floats, at: Place, which: int, column: int) -> float: ...

        @wp.func_native(f"{cell} = value;")
        def put(a: Floats, at: Place, which: int, column: int, value: float) -> None: ...

        @wp.func
        def get3(a: Floats, at: Place, which: int, column: int) -> wp.vec3:
            return wp.vec3(
                get(a, at, which, column), get(a, at, which, column + 1), get(a, at, which, column + 2)
            )

        @wp.func
        def put3(a: Floats, at: Place, which: int, column: int, value: wp.vec3) -> None:
            put(a, at, which, column, value[0])
            put(a, at, which, column + 1, value[1])
            put(a, at, which, column + 2, value[2])

        self.get, self.put, self.get3, self.put3 = get, put, get3, put3


def along(function: wp.Function, *, vector: bool = True) -> wp.Function:
    """`run(arguments, chain)`, which calls `function(arguments, place)` for each row.

    It tells whether that returned more than 0 anywhere. With `vector`, the rules of `launch.vector` hold for
    `function`, and it also runs on the lanes that are not in use.
    """
    arguments = argument_type(function)

    @wp.func_native(f"""
    const auto own = p;
    const int rows = chain.c[{ROWS}], bench = chain.c[{BENCH}], used = chain.c[{USED}];
    #ifdef __CUDA_ARCH__
    const int first = chain.c[{LANE}], last = first + 1;
    #else
    const int first = 0, last = {LANES if vector else "used"};
    #endif
    int found = 0;
    for (int k = 0; k < rows; ++k) {{
        const int behind = bench + (k ? k : rows) - 1, ahead = bench + (k + 1 < rows ? k + 1 : 0);
        {VECTORISE if vector else ""}
        for (int i = first; i < last; ++i) {{
            wp::vec_t<5, int> at;
            at.c[0] = i, at.c[{OWN}] = chain.c[{FIRST}] + k;
            at.c[{HERE}] = bench + k, at.c[{BEHIND}] = behind, at.c[{AHEAD}] = ahead;
            found |= ({function.native_func}(own, at) > 0.0f) & (i < used);
        }}
    }}
    return found;
    """)
    def native(p: arguments, chain: Chain) -> int: ...

    @wp.func
    def run(p: arguments, chain: Chain) -> int:
        never = int(0)
        if never == 1:  # Warp emits only the functions that it sees called
            function(p, Place())
        return native(p, chain)

    return run

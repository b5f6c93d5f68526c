"""The linear system of a chain, summed and solved directly in double precision.

Each row has four unknowns: a point's move, and the turn about itself of the link to the next point. They
minimise a sum of terms, each `stiffness * g^2 / 2 + force * g` for some `g` that is linear in them.
A closed chain is folded flat, which doubles the width of the band but leaves the matrix without corners.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats
from dgsim.gpu.launch.chains import BENCH, CLOSED, LANE, ROWS, USED, Chain
from dgsim.gpu.launch.tables import LANES

# Columns of the scratch. For the point: a stiffness, and a force along each axis. For the turn: a stiffness.
POINT, TURN = wp.constant(0), wp.constant(4)
# For the move of the next point against this: a stiffness, a force and their direction; and a stiffness that
# is alike in every direction.
LINK, BRACE = wp.constant(5), wp.constant(10)
# Three terms, each a stiffness, a force, and gradients by the link behind and by its own: a move and a turn.
JOINT, JOINT_TERM = wp.constant(11), wp.constant(10)
SOLVED = wp.constant(41)  # the four unknowns
FREE_COLUMN, SCRATCH_COLUMNS = 45, 72
_OPEN_BAND, _CLOSED_BAND = 10, 19
MATRIX_COLUMNS = 4 * (_CLOSED_BAND + 2)  # for each row of scratch


def _solver(band: int, closed: bool) -> str:
    """`A[i][d]` is the entry `d` to the left of the diagonal, and `A[i][B + 1]` the right-hand side."""
    place = (
        "k = (k + n) % n; return 4 * (2 * k < n ? 2 * k : 2 * (n - k) - 1);" if closed else "return 4 * k;"
    )
    unroll = "" if closed else "#pragma unroll"
    return f"""{{
    const int B = {band}, n = chain.c[{ROWS}] - {int(not closed)};
    auto place = [&](int k) {{ {place} }};
    auto A = [&](int i, int d) -> D& {{ return band[((i + B) * (B + 2) + d) * STRIDE]; }};
    auto add = [&](int i, int j, const D& value) {{ A(i > j ? i : j, i > j ? i - j : j - i) += value; }};
    auto clear = [&](int first, int last) {{
        for (int i = first; i < last; ++i) {{
            #pragma unroll
            for (int d = 0; d < B + 2; ++d) A(i, d) = zero;
        }}
    }};
    // L D L^T, row by row. The diagonal keeps 1 / D.
    auto factorise = [&](int k) INLINE {{ for (int i = 4 * k; i < 4 * k + 4; ++i) {{
        D w[B + 1], pivot = A(i, 0), side = A(i, B + 1);
        {unroll}
        for (int d = B; d > 0; --d) {{
            D sum = A(i, d);
            {unroll}
            for (int e = B; e > 0; --e) if (e > d) sum -= w[e] * A(i - d, e - d);
            const D factor = sum * A(i - d, 0);
            w[d] = sum, A(i, d) = factor;
            pivot -= sum * factor, side -= factor * A(i - d, B + 1);
        }}
        A(i, 0) = 1.0 / pivot, A(i, B + 1) = side;
    }} }};
    // An open chain is factorised on the heels of the sums, while its rows are still in the cache.
    clear(-B, {"4 * n" if closed else "4"});
    for (int k = 0; k < n; ++k) {{
        {"" if closed else "clear(4 * k + 4, 4 * k + 8);"}
        const int at[3] = {{place(k - 1), place(k), place(k + 1)}};
        D g[3][11], stiffness[3], force[3], t[3];
        #pragma unroll
        for (int r = 0; r < 3; ++r) {{
            const int term = {JOINT} + r * {JOINT_TERM};
            stiffness[r] = READ(k, term), force[r] = READ(k, term + 1), t[r] = READ(k, {LINK} + 2 + r);
            g[r][3] = READ(k, term + 5), g[r][7] = READ(k, term + 9);
            #pragma unroll
            for (int c = 0; c < 3; ++c) {{
                const D behind = READ(k, term + 2 + c), own = READ(k, term + 6 + c);
                g[r][c] = -behind, g[r][4 + c] = behind - own, g[r][8 + c] = own;
            }}
        }}
        {unroll}
        for (int a = 0; a < 11; ++a) {{
            const D u = g[0][a] * stiffness[0], v = g[1][a] * stiffness[1], w = g[2][a] * stiffness[2];
            const int i = at[a / 4] + a % 4;
            A(i, B + 1) -= g[0][a] * force[0] + g[1][a] * force[1] + g[2][a] * force[2];
            {unroll}
            for (int b = 0; b < 11; ++b)
                if (b <= a) add(i, at[b / 4] + b % 4, u * g[0][b] + v * g[1][b] + w * g[2][b]);
        }}
        const D mass = READ(k, {POINT}), stretch = READ(k, {LINK}), pull = READ(k, {LINK} + 1);
        A(at[1] + 3, 0) += READ(k, {TURN});
        #pragma unroll
        for (int a = 0; a < 3; ++a) {{
            A(at[1] + a, 0) += mass;
            A(at[1] + a, B + 1) += pull * t[a] - READ(k, {POINT} + 1 + a);
            A(at[2] + a, B + 1) -= pull * t[a];
            #pragma unroll
            for (int b = 0; b < 3; ++b) {{
                const D entry = stretch * t[a] * t[b] + (a == b ? READ(k, {BRACE}) : zero);
                add(at[2] + a, at[1] + b, -entry);
                if (b <= a) A(at[1] + a, a - b) += entry, A(at[2] + a, a - b) += entry;
            }}
        }}
        {"" if closed else "if (k) factorise(k - 1); else clear(-4, 0);"}
    }}
    for (int k = {"0" if closed else "n - 1"}; k < n; ++k) factorise(k);
    D later[B + 1];
    #pragma unroll
    for (int d = 0; d <= B; ++d) later[d] = zero;
    for (int i = 4 * n - 1; i >= 0; --i) {{
        const D found = A(i, B + 1) * A(i, 0) - later[0];
        A(i, B + 1) = found;
        #pragma unroll
        for (int d = 1; d <= B; ++d) later[d - 1] = later[d] + A(i, d) * found;
    }}
    for (int k = 0; k < chain.c[{ROWS}]; ++k)
        for (int c = 0; c < 4; ++c) WRITE(k, {SOLVED} + c, k < n ? A(place(k) + c, B + 1) : zero);
    }}"""


@wp.func_native(f"""
const long long bench = chain.c[{BENCH}];
#define CELL(k, column) scratch.data[((bench + (k)) * {SCRATCH_COLUMNS} + (column)) * {LANES} + lane]
#ifdef __CUDA_ARCH__
typedef double D;
#define INLINE
#define READ(k, column) (double)CELL(k, column)
#define WRITE(k, column, value) CELL(k, column) = (float)(value)
const int STRIDE = {LANES}, first = chain.c[{LANE}], last = first + 1;
D* band = matrix.data + bench * {MATRIX_COLUMNS * LANES} + first;
D zero = 0.0;
#else
typedef double D __attribute__((vector_size(64)));
#define INLINE __attribute__((always_inline))
typedef float F __attribute__((vector_size(32), may_alias));
#define READ(k, column) __builtin_convertvector(*(F*)&CELL(k, column), D)
#define WRITE(k, column, value) *(F*)&CELL(k, column) = __builtin_convertvector(value, F)
const int STRIDE = 1, first = 0, last = chain.c[{USED}];
D* band = (D*)(matrix.data + bench * {MATRIX_COLUMNS * LANES});
D zero = {{}};
#ifdef __AVX512F__
asm("" : "+v"(zero));  // or the compiler splits each vector in two
#endif
#endif
for (int lane = first; lane < last; lane += 8) {{
    if (chain.c[{CLOSED}]) {_solver(_CLOSED_BAND, True)} else {_solver(_OPEN_BAND, False)}
}}
#undef CELL
#undef INLINE
#undef READ
#undef WRITE
""")
def solve_chain(scratch: Floats, matrix: wp.array[wp.float64], chain: Chain) -> None:
    """The last row of an open chain has no unknowns."""

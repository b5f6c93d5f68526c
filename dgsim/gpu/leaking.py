"""A given pressure that escapes through tears. `dgsim.gpu.gas` measures them, and applies what is left."""

import warp as wp

from dgsim.gpu.gas import FILLING, NOW, ORIFICE, SHELL_ROWS, Gases, opening_of
from dgsim.gpu.launch.arrays import most, row, set_row
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tally import reset


@wp.func
def settle_leak(p: Gases, worker: int, shell: int) -> None:
    """`FILLING` holds the root of the share left as the frame began, the Pa given, and the m^3 behind them.

    The flow goes with the root of the pressure, so that root falls at a steady rate.
    """
    at = SHELL_ROWS * shell
    filling, drop = row(p.shells, at + FILLING), row(p.shells, at + NOW)[0]
    reset(p.sums, shell)
    drop += 0.5 * ORIFICE * opening_of(p, shell)[0] * wp.sqrt(filling[1]) / (filling[2] * p.rate[0])
    root = most(filling[0] - drop, 0.0)
    set_row(p.shells, at + NOW, wp.vec4(drop, root, 0.0, root * root))


SETTLE_LEAK = each(settle_leak)

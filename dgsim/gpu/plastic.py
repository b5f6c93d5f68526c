"""The law by which everything yields (O'Brien, Bargteil and Hodgins 2002).

Strain beyond the yield decays at the rate *flow*. The rest state takes it up as a *set*, and the yield rises
by *hardening* times all the set that has been taken, in any direction, which is the *work*.
"""

import warp as wp

from dgsim.gpu.launch.arrays import least, most, within
from dgsim.gpu.spring import TINY


@wp.func
def flow_share(flow: float, hardening: float, rate: float) -> float:
    """Of the strain beyond the yield, in one substep. It is 1 - exp(-flow dt) in a form that vectorises."""
    return least(flow / (rate + 0.5 * flow), 1.0) / (1.0 + hardening)


@wp.func
def yielded(
    multiplier: float, error: float, softness: float, limit: float, share: float
) -> tuple[float, float]:
    """What is left of the multiplier of `spring`, and how far the rest state moves.

    It goes by the force, since `error` includes false strain; but no further than `error`, since the force
    includes damping. `softness` is the compliance over dt^2.
    """
    sign = wp.where(error < 0.0, -1.0, 1.0)
    strain = within(-sign * multiplier * softness, 0.0, wp.abs(error))
    flow = share * most(strain - limit, 0.0)
    return multiplier * (1.0 - flow / (strain + TINY)), sign * flow

"""A pressure in proportion to the volume that a shell lacks. `dgsim.gpu.gas` measures it and applies it."""

import warp as wp

from dgsim.gpu.gas import FILLING, LEAST_DAMPING, NOW, SHELL_ROWS, WALL, Gases
from dgsim.gpu.launch.arrays import most, row, set_row
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tally import reset, total


@wp.func
def settle_volume(p: Gases, worker: int, shell: int) -> None:
    """`FILLING` holds the volume wanted as the frame began, m^3/Pa, the damping time, and the want's rate."""
    at, dt = SHELL_ROWS * shell, 1.0 / p.rate[0]
    filling, sums = row(p.shells, at + FILLING), total(p.sums, shell) / row(p.shells, at + WALL)[2]
    reset(p.sums, shell)
    gained = row(p.shells, at + NOW)[0] + filling[3] * dt
    compliance, damping = most(filling[1], sums[1]), filling[2] / dt + LEAST_DAMPING
    pressure = (filling[0] + gained - sums[0]) / compliance
    force = pressure - damping * sums[2] / (compliance + damping * sums[1])
    set_row(p.shells, at + NOW, wp.vec4(gained, sums[0], pressure, force))


SETTLE_VOLUME = each(settle_volume)

"""The start of a substep: each point takes its last displacement and predicts the next."""

import warp as wp

from dgsim.gpu.launch.arrays import item, least, number, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.points import (
    CHECKS,
    CLOSES,
    DONE,
    FALL,
    HORIZON,
    OPENS,
    RUNNING,
    SHORTEST,
    SINCE_OPEN,
    SPINS,
    SUBSTEPS,
    Points,
)

_RECOVERY = wp.constant(20.0)  # 1/s, at which a point sheds its ballast


@wp.func
def input_offset(p: Points, i: int, substeps: int) -> wp.vec3:
    """How far the input has moved after this many substeps of the frame."""
    t, at = float(substeps) / float(item(p.clock, SUBSTEPS)), SPINS + 2 * int(row(p.traits, i)[2])
    offset, spin = xyz(row(p.travel, i)) * t, row(p.world, at)
    angle = spin[3]
    if angle > 0.0:  # add how far the arc lies from its chord
        tangent = wp.cross(xyz(spin), xyz(row(p.base, i) + row(p.anchor, i) - row(p.world, at + 1)))
        offset += tangent * (wp.sin(t * angle) - t * wp.sin(angle))
        offset += wp.cross(xyz(spin), tangent) * (1.0 - wp.cos(t * angle) - t * (1.0 - wp.cos(angle)))
    return offset


@wp.func
def advance_point(p: Points, worker: int, i: int) -> None:
    """Whole rows are added and scaled, which a CPU does in one instruction."""
    last, fall, ballast = row(p.s, i), row(p.world, FALL), number(p.ballast, i)
    offset = row(p.offset, i) + last
    x, pull = row(p.base, i) + offset, wp.cw_mul(fall, wp.vec4(1.0, 1.0, 1.0, 0.0))
    if ballast > 0.0:
        lightness = least((1.0 - ballast) * (1.0 + fall[3] * _RECOVERY), 1.0)
        p.ballast[i] = 1.0 - lightness
        x[3] = x[3] * lightness
        pull *= lightness
    set_row(p.offset, i, offset)
    set_row(p.x, i, x)
    if x[3] == 0.0:
        set_row(p.s, i, with_w(input_offset(p, i, p.clock[DONE] + 1) - xyz(offset), 0.0))
    else:
        set_row(p.s, i, (last + pull) * (1.0 / (1.0 + row(p.travel, i)[3] * fall[3])))


@wp.func
def from_input(p: Points, i: int, substeps: int) -> wp.vec3:
    """From where the input is after this many substeps, to the point."""
    return xyz(row(p.offset, i) + row(p.s, i) - row(p.anchor, i)) - input_offset(p, i, substeps)


@wp.func
def draw_to_input(p: Points, i: int, substeps: int, frequency: float, damping: float) -> None:
    """A spring and a damper (in 1/s) between the point and its input, stepped implicitly."""
    s, dt = xyz(row(p.s, i)), row(p.world, FALL)[3]
    drift = s - input_offset(p, i, substeps) + input_offset(p, i, substeps - 1)
    k, c = frequency * frequency * dt * dt, damping * dt
    set_row(p.s, i, with_w(s - (from_input(p, i, substeps) * k + drift * c) / (1.0 + c + k), 0.0))


@wp.func
def pull_to_input(p: Points, worker: int, i: int) -> None:
    """A soft pin is critically damped."""
    frequency = row(p.anchor, i)[3]
    if frequency > 0.0:
        draw_to_input(p, i, p.clock[DONE] + 1, frequency, 2.0 * frequency)


@wp.func
def count_substep(p: Points) -> None:
    clock = p.clock
    clock[DONE] = clock[DONE] + 1
    clock[RUNNING] = int(clock[DONE] < clock[SUBSTEPS])
    p.remaining[0] = 1.0 - float(clock[DONE] + 1) / float(clock[SUBSTEPS])
    clock[SINCE_OPEN] = wp.where(clock[OPENS] == 1, 1, clock[SINCE_OPEN] + 1)
    clock[CLOSES] = int(clock[SINCE_OPEN] >= clock[HORIZON])
    clock[OPENS] = clock[CLOSES]
    overtime = clock[SINCE_OPEN] - clock[SHORTEST]
    clock[CHECKS] = int(clock[CLOSES] == 0 and overtime >= 0 and overtime % (clock[SHORTEST] // 3 + 1) == 0)


ADVANCE = each(advance_point)
PULL_TO_INPUT = each(pull_to_input)
COUNT_SUBSTEP = once(count_substep)

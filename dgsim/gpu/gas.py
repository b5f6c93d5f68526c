"""Gas trapped in shells of cloth: their volumes, what leaks out, and the pressure of the rest."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tally import Tally, add, reset, total

# The rows of a shell in `Gases.shells`.
FILLING = wp.constant(0)  # its free volume as the frame began, its modulus, damping time, and m^3/s pumped in
WALL = wp.constant(1)  # the area of its pores, 1 if lids take force, 1 / its size, and the holes that leak
OUTSIDE = wp.constant(2)  # the wind, and the density of the air
NOW = wp.constant(3)  # free volume gained in this frame, the shell's volume, the pressure, and that damped
SHELL_ROWS = wp.constant(4)
MODELLED, TORN = wp.constant(1), wp.constant(2)  # bits for the kinds of holes; one may be of both

ORIFICE = wp.constant(0.6 * (2 / 1.2) ** 0.5)  # a hole's flow over its area and the root of the pressure
LEAST_DAMPING = wp.constant(0.25)  # substeps; it keeps the stiffest gas from ringing


@wp.struct
class Gases:
    x: Rows
    s: Rows
    rate: Floats
    areas: Rows
    caps: Rows  # what the lids of holes add to the areas of the points on their rims; and 1 if that is pushed
    scales: Floats  # of the force on each point
    shell_of: Ints  # each point, or -1
    origins: Ints  # a point of each shell
    shells: Rows
    sums: Tally  # over a shell's size: its volume, what 1 Pa adds to that in a substep, and what it now gains
    first_holes: Ints  # of each shell, and last their number
    hole_shells: Ints
    hole_kinds: Ints  # 0 for the room that is left for tears
    first_sides: Ints  # of each hole, and last their number
    sides: Ints  # two points each
    holes: Rows  # the area of each that leaks, and that times the pressure of the air that blows into it


@wp.func
def cap_hole(p: Gases, worker: int, hole: int) -> None:
    """The lid is a fan about the mean of the rim, whose points share the force on its centre."""
    if item(p.hole_kinds, hole) == 0:
        return
    at = SHELL_ROWS * item(p.hole_shells, hole)
    wall = row(p.shells, at + WALL)
    leaks = float(wp.min(item(p.hole_kinds, hole) & int(wall[3]), 1))
    first, last = item(p.first_sides, hole), item(p.first_sides, hole + 1)
    share, centre, moved, area = 1.0 / float(last - first), wp.vec3(), wp.vec3(), wp.vec3()
    origin = xyz(row(p.x, item(p.sides, 2 * first)))
    for side in range(first, last):
        a, b = item(p.sides, 2 * side), item(p.sides, 2 * side + 1)
        start = xyz(row(p.x, a)) - origin
        centre += start * share
        moved += xyz(row(p.s, a)) * share
        area += wp.cross(xyz(row(p.x, b)) - origin, start) * 0.5
        set_row(p.caps, a, wp.vec4(0.0, 0.0, 0.0, wall[1] * (1.0 - leaks)))
    centre += origin
    for side in range(first, last):
        a, b = item(p.sides, 2 * side), item(p.sides, 2 * side + 1)
        third = wp.cross(xyz(row(p.x, b)) - centre, xyz(row(p.x, a)) - centre) / 6.0
        set_row(p.caps, a, row(p.caps, a) + with_w(third + area * (share / 3.0), 0.0))
        set_row(p.caps, b, row(p.caps, b) + with_w(third, 0.0))
    outside = row(p.shells, at + OUTSIDE)
    inflow = wp.dot(moved * p.rate[0] - xyz(outside), wp.normalize(area))
    ram = 0.5 * outside[3] * most(inflow, 0.0) * inflow
    set_row(p.holes, hole, wp.vec4(1.0, ram, 0.0, 0.0) * (leaks * wp.length(area)))


@wp.func
def opening_of(p: Gases, shell: int) -> wp.vec4:
    """The sum of its pores and its `holes`."""
    opening = wp.vec4(row(p.shells, SHELL_ROWS * shell + WALL)[0], 0.0, 0.0, 0.0)
    for hole in range(item(p.first_holes, shell), item(p.first_holes, shell + 1)):
        opening += row(p.holes, hole)
    return opening


@wp.func
def measure_gas(p: Gases, worker: int, i: int) -> None:
    shell = item(p.shell_of, i)
    if shell >= 0:
        x, area = row(p.x, i), xyz(row(p.areas, i) + row(p.caps, i))
        volume = wp.dot(xyz(x - row(p.x, item(p.origins, shell))), area) / 3.0
        mobility = x[3] * wp.abs(p.scales[i]) * wp.dot(area, area) / (p.rate[0] * p.rate[0])
        sums = wp.vec4(volume, mobility, wp.dot(xyz(row(p.s, i)), area), 0.0)
        add(p.sums, worker, shell, sums * row(p.shells, SHELL_ROWS * shell + WALL)[2])


@wp.func
def leak(excess: float, opening: float, compliance: float, dt: float) -> float:
    """The volume that leaves. The law is taken at the step's end, so the flow never overshoots."""
    flow = ORIFICE * opening * dt
    drop = flow / compliance
    return flow * 2.0 * excess / (drop + wp.sqrt(drop * drop + 4.0 * wp.abs(excess)) + 1e-20)


@wp.func
def settle_gas(p: Gases, worker: int, shell: int) -> None:
    at, dt = SHELL_ROWS * shell, 1.0 / p.rate[0]
    filling, wall, now = row(p.shells, at + FILLING), row(p.shells, at + WALL), row(p.shells, at + NOW)
    sums = total(p.sums, shell) / wall[2]
    reset(p.sums, shell)
    volume, mobility, modulus = sums[0], sums[1], filling[1]
    gained = most(now[0] + filling[3] * dt, -filling[0])
    # Boyle's law, but never stiffer than a substep can follow. That also serves a shell crushed flat.
    stiffest = most(mobility, wp.sqrt(mobility * (filling[0] + gained) / modulus))
    compliance = most(most(volume, 1e-6 / wall[2]) / modulus, stiffest)

    opening = opening_of(p, shell)
    if opening[0] > 0.0:
        excess = (filling[0] - volume + gained) / compliance - opening[1] / opening[0]
        gained = most(gained - leak(excess, opening[0], compliance, dt), -filling[0])

    pressure = (filling[0] - volume + gained) / compliance
    damping = filling[2] / dt + LEAST_DAMPING
    # Through a wide opening air moves freely, and the cloth does no work on it.
    damping *= 1.0 - least(leak(1.0, opening[0], compliance, dt) / compliance, 1.0)
    force = pressure - damping * sums[2] / (compliance + damping * mobility)
    set_row(p.shells, at + NOW, wp.vec4(gained, volume, pressure, force))


@wp.func
def press_gas(p: Gases, worker: int, i: int) -> None:
    """An open hole's lid takes no force, which leaves the thrust of the jet."""
    shell = item(p.shell_of, i)
    if shell >= 0:
        at, cap = SHELL_ROWS * shell, row(p.caps, i)
        area = row(p.areas, i) + with_w(xyz(cap) * cap[3], 0.0)
        reach = row(p.shells, at + NOW)[3] * p.scales[i] * row(p.x, i)[3] / (p.rate[0] * p.rate[0])
        set_row(p.s, i, row(p.s, i) + area * reach)
        set_row(p.areas, i, wp.vec4())


CAP_HOLES = each(cap_hole)
MEASURE_GAS = each(measure_gas)
SETTLE_GAS = each(settle_gas)
PRESS_GAS = each(press_gas)

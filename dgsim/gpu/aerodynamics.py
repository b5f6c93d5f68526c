"""Lift and drag, after Wilson et al. 2014, "Simulating Wind Effects on Cloth and Hair in Disney's Frozen".

With u the air's velocity past the cloth, n the normal and c the cosine between them, the force per area is

    rho |u| / 2 * (drag * (c^2 + tangential * (1 - c^2)) * u + lift * ((n . u) n - c^2 u)).

Unlike theirs it lies along the normal when lift equals drag. Every few substeps the normal, the wind and the
two factors of u are found anew. In between the law is linear in the cloth's velocity, which is cheap.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.points import DONE
from dgsim.gpu.tangents import facing_normal

# Places in `Airflow.beat`.
IS_DUE, IS_FIRST, PERIOD, GUSTS = (wp.constant(k) for k in range(4))
# m/s. Slower air is viscous: it drags as at this speed, and in all directions. Cloth then comes to rest.
_CREEPING = wp.constant(0.4)
_HARDEST = wp.constant(0.9)  # of the relative velocity, the most that one substep removes


@wp.struct
class Airflow:
    x: Rows
    s: Rows
    rate: Floats
    clock: Ints
    beat: Ints
    areas: Rows
    bodies: Ints  # of each point
    factors: (
        Rows  # drag and lift, each times half the air's density and the point's area; tangential; 1 / area
    )
    # Three for each body: the world's wind and 1, or 0 if that is ignored; its own wind; a substep's fall.
    winds: Rows
    gusts: Rows  # two for each wave: its turns per metre and first phase; its velocity and turns per substep
    wakes: (
        Rows  # the velocity that other bodies give the air, and the share of the world's wind that they stop
    )
    normals: Rows  # and the share of the relative displacement along it that a substep removes
    flows: Rows  # the displacement that would meet no air, and the share removed in any direction
    loads: Floats  # Pa


@wp.func
def gust_at(p: Airflow, x: wp.vec3) -> wp.vec3:
    """Each wave blows across its own direction, so that the sum has no divergence."""
    gust = wp.vec3()
    for wave in range(item(p.beat, GUSTS)):
        number, velocity = row(p.gusts, 2 * wave), row(p.gusts, 2 * wave + 1)
        turns = wp.dot(xyz(number), x) + number[3] + velocity[3] * float(item(p.clock, DONE))
        phase = turns - wp.floor(turns) - 0.5
        gust += xyz(velocity) * (phase * (8.0 - 16.0 * wp.abs(phase)))  # nearly a sine
    return gust


@wp.func
def meet_air(p: Airflow, worker: int, i: int) -> None:
    x, factors, wake, area = row(p.x, i), row(p.factors, i), row(p.wakes, i), row(p.areas, i)
    set_row(p.areas, i, wp.vec4())
    body, rate = 3 * item(p.bodies, i), p.rate[0]
    dt, world = 1.0 / rate, row(p.winds, body)
    wind = (xyz(world) + gust_at(p, xyz(x))) * (world[3] * (1.0 - wake[3]))
    flow = (wind + xyz(row(p.winds, body + 1)) + xyz(wake)) * dt + xyz(row(p.winds, body + 2))
    u = (flow - xyz(row(p.s, i))) * rate
    normal = facing_normal(area, u)
    squared, across = wp.dot(u, u) + 1e-18, wp.dot(normal, u)
    speed, facing = wp.sqrt(squared), across * across / squared
    felt = wp.where(area[3] > 0.0, wp.abs(across), speed)  # a strand feels only the flow across it

    drag = factors[0] * (felt * (facing + factors[2] * (1.0 - facing)) + most(_CREEPING - speed, 0.0))
    lift = factors[1] * felt
    p.loads[i] = (drag * speed + wp.abs(lift * across) * (1.0 - facing)) * factors[3]
    # Light cloth must not overtake the wind. Lift does no work, but held for a period it would.
    drag, lift = least(drag * x[3] * dt, _HARDEST), lift * x[3] * dt
    spare = 0.5 / float(item(p.beat, PERIOD))
    lift = within(lift, -spare, least(drag + spare, _HARDEST))
    set_row(p.normals, i, with_w(normal, lift))
    set_row(p.flows, i, with_w(flow, drag - lift * facing))


@wp.func
def blow(p: Airflow, worker: int, i: int) -> None:
    normal, flow, s = row(p.normals, i), row(p.flows, i), row(p.s, i)
    u = flow - s
    s += u * flow[3] + normal * (wp.dot(xyz(normal), xyz(u)) * normal[3])
    set_row(p.s, i, with_w(xyz(s), 0.0))


@wp.func
def keep_beat(p: Airflow) -> None:
    p.beat[IS_DUE] = int((p.clock[DONE] + 1) % p.beat[PERIOD] == 0)
    p.beat[IS_FIRST] = 0


MEET_AIR = each(meet_air)
BLOW = each(blow)
KEEP_BEAT = once(keep_beat)

"""How grains move while they touch nothing: gravity, the air and fields."""

import warp as wp

from dgsim.gpu.grains.swarm import (
    AIR,
    BEGINS,
    DUE,
    ENDS,
    PERIOD,
    PULL,
    RARE_DUE,
    RARELY,
    REACH,
    STEP,
    STEPS,
    STRIDE,
    Swarm,
    grain_count,
    horizon,
    step_of,
    system_row,
)
from dgsim.gpu.launch.arrays import Rows, item, row, set_row, with_w, xyz
from dgsim.gpu.launch.counted import each_counted
from dgsim.gpu.launch.passes import once
from dgsim.gpu.loads import ALONG, LAW, LOAD_ITEMS, LOAD_ROWS, PUSH, RATES, WIND, LoadTable, field_at
from dgsim.gpu.points import DONE

_FLIGHT_STEPS = wp.constant(8)


@wp.struct
class Flying:
    swarm: Swarm
    table: LoadTable
    laws: Rows  # what a step adds to the displacement, and the share of the sum that drag leaves
    # Two for each grain: its place and the share of the frame at its birth, then its velocity and the frame's
    # duration. Once it has flown, how far it would come if it touched nothing, then its velocity there.
    flights: Rows


@wp.func
def flying_count(p: Flying) -> int:
    return grain_count(p.swarm)


@wp.func
def law_at(p: Flying, i: int, place: wp.vec3, velocity: wp.vec3, time: float, hold: float) -> wp.vec4:
    """A push and a drag, for acceleration = push - drag * velocity over `hold` seconds."""
    pull, air, reach = (
        system_row(p.swarm, i, PULL),
        system_row(p.swarm, i, AIR),
        system_row(p.swarm, i, REACH),
    )
    drag = pull[3] * wp.length(xyz(air) - velocity)
    push = xyz(pull) + xyz(air) * drag
    for load in range(int(reach[0]), int(reach[1])):
        field, law = field_at(p.table, load, place, time), item(p.table.items, LOAD_ITEMS * load + LAW)
        vector, share = xyz(field), field[3]
        if law == PUSH:
            push += vector * share
        else:
            if law == WIND:
                share *= wp.length(vector) * air[3]
            rates, given = (
                row(p.table.rows, LOAD_ROWS * load + RATES),
                row(p.table.rows, LOAD_ROWS * load + ALONG),
            )
            whole = (rates[0] + rates[1]) * share  # a ball always faces the flow
            push += vector * whole
            drag += whole
            way = wp.where(given[3] > 0.0, xyz(given), wp.normalize(vector))
            lag, along = wp.dot(vector - velocity, way), rates[2] * share
            if given[3] > 0.0 or lag > 0.0:
                push += way * (lag * along / (1.0 + along * hold))
    return with_w(push, drag)


@wp.func
def fly(p: Flying, i: int, duration: float) -> None:
    """In steps of its own, so that the substeps which contact asks for change nothing in free flight."""
    start, velocity, moved = row(p.flights, 2 * i), xyz(row(p.flights, 2 * i + 1)), wp.vec3()
    share = (1.0 - start[3]) / float(_FLIGHT_STEPS)
    step = share * duration
    for k in range(_FLIGHT_STEPS):
        middle = xyz(start) + moved + velocity * (0.5 * step)
        law = law_at(p, i, middle, velocity, start[3] + share * (float(k) + 0.5), step)
        after = (velocity + xyz(law) * step) / (1.0 + law[3] * step)
        moved += (velocity + after) * (0.5 * step)
        velocity = after
    set_row(p.flights, 2 * i, with_w(moved, 0.0))
    set_row(p.flights, 2 * i + 1, with_w(velocity, 0.0))


@wp.func
def look_at_forces(p: Flying, worker: int, i: int) -> None:
    swarm = p.swarm
    dt, held, done = step_of(swarm), horizon(swarm, RARELY), item(swarm.control, STEP)
    if done == 0:
        fly(p, i, row(p.flights, 2 * i + 1)[3])
    s, time = xyz(row(swarm.s, i)), (float(done) + 0.5 * held) / float(item(swarm.control, STEPS))
    law = law_at(p, i, xyz(row(swarm.x, i)) + s * (0.5 * (held - 1.0)), s / dt, time, held * dt)
    set_row(p.laws, i, with_w(xyz(law) * (dt * dt), 1.0 / (1.0 + law[3] * dt)))


@wp.func
def predict_grain(p: Flying, worker: int, i: int) -> None:
    swarm, law = p.swarm, row(p.laws, i)
    s = row(swarm.s, i)
    if s[3] == 0.0 and row(swarm.base, i)[3] <= float(item(swarm.control, STEP)):
        s[3] = row(swarm.traits, i)[3]
    if s[3] > 0.0:
        set_row(swarm.s, i, with_w(xyz(s + law) * law[3], s[3]))


@wp.func
def plan_step(p: Flying) -> None:
    control, done = p.swarm.control, p.swarm.points.clock[DONE]
    control[STEP] = done // control[STRIDE]
    control[BEGINS] = int(done % control[STRIDE] == 0)
    control[ENDS] = int((done + 1) % control[STRIDE] == 0)
    control[DUE] = int(control[STEP] % control[PERIOD] == 0)
    control[RARE_DUE] = int(control[STEP] % (RARELY * control[PERIOD]) == 0)


PLAN_STEP = once(plan_step)
LOOK_AT_FORCES = each_counted(look_at_forces, flying_count)
PREDICT = each_counted(predict_grain, flying_count)
